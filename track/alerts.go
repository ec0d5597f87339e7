package track

import (
	"cmp"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mathext"

	"github.com/ringfinder/ringfinder/internal/sorted"
	"github.com/ringfinder/ringfinder/internal/words"
)

// The kinds of alert.
const (
	Surge       Kind = "surge"       // half as many members again as usual, and ten more
	Influx      Kind = "influx"      // five or more members, and a twentieth, never seen before, beyond chance
	Tightening  Kind = "tightening"  // twice as tight as usual
	Contagion   Kind = "contagion"   // it had no known bad member, and gained two or merged with one that had some
	Reawakening Kind = "reawakening" // back after two or more steps away
)

// Alert is an early warning.
type Alert struct {
	Kind      Kind
	Community int // its place in the snapshot
	// Value is the members, new members, tightness, known members or missed steps; Usual is what was to be expected.
	Value, Usual float64
	Reason       string
}

// warn also reports, by community, whether what was usual for its track no longer holds.
func (m *matching) warn() (upset []bool) {
	upset = make([]bool, len(m.communities))
	for _, c := range m.order {
		add := func(kind Kind, value, usual float64, format string, values ...any) {
			m.Alerts = append(m.Alerts, Alert{kind, c, value, usual, fmt.Sprintf(format, values...)})
		}
		now, t := m.communities[c], m.heirOf[c]
		size := len(now.Members)
		if expected := now.FreshRate * float64(size); m.Steps > 0 && now.Fresh >= max(5, size/20) && chanceOfAtLeast(now.Fresh, size, now.FreshRate) < 0.01/float64(len(m.order)) {
			add(Influx, float64(now.Fresh), expected, "%s of its %s were never seen before, where %.1f would be expected.", words.Number(now.Fresh), words.Count(size, "member"), expected)
		}
		if t == nil {
			continue
		}
		var takenIn int
		if takenIn, upset[c] = m.otherTies(c); !upset[c] && len(t.Sizes) >= m.Sightings {
			// Each must also be above the last sighting, so that the same data never warns twice.
			if usual, own := sorted.Median(t.Sizes), float64(size-takenIn); own >= max(1.5*usual, usual+10) && size > len(t.Front) {
				add(Surge, float64(size), usual, "It has %s, against a usual %s.", words.Count(size, "member"), words.Number(int(usual+0.5)))
				upset[c] = true
			}
			if usual := sorted.Median(t.Tightnesses); size >= 5 && usual > 0 && now.Tightness >= 2*usual && now.Tightness > 1.001*t.Tightnesses[len(t.Tightnesses)-1] {
				add(Tightening, now.Tightness, usual, "For each member, its inner dealings are %.1f times their usual share of all dealings.", now.Tightness/usual)
				upset[c] = true
			}
		}
		if m.wasInfected(c) {
			add(Contagion, float64(now.Known), 0, "It now holds %s, among members that had none.", words.Count(now.Known, "known bad account"))
		}
		if t.Missed >= 2 {
			add(Reawakening, float64(t.Missed), 0, "It is back, with %s, after being missed %d times.", words.Count(size, "member"), t.Missed)
		}
	}
	slices.SortStableFunc(m.Alerts, func(a, b Alert) int { return cmp.Compare(m.IDs[a.Community], m.IDs[b.Community]) })
	return upset
}

// otherTies looks at the links of an heir and its front besides their own. A small front that was taken in upsets nothing, but its members are no recruits.
func (m *matching) otherTies(c int) (takenIn int, upset bool) {
	t, firm, count := m.heirOf[c], 0, 0
	for _, l := range slices.Concat(m.into[c], m.from[t]) {
		if l.track == t && l.community == c {
			upset = !l.firm
			continue
		}
		if count++; l.firm {
			firm++
		} else if l.community == c {
			takenIn += l.shared
		}
	}
	return takenIn, firm > 0 || upset && count > 0
}

func (m *matching) wasInfected(c int) bool {
	t, known := m.heirOf[c], m.communities[c].Known
	clean, tainted := t.Known == 0, t.Known > 0
	for _, l := range m.into[c] {
		if _, lives := m.heirs[l.track]; !lives && m.from[l.track][0].community == c {
			clean, tainted = clean || l.track.Known == 0, tainted || l.track.Known > 0
		}
	}
	return clean && (known >= 2 || tainted && known > 0)
}

// chanceOfAtLeast is the upper tail of the binomial distribution, for k from 1 to n.
func chanceOfAtLeast(k, n int, p float64) float64 {
	return mathext.RegIncBeta(float64(k), float64(n-k+1), max(0, min(1, p)))
}
