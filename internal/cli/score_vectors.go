package cli

import (
	"fmt"

	"github.com/ringfinder/ringfinder/feature"
	"github.com/ringfinder/ringfinder/internal/words"
	"github.com/ringfinder/ringfinder/metric"
)

func (s *scoring) classifyVectors(features *feature.Table) error {
	if s.truth == "" || s.graph+s.scores+s.positive != "" || s.wantsSheet {
		return usagef("vectors take --truth, and none of --graph, --scores, --positive and -o; if the file holds communities, name their column community")
	}
	j, nodes := s.job, features.Nodes
	s.show(scoreLine{"nodes", nodes.Len()}, scoreLine{"dimensions", len(features.Columns)})
	vectors, err := vectorsOf(features)
	if err != nil {
		return err
	}
	truth, err := s.readTruthWithoutExcluded(nodes, "vectors")
	if err != nil {
		return err
	}
	if _, others := truth.Over(nodes); others > 0 {
		j.warn(fmt.Sprintf("the vectors lack %s of the truth, which are left out", words.Count(others, "node")))
	}
	s.classify.Seed, j.summary.Options["train-share"] = j.seed, s.classify.TrainShare
	c, err := metric.Classify(j.ctx, vectors, truth.Cover.Renumbered(nodes.Len(), nodes.Match(truth.Nodes)), s.classify)
	s.show([]scoreLine{{"labels", truth.Names.Len()}, {"train", c.Train}, {"test", c.Test}, {"splits", s.classify.Splits},
		{"micro_f1", c.MicroF1.Mean}, {"micro_f1_sd", c.MicroF1.SD}, {"macro_f1", c.MacroF1.Mean}, {"macro_f1_sd", c.MacroF1.SD}}...)
	return err
}

func vectorsOf(features *feature.Table) ([][]float64, error) {
	for _, column := range features.Columns {
		if column.Kind == feature.Categorical {
			return nil, fmt.Errorf("the column %q holds words or codes; a vector holds only numbers", column.Name)
		} else if missing := column.Missing(); missing > 0 {
			return nil, fmt.Errorf("the column %q is empty for %s; fill it in or delete those rows", column.Name, words.Count(missing, "vector"))
		}
	}
	vectors := make([][]float64, features.Nodes.Len())
	for u := range vectors {
		vectors[u] = make([]float64, len(features.Columns))
		for c := range vectors[u] {
			vectors[u][c] = features.At(int32(u), c)
		}
	}
	return vectors, nil
}
