package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/ringfinder/ringfinder"
	"github.com/ringfinder/ringfinder/metric"
)

// gridRow is a data set, what is read of it, and any last cell.
type gridRow struct{ set, what, last string }

// grid prints, for each row, a cell for each method: a mean of three seeds.
func (s *settings) grid(ctx context.Context, rows []gridRow, methods []string, lastHeading string, k int, cell func(ringfinder.Scores) string) error {
	headings := "| data | `" + strings.Join(methods, "` | `") + "` |"
	if lastHeading != "" {
		headings += " " + lastHeading + " |"
	}
	fmt.Printf("%s\n| --- |%s\n", headings, strings.Repeat(" ---: |", strings.Count(headings, "|")-2))
	for _, row := range rows {
		set, err := s.load(ctx, row.set, row.what)
		if err != nil {
			return err
		} else if fmt.Printf("| %s%s |", row.set, map[string]string{"edges features": ", with features"}[row.what]); k > 0 {
			set.K = k
		}
		for _, name := range methods {
			scores, err := set.meanScores(ctx, name, 3)
			if err != nil {
				return fmt.Errorf("%s on %s: %w", name, row.set, err)
			}
			fmt.Printf(" %s |", cell(scores))
		}
		if lastHeading != "" {
			fmt.Printf(" %s |", row.last)
		}
		fmt.Println()
	}
	return nil
}

func graphRows(sets ...string) (rows []gridRow) {
	for _, set := range sets {
		rows = append(rows, gridRow{set: set, what: "edges"})
	}
	return rows
}

func nmiCell(s ringfinder.Scores) string { return fmt.Sprintf("%.3f", s.NMI) }

func (s *settings) spectralTable(ctx context.Context) error {
	return s.grid(ctx, graphRows("football", "polblogs", "email-eu-core", "cora", "amazon-photo", "pubmed"),
		[]string{"spectral", "spectral:variant=shi-malik", "spectral:variant=unnormalised", "spectral:regularize=0"}, "", 0, nmiCell)
}

func (s *settings) viewsTable(ctx context.Context) error {
	return s.grid(ctx, []gridRow{{"3sources", "features", "0.692"}, {"bbc", "features", "0.693"}, {"ngs", "features", "0.982"}, {"webkb-views", "features", "0.759"},
		{"100leaves", "features", "0.824"}, {"handwritten", "features", "0.882"}, {"acm-multiview", "edges", ""}, {"cora", "edges features", ""}},
		[]string{"gmc", "multiview", "multiview:fusion=fixed"}, "GMC by its authors' rules", 0, func(s ringfinder.Scores) string { return fmt.Sprintf("%.3f, %.3f", s.ACC, s.NMI) })
}

func (s *settings) walksTable(ctx context.Context) error {
	return s.grid(ctx, graphRows("football", "email-eu-core", "wiki", "cora", "amazon-photo", "pubmed"), []string{"deepwalk", "node2vec", "node2vec:q=0.5", "gemsec"}, "", 0, nmiCell)
}

func (s *settings) gemsecTable(ctx context.Context) error {
	return s.grid(ctx, []gridRow{{"facebook-politician", "edges", "0.851, 0.859"}, {"facebook-tvshow", "edges", "0.833, 0.847"},
		{"facebook-government", "edges", "0.705, 0.712"}, {"facebook-company", "edges", "0.662, 0.684"}},
		[]string{"gemsec", "gemsec:polish=true", "gemsec:smoothness=0", "gemsec:q=2", "deepwalk", "leiden"}, "the paper", 20, func(s ringfinder.Scores) string { return fmt.Sprintf("%.3f", s.Modularity) })
}

// classificationTable predicts the genres that a user likes from the user's vector.
func (s *settings) classificationTable(ctx context.Context) error {
	set, err := s.load(ctx, "deezer-ro", "edges")
	if err != nil {
		return err
	}
	fmt.Println("| vectors | dimensions | micro-F1 | macro-F1 |\n| --- | ---: | ---: | ---: |")
	for _, name := range []string{"deepwalk", "node2vec", "gemsec", "spectral", "none"} {
		vectors, dimensions := make([][]float64, set.Len()), 0
		for u := range vectors {
			vectors[u] = []float64{0}
		}
		if m, unknown := ringfinder.NewMethod(name); unknown == nil {
			set.K, set.Seed = 20, 1
			result, err := ringfinder.Embed(ctx, m, set.Input)
			if err != nil {
				return err
			}
			dimensions = result.Vectors.Dimensions
			for u := range vectors {
				vectors[u] = vectors[u][:0]
				for _, x := range result.Vectors.Of(u) {
					vectors[u] = append(vectors[u], float64(x))
				}
			}
		}
		c, err := metric.Classify(ctx, vectors, set.truth, metric.ClassifyOptions{TrainShare: 0.9, Splits: 3, Seed: 1})
		if err != nil {
			return err
		}
		fmt.Printf("| %s | %d | %.3f | %.3f |\n", name, dimensions, c.MicroF1.Mean, c.MacroF1.Mean)
	}
	return nil
}
