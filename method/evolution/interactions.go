package evolution

import (
	"cmp"
	"context"
	"slices"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/sorted"
	"github.com/ringfinder/ringfinder/internal/work"
)

// A community's interactions in one relation are kept with this many others, the weightiest.
const mostPartners = 20

// Interaction is how much one community deals with another in a relation, whose first mode From is of.
type Interaction struct {
	Relation int
	From, To int32   // places in the step's Cover
	Weight   float64 // on the edges between them; within one community, an edge counts at both ends
	Share    float64 // of From's weight in the relation
	Lift     float64 // Weight over what the two's totals lead one to expect
}

// partners sums a community's weight by the community at the other end.
type partners struct {
	weights []float64
	met     []int32
}

// measure sets the step's interactions, and each community's tightness. A community of one mode has no edges within
// it in a relation between two, so there its inner weight is that to its weightiest partner.
func (h *History) measure(ctx context.Context, s *Snapshot, step *Step) error {
	cover := step.Cover
	place, overlapping := cover.Partition()
	tallies := work.NewPerWorker(ctx, func() *partners { return &partners{weights: make([]float64, cover.Len())} })
	inner, modeWeights := make([]float64, cover.Len()), make([]float64, len(h.Modes))
	for r, ends := range h.Relations {
		g, sides := s.Graphs[r], distinct(ends)
		totals, lists := [2][]float64{}, make([][]Interaction, cover.Len())
		for side, mode := range sides {
			totals[side] = make([]float64, cover.Len())
			err := work.Ranges(ctx, cover.Len(), 1+cover.Len()/256, func(worker, lo, hi int) {
				p := tallies.Get(worker)
				for k := int32(lo); k < int32(hi); k++ {
					totals[side][k] = p.gather(g, s.part(cover.Of(k), mode), func(v int32) int32 {
						if overlapping > 0 && sorted.Has(cover.Of(k), v) {
							return k
						}
						return place[v]
					})
					if inner[k] += p.weights[k]; h.ByMode && len(sides) == 2 && len(p.met) > 0 {
						inner[k] += p.weights[p.met[0]]
					}
					for i, other := range p.met {
						if side == 0 && i < mostPartners {
							lists[k] = append(lists[k], Interaction{r, k, other, p.weights[other], p.weights[other] / totals[0][k], 0})
						}
						p.weights[other] = 0
					}
				}
			})
			if err != nil {
				return err
			}
		}
		var whole float64
		for at := g.Offsets[s.bounds[ends[0]]]; at < g.Offsets[s.bounds[ends[0]+1]]; at++ {
			whole += g.Weight(0, int(at))
		}
		for _, mode := range sides {
			modeWeights[mode] += whole
		}
		for _, each := range slices.Concat(lists...) {
			each.Lift = each.Share * (whole / totals[len(sides)-1][each.To])
			step.Interactions = append(step.Interactions, each)
		}
	}
	for k := range step.Communities {
		var usual float64
		for mode, weight := range modeWeights {
			usual += weight / float64(max(1, s.bounds[mode+1]-s.bounds[mode])) * float64(len(s.part(cover.Of(int32(k)), mode)))
		}
		if usual > 0 {
			step.Communities[k].Tightness = inner[k] / usual
		}
	}
	return nil
}

// gather leaves the communities met in order of weight, and returns the rows' whole weight.
func (p *partners) gather(g *graph.Graph, rows []int32, communityOf func(row int32) int32) (total float64) {
	p.met = p.met[:0]
	for _, u := range rows {
		for i, v := range g.Neighbours(u) {
			w, k := g.Weight(u, i), communityOf(v)
			if total += w; k == graph.Unassigned {
				continue
			} else if p.weights[k] == 0 {
				p.met = append(p.met, k)
			}
			p.weights[k] += w
		}
	}
	slices.SortFunc(p.met, func(a, b int32) int { return cmp.Or(cmp.Compare(p.weights[b], p.weights[a]), cmp.Compare(a, b)) })
	return total
}
