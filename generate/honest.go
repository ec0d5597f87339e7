package generate

import "slices"

// fill makes honest groups of a kind until they hold the given share of the accounts.
func (w *world) fill(share float64, smallest, largest int, kind string, from func(int) []int32, tie func([]int32)) {
	n := len(w.accounts)
	for left := int(share * float64(n)); left > 0; {
		size := w.between(smallest, max(smallest, min(largest, n/40)))
		group := from(size)
		if left -= size; len(group) > 1 {
			tie(group)
			record(&w.lookalikes, kind, group)
		}
	}
}

// addCommunities adds the honest groups that shape their members' accounts. Nobody is in two.
func (w *world) addCommunities() {
	w.fill(0.16, 2, 5, "family", w.take, w.family)
	w.fill(0.015, 10, 150, "office", w.take, w.office)
	w.fill(0.015, 40, 600, "campus", w.take, w.campus)
	w.fill(0.01, 2, 2, "recycled number", w.take, func(pair []int32) { w.accounts[pair[1]].phone = w.accounts[pair[0]].phone })
	w.fill(0.015, 2, 2, "resold phone", w.take, w.resoldPhone)
	w.fill(0.015, 60, 2000, "common fingerprint", w.take, w.commonFingerprint)
	w.fill(0.02, 3, 8, "friends", w.take, w.invitedFriends)
	w.fill(0.004, 2, 2, "second account", w.take, w.secondAccount)
	for _, a := range w.take(len(w.accounts) / 50) {
		if w.chance(0.5) {
			w.accounts[a].phone = 0
		} else {
			w.accounts[a].device = 0
		}
	}
}

// addStrangers adds the people, crooks among them, who share an identifier by accident.
func (w *world) addStrangers() {
	w.fill(0.06, 12, 200, "cafe", w.strangers, w.publicIP)
	w.fill(0.04, 30, 1500, "VPN", w.strangers, w.vpn)
	w.fill(0.004, 8, 120, "kiosk", w.strangers, w.kiosk)
	w.fill(0.03, 8, 250, "parcel locker", w.strangers, w.parcelLocker)
	w.fill(0.08, 2, 3, "leased IP", w.strangers, w.leasedIP)
	w.fill(0.12, 2, 2, "visit to a friend", w.strangers, func(pair []int32) { w.visit(pair[:1], 0, w.accounts[pair[1]].ip) })
}

func (w *world) strangers(n int) []int32 { return w.distinct(several(n, w.anyone)) }

// distinct drops repeats. It shuffles, or the first of a group would often be a crook.
func (w *world) distinct(accounts []int32) []int32 {
	slices.Sort(accounts)
	accounts = slices.Compact(accounts)
	w.Shuffle(len(accounts), func(i, j int) { accounts[i], accounts[j] = accounts[j], accounts[i] })
	return accounts
}

func (w *world) family(group []int32) {
	head, together := w.accounts[group[0]], w.chance(0.2)
	card, tablet, phonePlan, mailbox := w.chance(0.3), w.chance(0.3), w.chance(0.06), w.chance(0.015)
	for i, m := range group[1:] {
		a := &w.accounts[m]
		if a.address, a.ip = head.address, head.ip; together {
			a.opened = min(period-1, head.opened+int32(w.between(10*minute, 20*day)))
		}
		if w.chance(0.25) {
			a.address = w.respelled(head.address)
		}
		if phonePlan {
			a.phone = head.phone.next(i + 1)
		}
		if mailbox {
			a.email = w.alias(head.email)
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

// secondAccount is someone who forgot a password and began again.
func (w *world) secondAccount(pair []int32) {
	first, second := w.accounts[pair[0]], &w.accounts[pair[1]]
	if second.address, second.browser = w.respelled(first.address), first.browser; w.chance(0.5) {
		second.email = w.alias(first.email)
	}
}

// invitedFriends join within days or weeks of one another.
func (w *world) invitedFriends(group []int32) {
	length := w.between(2*day, 90*day)
	start := min(w.accounts[group[0]].opened, period-int32(length))
	for _, m := range group[1:] {
		if a := &w.accounts[m]; w.chance(0.6) {
			a.opened, a.channel = start+w.within(length), referral
		}
	}
	w.friends(group)
}

// intake has a place's people use its IP, and some sign up there. Most come one by one,
// but a third of places have taken on a class or a team within the given time.
func (w *world) intake(group []int32, share float64, length int) {
	ip, start, cohort := w.newIP(), w.Int32N(period-int32(length)), 0
	if w.chance(0.33) {
		cohort = min(len(group)/2, w.between(5, 30))
		w.makeAlike(group[:cohort], w.uniform(0.3, 0.9))
	}
	for i, m := range group {
		if a := &w.accounts[m]; i < cohort {
			a.opened, a.signupIP = start+w.within(length), ip
		} else if w.chance(share) {
			a.signupIP = ip
		}
		for range 1 + w.IntN(3) {
			w.login(m, w.later(m), 0, ip)
		}
	}
}

func (w *world) office(group []int32) {
	w.intake(group, 0.6*w.Float64(), w.between(day, 14*day))
	card, address := w.fresh(), w.newAddress()
	if !w.chance(0.4) {
		card = 0
	}
	switchboard, workPhones := w.fresh(), w.chance(0.15)
	for i, m := range group {
		if workPhones && w.chance(0.3) {
			w.accounts[m].phone = switchboard.next(i)
		}
		if i < 12 && card != 0 {
			w.order(m, w.later(m), card, address)
		} else if w.chance(0.2) {
			w.order(m, w.later(m), 0, address)
		}
	}
}

func (w *world) campus(group []int32) {
	w.intake(group, 0.4+0.4*w.Float64(), w.between(4*day, 21*day))
	halls := several(1+len(group)/80, w.newAddress)
	for _, m := range group {
		if w.chance(0.3) {
			w.accounts[m].address = pick(w, halls)
		}
	}
}

func (w *world) resoldPhone(pair []int32) {
	seller, buyer := w.accounts[pair[0]], pair[1]
	w.login(buyer, w.laterForBoth(buyer, pair[0]), seller.device, 0)
}

func (w *world) commonFingerprint(group []int32) {
	for _, m := range group {
		w.accounts[m].device = w.accounts[group[0]].device
	}
}

func (w *world) publicIP(group []int32) { w.visit(group, 0, w.newIP()) }

// vpn sends its users out through a few addresses of one subnet.
func (w *world) vpn(group []int32) {
	subnet := w.newSubnet()
	exits := several(1+len(group)/w.between(30, 300), func() identifier { return w.ipIn(subnet) })
	for _, m := range group {
		w.login(m, w.later(m), 0, pick(w, exits))
	}
}

func (w *world) kiosk(group []int32) { w.visit(group, w.fresh(), w.newIP()) }

func (w *world) visit(group []int32, device, ip identifier) {
	for _, m := range group {
		w.login(m, w.later(m), device, ip)
	}
}

func (w *world) parcelLocker(group []int32) {
	locker := w.newAddress()
	for _, m := range group {
		w.order(m, w.later(m), 0, locker)
	}
}

// leasedIP passes one address from stranger to stranger, days or weeks apart.
func (w *world) leasedIP(group []int32) {
	ip, time := w.newIP(), int32(0)
	for _, m := range group {
		time = max(time, w.later(m))
	}
	for _, m := range group {
		w.login(m, time, 0, ip)
		time = min(period, time+int32(w.between(day, 90*day)))
	}
}
