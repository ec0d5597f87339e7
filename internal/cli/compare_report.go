package cli

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/atomicfile"
	"github.com/ringfinder/ringfinder/internal/plots"
	"github.com/ringfinder/ringfinder/internal/words"
)

// plottedMeasures are in the order of their worth for choosing; the first that was measured is set against time.
var plottedMeasures = []plots.Measure{
	{Name: "f1_best_match", Meaning: "How well each community matches its best partner in the truth, both ways. Fair to overlap.", HigherIsBetter: true},
	{Name: "onmi_mcdaid", Meaning: "Information shared with the truth. Fair to overlap.", HigherIsBetter: true},
	{Name: "nmi", Meaning: "Information shared with the truth, for partitions. It favours small communities.", HigherIsBetter: true},
	{Name: "ari", Meaning: "Agreement with the truth on pairs of nodes, above chance, for partitions.", HigherIsBetter: true},
	{Name: "modularity", Meaning: "Weight inside communities, beyond what chance gives.", HigherIsBetter: true},
	{Name: "conductance", Meaning: "The mean share of a community's edges that leave it. It favours few communities."},
}

func (t comparisonTable) saveReport(j *job, path, graphPath string, g *graph.Graph, seeds int) error {
	page := plots.ComparisonPage{Title: "Methods on " + filepath.Base(graphPath), Warnings: j.summary.Warnings, Agreement: t.Agreement, AgreeBy: "onmi_mcdaid",
		Facts: []plots.Fact{{Name: "Nodes", Value: words.Number(g.Len())}, {Name: "Edges", Value: words.Number(g.EdgeCount())}, {Name: "Seeds", Value: fmt.Sprint(seeds)}}}
	var figures []comparedFigure
	for _, measure := range plottedMeasures {
		if at := slices.IndexFunc(t.figures, func(f comparedFigure) bool { return f.name == measure.Name }); at >= 0 {
			page.Measures, figures = append(page.Measures, measure), append(figures, t.figures[at])
		}
	}
	for _, m := range t.Methods {
		row := plots.Method{Name: m.Name, Error: failureOf(&m), Stability: m.Stability}
		for _, run := range m.Runs {
			scores := make([]float64, len(figures))
			for i, figure := range figures {
				scores[i] = figure.of(&run)
			}
			row.Runs = append(row.Runs, plots.Run{Seed: run.Seed, Seconds: run.Seconds, Bytes: run.Bytes, Sizes: run.Sizes, Scores: scores})
		}
		page.Methods = append(page.Methods, row)
	}
	return atomicfile.Write(path, func(w io.Writer) error { return plots.Comparison(w, page) })
}
