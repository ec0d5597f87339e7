package affiliation

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/linalg"
	"github.com/ringfinder/ringfinder/internal/testkit"
	"github.com/ringfinder/ringfinder/internal/work"
)

// randomGame starts both sides from random strengths.
func randomGame(t *testing.T, m *CommunityGAN, g *graph.Graph) *game {
	return testkit.Must(m.newGame(t.Context(), &fitted{graph: g, strengths: linalg.Uniform(g.Len(), 3, 0.2, 1, work.Stream(1))}, 1))
}

// checkSlopes compares slopes with finite differences of a function of m.
func checkSlopes(t *testing.T, slopes []slope, m *linalg.Dense, value func() float64) {
	t.Helper()
	const nudge = 1.0 / 512
	gradient := make([]float64, len(m.Data))
	for _, s := range slopes {
		gradient[s.at] += float64(s.value)
	}
	for at, x := range m.Data {
		m.Data[at] = x + nudge
		above := value()
		m.Data[at] = x - nudge
		near(t, fmt.Sprint("slope ", at), gradient[at], (above-value())/(2*nudge), 1e-3)
		m.Data[at] = x
	}
}

// plainChance is 1 − exp(−Σ_c Π F_vc).
func plainChance(f *linalg.Dense, set ...int32) float64 {
	sum := 0.0
	for c := range f.Cols {
		product := 1.0
		for _, v := range set {
			product *= float64(f.Row(int(v))[c])
		}
		sum += product
	}
	return 1 - math.Exp(-sum)
}

func ring(t *testing.T) *graph.Graph {
	return linked(t, 10, func(u, v int) bool { return v-u <= 2 || v-u >= 8 })
}

func TestTheDiscriminatorsLossAndItsSlopes(t *testing.T) {
	g := randomGame(t, NewCommunityGAN(), ring(t))
	d := g.discriminator.strengths
	for _, set := range [][]int32{{0, 1}, {0, 1, 2}, {2, 0, 1}, {3, 7, 5, 4}} {
		for genuine, loss := range map[bool]func() float64{
			true:  func() float64 { return -math.Log(0.1 + 0.9*plainChance(d, set...)) },
			false: func() float64 { return -math.Log(1 - plainChance(d, set...)) },
		} {
			at := &table{judged: heldBy(nil, d, set[0])}
			g.judge(at, set, genuine)
			testkit.Near(t, "the loss", at.loss, loss())
			checkSlopes(t, at.slopes, d, loss)
		}
	}
}

func TestAStepsChancesAndItsSlopes(t *testing.T) {
	f := linalg.Uniform(10, 3, 0.2, 1, work.Stream(1))
	w := &walker{g: f, learns: true}
	w.startAt(0, work.Stream(2))
	w.given, w.choices = []int32{0, 1, 2}, []int32{0, 3, 4, 9} // a walk may draw a member
	chance := func(chosen int32) float64 {
		total := 0.0
		for _, y := range w.choices {
			total += plainChance(f, 0, 1, 2, y)
		}
		return plainChance(f, 0, 1, 2, chosen) / total
	}
	const draws = 10_000
	shares := map[int32]float64{}
	for range draws {
		w.slopes = w.slopes[:0]
		chosen := w.step()
		if shares[chosen] == 0 {
			checkSlopes(t, w.slopes, f, func() float64 { return math.Log(chance(chosen)) })
		}
		shares[chosen] += 1.0 / draws
	}
	for _, y := range w.choices {
		near(t, "a choice's share", shares[y], chance(y), 0.015)
	}
}

func TestSamplesAreWhatTheyClaim(t *testing.T) {
	g := linked(t, 60, func(u, v int) bool { return u == 0 || u/6 == v/6 }) // cliques, and a hub
	w := &randomGame(t, NewCommunityGAN(), g).tables[0].walker
	for size := 2; size <= 4; size++ {
		cliques := 0
		for root := range int32(g.Len()) {
			w.startAt(root, work.Stream(uint64(root)))
			drawn, whole := w.draw(size)
			if !whole || drawn[0] != root || len(slices.Compact(slices.Sorted(slices.Values(drawn)))) != size {
				t.Errorf("from %d, the generator draws %v", root, drawn)
			}
			clique, found := drawClique(g, nil, root, size, &w.random)
			for i, u := range clique {
				for _, v := range clique[:i] {
					if !slices.Contains(g.Neighbours(u), v) {
						t.Errorf("%v is no clique", clique)
					}
				}
			}
			if found && clique[0] == root && len(clique) == size && isClique(g, clique) {
				cliques++
			}
		}
		if cliques != g.Len() || isClique(g, []int32{0, 7, 13}) {
			t.Errorf("%d nodes have a clique of %d", cliques, size)
		}
	}
}

func TestEachSideLearnsWhileTheOtherStands(t *testing.T) {
	for _, forGenerator := range []bool{false, true} {
		m := NewCommunityGAN()
		m.Samples = 30
		g := randomGame(t, m, linked(t, 30, func(u, v int) bool { return u/10 == v/10 || (u+v)%7 == 0 }))
		learner := map[bool]*player{false: g.discriminator, true: g.generator}[forGenerator]
		var losses []float64
		for turn := range uint64(20) {
			losses = append(losses, testkit.Must(g.sample(t.Context(), turn, forGenerator)))
			learner.descend(t.Context(), g.gradient, 0.05)
		}
		if first, last := losses[0], losses[19]; last > first-0.05*math.Abs(first) {
			t.Errorf("for the generator: %v; the losses are %.3f", forGenerator, losses)
		}
	}
}

func TestTheGameStartsFromBigCLAM(t *testing.T) {
	g, m := planted(t, 4).Graph, NewCommunityGAN()
	start := run(t, NewBigCLAM(), g, 4)
	if played := run(t, m, g, 4); reflect.DeepEqual(played.Cover, start.Cover) || len(played.Losses) != 3 || len(played.Losses[2].Values) != m.Epochs {
		t.Errorf("the game changed nothing, or its losses are %v", played.Losses)
	}
	if m.Epochs = 0; !reflect.DeepEqual(run(t, m, g, 4), start) {
		t.Error("no epochs do not give the starting fit")
	}
}

func TestPairsServeWhereThereAreNoTriangles(t *testing.T) {
	g := linked(t, 24, func(u, v int) bool { return u/12 == v/12 && u%2 != v%2 })
	result := run(t, NewCommunityGAN(), g, 2)
	testkit.Contains(t, strings.Join(result.Warnings, "\n"), "no clique of 3", "those of 2")
	if got := fmt.Sprint(result.Cover.Start); got != "[0 12 24]" || result.Losses[1].Values[0] == 0 {
		t.Errorf("communities %s, losses %v", got, result.Losses)
	}
}
