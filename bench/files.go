package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"github.com/ringfinder/ringfinder"
)

// fileRows are the two sizes. The larger is about the most that a workbook holds.
var fileRows = [2]int{100_000, 1_000_000}

// files times every writer and reader at two sizes. Each run is a process of its own, for its peak memory.
func (s *settings) files(context.Context) error {
	fmt.Printf("| format | job | MB on disk | s | s, a tenth | growth | MB | MB, a tenth | growth |\n| --- | --- | ---: | ---: | ---: | ---: | ---: | ---: | ---: |\n")
	for _, f := range s.fileFormats() {
		if !strings.HasPrefix(f.name, s.job) {
			continue
		}
		for _, job := range []string{"write", "read"} {
			if job == "write" && f.write == nil || job == "read" && f.read == nil {
				continue
			}
			small, large := s.fileStep(f.name, job, fileRows[0]), s.fileStep(f.name, job, fileRows[1])
			if job == "write" && f.foreign { // only to have something to read
				if _, err := (&settings{runs: 1}).alternate(small, large); err != nil {
					return err
				}
				continue
			}
			m, err := s.alternate(small, large)
			if err != nil {
				return fmt.Errorf("%s, %s: %w", f.name, job, err)
			}
			size := ""
			if info, err := os.Stat(s.filePath(f, fileRows[1])); err == nil && !info.IsDir() {
				size = fmt.Sprintf("%.0f", float64(info.Size())/1e6)
			}
			fmt.Printf("| %s | %s | %s | %.2f | %.3f | %.1f | %.0f | %.0f | %.1f |\n", f.name, job, size,
				m[1].Seconds, m[0].Seconds, m[1].Seconds/m[0].Seconds, m[1].Megabytes, m[0].Megabytes, m[1].Megabytes/m[0].Megabytes)
		}
	}
	return nil
}

func (s *settings) filePath(f fileFormat, rows int) string {
	return s.scratch(fmt.Sprintf("files-%d%s", rows, f.suffix))
}

func (s *settings) fileStep(format, job string, rows int) side {
	return func() (m measurement, err error) {
		command := exec.Command(os.Args[0], "file", "-work", s.work, "-threads", strconv.Itoa(s.threads), format, job, strconv.Itoa(rows))
		command.Stderr = os.Stderr
		output, err := command.Output()
		if err == nil {
			m.Megabytes = peakMegabytes(command.ProcessState)
			_, err = fmt.Sscan(string(output), &m.Seconds)
		}
		return m, err
	}
}

// file does one step of files, and prints its seconds.
func (s *settings) file(ctx context.Context) error {
	ctx = ringfinder.WithThreads(ctx, s.threads)
	for _, f := range s.fileFormats() {
		if len(s.args) != 3 || f.name != s.args[0] {
			continue
		}
		rows, err := strconv.Atoi(s.args[2])
		step, start := f.read, time.Now()
		if s.args[1] == "write" {
			step = f.write
		}
		if err == nil {
			err = step(ctx, s.filePath(f, rows), rows)
		}
		fmt.Println(time.Since(start).Seconds())
		return err
	}
	return fmt.Errorf("%v is not a format, a job and a number of rows", s.args)
}
