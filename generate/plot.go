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
	{name: "device farm", plant: (*plot).deviceFarm, smallest: 5, largest: 50},
	{name: "cycle", plant: (*plot).cycle, smallest: 3, largest: 10, movesMoney: true},
	{name: "card sharing", plant: (*plot).cardSharing, smallest: 5, largest: 50},
	{name: "mules", plant: (*plot).mules, smallest: 4, largest: 20, movesMoney: true},
	{name: "lockstep", plant: (*plot).lockstep, smallest: 5, largest: 30},
	{name: "chain", plant: (*plot).chain, smallest: 4, largest: 40},
	{name: "near identifiers", plant: (*plot).nearIdentifiers, smallest: 5, largest: 25},
	{name: "split payments", plant: (*plot).splitPayments, smallest: 4, largest: 12, movesMoney: true},
	{name: "sign-up burst", plant: (*plot).signupBurst, smallest: 5, largest: 40, alwaysNew: true},
}

func (w *world) plantRings() {
	left := work.Sequence(w.reserved)
	for i := 0; len(left) >= 4; i++ {
		kind := ringKinds[i%len(ringKinds)]
		size := min(len(left), w.between(kind.smallest, min(kind.largest, len(w.accounts)/150+6)))
		p := &plot{world: w, members: left[:size], aged: i%2 == 1 && !kind.alwaysNew, length: int32(w.between(6*hour, 40*day))}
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

func (p *plot) open() {
	for _, m := range p.members {
		a := &p.accounts[m]
		if !p.aged {
			a.opened = p.during()
		}
		for p.aged && a.opened >= p.start {
			a.opened = p.signupTime()
		}
	}
}

func (p *plot) during() int32 { return p.start + p.Int32N(p.length) }

// ready is a time, at most the given seconds after the last account was opened.
func (p *plot) ready(seconds int) int32 { return p.start + p.length + p.within(seconds) }

// careful members, about one in ten, leave no trace of the ring.
func (p *plot) careless() bool { return p.chance(0.9) }

func (p *plot) outsider(time int32) int32 { return p.openBy(time, p.reserved) }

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
		for range p.round(effort * p.ExpFloat64() / 2) {
			if time := p.ready(runway); p.chance(0.5) {
				p.send(m, p.outsider(time), time, p.sum())
			} else {
				p.send(p.outsider(time), m, time, p.sum())
			}
		}
	}
}
