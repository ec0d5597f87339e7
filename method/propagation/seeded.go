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
	// Balancing scales a label by this at most: the labels given may be no sample of the population.
	mostScale = 2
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
	Balance    bool    `option:"balance" help:"scale the probabilities so that each label's total comes nearer to the share of its known nodes"`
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

// CheckLabels refuses labels that a result could not tell from Unknown or Other, and an empty list.
func CheckLabels(known *method.KnownLabels) error {
	if slices.Contains(known.Names, Unknown) || slices.Equal(known.Names, []string{Other}) {
		return fmt.Errorf("%q and %q name the nodes that get no label; use other words", Unknown, Other)
	} else if len(known.Nodes) == 0 {
		return errors.New("no labelled node is in scope")
	}
	return nil
}

// Run gives each node its likeliest label.
func (s *Seeded) Run(ctx context.Context, in method.Input) (*method.Result, error) {
	known := in.Labels
	if err := CheckLabels(known); err != nil {
		return nil, err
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
	v, settled, count := newVerdicts(h), true, len(known.Names)
	if s.Balance && count > 1 {
		h.start(0, count, func(int) int { return 0 })
		allOne := damping == 1 && known.Weights == nil
		if !allOne {
			settled = h.solve(s.Update, s.Iterations, in.Seed)
		}
		v.weighLabels(allOne)
	}
	for first := 0; first < count && ctx.Err() == nil; first += lanes {
		work.Report(ctx, "spreading labels", int64(first), int64(count))
		h.start(first, min(count, first+lanes), func(label int) int { return label - first })
		settled = h.solve(s.Update, s.Iterations, in.Seed) && settled
		v.add(first)
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	} else if !settled {
		v.result.Warnings = []string{fmt.Sprintf("the probabilities were still changing after %d rounds, as they do on very long chains; raise --iterations, or give a --damping below 1", s.Iterations)}
	}
	return v.finish(), nil
}

// verdicts gathers the labels' values, a few labels at a time.
type verdicts struct {
	*harmonic
	result      *method.Result
	due         []float64 // by label: the sum that its values would have in proportion to its known nodes; nil leaves them as they are
	most, total []float64 // by node
	columns     []method.Scores
}

func newVerdicts(h *harmonic) *verdicts {
	n := h.g.Len()
	return &verdicts{harmonic: h, most: make([]float64, n), total: make([]float64, n),
		result: &method.Result{Partition: work.Filled(n, graph.Unassigned), Names: slices.Clone(h.known.Names)}}
}

func (v *verdicts) mass(lane int) (sum float64) {
	for _, u := range v.free {
		sum += v.x[u][lane]
	}
	return sum
}

// weighLabels follows a solve of all the labels as one, or only its start if every value would be 1.
func (v *verdicts) weighLabels(allOne bool) {
	mass, total := v.mass(0), 0.0
	if allOne {
		mass = float64(len(v.free))
	}
	v.due = make([]float64, len(v.known.Names))
	for i, u := range v.known.Nodes {
		if share := v.share(int32(i)); v.degrees[u] > 0 {
			v.due[v.known.Labels[i]], total = v.due[v.known.Labels[i]]+share, total+share
		}
	}
	for label := range v.due {
		v.due[label] *= mass / total
	}
}

func (v *verdicts) add(first int) {
	for lane, name := range v.known.Names[first:min(first+lanes, len(v.known.Names))] {
		// The paper's class mass normalisation: a label given to hubs would otherwise win everywhere.
		scale := 1.0
		if mass := v.mass(lane); v.due != nil && mass > 0 {
			scale = min(mostScale, max(1.0/mostScale, v.due[first+lane]/mass))
		}
		var column []float32
		if len(v.known.Names) <= mostColumns {
			column = make([]float32, len(v.x))
			v.columns = append(v.columns, method.Scores{Name: "p_" + name, Values: column})
		}
		for _, u := range v.nodes {
			x := min(1, max(0, v.x[u][lane]))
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
		r.Names, bar = append(r.Names, Other), v.bar()
	} else {
		v.reachTheRest()
	}
	probability := make([]float32, len(r.Partition))
	for u := range r.Partition {
		switch {
		case !v.reached[u]:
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

// reachTheRest gives the nearest label, with no probability, to nodes so far from all that every value is 0.
func (v *verdicts) reachTheRest() {
	p := v.result.Partition
	queue := slices.DeleteFunc(work.Sequence(len(p)), func(u int32) bool { return p[u] == graph.Unassigned })
	for at := 0; at < len(queue); at++ {
		for _, w := range v.g.Neighbours(queue[at]) {
			if p[w] == graph.Unassigned {
				p[w], queue = p[queue[at]], append(queue, w)
			}
		}
	}
}

// bar is the least score that earns the only label: halfway from the mean score of the
// others that it reaches to the median of what the labelled nodes would get from their neighbours.
func (v *verdicts) bar() float64 {
	var own []float64
	mean := v.mass(0) / float64(max(1, len(v.free)))
	for u := range int32(len(v.most)) {
		if v.fixed[u] && v.degrees[u] > 0 && v.most[u] >= 0.5 {
			own = append(own, v.mean(v.x, u)[0])
		}
	}
	if slices.Sort(own); len(own) == 0 {
		return 1
	}
	return max(mean, (own[len(own)/2]+mean)/2)
}
