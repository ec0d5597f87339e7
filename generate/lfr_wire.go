package generate

import (
	"context"
	"slices"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/work"
)

// wire links each community, and then joins all the ends that are left between communities.
func (o LFR) wire(ctx context.Context, p *placement) ([]graph.Edges, error) {
	w, edges := newWiring(p.degrees), make([]graph.Edges, len(p.sizes))
	unwired, inTurn := make([]int, len(p.sizes)), ctx
	if o.Overlapping > 0 { // communities then write to the same rows
		inTurn = work.WithThreads(ctx, 1)
	}
	err := work.Each(inTurn, len(p.sizes), func(_, c int) {
		random := work.Stream(o.Seed, insideStream, uint64(c))
		edges[c], unwired[c] = w.join(ctx, p.insideEnds(c, w, &random), &random, func(u, v int32) bool { return u == v })
	})
	allowed := int(tolerance*o.MeanDegree*float64(o.Nodes)) + 2
	if err != nil {
		return nil, err
	} else if sum(unwired) > allowed {
		return nil, errCrowded
	} else if o.Mixing == 0 { // losing an odd end is better than joining communities that should be apart
		return edges, nil
	}
	var ends []int32
	for u, d := range p.degrees {
		for range int(d.all) - len(w.rows[u]) {
			ends = append(ends, int32(u))
		}
	}
	random := work.Stream(o.Seed, betweenStream)
	between, lost := w.join(ctx, ends, &random, func(u, v int32) bool { return meet(p.of(u), p.of(v)) })
	if ctx.Err() == nil && lost > allowed {
		return nil, errNoOutsiders
	}
	return append(edges, between), ctx.Err()
}

// insideEnds lists each member of c once for every edge it is to have there.
// An odd count is mended by turning one end inward or outward, with equal
// chances so that the mixing is kept.
func (p *placement) insideEnds(c int, w *wiring, random *work.Random) (ends []int32) {
	seats := p.seatsOf.Of(c)
	most, mostAt := int32(0), 0
	least, gainer := int32(len(seats)-1), graph.Unassigned
	for _, seat := range seats {
		u, share := p.holder(seat), p.share(seat)
		if share > most {
			most, mostAt = share, len(ends)
		}
		if share < least && p.degrees[u].all > p.inside(u)+w.turnedIn[u] {
			least, gainer = share, u
		}
		for range share {
			ends = append(ends, u)
		}
	}
	if len(ends)%2 == 0 {
		return ends
	} else if gainer != graph.Unassigned && random.Below(2) == 0 {
		w.turnedIn[gainer]++
		return append(ends, gainer)
	}
	return slices.Delete(ends, mostAt, mostAt+1)
}

// wiring is a simple graph under construction.
type wiring struct {
	rows     [][]int32 // each with the capacity of its node's degree
	turnedIn []int32   // ends that were meant for outsiders and went to a community
}

func newWiring(degrees []degree) *wiring {
	total := 0
	for _, d := range degrees {
		total += int(d.all)
	}
	w, space := &wiring{work.Large[[]int32](len(degrees)), work.Large[int32](len(degrees))}, work.Large[int32](total)
	for u, d := range degrees {
		w.rows[u], space = space[:0:d.all], space[d.all:]
	}
	return w
}

func (w *wiring) linked(u, v int32) bool {
	if len(w.rows[u]) > len(w.rows[v]) {
		u, v = v, u
	}
	return slices.Contains(w.rows[u], v)
}

func (w *wiring) link(u, v int32) { w.rows[u], w.rows[v] = append(w.rows[u], v), append(w.rows[v], u) }

func (w *wiring) drop(u, v int32) {
	row := w.rows[u]
	row[slices.Index(row, v)], w.rows[u] = row[len(row)-1], row[:len(row)-1]
}

// join is the configuration model: it pairs the ends at random, and then rewires
// the pairs that are barred or repeat an edge. It counts the ends that it had to leave.
func (w *wiring) join(ctx context.Context, ends []int32, random *work.Random, barred func(u, v int32) bool) (_ graph.Edges, left int) {
	random.Shuffle(ends)
	pairs := len(ends) / 2
	from, to, made := ends[:pairs], ends[pairs:2*pairs], make([]bool, pairs)
	free := func(u, v int32) bool { return !barred(u, v) && !w.linked(u, v) }
	try := func(i int) {
		if made[i] = free(from[i], to[i]); made[i] {
			w.link(from[i], to[i])
		}
	}
	for i := range pairs {
		if try(i); i%4096 == 0 && ctx.Err() != nil {
			return graph.Edges{}, 0
		}
	}
	// A bad pair trades an end with any other pair if that makes one good edge.
	// The other may be bad in its turn: in a dense community, the fault has to
	// wander some way before it can be mended.
	patience, failures := min(200*pairs, 200_000), 0
	for i := 0; i < pairs && failures < 8; i++ {
		for tries := 0; !made[i]; tries++ {
			if tries == patience || tries%1024 == 0 && ctx.Err() != nil {
				failures++
				break
			}
			if random.Below(2) == 0 {
				from[i], to[i] = to[i], from[i]
			}
			j := random.Below(pairs)
			if random.Below(2) == 0 {
				from[j], to[j] = to[j], from[j]
			}
			if j != i && free(from[i], to[j]) {
				if made[j] {
					w.drop(from[j], to[j])
					w.drop(to[j], from[j])
				}
				from[i], from[j] = from[j], from[i]
				try(j)
				try(i)
			}
		}
	}
	kept := 0
	for i := range pairs {
		if made[i] {
			from[kept], to[kept] = from[i], to[i]
			kept++
		}
	}
	return graph.Edges{Sources: from[:kept], Targets: to[:kept]}, len(ends) - 2*kept
}
