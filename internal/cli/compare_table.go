package cli

import (
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/ringfinder/ringfinder"
	"github.com/ringfinder/ringfinder/metric"
	"github.com/ringfinder/ringfinder/table"
)

// comparedFigure is a column of a comparison.
type comparedFigure struct {
	name     string
	decimals int
	of       func(*ringfinder.MethodRun) float64 // nil for stability, which no one run has
}

func comparedFigures(withTruth bool) []comparedFigure {
	type run = ringfinder.MethodRun
	figures := []comparedFigure{
		{"communities", 1, func(r *run) float64 { return float64(len(r.Sizes)) }},
		{"modularity", 3, func(r *run) float64 { return r.Scores.ExtendedModularity }},
		{"conductance", 3, func(r *run) float64 { return r.Scores.Conductance }},
		{"coverage", 3, func(r *run) float64 { return r.Scores.Coverage }},
	}
	if withTruth {
		figures = append(figures, []comparedFigure{
			{"nmi", 3, func(r *run) float64 { return r.Scores.NMI }},
			{"ari", 3, func(r *run) float64 { return r.Scores.ARI }},
			{"f1_best_match", 3, func(r *run) float64 { return r.Scores.BestMatchF1 }},
			{"onmi_mcdaid", 3, func(r *run) float64 { return r.Scores.McDaidONMI }},
		}...)
	}
	return append(figures, []comparedFigure{
		{"stability", 3, nil},
		{"seconds", 3, func(r *run) float64 { return r.Seconds }},
		{"megabytes", 1, func(r *run) float64 { return float64(r.Bytes) / 1e6 }},
	}...)
}

func (f comparedFigure) spread(m *ringfinder.MethodRuns) metric.Spread {
	if f.of == nil {
		return metric.Spread{Mean: m.Stability, SD: math.NaN()}
	}
	return m.Spread(f.of)
}

// comparisonTable shows a comparison as text, as a sheet or as JSON, under the same names.
type comparisonTable struct {
	*ringfinder.Comparison
	figures []comparedFigure
}

func failureOf(m *ringfinder.MethodRuns) string {
	if m.Err == nil {
		return ""
	}
	return withoutPasswords(m.Err.Error())
}

func (t comparisonTable) print(w io.Writer) {
	headings, rows, noted := []string{"method"}, make([][]string, len(t.Methods)), false
	for _, figure := range t.figures {
		headings = append(headings, figure.name)
	}
	for i := range t.Methods {
		m := &t.Methods[i]
		rows[i] = []string{m.Name}
		for _, figure := range t.figures {
			rows[i] = append(rows[i], formatSpread(figure.spread(m), figure.decimals))
		}
		note := ""
		if m.Err != nil {
			note = "failed: " + failureOf(m)
		} else if slices.ContainsFunc(m.Runs, func(r ringfinder.MethodRun) bool { return r.Overlapping > 0 }) {
			note = "overlaps: extended modularity"
		}
		rows[i], noted = append(rows[i], note), noted || note != ""
	}
	if noted {
		headings = append(headings, "note")
	}
	for i := range rows {
		rows[i] = rows[i][:len(headings)]
	}
	printTable(w, headings, rows)
}

// formatSpread leaves out a deviation too small to show.
func formatSpread(s metric.Spread, decimals int) string {
	switch {
	case math.IsNaN(s.Mean):
		return "-"
	case s.SD >= math.Pow10(-decimals)/2:
		return fmt.Sprintf("%.*f±%.*f", decimals, s.Mean, decimals, s.SD)
	}
	return formatScore(s.Mean, decimals)
}

// lines are the mean of each figure, and its deviation as NAME_sd.
func (t comparisonTable) lines(m *ringfinder.MethodRuns) (lines []scoreLine) {
	for _, figure := range t.figures {
		s := figure.spread(m)
		if lines = append(lines, scoreLine{figure.name, s.Mean}); figure.of != nil {
			lines = append(lines, scoreLine{figure.name + "_sd", s.SD})
		}
	}
	return lines
}

func (t comparisonTable) sheet() table.Sheet {
	columns := []table.Column{
		table.Text("method", func(i int) string { return t.Methods[i].Name }),
		table.Int("runs", func(i int) int { return len(t.Methods[i].Runs) }),
	}
	for at, line := range t.lines(&ringfinder.MethodRuns{}) {
		columns = append(columns, table.Float(line.name, func(i int) float64 { return t.lines(&t.Methods[i])[at].value.(float64) }))
	}
	columns = append(columns, table.Text("error", func(i int) string { return failureOf(&t.Methods[i]) }))
	return table.Sheet{Name: "methods", Rows: len(t.Methods), Columns: columns}
}

func (t comparisonTable) spreads(m *ringfinder.MethodRuns) map[string]any {
	object := objectOf(t.lines(m))
	if m.Err != nil {
		object["error"] = failureOf(m)
	}
	return object
}

func (t comparisonTable) json(withTruth bool) any {
	methods, agreement := make([]map[string]any, len(t.Methods)), make([][]any, len(t.Methods))
	for i, m := range t.Methods {
		runs := make([]map[string]any, len(m.Runs))
		for r, run := range m.Runs {
			scores := graphScores(run.Scores, run.Overlapping > 0)
			if withTruth {
				scores = slices.Concat(scores, partitionScores(run.Scores), coverScores(run.Scores))
			}
			runs[r] = objectOf(append(linesOf(scores), []scoreLine{{"seed", run.Seed}, {"seconds", run.Seconds}, {"bytes", run.Bytes},
				{"communities", len(run.Sizes)}, {"overlapping", run.Overlapping}}...))
		}
		methods[i] = t.spreads(&m)
		methods[i]["method"], methods[i]["runs"] = m.Name, runs
		for _, onmi := range t.Agreement[i] {
			agreement[i] = append(agreement[i], nullIfUndefined(onmi))
		}
	}
	return map[string]any{"methods": methods, "agreement": agreement}
}
