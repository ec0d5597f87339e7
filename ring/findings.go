package ring

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ringfinder/ringfinder/internal/words"
	"github.com/ringfinder/ringfinder/link"
)

// tellingParts leaves out patterns that only repeat a weightier one.
func (d *dossier) tellingParts() []part {
	return slices.DeleteFunc(slices.Clone(d.parts), func(p part) bool { return p.repeats && (d.leading == nil || p.Pattern != d.leading.Pattern) })
}

func (d *dossier) listFindings(parts []part) {
	const mostPatterns = 8
	r := d.ring
	for _, p := range parts[:min(mostPatterns, len(parts))] {
		r.Findings = append(r.Findings, words.Count(len(p.Members), "account")+" "+describeDeed(d.Evidence, p.Pattern)+".")
	}
	if s := r.Subspace; s.Attributes != nil {
		who := words.Number(s.Members) + " of the " + words.Number(len(r.Members))
		if s.Members == len(r.Members) {
			who = "All " + words.Number(s.Members)
		}
		r.Findings = append(r.Findings, fmt.Sprintf("%s have the same %s, a combination that %s of other accounts have.", who, words.List(s.Attributes), fewOrPercent(s.Share)))
	}
	for _, alike := range r.Alike {
		r.Findings = append(r.Findings, fmt.Sprintf("%s of the %s have %s %s, against %s of other accounts.",
			words.Number(len(alike.Members)), words.Number(len(r.Members)), alike.Attribute, alike.Value, fewOrPercent(alike.Share)))
	}
	counts := map[string]int{}
	for _, m := range r.Members {
		for _, s := range m.Signals {
			counts[s.Field]++
		}
	}
	for _, field := range slices.Sorted(maps.Keys(counts)) {
		deed := "used unusually many different values in " + field
		if field == "" {
			deed = "bought or paid within minutes of opening"
		}
		r.Findings = append(r.Findings, words.Number(counts[field])+" of them "+deed+".")
	}
}

func fewOrPercent(share float64) string {
	return strings.Replace(words.Percent(share), "<", "under ", 1)
}

func (d *dossier) listClues() {
	r := d.ring
	found := map[link.Clue]bool{link.Sweep: r.Clues != nil, link.Attributes: r.Alike != nil,
		link.Signals: slices.ContainsFunc(r.Members, func(m Member) bool { return m.Signals != nil })}
	for _, p := range d.parts {
		found[p.Clue] = true
	}
	for _, l := range slices.Concat(d.tree, d.loose) {
		switch {
		case l.Field == link.Transfer:
			found[link.Dealings] = true
		case l.Field >= 0 && d.Shared[l.Field].Field.Near != "":
			found[link.NearValues] = true
		case l.Field >= 0:
			found[link.SharedValues] = true
		}
	}
	r.Clues = slices.DeleteFunc(link.AllClues(), func(c link.Clue) bool { return !found[c] || !d.Evidence.Clues.Has(c) })
}
