package generate

import (
	"fmt"
	"strings"
	"time"

	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/table"
)

// files spells the world out as tables. Nothing about a value's text, an
// account's id or the order of the rows tells a ring from the rest.
func (w *world) files() []File {
	serial := work.Sequence(len(w.accounts)) // ids are dealt at random, and sign-ups are listed by id
	random := work.Stream(w.seed, 1)
	random.Shuffle(serial)
	bySerial := make([]int32, len(serial))
	for a, s := range serial {
		bySerial[s] = int32(a)
	}
	who := func(name string, account func(row int) int32) table.Column {
		return table.Text(name, func(row int) string { return fmt.Sprintf("u%07d", serial[account(row)]+1) })
	}
	signup := func(row int) *account { return &w.accounts[bySerial[row]] }
	groups := func(name, prefix string, list []member) table.Sheet {
		return table.Sheet{Rows: len(list), Columns: []table.Column{
			who("account", func(r int) int32 { return list[r].account }),
			table.Text(name, func(r int) string { return fmt.Sprint(prefix, list[r].group) }),
			table.Text("kind", func(r int) string { return list[r].kind }),
		}}
	}
	files := []File{
		{Name: "signups.csv", Sheet: table.Sheet{Rows: len(w.accounts), Columns: []table.Column{
			who("account_id", func(r int) int32 { return bySerial[r] }),
			when("signup_time", func(r int) int32 { return signup(r).opened }),
			w.spelled("email", spellEmail, func(r int) identifier { return signup(r).email }),
			w.spelled("phone", spellPhone, func(r int) identifier { return signup(r).phone }),
			w.spelled("device_id", spellDevice, func(r int) identifier { return signup(r).device }),
			w.spelled("ip", spellIP, func(r int) identifier { return signup(r).signupIP }),
			w.spelled("channel", spellChannel, func(r int) identifier { return signup(r).email }),
		}}},
		{Name: "logins.csv", Sheet: table.Sheet{Rows: len(w.logins), Columns: []table.Column{
			who("account_id", func(r int) int32 { return w.logins[r].account }),
			when("login_time", func(r int) int32 { return w.logins[r].time }),
			w.spelled("device_id", spellDevice, func(r int) identifier { return w.logins[r].device }),
			w.spelled("ip", spellIP, func(r int) identifier { return w.logins[r].ip }),
		}}},
		{Name: "orders.csv", Sheet: table.Sheet{Rows: len(w.orders), Columns: []table.Column{
			who("account_id", func(r int) int32 { return w.orders[r].account }),
			when("order_time", func(r int) int32 { return w.orders[r].time }),
			w.spelled("card", spellCard, func(r int) identifier { return w.orders[r].card }),
			w.spelled("address", spellAddress, func(r int) identifier { return w.orders[r].address }),
			table.Text("merchant", func(r int) string { return fmt.Sprint("m", w.orders[r].merchant) }),
			money(func(r int) int32 { return w.orders[r].cents }),
		}}},
		{Name: "transfers.csv", Sheet: table.Sheet{Rows: len(w.transfers), Columns: []table.Column{
			who("payer", func(r int) int32 { return w.transfers[r].payer }),
			who("payee", func(r int) int32 { return w.transfers[r].payee }),
			when("time", func(r int) int32 { return w.transfers[r].time }),
			money(func(r int) int32 { return w.transfers[r].cents }),
		}}},
		{Name: "truth.csv", Truth: true, Sheet: groups("ring", "ring", w.fraudsters)},
		{Name: "lookalikes.csv", Truth: true, Sheet: groups("group", "group", w.lookalikes)},
	}
	for i := range files {
		files[i].Raw = true // these stand for exports, in which +1 555... has no apostrophe
	}
	return files
}

func when(name string, seconds func(row int) int32) table.Column {
	start := time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC)
	return table.Text(name, func(row int) string {
		return start.Add(time.Duration(seconds(row)) * time.Second).Format(time.DateTime)
	})
}

func money(cents func(row int) int32) table.Column {
	return table.Float("amount", func(row int) float64 { return float64(cents(row)) / 100 })
}

// A speller writes an identifier. unique differs for every identifier; style, 0 to 9, varies by row.
type speller func(unique uint32, r *work.Random, style int) string

func (w *world) spelled(name string, spell speller, value func(row int) identifier) table.Column {
	placeholders := map[string]string{"phone": "0000000000", "device_id": "unknown"}
	return table.Text(name, func(row int) string {
		v := value(row)
		if v == 0 {
			return placeholders[name]
		}
		r, style := work.Stream(w.seed, uint64(v)), work.Stream(w.seed, uint64(v), uint64(row))
		return spell(scramble(uint32(v)+uint32(w.seed)), &r, style.Below(10))
	})
}

// scramble is a one-to-one mixing of 32 bits.
func scramble(x uint32) uint32 {
	x = (x ^ x>>16) * 0x7feb352d
	x = (x ^ x>>15) * 0x846ca68b
	return x ^ x>>16
}

func oneOf(r *work.Random, choices ...string) string { return choices[r.Below(len(choices))] }

var nouns = []string{"alder", "birch", "cedar", "elm", "fern", "hazel", "larch", "maple", "oak", "pine", "rowan", "willow"}

func spellEmail(unique uint32, r *work.Random, style int) string {
	email := fmt.Sprintf("%s.%x@example.%s", oneOf(r, nouns...), unique, oneOf(r, "com", "net", "org"))
	if style == 0 {
		return strings.ToUpper(email[:1]) + email[1:]
	}
	return email
}

func spellPhone(unique uint32, _ *work.Random, style int) string {
	digits := fmt.Sprint(2_000_000_000 + uint64(unique))
	switch style {
	case 0, 1:
		return fmt.Sprintf("(%s) %s-%s", digits[:3], digits[3:6], digits[6:])
	case 2:
		return fmt.Sprintf("+1 %s %s %s", digits[:3], digits[3:6], digits[6:])
	}
	return digits
}

func spellDevice(unique uint32, r *work.Random, _ int) string {
	return fmt.Sprintf("d%08x%05x", unique, r.Below(1<<20))
}

func spellIP(unique uint32, _ *work.Random, _ int) string {
	return fmt.Sprintf("%d.%d.%d.%d", byte(unique>>24), byte(unique>>16), byte(unique>>8), byte(unique))
}

func spellCard(unique uint32, r *work.Random, _ int) string {
	return fmt.Sprintf("tok_%08x%04x", unique, r.Below(1<<16))
}

func spellAddress(unique uint32, r *work.Random, style int) string {
	street := oneOf(r, nouns...)
	address := fmt.Sprintf("%d %s%s %s, %06d", unique%5000+1, strings.ToUpper(street[:1]), street[1:], oneOf(r, "Road", "Street", "Lane"), unique/5000)
	switch style {
	case 0:
		return strings.ToUpper(address)
	case 1:
		return strings.Replace(address, ", ", "  ", 1)
	}
	return address
}

func spellChannel(_ uint32, r *work.Random, _ int) string {
	return oneOf(r, "organic", "organic", "search", "social", "referral")
}
