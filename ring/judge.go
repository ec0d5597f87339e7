package ring

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/sorted"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/link"
	"github.com/ringfinder/ringfinder/pattern"
)

// The lowest scores of a listed ring, a fair one and a strong one. Members of weaker groups become leads.
const (
	LeastScore  = 3.5
	FairScore   = 8
	StrongScore = 20
)

// tellingAlone is the strength at which a pattern too small to be worth anything is still shown with a ring.
const tellingAlone = 8

// judge scores any group of accounts on one scale, whatever proposed it.
type judge struct {
	*link.Evidence
	patterns []*pattern.Pattern
	worth    []float64 // beside patterns: what each adds to a group that holds all of it
	signals  *pattern.Signals
	traits   []trait
	known    *suspicion
}

// candidate is a scored group.
type candidate struct {
	accounts []int32
	links    []link.Link // between places in accounts
	tree     []link.Link // the strongest of them that span it, strongest first; a forest, if patterns hold it together
	overlaps []overlap
	parts    []part // the weightiest first
	home     home
	tied     float64 // what its links are worth, after any doubt
	score    float64
	firm     float64 // the part of the score that an intake or a circle of friends could not produce
}

func (c *candidate) has(account int32) bool { return sorted.Has(c.accounts, account) }

// part is a pattern, as far as a group holds it.
type part struct {
	*pattern.Pattern
	worth   float64
	repeats bool // weightier patterns of its sort have most of its members
}

func newJudge(ctx context.Context, e *link.Evidence, found *pattern.Found, known *suspicion) (*judge, error) {
	j := &judge{e, found.Patterns, make([]float64, len(found.Patterns)), found.Signals, countTraits(e), known}
	return j, work.Ranges(ctx, len(j.patterns), 256, func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			if p := j.patterns[i]; p.Pieces > 0 {
				strength := p.Strength
				if p.Kind != pattern.Burst {
					strength += j.openedTogether(p.Accounts())
				}
				j.worth[i] = (strength - ordinary) * math.Pow(p.Pieces, tieGrowth)
			}
		}
	})
}

// scoreGroups judges each group. With patterns false it goes by links alone.
func (j *judge) scoreGroups(ctx context.Context, groups graph.Partition, patterns bool) ([]*candidate, error) {
	pieces, err := j.Split(ctx, groups)
	if err != nil {
		return nil, err
	}
	overlaps, err := findOverlaps(ctx, j.Evidence, groups)
	if err != nil {
		return nil, err
	}
	parts := make([][]part, len(pieces))
	if patterns {
		j.sharePatterns(groups, parts)
	}
	candidates := make([]*candidate, len(pieces))
	err = work.Ranges(ctx, len(pieces), 64, func(_, lo, hi int) {
		for g := lo; g < hi; g++ {
			c := &candidate{accounts: pieces[g].Accounts, links: pieces[g].Links, tree: pieces[g].Forest(), overlaps: overlaps[g], parts: parts[g]}
			j.weigh(c)
			candidates[g] = c
		}
	})
	return candidates, err
}

// weigh scores a group. A home or a workplace explains what its people share and
// why they are alike; lockstep only in part, and money passed on not at all.
func (j *judge) weigh(c *candidate) {
	worth := c.weighTies(j.Evidence)
	deeds, soft, bursts := c.weighPatterns()
	c.home = c.findHome(j.Evidence)
	shared := max(worth.context, bursts) + worth.alike + worth.owned
	c.tied = worth.personal + c.home.doubt()*shared
	extra := j.circumstances(c.accounts, shared+worth.personal+deeds)
	if len(c.parts) > 0 && c.parts[0].Kind.OnTargets() {
		deeds *= 1 - orderingTogether*max(c.home.dealings, c.home.ipLasting, c.home.address)
	}
	lift := j.known.ringBonus(c.accounts)
	c.score, c.firm = deeds+c.tied+c.home.doubt()*extra+lift, deeds-soft+worth.personal+c.home.doubt()*worth.owned+lift
}

func (c *candidate) grade() string {
	switch {
	case c.score >= StrongScore && 2*c.firm >= StrongScore:
		return Strong
	case c.score >= FairScore:
		return Fair
	}
	return Weak
}

// sharePatterns gives each pattern to the group that holds half of it or more.
func (j *judge) sharePatterns(groups graph.Partition, parts [][]part) {
	var met []int32
	for i, p := range j.patterns {
		met = met[:0]
		for _, m := range p.Members {
			if g := groups[m.Account]; g != graph.Unassigned {
				met = append(met, g)
			}
		}
		for g, inside := range tally(met) {
			if share := float64(inside) / float64(len(p.Members)); inside >= 2 && share >= 0.5 && (j.worth[i] > 0 || p.Strength >= tellingAlone) {
				parts[g] = append(parts[g], part{p, max(0, j.worth[i]) * math.Pow(share, tieGrowth), false})
			}
		}
	}
	for _, own := range parts {
		slices.SortStableFunc(own, func(a, b part) int { return cmp.Compare(b.worth, a.worth) })
	}
}

// weighPatterns adds up the group's patterns. Two searches may find the same
// deeds, so a pattern counts only for members that no weightier one of its sort has.
// Bursts are kept apart; soft is the part of the score from shapes that honest circles have too.
func (c *candidate) weighPatterns() (score, soft, bursts float64) {
	type deed struct {
		account   int32
		onTargets bool
		burstOn   *link.Sharing
	}
	counted := map[deed]bool{}
	for i, p := range c.parts {
		fresh := 0.0
		for _, m := range p.Members {
			if d := (deed{m.Account, p.Kind.OnTargets(), p.Field}); !counted[d] {
				counted[d], fresh = true, fresh+1/float64(len(p.Members))
			}
		}
		if c.parts[i].repeats = fresh < 0.5; p.Kind == pattern.Burst {
			bursts += fresh * p.worth
		} else if score += fresh * p.worth; p.Soft {
			soft += fresh * p.worth
		}
	}
	return score, soft, bursts
}
