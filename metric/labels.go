package metric

import (
	"math"

	"github.com/ringfinder/ringfinder/graph"
)

// Accuracy is the share of nodes whose found community c stands for their true class, classOf[c].
// Nodes with no true class are left out, and those with no community are wrong.
func Accuracy(truth, found graph.Partition, classOf []int32) float64 {
	right := 0
	for u, c := range found {
		if c != graph.Unassigned && truth[u] != graph.Unassigned && classOf[c] == truth[u] {
			right++
		}
	}
	return float64(right) / float64(Assigned(truth[:len(found)]))
}

// ClassAUC is the ROC AUC of scores for one class of the truth, against the nodes
// of its other classes. Nodes beyond the end of the scores have none, and so rank last.
func ClassAUC(truth *graph.Cover, class int32, scores []float64) float64 {
	classes, _ := truth.Partition()
	for _, u := range truth.Of(class) {
		classes[u] = class
	}
	var ranked []float64
	var positive []bool
	for u, c := range classes {
		score := math.NaN()
		if u < len(scores) {
			score = scores[u]
		}
		if c != graph.Unassigned {
			ranked, positive = append(ranked, score), append(positive, c == class)
		}
	}
	return RankByScore(ranked, positive).AUC()
}
