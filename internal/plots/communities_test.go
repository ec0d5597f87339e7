package plots

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/testkit"
)

func communityPage(t *testing.T, ctx context.Context, page CommunityPage) string {
	t.Helper()
	var b strings.Builder
	if err := Communities(ctx, &b, page); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

// built is a page about n nodes and m edges, with node u in community(u).
func built(n, m int, directed bool, edge func(i int) (u, v int, weight float64), community func(u int) int) CommunityPage {
	var edges graph.Edges
	for i := range m {
		u, v, weight := edge(i)
		edges.Sources, edges.Targets, edges.Weights = append(edges.Sources, int32(u)), append(edges.Targets, int32(v)), append(edges.Weights, weight)
	}
	p := make(graph.Partition, n)
	for u := range p {
		p[u] = int32(community(u))
	}
	return CommunityPage{Title: "Communities", Graph: testkit.Must(graph.Build(context.Background(), n, directed, edges)), Cover: p.Cover()}
}

// planted has node u in community u%k, and four edges in five inside.
func planted(n, m, k int, directed bool) CommunityPage {
	random := testkit.Random(1)
	return built(n, m, directed, func(i int) (int, int, float64) {
		u, v := random.IntN(n), random.IntN(n)
		if i%5 > 0 {
			v = random.IntN(n/k)*k + u%k
		}
		return u, v, 0.1 + random.ExpFloat64()
	}, func(u int) int { return u % k })
}

func TestDrawsEveryNodeApartAndNearItsCommunity(t *testing.T) {
	const n, k = 600, 6
	nodes := drawings(t, communityPage(t, t.Context(), planted(n, 4*n, k, false)))[0].all("node")
	if len(nodes) != n {
		t.Fatalf("%d nodes are drawn", len(nodes))
	}
	for u, node := range nodes {
		dot := node.Children[0]
		if node.Tip != fmt.Sprintf("%d\nin community #%d", u, u%k) || dot.Class != colour(u%k) {
			t.Fatalf("node %d is %+v", u, node)
		}
		var distance [k]float64
		for v, other := range nodes {
			apart := math.Hypot(dot.X-other.Children[0].X, dot.Y-other.Children[0].Y)
			if distance[v%k] += apart; u != v && apart < 2*dot.R {
				t.Fatalf("node %d covers %d", u, v)
			}
		}
		if distance[u%k] != slices.Min(distance[:]) {
			t.Errorf("node %d is nearer another community: %v", u, distance)
		}
	}
}

func TestPlacesNeighboursTogether(t *testing.T) {
	const n = 200
	ring := built(n, n, false, func(i int) (int, int, float64) { return i, (i + 1) % n, 1 }, func(int) int { return 0 })
	nodes := drawings(t, communityPage(t, t.Context(), ring))[0].all("node")
	apart := func(steps int) (sum float64) {
		for u := range nodes {
			a, b := nodes[u].Children[0], nodes[(u+steps)%n].Children[0]
			sum += math.Hypot(a.X-b.X, a.Y-b.Y)
		}
		return sum
	}
	if apart(1) > apart(n/2)/3 {
		t.Errorf("neighbours are %.0f apart, and opposite nodes %.0f", apart(1)/n, apart(n/2)/n)
	}
}

func TestTalliesMatchTheirDefinition(t *testing.T) {
	const n, count = 2500, 70
	page, random := planted(n, 6*n, 5, true), testkit.Random(2)
	var nodes, communities []int32
	for range 2 * n {
		nodes, communities = append(nodes, random.Int32N(n)), append(communities, random.Int32N(count))
	}
	page.Cover = graph.NewCover(n, count, nodes, communities)
	s := testkit.Must(newScene(t.Context(), page))
	for k, got := range testkit.Must(s.survey(t.Context())) {
		members, strength := page.Cover.Of(s.given[k]), make([]float64, n)
		var inside, leaving float64
		for u := range int32(n) {
			for i, v := range page.Graph.Neighbours(u) {
				from, to, weight := slices.Contains(members, u), slices.Contains(members, v), page.Graph.Weight(u, i)
				if from != to {
					leaving += weight
				} else if from {
					if inside += weight; u != v {
						strength[u] += weight
						strength[v] += weight
					}
				}
			}
		}
		testkit.Near(t, "inside", got.inside, inside)
		testkit.Near(t, "leaving", got.leaving, leaving)
		testkit.Near(t, "the best member's weight", strength[got.best[0].node], slices.Max(strength))
	}
}

func TestMarksOverlapAndKeepsHostileTextAsText(t *testing.T) {
	var edges []graph.Edge
	for _, pair := range [][2]string{{markup, card}, {card, "张伟"}, {"张伟", markup}, {"张伟", "a\u202e\x01\xff"}} {
		edges = append(edges, graph.Edge{Source: pair[0], Target: pair[1], Weight: 2})
	}
	g := testkit.Must(graph.New(t.Context(), false, edges, strings.Repeat("x", 5000)+" "+card))
	members := g.IDs.Find("张伟", "a\u202e\x01\xff", markup, card, "张伟")
	page := communityPage(t, t.Context(), CommunityPage{markup + card, []Fact{{markup, card}}, []string{markup + card}, g,
		graph.NewCover(5, 3, members, []int32{0, 0, 2, 2, 2}), []string{card, "empty", markup}, nil, nil})
	svg := drawings(t, page)[0]
	if rings, slices, hollow := len(svg.all("ring")), len(svg.all("slice")), len(svg.all("hollow")); rings != 1 || slices != 2 || hollow != 1 {
		t.Errorf("%d rings, %d slices and %d hollow dots", rings, slices, hollow)
	}
	testkit.Contains(t, shown(page), "2 communities among 5 nodes with 4 edges. In several communities: 1 node. In none: 1 node.",
		markup+" 3 6 25% 1 ", " 2 2 67% 1 ", "张伟")
}

func TestOddGraphs(t *testing.T) {
	const many = 100_000
	pairs := func(i int) (int, int, float64) { return 2 * i, 2*i + 1, 1 }
	star := func(i int) (int, int, float64) { return 0, i + 1, 1 }
	extreme := func(i int) (int, int, float64) { return i, i + 1, []float64{1e300, 1, 5e-324}[i%3] }
	one, none := func(int) int { return 0 }, func(int) int { return -1 }
	own, halves := func(u int) int { return u }, func(u int) int { return u / 2 }
	for _, c := range []struct {
		name         string
		page         CommunityPage
		nodes, discs int
		says         string
	}{
		{"empty", built(0, 0, false, nil, one), 0, 0, "There are no communities"},
		{"one node", built(1, 1, false, func(int) (int, int, float64) { return 0, 0, 1 }, one), 1, 0, "Self-loops are not drawn"},
		{"one edge", built(2, 1, true, pairs, one), 2, 0, "Direction is not drawn"},
		{"no community", built(4, 2, false, pairs, none), 4, 0, "In none: 4 nodes"},
		{"large without community", built(many, 2, false, pairs, none), 0, 0, "There are no communities"},
		{"each alone", built(300, 299, false, star, own), 300, 0, "they hold 20% of the nodes"},
		{"dense", planted(400, 60_000, 2, false), 400, 0, "Only 20,000 of"},
		{"extreme weights", built(12, 11, false, extreme, halves), 12, 0, "A wider line"},
		{"large with extreme weights", built(6000, 5999, false, extreme, func(u int) int { return u % 2 }), 300, 2, "Only 150 are drawn"},
		{"tiny components", built(2*many, many, false, pairs, halves), 12, 60, "Only the 60 largest of 100,000 communities"},
		{"hub", built(many+1, many, false, star, one), 150, 1, "#0 100,001 100,000 0% 0 1 2"},
		{"giant and dust", built(many+1, many, false, star, func(u int) int { return max(0, u-many+99) }), 150, 60, "The smallest are enlarged"},
		{"two halves", built(6000, 5999, false, star, func(u int) int { return u % 2 }), 300, 2, "Weight between #0 and #1: 3,000"},
	} {
		t.Run(c.name, func(t *testing.T) {
			page := communityPage(t, t.Context(), c.page)
			whole := element{Children: drawings(t, page)}
			if nodes, discs := len(whole.all("node")), len(whole.all("disc")); nodes != c.nodes || discs != c.discs || len(page) > 1<<20 {
				t.Errorf("%d nodes and %d discs in %d bytes", nodes, discs, len(page))
			}
			testkit.Contains(t, shown(page), c.says)
		})
	}
}

func TestThreadsChangeNothing(t *testing.T) {
	for _, page := range []CommunityPage{planted(500, 2000, 20, false), planted(8000, 30_000, 80, true)} {
		if communityPage(t, testkit.Threads(t, 1), page) != communityPage(t, testkit.Threads(t, 5), page) {
			t.Errorf("the pages of %d nodes differ", page.Graph.Len())
		}
	}
}

func TestCommunitiesFails(t *testing.T) {
	page := planted(100, 300, 10, false)
	if err := Communities(testkit.CancelledAfter(t, 5), io.Discard, page); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled page gave %v", err)
	}
	page.Cover = graph.Partition{0}.Cover()
	testkit.Fails(t, Communities(t.Context(), io.Discard, page), "1 node", "100")
}

func BenchmarkCommunities(b *testing.B) {
	for _, c := range []struct {
		nodes, edges int
		directed     bool
	}{{5000, 100_000, false}, {1_000_000, 10_000_000, false}, {1_000_000, 10_000_000, true}} {
		b.Run(fmt.Sprintf("%+v", c), func(b *testing.B) {
			page := planted(c.nodes, c.edges, 50, c.directed)
			for b.Loop() {
				if err := Communities(b.Context(), io.Discard, page); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
