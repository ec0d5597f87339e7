package generate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/work"
)

// Layout is how the nodes of LFR and AGM fall into communities.
type Layout struct {
	Nodes            int
	MinSize, MaxSize int     // of a community
	SizeExponent     float64 // higher gives more small communities
	Overlapping      int     // nodes in several communities
	Memberships      int     // communities of each such node
}

const maxMemberships, maxSeats = 100, 100_000_000

// seats is the sum of the communities' sizes when no node is left out.
func (l Layout) seats() int { return l.Nodes + l.Overlapping*(l.Memberships-1) }

func (l Layout) validateNodes() error {
	err := cmp.Or(inRange("nodes", l.Nodes, 2, MaxNodes), inRange("overlapping", l.Overlapping, 0, l.Nodes),
		inRange("memberships", l.Memberships, 2, maxMemberships))
	if err == nil && l.seats() > maxSeats {
		return fmt.Errorf("that is %d memberships in all, and the limit is %d; lower --overlapping or --memberships", l.seats(), maxSeats)
	}
	return err
}

func (l Layout) validateSizes() error {
	return cmp.Or(l.validateNodes(), inRange("min-size", l.MinSize, 1, l.Nodes), inRange("max-size", l.MaxSize, l.MinSize, l.Nodes),
		inRange("size-exponent", l.SizeExponent, 0, maxExponent))
}

// counts bounds the number of communities that hold all the nodes.
func (l Layout) counts() (fewest, most int) {
	fewest = work.Pieces(l.seats(), l.MaxSize)
	if l.Overlapping > 0 {
		fewest = max(fewest, l.Memberships)
	}
	return fewest, l.seats() / l.MinSize
}

// validateFull checks a layout that is to leave no node out.
func (l Layout) validateFull() error {
	if err := l.validateSizes(); err != nil {
		return err
	}
	if fewest, most := l.counts(); fewest > most {
		return fmt.Errorf("%d memberships cannot be split into %d or more communities of %d to %d nodes; lower --min-size, or change --nodes or --overlapping",
			l.seats(), fewest, l.MinSize, l.MaxSize)
	}
	return nil
}

// drawSizes draws communities until they hold all the nodes.
func (l Layout) drawSizes(random *work.Random) (sizes []int) {
	law := newPowerLaw(l.MinSize, l.MaxSize, l.SizeExponent)
	fewest, most := l.counts()
	for total := 0; len(sizes) < fewest || total < l.seats() && len(sizes) < most; {
		sizes = append(sizes, law.draw(random))
		total += sizes[len(sizes)-1]
	}
	l.resize(sizes, l.seats(), random)
	return sizes
}

// resize brings the sum of the sizes to total, a node at a time and within their bounds, which must allow it.
func (l Layout) resize(sizes []int, total int, random *work.Random) {
	open := work.Sequence(len(sizes))
	for missing := total - sum(sizes); missing != 0; {
		at, step := random.Below(len(open)), cmp.Compare(missing, 0)
		if size := sizes[open[at]] + step; size >= l.MinSize && size <= l.MaxSize {
			sizes[open[at]], missing = size, missing-step
		} else {
			open[at], open = open[len(open)-1], open[:len(open)-1]
		}
	}
}

// seating says who is in which community. A seat is one node's place in one
// community. The overlapping nodes come first; nodes past the last seat are in none.
type seating struct {
	Layout
	sizes     []int
	community []int32 // of each seat
}

var errTooFewCommunities = errors.New("there are too few communities to give each overlapping node different ones; " +
	"lower --memberships or --overlapping, or make the communities smaller")

// seat fills communities of the given sizes at random.
func (l Layout) seat(ctx context.Context, sizes []int, random *work.Random) (*seating, error) {
	s := &seating{l, sizes, work.Large[int32](sum(sizes))[:0]}
	for c, size := range sizes {
		for range size {
			s.community = append(s.community, int32(c))
		}
	}
	random.Shuffle(s.community)
	// A node that got one community twice trades the second seat. No trade makes a new repeat.
	const patience = 100_000
	for seat := range int32(l.Overlapping * l.Memberships) {
		if seat%4096 == 0 && ctx.Err() != nil {
			return nil, ctx.Err()
		}
		u := s.holder(seat)
		for tries := 0; slices.Contains(s.community[s.firstSeat(u):seat], s.community[seat]); tries++ {
			if tries == patience {
				return nil, errTooFewCommunities
			}
			other := int32(random.Below(len(s.community)))
			if a, b := s.community[seat], s.community[other]; !slices.Contains(s.of(u), b) && !slices.Contains(s.of(s.holder(other)), a) {
				s.community[seat], s.community[other] = b, a
			}
		}
	}
	return s, nil
}

func (s *seating) firstSeat(u int32) int32 {
	return u + min(u, int32(s.Overlapping))*int32(s.Memberships-1)
}

func (s *seating) holder(seat int32) int32 {
	if int(seat) < s.Overlapping*s.Memberships {
		return seat / int32(s.Memberships)
	}
	return seat - int32(s.Overlapping*(s.Memberships-1))
}

// of returns the communities of a node that has a seat.
func (s *seating) of(u int32) []int32 { return s.community[s.firstSeat(u):s.firstSeat(u+1)] }

func (s *seating) cover() *graph.Cover {
	holders := work.Sequence(len(s.community))
	for seat := range holders {
		holders[seat] = s.holder(int32(seat))
	}
	return graph.NewCover(s.Nodes, len(s.sizes), holders, s.community)
}

func (l Layout) asked() asked {
	return asked{nodes: exactly(l.Nodes), maxDegree: anything, communities: anything,
		sizes: fromTo(l.MinSize, l.MaxSize), overlapping: exactly(l.Overlapping)}
}
