package radix

import (
	"cmp"
	"slices"
	"testing"

	"github.com/ringfinder/ringfinder/internal/testkit"
	"github.com/ringfinder/ringfinder/internal/work"
)

func TestSortAgreesWithAStableSort(t *testing.T) {
	for seed := range 200 {
		r := testkit.Random(seed)
		keys, mask := make([]uint64, r.IntN(3000)), r.Uint64()&r.Uint64()>>r.IntN(64)<<r.IntN(32)
		for i := range keys {
			keys[i] = r.Uint64() & mask
		}
		want, got := work.Sequence(len(keys)), work.Sequence(len(keys))
		slices.SortStableFunc(want, func(a, b int32) int { return cmp.Compare(keys[a], keys[b]) })
		if Sort(keys, got); !slices.Equal(got, want) || !slices.IsSorted(keys) {
			t.Fatalf("seed %d: wrong order", seed)
		}
	}
}

func TestGroup(t *testing.T) {
	g := Group([]int32{2, -1, 0, 2}, 4)
	for k, want := range [][]int32{{2}, {}, {0, 3}, {}} {
		if !slices.Equal(g.Of(k), want) {
			t.Errorf("group %d = %v, want %v", k, g.Of(k), want)
		}
	}
}
