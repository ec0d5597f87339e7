// Package evolution finds communities that change over time, in networks with any number of kinds of node.
//
// Paper: Tang, Liu, Zhang and Nazeri (KDD 2008), as restated by Hu, Zhang and Su. The formulas are reconstructed.
// Cost: a sweep takes O(edges × k + nodes × k²) time, and there are at most Sweeps; O(edges + nodes × k) memory for each snapshot.
// Unlike the paper, the relations are scaled, the temporal weight is relative, rows have length 1 before k-means,
// and the regularized variant starts from the online one.
package evolution

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/ringfinder/ringfinder/feature"
	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/linalg"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/method"
	"github.com/ringfinder/ringfinder/method/modularity"
	"github.com/ringfinder/ringfinder/track"
)

// The variants.
const (
	Static      = "static"
	Online      = "online"
	Regularized = "regularized"
)

// MaxK is the most communities of one mode in a snapshot, for the variants.
const MaxK = 1000

// Specs declares the variants.
func Specs() []method.Spec {
	spec := func(name, what, when string) method.Spec {
		return method.Spec{Name: name, What: what, When: when, Paper: "Tang, Liu, Zhang and Nazeri (KDD 2008); reconstructed", Cost: "O(edges × k + nodes × k²) time a sweep",
			Needs: []method.Need{method.Graph, method.Time}, Uses: []method.Need{method.Weights, method.Features, method.K}, Gives: method.Histories}
	}
	return []method.Spec{
		spec(Static, "A few large groups of each mode, by how they deal with the others' groups, in each snapshot alone.", "As a baseline, or when nothing carries over."),
		spec(Online, "The same, drawn towards the snapshot before.", "You add snapshots as they come, and the past must not change."),
		spec(Regularized, "The same, drawn towards the snapshots before and after.", "You look back on a whole history. It sees the future, so its warnings are online's."),
	}
}

// Options steer Run. Start from Default.
type Options struct {
	Variant string
	// Detect, if set, takes the place of the variant. It gets all the relations of one snapshot as one graph.
	Detect func(ctx context.Context, in method.Input) (*method.Result, error)
	K      []int // one for all modes, or one for each; none takes it from the first snapshot
	// TemporalWeight is in units of the weakest pattern that a mode keeps. Near 1, the past starts to displace the data.
	TemporalWeight float64
	FeatureWeight  float64 // 1 is about as much as a relation
	Raw            bool    // as in the paper: nothing is scaled, so the temporal weight is in the units of the data
	Sweeps         int     // the most in each variant
	Tracking       track.Options
	Seed           uint64
}

// Default returns the default options.
func Default() Options {
	return Options{Variant: Regularized, TemporalWeight: 0.3, FeatureWeight: 1, Sweeps: 100, Tracking: track.Default(), Seed: 1}
}

// Validate checks what does not depend on the network. Errors name options by their flags.
func (o Options) Validate() error {
	switch {
	case o.Detect == nil && !slices.Contains([]string{Static, Online, Regularized}, o.Variant):
		return fmt.Errorf("%q is not a variant; use static, online or regularized", o.Variant)
	case slices.ContainsFunc(o.K, func(k int) bool { return k < 1 || k > MaxK && o.Detect == nil }):
		return fmt.Errorf("-k must be from 1 to %d; for more communities, run a method such as leiden on each snapshot", MaxK)
	case !(min(o.TemporalWeight, o.FeatureWeight) >= 0 && max(o.TemporalWeight, o.FeatureWeight) <= 1e12):
		return errors.New("--temporal-weight and --feature-weight must be from 0 to 1e12")
	case o.Sweeps < 1 || o.Tracking.Patience < 1 || o.Tracking.Sightings < 1:
		return errors.New("--sweeps and --patience must be 1 or more")
	case !(o.Tracking.Overlap >= 0 && o.Tracking.Overlap < 1):
		return errors.New("--match must be from 0 to below 1")
	}
	return nil
}

// Run finds the communities of each snapshot and tracks them.
func Run(ctx context.Context, n *Network, o Options) (h *History, err error) {
	if err := o.Validate(); err != nil {
		return nil, err
	}
	h = &History{Network: n, K: o.K, ByMode: o.Detect == nil}
	var shown, past []*graph.Cover
	if o.Detect != nil {
		shown, err = h.detect(ctx, o)
	} else {
		shown, past, err = h.cluster(ctx, o)
	}
	if err == nil {
		h.Steps, err = h.follow(ctx, shown, o.Tracking)
	}
	if err == nil && past != nil {
		err = h.warnFrom(ctx, past, o.Tracking)
	}
	if err != nil {
		return nil, err
	}
	return h, nil
}

// cluster also returns the online communities, if those shown have seen the future.
func (h *History) cluster(ctx context.Context, o Options) (shown, past []*graph.Cover, err error) {
	if err := h.settleK(ctx, o.Seed); err != nil {
		return nil, nil, err
	}
	s, rows := &solver{Network: h.Network, Options: o}, 0
	for _, snapshot := range h.Snapshots {
		rows += len(snapshot.Nodes)
	}
	s.K = h.K
	if err := work.Fits(linalg.Bytes(rows, slices.Max(s.K)), "the embeddings", "lower -k, or choose a longer --every"); err != nil {
		return nil, nil, err
	}
	var weights []float64
	if err = s.static(ctx); err == nil && o.Variant != Static {
		weights, err = s.online(ctx)
	}
	if err == nil && o.Variant == Regularized {
		if past, err = s.covers(ctx); err == nil {
			err = s.regularize(ctx, weights)
		}
	}
	if err == nil {
		shown, err = s.covers(ctx)
	}
	return shown, past, err
}

// settleK gives each mode a k. Only the first snapshot has a say, so that later ones change nothing earlier.
func (h *History) settleK(ctx context.Context, seed uint64) error {
	if h.K == nil {
		const most = 50
		in, err := h.input(ctx, h.Snapshots[0], seed)
		if err != nil {
			return err
		}
		found, err := modularity.NewLeiden().Run(ctx, in)
		if err != nil {
			return err
		}
		large := found.Partition.Prune(max(track.Smallest, int(math.Ceil(float64(in.Len())/100)))).Count()
		h.K = []int{max(2, min(most, large))}
		h.Warnings = append(h.Warnings, fmt.Sprintf("k is %d, from the large communities that leiden finds in the first snapshot; set it with -k", h.K[0]))
	}
	if len(h.K) == 1 {
		h.K = slices.Repeat(h.K, len(h.Modes))
	} else if len(h.K) != len(h.Modes) {
		return fmt.Errorf("there are %d modes, but -k has %d numbers", len(h.Modes), len(h.K))
	}
	for i, mode := range h.Modes {
		columns := 0
		for _, ends := range h.Relations {
			if ends[0] == i || ends[1] == i {
				columns += h.K[ends[0]+ends[1]-i]
			}
		}
		if columns < h.K[i] && mode.Features == nil {
			h.Warnings = append(h.Warnings, fmt.Sprintf("the modes that %s is linked to have %d groups in all, so its %d are told apart in only as many dimensions", mode.Name, columns, h.K[i]))
		}
	}
	return nil
}

// input is a snapshot as one graph, in which each relation has the same total weight.
func (n *Network) input(ctx context.Context, s *Snapshot, seed uint64) (in method.Input, err error) {
	in.Seed, in.Views = seed, slices.DeleteFunc(slices.Clone(s.Graphs), func(g *graph.Graph) bool { return len(g.Targets) == 0 })
	if len(n.Modes) == 1 && n.Modes[0].Features != nil {
		in.Views[0].IDs, in.Features = n.activeIDs(s, 0), []*feature.Table{n.Modes[0].Features}
	}
	in.Graph, err = graph.Fuse(ctx, in.Views...)
	return in, err
}

// detect uses one seed for all snapshots, since a method's own whims would show up as events.
func (h *History) detect(ctx context.Context, o Options) ([]*graph.Cover, error) {
	if len(o.K) > 1 {
		return nil, errors.New("this method's communities span the modes, so -k takes one number")
	} else if len(h.Modes) > 1 && slices.ContainsFunc(h.Modes, func(m Mode) bool { return m.Features != nil }) {
		return nil, errors.New("with several modes, only static, online and regularized can use features")
	}
	covers, remarks := make([]*graph.Cover, len(h.Snapshots)), make([]method.Remarks, len(h.Snapshots))
	err := h.eachSnapshot(ctx, "finding communities", work.Sequence(len(covers)), func(ctx context.Context, t int) error {
		in, err := h.input(ctx, h.Snapshots[t], o.Seed)
		if err != nil {
			return err
		}
		in.K = min(cmp.Or(o.K...), in.Len())
		result, err := o.Detect(ctx, in)
		if err != nil {
			return fmt.Errorf("the snapshot of %s: %w", h.Clock.Format(h.Snapshots[t].Start), err)
		}
		covers[t], remarks[t].Warnings = result.Communities(), result.Warnings
		return nil
	})
	var all method.Remarks
	for _, own := range remarks {
		all.Add(own)
	}
	h.Warnings = all.Warnings[:min(5, len(all.Warnings))]
	return covers, err
}
