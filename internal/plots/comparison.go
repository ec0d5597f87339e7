package plots

import (
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/ringfinder/ringfinder/internal/words"
)

// ComparisonPage is what Comparison shows.
type ComparisonPage struct {
	Title     string
	Facts     []Fact
	Warnings  []string
	Measures  []Measure // the first that has a value is plotted against time
	Methods   []Method
	Agreement [][]float64 // between Methods[i] and Methods[j], up to 1; NaN if unknown; nil leaves the matrix out
	AgreeBy   string      // the name of the measure behind Agreement and Stability, such as "AMI"
}

// Measure is a way to score a run.
type Measure struct {
	Name, Meaning  string
	HigherIsBetter bool
}

// Method is how one method fared.
type Method struct {
	Name      string
	Error     string  // why it failed, if it did
	Stability float64 // agreement between its runs; not shown for fewer than two
	Runs      []Run
}

// Run is a method's result with one seed.
type Run struct {
	Seed    uint64
	Seconds float64
	Bytes   int64     // 0 if unknown
	Sizes   []int32   // of the communities, in any order
	Scores  []float64 // one for each of the page's Measures; NaN where undefined
}

// grid is a table with a row for each method.
type grid struct {
	Title   string
	Notes   []string
	Columns []string
	Rows    []gridRow
}

type gridRow struct {
	Number              int
	Colour, Name, Error string
	Cells               []cell
}

type cell struct{ Class, Text, Below, Tip string }

type comparisonBody struct {
	Summary          grid
	Meanings         []Fact
	Tradeoff, Strips []figure
	Heatmaps         []grid
}

// Comparison writes a page that sets methods side by side.
func Comparison(w io.Writer, page ComparisonPage) error {
	if err := page.check(); err != nil {
		return err
	}
	scores, costs := page.scores(), page.costs()
	body := comparisonBody{Heatmaps: append(page.sizeGrid(), page.agreementGrid()...)}
	columns := slices.Concat(scores, page.traits(), costs)
	body.Summary = page.summary(columns)
	for _, q := range columns {
		body.Meanings = append(body.Meanings, Fact{q.name, q.meaning})
	}
	for _, q := range slices.Concat(scores, costs) {
		if len(q.known()) > 0 {
			body.Strips = append(body.Strips, page.drawStrips(q))
		}
	}
	if at := slices.IndexFunc(scores, func(q quantity) bool { return len(q.known()) > 0 }); at >= 0 {
		body.Tradeoff = page.drawTradeoff(scores[at], page.seconds())
	}
	return frame{page.Title, page.headline(), page.Facts, page.Warnings, body}.write(w, "comparison.html")
}

func (p ComparisonPage) check() error {
	for _, m := range p.Methods {
		for _, run := range m.Runs {
			if len(run.Scores) != len(p.Measures) {
				return fmt.Errorf("%s has %s for %s", m.Name, words.Count(len(run.Scores), "score"), words.Count(len(p.Measures), "measure"))
			}
		}
	}
	n := len(p.Methods)
	if p.Agreement != nil && (len(p.Agreement) != n || slices.ContainsFunc(p.Agreement, func(row []float64) bool { return len(row) != n })) {
		return fmt.Errorf("the agreement of %s must be %d by %[2]d", words.Count(n, "method"), n)
	}
	return nil
}

func (p ComparisonPage) headline() string {
	runs, failed := 0, 0
	for _, m := range p.Methods {
		if runs += len(m.Runs); m.Error != "" {
			failed++
		}
	}
	line := words.Count(len(p.Methods), "method") + ", " + words.Count(runs, "run") + " in all."
	if failed > 0 {
		line += " " + words.Count(failed, "method") + " failed."
	}
	return line
}

// ran lists the methods that have something to plot.
func (p ComparisonPage) ran() (methods []int) {
	for i, m := range p.Methods {
		if len(m.Runs) > 0 {
			methods = append(methods, i)
		}
	}
	return methods
}

func (p ComparisonPage) row(i int) gridRow {
	return gridRow{Number: i + 1, Colour: colour(i), Name: p.Methods[i].Name}
}

func (p ComparisonPage) summary(columns []quantity) grid {
	g := grid{Title: "Results", Notes: []string{"Means over the seeds, with the standard deviation below where they differ. The best of a column is marked, unless all are equal; a dash is an undefined score."}}
	for _, q := range columns {
		g.Columns = append(g.Columns, q.name+[]string{"\u00a0↓", "", "\u00a0↑"}[q.better+1])
	}
	for i, m := range p.Methods {
		row := p.row(i)
		if row.Error = m.Error; len(m.Runs) > 0 {
			for _, q := range columns {
				row.Cells = append(row.Cells, q.cell(i))
			}
		}
		g.Rows = append(g.Rows, row)
	}
	return g
}

func (p ComparisonPage) sizeGrid() []grid {
	pooled, smallest, largest := make([][]int32, len(p.Methods)), math.MaxInt, 0
	for i, m := range p.Methods {
		for _, run := range m.Runs {
			pooled[i] = append(pooled[i], run.Sizes...)
		}
		for _, size := range pooled[i] {
			if size > 0 {
				smallest, largest = min(smallest, int(size)), max(largest, int(size))
			}
		}
	}
	if largest == 0 {
		return nil
	}
	b := newBands(smallest, largest)
	g := grid{Title: "Sizes of communities", Notes: []string{"The share of members that a method puts in communities of each size, and below it how many such communities a run has on average."}}
	for band := range b.count() {
		first, last := b.ends(band)
		g.Columns = append(g.Columns, first+last)
	}
	for _, i := range p.ran() {
		row := p.row(i)
		row.Cells = make([]cell, b.count())
		communities, shares := b.tally(pooled[i])
		for band, share := range shares {
			if share > 0 {
				row.Cells[band] = cell{Class: heat(share), Text: percent(share), Below: number(communities[band] / float64(len(p.Methods[i].Runs)))}
			}
		}
		g.Rows = append(g.Rows, row)
	}
	return []grid{g}
}

func (p ComparisonPage) agreementGrid() []grid {
	ran := p.ran()
	if p.Agreement == nil || len(ran) < 2 {
		return nil
	}
	g := grid{Title: "Agreement between methods", Notes: []string{"How alike two methods’ communities are" + p.agreeBy() + ": 1 is the same. The columns are the methods, by number."}}
	for _, i := range ran {
		g.Columns = append(g.Columns, fmt.Sprint(i+1))
		row := p.row(i)
		for _, j := range ran {
			c := cell{Text: undefined}
			if alike := p.Agreement[i][j]; i == j {
				c.Text = ""
			} else if finite(alike) {
				c = cell{Class: heat(alike), Text: fmt.Sprintf("%.2f", alike), Tip: p.Methods[i].Name + " and " + p.Methods[j].Name}
			}
			row.Cells = append(row.Cells, c)
		}
		g.Rows = append(g.Rows, row)
	}
	return []grid{g}
}

func (p ComparisonPage) agreeBy() string {
	if p.AgreeBy == "" {
		return ""
	}
	return ", by " + readable(p.AgreeBy)
}
