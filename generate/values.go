package generate

import (
	"math"
	"strconv"
	"strings"
)

// This file hands out identifiers. Honest ones have neighbours by chance, so
// that nearness alone does not mark a ring.

// An identifier is a number until it is written; 0 is a placeholder. An IP is
// the address itself. Any other is a serial number in the low 32 bits, then 16
// bits of step (the next phone number, or flat), then the quirks of its spelling.
type identifier uint64

const stepShift, quirkShift = 32, 48

func (v identifier) serial() uint32 { return uint32(v) }

func (v identifier) step() int { return int(uint16(v >> stepShift)) }

func (v identifier) next(steps int) identifier { return v + identifier(steps)<<stepShift }

// The ways in which one person's spelling of an address differs from another's.
const (
	shortStreet identifier = 1 << (quirkShift + iota)
	flatAfterStreet
	splitPostcode
	numberSign
	doubledLetter
)

// registry is what has been handed out.
type registry struct {
	issued  identifier
	emails  map[string]bool // without their dots, which some providers ignore
	subnets []subnet        // those of homes and cafes
	blocks  []identifier    // the last flat let in each block
}

// subnet is a /24 and the last host handed out in it.
type subnet struct{ prefix, host uint32 }

func (w *world) openRegistry(accounts int) {
	w.emails = make(map[string]bool, accounts)
	w.subnets = several(accounts/3, func() subnet { return *w.newSubnet() })
	w.blocks = several(accounts/15, w.fresh)
}

func (w *world) fresh() identifier {
	w.issued++
	return w.issued
}

// newSubnet avoids the private, loopback and multicast ranges.
func (w *world) newSubnet() *subnet {
	for {
		if first := 11 + w.Uint32N(213); first != 100 && first != 127 && first != 169 && first != 172 && first != 192 {
			return &subnet{prefix: first<<16 | w.Uint32N(1<<16), host: w.Uint32N(254)}
		}
	}
}

// ipIn steps by a number coprime to 254, so no host repeats before the subnet is full.
func (w *world) ipIn(s *subnet) identifier {
	s.host = (s.host + 97) % 254
	return identifier(s.prefix<<8 | (1 + s.host))
}

func (w *world) newIP() identifier {
	return w.ipIn(&w.subnets[int(math.Pow(w.Float64(), 1.3)*float64(len(w.subnets)))])
}

func (w *world) newAddress() identifier {
	if !w.chance(0.3) {
		return w.respelled(w.fresh())
	}
	flat := &w.blocks[w.IntN(1+w.IntN(len(w.blocks)))]
	*flat = flat.next(w.between(1, 4))
	return w.respelled(*flat)
}

// respelled is the same address as someone else might write it.
func (w *world) respelled(address identifier) identifier {
	address &= 1<<quirkShift - 1
	for i, share := range [...]float64{0.4, 0.4, 0.3, 0.15, 0.05} {
		if quirk := shortStreet << i; w.chance(share) && (quirk != flatAfterStreet || address.step() > 0) {
			address |= quirk
		}
	}
	return address
}

var (
	domains    = []string{"@example.com", "@example.com", "@example.net", "@example.org"}
	givenNames = strings.Fields(`anna james maria david sara john wei emma ali laura omar nina paul mei tom lucy ivan rosa ben aisha
		sam julia raj kate leo hana max olga dan zoe carlos eva ken lena yusuf amy hugo priya joe ines mark tara felix noor adam
		clara ravi jill oscar yuki pete dana luis ruth emil gina kofi vera neil iris`)
	surnameHeads = strings.Fields(`ash black brad brook clay craw dun east fair gold green hal har hol kings lang mar mill new nor
		oak pem red ros shel stan thorn under wake west whit wood al bar cal dray el fen gar lind`)
	surnameTails = strings.Fields("son ton ley ford man well wood field by er worth ham more wick den ridge stone land croft berg")
	tags         = strings.Fields("shop pay buy app wallet deals home a x")
)

// emailStem is a name, common ones being likelier, or a nickname.
func (w *world) emailStem() string {
	given := givenNames[w.skewed(len(givenNames))]
	if w.chance(0.05) {
		return given + pick(w, nouns)
	}
	if w.chance(0.15) {
		given = given[:1]
	}
	return given + pick(w, []string{".", ".", "", "_"}) + surnameHeads[w.skewed(len(surnameHeads))] + pick(w, surnameTails)
}

// newEmail adds a year or a number to a stem by taste, or because the plain one is taken.
func (w *world) newEmail() string {
	stem, domain, digits := w.emailStem(), pick(w, domains), w.chance(0.4)
	most := 99
	email := w.unusedEmail(func() string {
		if most += most / 4; !digits {
			digits = true
			return stem + domain
		}
		year := 1960 + w.IntN(46)
		return stem + strconv.Itoa(pick(w, []int{year, year % 100, w.between(1, most)})) + domain
	})
	if w.chance(0.02) {
		return w.alias(email)
	}
	return email
}

// alias is another address of the same mailbox.
func (w *world) alias(email string) string {
	mailbox, domain, _ := strings.Cut(email, "@")
	mailbox, _, _ = strings.Cut(mailbox, "+")
	return w.unusedEmail(func() string {
		tag := pick(w, tags)
		if w.chance(0.5) {
			tag += strconv.Itoa(w.between(1, 99))
		}
		return mailbox + "+" + tag + "@" + domain
	})
}

func (w *world) unusedEmail(propose func() string) string {
	for {
		email := propose()
		if key := strings.ReplaceAll(email, ".", ""); !w.emails[key] {
			w.emails[key] = true
			return email
		}
	}
}
