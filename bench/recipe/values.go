package recipe

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/ringfinder/ringfinder/table"
)

const mostOnSmallValue = 8

// linkSmallValues links every pair on a value of few accounts, by the rarity of the
// set of fields that the pair shares and by how close together the two were opened.
func (s *survey) linkSmallValues() {
	type sharing struct {
		pattern uint64 // a bit for each field
		fewest  int    // accounts on the pair's best value
	}
	pairs := map[pair]sharing{}
	for f, values := range s.identities {
		for _, uses := range values {
			for i := 1; i < len(uses) && len(uses) <= mostOnSmallValue; i++ {
				for _, other := range uses[:i] {
					p := pairOf(uses[i].account, other.account)
					old := pairs[p]
					pairs[p] = sharing{old.pattern | 1<<f, min(len(uses), cmp.Or(old.fewest, len(uses)))}
				}
			}
		}
	}
	showing := map[uint64]map[int32]bool{}
	for p, shared := range pairs {
		if showing[shared.pattern] == nil {
			showing[shared.pattern] = map[int32]bool{}
		}
		showing[shared.pattern][p.a], showing[shared.pattern][p.b] = true, true
	}
	for p, shared := range pairs {
		timing := -math.Log(float64(shared.fewest-1) * s.closeness(p))
		if bits.OnesCount64(shared.pattern) > 1 { // a household may well join together
			timing = min(timing, 0)
		}
		s.link(p, timing-math.Log(max(float64(len(showing[shared.pattern]))/float64(s.accounts), 0.001)))
	}
}

// linkBusyValues links the neighbours in each run of five accounts, by opening, on a value of many.
func (s *survey) linkBusyValues() {
	const run = 5
	for _, values := range s.identities {
		var rows, crowded float64
		for _, uses := range values {
			if rows += float64(len(uses)); len(uses) >= run {
				crowded += float64(len(uses))
			}
		}
		for _, uses := range values {
			if len(uses) <= mostOnSmallValue {
				continue
			}
			slices.SortStableFunc(uses, func(x, y use) int { return cmp.Compare(s.born[x.account], s.born[y.account]) })
			for i := run - 1; i < len(uses); i++ {
				expected := float64(len(uses)-1) * s.births.share(s.born[uses[i-run+1].account], s.born[uses[i].account])
				w := -math.Log(crowded/rows) - math.Log(expected/(run-1))
				for j := i - run + 1; j < i; j++ {
					s.link(pairOf(uses[j].account, uses[j+1].account), w)
				}
			}
		}
	}
}

// linkLockstep links accounts that come within ten places of each other on two targets or more.
func (s *survey) linkLockstep() {
	const reach = 10
	rows, degree := 0.0, make([]float64, s.accounts)
	targets := slices.Concat(s.targets...)
	for _, uses := range targets {
		for _, u := range uses {
			rows++
			degree[u.account]++
		}
	}
	meetings := make([][]link, s.accounts) // by the pair's first account, to keep the sorts small
	for _, uses := range targets {
		uses = slices.DeleteFunc(slices.Clone(uses), func(u use) bool { return u.time == table.NoTime })
		slices.SortStableFunc(uses, func(x, y use) int { return cmp.Compare(x.time, y.time) })
		for i, u := range uses {
			for k := 1; k <= reach && i+k < len(uses); k++ {
				if p := pairOf(u.account, uses[i+k].account); degree[p.a] > 1 && degree[p.b] > 1 {
					meetings[p.a] = append(meetings[p.a], link{p, math.Log(rows / (2 * float64(k) * degree[p.a] * degree[p.b]))})
				}
			}
		}
	}
	for _, met := range meetings {
		slices.SortFunc(met, func(x, y link) int { return cmp.Or(cmp.Compare(x.b, y.b), cmp.Compare(x.w, y.w)) })
		sum := 0.0
		for i, m := range met {
			if sum += m.w; i+1 < len(met) && met[i+1].b == m.b {
				continue
			}
			if i > 0 && met[i-1].b == m.b {
				s.link(m.pair, sum-math.Log(float64(s.accounts)))
			}
			sum = 0
		}
	}
}
