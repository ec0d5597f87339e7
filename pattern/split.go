package pattern

import (
	"context"
	"math"

	"github.com/ringfinder/ringfinder/internal/sorted"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/link"
	"github.com/ringfinder/ringfinder/table"
)

const (
	likePieces  = 1.15 // the most that one piece is of another
	mostPieces  = 6    // more in a day is no rarer
	piecesAhead = 16
	ownPairs    = 8 // left out of the count, or in small data a ring would make itself common
	leastSplit  = 3
)

// split is one pair's payments that came as like pieces within a day.
type split struct {
	pieces   []int32
	most     int // in any one day
	of       int // all the pair's payments
	strength float64
}

// findSplits weighs a pair by how few paying pairs ever reach as many like
// payments in a day, and joins such pairs that have a private account in common.
func (p *payments) findSplits(ctx context.Context, f *Found) error {
	parts, err := work.Gather(ctx, p.made.Len(), 4096, func(_, lo, hi int) (found []split) {
		for a := int32(lo); a < int32(hi); a++ {
			for lo, hi := range p.pairs(a) {
				if s := p.splitOf(lo, hi); s.most > 1 {
					found = append(found, s)
				}
			}
		}
		return found
	})
	if err != nil {
		return err
	}
	var reach [mostPieces + 1]int
	pairs, all, splits, inSplits := 0, work.Join(parts), []split(nil), map[int32]int{}
	for _, n := range p.payees {
		pairs += int(n)
	}
	for _, s := range all {
		for k := range s.most + 1 {
			reach[k]++
		}
	}
	for _, s := range all {
		x := p.all[s.pieces[0]]
		s.strength = -math.Log(max(1e-3, float64(max(1, reach[s.most]-ownPairs))/float64(pairs+5*imagined))) + math.Log(float64(len(s.pieces))/float64(s.of)) +
			p.sizes.largeness(x.currency, x.amount, len(s.pieces))/2 + math.Log(float64(len(s.pieces))/2)/2 - 1
		if s.strength >= leastSplit {
			splits = append(splits, s)
			inSplits[x.from]++
			inSplits[x.to]++
		}
	}
	private := func(a int32) bool { return !isPublic(max(p.payers[a], p.payees[a]), inSplits[a]) }
	for _, joined := range joinByAccounts(len(splits), func(s int, visit func(int32)) {
		for _, a := range [2]int32{p.all[splits[s].pieces[0]].from, p.all[splits[s].pieces[0]].to} {
			if private(a) {
				visit(a)
			}
		}
	}) {
		// One pair may be a bill paid in parts. Each further one is odd twice: it splits, and with the same party.
		pattern := &Pattern{Kind: Split, Clue: link.Split, Pieces: 2 * float64(len(joined)-1)}
		var moved []int32
		for _, s := range pick(splits, joined) {
			x := p.all[s.pieces[0]]
			if private(x.from) {
				pattern.Members = append(pattern.Members, Member{x.from, x.to, Core, s.strength})
			}
			if role := Core; private(x.to) {
				if inSplits[x.to] > 1 {
					role = Collector
				}
				pattern.Members = append(pattern.Members, Member{x.to, x.from, role, s.strength})
			}
			pattern.Strength, moved = pattern.Strength+min(strongest, s.strength)/float64(len(joined)), append(moved, s.pieces...)
		}
		if pattern.Payments = p.export(moved); len(pattern.Members) > 0 {
			f.Patterns = append(f.Patterns, pattern.settle())
		}
	}
	return nil
}

// splitOf looks at the payments lo to hi−1, which are one pair's.
func (p *payments) splitOf(lo, hi int32) (s split) {
	for i := lo; i < hi-1; i++ {
		x, like := &p.all[i], 1
		for j := i + 1; j < min(hi, i+piecesAhead) && p.all[j].time != table.NoTime && p.all[j].time-x.time < p.day; j++ {
			if y := &p.all[j]; x.currency == y.currency && x.amount <= likePieces*y.amount && y.amount <= likePieces*x.amount {
				if like++; like == 2 {
					s.pieces = append(s.pieces, i, j)
				}
			}
		}
		s.most = max(s.most, min(mostPieces, like))
	}
	s.pieces, s.of = sorted.Distinct(s.pieces), int(hi-lo)
	return s
}
