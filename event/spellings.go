package event

import (
	"bytes"

	"github.com/cespare/xxhash/v2"

	"github.com/ringfinder/ringfinder/ids"
	"github.com/ringfinder/ringfinder/internal/radix"
	"github.com/ringfinder/ringfinder/internal/work"
)

// mergeSpellings joins values that are the same only in view of one another, and
// keeps the fullest spelling for people to read.
func (f *Field) mergeSpellings() {
	switch f.Kind {
	case Phone:
		f.merge(lastDigits, f.internationalForm)
	case Address:
		var buffer []byte
		f.merge(func(address []byte) (uint64, bool) {
			buffer = appendUnspaced(buffer[:0], address)
			return xxhash.Sum64(buffer) >> 31, true
		}, f.mostSpacedForm)
	}
}

// merge groups values by a key, and replaces each by the form chosen among its group.
func (f *Field) merge(key func(value []byte) (uint64, bool), choose func(v int32, group []int32) int32) {
	const mostForms = 16 // a larger group is no set of spellings
	keys, values := work.Large[uint64](f.Values.Len())[:0], work.Large[int32](f.Values.Len())[:0]
	for v := range int32(f.Values.Len()) {
		if k, ok := key(f.Values.Bytes(v)); ok {
			keys, values = append(keys, k), append(values, v)
		}
	}
	radix.Sort(keys, values)
	same, changed := work.Sequence(f.Values.Len()), false
	for lo, hi := range radix.Runs(keys) {
		for i := lo; i < hi && hi-lo > 1 && hi-lo <= mostForms; i++ {
			same[values[i]] = choose(values[i], values[lo:hi])
			changed = changed || same[values[i]] != values[i]
		}
	}
	for _, c := range f.Columns {
		for row := 0; changed && row < len(c.Values); row++ {
			if v := c.Values[row]; v != ids.None {
				c.Values[row] = same[v]
			}
		}
	}
}

// lastDigits are what all forms of a phone number have in common.
func lastDigits(number []byte) (key uint64, ok bool) {
	const compared = 8
	if len(number) < compared || len(bytes.TrimLeft(number, "0123456789")) > 0 {
		return 0, false
	}
	for _, digit := range number[len(number)-compared:] {
		key = 10*key + uint64(digit-'0')
	}
	return key, true
}

// internationalForm is v with a country code, if the group has exactly one such. No country is assumed.
func (f *Field) internationalForm(v int32, group []int32) int32 {
	national := bytes.TrimPrefix(f.Values.Bytes(v), []byte("0"))
	form := v
	for _, other := range group {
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

// appendUnspaced drops every space but those between digits: 1 23 is not 12 3.
func appendUnspaced(dst, address []byte) []byte {
	for i, c := range address {
		if c != ' ' || address[i-1]-'0' <= 9 && address[i+1]-'0' <= 9 { // a normal address has no space at its ends
			dst = append(dst, c)
		}
	}
	return dst
}

func (f *Field) mostSpacedForm(v int32, group []int32) int32 {
	unspaced := appendUnspaced(nil, f.Values.Bytes(v))
	for _, other := range group {
		if address := f.Values.Bytes(other); ids.Compare(address, f.Values.Bytes(v)) > 0 && bytes.Equal(appendUnspaced(nil, address), unspaced) {
			v = other
		}
	}
	return v
}

// mergedAway marks the values that mergeSpellings has left in no row. It is nil for kinds that have none.
func (f *Field) mergedAway() []bool {
	if f.Kind != Phone && f.Kind != Address {
		return nil
	}
	gone := work.Filled(f.Values.Len(), true)
	for _, c := range f.Columns {
		for _, v := range c.Values {
			if v != ids.None {
				gone[v] = false
			}
		}
	}
	return gone
}
