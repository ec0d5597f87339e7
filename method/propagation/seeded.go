package propagation

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/method"
)

// The communities of nodes that get none of the labels.
const (
	Unknown = "unknown" // no path leads to a labelled node
	Other   = "other"   // only one label was given, and the node is too far from it
)

const (
	oneLabelDamping = 0.85
	// With more labels than this, only the probability of each node's own is kept.
	mostColumns = 50
)

// Seeded spreads known labels. A labelled node keeps its labels, and every other
// node's probabilities are the weighted mean of its neighbours', times the damping:
// the chance that a random walk from it meets each label first.
//
// With one label the undamped answer is 1 everywhere, so the walk then stops at
// each step with a chance of 0.15, and a node gets the label only if its score is
// nearer to what the labelled nodes get from their neighbours than to the mean.
type Seeded struct {
	Update     string  `option:"update" choices:"solve,async,sync" help:"how to reach the one answer: by conjugate gradients, in place, or round by round"`
	Damping    float64 `option:"damping" max:"1" help:"chance that a walk goes on at each step; 0 is 1, or 0.85 if only one label is given"`
	Balance    bool    `option:"balance" help:"scale the probabilities so that each label's total is in proportion to its known nodes"`
	Iterations int     `option:"iterations" min:"1" help:"most rounds"`
}

// NewSeeded returns Seeded with its defaults.
func NewSeeded() *Seeded { return &Seeded{Update: "solve", Balance: true, Iterations: 10_000} }

// Spec declares the method.
func (*Seeded) Spec() method.Spec {
	return method.Spec{
		Name:   "lpa-seeded",
		What:   "Known labels spread along the edges, as probabilities.",
		When:   "Some nodes are labelled, if only as fraud, and linked nodes tend to be alike.",
		Paper:  "Zhu and Ghahramani (2002), Learning from labeled and unlabeled data with label propagation",
		Cost:   "O(edges × labels) time a round; O(nodes) memory for each of up to 50 labels",
		Needs:  []method.Need{method.Graph, method.Labels},
		Uses:   []method.Need{method.Weights},
		Gives:  method.Classes,
		Splits: true,
	}
}

// Run gives each node its likeliest label.
func (s *Seeded) Run(ctx context.Context, in method.Input) (*method.Result, error) {
	known := in.Labels
	if slices.Contains(known.Names, Unknown) {
		return nil, fmt.Errorf("%q is the label of nodes that no label reaches; leave those nodes out of the labels", Unknown)
	}
	g, err := in.Graph.Undirected(ctx)
	if err != nil {
		return nil, err
	}
	damping := s.Damping
	if damping == 0 && len(known.Names) == 1 {
		damping = oneLabelDamping
	} else if damping == 0 {
		damping = 1
	} else if damping == 1 && len(known.Names) == 1 {
		return nil, errors.New("with one label and no damping, every node that it reaches would be certain; give a --damping below 1, or other labels too")
	}
	h, err := newHarmonic(ctx, g, known, damping)
	if err != nil {
		return nil, err
	}
	v := newVerdicts(h, known, s.Balance)
	for first := 0; first < len(known.Names); first += lanes {
		work.Report(ctx, "spreading labels", int64(first), int64(len(known.Names)))
		values, settled := h.solve(first, s.Update, s.Iterations, in.Seed)
		if ctx.Err() != nil {
			return nil, ctx.Err()
		} else if v.add(first, values); !settled && v.result.Warnings == nil {
			v.result.Warnings = []string{fmt.Sprintf("the probabilities were still changing after %d rounds; raise --iterations, or use --update solve", s.Iterations)}
		}
	}
	return v.finish(), nil
}

// verdicts gathers the labels' values, a few labels at a time.
type verdicts struct {
	*harmonic
	result      *method.Result
	shares      []float64 // by label: its part of what is known; nil leaves the values as they are
	most, total []float64 // by node
	columns     []method.Scores
}

func newVerdicts(h *harmonic, known *method.KnownLabels, balance bool) *verdicts {
	n := h.g.Len()
	v := &verdicts{harmonic: h, most: make([]float64, n), total: make([]float64, n),
		result: &method.Result{Partition: work.Filled(n, graph.Unassigned), Names: slices.Clone(known.Names)}}
	if balance && len(known.Names) > 1 {
		v.shares = make([]float64, len(known.Names))
		for i, label := range known.Labels {
			v.shares[label] += h.share(i) / float64(len(known.Labels))
		}
	}
	return v
}

func (v *verdicts) add(first int, values []row) {
	for lane, name := range v.known.Names[first:min(first+lanes, len(v.known.Names))] {
		// The paper's class mass normalisation: a label given to hubs would otherwise win everywhere.
		scale := 1.0
		if mass := 0.0; v.shares != nil {
			for _, u := range v.free {
				mass += values[u][lane]
			}
			scale = v.shares[first+lane] / max(mass, 1e-12)
		}
		var column []float32
		if len(v.known.Names) <= mostColumns {
			column = make([]float32, len(values))
			v.columns = append(v.columns, method.Scores{Name: "p_" + name, Values: column})
		}
		for u := range values {
			x := min(1, max(0, values[u][lane]))
			if !v.fixed[u] {
				x *= scale
			}
			if v.total[u] += x; x > v.most[u] {
				v.most[u], v.result.Partition[u] = x, int32(first+lane)
			}
			if column != nil {
				column[u] = float32(x)
			}
		}
	}
}

func (v *verdicts) finish() *method.Result {
	r, single := v.result, len(v.known.Names) == 1
	unknown, bar := int32(len(r.Names)), 0.0
	if r.Names = append(r.Names, Unknown); single {
		r.Names, bar = append(r.Names, Other), v.bar(v.most)
	}
	probability := make([]float32, len(r.Partition))
	for u := range r.Partition {
		switch {
		case !v.reached[u] || !single && v.total[u] == 0:
			r.Partition[u], v.total[u] = unknown, math.NaN()
		case single && !v.fixed[u] && (v.most[u] < bar || v.most[u] == 0) || single && v.fixed[u] && v.most[u] < 0.5:
			r.Partition[u], v.total[u], v.most[u] = unknown+1, 1, 1-v.most[u]
		case single:
			v.total[u] = 1
		}
		probability[u] = float32(v.most[u] / v.total[u])
		for _, column := range v.columns {
			column.Values[u] = float32(float64(column.Values[u]) / v.total[u])
		}
	}
	if r.Scores = append([]method.Scores{{Name: "probability", Values: probability}}, v.columns...); single {
		r.Scores = v.columns // the score is no probability of being right
	}
	return r
}

// bar is the least score that earns the only label: halfway from the mean score of the
// others that it reaches to the median of what the labelled nodes would get from their neighbours.
func (v *verdicts) bar(scores []float64) float64 {
	var own []float64
	mean := 0.0
	for u := range int32(len(scores)) {
		if !v.fixed[u] {
			mean += scores[u] / float64(max(1, len(v.free)))
		} else if v.degrees[u] > 0 && scores[u] >= 0.5 {
			sum := 0.0
			for i, w := range v.g.Neighbours(u) {
				if w != u {
					sum += v.weight(v.g.Offsets[u]+int64(i)) * scores[w]
				}
			}
			own = append(own, v.damping*sum/v.degrees[u])
		}
	}
	if slices.Sort(own); len(own) == 0 {
		return 1
	}
	return max(mean, (own[len(own)/2]+mean)/2)
}
