// Package generate makes synthetic data with known answers.
package generate

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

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
	period = 730 * day
)

// Identifiers are serial numbers until they are written. 0 is a placeholder.
type identifier uint32

// An account's identifiers are those that its ordinary rows will show.
type account struct {
	opened                              int32 // seconds into the period
	email, phone, address, card, device identifier
	ip, signupIP, carrier               identifier
}

type login struct {
	account, time int32
	device, ip    identifier
}

type order struct {
	account, time, merchant, cents int32
	card, address                  identifier
}

type transfer struct{ payer, payee, time, cents int32 }

// member is an account's part in a ring or an honest group.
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
	lookalikes []member
	issued     identifier
	groups     int32
	free       int // accounts below it have been handed out
	campaigns  []int32
	carriers   []identifier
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
	w := &world{Rand: rand.New(&stream), seed: r.Seed}
	for _, step := range []func(){
		func() { w.openAccounts(r.Accounts) },
		func() { w.plantRings(int(r.FraudShare * float64(r.Accounts))) },
		w.addHonestGroups,
		w.addEverydayRows,
		func() { slices.SortStableFunc(w.logins, func(a, b login) int { return cmp.Compare(a.time, b.time) }) },
		func() { slices.SortStableFunc(w.orders, func(a, b order) int { return cmp.Compare(a.time, b.time) }) },
		func() {
			slices.SortStableFunc(w.transfers, func(a, b transfer) int { return cmp.Compare(a.time, b.time) })
		},
	} {
		if step(); ctx.Err() != nil {
			return nil, ctx.Err()
		}
	}
	return w.files(), nil
}

func (w *world) openAccounts(n int) {
	for range 8 {
		w.campaigns = append(w.campaigns, w.Int32N(period-10*day)/day*day)
	}
	w.carriers = w.several(n/400 + 2)
	w.accounts = make([]account, n)
	for i := range w.accounts {
		a := account{opened: w.signupTime(), email: w.fresh(), phone: w.fresh(), address: w.fresh(), card: w.fresh(), device: w.fresh(), ip: w.fresh()}
		if w.chance(0.6) {
			a.carrier = w.carriers[w.skewed(len(w.carriers))]
		}
		w.accounts[i] = a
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
		if w.chance(0.12) {
			w.pay(i, w.anyone())
		}
		if w.chance(0.15) { // a new phone, in the end
			w.login(i, w.later(i), w.fresh(), 0)
		}
	}
}

func (w *world) usualIP(a *account) identifier {
	switch {
	case a.carrier != 0 && w.chance(0.35):
		return a.carrier
	case w.chance(0.15):
		return w.fresh()
	}
	return a.ip
}

// login adds a row; an identifier of 0 stands for the account's usual one.
func (w *world) login(i, time int32, device, ip identifier) {
	a := &w.accounts[i]
	w.logins = append(w.logins, login{i, w.alive(i, time), cmp.Or(device, a.device), cmp.Or(ip, w.usualIP(a))})
}

func (w *world) order(i, time int32, card, address identifier) {
	a := &w.accounts[i]
	w.orders = append(w.orders, order{i, w.alive(i, time), int32(w.skewed(len(w.accounts)/200 + 20)), w.cents(), cmp.Or(card, a.card), cmp.Or(address, a.address)})
}

func (w *world) pay(payer, payee int32) {
	if payer != payee {
		w.transfers = append(w.transfers, transfer{payer, payee, max(w.later(payer), w.later(payee)), w.cents()})
	}
}

func (w *world) alive(i, time int32) int32 { return min(period-1, max(time, w.accounts[i].opened)) }

// later is a time in the account's life; early ones are likelier.
func (w *world) later(i int32) int32 {
	opened := w.accounts[i].opened
	return opened + int32(math.Pow(w.Float64(), 2)*float64(period-opened))
}

func (w *world) cents() int32 { return 100 + int32(3500*math.Exp(0.9*w.NormFloat64())) }

// take hands out up to n accounts that have no other part yet.
func (w *world) take(n int) (accounts []int32) {
	for ; len(accounts) < n && w.free < len(w.accounts); w.free++ {
		accounts = append(accounts, int32(w.free))
	}
	return accounts
}

func (w *world) anyone() int32 { return w.Int32N(int32(len(w.accounts))) }

func (w *world) fresh() identifier {
	w.issued++
	return w.issued
}

func (w *world) several(n int) []identifier {
	values := make([]identifier, n)
	for i := range values {
		values[i] = w.fresh()
	}
	return values
}

func (w *world) record(list *[]member, kind string, accounts []int32) {
	w.groups++
	for _, a := range accounts {
		*list = append(*list, member{a, w.groups, kind})
	}
}

func (w *world) chance(p float64) bool { return w.Float64() < p }

// round rounds up or down at random, keeping the mean.
func (w *world) round(x float64) int { return int(x + w.Float64()) }

// skewed picks from 0..n-1, favouring the low end.
func (w *world) skewed(n int) int { return int(math.Pow(w.Float64(), 2.5) * float64(n)) }

// between picks from lo to hi, evenly on a log scale.
func (w *world) between(lo, hi int) int {
	return int(float64(lo) * math.Pow(float64(hi+1)/float64(lo), w.Float64()))
}

func pick[T any](w *world, from []T) T { return from[w.IntN(len(from))] }
