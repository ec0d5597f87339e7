package pattern

import (
	"github.com/ringfinder/ringfinder/graph"
)

func pick[T any](from []T, places []int32) []T {
	picked := make([]T, len(places))
	for i, at := range places {
		picked[i] = from[at]
	}
	return picked
}

// joinByAccounts groups n things, joining those that have an account in common.
func joinByAccounts(n int, accounts func(i int, visit func(account int32))) [][]int32 {
	sets, first := graph.NewSets(n), map[int32]int32{}
	for i := range int32(n) {
		accounts(int(i), func(a int32) {
			if j, ok := first[a]; ok {
				sets.Join(i, j)
			} else {
				first[a] = i
			}
		})
	}
	return sets.Partition().Groups()
}
