package anomaly

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"strings"

	"github.com/ringfinder/ringfinder/method"
)

const combined = "combined"

// scorer is a way to rank communities.
type scorer struct {
	method.Spec
	// prepare, if there is one, measures what only this score needs. Each community still stands at its number.
	prepare func(ctx context.Context, s *scene, r *Ranking, sampleHubs bool) error
	score   func(c *Community, d Direction) float64
}

func scorers() []scorer {
	spec := func(name, what, when, cost, paper string) method.Spec {
		return method.Spec{Name: name, What: what, When: when, Cost: cost, Paper: paper, Needs: []method.Need{method.Graph, method.Features}, Gives: method.Ranks}
	}
	const linear = "O(edges × attributes) time"
	lowIsOdd := func(c *Community, d Direction) float64 { return towards(d, c.baseline) }
	return []scorer{
		{new(SBAM).Spec(), nil, sbamScore},
		{spec("amen", "Normality: how well members' shared attributes explain their edges, and excuse those that leave.",
			"As a baseline; its attributes should be flags or categories.", linear, "Perozzi and Akoglu (SDM 2016)"), byExaminer((*examiner).amen), lowIsOdd},
		{spec("oddball", "The member whose neighbourhood is nearest to a clique or a star, against all nodes of its degree.",
			"As a baseline that ignores attributes.", "O(edges^1.5) time", "Akoglu, McGlohon and Faloutsos (PAKDD 2010); reconstructed"),
			byOddestMember, func(c *Community, _ Direction) float64 { return c.baseline }},
		{spec("soda", "The widest margin by which any weighting of the attributes tells linked pairs from unlinked ones.",
			"As a baseline for odd attributes.", "a linear programme over 200 sampled pairs for each community", "Gupta, Mallya, Roy, Cho and Han (SDM 2014); reconstructed"),
			byExaminer((*examiner).soda), lowIsOdd},
		{spec(combined, "How far a community's density, its members' triangles and its sameness are from what is usual for its size.",
			"You do not know whether the edges or the attributes are what is odd.", "O(edges × attributes + edges^1.5) time", ""), byClustering, combinedScore},
	}
}

// Specs declares the ways to score. The first is the default.
func Specs() (specs []method.Spec) {
	for _, s := range scorers() {
		specs = append(specs, s.Spec)
	}
	return specs
}

func scorerNamed(name string) (scorer, error) {
	var names []string
	for _, s := range scorers() {
		if names = append(names, s.Name); s.Name == cmp.Or(name, "sbam") {
			return s, nil
		}
	}
	return scorer{}, fmt.Errorf("%q is not a method for anomalies; use %s", name, strings.Join(names, ", "))
}

func byExaminer(measure func(*examiner) float64) func(context.Context, *scene, *Ranking, bool) error {
	return func(ctx context.Context, s *scene, r *Ranking, sampleHubs bool) error {
		return s.each(ctx, "scoring by "+r.Method, r.Cover, sampleHubs, func(e *examiner, k int32) {
			if len(e.members) >= Smallest {
				r.Communities[k].baseline = measure(e)
			}
		})
	}
}

// byOddestMember counts stars only in the direction Low.
func byOddestMember(ctx context.Context, s *scene, r *Ranking, _ bool) error {
	scores, err := oddBall(ctx, s.g)
	for k := 0; k < len(r.Communities) && err == nil; k++ {
		c := &r.Communities[k]
		c.baseline = math.Inf(-1)
		for _, u := range r.Cover.Of(c.Number) {
			if c.baseline = max(c.baseline, scores[u]); r.Direction == Low {
				c.baseline = max(c.baseline, -scores[u])
			}
		}
	}
	return err
}

// towards turns a measure of goodness into a score.
func towards(d Direction, goodness float64) float64 {
	if d == Low {
		return -goodness
	}
	return goodness
}

func sbamScore(c *Community, d Direction) float64 {
	switch {
	case d != Ring:
		return towards(d, c.Quality)
	case math.IsNaN(c.Usual.DensityZ):
		return (c.Density + c.Breadth) / 2
	}
	return (c.Usual.DensityZ + c.Usual.BreadthZ) / 2
}

// byClustering sets the mean, over members, of the share of pairs of neighbours that are linked.
func byClustering(ctx context.Context, s *scene, r *Ranking, _ bool) error {
	triangles, err := countTriangles(ctx, s.g)
	for k := 0; k < len(r.Communities) && err == nil; k++ {
		c := &r.Communities[k]
		for _, u := range r.Cover.Of(c.Number) {
			c.clustering += float64(triangles[u]) / max(1, pairs(len(s.g.Neighbours(u)))) / float64(c.Size)
		}
	}
	return err
}

// combinedScore adds what the edges and the attributes say. The attributes count only beyond one deviation each: within
// that, theirs is mostly noise, which would drown the slighter shift that odd edges make.
func combinedScore(c *Community, d Direction) float64 {
	u := c.Usual
	if math.IsNaN(u.DensityZ) {
		return towards(d, c.Density+c.clustering+c.Sameness+c.Breadth) / 4
	}
	return towards(d, u.DensityZ+u.clusteringZ)/2 + max(0, towards(d, u.SamenessZ+u.BreadthZ)-2)
}
