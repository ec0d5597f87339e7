package method

import (
	"context"
	"fmt"
	"slices"

	"github.com/ringfinder/ringfinder/feature"
	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/ids"
	"github.com/ringfinder/ringfinder/internal/words"
	"github.com/ringfinder/ringfinder/similarity"
)

// Input is what a method runs on. It never holds the truth.
type Input struct {
	Graph    *graph.Graph
	Views    []*graph.Graph   // nil, or several graphs of the same nodes, which Graph adds up
	Features []*feature.Table // views of the nodes, to be matched by id
	// Nodes are those of an input with no Graph, in natural order. Nil is all that the Features have.
	Nodes      *ids.List
	Similarity *similarity.Options // how features become edges; nil is the default
	Derived    bool                // Graph and Views were made from the Features, by Derive

	Initial graph.Partition // nil, or where to start; unassigned nodes start alone
	Labels  *KnownLabels    // only for a method that needs them
	Model   *Model          // nil, or what an earlier run learned
	K       int             // how many communities are wanted; 0 leaves it open
	Seed    uint64
}

// Given lists the kinds of input that are there, but for weights and direction, which any method may pass over.
// Features can be made into a graph, so they count as one.
func (in Input) Given() (given []Need) {
	edges := in.Graph != nil || len(in.Features) > 0
	for i, there := range []bool{edges, edges, in.Labels != nil, in.Initial != nil, len(in.Features) > 0, in.K > 0, in.Model != nil} {
		if there {
			given = append(given, []Need{Graph, Views, Labels, Initial, Features, K, Saved}[i])
		}
	}
	return given
}

// IDs names the nodes. It is nil for a graph whose nodes have only numbers.
func (in Input) IDs() *ids.List {
	if in.Graph != nil {
		return in.Graph.IDs
	} else if in.Nodes != nil {
		return in.Nodes
	}
	all := &ids.List{}
	for _, t := range in.Features {
		all = all.Union(t.Nodes)
	}
	return all
}

// Len is the number of nodes.
func (in Input) Len() int {
	if in.Graph != nil {
		return in.Graph.Len()
	}
	return in.IDs().Len()
}

// SimilarityOptions is Similarity, or the default.
func (in Input) SimilarityOptions() similarity.Options {
	if in.Similarity == nil {
		return similarity.Default()
	}
	return *in.Similarity
}

// GraphViews lists the graphs that were given, and not derived.
func (in Input) GraphViews() []*graph.Graph {
	if in.Derived || in.Graph == nil {
		return nil
	} else if in.Views == nil {
		return []*graph.Graph{in.Graph}
	}
	return slices.Clone(in.Views)
}

// FeatureViews makes a similarity graph of each table of features, and says how in the Remarks.
func (in Input) FeatureViews(ctx context.Context) (views []*graph.Graph, remarks Remarks, err error) {
	if in.Derived {
		return in.Views, remarks, nil
	}
	var figures []map[string]any
	nodes := in.IDs()
	for _, t := range in.Features {
		g, err := similarity.Build(ctx, t, nodes, in.SimilarityOptions(), in.Seed)
		if err != nil {
			return nil, remarks, err
		} else if in.Graph == nil && len(in.Features) == 1 {
			if err := CheckDistinct(g.Distinct, in.K); err != nil {
				return nil, remarks, err
			}
		}
		views, figures = append(views, g.Graph), append(figures, g.Figures())
		remarks.Add(Remarks{Warnings: similarity.RecallNotes(g.Recall), Figures: map[string]any{"similarity": figures}})
	}
	return views, remarks, nil
}

// CheckDistinct refuses to put identical rows of features in different communities.
func CheckDistinct(rows, k int) error {
	if k > rows {
		return fmt.Errorf("the features have %s, which cannot make %d communities; ask for fewer", words.Count(rows, "different row"), k)
	}
	return nil
}

// Derive gives an input that has only features their similarity graph.
func (in Input) Derive(ctx context.Context) (_ Input, remarks Remarks, err error) {
	if in.Graph != nil || len(in.Features) == 0 {
		return in, remarks, nil
	} else if in.Views, remarks, err = in.FeatureViews(ctx); err == nil {
		in.Graph, err = graph.Fuse(ctx, in.Views...)
	}
	in.Derived = true
	return in, remarks, err
}

// KnownLabels says that Nodes[i] has the label Names[Labels[i]].
type KnownLabels struct {
	Names         []string
	Nodes, Labels []int32
	Weights       []float64 // how sure each is, from 0 to 1; nil is 1
}

// Weight is how sure the i-th label is.
func (k *KnownLabels) Weight(i int) float64 {
	if k.Weights == nil {
		return 1
	}
	return k.Weights[i]
}

// Renumbered is the labels of other nodes, among which node u is number[u], or is Unassigned if they lack it.
func (k *KnownLabels) Renumbered(number []int32) *KnownLabels {
	kept := &KnownLabels{Names: k.Names}
	for i, u := range k.Nodes {
		if number[u] != graph.Unassigned {
			if kept.Nodes, kept.Labels = append(kept.Nodes, number[u]), append(kept.Labels, k.Labels[i]); k.Weights != nil {
				kept.Weights = append(kept.Weights, k.Weights[i])
			}
		}
	}
	return kept
}
