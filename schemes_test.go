package ringfinder_test

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/ringfinder/ringfinder/link"
	"github.com/ringfinder/ringfinder/pattern"
	"github.com/ringfinder/ringfinder/ring"
)

func plantLockstep(m *market) {
	for wave := range 5 {
		for _, a := range names("bad", 10) {
			m.buy(a, fmt.Sprint("item", wave), midsummer+time.Duration(wave)*9*oneDay+m.upTo(20*time.Minute))
			m.shop(a, wave%2)
		}
	}
}

func plantCycle(n int) func(*market) {
	return func(m *market) { m.relay(midsummer, 5000, append(names("bad", n), "bad0")...) }
}

// plantFanIn has twelve victims pay 1,000 each to four mules, who pass it to one collector.
func plantFanIn(m *market) {
	for i, victim := range names("victim", 12) {
		m.relay(midsummer+time.Duration(i)*31*time.Hour, 1000, victim, fmt.Sprint("mule", i%4), "boss0")
	}
}

func plantFanOut(m *market) {
	for i, mule := range names("mule", 6) {
		m.relay(midsummer+time.Duration(i)*time.Hour, 2000+300*float64(i), "bad0", mule, fmt.Sprint("boss", i))
	}
}

func plantChain(m *market) {
	m.relay(midsummer, 8000, slices.Concat([]string{"victim0"}, names("mule", 5), []string{"boss0"})...)
}

// plantBulk has mules that take in for ten days and pay out two weeks later, in other sums.
func plantBulk(m *market) {
	for i, mule := range names("mule", 5) {
		for j := range 6 {
			m.pay(fmt.Sprint("bad", j%2), mule, midsummer+m.upTo(10*oneDay), 1000+float64(400*j+10*i))
		}
		for j := range 4 {
			m.pay(mule, fmt.Sprint("boss", j%2), midsummer+23*oneDay+m.upTo(3*oneDay), 2200+500*float64(j))
		}
	}
}

func plantSplit(m *market) {
	for i, a := range names("bad", 5) {
		for range 6 {
			m.pay(a, "boss0", midsummer+time.Duration(i)*20*oneDay+m.upTo(8*time.Hour), 950+49*m.Float64())
		}
	}
}

func plantBlock(m *market) {
	for _, a := range names("bad", 15) {
		for _, product := range names("fake", 10) {
			m.buy(a, product, m.anyTime())
		}
	}
}

func plantCube(m *market) {
	for _, a := range names("bad", 15) {
		for _, product := range names("item", 6) {
			m.buy(a, product, midsummer+m.upTo(10*time.Hour))
		}
	}
}

func plantClique(m *market) {
	for i, a := range names("bad", 10) {
		for _, b := range names("bad", i) {
			m.pay(a, b, m.anyTime(), 40*math.Exp(m.NormFloat64()))
		}
	}
}

func plantNear(column, format string) func(*market) {
	return func(m *market) { m.openTogether(column, func(i int) string { return fmt.Sprintf(format, 11+i) }) }
}

func plantAddresses(m *market) {
	spellings := []string{"12 North Maple Street", "12 N Maple St", "12 N. Maple St Apt 4", "12 N Maple St #9", "12 N Mapel St", "Unit 7 12 N Maple St", "12 North Maple St Apt 2", "12 N Mapple Street"}
	m.openTogether("address", func(i int) string { return spellings[i] })
}

// schemes gives each scheme's clue, its kind, and its members by name and role.
var schemes = map[string]struct {
	plant func(*market)
	clue  link.Clue
	kind  pattern.Kind
	cast  string
}{
	"lockstep":     {plantLockstep, link.Lockstep, pattern.Lockstep, "bad core:10"},
	"cycle":        {plantCycle(5), link.Cycles, pattern.Cycle, "bad core:5"},
	"long cycle":   {plantCycle(12), link.Mules, pattern.Cycle, "bad core:12"},
	"fan-in":       {plantFanIn, link.Mules, pattern.FanIn, "boss collector:1 mule mule:4 victim victim:12"},
	"fan-out":      {plantFanOut, link.Mules, pattern.FanOut, "bad core:1 boss collector:6 mule mule:6"},
	"pass-through": {plantChain, link.Mules, pattern.PassThrough, "boss collector:1 mule mule:5 victim victim:1"},
	"bulk":         {plantBulk, link.FlowScope, pattern.FanOut, "bad core:2 boss collector:2 mule mule:5"},
	"split":        {plantSplit, link.Split, pattern.Split, "bad core:5 boss collector:1"},
	"block":        {func(m *market) { plantBlock(m); drop("time", m.orders) }, link.Fraudar, pattern.DenseBlock, "bad core:15"},
	"cube":         {plantCube, link.DCube, pattern.Lockstep, "bad core:15"},
	"clique":       {plantClique, link.KCore, pattern.PaymentCore, "bad core:10"},
	"aliases":      {plantNear("email", "jo.doe+%d@gmail.com"), link.NearValues, ring.NearValues, "bad core:8"},
	"series":       {plantNear("email", "shopper%d@mail.com"), link.NearValues, ring.NearValues, "bad core:8"},
	"subnet":       {plantNear("ip", "203.0.113.%d"), link.NearValues, ring.NearValues, "bad core:8"},
	"phones":       {plantNear("phone", "41555501%d"), link.NearValues, ring.NearValues, "bad core:8"},
	"addresses":    {plantAddresses, link.NearValues, ring.NearValues, "bad core:8"},
	"weekly cycle": {func(m *market) {
		for week := range time.Duration(6) {
			m.relay(midsummer+week*7*oneDay, 5000, append(names("bad", 5), "bad0")...)
		}
	}, link.Cycles, pattern.Cycle, "bad core:5"},
	"plain fan-in": {func(m *market) {
		for _, a := range names("bad", 10) {
			m.pay(a, "boss0", midsummer+m.upTo(2*oneDay), 3000+2000*m.Float64())
		}
	}, link.Fans, pattern.FanIn, "bad core:10 boss collector:1"},
}

var honestTwins = map[string]func(*market){
	"nothing": func(*market) {},
	"payroll and rent": func(m *market) {
		for month := range time.Duration(12) {
			m.pay("client", "firm", month*30*oneDay, 62000)
			for i, a := range names("u", 25) {
				m.pay("firm", a, (month*30+1)*oneDay, 2000+40*float64(i))
				m.pay(a, fmt.Sprint("landlord", i%3), (month*30+2)*oneDay+m.upTo(oneDay), 1600+35*float64(i))
			}
		}
	},
	"a single payday": func(m *market) {
		for i, a := range names("u", 25) {
			m.pay("firm", a, midsummer, 2000+40*float64(i))
		}
	},
	"a large payday": func(m *market) {
		for i, a := range names("u", 200) {
			m.pay("firm", a, midsummer, 2000+10*float64(i))
		}
	},
	"refunds": func(m *market) {
		for _, a := range names("u", 60) {
			m.relay(m.anyTime(), 300+900*m.Float64(), a, "shop", a)
		}
	},
	"loans repaid": func(m *market) {
		for i, a := range names("u", 5) {
			m.pay("lender", a, midsummer+time.Duration(i)*6*oneDay, 3000)
			m.pay(a, "lender", midsummer+time.Duration(i+1)*6*oneDay-time.Hour, 3000)
		}
	},
	"a gift collection": func(m *market) {
		for _, a := range names("u", 15) {
			m.pay(a, "organiser", midsummer+m.upTo(3*oneDay), 25)
		}
		m.pay("organiser", "u99", midsummer+3*oneDay+time.Hour, 375)
	},
	"flash sales": func(m *market) {
		for _, product := range names("sale", 3) {
			at := m.anyTime()
			for _, a := range m.Perm(1500)[:200] {
				m.buy(fmt.Sprint("u", a), product, at+m.upTo(10*time.Minute))
			}
		}
	},
	"a subscription": func(m *market) {
		for month := range time.Duration(12) {
			for i, a := range names("u", 100) {
				at := month*30*oneDay + time.Duration(i)*time.Second
				m.buy(a, "plan", at)
				m.pay(a, "service", at, 9.99)
			}
		}
	},
	"two subscriptions billed on the first": func(m *market) {
		for month := range time.Duration(12) {
			for i, a := range m.people[:300] {
				if i < 200 {
					m.buy(a["account"], "music", month*30*oneDay+time.Duration(i)*time.Second)
				}
				if i%2 == 0 {
					m.buy(a["account"], "films", month*30*oneDay+time.Duration(i)*time.Second)
				}
			}
		}
	},
}
