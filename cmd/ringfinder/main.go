// Command ringfinder finds fraud rings in event tables, and communities in graphs.
package main

import (
	"os"

	"github.com/ringfinder/ringfinder/internal/cli"
)

func main() { os.Exit(cli.Main()) }
