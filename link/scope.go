package link

import (
	"context"
	"math"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/radix"
	"github.com/ringfinder/ringfinder/internal/work"
)

// Component is a connected part of the evidence, which can be mined on its own.
type Component struct {
	Accounts []int32 // sorted
	Links    []Link  // between places in Accounts, sorted by A and B
}

// Scope cuts the evidence into connected components and keeps those that have
// at least the given number of accounts, in the order of their first accounts.
func (e *Evidence) Scope(ctx context.Context, least int) ([]Component, error) {
	sets := graph.NewSets(e.Accounts.Len())
	err := work.Ranges(ctx, len(e.Links), 1<<15, func(_, lo, hi int) {
		for _, l := range e.Links[lo:hi] {
			sets.Join(l.A, l.B)
		}
	})
	if err != nil {
		return nil, err
	}
	return e.Split(ctx, sets.Partition().Prune(least))
}

// Split returns each group of a partition with the links inside it. Groups need not be connected.
func (e *Evidence) Split(ctx context.Context, p graph.Partition) ([]Component, error) {
	count := p.Count()
	groupOfLink := work.Filled(len(e.Links), graph.Unassigned)
	for i, l := range e.Links {
		if p[l.A] == p[l.B] {
			groupOfLink[i] = p[l.A]
		}
	}
	accounts, links := radix.Group(p, count), radix.Group(groupOfLink, count)
	components, place, all := make([]Component, count), work.Large[int32](len(p)), work.Large[Link](len(links.Items))
	err := work.Ranges(ctx, count, 256, func(_, lo, hi int) {
		for c := lo; c < hi; c++ {
			components[c] = Component{accounts.Of(c), all[links.Start[c]:links.Start[c+1]]}
			for at, a := range accounts.Of(c) {
				place[a] = int32(at)
			}
			for at, i := range links.Of(c) {
				l := e.Links[i]
				l.A, l.B = place[l.A], place[l.B]
				components[c].Links[at] = l
			}
		}
	})
	return components, err
}

// Forest returns a maximum spanning forest of the component, strongest link first.
func (c Component) Forest() []Link {
	keys, order := make([]uint64, len(c.Links)), make([]int32, len(c.Links))
	for i, l := range c.Links {
		keys[i], order[i] = l.strongestFirst(), int32(i)
	}
	radix.Sort(keys, order)
	sets, forest := graph.NewSets(len(c.Accounts)), make([]Link, 0, len(c.Accounts))
	for _, i := range order {
		if l := c.Links[i]; sets.Join(l.A, l.B) {
			forest = append(forest, l)
		}
	}
	return forest
}

// strongestFirst is a sort key: the bits of a positive float are in its order.
func (l Link) strongestFirst() uint64 { return uint64(^math.Float32bits(l.Weight)) }
