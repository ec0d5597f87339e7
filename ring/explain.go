package ring

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/ids"
	"github.com/ringfinder/ringfinder/internal/radix"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/link"
	"github.com/ringfinder/ringfinder/table"
)

// dossier gathers the evidence against one ring.
type dossier struct {
	*link.Evidence
	*candidate
	ring     *Ring
	memberOf []int32 // by account: its place in its own ring
	valueOf  map[valueKey]*Value
}

func explain(ctx context.Context, e *link.Evidence, candidates []*candidate, ringOf graph.Partition, known *suspicion) ([]Ring, error) {
	overlaps, err := findOverlaps(ctx, e, ringOf)
	if err != nil {
		return nil, err
	}
	ledger, err := newLedger(ctx, e, ringOf, len(candidates))
	if err != nil {
		return nil, err
	}
	rings, members, memberOf := make([]Ring, len(candidates)), radix.Group(ringOf, len(candidates)), work.Large[int32](len(ringOf))
	err = work.Ranges(ctx, len(rings), 8, func(_, lo, hi int) {
		for r := lo; r < hi; r++ {
			rings[r] = Ring{Rank: r + 1, Score: math.Round(100*candidates[r].score) / 100}
			d := dossier{Evidence: e, candidate: candidates[r], ring: &rings[r], memberOf: memberOf}
			d.listMembers(members.Of(r), known)
			d.listValues(overlaps[r])
			ledger.trace(&d, r)
			d.explainMembers()
			d.findWeakest()
			d.summarise()
		}
	})
	if err != nil {
		return nil, err
	}
	nameRings(rings)
	return rings, nil
}

// nameRings names each ring after its oldest member, the one least likely to change.
func nameRings(rings []Ring) {
	taken := make(map[uint32]bool, len(rings))
	for r := range rings {
		name := uint32(xxhash.Sum64String(rings[r].Members[0].ID))
		for taken[name] {
			name++
		}
		taken[name], rings[r].ID = true, fmt.Sprintf("R%08x", name)
	}
}

func (d *dossier) listMembers(accounts []int32, known *suspicion) {
	slices.SortFunc(accounts, func(a, b int32) int {
		return cmp.Or(cmp.Compare(d.Opened[a], d.Opened[b]), ids.Compare(d.Accounts.Bytes(a), d.Accounts.Bytes(b)))
	})
	d.ring.Members = make([]Member, len(accounts))
	for m, a := range accounts {
		id := d.Accounts.At(a)
		d.memberOf[a] = int32(m)
		d.ring.Members[m] = Member{Account: a, ID: id, Label: d.Mask(id), Role: Fringe, Known: known.isKnown(a), Opened: d.Opened[a], LinkedTo: -1}
		if known.isKnown(a) {
			d.ring.Known++
		}
	}
}

// listValues leaves out public values on which two members merely happen to meet.
func (d *dossier) listValues(overlaps []overlap) {
	links := map[valueKey]int{}
	for _, l := range d.tree {
		links[valueKey{l.Field, l.Value}]++
	}
	overlaps = slices.DeleteFunc(overlaps, func(o overlap) bool {
		return links[o.valueKey] == 0 && 4*o.inside < len(d.Shared[o.field].Holders(o.value)) && 2*o.inside <= len(d.ring.Members)
	})
	slices.SortStableFunc(overlaps, func(a, b overlap) int {
		return cmp.Or(cmp.Compare(links[b.valueKey], links[a.valueKey]), cmp.Compare(b.inside, a.inside))
	})
	d.ring.Values, d.valueOf = make([]Value, len(overlaps)), make(map[valueKey]*Value, len(overlaps))
	for i, o := range overlaps {
		s := d.Shared[o.field]
		d.ring.Values[i] = Value{Field: s.Field.Name, Kind: s.Field.Kind, Text: s.Show(o.value),
			Outside: len(s.Holders(o.value)) - o.inside, Links: links[o.valueKey], Uses: make([]Use, 0, o.inside)}
		d.valueOf[o.valueKey] = &d.ring.Values[i]
	}
}

func (d *dossier) explainMembers() {
	members := d.ring.Members
	for _, l := range d.tree { // strongest first
		l.A, l.B = d.accounts[l.A], d.accounts[l.B]
		for _, a := range [2]int32{l.A, l.B} {
			if m := &members[d.memberOf[a]]; m.LinkedTo < 0 {
				m.LinkedTo, m.Strength, m.Reason = int(d.memberOf[l.Other(a)]), strength(l), describeLink(d.Evidence, l, a)
				if l.Weight > ordinary {
					m.Role = Core
				}
			}
		}
	}
	for i := range d.ring.Values {
		v := &d.ring.Values[i]
		for _, use := range v.Uses {
			if m := &members[use.Member]; m.Reason == "" && len(v.Uses) >= max(Smallest, v.Outside) {
				m.Reason = describeHolding(v)
			}
		}
		oldest, newest := members[v.Uses[0].Member], members[v.Uses[len(v.Uses)-1].Member]
		if v.Expected = math.NaN(); newest.Opened != table.NoTime {
			v.Expected = float64(len(v.Uses)+v.Outside) * d.OpenedShare(oldest.Account, newest.Account)
		}
	}
}

func strength(l link.Link) float64 { return math.Round(10*float64(l.Weight)) / 10 }

func (d *dossier) findWeakest() {
	last := len(d.tree) - 1
	sets := graph.NewSets(len(d.accounts))
	for _, l := range d.tree[:last] {
		sets.Join(l.A, l.B)
	}
	l := d.tree[last]
	d.ring.Weakest = Weakest{int(d.memberOf[d.accounts[l.A]]), int(d.memberOf[d.accounts[l.B]]), strength(l), int(slices.Min(sets.Partition().Sizes()))}
}
