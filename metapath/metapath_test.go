package metapath

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/graphio"
	"github.com/ringfinder/ringfinder/internal/testkit"
)

func relation(t *testing.T, from, to, rows string) Relation {
	return Relation{from, to, testkit.Must(graphio.Read(t.Context(), testkit.File(t, "edges.csv", "source,target,weight\n"+rows), graphio.Options{}))}
}

func follow(t *testing.T, path string, o Options, relations ...Relation) *graph.Graph {
	return testkit.Must(testkit.Must(Follow(t.Context(), relations, path, o)).Graph(t.Context()))
}

func describe(g *graph.Graph) (text string) {
	edges := g.Edges(1)
	for i, u := range edges.Sources {
		text += fmt.Sprintf("%s-%s %.4f; ", g.IDs.At(u), g.IDs.At(edges.Targets[i]), edges.Weights[i])
	}
	return text
}

func TestWeightsAreTheChancesOfAWalk(t *testing.T) {
	// Paper 1 is not author 1. Author 4 has no partner.
	wrote, appeared := relation(t, "paper", "author", "1,1,1\n1,2,1\n2,2,1\n2,3,3\n3,4,1\n"), relation(t, "paper", "venue", "1,v,1\n3,v,1\n")
	g := follow(t, "author-paper-author", Options{Ways: 64}, wrote, appeared)
	if got := describe(g); got != "1-2 0.7500; 2-3 0.6250; " || g.Len() != 4 { // 1/2 + 1/4, and 3/8 + 1/4
		t.Errorf("got %s", got)
	}
	if got := describe(follow(t, "author-paper-venue-paper-author", Options{Ways: 64}, wrote, appeared)); got != "1-2 0.3750; 1-4 0.7500; 2-4 0.5000; " {
		t.Errorf("got %s", got)
	}
	for path, want := range map[string]string{"author-venue-author": "no file joins author and venue; they join paper-author, paper-venue", "author-paper": "end where it begins"} {
		_, err := Follow(t.Context(), []Relation{wrote, appeared}, path, Options{Ways: 1})
		testkit.Fails(t, err, want)
	}
}

func TestSamplesAverageToTheExactWeights(t *testing.T) {
	var rows strings.Builder
	for i, r := 0, testkit.Random(1); i < 60; i++ {
		fmt.Fprintf(&rows, "a%d,d%d,%d\n", i%12, r.IntN(4), 1+r.IntN(5))
	}
	uses, sums := relation(t, "account", "device", rows.String()), map[[2]int32]float64{}
	const draws = 400
	for seed := range uint64(draws + 1) {
		ways, factor := 3, 1.0/draws
		if seed == draws {
			ways, factor = 1000, -1
		}
		edges := follow(t, "account-device-account", Options{ways, seed}, uses).Edges(factor)
		for i, u := range edges.Sources {
			sums[[2]int32{u, edges.Targets[i]}] += edges.Weights[i]
		}
	}
	for pair, apart := range sums {
		if math.Abs(apart) > 0.04 {
			t.Errorf("the mean weight of %v is off by %.3f", pair, apart)
		}
	}
}

func TestAHubsPairsAreNotListed(t *testing.T) {
	var rows strings.Builder
	for i := range 50_000 {
		fmt.Fprintf(&rows, "a%d,office,1\n", i)
	}
	g := follow(t, "account-ip-account", Options{Ways: 8}, relation(t, "account", "ip", rows.String()))
	if g.EdgeCount() > 8*50_000 || g.EdgeCount() < 7*50_000 {
		t.Errorf("there are %d edges", g.EdgeCount())
	}
	shuffled := strings.TrimPrefix(testkit.ShuffleRows("header\n"+rows.String(), 1), "header\n")
	if !slices.Equal(follow(t, "account-ip-account", Options{Ways: 8}, relation(t, "account", "ip", shuffled)).Targets, g.Targets) {
		t.Error("the order of the rows matters")
	}
}
