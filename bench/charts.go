package main

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/ringfinder/ringfinder/internal/atomicfile"
	"github.com/ringfinder/ringfinder/internal/plots"
)

// sweep fills a chart with the figures that measure gives at each of its Xs, one for each name.
func sweep(chart plots.Chart, names []string, measure func(x float64) ([]float64, error)) (plots.Chart, error) {
	for _, name := range names {
		chart.Series = append(chart.Series, plots.Series{Name: strings.Trim(name, "*")})
	}
	for _, x := range chart.Xs {
		figures, err := measure(x)
		if err != nil {
			return chart, err
		}
		for i, y := range figures {
			chart.Series[i].Values = append(chart.Series[i].Values, y)
		}
	}
	return chart, nil
}

// plot saves the charts as NAME.svg, and prints their figures as a table.
func (s *settings) plot(name string, charts ...plots.Chart) error {
	var names []string
	for _, series := range charts[0].Series {
		names = append(names, series.Name)
	}
	printHead([]string{"chart", "at"}, names...)
	for _, chart := range charts {
		for at, x := range chart.Xs {
			var figures []float64
			for _, series := range chart.Series {
				figures = append(figures, series.Values[at])
			}
			printRow([]string{chart.Title, strconv.FormatFloat(x, 'f', -1, 64)}, figures...)
		}
	}
	folder := s.plots
	if folder == "" {
		folder = s.work
	}
	return atomicfile.Write(filepath.Join(folder, name+".svg"), func(w io.Writer) error { return plots.Charts(w, charts...) })
}

func printHead(texts []string, figures ...string) {
	printRow(slices.Concat(texts, figures))
	printRow(slices.Concat(slices.Repeat([]string{"---"}, len(texts)), slices.Repeat([]string{"---:"}, len(figures))))
}

func printRow(cells []string, figures ...float64) {
	for _, cell := range cells {
		fmt.Printf("| %s ", cell)
	}
	for _, x := range figures {
		fmt.Printf("| %.3f ", x)
	}
	fmt.Println("|")
}
