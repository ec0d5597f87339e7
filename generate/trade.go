package generate

// addTrade adds the honest twins of the rings that show in orders and transfers.
// Anyone may take part, and the first of a group is its employer, landlord or organiser.
func (w *world) addTrade() {
	// A dated group draws its accounts from those that are open when it begins.
	dated := func(share float64, smallest, largest int, kind string, tie func(group []int32, start int32)) {
		var start int32
		w.fill(share, smallest, largest, kind, func(n int) []int32 {
			start = w.daytime(max(period/8, w.signupTime()))
			return w.distinct(several(n, func() int32 { return w.openBy(start) }))
		}, func(group []int32) { tie(group, start) })
	}
	hunters := w.strangers(len(w.accounts)/250 + 3)
	record(&w.lookalikes, "deal hunters", hunters)
	dated(0.15, 20, 600, "flash sale", func(group []int32, start int32) { w.flashSale(group, hunters, start) })
	dated(0.04, 20, 400, "subscription", w.subscription)
	dated(0.04, 4, 80, "payroll", w.payroll)
	dated(0.04, 2, 12, "rent", w.rent)
	dated(0.016, 3, 6, "flatmates", w.flatmates)
	dated(0.12, 4, 25, "gift collection", w.giftCollection)
	w.fill(0.04, 2, 2, "refund", w.strangers, w.refund)
	w.fill(0.04, 2, 2, "loan", w.strangers, w.loan)
	w.fill(0.25, 3, 8, "friends", w.strangers, w.friends)
	w.fill(0.25, 6, 100, "small seller", w.strangers, w.smallSeller)
}

// daytime is a waking hour of the day after the given time.
func (w *world) daytime(time int32) int32 { return (time/day+1)*day + 8*hour + w.within(13*hour) }

// months lists up to 18 monthly dates.
func (w *world) months(start int32) (dates []int32) {
	for i := range int32(w.between(4, 18)) {
		dates = append(dates, start+i*month)
	}
	return dates
}

// stay is the part of the dates for which one person remains.
func (w *world) stay(dates []int32) []int32 {
	if w.chance(0.3) {
		return dates[:1+w.IntN(len(dates))]
	}
	return dates
}

// flashSale draws a crowd, and some of the hunters who go from sale to sale. The rush is at the start.
func (w *world) flashSale(crowd, hunters []int32, start int32) {
	merchant, price, length := w.merchant(), w.cents(), w.between(15*minute, 12*hour)
	regulars := w.distinct(several(len(crowd)/10, func() int32 { return pick(w, hunters) }))
	for _, m := range append(regulars, crowd...) {
		w.buy(m, start+int32(w.skewed(length)), merchant, price*int32(w.between(1, 2)))
	}
}

// subscription bills everyone in one batch a month, in the same order.
func (w *world) subscription(group []int32, start int32) {
	merchant, price, dates := w.merchant(), roundUp(w.cents()/3, 100)-1, w.months(start)
	for i, m := range group {
		for _, date := range w.stay(dates) {
			w.buy(m, date+int32(2*i), merchant, price)
		}
	}
}

func (w *world) payroll(group []int32, start int32) {
	dates := w.months(start)
	for i, m := range group[1:] {
		wage, overtime := int32(w.between(400_00, 4000_00)), pick(w, []float64{0, 0.15})
		for _, date := range w.stay(dates) {
			w.send(group[0], m, date+int32(i), w.jitter(wage, overtime))
		}
	}
}

func (w *world) monthlyRent() int32 { return roundUp(int32(w.between(300_00, 1500_00)), 25_00) }

func (w *world) rent(group []int32, start int32) {
	for _, tenant := range group[1:] {
		cents := w.monthlyRent()
		for _, date := range w.months(start) {
			w.send(tenant, group[0], date+w.within(3*day), cents)
		}
	}
}

// flatmates pay their shares to one of them, who adds a share and pays the landlord.
func (w *world) flatmates(group []int32, start int32) {
	landlord, tenant, share := group[0], group[1], w.monthlyRent()
	for _, date := range w.months(start) {
		for _, m := range group[2:] {
			w.send(m, tenant, date+w.within(2*day), share)
		}
		w.send(tenant, landlord, date+2*day+w.within(day), share*int32(len(group)-1))
	}
}

// giftCollection ends with the organiser buying the gift, or passing the sum to the last of the group.
func (w *world) giftCollection(group []int32, start int32) {
	organiser, usual, length, total := group[0], int32(1+w.IntN(6))*5_00, w.between(6*hour, 10*day), int32(0)
	for _, m := range group[1 : len(group)-1] {
		cents := usual
		if w.chance(0.4) {
			cents = roundUp(w.jitter(usual, 0.9), 5_00)
		}
		w.send(m, organiser, start+w.within(length), cents)
		total += cents
	}
	if end := start + int32(length) + w.within(2*day); total > 0 && w.chance(0.4) {
		w.send(organiser, group[len(group)-1], end, total)
	} else {
		w.buy(organiser, end, w.merchant(), max(total, usual))
	}
}

func (w *world) refund(pair []int32) {
	time, cents := w.laterForBoth(pair[0], pair[1]), w.sum()
	w.send(pair[0], pair[1], time, cents)
	w.send(pair[1], pair[0], time+int32(w.between(10*minute, 14*day)), scale(cents, pick(w, []float64{1, 1, 1, 0.9, 0.5})))
}

// loan is repaid at once or in parts. A large one may have to be sent in pieces.
func (w *world) loan(pair []int32) {
	time, piece, pieces, parts := w.laterForBoth(pair[0], pair[1]), roundUp(4*w.cents(), 10_00), 1, w.between(1, 4)
	if w.chance(0.08) {
		pieces = w.between(2, 4)
	}
	for range pieces {
		w.send(pair[0], pair[1], time+w.within(hour), piece)
	}
	for range parts {
		time += int32(w.between(3*day, 40*day))
		w.send(pair[1], pair[0], time, piece*int32(pieces)/int32(parts))
	}
}

// friends take turns to foot a bill that the others share, and settle odd debts.
func (w *world) friends(group []int32) {
	for range w.between(1, 6) {
		host := pick(w, group)
		time, share := w.laterForBoth(host, pick(w, group)), w.cents()/2
		for _, m := range group {
			if w.chance(0.8) {
				w.send(m, host, time+int32(w.between(minute, 3*day)), share)
			}
		}
	}
	for _, m := range group {
		if w.chance(0.6) {
			w.pay(m, pick(w, group))
		}
	}
}

// smallSeller has a short price list, some customers who return, and a supplier.
func (w *world) smallSeller(group []int32) {
	seller, supplier, prices := group[0], group[1], several(w.between(1, 6), w.sum)
	for _, m := range group[2:] {
		time, cents := w.laterForBoth(seller, m), pick(w, prices)
		w.send(m, seller, time, cents)
		if w.chance(0.15) {
			w.send(m, seller, time+int32(w.between(hour, 120*day)), pick(w, prices))
		}
	}
	for range 1 + len(group)/15 {
		w.send(seller, supplier, w.laterForBoth(seller, supplier), 5*w.cents())
	}
}
