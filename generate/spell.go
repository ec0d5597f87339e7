package generate

import (
	"fmt"
	"strings"

	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/table"
)

var (
	channels = []string{"referral", "organic", "organic", "search", "social"}
	browsers = []string{"Chrome", "Safari", "Android app", "iOS app", "Edge", "Firefox", "Samsung Internet", "Opera"}
	nouns    = []string{"alder", "birch", "cedar", "elm", "fern", "hazel", "larch", "maple", "oak", "pine", "rowan", "willow"}
)

const referral = 0 // in channels

// spelling is an identifier about to be written.
type spelling struct {
	identifier
	work.Random        // the same for all with one serial number
	unique      uint32 // differs for every serial number
	style       int    // 0 to 9; varies by row
}

func (w *world) spelled(name string, spell func(spelling) string, value func(row int) identifier) table.Column {
	placeholders := map[string]string{"phone": "0000000000", "device_id": "unknown"}
	return table.Text(name, func(row int) string {
		v := value(row)
		if v == 0 {
			return placeholders[name]
		}
		style := work.Stream(w.seed, uint64(v), uint64(row))
		return spell(spelling{v, work.Stream(w.seed, uint64(v.serial())), scramble(v.serial() + uint32(w.seed)), style.Below(10)})
	})
}

// scramble is a one-to-one mixing of 32 bits.
func scramble(x uint32) uint32 {
	x = (x ^ x>>16) * 0x7feb352d
	x = (x ^ x>>15) * 0x846ca68b
	return x ^ x>>16
}

func capital(word string) string { return strings.ToUpper(word[:1]) + word[1:] }

func (w *world) spellEmail(email string, row int) string {
	if style := work.Stream(w.seed, 0, uint64(row)); style.Below(10) == 0 {
		return capital(email)
	}
	return email
}

func spellPhone(s spelling) string {
	digits := fmt.Sprint(2_000_000_000 + uint64(s.unique) + uint64(s.step()))
	switch s.style {
	case 0, 1:
		return fmt.Sprintf("(%s) %s-%s", digits[:3], digits[3:6], digits[6:])
	case 2:
		return fmt.Sprintf("+1 %s %s %s", digits[:3], digits[3:6], digits[6:])
	}
	return digits
}

func spellDevice(s spelling) string { return fmt.Sprintf("d%08x%05x", s.unique, s.Below(1<<20)) }

func spellIP(s spelling) string {
	ip := s.serial()
	return fmt.Sprintf("%d.%d.%d.%d", byte(ip>>24), byte(ip>>16), byte(ip>>8), byte(ip))
}

func spellCard(s spelling) string { return fmt.Sprintf("tok_%08x%04x", s.unique, s.Below(1<<16)) }

func spellAddress(s spelling) string {
	has := func(quirk identifier) bool { return s.identifier&quirk != 0 }
	name, way := capital(nouns[s.Below(len(nouns))]), [][2]string{{"Road", "Rd"}, {"Street", "St"}, {"Lane", "Ln"}}[s.Below(3)]
	if has(doubledLetter) {
		name += name[len(name)-1:]
	}
	if has(shortStreet) {
		way[0] = way[1]
	}
	street, postcode := fmt.Sprintf("%d %s %s", s.unique%5000+1, name, way[0]), fmt.Sprintf("%06d", s.unique/5000)
	if has(numberSign) {
		street = "No. " + street
	}
	if has(splitPostcode) {
		postcode = postcode[:3] + " " + postcode[3:]
	}
	if has(flatAfterStreet) {
		street = fmt.Sprintf("%s Apt %d", street, s.step())
	} else if s.step() > 0 {
		street = fmt.Sprintf("Flat %d, %s", s.step(), street)
	}
	switch s.style {
	case 0:
		return strings.ToUpper(street) + ", " + postcode
	case 1:
		return street + "  " + postcode
	}
	return street + ", " + postcode
}
