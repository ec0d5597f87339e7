package dense

import (
	"context"
	"math"
	"slices"

	"github.com/ringfinder/ringfinder/table"
)

// cycleSearch finds the cycles of one root, depth first. The path has a head,
// which moves on from the payee, and a tail, which moves back from the payer;
// the payments still missing lie between the two in time. It always grows the
// end with fewer choices. So a dead end on either side stops it at once, and a
// hub is approached from both sides and its payments never listed.
type cycleSearch struct {
	*ledger
	CycleOptions
	onPath []bool
	path   [2][]int32 // places of the payments taken at each end, in the order taken
	root   hop

	ctx               context.Context
	shortest, longest int
	steps, room       int // steps and cycles still allowed; room below 0 ends the search
	closed            int // paths that came back, reported or not
	cut, atCap        bool
	listing           bool
	cycles            [][]int32
}

const (
	headEnd = iota
	tailEnd
)

// pathEnd is one end of the path.
type pathEnd struct {
	account int32
	amount  float64 // of the payment taken last
	choices []hop   // the payments that time allows next
}

// survey counts the cycles of a root. If the length cap stopped a path, the
// steps left over go to finding out whether a longer cycle really exists.
func (s *cycleSearch) survey(ctx context.Context, root int32, allowance int) rootOutcome {
	s.steps, s.listing = allowance, false
	s.run(ctx, root, s.Shortest, s.Longest, s.CyclesPerRoot)
	outcome := rootOutcome{allowance: int32(allowance), cycles: int32(s.CyclesPerRoot - max(0, s.room)),
		outOfSteps: s.cut, outOfCycles: s.room < 0}
	if s.atCap && !s.cut {
		s.run(ctx, root, s.Longest+1, longestCycle, 0)
		outcome.tooLong = s.room < 0
	}
	outcome.wantsSteps = s.cut && s.room >= 0
	return outcome
}

// list appends the cycles that survey counted with the same allowance.
func (s *cycleSearch) list(ctx context.Context, root int32, allowance int, cycles [][]int32) [][]int32 {
	s.steps, s.listing, s.cycles = allowance, true, cycles
	s.run(ctx, root, s.Shortest, s.Longest, s.CyclesPerRoot)
	return s.cycles
}

func (s *cycleSearch) run(ctx context.Context, root int32, shortest, longest, room int) {
	s.ctx, s.shortest, s.longest, s.room, s.cut, s.atCap = ctx, shortest, longest, room, false, false
	s.root = s.hop(root, s.p.To)
	payer, payee, from, to := s.p.From[s.rows[root]], s.root.other, s.root.time+s.tick(), table.NoTime-1
	if s.root.time < to-s.Window {
		to = s.root.time + s.Window
	}
	back := s.received.between(payer, from, to)
	if len(back) == 0 {
		return
	}
	s.path[headEnd] = append(s.path[headEnd][:0], root)
	s.onPath[payer], s.onPath[payee] = true, true
	s.grow(&[2]pathEnd{{payee, s.root.amount, s.paid.between(payee, from, to)}, {payer, math.NaN(), back}})
	s.onPath[payer], s.onPath[payee] = false, false
}

// tick is the least time from one payment to the next.
func (s *cycleSearch) tick() table.Time {
	if s.SameTime {
		return 0
	}
	return 1
}

func (s *cycleSearch) follows(before, after float64) bool {
	return !(math.Abs(after-before) > s.Tolerance*before*clearlyMore)
}

// fits reports whether the amount of h lets it be taken at one end.
func (s *cycleSearch) fits(ends *[2]pathEnd, side int, h hop) bool {
	if side == headEnd {
		return s.follows(ends[headEnd].amount, h.amount)
	}
	return s.follows(h.amount, ends[tailEnd].amount)
}

// spend pays for looking at n payments. A list that is too dear is passed over
// whole, which leaves the steps to cheaper branches.
func (s *cycleSearch) spend(n int) bool {
	if n > s.steps {
		s.cut = true
		return false
	}
	if (s.steps-n)/checkEvery != s.steps/checkEvery && s.ctx.Err() != nil {
		s.steps = 0
		return false
	}
	s.steps -= n
	return true
}

func (s *cycleSearch) grow(ends *[2]pathEnd) {
	side := headEnd
	if len(ends[tailEnd].choices) < len(ends[headEnd].choices) {
		side = tailEnd
	}
	choices, length := ends[side].choices, len(s.path[headEnd])+len(s.path[tailEnd])+1
	if len(choices) == 0 || !s.spend(len(choices)) {
		return
	}
	// Closing comes first, so that deep branches cannot use up the steps before it.
	for _, h := range choices {
		if h.other == ends[1-side].account && length >= s.shortest && s.fits(ends, headEnd, h) && s.fits(ends, tailEnd, h) {
			if s.close(h); s.room < 0 {
				return
			}
		}
	}
	// Choices are tried from the one that leaves most time. If it led nowhere, nor
	// will a repeat payment to the same account, unless its amount can matter.
	var barren [16]int32 // account+1, by its low bits
	for i := 0; i < len(choices) && s.room >= 0; i++ {
		h := choices[i]
		if side == tailEnd {
			h = choices[len(choices)-1-i]
		}
		slot := &barren[int(h.other)%len(barren)]
		if *slot == h.other+1 || !s.fits(ends, side, h) || s.onPath[h.other] {
			continue
		}
		if length >= s.longest {
			s.atCap = true
			return
		}
		closed := s.closed
		if s.take(*ends, side, h); s.closed == closed && math.IsNaN(h.amount) {
			*slot = h.other + 1
		}
		if s.steps == 0 && s.cut {
			return
		}
	}
}

// take searches on with h added at one end.
func (s *cycleSearch) take(ends [2]pathEnd, side int, h hop) {
	head, tail := &ends[headEnd], &ends[tailEnd]
	ends[side] = pathEnd{account: h.other, amount: h.amount}
	if side == headEnd {
		from := h.time + s.tick()
		if tail.choices = since(tail.choices, from); len(tail.choices) > 0 {
			head.choices = s.paid.between(h.other, from, tail.choices[len(tail.choices)-1].time)
		}
	} else {
		to := h.time - s.tick()
		if head.choices = until(head.choices, to); len(head.choices) > 0 {
			tail.choices = s.received.between(h.other, head.choices[0].time, to)
		}
	}
	s.path[side], s.onPath[h.other] = append(s.path[side], h.place), true
	s.grow(&ends)
	s.path[side], s.onPath[h.other] = s.path[side][:len(s.path[side])-1], false
}

// close reports the cycle that h completes.
func (s *cycleSearch) close(h hop) {
	s.closed++
	head, tail, last := s.path[headEnd], s.path[tailEnd], h
	if len(tail) > 0 {
		last = s.hop(tail[0], s.p.To)
	}
	// A cycle paid all at one time, with amounts that fit all the way round, is
	// found from each of its payments. It belongs to the one placed first.
	if last.time == s.root.time && s.follows(last.amount, s.root.amount) {
		earlier := func(place int32) bool { return place < s.root.place }
		if earlier(h.place) || slices.ContainsFunc(head, earlier) || slices.ContainsFunc(tail, earlier) {
			return
		}
	}
	if s.room--; s.room < 0 || !s.listing {
		return
	}
	cycle := slices.Concat(head, []int32{h.place}, tail)
	slices.Reverse(cycle[len(head)+1:])
	for i, place := range cycle {
		cycle[i] = s.rows[place]
	}
	s.cycles = append(s.cycles, cycle)
}
