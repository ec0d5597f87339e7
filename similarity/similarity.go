// Package similarity turns features into a graph, in which alike nodes are joined by heavy edges.
package similarity

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/ringfinder/ringfinder/feature"
	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/ids"
	"github.com/ringfinder/ringfinder/internal/encode"
	"github.com/ringfinder/ringfinder/internal/nearest"
	"github.com/ringfinder/ringfinder/internal/words"
)

// MaxEdges limits a graph whose size the options leave open.
const MaxEdges = 50_000_000

// The choices of Options.
var (
	Connections = []string{"knn", "mutual", "epsilon", "full"}
	Kernels     = []string{"auto", "gaussian", "polynomial", "sigmoid", "none"}
	Scales      = encode.Scales
)

// Options say which nodes are joined, and how heavily.
type Options struct {
	// Connect joins two nodes if either is among the other's Nearest (knn), if both are (mutual),
	// if they are at most Epsilon apart (epsilon), or always (full).
	Connect string
	Nearest int
	Epsilon float64 // 0 is the median distance to the last of the Nearest
	Exact   bool    // never search approximately

	// Kernel is gaussian, exp(−distance²/2·Sigma²); polynomial, (Gain·x·y + Offset)^Degree; sigmoid,
	// tanh(Gain·x·y + Offset); or none, 1. auto is none with epsilon, and otherwise gaussian.
	Kernel string
	Sigma  float64 // 0 is as for Epsilon
	Gain   float64 // 0 is one over the mean of x·x
	Offset float64
	Degree int

	Scale   string             // one of Scales
	Weights map[string]float64 // by the name of a column, whose differences it multiplies; any other weighs 1
}

// Default returns the defaults.
func Default() Options {
	return Options{Connect: "knn", Nearest: 10, Kernel: "auto", Offset: 1, Degree: 3, Scale: encode.Auto}
}

// Validate reports the first option that is out of range.
func (o Options) Validate() error {
	for _, choice := range []struct {
		name, value string
		among       []string
	}{{"connect", o.Connect, Connections}, {"kernel", o.Kernel, Kernels}, {"scale", o.Scale, Scales}} {
		if !slices.Contains(choice.among, choice.value) {
			return fmt.Errorf("%q is not a value for %s; use %s", choice.value, choice.name, strings.Join(choice.among, ", "))
		}
	}
	numbers := map[string]float64{"epsilon": o.Epsilon, "sigma": o.Sigma, "gain": o.Gain}
	for name, weight := range o.Weights {
		numbers["the weight of "+name] = weight
	}
	for _, name := range slices.Sorted(maps.Keys(numbers)) {
		if !graph.ValidWeight(numbers[name]) {
			return fmt.Errorf("%v is not a value for %s; use a finite number, 0 or more", numbers[name], name)
		}
	}
	if o.Nearest < 1 || o.Degree < 1 || !graph.ValidWeight(math.Abs(o.Offset)) {
		return fmt.Errorf("nearest (%d) and degree (%d) must be 1 or more, and offset (%v) finite", o.Nearest, o.Degree, o.Offset)
	}
	return nil
}

// Graph is a similarity graph, and how it was made.
type Graph struct {
	*graph.Graph
	Used   Options // with every auto and 0 settled that had a part in it
	Recall float64 // the share of the true neighbours that an approximate search found, on a sample; otherwise 1
	// MeanDistance is that of a node to its nearest, if they were searched for.
	MeanDistance float64
	Distinct     int // how many different rows of features there are
}

// Figures are those of the settled options that had a part, and the recall.
func (g *Graph) Figures() map[string]any {
	figures := map[string]any{"scale": g.Used.Scale, "kernel": g.Used.Kernel, "recall": g.Recall}
	for name, value := range map[string]float64{"epsilon": g.Used.Epsilon, "sigma": g.Used.Sigma, "gain": g.Used.Gain, "mean_distance": g.MeanDistance} {
		if value > 0 {
			figures[name] = value
		}
	}
	return figures
}

// RecallNotes says so if a search was approximate.
func RecallNotes(recall float64) []string {
	if recall == 1 {
		return nil
	}
	return []string{fmt.Sprintf("among so many rows the search for neighbours is approximate: on a sample it found %.1f%% of them; --exact finds all", 100*recall)}
}

// Build makes the graph of some nodes, which are in natural order and are matched with the table's by id.
// A node that a dense table lacks has no edge, nor has a row of zeros if the scale is by rows.
func Build(ctx context.Context, t *feature.Table, nodes *ids.List, o Options, seed uint64) (*Graph, error) {
	if err := o.Validate(); err != nil {
		return nil, err
	} else if o.Kernel == "auto" {
		o.Kernel = map[bool]string{true: "none", false: "gaussian"}[o.Connect == "epsilon"]
	}
	byNeighbours := o.Connect == "knn" || o.Connect == "mutual"
	points, err := encode.Table(ctx, t, nodes, encode.Options{Scale: o.Scale, Weights: o.Weights, Anchored: o.usesProducts(), SkipEmpty: true})
	if err != nil {
		return nil, err
	} else if n := len(points.Nodes); o.Connect == "full" && n*(n-1)/2 > MaxEdges {
		return nil, fmt.Errorf("joining all %s nodes takes more than %s edges; use --connect knn", words.Number(n), words.Number(MaxEdges))
	}
	needsEpsilon, needsSigma := o.Connect == "epsilon" && o.Epsilon == 0, o.Kernel == "gaussian" && o.Sigma == 0
	g := &Graph{Recall: 1, Distinct: len(points.Nodes)}
	var pairs []nearest.Pairs
	if byNeighbours || needsEpsilon || needsSigma {
		lists, err := nearest.Search(ctx, points.Points, o.Nearest, o.Exact, seed)
		if err != nil {
			return nil, err
		}
		usual := usualReach(lists)
		g.MeanDistance = lists.MeanDistance()
		if g.Distinct = lists.Distinct(); needsEpsilon {
			o.Epsilon = usual
		}
		if needsSigma {
			o.Sigma = usual
		}
		if byNeighbours {
			g.Recall = lists.Recall
			pairs, err = neighbourPairs(ctx, lists, o.Connect == "mutual")
		}
		if err != nil {
			return nil, err
		}
	}
	if !byNeighbours {
		if pairs, err = o.nearPairs(ctx, points.Points); err != nil {
			return nil, err
		}
	}
	edges, err := o.weigh(ctx, points, pairs)
	if err != nil {
		return nil, err
	} else if g.Graph, err = graph.Build(ctx, nodes.Len(), false, edges...); err != nil {
		return nil, err
	}
	g.IDs, o.Scale = nodes, points.Scale
	g.Used = o
	return g, nil
}

func (o *Options) nearPairs(ctx context.Context, points nearest.Points) ([]nearest.Pairs, error) {
	radius := math.Inf(1)
	if o.Connect == "epsilon" {
		radius = o.Epsilon
	}
	pairs, ok, err := nearest.Within(ctx, points, radius, MaxEdges)
	if err == nil && !ok {
		err = fmt.Errorf("more than %s pairs are within %.4g of each other; lower --epsilon, or use --connect knn", words.Number(MaxEdges), radius)
	}
	return pairs, err
}

// usualReach is the median distance to a distinct point's last neighbour.
func usualReach(lists *nearest.Lists) float64 {
	var squares []float32
	for i, first := range lists.First {
		if own := lists.Of(first); int(first) == i && len(own) > 0 {
			squares = append(squares, own[len(own)-1].Squared())
		}
	}
	if len(squares) == 0 {
		return 1
	}
	slices.Sort(squares)
	return cmp.Or(math.Sqrt(float64(squares[len(squares)/2])), 1)
}
