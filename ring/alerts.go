package ring

import (
	"cmp"
	"math"
	"slices"

	"github.com/ringfinder/ringfinder/track"
)

// Escalated is the alert of a ring whose grade is higher than it ever was. New and Merged are alerts too, as are those of package track.
const Escalated = "escalated"

// Alert is a change since the previous run that matters.
type Alert struct {
	Kind         string
	Rank         int     // of the ring
	Value, Usual float64 // NaN where there is none
	Reason       string
}

func gradeOrder(grade string) int { return slices.Index([]string{Weak, Fair, Strong}, grade) }

// alert passes over weak rings, which are mostly honest and come and go, unless known fraud has reached them.
func (s *succession) alert() {
	for r := range s.Rings {
		ring := &s.Rings[r]
		add := func(kind string, value, usual float64, reason string) {
			s.Alerts = append(s.Alerts, Alert{kind, ring.Rank, value, usual, reason})
		}
		earlier, size := ring.Past[:len(ring.Past)-1], float64(len(ring.Members))
		switch {
		case ring.Verdict == Reopened && (len(earlier) == 0 || earlier[len(earlier)-1].Verdict != Reopened):
			add(Reopened, size, math.NaN(), ring.Reopened)
		case ring.Grade == Weak || ring.Verdict == Dismissed:
		case len(earlier) == 0 && ring.Change == "":
			add(New, size, math.NaN(), ring.Reason)
		case ring.Status == Merged:
			add(Merged, size, float64(earlier[len(earlier)-1].Size), ring.Change)
		case len(earlier) > 0 && ring.Verdict != Confirmed: // its members are known then, which is what lifts it
			was := s.previous.Rings[s.step.IDs[r]].Past
			best := slices.MaxFunc(was, func(a, b Sighting) int { return cmp.Or(gradeOrder(a.Grade)-gradeOrder(b.Grade), a.Run-b.Run) })
			if best.Grade != "" && gradeOrder(ring.Grade) > gradeOrder(best.Grade) {
				add(Escalated, ring.Score, best.Score, "It is now graded "+ring.Grade+", where it was "+best.Grade+".")
			}
		}
	}
	for _, a := range s.step.Alerts {
		ring := &s.Rings[a.Community]
		if contagion := a.Kind == track.Contagion; ring.Verdict != Dismissed && (contagion && ring.Verdict != Confirmed || !contagion && ring.Grade != Weak) {
			s.Alerts = append(s.Alerts, Alert{string(a.Kind), ring.Rank, a.Value, a.Usual, a.Reason})
		}
	}
	slices.SortStableFunc(s.Alerts, func(a, b Alert) int { return a.Rank - b.Rank })
}
