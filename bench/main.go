// Command bench measures the tables of docs/benchmarks.md.
//
//	go run ./bench all -python /path/to/the/peers/python   rewrites them all in that page
//	go run ./bench all speed files                         rewrites only those
//	go run ./bench quality                                 prints one table, or a group
//	go run ./bench folders FOLDER...                       scores your own data
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

type settings struct {
	shared, work, python, torch, job, plots string
	args                                    []string
	runs, threads                           int
}

func main() {
	var s settings
	flags := flag.NewFlagSet("bench all|quality|communities|vectors|folders|TABLE", flag.ExitOnError)
	shared := os.Getenv("RINGFINDER_SHARED")
	if shared == "" {
		shared = filepath.Join("..", "shared")
	}
	flags.StringVar(&s.shared, "shared", shared, "folder that holds data/ and peers/")
	flags.StringVar(&s.work, "work", filepath.Join("bench", "work"), "folder for generated inputs, which are kept between runs")
	flags.StringVar(&s.python, "python", "python3", "Python of the peers' environment")
	flags.StringVar(&s.torch, "torch", "", "Python of the peers' environment that has PyTorch, if that is another")
	flags.StringVar(&s.plots, "plots", "", "folder for plots, if not that of -work")
	flags.StringVar(&s.job, "job", "", "time only the jobs whose names begin so")
	flags.IntVar(&s.runs, "runs", 5, "timed runs of each side")
	flags.IntVar(&s.threads, "threads", 2, "threads of each side")
	flags.Parse(os.Args[min(2, len(os.Args)):])
	s.args = flags.Args()
	name := strings.Join(os.Args[1:min(2, len(os.Args))], "")
	command := map[string]func(context.Context) error{"all": s.all, "folders": s.folders, "file": s.file, "prepare": s.prepare}[name]
	if command == nil {
		command = s.printTables(name)
	}
	if command == nil {
		flags.Usage()
		os.Exit(2)
	}
	err := os.MkdirAll(s.work, 0o777)
	if err == nil {
		err = command(context.Background())
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func (s *settings) data(name string) string { return filepath.Join(s.shared, "data", name) }

func (s *settings) scratch(name string) string { return filepath.Join(s.work, name) }
