package ring

import (
	"math"

	"github.com/ringfinder/ringfinder/event"
	"github.com/ringfinder/ringfinder/link"
)

// The constants of the score; docs/method.md explains them.
const (
	strongest = 7.5           // no link counts for more
	ordinary  = link.Ordinary // a link through a possession counts by what it has above this
	// One value has one cause, however many accounts hold it: a tie of k links
	// counts k^tieGrowth times its mean link.
	tieGrowth = 0.6

	// Places and transfers make up one tie between them, with a lower bar and less
	// weight, because an intake or a circle of friends brings many at once.
	ordinaryContext = 3
	contextWeight   = 0.55

	largestFamily = 7
)

func capped(l link.Link) float64 { return min(float64(l.Weight), strongest) }

// ties is what a group's links are worth.
type ties struct {
	context  float64 // places and transfers
	alike    float64 // runs and series of numbers, which firms hand out too
	owned    float64 // cards, devices and the like
	personal float64 // a device, phone or mailbox with more members than a family has; no workplace explains that
}

// weighTies adds up the ties of the group's tree. Separate values are separate
// evidence, so five cards passed round outweigh one company card.
func (c *candidate) weighTies(e *link.Evidence) (worth ties) {
	type tie struct {
		links, excess float64
		field         *event.Field
	}
	all, place := []tie{{}}, map[valueKey]int{} // the first is the places and transfers
	for _, l := range c.tree {
		at, bar := 0, float64(ordinaryContext)
		if l.Field != link.Transfer && !e.Shared[l.Field].Field.Kind.IsPlace() {
			key := valueKey{l.Field, l.Value}
			if at, bar = place[key], ordinary; at == 0 {
				at, place[key], all = len(all), len(all), append(all, tie{field: e.Shared[l.Field].Field})
			}
		}
		if capped(l) > bar {
			all[at].links++
			all[at].excess += capped(l) - bar
		}
	}
	for at, t := range all {
		switch sum := t.excess * math.Pow(max(1, t.links), tieGrowth-1); {
		case at == 0:
			worth.context = contextWeight * sum
		case t.field.Near != "" && t.field.Near != event.Alias:
			worth.alike += sum
		case isPersonal(t.field.Kind) && t.links >= largestFamily:
			worth.personal += sum
		default:
			worth.owned += sum
		}
	}
	return worth
}

// isPersonal is true of what a family may share but a workplace does not.
func isPersonal(kind event.Kind) bool {
	return kind == event.Device || kind == event.Phone || kind == event.Email
}
