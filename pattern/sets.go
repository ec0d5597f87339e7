package pattern

import (
	"slices"

	"github.com/ringfinder/ringfinder/graph"
)

// distinct sorts numbers in place and drops repeats.
func distinct(numbers []int32) []int32 {
	slices.Sort(numbers)
	return slices.Compact(numbers)
}

func has(sorted []int32, number int32) bool {
	_, ok := slices.BinarySearch(sorted, number)
	return ok
}

func placeOf(sorted []int32, number int32) int32 {
	at, _ := slices.BinarySearch(sorted, number)
	return int32(at)
}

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
