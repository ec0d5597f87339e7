package review

import (
	"cmp"
	"iter"
	"math/bits"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/ringfinder/ringfinder/event"
	"github.com/ringfinder/ringfinder/ids"
	"github.com/ringfinder/ringfinder/internal/radix"
	"github.com/ringfinder/ringfinder/internal/store"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/table"
)

// finder groups numbered texts by their hashes. It keeps no text, so its callers compare.
type finder struct {
	radix.Groups
	shift int
}

func newFinder(n int, text func(i int32) []byte) finder {
	width, buckets := bits.Len(uint(n/4))+1, work.Large[int32](n)
	for i := range buckets {
		buckets[i] = int32(xxhash.Sum64(text(int32(i))) >> (64 - width))
	}
	return finder{radix.Group(buckets, 1<<width), 64 - width}
}

func (f finder) candidates(text string) []int32 {
	return f.Of(int(xxhash.Sum64String(text) >> f.shift))
}

// Exact is the id of an account.
func (r *Run) Exact(account int32) string { return r.events.Accounts.At(account) }

// Name is the id of an account, or if that is a card number its fingerprint.
func (r *Run) Name(account int32) string { return r.NameOf(r.Exact(account)) }

// NameOf is Name for an id, which the run need not have.
func (r *Run) NameOf(id string) string {
	if r.events.AccountsAreCards {
		return event.Card.Fingerprint(id)
	}
	return id
}

// Find is the number of the account that has an id or a Name, or ids.None. The id may have been copied from a guarded file.
func (r *Run) Find(id string) int32 {
	for _, form := range []string{id, string(table.Unguard([]byte(id)))} {
		for _, a := range r.accounts.candidates(r.NameOf(form)) {
			if string(r.events.Accounts.Bytes(a)) == form || r.events.AccountsAreCards && r.Name(a) == form {
				return a
			}
		}
	}
	return ids.None
}

// ties is the index turned round.
type ties struct {
	held     []radix.Groups // by field and account: places among the field's Holders
	partners [2]radix.Groups
	names    [][]string        // by field: its own and its columns', folded
	cited    map[cited][]*Fact // those that have a value
}

// cited is an account in the evidence against a ring.
type cited struct {
	place int
	label string
}

func (r *Run) newTies() *ties {
	x, n := r.Index, r.events.Accounts.Len()
	t := &ties{partners: [2]radix.Groups{radix.Group(x.PairA, n), radix.Group(x.PairB, n)}, cited: map[cited][]*Fact{}}
	for i := range x.Fields() {
		f := &x.Fields()[i]
		t.held = append(t.held, radix.Group(f.Holders, n))
		names := []string{table.Fold(f.Name)}
		for _, column := range f.Columns {
			names = append(names, table.Fold(column))
		}
		t.names = append(t.names, names)
	}
	for place, facts := range r.facts {
		for i, f := range facts {
			if key := (cited{place, f.Account}); f.Value != "" {
				t.cited[key] = append(t.cited[key], &facts[i])
			}
		}
	}
	return t
}

func (r *Run) newValueFinders() (finders []finder) {
	for i := range r.Index.Fields() {
		f := &r.Index.Fields()[i]
		finders = append(finders, newFinder(f.Len(), func(v int32) []byte { return []byte(keyOf(f, v)) }))
	}
	return finders
}

// Prepare does now what the first question about an account or a value would.
func (r *Run) Prepare() {
	r.ties()
	r.values()
}

func keyOf(f *store.IndexField, v int32) string {
	print := f.Fingerprint(v)
	if event.IsFingerprint(print) {
		return print
	}
	return f.Kind.KeyOfNormal([]byte(print))
}

// Held is a value that the run knows: one that several accounts hold, or one that a ring's member does.
type Held struct {
	store.Value
	Fingerprint string
}

// Shown is the value as people may see it.
func (h Held) Shown() string {
	if event.IsFingerprint(h.Fingerprint) {
		return h.Fingerprint[:strings.LastIndexByte(h.Fingerprint, '~')]
	}
	return h.Fingerprint
}

func held(f *store.IndexField, v int32) Held { return Held{f.Value(v), f.Fingerprint(v)} }

// sharedBy yields the values that an account holds with others.
func (r *Run) sharedBy(account int32) iter.Seq[Held] {
	return func(yield func(Held) bool) {
		for i, byAccount := range r.ties().held {
			f := &r.Index.Fields()[i]
			for _, at := range byAccount.Of(int(account)) {
				if v, _ := slices.BinarySearch(f.Start, at+1); !yield(held(f, int32(v-1))) {
					return
				}
			}
		}
	}
}

// partnersOf lists at most so many accounts that one paid or was paid by, and counts them all.
func (r *Run) partnersOf(account int32, most int) (partners []int32, count int) {
	for end, others := range [][]int32{r.Index.PairB, r.Index.PairA} {
		pairs := r.ties().partners[end].Of(int(account))
		for _, pair := range pairs[:min(len(pairs), most-len(partners))] {
			partners = append(partners, others[pair])
		}
		count += len(pairs)
	}
	return partners, count
}

// Lookup finds a value, however it is spelled, or its fingerprint. The field is a field's or a column's name, or a
// kind such as "phone"; "" is any. known is false if the run has no such field.
func (r *Run) Lookup(field, text string) (found []Held, known bool) {
	fields, folded := r.Index.Fields(), table.Fold(field)
	isNamed := func(names []string) bool { return field == "" || slices.Contains(names, folded) }
	var ofKind event.Kind
	if !slices.ContainsFunc(r.ties().names, isNamed) {
		ofKind = event.KindByName(field)
	}
	for i := range fields {
		f := &fields[i]
		if !isNamed(r.ties().names[i]) && (f.Kind != ofKind || ofKind == "" || ofKind == event.Other) {
			continue
		}
		known = true
		kind := cmp.Or(f.Kind, event.Other)
		key := kind.LookupKey(text)
		for _, v := range r.values()[i].candidates(key) {
			if keyOf(f, v) == key && (kind != event.Phone || event.IsFingerprint(key) || event.SamePhone(f.Fingerprint(v), string(kind.AppendNormal(nil, []byte(text))))) {
				found = append(found, held(f, v))
			}
		}
	}
	return found, known
}

// Listed is how the run lists an account. Its Status may be Unlisted.
func (r *Run) Listed(account int32) Listing {
	if l := r.listings[account]; l != nil {
		return *l
	}
	return Listing{Account: r.Name(account), Status: Unlisted, number: account}
}

// RingOf is the place of the ring that an account is a member of.
func (r *Run) RingOf(account int32) (place int, isMember bool) {
	if l := r.listings[account]; l != nil && l.Status == Member {
		return r.places[l.Ring], true
	}
	return 0, false
}

// Number is that of the account in the run.
func (l Listing) Number() int32 { return l.number }
