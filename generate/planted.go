package generate

import (
	"context"
	"fmt"
	"sort"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/graphio"
	"github.com/ringfinder/ringfinder/ids"
	"github.com/ringfinder/ringfinder/internal/words"
	"github.com/ringfinder/ringfinder/internal/work"
)

// The largest graph that a Model will make.
const (
	MaxNodes = 20_000_000
	MaxEdges = 250_000_000
)

// Model makes graphs with planted communities. The same settings give the same
// graph on any number of threads. Errors name settings by their flags.
type Model interface {
	Validate() error
	Generate(ctx context.Context) (*Planted, error)
}

// Planted is a simple undirected graph and the communities it was made from.
// A node's number says nothing of its community or degree.
type Planted struct {
	Graph *graph.Graph
	Truth *graph.Cover
	asked asked
}

// Each step draws from streams of its own, named by the seed and one of these.
const (
	namesStream = iota
	layoutStream
	degreeStream
	insideStream
	betweenStream
	pairsStream
	attributeStream
	perturbStream
)

// plant renumbers the nodes at random, in edges too, and builds the graph. A pair listed twice is linked once.
func plant(ctx context.Context, seed uint64, truth *graph.Cover, edges []graph.Edges, asked asked) (*Planted, error) {
	name, random := work.Sequence(truth.Nodes), work.Stream(seed, namesStream)
	random.Shuffle(name)
	err := work.Each(ctx, len(edges), func(_, i int) {
		for at, u := range edges[i].Sources {
			edges[i].Sources[at], edges[i].Targets[at] = name[u], name[edges[i].Targets[at]]
		}
	})
	if err != nil {
		return nil, err
	}
	g, err := graph.Build(ctx, truth.Nodes, false, edges...)
	if err != nil {
		return nil, err
	}
	g.Weights = nil
	return &Planted{g, truth.Renumbered(truth.Nodes, name), asked}, ctx.Err()
}

// Files returns edges.csv and truth.csv, both in order of node. A node in no community has an empty cell.
func (p *Planted) Files() []File {
	return graphFiles(ids.Numbers(p.Graph.Len()), p.Graph, p.Truth, nil)
}

func graphFiles(nodes *ids.List, g *graph.Graph, truth *graph.Cover, names *ids.List) []File {
	return []File{{Name: "edges.csv", Sheet: graphio.EdgeSheet(nodes, g)}, {Name: "truth.csv", Truth: true, Sheet: graphio.CoverSheet(nodes, truth, names)}}
}

// above returns the neighbours of u that have a higher number.
func above(g *graph.Graph, u int32) []int32 {
	row := g.Neighbours(u)
	return row[sort.Search(len(row), func(i int) bool { return row[i] > u }):]
}

func inRange[T int | float64](flag string, value, lo, hi T) error {
	if value >= lo && value <= hi {
		return nil
	}
	return fmt.Errorf("--%s must be from %v to %v, not %v", flag, lo, hi, value)
}

func withinEdgeLimit(edges float64, flags string) error {
	if edges <= MaxEdges {
		return nil
	}
	return fmt.Errorf("that is about %s edges, and the limit is %s; lower %s", words.Number(int(edges)), words.Number(MaxEdges), flags)
}

func allInRange[T int | float64](flag string, values []T, lo, hi T) error {
	for _, value := range values {
		if err := inRange(flag, value, lo, hi); err != nil {
			return err
		}
	}
	return nil
}
