package event

import (
	"bytes"
	"net/netip"
	"slices"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"

	"github.com/ringfinder/ringfinder/table"
)

// Kind is a sort of identifier. It decides which spellings count as one value.
type Kind string

// The kinds. Every value loses the spaces around it.
const (
	Email   Kind = "e-mail"  // case is ignored
	Phone   Kind = "phone"   // only the digits count, less a leading 00
	Card    Kind = "card"    // only the digits count; shown masked
	IP      Kind = "IP"      // the standard form, without a port
	Address Kind = "address" // case, spacing and punctuation are ignored
	Device  Kind = "device"  // case is ignored in UUIDs and MAC addresses
	Other   Kind = "other"
)

// IsPlace reports whether values of this kind say where an account is, not what
// it owns. Strangers share places: offices, halls of residence, carriers.
func (k Kind) IsPlace() bool { return k == IP || k == Address }

// AppendNormal appends the one spelling of value by which it is compared.
func (k Kind) AppendNormal(dst, value []byte) []byte {
	value = bytes.TrimSpace(value)
	switch k {
	case Email:
		return appendLower(dst, value)
	case Phone:
		return appendDigits(dst, value, true)
	case Card:
		return appendDigits(dst, value, false)
	case IP:
		return appendIP(dst, value)
	case Address:
		return appendAddress(dst, value)
	case Device:
		if len(value) == 36 && value[8] == '-' && value[23] == '-' || len(value) == 17 && value[2] == ':' && value[14] == ':' {
			return appendLower(dst, value)
		}
	}
	return append(dst, value...)
}

// Show returns a normal value as people may see it.
func (k Kind) Show(value string) string {
	switch k {
	case Card:
		return table.MaskLongNumbers(value)
	case Phone, IP, Device: // an IMEI has 15 digits, and passes the same check as a card
		if len(value) < 16 || k == IP {
			return value
		}
	}
	return table.MaskCards(value)
}

func appendLower(dst, value []byte) []byte {
	start := len(dst)
	dst = append(dst, value...)
	for i, c := range value {
		if c >= utf8.RuneSelf {
			return append(dst[:start], bytes.ToLower(value)...)
		} else if c-'A' < 26 {
			dst[start+i] = c + 'a' - 'A'
		}
	}
	return dst
}

// appendDigits keeps only the digits of a punctuated number. Anything else,
// such as a token or a hash, is kept as it is.
func appendDigits(dst, value []byte, phone bool) []byte {
	start := len(dst)
	number := bytes.TrimSuffix(value, []byte(".0"))                                   // a data frame's float
	if before, after, ok := bytes.Cut(number, []byte("(0)")); ok && len(before) > 0 { // +44 (0)20...
		number = slices.Concat(before, after)
	}
	for at := 0; at < len(number); at++ {
		r := rune(number[at])
		if r >= utf8.RuneSelf {
			wide, size := utf8.DecodeRune(number[at:])
			r, at = narrow(wide), at+size-1
		}
		switch {
		case '0' <= r && r <= '9':
			dst = append(dst, byte(r))
		case r == '-' && at == 0: // -1 is not 1
			return append(dst[:start], value...)
		case r == ' ' || r == '-' || r == '\'' || r == '.' || phone && (r == '+' || r == '(' || r == ')' || r == '/'):
		case r < utf8.RuneSelf || !unicode.In(r, unicode.Space, unicode.Pd, unicode.Cf):
			return append(dst[:start], value...)
		}
	}
	if digits := dst[start:]; phone && len(digits) > 10 && digits[0] == '0' && digits[1] == '0' {
		return append(dst[:start], digits[2:]...)
	}
	return dst
}

// narrow turns a full-width letter, digit or mark into its plain form.
func narrow(r rune) rune {
	if p := width.LookupRune(r); p.Kind() == width.EastAsianFullwidth {
		return p.Narrow()
	}
	return r
}

func appendIP(dst, value []byte) []byte {
	if bytes.IndexByte(value, ':') >= 0 {
		if ip, err := netip.ParseAddr(string(value)); err == nil {
			return ip.Unmap().AppendTo(dst)
		} else if socket, err := netip.ParseAddrPort(string(value)); err == nil {
			return socket.Addr().Unmap().AppendTo(dst)
		}
	}
	return append(dst, value...)
}

// appendAddress keeps lower-case words with one space between them, and none
// beside Chinese, Japanese or Korean text, where spaces mean nothing.
func appendAddress(dst, value []byte) []byte {
	const firstCJK = 0x2e80
	gap, spaced := false, false
	for at := 0; at < len(value); at++ {
		r := rune(value[at])
		switch {
		case 'a' <= r && r <= 'z' || '0' <= r && r <= '9':
		case 'A' <= r && r <= 'Z':
			r += 'a' - 'A'
		case r < utf8.RuneSelf:
			gap = gap || r != '\''
			continue
		default:
			wide, size := utf8.DecodeRune(value[at:])
			if r, at = unicode.ToLower(narrow(wide)), at+size-1; !unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark) {
				gap = gap || r != '’'
				continue
			}
		}
		if gap && spaced && r < firstCJK {
			dst = append(dst, ' ')
		}
		dst, gap, spaced = utf8.AppendRune(dst, r), false, r < firstCJK
	}
	return dst
}
