package generate

import "slices"

// This file holds the rings that share no identifier, and show only in what they do.

// lockstep orders from several merchants, each within a window of minutes to hours.
func (p *plot) lockstep() {
	window, span, turnout := p.between(5*minute, 6*hour), p.between(2*day, runway-day), p.uniform(0.65, 0.95)
	var visited []int32
	for visits := p.between(4, 9); len(visited) < visits; {
		merchant := p.merchant()
		if p.chance(0.5) { // an obscure one
			merchant = int32(p.merchants - 1 - p.IntN(p.merchants/2))
		}
		if slices.Contains(visited, merchant) {
			continue
		}
		visited = append(visited, merchant)
		start, length := p.ready(span), p.jitter(int32(window), 0.5)
		for _, m := range p.members {
			if p.chance(turnout) {
				p.buy(m, start+p.Int32N(length), merchant, p.cents())
			}
		}
	}
}

// cycle sends money round the members, less a fee at each hop. Later rounds may pass a member by.
func (p *plot) cycle() {
	hop, fee, origin := int32(p.between(2*hour, 2*day)), p.uniform(0.005, 0.05), p.members[0]
	time := p.ready(5 * day)
	for round := range p.between(1, 5) {
		holder, cents := origin, p.loot()
		for _, m := range p.members[1:] {
			if round > 0 && len(p.members) > 4 && p.chance(0.1) {
				continue
			}
			p.send(holder, m, time, cents)
			holder, time, cents = m, time+p.jitter(hop, 0.8), scale(cents, 1-fee*p.uniform(0.5, 1.5))
		}
		p.send(holder, origin, time, cents)
		time += int32(p.between(6*hour, 10*day))
	}
}

// loot is an amount worth moving, in the range of honest rents and wages.
func (p *plot) loot() int32 {
	cents := int32(p.between(150_00, 4000_00))
	if p.chance(0.4) {
		return roundUp(cents, 10_00)
	}
	return cents
}

// mules pass money on to a collector, directly or through a second layer. It
// comes from victims or, in the fan-out form, from one member.
func (p *plot) mules() {
	collector, mules := p.members[0], p.members[1:]
	payer, summed := p.victim, p.chance(0.35)
	if source := mules[0]; p.chance(0.35) {
		payer, mules = func(int32) int32 { return source }, mules[1:]
	}
	var layer []int32
	if n := 1 + len(mules)/5; len(mules) >= 5 && p.chance(0.45) {
		layer, mules = mules[:n], mules[n:]
	}
	delay, cut, span := int32(p.between(20*minute, day)), p.uniform(0.02, 0.15), p.between(2*day, 35*day)
	forward := func(from, to, time, cents int32) (int32, int32) {
		time, cents = time+p.jitter(delay, 0.9), scale(cents, 1-cut*p.uniform(0.6, 1.4))
		p.send(from, to, time, cents)
		return time, cents
	}
	for i, mule := range mules {
		for range p.between(1, 3) {
			time, total, receipts := p.ready(span), int32(0), 1
			if summed {
				receipts = p.between(2, 4)
			}
			for range receipts {
				cents := p.loot()
				time, total = time+p.within(8*hour), total+cents
				p.send(payer(time), mule, time, cents)
			}
			holder := mule
			if layer != nil {
				holder = layer[i%len(layer)]
				time, total = forward(mule, holder, time, total)
			}
			forward(holder, collector, time, total)
		}
	}
}

// victim picks an honest account to be robbed at the given time.
func (p *plot) victim(time int32) int32 {
	v := member{account: p.outsider(time), group: p.number}
	for i := len(p.victims) - 1; i >= 0 && p.victims[i].group == p.number; i-- {
		if p.victims[i] == v {
			return v.account
		}
	}
	p.victims = append(p.victims, v)
	return v.account
}

// splitPayments has each member pay a collector in like pieces, as if to stay under a limit.
func (p *plot) splitPayments() {
	limit, span := pick(p.world, []int32{100_00, 200_00, 500_00, 1000_00}), p.between(day, 30*day)
	spread := pick(p.world, []float64{0, 0, 0, 0.01, 0.04})
	for _, m := range p.members[1:] {
		for range p.between(1, 2) {
			start, length, piece := p.ready(span), p.between(20*minute, 20*hour), roundUp(scale(limit, p.uniform(0.8, 0.95)), 100)
			for range p.between(3, 10) {
				p.send(m, p.members[0], start+p.within(length), p.jitter(piece, spread))
			}
		}
	}
}
