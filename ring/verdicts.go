package ring

import (
	"cmp"
	"slices"

	"github.com/ringfinder/ringfinder/internal/words"
)

// Where a ring stands with those who review it.
const (
	Open      = "open"
	Confirmed = "confirmed"
	Dismissed = "dismissed"
	Reopened  = "reopened" // it was dismissed, and has changed materially since
)

// Seen is a ring as it was at some time, as far as a verdict depends on that. Its JSON is stored with verdicts.
type Seen struct {
	Ring    string   `json:"ring"`
	Members []string `json:"members"`
	Grade   string   `json:"grade"`
	Score   float64  `json:"score"`
	Known   int      `json:"known"`
}

// Verdict is a decision on a whole ring.
type Verdict struct {
	Seen
	Confirmed bool // or else dismissed
}

// Verdicts finds the verdict that holds for a ring.
type Verdicts struct {
	all      []Verdict
	byRing   map[string]int
	byMember map[string][]int
}

// NewVerdicts takes the latest verdict on each ring, the oldest first.
func NewVerdicts(all []Verdict) *Verdicts {
	v := &Verdicts{all, map[string]int{}, map[string][]int{}}
	for i, verdict := range all {
		v.byRing[verdict.Ring] = i
		for _, member := range verdict.Members {
			v.byMember[member] = append(v.byMember[member], i)
		}
	}
	return v
}

// holding is the verdict on a ring, or nil, and how many of its members that was about. A verdict follows the ring's id. It also
// holds for a ring that has none of its own, if that is mostly of the accounts that were judged, as the part of a split is.
func (v *Verdicts) holding(now Seen) (_ *Verdict, judged int) {
	if v == nil || len(v.all) == 0 {
		return nil, 0
	}
	shared, best := map[int]int{}, -1
	for _, member := range now.Members {
		for _, i := range v.byMember[member] {
			if shared[i]++; best < 0 || cmp.Or(shared[i]-shared[best], i-best) > 0 {
				best = i
			}
		}
	}
	if own, has := v.byRing[now.Ring]; has && shared[own] > 0 {
		best = own
	} else if best < 0 || 2*shared[best] <= len(now.Members) {
		return nil, 0
	}
	return &v.all[best], shared[best]
}

// Deciding is the id of the ring whose verdict holds for this one, or "".
func (v *Verdicts) Deciding(now Seen) string {
	if then, _ := v.holding(now); then != nil {
		return then.Ring
	}
	return ""
}

// Standing says where a ring stands, and for one that is Reopened why.
func (v *Verdicts) Standing(now Seen) (standing, why string) {
	then, judged := v.holding(now)
	if then == nil {
		return Open, ""
	}
	joined := len(now.Members) - judged
	switch {
	case then.Confirmed:
		return Confirmed, ""
	case joined >= max(2, min(10, len(then.Members)/4)):
		return Reopened, words.Count(joined, "member") + " joined since it was dismissed."
	case now.Known > then.Known:
		return Reopened, "More of its members are known to be bad than when it was dismissed."
	case gradeOrder(now.Grade) > gradeOrder(then.Grade) && now.Score >= 1.5*then.Score:
		return Reopened, "It is graded " + now.Grade + ", and was " + then.Grade + " when it was dismissed."
	}
	return Dismissed, ""
}

// heed sets each ring's standing, and gives the dismissed the last ranks. The rings stay where they are for now.
func (q *Queue) heed(verdicts *Verdicts) {
	var standing, dismissed []*Ring
	for i := range q.Rings {
		r := &q.Rings[i]
		r.Verdict, r.Reopened = verdicts.Standing(Seen{r.ID, r.memberIDs(), r.Grade, r.Score, r.Known})
		if r.Verdict == Dismissed {
			dismissed = append(dismissed, r)
		} else {
			standing = append(standing, r)
		}
	}
	for i, r := range slices.Concat(standing, dismissed) {
		r.Rank = i + 1
	}
}

func (r *Ring) memberIDs() []string {
	members := make([]string, len(r.Members))
	for i, m := range r.Members {
		members[i] = m.ID
	}
	return members
}
