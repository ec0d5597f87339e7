package generate

import "slices"

// addHonestGroups adds the people who share identifiers for good reasons.
func (w *world) addHonestGroups() {
	n := len(w.accounts)
	fill := func(share float64, smallest, largest int, kind string, from func(int) []int32, tie func([]int32)) {
		for left := int(share * float64(n)); left > 0; {
			size := w.between(smallest, max(smallest, min(largest, n/40)))
			group := from(size)
			if left -= size; len(group) > 1 {
				tie(group)
				w.record(&w.lookalikes, kind, group)
			}
		}
	}
	fill(0.16, 2, 5, "family", w.take, w.family)
	fill(0.015, 10, 150, "office", w.take, w.office)
	fill(0.015, 40, 600, "campus", w.take, w.campus)
	fill(0.01, 2, 2, "recycled number", w.take, func(pair []int32) { w.accounts[pair[1]].phone = w.accounts[pair[0]].phone })
	fill(0.015, 2, 2, "resold phone", w.take, w.resoldPhone)
	fill(0.015, 60, 2000, "common fingerprint", w.take, w.commonFingerprint)
	fill(0.06, 8, 200, "cafe", w.strangers, w.publicIP)
	fill(0.04, 30, 1500, "VPN", w.strangers, w.publicIP)
	fill(0.008, 8, 120, "kiosk", w.strangers, w.kiosk)
	fill(0.03, 8, 250, "parcel locker", w.strangers, w.parcelLocker)
	fill(0.12, 2, 3, "leased IP", w.strangers, w.leasedIP)
	fill(0.2, 2, 2, "visit to a friend", w.strangers, func(pair []int32) { w.visit(pair[:1], 0, w.accounts[pair[1]].ip) })
	for _, a := range w.take(n / 50) {
		if w.chance(0.5) {
			w.accounts[a].phone = 0
		} else {
			w.accounts[a].device = 0
		}
	}
}

func (w *world) strangers(n int) []int32 {
	accounts := make([]int32, n)
	for i := range accounts {
		accounts[i] = w.anyone()
	}
	slices.Sort(accounts)
	return slices.Compact(accounts)
}

func (w *world) family(group []int32) {
	head, together := w.accounts[group[0]], w.chance(0.2)
	card, tablet := w.chance(0.3), w.chance(0.3)
	for _, m := range group[1:] {
		a := &w.accounts[m]
		if a.address, a.ip = head.address, head.ip; together {
			a.opened = min(period-1, head.opened+int32(w.between(10*minute, 20*day)))
		}
		if card && w.chance(0.7) {
			a.card = head.card
		}
		if tablet {
			w.login(m, w.later(m), head.device, head.ip)
		}
		if w.chance(0.03) {
			a.phone = head.phone
		}
		for range w.IntN(3) {
			w.pay(group[0], m)
		}
	}
}

// intake opens some of a group's accounts within the given time, at its IP.
func (w *world) intake(group []int32, ip identifier, share float64, length int) {
	start := w.Int32N(period - int32(length))
	for _, m := range group {
		if a := &w.accounts[m]; w.chance(share) {
			a.opened, a.signupIP = start+w.Int32N(int32(length)), ip
		}
		for range 1 + w.IntN(3) {
			w.login(m, w.later(m), 0, ip)
		}
	}
}

func (w *world) office(group []int32) {
	w.intake(group, w.fresh(), 0.6*w.Float64(), w.between(day, 14*day))
	card, address := w.fresh(), w.fresh()
	if !w.chance(0.4) {
		card = 0
	}
	for i, m := range group {
		if i < 12 && card != 0 {
			w.order(m, w.later(m), card, address)
		} else if w.chance(0.2) {
			w.order(m, w.later(m), 0, address)
		}
	}
}

func (w *world) campus(group []int32) {
	w.intake(group, w.fresh(), 0.4+0.4*w.Float64(), w.between(4*day, 21*day))
	halls := w.several(1 + len(group)/80)
	for _, m := range group {
		if w.chance(0.3) {
			w.accounts[m].address = pick(w, halls)
		}
	}
}

func (w *world) resoldPhone(pair []int32) {
	seller, buyer := w.accounts[pair[0]], pair[1]
	w.login(buyer, max(w.later(buyer), w.later(pair[0])), seller.device, 0)
}

func (w *world) commonFingerprint(group []int32) {
	for _, m := range group {
		w.accounts[m].device = w.accounts[group[0]].device
	}
}

func (w *world) publicIP(group []int32) { w.visit(group, 0, w.fresh()) }

func (w *world) kiosk(group []int32) { w.visit(group, w.fresh(), w.fresh()) }

func (w *world) visit(group []int32, device, ip identifier) {
	for _, m := range group {
		w.login(m, w.later(m), device, ip)
	}
}

func (w *world) parcelLocker(group []int32) {
	locker := w.fresh()
	for _, m := range group {
		w.order(m, w.later(m), 0, locker)
	}
}

// leasedIP passes one address from stranger to stranger, days or weeks apart.
func (w *world) leasedIP(group []int32) {
	ip, time := w.fresh(), int32(0)
	for _, m := range group {
		time = max(time, w.later(m))
	}
	for _, m := range group {
		w.login(m, time, 0, ip)
		time = min(period, time+int32(w.between(day, 90*day)))
	}
}
