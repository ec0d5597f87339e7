package method

import (
	"context"

	"github.com/ringfinder/ringfinder/graph"
)

// Example is a graph with its true communities. They may overlap, and leave nodes out.
type Example struct {
	Graph *graph.Graph
	Truth *graph.Cover
}

// ByComponent makes an example of each connected component.
func (e Example) ByComponent(ctx context.Context) (examples []Example, err error) {
	components, err := e.Graph.Components(ctx, nil)
	if err != nil {
		return nil, err
	}
	place, byNode := make([]int32, e.Graph.Len()), e.Truth.ByNode()
	for _, nodes := range components.Groups() {
		var members, communities []int32
		numbers := map[int32]int32{}
		for at, u := range nodes {
			place[u] = int32(at)
			for _, c := range byNode.Of(u) {
				if _, seen := numbers[c]; !seen {
					numbers[c] = int32(len(numbers))
				}
				members, communities = append(members, int32(at)), append(communities, numbers[c])
			}
		}
		examples = append(examples, Example{e.Graph.Induced(nodes, func(u int32) int32 { return place[u] }), graph.NewCover(len(nodes), len(numbers), members, communities)})
	}
	return examples, nil
}
