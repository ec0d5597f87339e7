package ring

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/ringfinder/ringfinder/event"
	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/ids"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/link"
	"github.com/ringfinder/ringfinder/pattern"
	"github.com/ringfinder/ringfinder/table"
)

// dossier gathers the evidence against one ring.
type dossier struct {
	*judge
	*candidate
	ring     *Ring
	ringOf   graph.Partition
	memberOf []int32           // by account: its place in its own ring
	loose    []link.Link       // between accounts
	stolen   []pattern.Payment // what the victims paid in
	trail    []pattern.Payment
	leading  *part                // the pattern that names the ring, if links do not
	deeds    map[pattern.Row]bool // the rows of its trail and its waves
	valueOf  map[valueKey]*Value
}

func (j *judge) explain(ctx context.Context, candidates []*candidate, ringOf graph.Partition, g *grouping) ([]Ring, error) {
	ledger, err := newLedger(ctx, j.Evidence, ringOf, len(candidates))
	if err != nil {
		return nil, err
	}
	rings, loose, memberOf := make([]Ring, len(candidates)), make([][]link.Link, len(candidates)), work.Large[int32](len(ringOf))
	for _, l := range g.loose {
		if r := ringOf[l.A]; r != graph.Unassigned && r == ringOf[l.B] {
			loose[r] = append(loose[r], l)
		}
	}
	owners := make([][]cardOwner, len(rings))
	for _, owner := range g.owners {
		if r := ringOf[owner.thief]; r != graph.Unassigned {
			owners[r] = append(owners[r], owner)
		}
	}
	for _, a := range g.swept {
		if r := ringOf[a]; r != graph.Unassigned {
			rings[r].Clues = link.Clues{link.Sweep}
		}
	}
	err = work.Ranges(ctx, len(rings), 8, func(_, lo, hi int) {
		for r := lo; r < hi; r++ {
			rings[r].Rank, rings[r].Score = r+1, math.Round(100*candidates[r].score)/100
			d := dossier{judge: j, candidate: candidates[r], ring: &rings[r], ringOf: ringOf, memberOf: memberOf, loose: loose[r]}
			d.chooseLeading()
			d.listMembers()
			d.listValues()
			d.castRoles()
			d.listTrail()
			d.listWaves()
			d.listLikenesses()
			ledger.trace(&d, r)
			d.dateValues()
			d.listCardOwners(owners[r])
			d.explainBonds()
			d.findCollector()
			d.nameParties()
			d.summarise()
		}
	})
	if err != nil {
		return nil, err
	}
	return rings, nil
}

// member is an account's place in the ring, or -1.
func (d *dossier) member(account int32) int {
	if int(d.ringOf[account]) != d.ring.Rank-1 {
		return -1
	}
	return int(d.memberOf[account])
}

func cite(t *event.Table, row int) Row {
	file, line := t.Origin(row)
	return Row{file, line}
}

func (d *dossier) listMembers() {
	byAge := slices.SortedFunc(slices.Values(d.accounts), func(a, b int32) int {
		return cmp.Or(cmp.Compare(d.Opened[a], d.Opened[b]), ids.Compare(d.Accounts.Bytes(a), d.Accounts.Bytes(b)))
	})
	d.ring.Members = make([]Member, len(byAge))
	for m, a := range byAge {
		id := d.Accounts.At(a)
		d.memberOf[a] = int32(m)
		member := Member{Account: a, ID: id, Label: d.Mask(id), Role: Fringe, Known: d.known.isKnown(a), Opened: d.Opened[a], LinkedTo: -1}
		for _, s := range d.signals.Append(nil, a) {
			signal := Signal{Text: describeSignal(d.Evidence, s)}
			if s.Field != nil {
				signal.Field = s.Field.Field.Name
			}
			member.Signals = append(member.Signals, signal)
		}
		if d.ring.Members[m] = member; member.Known {
			d.ring.Known++
		}
	}
}

// listValues leaves out public values on which two members merely happen to meet,
// and near values that only repeat an equal one.
func (d *dossier) listValues() {
	links := map[valueKey]int{}
	for _, l := range slices.Concat(d.tree, d.loose) {
		links[valueKey{l.Field, l.Value}]++
	}
	for _, p := range d.parts {
		if p.Field != nil {
			key := valueKey{int8(slices.Index(d.Shared, p.Field)), p.Value}
			links[key] = max(links[key], len(p.Members)-1)
		}
	}
	overlaps := slices.DeleteFunc(d.overlaps, func(o overlap) bool {
		s := d.Shared[o.field]
		if s.Field.Near != "" {
			return links[o.valueKey] == 0 && (o.inside < Smallest || 2*o.inside <= len(s.Holders(o.value)) || !s.IsVaried(o.value))
		}
		return links[o.valueKey] == 0 && 4*o.inside < len(s.Holders(o.value)) && 2*o.inside <= len(d.ring.Members)
	})
	slices.SortStableFunc(overlaps, func(a, b overlap) int {
		return cmp.Or(cmp.Compare(links[b.valueKey], links[a.valueKey]), cmp.Compare(b.inside, a.inside))
	})
	d.ring.Values, d.valueOf = make([]Value, len(overlaps)), make(map[valueKey]*Value, len(overlaps))
	for i, o := range overlaps {
		s := d.Shared[o.field]
		d.ring.Values[i] = Value{Field: s.Field.Name, Kind: s.Field.Kind, Near: s.Field.Near, Text: s.Show(o.value),
			Outside: len(s.Holders(o.value)) - o.inside, Links: links[o.valueKey], Uses: make([]Use, 0, o.inside)}
		d.valueOf[o.valueKey] = &d.ring.Values[i]
	}
}

func (d *dossier) dateValues() {
	for i := range d.ring.Values {
		v := &d.ring.Values[i]
		oldest, newest := d.ring.Members[v.Uses[0].Member], d.ring.Members[v.Uses[len(v.Uses)-1].Member]
		if v.Expected = math.NaN(); newest.Opened != table.NoTime {
			v.Expected = float64(len(v.Uses)+v.Outside) * d.OpenedShare(oldest.Account, newest.Account)
		}
	}
}

func (d *dossier) listLikenesses() {
	majorities := d.majorities(d.accounts)
	subspace := d.subspaceOf(d.accounts, majorities)
	d.ring.Subspace = Subspace{Members: subspace.holders, Share: subspace.share}
	for _, s := range majorities {
		if slices.Contains(subspace.values, s) {
			d.ring.Subspace.Attributes = append(d.ring.Subspace.Attributes, s.Name)
		} else if s.surprise < leastSameness {
			continue
		}
		alike := Likeness{Attribute: s.Name, Value: s.Show(s.value), Share: s.share}
		for m, member := range d.ring.Members {
			if s.Of[member.Account] == s.value {
				t, row := s.Source(member.Account)
				alike.Members = append(alike.Members, Act{m, t.TimeAt(int(row)), cite(t, int(row))})
			}
		}
		d.ring.Alike = append(d.ring.Alike, alike)
	}
	slices.Sort(d.ring.Subspace.Attributes)
}
