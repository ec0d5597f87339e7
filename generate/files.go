package generate

import (
	"fmt"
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
	victims := groups("ring", "ring", w.victims)
	victims.Columns = victims.Columns[:2]
	files := []File{
		{Name: "signups.csv", Sheet: table.Sheet{Rows: len(w.accounts), Columns: []table.Column{
			who("account_id", func(r int) int32 { return bySerial[r] }),
			when("signup_time", func(r int) int32 { return signup(r).opened }),
			table.Text("email", func(r int) string { return w.spellEmail(signup(r).email, r) }),
			w.spelled("phone", spellPhone, func(r int) identifier { return signup(r).phone }),
			w.spelled("device_id", spellDevice, func(r int) identifier { return signup(r).device }),
			w.spelled("ip", spellIP, func(r int) identifier { return signup(r).signupIP }),
			table.Text("channel", func(r int) string { return channels[signup(r).channel] }),
			table.Text("browser", func(r int) string { return browsers[signup(r).browser] }),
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
		{Name: "victims.csv", Truth: true, Sheet: victims},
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
