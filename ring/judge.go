package ring

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/ringfinder/ringfinder/event"
	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/link"
)

// LeastScore is the lowest score of a listed ring. Members of weaker groups become leads.
const LeastScore = 2.5

// The constants of the score; docs/method.md explains them.
const (
	strongest = 7.5 // no link counts for more
	ordinary  = 4   // a link through a possession counts by what it has above this
	// One value has one cause, however many accounts hold it: a tie of k links
	// counts k^tieGrowth times its mean link.
	tieGrowth = 0.6

	// Places and transfers make up one tie between them, with a lower bar and less
	// weight, because an intake or a circle of friends brings many at once.
	ordinaryContext = 3
	contextWeight   = 0.6

	// Shares of the score lost by a group that has one address, and one IP as well.
	sameAddress   = 0.65
	sameNetwork   = 0.5
	largestFamily = 7
	largestHome   = 1000 // a busier address or IP is nobody's home or workplace
)

func capped(l link.Link) float64 { return min(float64(l.Weight), strongest) }

// candidate is a scored group, whatever proposed it.
type candidate struct {
	accounts []int32
	tree     []link.Link // between places in accounts, strongest first
	overlaps []overlap
	atHome   float64 // 0 to 1: how far one address explains the group
	score    float64
}

// overlap is a value that two or more accounts of a group hold.
type overlap struct {
	valueKey
	inside int
}

type valueKey struct {
	field int8
	value int32
}

func judge(ctx context.Context, e *link.Evidence, groups graph.Partition, known *suspicion) ([]*candidate, error) {
	parts, err := e.Split(ctx, groups)
	if err != nil {
		return nil, err
	}
	overlaps, err := findOverlaps(ctx, e, groups)
	if err != nil {
		return nil, err
	}
	candidates := make([]*candidate, len(parts))
	err = work.Ranges(ctx, len(parts), 64, func(_, lo, hi int) {
		for g := lo; g < hi; g++ {
			c := &candidate{accounts: parts[g].Accounts, tree: parts[g].Forest(), overlaps: overlaps[g]}
			c.atHome = c.cover(e, event.Address)
			if c.atHome > 0 && c.openedInARow(e) {
				c.atHome = 0
			}
			c.score, candidates[g] = c.weighTies(e)+known.ringBonus(c.accounts), c
		}
	})
	return candidates, err
}

// weighTies adds up the ties of the group's tree. Separate values are separate
// evidence, so five cards passed round outweigh one company card.
func (c *candidate) weighTies(e *link.Evidence) (score float64) {
	type tie struct {
		links, excess float64
		personal      bool
	}
	ties, place := []tie{{}}, map[valueKey]int{} // the first is the places and transfers
	for _, l := range c.tree {
		at, bar := 0, float64(ordinaryContext)
		if l.Field != link.Transfer && !e.Shared[l.Field].Field.Kind.IsPlace() {
			key := valueKey{l.Field, l.Value}
			if at, bar = place[key], ordinary; at == 0 {
				at, place[key], ties = len(ties), len(ties), append(ties, tie{personal: isPersonal(e.Shared[l.Field].Field.Kind)})
			}
		}
		ties[at].links++
		ties[at].excess += capped(l) - bar
	}
	left := (1 - sameAddress*c.atHome) * (1 - sameNetwork*min(c.atHome, c.cover(e, event.IP)))
	for at, t := range ties {
		worth := t.excess * math.Pow(max(1, t.links), tieGrowth-1)
		if at == 0 {
			worth = contextWeight * max(0, worth)
		}
		if !t.personal || t.links < largestFamily {
			worth *= left
		}
		score += worth
	}
	return score
}

// isPersonal is true of what a family may share but a workplace does not.
func isPersonal(kind event.Kind) bool {
	return kind == event.Device || kind == event.Phone || kind == event.Email
}

// openedInARow is true when four accounts or more, and most of the group, were opened at one sitting.
func (c *candidate) openedInARow(e *link.Evidence) bool {
	byAge := slices.SortedFunc(slices.Values(c.accounts), func(a, b int32) int { return cmp.Compare(e.Opened[a], e.Opened[b]) })
	for n, i := max(4, (2*len(byAge)+2)/3), 0; i+n <= len(byAge); i++ {
		if e.OpenedInARow(byAge[i], byAge[i+n-1], n) {
			return true
		}
	}
	return false
}

// cover rises from 0 to 1 as one value of the kind reaches half of the group.
func (c *candidate) cover(e *link.Evidence, kind event.Kind) float64 {
	most := 1
	for _, o := range c.overlaps {
		s := e.Shared[o.field]
		if n := len(s.Holders(o.value)); s.Field.Kind == kind && Smallest <= n && n <= largestHome {
			most = max(most, o.inside)
		}
	}
	return min(1, 2*float64(most-1)/float64(len(c.accounts)-1))
}

// findOverlaps lists, for each group, the values that it shares, by field and value.
func findOverlaps(ctx context.Context, e *link.Evidence, groups graph.Partition) ([][]overlap, error) {
	type found struct {
		group int32
		overlap
	}
	count := groups.Count()
	overlaps := make([][]overlap, count)
	tallies := work.NewPerWorker(ctx, func() *[]int32 { return new(make([]int32, count)) })
	for f, s := range e.Shared {
		parts, err := work.Gather(ctx, s.Len(), 4096, func(worker, lo, hi int) (list []found) {
			tally := *tallies.Get(worker)
			var met []int32
			for v := int32(lo); v < int32(hi); v++ {
				met = met[:0]
				for _, a := range s.Holders(v) {
					if g := groups[a]; g != graph.Unassigned {
						if tally[g]++; tally[g] == 1 {
							met = append(met, g)
						}
					}
				}
				for _, g := range met {
					if tally[g] > 1 {
						list = append(list, found{g, overlap{valueKey{int8(f), v}, int(tally[g])}})
					}
					tally[g] = 0
				}
			}
			return list
		})
		if err != nil {
			return nil, err
		}
		for _, o := range work.Join(parts) {
			overlaps[o.group] = append(overlaps[o.group], o.overlap)
		}
	}
	return overlaps, nil
}
