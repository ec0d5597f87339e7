package generate

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/ringfinder/ringfinder/event"
	"github.com/ringfinder/ringfinder/internal/testkit"
)

func number(cell string) float64 { return testkit.Must(strconv.ParseFloat(cell, 64)) }

func seconds(cell string) int64 { return testkit.Must(time.Parse(time.DateTime, cell)).Unix() }

type payment struct {
	payer, payee string
	time         int64
	amount       float64
}

// written is a world as its tables show it.
type written struct {
	rows           map[string][][]string
	ringOf         map[string]string
	members        map[string][]string // by ring
	rings          map[string][]string // by kind, old and new accounts together
	sent, received map[string][]payment
	own            map[string]map[string][][]string // rows by file and account
}

func readBack(t *testing.T, options Rings) *written {
	w := &written{rows: tables(t, options), ringOf: map[string]string{}, members: map[string][]string{}, rings: map[string][]string{},
		sent: map[string][]payment{}, received: map[string][]payment{}, own: map[string]map[string][][]string{}}
	for _, row := range w.rows["truth.csv"] {
		if kind := strings.TrimSuffix(row[2], ", old accounts"); w.members[row[1]] == nil {
			w.rings[kind] = append(w.rings[kind], row[1])
		}
		w.ringOf[row[0]], w.members[row[1]] = row[1], append(w.members[row[1]], row[0])
	}
	for _, row := range w.rows["transfers.csv"] {
		p := payment{row[0], row[1], seconds(row[2]), number(row[3])}
		w.sent[p.payer], w.received[p.payee] = append(w.sent[p.payer], p), append(w.received[p.payee], p)
	}
	for _, file := range []string{"signups.csv", "logins.csv", "orders.csv"} {
		w.own[file] = map[string][][]string{}
		for _, row := range w.rows[file] {
			w.own[file][row[0]] = append(w.own[file][row[0]], row)
		}
	}
	return w
}

func TestPlantedStructure(t *testing.T) {
	w := readBack(t, Rings{Accounts: 100_000, FraudShare: 0.02, Seed: 1})
	for kind, holds := range map[string]func(members []string) bool{
		"cycle": w.closesInTimeOrder, "mules": w.forwardsToOne, "split payments": w.paysInPieces,
		"lockstep": w.ordersTogether, "near identifiers": w.hasNearValues,
	} {
		if len(w.rings[kind]) < 14 {
			t.Errorf("only %d rings of the kind %s", len(w.rings[kind]), kind)
		}
		for _, ring := range w.rings[kind] {
			if !holds(w.members[ring]) {
				t.Errorf("%s does not show the marks of its kind, %s", ring, kind)
			}
			if value := w.sharedValue(w.members[ring]); value != "" {
				t.Errorf("%s (%s) has %s to itself", ring, kind, value)
			}
		}
	}
	for _, row := range w.rows["victims.csv"] {
		paid := slices.ContainsFunc(w.sent[row[0]], func(p payment) bool { return w.ringOf[p.payee] == row[1] })
		if w.ringOf[row[0]] != "" || !paid || !slices.Contains(w.rings["mules"], row[1]) {
			t.Errorf("%v is not an honest account that paid a mule", row)
		}
	}
	if len(w.rows["victims.csv"]) < 40 {
		t.Errorf("only %d victims", len(w.rows["victims.csv"]))
	}
	for _, kind := range []string{"flash sale", "deal hunters", "subscription", "payroll", "rent", "flatmates", "refund", "loan", "gift collection", "friends", "small seller"} {
		if !slices.ContainsFunc(w.rows["lookalikes.csv"], func(row []string) bool { return row[2] == kind }) {
			t.Errorf("no honest group of the kind %s", kind)
		}
	}
	for way, source := range sources {
		holders, neighbours := map[string]int{}, 0
		for account := range w.own["signups.csv"] {
			if values := source(w, account); w.ringOf[account] == "" && len(values) > 0 {
				if holders[values[0]]++; holders[values[0]] > 1 {
					neighbours++
				}
			}
		}
		if neighbours < 500 {
			t.Errorf("only %d honest accounts have a neighbour by %s", neighbours, way)
		}
	}
}

func (w *written) closesInTimeOrder(members []string) bool {
	var closes func(origin string, last payment, hops int) bool
	closes = func(origin string, last payment, hops int) bool {
		if last.payee == origin {
			return hops == len(members)
		}
		return slices.ContainsFunc(w.sent[last.payee], func(p payment) bool {
			return slices.Contains(members, p.payee) && p.time > last.time && p.amount < last.amount && p.amount > 0.9*last.amount && closes(origin, p, hops+1)
		})
	}
	return slices.ContainsFunc(members, func(origin string) bool {
		return slices.ContainsFunc(w.sent[origin], func(p payment) bool { return slices.Contains(members, p.payee) && closes(origin, p, 1) })
	})
}

// forwardsToOne allows for a collector and a source. All others pass on what they have just received.
func (w *written) forwardsToOne(members []string) bool {
	sinks, forwarders := 0, 0
	for _, m := range members {
		inside := slices.DeleteFunc(slices.Clone(w.sent[m]), func(p payment) bool { return !slices.Contains(members, p.payee) })
		if len(inside) == 0 {
			sinks++
		} else if !slices.ContainsFunc(inside, func(out payment) bool {
			recent := 0.0
			for _, in := range w.received[m] {
				if in.time < out.time && out.time-in.time < 4*day {
					recent += in.amount
				}
			}
			return out.amount >= recent
		}) {
			forwarders++
		}
	}
	return sinks == 1 && forwarders >= len(members)-2
}

func (w *written) paysInPieces(members []string) bool {
	return slices.ContainsFunc(members, func(collector string) bool {
		payers, receipts := map[string]bool{}, w.received[collector]
		for _, first := range receipts {
			pieces := 0
			for _, p := range receipts {
				if p.payer == first.payer && p.time >= first.time && p.time-first.time < day && math.Abs(p.amount/first.amount-1) < 0.1 {
					pieces++
				}
			}
			if pieces >= 3 && slices.Contains(members, first.payer) {
				payers[first.payer] = true
			}
		}
		return len(payers) == len(members)-1
	})
}

// ordersTogether asks for three merchants at which half of the members ordered within nine hours.
func (w *written) ordersTogether(members []string) bool {
	times, crowded := map[string][]int64{}, map[string]bool{}
	for _, m := range members {
		for _, row := range w.own["orders.csv"][m] {
			times[row[4]] = append(times[row[4]], seconds(row[1]))
		}
	}
	for merchant, at := range times {
		slices.Sort(at)
		for first, last := 0, (len(members)-1)/2; last < len(at); first, last = first+1, last+1 {
			if at[last]-at[first] <= 9*hour {
				crowded[merchant] = true
			}
		}
	}
	return len(crowded) >= 3
}

// sources cut an account's values down to the part that near ones have in common.
var sources = map[string]func(w *written, account string) []string{
	"e-mail": func(w *written, account string) []string {
		email := strings.ToLower(w.own["signups.csv"][account][0][2])
		return []string{email[:strings.IndexAny(email, "0123456789+@")]}
	},
	"phone": func(w *written, account string) []string {
		phone := event.Phone.AppendNormal(nil, []byte(w.own["signups.csv"][account][0][3]))
		return []string{string(phone[len(phone)-10 : len(phone)-3])}
	},
	"subnet": func(w *written, account string) (subnets []string) {
		for _, row := range w.own["logins.csv"][account] {
			subnets = append(subnets, row[3][:strings.LastIndex(row[3], ".")])
		}
		return subnets
	},
	"postcode": func(w *written, account string) (postcodes []string) {
		for _, row := range w.own["orders.csv"][account] {
			address := strings.ReplaceAll(row[3], " ", "")
			postcodes = append(postcodes, address[len(address)-6:])
		}
		return postcodes
	},
}

func (w *written) hasNearValues(members []string) bool {
	for _, source := range sources {
		holders := map[string]int{}
		for _, m := range members {
			for _, value := range slices.Compact(slices.Sorted(slices.Values(source(w, m)))) {
				if holders[value]++; 2*holders[value] >= len(members) {
					return true
				}
			}
		}
	}
	return false
}

// sharedValue finds an identifier that two members hold and nobody else does, as a carrier's IP is held.
func (w *written) sharedValue(members []string) string {
	for file, columns := range map[string][]int{"signups.csv": {2, 3, 4, 5}, "logins.csv": {2, 3}, "orders.csv": {2, 3}} {
		for _, c := range columns {
			holder := map[string]string{}
			for _, m := range members {
				for _, row := range w.own[file][m] {
					other := holder[row[c]]
					if holder[row[c]] = m; other != "" && other != m &&
						!slices.ContainsFunc(w.rows[file], func(r []string) bool { return r[c] == row[c] && w.ringOf[r[0]] == "" }) {
						return row[c]
					}
				}
			}
		}
	}
	return ""
}
