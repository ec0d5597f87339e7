package ring

import (
	"cmp"
	"math"
	"slices"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/link"
	"github.com/ringfinder/ringfinder/pattern"
)

// sameSitting is the Field of a loose link between two groups that were opened at the same time.
const sameSitting = link.Transfer - 1

// bond is whatever holds two members together: a link, or their parts in a pattern.
type bond struct {
	link.Link
	pattern *pattern.Pattern
}

// bonds lists them, strongest first.
func (d *dossier) bonds() (bonds []bond) {
	for _, l := range d.tree {
		l.A, l.B = d.accounts[l.A], d.accounts[l.B]
		bonds = append(bonds, bond{l, nil})
	}
	for _, p := range d.parts {
		add := func(a, b int32, strength float64) {
			if a != b && d.member(a) >= 0 && d.member(b) >= 0 {
				bonds = append(bonds, bond{link.Link{A: a, B: b, Weight: float32(max(strength, link.Weakest))}, p.Pattern})
			}
		}
		// A member's own partner may have gone to another ring, so any member of the pattern will do.
		anchor := p.Members[slices.IndexFunc(p.Members, func(m pattern.Member) bool { return d.member(m.Account) >= 0 })]
		for _, m := range p.Members {
			add(m.Account, m.With, m.Strength)
		}
		for _, x := range p.Payments {
			add(x.From, x.To, p.Strength)
		}
		for _, m := range p.Members {
			add(m.Account, anchor.Account, min(m.Strength, anchor.Strength, p.Strength))
		}
	}
	for _, l := range d.loose {
		bonds = append(bonds, bond{l, nil})
	}
	slices.SortStableFunc(bonds, func(x, y bond) int { return cmp.Compare(y.Weight, x.Weight) })
	return bonds
}

// explainBonds gives each member its strongest bond, and the ring the weakest that it needs.
func (d *dossier) explainBonds() {
	members := d.ring.Members
	sets, needed := graph.NewSets(len(members)), []bond(nil)
	for _, b := range d.bonds() {
		if sets.Join(d.memberOf[b.A], d.memberOf[b.B]) {
			needed = append(needed, b)
		}
		for _, a := range [2]int32{b.A, b.B} {
			if m := &members[d.memberOf[a]]; m.LinkedTo < 0 {
				m.LinkedTo, m.Strength, m.Reason = d.member(b.Other(a)), b.strength(), d.describeBond(b, a)
				if m.Role == Fringe && b.Weight > ordinary {
					m.Role = Core
				}
			}
		}
	}
	for i := range members {
		if members[i].LinkedTo < 0 {
			members[i].Reason = "Was tied to the ring through an account that is set apart as a bystander."
		}
		for _, s := range members[i].Signals {
			members[i].Reason += " " + s.Text
		}
	}
	if len(needed) == 0 {
		return
	}
	weakest, sets := needed[len(needed)-1], graph.NewSets(len(members))
	for _, b := range needed[:len(needed)-1] {
		sets.Join(d.memberOf[b.A], d.memberOf[b.B])
	}
	sides := sets.Partition()
	a, b, sizes := weakest.A, weakest.B, sides.Sizes()
	if sizes[sides[d.memberOf[a]]] > sizes[sides[d.memberOf[b]]] {
		a, b = b, a
	}
	d.ring.Weakest = Weakest{d.member(a), d.member(b), weakest.strength(), d.describeBond(weakest, a), int(sizes[sides[d.memberOf[a]]])}
}

func (b bond) strength() float64 { return math.Round(10*float64(b.Weight)) / 10 }

func (d *dossier) describeBond(b bond, account int32) string {
	if b.pattern != nil {
		return describePart(d.Evidence, b.pattern, account)
	}
	return describeLink(d.Evidence, b.Link, account)
}
