package dense

import (
	"context"
	"slices"
	"testing"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/testkit"
)

func plainConductance(g *graph.Graph, nodes []int32) float64 {
	var cut, inside, outside float64
	for u := range int32(g.Len()) {
		for i, v := range g.Neighbours(u) {
			if !slices.Contains(nodes, u) {
				outside += g.Weight(u, i)
			} else if inside += g.Weight(u, i); !slices.Contains(nodes, v) {
				cut += g.Weight(u, i)
			}
		}
	}
	return cut / min(inside, outside)
}

func TestSweepFindsAPlantedCliqueWhateverItSweptBefore(t *testing.T) {
	r, clique := testkit.Random(1), []int32{500, 501, 502, 503, 504, 505, 506, 507}
	from, to := drawColumn(r, 2000, 500), drawColumn(r, 2000, 500)
	for i, u := range clique {
		from, to = append(from, u), append(to, int32(i))
		for _, v := range clique[i:] {
			from, to = append(from, u), append(to, v)
		}
	}
	g, o := graphOf(t.Context(), 509, from, to), SweepOptions{Tolerance: 1e-4, Largest: 30}
	s := NewSweeper(g)
	for seed := range int32(20) {
		_, _, err := s.Sweep(testkit.CancelledAfter(t, 2), []int32{seed + 1}, o)
		wantSame(t, "error", err, context.Canceled)
		got, conductance, _ := s.Sweep(t.Context(), []int32{seed, 99}, o)
		want, _, _ := s.Fork().Sweep(t.Context(), []int32{99, seed, 99}, o)
		wantSame(t, "nodes", got, want[:min(len(want), o.Largest)])
		testkit.Near(t, "conductance", conductance, plainConductance(g, got))
	}
	got, conductance, _ := s.Sweep(t.Context(), clique[:1], o)
	wantSame(t, "nodes", got, clique)
	testkit.Near(t, "conductance", conductance, plainConductance(g, clique))

	for _, seeds := range [][]int32{nil, {508}} {
		got, conductance, err := s.Sweep(t.Context(), seeds, o)
		wantSame(t, "sweep from nowhere", []any{len(got), conductance, err}, []any{0, 1.0, nil})
	}
	_, _, err := s.Sweep(t.Context(), []int32{509}, o)
	testkit.Fails(t, err, "seed 509")
	_, _, err = s.Sweep(t.Context(), clique, SweepOptions{})
	testkit.Fails(t, err, "Tolerance is 0")
}
