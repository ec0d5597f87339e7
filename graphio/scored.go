package graphio

import (
	"context"
	"math"
	"slices"
	"strings"

	"github.com/ringfinder/ringfinder/feature"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/table"
)

// ProbabilityPrefix and a label name the column of each node's probability of that label.
const ProbabilityPrefix = "p_"

// ScoredOptions say how to read a result that is to be scored.
type ScoredOptions struct {
	table.Options
	Scores  string // the column of scores; by default score and every p_LABEL, if they hold numbers
	Vectors bool   // the file holds vectors, whatever it looks like
}

// ReadScored reads communities, scores, or both; or else vectors, which are evident
// from a table that has nothing but ids and several columns of other numbers.
func ReadScored(ctx context.Context, path string, options ScoredOptions) (m *Membership, vectors *feature.Table, err error) {
	options.Options.Vectors = true
	t, isGraph, err := openNodeTable(ctx, path, options.Options)
	if err != nil {
		return nil, nil, err
	}
	defer t.Close()
	scores, err := scoreColumns(t, options.Scores)
	if err != nil {
		return nil, nil, err
	}
	node, unnamed := max(0, t.Lookup(nodeNames...)), t.Lookup(communityNames...) < 0
	measures := slices.DeleteFunc(t.AllColumns(), func(c int) bool { return c == node || !holdsNumbers(t, c) })
	if options.Vectors || unnamed && !isGraph && scores == nil && len(measures) >= max(2, len(t.Columns)-1) {
		vectors, err = readFeatures(ctx, t, FeatureOptions{Options: options.Options})
		return nil, vectors, err
	}
	community := -1
	if onlyScores := unnamed && scores != nil && (options.Scores != "" || node > 0 || slices.Contains(scores, 1)); !onlyScores {
		if node, community, err = membershipColumns(t, isGraph); err != nil {
			return nil, nil, err
		}
	}
	m, err = readMembership(ctx, t, node, community, scores)
	return m, nil, err
}

func scoreColumns(t *table.Table, name string) (columns []int, err error) {
	if name != "" {
		c, err := t.Column(name)
		return []int{c}, err
	}
	for c, name := range t.Columns {
		if (table.Fold(name) == "score" || strings.HasPrefix(name, ProbabilityPrefix)) && holdsNumbers(t, c) {
			columns = append(columns, c)
		}
	}
	return columns, nil
}

func holdsNumbers(t *table.Table, column int) bool {
	var v vote
	for _, row := range t.Sample {
		v.add(row[column])
	}
	return v.numbers >= v.words
}

// parseScores vets the nodes too, since a row set aside later would put the scores out of step.
func parseScores(b *table.Batch, node int, columns []int) ([]table.Typed[float64], error) {
	scores := make([]table.Typed[float64], len(columns))
	return scores, b.Vet(func() error {
		err := b.RejectEmpty(node, nodeProblem, nodeFix)
		for i := 0; i < len(columns) && err == nil; i++ {
			scores[i], err = b.Numbers(columns[i], "is not a score", "use a number, or leave it empty")
		}
		return err
	})
}

// scoresByNode joins the batches of each column. A node on several rows has the highest of their scores.
func scoresByNode(t *table.Table, columns []int, batches [][]table.Typed[float64], nodeOfRow []int32, nodes int) (scores []feature.Column, err error) {
	for i, c := range columns {
		parts := make([]table.Typed[float64], len(batches))
		for b := range batches {
			parts[b] = batches[b][i]
		}
		byRow, err := t.Numbers(parts)
		if err != nil {
			return nil, err
		}
		values := work.Filled(nodes, math.NaN())
		for row, x := range byRow {
			if u := nodeOfRow[row]; x > values[u] || math.IsNaN(values[u]) {
				values[u] = x
			}
		}
		scores = append(scores, feature.Column{Name: t.Columns[c], Kind: feature.Numeric, Values: values})
	}
	return scores, nil
}
