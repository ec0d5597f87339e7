package event

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/cespare/xxhash/v2"

	"github.com/ringfinder/ringfinder/table"
)

const (
	sampleSize = 200
	// A file below this size is always sampled whole, since that takes no time.
	smallFile = 16 << 20
)

// sample is the distinct values of a column that have the lowest hashes. Taken
// over a whole file, it is the same in any order of the rows.
type sample struct {
	values []hashed // sorted
	filled int      // cells that are not empty
}

type hashed struct {
	hash uint64
	text string
}

func (s *sample) add(cell []byte) {
	if len(cell) == 0 {
		return
	}
	s.filled++
	hash := xxhash.Sum64(cell)
	if len(s.values) == sampleSize && hash > s.values[sampleSize-1].hash {
		return
	}
	at, seen := slices.BinarySearchFunc(s.values, hash, func(h hashed, hash uint64) int { return cmp.Compare(h.hash, hash) })
	if !seen {
		s.values = slices.Insert(s.values, at, hashed{hash, strings.TrimSpace(string(cell))})
		s.values = s.values[:min(len(s.values), sampleSize)]
	}
}

// mostly reports whether most of the values, other than placeholders, pass the test.
func (s sample) mostly(is func(string) bool) bool {
	votes := 0
	for _, v := range s.values {
		if placeholderWords[strings.ToLower(v.text)] {
			continue
		} else if is(v.text) {
			votes++
		} else {
			votes--
		}
	}
	return votes > 0
}

// isCategory tells a few much-repeated words or flags, such as mobile and desktop, from identifiers.
// Small numbers count as such words where they are not said to be ids.
func (s sample) isCategory(smallNumbers bool) bool {
	const repeats = 20
	isWord := func(cell string) bool {
		return table.IsWordy(cell) || cell == "0" || cell == "1" || smallNumbers && len(cell) <= 2
	}
	return len(s.values) < sampleSize/4 && s.filled >= repeats*len(s.values) && s.mostly(isWord)
}

// headSample samples a column from the first rows of a table.
func headSample(t *table.Table, column int) (s sample) {
	for _, row := range t.Sample {
		s.add([]byte(row[column]))
	}
	return s
}

// file is an open table with a sample of each column.
type file struct {
	*table.Table
	samples []sample
}

// takeSamples samples the first rows. It reads the whole file once more if that is
// cheap, or if those rows show too few values of a column that its name leaves open.
func (f *file) takeSamples(ctx context.Context, roles Roles) error {
	t, again := f.Table, f.IsSmall(smallFile)
	var given, open []int
	for _, name := range slices.Concat(roles.Link, Names{roles.Account, roles.Counterparty}) {
		given = append(given, t.Lookup(name))
	}
	for c, name := range t.Columns {
		f.samples = append(f.samples, headSample(t, c))
		role := classify(name, f.samples[c])
		if slices.Contains(given, c) || !roles.given() && (classifyByName(name) == "" || role == roleAccount) {
			settled := role == roleTarget || role == roleAmount || role == roleAccount || role == roleTime || role == roleCreated
			open, again = append(open, c), again || len(f.samples[c].values) < sampleSize && !settled
		}
	}
	if again && open != nil {
		return f.sampleWhole(ctx, open)
	}
	return nil
}

func (f *file) sampleWhole(ctx context.Context, columns []int) error {
	locks := make([]sync.Mutex, len(f.samples))
	for _, c := range columns {
		f.samples[c] = sample{}
	}
	_, err := table.Preview(ctx, f.Table, columns, func(b *table.Batch) (struct{}, error) {
		for _, c := range columns {
			locks[c].Lock()
			for row := range b.Len() {
				f.samples[c].add(b.Column(c).At(row))
			}
			locks[c].Unlock()
		}
		return struct{}{}, nil
	})
	return err
}
