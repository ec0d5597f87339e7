// Package generate makes synthetic data with known answers.
package generate

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/ringfinder/ringfinder/internal/radix"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/table"
)

// Rings is two years of a shop with a wallet: sign-ups, logins, orders and
// transfers, with planted fraud rings among honest groups that look like them.
type Rings struct {
	Accounts   int
	FraudShare float64 // of accounts, in rings
	Seed       uint64
}

// DefaultRings returns the default settings.
func DefaultRings() Rings { return Rings{Accounts: 10_000, FraudShare: 0.02, Seed: 1} }

// File is a generated table and the name under which to save it.
type File struct {
	Name  string
	Truth bool // it holds answers, and is no input
	table.Sheet
}

const (
	minute = 60
	hour   = 60 * minute
	day    = 24 * hour
	month  = 30 * day
	period = 730 * day
)

// An account's identifiers are those that its ordinary rows will show.
type account struct {
	opened                       int32 // seconds into the period
	email                        string
	phone, address, card, device identifier
	ip, signupIP, carrier        identifier
	fake                         bool // no person is behind it
	traits
}

// traits are places in the lists of channels and browsers.
type traits struct{ channel, browser uint8 }

type login struct {
	account, time int32
	device, ip    identifier
}

type order struct {
	account, time, merchant, cents int32
	card, address                  identifier
}

type transfer struct{ payer, payee, time, cents int32 }

// member is an account's part in a ring, as crook or victim, or in an honest group.
type member struct {
	account, group int32
	kind           string
}

type world struct {
	*rand.Rand
	seed       uint64
	accounts   []account
	logins     []login
	orders     []order
	transfers  []transfer
	fraudsters []member
	victims    []member
	lookalikes []member
	reserved   int // accounts below it are kept for rings
	free       int // accounts below it have been handed out
	merchants  int
	campaigns  []int32
	carriers   []identifier
	registry
}

// Validate checks that the settings are in range.
func (r Rings) Validate() error {
	const fewest, most = 200, 50_000_000
	if r.Accounts < fewest || r.Accounts > most {
		return fmt.Errorf("cannot generate %d accounts; ask for %d to %d", r.Accounts, fewest, most)
	}
	if !(r.FraudShare >= 0 && r.FraudShare <= 0.3) {
		return fmt.Errorf("cannot put a share of %v of the accounts in rings; ask for 0 to 0.3", r.FraudShare)
	}
	return nil
}

// Tables generates the data. The same settings always give the same tables.
func (r Rings) Tables(ctx context.Context) ([]File, error) {
	if err := r.Validate(); err != nil {
		return nil, err
	}
	stream := work.Stream(r.Seed)
	reserved := int(r.FraudShare * float64(r.Accounts))
	w := &world{Rand: rand.New(&stream), seed: r.Seed, reserved: reserved, free: reserved, merchants: r.Accounts/200 + 20}
	for _, step := range []func(){
		func() { w.openAccounts(r.Accounts) },
		// These two move the openings of their own accounts, so they come before any that picks accounts at random.
		w.addCommunities,
		w.plantRings,
		w.addStrangers,
		w.addTrade,
		w.addEverydayRows,
		func() { w.logins = inTimeOrder(w, w.logins, func(l login) int32 { return l.time }) },
		func() { w.orders = inTimeOrder(w, w.orders, func(o order) int32 { return o.time }) },
		func() { w.transfers = inTimeOrder(w, w.transfers, func(t transfer) int32 { return t.time }) },
	} {
		if step(); ctx.Err() != nil {
			return nil, ctx.Err()
		}
	}
	return w.files(), nil
}

// inTimeOrder breaks ties at random, since rings' rows are made before most others.
func inTimeOrder[T any](w *world, rows []T, time func(T) int32) []T {
	keys, order := make([]uint64, len(rows)), work.Sequence(len(rows))
	for i, row := range rows {
		keys[i] = uint64(time(row))<<16 | w.Uint64N(1<<16)
	}
	radix.Sort(keys, order)
	sorted := make([]T, len(rows))
	for i, row := range order {
		sorted[i] = rows[row]
	}
	return sorted
}

func (w *world) openAccounts(n int) {
	for range 8 {
		w.campaigns = append(w.campaigns, w.Int32N(period-10*day)/day*day)
	}
	w.openRegistry(n)
	w.carriers = several(n/400+2, w.newIP)
	w.accounts = make([]account, n)
	for i := range w.accounts {
		a := account{opened: w.signupTime(), email: w.newEmail(), phone: w.fresh(), address: w.newAddress(),
			card: w.fresh(), device: w.fresh(), ip: w.newIP(), traits: w.anyTraits()}
		if w.chance(0.6) {
			a.carrier = w.carriers[w.skewed(len(w.carriers))]
		}
		w.accounts[i] = a
	}
}

func (w *world) anyTraits() traits {
	return traits{uint8(w.IntN(len(channels))), uint8(w.skewed(len(browsers)))}
}

// makeAlike gives about the given share of a group one channel and one browser.
func (w *world) makeAlike(group []int32, share float64) {
	common := w.anyTraits()
	for _, m := range group {
		if w.chance(share) {
			w.accounts[m].channel = common.channel
		}
		if w.chance(share) {
			w.accounts[m].browser = common.browser
		}
	}
}

// signupTime follows growth, campaigns and the hours of the day.
func (w *world) signupTime() int32 {
	date := int32(math.Pow(w.Float64(), 0.75)*(period-day)) / day * day
	if w.chance(0.12) {
		date = pick(w, w.campaigns) + w.Int32N(3)*day
	}
	return date + int32(15*hour+4*hour*w.NormFloat64()+2*day)%day
}

// addEverydayRows gives every account, honest or not, an ordinary life.
func (w *world) addEverydayRows() {
	for i := range int32(len(w.accounts)) {
		a := &w.accounts[i]
		if a.signupIP == 0 {
			a.signupIP = w.usualIP(a)
		}
		keenness := w.ExpFloat64()
		for range w.round(0.5 + 2.2*keenness) {
			w.login(i, w.later(i), 0, 0)
		}
		for range w.round(0.4 + 1.7*keenness) {
			w.order(i, w.later(i), 0, 0)
		}
		if w.chance(0.07) { // came in order to buy
			w.order(i, a.opened+int32(w.between(40, hour)), 0, 0)
		}
		if w.chance(0.08) { // a second card
			w.order(i, w.later(i), w.fresh(), 0)
		}
		if w.chance(0.01) { // declined, or fond of one-time cards
			w.tryCards(i, w.later(i), w.between(2, 6), w.between(5*minute, 60*day))
		}
		if w.chance(0.18) {
			w.pay(i, w.anyone())
		}
		if w.chance(0.15) { // a new phone, in the end
			w.login(i, w.later(i), w.fresh(), 0)
		}
	}
}

func (w *world) tryCards(i, start int32, cards, length int) {
	for range cards {
		w.order(i, start+w.within(length), w.fresh(), 0)
	}
}

func (w *world) usualIP(a *account) identifier {
	switch {
	case a.carrier != 0 && w.chance(0.35):
		return a.carrier
	case w.chance(0.15):
		return w.newIP()
	}
	return a.ip
}

// login adds a row; an identifier of 0 stands for the account's usual one.
func (w *world) login(i, time int32, device, ip identifier) {
	a := &w.accounts[i]
	if ip == 0 {
		ip = w.usualIP(a)
	}
	w.logins = append(w.logins, login{i, w.alive(i, time), cmp.Or(device, a.device), ip})
}

func (w *world) order(i, time int32, card, address identifier) {
	a := &w.accounts[i]
	w.orders = append(w.orders, order{i, w.alive(i, time), w.merchant(), w.cents(), cmp.Or(card, a.card), cmp.Or(address, a.address)})
}

// buy adds an order whose time matters: it is dropped, not moved, if the account is not open then.
func (w *world) buy(i, time, merchant, cents int32) {
	if a := &w.accounts[i]; w.isOpen(i, time) {
		w.orders = append(w.orders, order{i, time, merchant, cents, a.card, a.address})
	}
}

// send is to transfers what buy is to orders.
func (w *world) send(payer, payee, time, cents int32) {
	if payer != payee && w.isOpen(payer, time) && w.isOpen(payee, time) {
		w.transfers = append(w.transfers, transfer{payer, payee, time, cents})
	}
}

func (w *world) pay(payer, payee int32) { w.send(payer, payee, w.laterForBoth(payer, payee), w.sum()) }

func (w *world) isOpen(i, time int32) bool { return w.accounts[i].opened <= time && time < period }

func (w *world) alive(i, time int32) int32 { return min(period-1, max(time, w.accounts[i].opened)) }

func (w *world) laterForBoth(a, b int32) int32 { return max(w.later(a), w.later(b)) }

// later is a time in the account's life; early ones are likelier.
func (w *world) later(i int32) int32 {
	opened := w.accounts[i].opened
	return opened + int32(math.Pow(w.Float64(), 2)*float64(period-opened))
}

// take hands out up to n accounts that have no other part yet.
func (w *world) take(n int) (accounts []int32) {
	for ; len(accounts) < n && w.free < len(w.accounts); w.free++ {
		accounts = append(accounts, int32(w.free))
	}
	return accounts
}

// anyone picks an account for a part in honest life, in which fake ones seldom have any.
func (w *world) anyone() int32 {
	for {
		if a := w.IntN(len(w.accounts)); !w.accounts[a].fake || w.chance(0.1) {
			return int32(a)
		}
	}
}

// openBy picks an account that is open at the given time.
// In a tiny world there may be none; buy and send then drop the rows.
func (w *world) openBy(time int32) (a int32) {
	for range 200 {
		if a = w.anyone(); w.accounts[a].opened <= time {
			break
		}
	}
	return a
}

// record adds a group to a list, and returns its number.
func record(list *[]member, kind string, accounts []int32) int32 {
	group := int32(1)
	if n := len(*list); n > 0 {
		group += (*list)[n-1].group
	}
	for _, a := range accounts {
		*list = append(*list, member{a, group, kind})
	}
	return group
}
