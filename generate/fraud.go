package generate

// plot is one ring at work.
type plot struct {
	*world
	members       []int32
	aged          bool  // old accounts, bought or taken over
	start, length int32 // when the ring is active
}

func (w *world) plantRings(accounts int) {
	kinds := []struct {
		name  string
		plant func(*plot)
		aged  float64
	}{
		{"device farm", (*plot).deviceFarm, 0.35},
		{"card sharing", (*plot).cardSharing, 0.45},
		{"chain", (*plot).chain, 0.35},
		{"sign-up burst", (*plot).signupBurst, 0},
	}
	for i := 0; accounts >= 4; i++ {
		kind := kinds[i%len(kinds)]
		size := min(accounts, w.between(4, min(80, len(w.accounts)/150+6)))
		p := &plot{world: w, members: w.take(size), aged: w.chance(kind.aged), length: int32(w.between(6*hour, 40*day))}
		p.start = period/3 + w.Int32N(period*2/3-p.length)
		for _, m := range p.members {
			if w.accounts[m].opened = p.during(); p.aged {
				w.accounts[m].opened = w.Int32N(p.start)
			}
		}
		kind.plant(p)
		p.cashOut()
		name := kind.name
		if p.aged {
			name += ", old accounts"
		}
		w.record(&w.fraudsters, name, p.members)
		accounts -= size
	}
}

func (p *plot) during() int32 { return p.start + p.Int32N(p.length) }

// careful members, about one in ten, leave no trace of the ring.
func (p *plot) careless() bool { return p.chance(0.9) }

// deviceFarm runs many accounts from a few devices, often through proxies.
func (p *plot) deviceFarm() {
	devices, proxies := p.several(1+len(p.members)/p.between(4, 20)), p.several(p.between(1, 2*len(p.members)))
	for _, m := range p.members {
		if !p.careless() {
			continue
		}
		if !p.aged {
			p.accounts[m].device = pick(p.world, devices)
		}
		for range 1 + p.IntN(3) {
			ip := identifier(0)
			if p.chance(0.5) {
				ip = pick(p.world, proxies)
			}
			p.login(m, p.during(), pick(p.world, devices), ip)
		}
	}
}

// cardSharing spends a pool of stolen cards, sometimes to a drop address.
func (p *plot) cardSharing() {
	cards, drops := p.several(1+len(p.members)/p.between(2, 8)), p.several(1+len(p.members)/10)
	dropShare := p.Float64() * 0.5
	for _, m := range p.members {
		if !p.careless() {
			continue
		}
		for range 1 + p.IntN(3) {
			address := identifier(0)
			if p.chance(dropShare) {
				address = pick(p.world, drops)
			}
			p.order(m, p.during(), pick(p.world, cards), address)
		}
	}
}

// chain reuses each identifier only once or twice, in a different field each time.
func (p *plot) chain() {
	for i := 1; i < len(p.members); i++ {
		pair := []int32{p.members[i], p.members[max(0, i-1-p.IntN(2))]}
		value, field := p.fresh(), p.IntN(5)
		for _, m := range pair {
			switch field {
			case 0:
				p.accounts[m].phone = p.accounts[pair[1]].phone
			case 1:
				p.order(m, p.during(), value, 0)
			case 2:
				p.order(m, p.during(), 0, value)
			case 3:
				p.login(m, p.during(), value, 0)
			default:
				p.login(m, p.during(), 0, value)
			}
		}
	}
}

// signupBurst opens accounts by script, within hours, from a few IPs that may be a carrier's.
func (p *plot) signupBurst() {
	ips := p.several(1 + len(p.members)/p.between(5, 40))
	if p.chance(0.25) {
		ips[0] = pick(p.world, p.carriers)
	}
	p.length = int32(p.between(10*minute, 12*hour))
	for _, m := range p.members {
		if p.accounts[m].opened = p.during(); p.careless() {
			p.accounts[m].signupIP = pick(p.world, ips)
		}
	}
}

// cashOut has some rings send their takings to one member.
func (p *plot) cashOut() {
	if !p.chance(0.3) {
		return
	}
	collector := p.members[0]
	for _, m := range p.members[1:] {
		if p.chance(0.5) {
			time := max(p.alive(m, p.during()+day), p.accounts[collector].opened)
			p.transfers = append(p.transfers, transfer{m, collector, time, 4 * p.cents()})
		}
	}
}
