package generate

import "github.com/ringfinder/ringfinder/internal/work"

// plot is one ring at work.
type plot struct {
	*world
	members       []int32
	number        int32
	aged          bool  // old accounts, bought or taken over
	start, length int32 // when the ring opens or gathers its accounts, and uses its identifiers
}

// runway is the time that every ring has left, once its accounts are ready, to act together.
const runway = 45 * day

// ringKinds take turns. Their number is odd, so each is of new and of old accounts in turn.
var ringKinds = []struct {
	name              string
	plant             func(*plot)
	smallest, largest int
	alwaysNew         bool
	movesMoney        bool // and so needs no cashOut
}{
	{name: "device farm", plant: (*plot).deviceFarm, smallest: 8, largest: 50},
	{name: "cycle", plant: (*plot).cycle, smallest: 3, largest: 10, movesMoney: true},
	{name: "card sharing", plant: (*plot).cardSharing, smallest: 8, largest: 50},
	{name: "mules", plant: (*plot).mules, smallest: 4, largest: 16, movesMoney: true},
	{name: "lockstep", plant: (*plot).lockstep, smallest: 6, largest: 26},
	{name: "chain", plant: (*plot).chain, smallest: 8, largest: 50},
	{name: "near identifiers", plant: (*plot).nearIdentifiers, smallest: 4, largest: 14},
	{name: "split payments", plant: (*plot).splitPayments, smallest: 4, largest: 10, movesMoney: true},
	{name: "sign-up burst", plant: (*plot).signupBurst, smallest: 8, largest: 60, alwaysNew: true},
}

func (w *world) plantRings() {
	left := work.Sequence(w.reserved)
	for i := 0; len(left) >= 4; i++ {
		kind, aged := ringKinds[i%len(ringKinds)], i%2 == 1
		if aged && kind.alwaysNew {
			continue
		}
		size := min(len(left), w.between(kind.smallest, min(kind.largest, len(w.accounts)/150+8)))
		p := &plot{world: w, members: left[:size], aged: aged, length: int32(w.between(6*hour, 40*day))}
		p.start, left = period/3+w.Int32N(period*2/3-p.length-runway), left[size:]
		name := kind.name
		if p.aged {
			name += ", old accounts"
		}
		p.number = record(&w.fraudsters, name, p.members)
		p.open()
		if kind.plant(p); !kind.movesMoney && p.chance(0.3) {
			p.cashOut()
		}
		p.addHabits()
		p.camouflage()
	}
}

// open dates the accounts. Old ones were taken over one by one, or opened in a batch and left to age.
func (p *plot) open() {
	batch, length := p.aged && p.chance(0.7), p.between(day, 20*day)
	start := p.Int32N(p.start - 3*month)
	for _, m := range p.members {
		a := &p.accounts[m]
		switch a.fake = !p.aged || batch; {
		case !p.aged:
			a.opened = p.during()
		case batch:
			a.opened = start + p.within(length)
		default:
			for a.opened >= p.start {
				a.opened = p.signupTime()
			}
		}
	}
}

func (p *plot) during() int32 { return p.start + p.Int32N(p.length) }

// ready is a time, at most the given seconds after the last account was opened.
func (p *plot) ready(seconds int) int32 { return p.start + p.length + p.within(seconds) }

// careful members, about one in twenty, leave no trace of the ring.
func (p *plot) careless() bool { return p.chance(0.95) }

// outsider picks an account that is in no ring.
func (p *plot) outsider(time int32) int32 {
	for {
		if a := p.openBy(time); int(a) >= p.reserved {
			return a
		}
	}
}

// cashOut sends takings to one member.
func (p *plot) cashOut() {
	for _, m := range p.members[1:] {
		if p.chance(0.5) {
			p.send(m, p.members[0], p.ready(10*day), 4*p.cents())
		}
	}
}

// addHabits gives some rings the marks of one operator, which link nobody.
func (p *plot) addHabits() {
	// The channel of an account that was taken over was settled long before.
	if p.chance(0.5) && (!p.aged || p.chance(0.4)) {
		p.makeAlike(p.members, p.uniform(0.8, 1))
	}
	hasty, triesCards, wait := !p.aged && p.chance(0.35), p.chance(0.15), p.between(10, 10*minute)
	for _, m := range p.members {
		if hasty && p.chance(0.85) {
			p.order(m, p.accounts[m].opened+p.jitter(int32(wait), 0.7), 0, 0)
		}
		if triesCards && p.chance(0.7) {
			p.tryCards(m, p.alive(m, p.during()), p.between(3, 9), p.between(5*minute, 2*day))
		}
	}
}

// camouflage adds ordinary orders, and transfers with honest accounts, while the ring is at work.
func (p *plot) camouflage() {
	effort := p.uniform(0.2, 1.5)
	for _, m := range p.members {
		for range p.round(effort * p.ExpFloat64()) {
			p.order(m, p.ready(runway), 0, 0)
		}
		for range p.round(effort * p.ExpFloat64() / 3) {
			if time := p.ready(runway); p.chance(0.5) {
				p.send(m, p.outsider(time), time, p.sum())
			} else {
				p.send(p.outsider(time), m, time, p.sum())
			}
		}
	}
}
