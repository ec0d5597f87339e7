package event

import (
	"bytes"

	"github.com/ringfinder/ringfinder/ids"
	"github.com/ringfinder/ringfinder/internal/radix"
	"github.com/ringfinder/ringfinder/internal/work"
)

// addCountryCodes makes a national number the same value as its international
// form, when the field holds exactly one such form. No country is assumed.
func (f *Field) addCountryCodes() {
	const compared = 9 // last digits, which all forms of a number have in common
	var keys []uint64
	var values []int32
	for v := range int32(f.Values.Len()) {
		number, key := f.Values.Bytes(v), uint64(0)
		if len(number) < compared || len(bytes.TrimLeft(number, "0123456789")) > 0 {
			continue
		}
		for _, digit := range number[len(number)-compared:] {
			key = 10*key + uint64(digit-'0')
		}
		keys, values = append(keys, key), append(values, v)
	}
	radix.Sort(keys, values)
	same := work.Sequence(f.Values.Len())
	for lo, hi := 0, 0; lo < len(keys); lo = hi {
		for hi = lo + 1; hi < len(keys) && keys[hi] == keys[lo]; hi++ {
		}
		const mostForms = 8 // beyond it these are not phone numbers
		for i := lo; i < hi && hi-lo > 1 && hi-lo <= mostForms; i++ {
			same[values[i]] = f.internationalForm(values[i], values[lo:hi])
		}
	}
	for _, c := range f.Columns {
		for row, v := range c.Values {
			if v != ids.None {
				c.Values[row] = same[v]
			}
		}
	}
}

func (f *Field) internationalForm(v int32, candidates []int32) int32 {
	national := bytes.TrimPrefix(f.Values.Bytes(v), []byte("0"))
	form := v
	for _, other := range candidates {
		number := f.Values.Bytes(other)
		if code := len(number) - len(national); 1 <= code && code <= 3 && number[0] != '0' && bytes.HasSuffix(number, national) {
			if form != v {
				return v
			}
			form = other
		}
	}
	return form
}
