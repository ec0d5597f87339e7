package event

import (
	"fmt"
	"strings"

	"github.com/cespare/xxhash/v2"
)

// A masked number hides about 100,000 valid ones. Ten bits of a hash tell nearly any two apart, and still leave a hundred.
const printBits = 10

// Print is the few bits by which values that look alike when masked are told apart.
func Print(value []byte) uint16 { return uint16(xxhash.Sum64(value) >> (64 - printBits)) }

// WithPrint is the name by which a masked value can be stored and looked up.
func WithPrint(masked string, print uint16) string { return fmt.Sprintf("%s~%03x", masked, print) }

// Fingerprint is a normal value; or if that must be masked, its masked form WithPrint.
func (k Kind) Fingerprint(value string) string {
	if shown := k.Show(value); shown != value {
		return WithPrint(shown, Print([]byte(value)))
	}
	return value
}

// IsFingerprint reports whether a text has the form that WithPrint gives.
func IsFingerprint(text string) bool {
	return len(text) > 4 && text[len(text)-4] == '~' && strings.Contains(text, "***")
}

// LookupKey is the same for all spellings of one value, as people type them or as fingerprints. Phone numbers
// that have the same key may still differ; see SamePhone.
func (k Kind) LookupKey(text string) string {
	if IsFingerprint(text) {
		return text
	}
	normal := k.AppendNormal(nil, []byte(text))
	if print := k.Fingerprint(string(normal)); print != string(normal) {
		return print
	}
	return k.KeyOfNormal(normal)
}

// KeyOfNormal is LookupKey for a normal value that needs no mask.
func (k Kind) KeyOfNormal(value []byte) string {
	if _, isNumber := lastDigits(value); isNumber && k == Phone {
		return string(value[len(value)-8:])
	}
	return (&Field{Kind: k}).Key(value)
}

// SamePhone reports whether two normal numbers differ only by a country's code or a leading 0.
func SamePhone(a, b string) bool {
	if a, b = strings.TrimPrefix(a, "0"), strings.TrimPrefix(b, "0"); len(a) < len(b) {
		a, b = b, a
	}
	return strings.HasSuffix(a, b) && len(a)-len(b) <= 3
}

// KindByName is the kind of identifier that a column of this name holds, or "".
func KindByName(name string) Kind {
	kind, _ := kindByName(spaced(name))
	return kind
}
