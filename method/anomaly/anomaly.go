// Package anomaly ranks the communities of an attributed graph by how odd they are, and says in which attributes.
//
// Direction and self-loops are ignored, as is any attribute that does not vary. SBAM heeds weights; the other
// scores count every edge as 1.
package anomaly

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/words"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/method"
)

// Smallest is the fewest nodes in a community that is scored.
const Smallest = 3

// Direction is which communities count as anomalous.
type Direction string

// The directions.
const (
	Low  Direction = "low"  // loose, mixed and leaking, as the papers mean it
	High Direction = "high" // sealed and uniform
	Ring Direction = "ring" // dense and uniform for its size, whatever else its members are linked to
)

// Options steer Rank.
type Options struct {
	Method    string    // the Name of one of Specs; "" is sbam
	Direction Direction // "" is Low
	SBAM      *SBAM     // finds and refines communities, and weighs their attributes, whatever the Method
	Refine    bool      // refine communities that are given, too
}

// Validate checks the names.
func (o Options) Validate() error {
	if _, err := scorerNamed(o.Method); err != nil {
		return err
	} else if !slices.Contains([]Direction{"", Low, High, Ring}, o.Direction) {
		return fmt.Errorf("%q is not a direction; use low, high or ring", o.Direction)
	}
	return nil
}

// Ranking is the result of Rank.
type Ranking struct {
	Method      string
	Direction   Direction
	Cover       *graph.Cover // the communities as they were scored
	Communities []Community  // the most anomalous first
	Attributes  int          // how many vary
	Warnings    []string

	attributes *attributes
}

// Community is one that was scored.
type Community struct {
	Number int32 // in the Cover
	Size   int
	Score  float64 // higher is more anomalous
	Measures
	Usual  Usual
	Traits []Trait // the attributes that matter, the weightiest first

	baseline, clustering float64 // only for the methods that need them
}

// Rank scores the communities of a graph with features. If they are nil, options.SBAM finds them.
func Rank(ctx context.Context, in method.Input, communities *graph.Cover, options Options) (*Ranking, error) {
	if err := options.Validate(); err != nil {
		return nil, err
	} else if in.Graph == nil || options.SBAM == nil {
		return nil, errors.New("anomalies need a graph, and settings for SBAM")
	} else if communities != nil && communities.Nodes != in.Graph.Len() {
		return nil, fmt.Errorf("the communities are over %s, but the graph has %d", words.Count(communities.Nodes, "node"), in.Graph.Len())
	}
	s, err := newScene(ctx, in, options.SBAM)
	if err != nil {
		return nil, err
	}
	scorer, _ := scorerNamed(options.Method)
	r := &Ranking{Method: scorer.Name, Direction: cmp.Or(options.Direction, Low), Cover: communities, Attributes: len(s.list), attributes: s.attributes}
	if communities == nil {
		found, err := s.detect(ctx, in)
		if err != nil {
			return nil, err
		}
		r.Cover, r.Warnings = found.Cover, found.Warnings
	} else if options.Refine {
		if r.Cover, err = s.refine(ctx, communities); err != nil {
			return nil, err
		}
	}
	sampleHubs := s.hasCostlyHubs(r.Cover)
	if r.Communities, err = s.examine(ctx, r.Cover, sampleHubs); err != nil {
		return nil, err
	}
	if scorer.prepare != nil {
		if err := scorer.prepare(ctx, s.unweighted(), r, sampleHubs); err != nil {
			return nil, err
		}
	}
	r.Communities = slices.DeleteFunc(r.Communities, func(c Community) bool { return c.Size < Smallest })
	if err := comparePeers(ctx, r.Communities, in.Seed); err != nil {
		return nil, err
	}
	for i := range r.Communities {
		c := &r.Communities[i]
		if c.Score = scorer.score(c, r.Direction) + 0; len(r.Communities) < fewestPeers { // + 0 clears the sign of a zero
			c.Usual = unknownUsual()
		}
	}
	slices.SortStableFunc(r.Communities, func(a, b Community) int { return cmp.Compare(b.Score, a.Score) })
	r.warn(sampleHubs)
	return r, ctx.Err()
}

// hasCostlyHubs reports whether looking at every edge of every member would cost many times the size of the graph.
func (s *scene) hasCostlyHubs(cover *graph.Cover) bool {
	visits := 0
	for _, u := range cover.Members {
		if degree := len(s.g.Neighbours(u)); degree > hubDegree {
			visits += degree
		}
	}
	return visits > 4*len(s.g.Targets)+10_000_000
}

// examine has a place for every community, and fills those that are large enough.
func (s *scene) examine(ctx context.Context, cover *graph.Cover, sampleHubs bool) ([]Community, error) {
	all := work.Large[Community](cover.Len())
	return all, s.each(ctx, "scoring communities", cover, sampleHubs, func(e *examiner, k int32) {
		if all[k].Number, all[k].Size = k, len(e.members); len(e.members) >= Smallest {
			e.weigh()
			all[k].Measures, all[k].Traits = e.measures(), e.traits()
		}
	})
}

func (s *scene) unweighted() *scene {
	plain := *s
	plain.weights = nil
	plain.sumDegrees()
	return &plain
}

func (r *Ranking) warn(sampledHubs bool) {
	add := func(format string, values ...any) { r.Warnings = append(r.Warnings, fmt.Sprintf(format, values...)) }
	if skipped := r.Cover.Len() - len(r.Communities); skipped > 0 {
		add("%s with fewer than %d nodes went unscored", words.Count(skipped, "community"), Smallest)
	}
	if r.Attributes == 0 {
		add("no attribute varies, so the scores rest on the edges alone")
	}
	if sampledHubs {
		add("some nodes with over %s edges are in many communities, so their edges to outsiders were sampled", words.Number(hubDegree))
	}
	if count := len(r.Communities); count > 1 && count < fewestPeers && (r.Method == combined || r.Method == "sbam" && r.Direction == Ring) {
		add("this score compares communities with one another, so among only %d it is rough", count)
	}
}
