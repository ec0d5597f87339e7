package generate

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/ringfinder/ringfinder/feature"
	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/graphio"
	"github.com/ringfinder/ringfinder/ids"
	"github.com/ringfinder/ringfinder/internal/sorted"
	"github.com/ringfinder/ringfinder/internal/words"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/table"
)

// AttributeTypes are what AttributedLFR.Type may be. The last takes the others in turn.
var AttributeTypes = []string{string(feature.Numeric), string(feature.Binary), string(feature.Categorical), "mixed"}

const (
	maxCells        = 1_000_000_000
	categoryCount   = 10
	backgroundOnes  = 0.2
	memberDeviation = 0.05
)

// AttributedLFR is LFR with attributes. Everywhere, a number is even from 0 to 1, a flag is 1 for a fifth of the
// nodes, and a category is one of ten. Each community picks some attributes, its subspace, in which most members
// have a number near its own, the flag, or its category.
type AttributedLFR struct {
	LFR
	Attributes int
	Type       string  // one of AttributeTypes
	Subspace   int     // how many attributes each community picks
	Agreement  float64 // the chance that a member has its community's value
	Missing    float64 // the chance that a value is left out
}

// DefaultAttributedLFR returns the default settings.
func DefaultAttributedLFR() AttributedLFR {
	o := AttributedLFR{LFR: DefaultLFR(), Attributes: 20, Type: "numeric", Subspace: 5, Agreement: 0.9}
	o.Nodes, o.MeanDegree, o.MixingSpread = 5000, 19, 0.2
	return o
}

// Validate checks that the settings are in range and do not contradict each other.
func (o AttributedLFR) Validate() error {
	if !slices.Contains(AttributeTypes, o.Type) {
		return fmt.Errorf("--type must be one of %s, not %q", words.List(AttributeTypes), o.Type)
	}
	return cmp.Or(o.LFR.Validate(), inRange("attributes", o.Attributes, 1, maxCells/max(1, o.Nodes)), inRange("subspace", o.Subspace, 0, o.Attributes),
		inRange("agreement", o.Agreement, 0, 1), inRange("missing", o.Missing, 0, 1))
}

// Attributed is a graph with attributes and communities. The graph has ids, and the features have its nodes.
type Attributed struct {
	Graph       *graph.Graph
	Features    *feature.Table
	Communities *graph.Cover
	Names       *ids.List // of the communities; nil is their numbers
	Subspaces   [][]int32 // nil, or by community the columns on which it was made to agree
}

// Files returns edges.csv, truth.csv, features.csv, and anomalies.csv, which says of each community whether it is among the perturbed.
func (a *Attributed) Files(perturbed []int32) []File {
	names := cmp.Or(a.Names, ids.Numbers(a.Communities.Len()))
	answers := table.Sheet{Rows: names.Len(), Columns: []table.Column{
		table.Text("community", func(k int) string { return names.At(int32(k)) }),
		table.Int("anomalous", func(k int) int { return map[bool]int{true: 1}[sorted.Has(perturbed, int32(k))] }),
		table.Int("size", func(k int) int { return len(a.Communities.Of(int32(k))) }),
	}}
	if a.Subspaces != nil {
		answers.Columns = append(answers.Columns, table.Text("attributes", func(k int) string {
			var picked []string
			for _, c := range a.Subspaces[k] {
				picked = append(picked, a.Features.Columns[c].Name)
			}
			return strings.Join(picked, "; ")
		}))
	}
	return append(graphFiles(a.Graph.IDs, a.Graph, a.Communities, a.Names),
		File{Name: "features.csv", Sheet: graphio.FeatureSheet(a.Features)}, File{Name: "anomalies.csv", Truth: true, Sheet: answers})
}

// Generate makes the graph, and also returns it without its attributes.
func (o AttributedLFR) Generate(ctx context.Context) (*Attributed, *Planted, error) {
	if err := o.Validate(); err != nil {
		return nil, nil, err
	} else if err := work.Fits(8*float64(o.Nodes)*float64(o.Attributes), "the attributes", "lower --nodes or --attributes"); err != nil {
		return nil, nil, err
	}
	p, err := o.LFR.Generate(ctx)
	if err != nil {
		return nil, nil, err
	}
	p.Graph.IDs = ids.Numbers(o.Nodes)
	a := &Attributed{Graph: p.Graph, Communities: p.Truth, Features: &feature.Table{Nodes: p.Graph.IDs, Columns: make([]feature.Column, o.Attributes)}}
	pickedBy, random, columns := make([][]int32, o.Attributes), work.Stream(o.Seed, attributeStream), work.Sequence(o.Attributes)
	for k := range int32(p.Truth.Len()) {
		for i := range o.Subspace {
			at := i + random.Below(len(columns)-i)
			columns[i], columns[at] = columns[at], columns[i]
			pickedBy[columns[i]] = append(pickedBy[columns[i]], k)
		}
		a.Subspaces = append(a.Subspaces, slices.Sorted(slices.Values(columns[:o.Subspace])))
	}
	return a, p, work.Each(ctx, o.Attributes, func(_, c int) { a.Features.Columns[c] = o.drawColumn(c, p.Truth, pickedBy[c]) })
}

func (o AttributedLFR) drawColumn(c int, cover *graph.Cover, pickedBy []int32) feature.Column {
	stream := work.Stream(o.Seed, attributeStream, uint64(c))
	random, column := rand.New(&stream), feature.Column{Name: "f" + strconv.Itoa(c+1), Kind: feature.Kind(o.Type), Values: make([]float64, o.Nodes)}
	if o.Type == "mixed" {
		column.Kind = feature.Kind(AttributeTypes[c%3])
	}
	rounded := func(x float64) float64 { return math.Round(1e4*min(1, max(0, x))) / 1e4 }
	anyone := func() float64 { return rounded(random.Float64()) }
	near := func(centre float64) float64 { return rounded(centre + memberDeviation*random.NormFloat64()) }
	switch column.Kind {
	case feature.Binary:
		anyone, near = func() float64 { return math.Floor(random.Float64() + backgroundOnes) }, func(float64) float64 { return 1 }
	case feature.Categorical:
		anyone, near = func() float64 { return float64(random.IntN(categoryCount)) }, func(level float64) float64 { return level }
		for level := range categoryCount {
			column.Levels = append(column.Levels, "c"+strconv.Itoa(level))
		}
	}
	for u := range column.Values {
		column.Values[u] = anyone()
	}
	for _, k := range pickedBy {
		centre := anyone()
		for _, u := range cover.Of(k) {
			if random.Float64() < o.Agreement {
				column.Values[u] = near(centre)
			}
		}
	}
	for u := 0; u < o.Nodes && o.Missing > 0; u++ {
		if random.Float64() < o.Missing {
			column.Values[u] = math.NaN()
		}
	}
	return column
}
