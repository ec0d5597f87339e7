package generate

import "strconv"

// This file holds the rings that give themselves away by their identifiers.

// deviceFarm runs many accounts from a few devices, often through proxies.
func (p *plot) deviceFarm() {
	devices, proxies := several(1+len(p.members)/p.between(4, 20), p.fresh), several(p.between(1, 2*len(p.members)), p.newIP)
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
	cards, drops := several(1+len(p.members)/p.between(2, 8), p.fresh), several(1+len(p.members)/10, p.newAddress)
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
		value, address, ip, field := p.fresh(), p.newAddress(), p.newIP(), p.IntN(5)
		for _, m := range pair {
			switch field {
			case 0:
				p.accounts[m].phone = p.accounts[pair[1]].phone
			case 1:
				p.order(m, p.during(), value, 0)
			case 2:
				p.order(m, p.during(), 0, address)
			case 3:
				p.login(m, p.during(), value, 0)
			default:
				p.login(m, p.during(), 0, ip)
			}
		}
	}
}

// signupBurst opens accounts by script, within hours, from a few IPs that may be a carrier's.
func (p *plot) signupBurst() {
	ips := several(1+len(p.members)/p.between(5, 40), p.newIP)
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

// nearIdentifiers repeats no value, but takes one to three sorts of value from a single source.
func (p *plot) nearIdentifiers() {
	ways := []func() func(int32){p.relatedEmails, p.consecutivePhones, p.oneSubnet, p.oneAddress}
	var careless []int32
	for _, m := range p.members {
		if p.careless() {
			careless = append(careless, m)
		}
	}
	for i, way := range p.Perm(len(ways))[:1+p.IntN(3)] {
		apply := ways[way]()
		for _, m := range careless {
			if i == 0 || p.chance(0.75) {
				apply(m)
			}
		}
	}
}

func (p *plot) relatedEmails() func(int32) {
	if mailbox := p.newEmail(); p.chance(0.5) {
		return func(m int32) { p.accounts[m].email = p.alias(mailbox) }
	}
	stem, domain, number := p.emailStem(), pick(p.world, domains), p.between(1, 900)
	return func(m int32) {
		p.accounts[m].email = p.unusedEmail(func() string {
			number += p.stride()
			return stem + strconv.Itoa(number) + domain
		})
	}
}

func (p *plot) consecutivePhones() func(int32) {
	phone := p.fresh()
	return func(m int32) {
		phone = phone.next(p.stride())
		p.accounts[m].phone = phone
	}
}

// stride leaves gaps in a series, for the values that were spent elsewhere.
func (p *plot) stride() int { return 1 + int(p.ExpFloat64()*0.7) }

func (p *plot) oneSubnet() func(int32) {
	subnet := p.newSubnet()
	return func(m int32) {
		ip := p.ipIn(subnet)
		if !p.aged {
			p.accounts[m].signupIP = ip
		}
		p.login(m, p.during(), 0, ip)
	}
}

func (p *plot) oneAddress() func(int32) {
	drop, used := p.newAddress(), map[identifier]bool{}
	return func(m int32) {
		address := p.respelled(drop)
		for try := 1; used[address]; try++ {
			address = p.respelled(drop.next(try / 8)) // when spellings run short, a made-up flat
		}
		if used[address] = true; !p.aged {
			p.accounts[m].address = address
		}
		p.order(m, p.during(), 0, address)
	}
}
