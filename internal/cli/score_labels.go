package cli

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/ringfinder/ringfinder/event"
	"github.com/ringfinder/ringfinder/feature"
	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/graphio"
	"github.com/ringfinder/ringfinder/ids"
	"github.com/ringfinder/ringfinder/method/propagation"
	"github.com/ringfinder/ringfinder/metric"
	"github.com/ringfinder/ringfinder/table"
)

// judgeNames shows the accuracy, if the communities are named by the truth's labels.
// Two files may use the same numbers by chance, so those count only beside their probabilities.
func (s *scoring) judgeNames(truth graph.Partition, labels *ids.List) {
	labelOf, labelled := labels.Match(s.found.Names), false
	for c, label := range labelOf {
		if name := s.found.Names.At(int32(c)); name == propagation.Unknown {
			labelOf[c] = ids.None
		} else if name == propagation.Other && label == ids.None && labels.Len() == 2 && slices.Max(labelOf) != ids.None {
			labelOf[c] = 1 - slices.Max(labelOf) // with one label given, the rest are the truth's second
		} else if label != ids.None && (!table.IsNumber(name) || s.column(graphio.ProbabilityPrefix+name) != nil) {
			labelled = true
		}
	}
	if labelled {
		s.show(scoreLine{"accuracy", metric.Accuracy(truth, s.found.Partition, labelOf)})
	}
}

// judgeRanking shows the ROC AUC, if there are scores and it is clear what they are scores of.
func (s *scoring) judgeRanking(truth *graph.Cover, labels *ids.List) error {
	positive, err := s.positiveLabel(labels)
	if err != nil {
		return err
	}
	if column := s.rankedBy(labels, positive); column != nil {
		s.job.summary.Options["positive"], s.job.summary.Options["scores"] = labels.At(positive), column.Name
		s.show(scoreLine{"auc", metric.ClassAUC(truth, positive, column.Values)})
		return nil
	} else if s.positive != "" {
		return fmt.Errorf("there is no column %s%s or score to rank by; name one with --scores", graphio.ProbabilityPrefix, s.positive)
	}
	switch auc := s.macroAUC(truth, labels); {
	case !math.IsNaN(auc) && s.scores == "":
		s.show(scoreLine{"auc_macro", auc})
	case s.scores != "" || s.onlyScores():
		return usagef("say with --positive which label of %s should have the high scores, such as %q", s.truth, labels.At(0))
	case s.found.Scores != nil && labels.Len() == 2:
		s.job.warn("for auc, say with --positive which label should have the high scores")
	}
	return nil
}

// positiveLabel is ids.None if none was given and none is obvious.
func (s *scoring) positiveLabel(labels *ids.List) (int32, error) {
	if s.positive != "" {
		if label := labels.Find(s.positive)[0]; label != ids.None {
			return label, nil
		}
		return ids.None, fmt.Errorf("%q is not a label of %s; use one that is, such as %q", s.positive, s.truth, labels.At(0))
	}
	if labels.Len() == 2 {
		// Either word may tell: fraud beside any other, or any other beside normal.
		for _, leansBad := range []func(string) bool{event.IsBadLabel, func(name string) bool { return !event.IsHonestLabel(name) }} {
			if first, second := leansBad(labels.At(0)), leansBad(labels.At(1)); first && !second {
				return 0, nil
			} else if second && !first {
				return 1, nil
			}
		}
	}
	return ids.None, nil
}

func (s *scoring) rankedBy(labels *ids.List, positive int32) *feature.Column {
	if positive == ids.None {
		return nil
	} else if s.scores != "" {
		return &s.found.Scores[0]
	} else if own := s.column(graphio.ProbabilityPrefix + labels.At(positive)); own != nil {
		return own
	}
	return s.columnWhere(func(c feature.Column) bool { return !strings.HasPrefix(c.Name, graphio.ProbabilityPrefix) })
}

// macroAUC is NaN if no label has probabilities. One that lacks them has all the nodes tied.
func (s *scoring) macroAUC(truth *graph.Cover, labels *ids.List) float64 {
	var areas []float64
	ranked := false
	for label := range int32(labels.Len()) {
		area := 0.5
		if column := s.column(graphio.ProbabilityPrefix + labels.At(label)); column != nil {
			area, ranked = metric.ClassAUC(truth, label, column.Values), true
		}
		if len(truth.Of(label)) > 0 && !math.IsNaN(area) {
			areas = append(areas, area)
		}
	}
	if !ranked {
		return math.NaN()
	}
	return metric.SpreadOf(areas).Mean
}

func (s *scoring) column(name string) *feature.Column {
	return s.columnWhere(func(c feature.Column) bool { return c.Name == name })
}

func (s *scoring) columnWhere(wanted func(feature.Column) bool) *feature.Column {
	if at := slices.IndexFunc(s.found.Scores, wanted); at >= 0 {
		return &s.found.Scores[at]
	}
	return nil
}
