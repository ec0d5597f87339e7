// Command bench regenerates the figures in docs/benchmarks.md.
//
//	go run ./bench quality
//	go run ./bench folders FOLDER...
//	go run ./bench files
//	go run ./bench speed -python /path/to/the/peers/python
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
)

type settings struct {
	shared, work, python, job string
	args                      []string
	runs, threads             int
}

func main() {
	var s settings
	flags := flag.NewFlagSet("bench quality|folders|files|speed", flag.ExitOnError)
	shared := os.Getenv("RINGFINDER_SHARED")
	if shared == "" {
		shared = filepath.Join("..", "shared")
	}
	flags.StringVar(&s.shared, "shared", shared, "folder that holds data/ and peers/")
	flags.StringVar(&s.work, "work", filepath.Join("bench", "work"), "folder for generated inputs, which are kept between runs")
	flags.StringVar(&s.python, "python", "python3", "Python of the peers' environment")
	flags.StringVar(&s.job, "job", "", "time only the jobs whose names begin so")
	flags.IntVar(&s.runs, "runs", 5, "timed runs of each side")
	flags.IntVar(&s.threads, "threads", 2, "threads of each side")
	flags.Parse(os.Args[min(2, len(os.Args)):])
	s.args = flags.Args()
	commands := map[string]func(context.Context) error{"quality": s.quality, "folders": s.folders, "files": s.files, "file": s.file, "speed": s.speed, "prepare": s.prepare}
	if len(os.Args) < 2 || commands[os.Args[1]] == nil {
		flags.Usage()
		os.Exit(2)
	}
	err := os.MkdirAll(s.work, 0o777)
	if err == nil {
		err = commands[os.Args[1]](context.Background())
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func (s *settings) data(name string) string { return filepath.Join(s.shared, "data", name) }

func (s *settings) scratch(name string) string { return filepath.Join(s.work, name) }
