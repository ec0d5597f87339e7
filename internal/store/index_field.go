package store

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/ringfinder/ringfinder/event"
	"github.com/ringfinder/ringfinder/ids"
	"github.com/ringfinder/ringfinder/link"
)

// IndexField is a link field. Card numbers in it are masked.
type IndexField struct {
	Name    string
	Text    []byte
	Ends    []int64
	Start   []int32
	Holders []int32
	LeftOut []string // why each of the last values links nobody

	// The earliest runs lack the rest.
	Kind    event.Kind
	Columns []string
	Masked  []int32  // the values that are masked, in increasing order
	Prints  []uint16 // beside them
	// Own are the fingerprints of values that a ring's member alone holds, which a new account may yet turn up with.
	OwnText    []byte
	OwnEnds    []int64
	OwnHolders []int32
}

// Value is a value in an Index.
type Value struct {
	Field   string
	Text    []byte
	Holders []int32
	LeftOut string // why it links nobody, if so
}

// Shared is the number of values that several accounts hold. Those after them are Own.
func (f *IndexField) Shared() int { return len(f.Ends) }

// Len is the number of values.
func (f *IndexField) Len() int { return len(f.Ends) + len(f.OwnEnds) }

// Value is the v-th.
func (f *IndexField) Value(v int32) Value {
	if own := v - int32(f.Shared()); own >= 0 {
		return Value{Field: f.Name, Text: (&ids.List{Text: f.OwnText, Ends: f.OwnEnds}).Bytes(own), Holders: f.OwnHolders[own : own+1]}
	}
	value := Value{Field: f.Name, Text: (&ids.List{Text: f.Text, Ends: f.Ends}).Bytes(v), Holders: f.Holders[f.Start[v]:f.Start[v+1]]}
	if at := int(v) - (f.Shared() - len(f.LeftOut)); at >= 0 {
		value.LeftOut = f.LeftOut[at]
	}
	return value
}

// Fingerprint is that of the v-th value.
func (f *IndexField) Fingerprint(v int32) string {
	if at, masked := slices.BinarySearch(f.Masked, v); masked {
		return event.WithPrint(string(f.Value(v).Text), f.Prints[at])
	}
	return string(f.Value(v).Text)
}

func indexField(s *link.Sharing, isMember []bool) IndexField {
	f := IndexField{Name: s.Field.Name, Kind: s.Field.Kind, Start: slices.Clone(s.Start), Holders: slices.Clone(s.Accounts)}
	text := ids.List{Text: make([]byte, 0, len(s.Values.Text)), Ends: make([]int64, 0, s.Len()+len(s.Dropped))}
	add := func(shown string, exact []byte) {
		if shown != string(exact) {
			f.Masked, f.Prints = append(f.Masked, int32(text.Len())), append(f.Prints, event.Print(exact))
		}
		text.Append([]byte(shown))
	}
	for v := range int32(s.Len()) {
		add(s.Show(v), s.Values.Bytes(v))
	}
	dropped := map[int32]bool{}
	for i, d := range s.Dropped {
		code := s.DroppedCodes[i]
		add(d.Value, s.Field.Values.Bytes(code))
		f.Holders, f.LeftOut, dropped[code] = append(f.Holders, d.Holders...), append(f.LeftOut, d.Why), true
		f.Start = append(f.Start, int32(len(f.Holders)))
	}
	f.Text, f.Ends = text.Text, text.Ends
	f.addOwn(s, func(account, code int32) bool {
		return isMember[account] && s.Numbers[code] == ids.None && !dropped[code]
	})
	return f
}

func (f *IndexField) addOwn(s *link.Sharing, isOwn func(account, code int32) bool) {
	var held [][2]int32
	for _, c := range s.Field.Columns {
		f.Columns = append(f.Columns, c.Name)
		for row, code := range c.Values {
			if code != ids.None && isOwn(c.Table.Accounts[row], code) && !s.Field.IsPlaceholder(s.Field.Values.Bytes(code)) {
				held = append(held, [2]int32{c.Table.Accounts[row], code})
			}
		}
	}
	slices.SortFunc(held, func(a, b [2]int32) int {
		return cmp.Or(cmp.Compare(a[0], b[0]), bytes.Compare(s.Field.Values.Bytes(a[1]), s.Field.Values.Bytes(b[1])))
	})
	var own ids.List
	for _, pair := range slices.Compact(held) {
		own.Append([]byte(s.Field.Kind.Fingerprint(s.Field.Values.At(pair[1]))))
		f.OwnHolders = append(f.OwnHolders, pair[0])
	}
	slices.Sort(f.Columns)
	f.OwnText, f.OwnEnds, f.Columns = own.Text, own.Ends, slices.Compact(f.Columns)
}
