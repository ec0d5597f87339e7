package modularity

import (
	"context"
	"fmt"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/method"
)

// Polish moves single nodes among the communities of p for as long as that raises modularity. It makes no new community.
func Polish(ctx context.Context, g *graph.Graph, p graph.Partition, seed uint64) (graph.Partition, error) {
	o, first, err := newOptimiser(ctx, method.Input{Graph: g, Seed: seed}, NewLouvain().Options, false)
	if err != nil {
		return nil, err
	}
	o.keepsCount, p = true, p.Compact()
	_, err = o.moveNodes(first, p)
	return p.BySize(), err
}

// Suggest is a number of communities for a method that must be given one: how many of
// Louvain's largest it takes to hold nine tenths of the nodes that have edges, but no more than most.
func Suggest(ctx context.Context, g *graph.Graph, most int, seed uint64) (k int, remarks method.Remarks, err error) {
	found, err := NewLouvain().Run(ctx, method.Input{Graph: g, Seed: seed})
	if err != nil {
		return 0, remarks, err
	}
	sizes, linked := found.Partition.Sizes(), 0
	for _, size := range sizes {
		if size > 1 {
			linked += int(size)
		}
	}
	// Communities nearly as large as the last one counted are counted too.
	for held := 0; k < len(sizes) && (k == 0 || 10*held < 9*linked || sizes[k] > 1 && int(sizes[k])*k*2 >= held); k++ {
		held += int(sizes[k])
	}
	note := fmt.Sprintf("k = %d is the number of large communities that louvain finds; -k sets it", k)
	if k > most {
		note = fmt.Sprintf("louvain finds %d large communities, but only %d are sought; -k sets the number", k, most)
	}
	return min(k, most), method.Remarks{Warnings: []string{note}}, nil
}
