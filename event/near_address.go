package event

import (
	"bytes"
	"cmp"
	"context"
	"slices"

	"github.com/ringfinder/ringfinder/ids"
	"github.com/ringfinder/ringfinder/internal/radix"
)

// respellings sorts addresses by all but the street's name, which leaves few names to compare.
func (g *grouper) respellings(ctx context.Context) error {
	all, err := sortByKey(ctx, g, (*building).key)
	s := streetSplitter{grouper: g}
	for lo, hi := range radix.Runs(all.keys) {
		if hi-lo > 1 {
			s.addStreets(all.values[lo:hi])
		}
	}
	return err
}

// streetSplitter makes the groups among addresses that differ at most in the street's name.
type streetSplitter struct {
	*grouper
	building building
	texts    ids.List // the canonical addresses
	order    []int32  // of texts
	streets  []street
	members  []int32
}

// street is a stretch of order with one text.
type street struct {
	text   []byte
	lo, hi int
	group  int
}

func (s *streetSplitter) addStreets(values []int32) {
	s.texts.Text, s.texts.Ends, s.order, s.streets = s.texts.Text[:0], s.texts.Ends[:0], s.order[:0], s.streets[:0]
	for i, v := range values {
		s.building.read(s.Base.Values.Bytes(v))
		s.texts.Append(s.building.text)
		s.order = append(s.order, int32(i))
	}
	slices.SortFunc(s.order, func(a, b int32) int { return bytes.Compare(s.texts.Bytes(a), s.texts.Bytes(b)) })
	for at, i := range s.order {
		if text := s.texts.Bytes(i); at == 0 || !bytes.Equal(text, s.streets[len(s.streets)-1].text) {
			s.streets = append(s.streets, street{text: text, lo: at, group: len(s.streets)})
		}
		s.streets[len(s.streets)-1].hi = at + 1
	}
	joinTypos(s.streets)
	// A group goes by its commonest text, and of those by the longest: letters are mostly dropped.
	slices.SortStableFunc(s.streets, func(a, b street) int {
		return cmp.Or(a.group-b.group, (b.hi-b.lo)-(a.hi-a.lo), len(b.text)-len(a.text))
	})
	for rest := s.streets; len(rest) > 0; {
		first := rest[0]
		for s.members = s.members[:0]; len(rest) > 0 && rest[0].group == first.group; rest = rest[1:] {
			for _, i := range s.order[rest[0].lo:rest[0].hi] {
				s.members = append(s.members, values[i])
			}
		}
		if len(s.members) > 1 {
			s.addGroup(first.text, s.members, false)
		}
	}
}

func joinTypos(streets []street) {
	const mostCompared = 32 // keeps the work linear; among more streets, names are alike by chance
	for i := 0; i < len(streets) && len(streets) <= mostCompared; i++ {
		for j := range i {
			if from, to := streets[i].group, streets[j].group; from != to && isTypo(streets[i].text, streets[j].text) {
				for k := range streets[:i+1] {
					if streets[k].group == from {
						streets[k].group = to
					}
				}
			}
		}
	}
}

// isTypo reports whether two texts differ only in that one word of letters has
// two of them swapped, or has one more. Short words are too easily other words.
func isTypo(a, b []byte) bool {
	const shortestWord = 4
	if len(a) < len(b) {
		a, b = b, a
	}
	at := 0
	for at < len(b) && a[at] == b[at] {
		at++
	}
	start := bytes.LastIndexByte(b[:at], ' ') + 1
	word, _, _ := bytes.Cut(b[start:], []byte(" "))
	if at+1 >= len(a) || len(word) < shortestWord || hasDigits(word) || a[at]-'a' >= 26 {
		return false
	} else if len(a) == len(b) {
		return a[at] == b[at+1] && a[at+1] == b[at] && b[at] != ' ' && bytes.Equal(a[at+2:], b[at+2:])
	}
	return at > start && bytes.Equal(a[at+1:], b[at:]) // Easton is no typo of Aston
}
