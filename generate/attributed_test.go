package generate

import (
	"math"
	"slices"
	"testing"

	"github.com/ringfinder/ringfinder/feature"
	"github.com/ringfinder/ringfinder/internal/sorted"
	"github.com/ringfinder/ringfinder/internal/testkit"
)

func attributed(t *testing.T, kind string) *Attributed {
	model := DefaultAttributedLFR()
	model.Type = kind
	a, _, err := model.Generate(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return a
}

// ends counts the edge ends of a community's members, and those that lead to another member.
func (a *Attributed) ends(k int32) (inner, all float64) {
	for _, u := range a.Communities.Of(k) {
		for _, v := range a.Graph.Neighbours(u) {
			if all++; sorted.Has(a.Communities.Of(k), v) {
				inner++
			}
		}
	}
	return inner, all
}

func TestCommunitiesHaveTheirOwnMixingAndSubspace(t *testing.T) {
	a := attributed(t, "binary")
	var mixings []float64
	var ones, cells float64
	for k, columns := range a.Subspaces {
		inner, all := a.ends(int32(k))
		mixings = append(mixings, 1-inner/all)
		for _, c := range columns {
			for _, u := range a.Communities.Of(int32(k)) {
				ones, cells = ones+a.Features.At(u, int(c)), cells+1
			}
		}
	}
	slices.Sort(mixings)
	for i, got := range mixings {
		if want := 0.1 + 0.4*float64(i)/float64(len(mixings)); math.Abs(got-want) > 0.06 {
			t.Fatalf("the mixings are not even from 0.1 to 0.5: %.2f", mixings)
		}
	}
	if math.Abs(ones/cells-0.92) > 0.01 || cells != 5*5000 {
		t.Errorf("%v of %v picked cells are 1", ones, cells)
	}
}

func TestPerturbationsTouchOnlyTheChosenByTheirStrength(t *testing.T) {
	a, p := attributed(t, "numeric"), DefaultPerturbation()
	chosen := p.Choose(a.Communities)
	b := testkit.Must(p.Apply(t.Context(), a, chosen))
	var before, after, members, changed float64
	for k := range int32(a.Communities.Len()) {
		was, _ := a.ends(k)
		is, _ := b.ends(k)
		moved := len(slices.DeleteFunc(slices.Clone(a.Communities.Of(k)), func(u int32) bool { return a.Features.At(u, 0) == b.Features.At(u, 0) }))
		if sorted.Has(chosen, k) {
			before, after, members, changed = before+was, after+is, members+float64(len(a.Communities.Of(k))), changed+float64(moved)
		} else if was != is || moved > 0 {
			t.Errorf("community %d was not chosen, but changed", k)
		}
	}
	if len(chosen) != 10 || math.Abs(after/before-0.7) > 0.03 || math.Abs(changed/members-0.3) > 0.06 || b.Graph.EdgeCount() != a.Graph.EdgeCount() || b.Graph.Weights != nil {
		t.Errorf("%d communities kept %v of their edges, and %v of their members changed", len(chosen), after/before, changed/members)
	}
}

func TestSparseFeaturesArePerturbedAsDenseOnes(t *testing.T) {
	dense, p := attributed(t, "binary"), DefaultPerturbation()
	sparse := *dense
	sparse.Features = &feature.Table{Nodes: dense.Graph.IDs, Sparse: true, Columns: make([]feature.Column, 1)}
	for u, x := range dense.Features.Columns[0].Values {
		if column := &sparse.Features.Columns[0]; x != 0 {
			column.Nodes, column.Values = append(column.Nodes, int32(u)), append(column.Values, x)
		}
	}
	chosen := p.Choose(dense.Communities)
	want, got := testkit.Must(p.Apply(t.Context(), dense, chosen)), testkit.Must(p.Apply(t.Context(), &sparse, chosen))
	for u := range int32(dense.Graph.Len()) {
		if got.Features.At(u, 0) != want.Features.At(u, 0) {
			t.Fatalf("node %d differs", u)
		}
	}
}
