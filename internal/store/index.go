package store

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"hash/crc32"
	"io"
	"os"

	"github.com/ringfinder/ringfinder/ids"
	"github.com/ringfinder/ringfinder/link"
	"github.com/ringfinder/ringfinder/ring"
	"github.com/ringfinder/ringfinder/table"
)

// Index is who holds which shared value and who paid whom: what a run needs to
// explain any account, and to compute baselines, after its inputs are gone.
//
// The file is a gob stream of an Index and then each IndexField, followed by
// the CRC-32 of all that. The names of these types' fields are part of the format.
type Index struct {
	AccountText      []byte
	AccountEnds      []int64
	AccountsAreCards bool
	Known, Allowed   []int32
	PairA, PairB     []int32
	FieldCount       int

	fields []IndexField
}

// Accounts lists every account of the run.
func (x *Index) Accounts() *ids.List { return &ids.List{Text: x.AccountText, Ends: x.AccountEnds} }

// Fields lists the link fields.
func (x *Index) Fields() []IndexField { return x.fields }

// Values yields every shared value.
func (x *Index) Values(yield func(Value) bool) {
	for i := range x.fields {
		for v := range int32(x.fields[i].Shared()) {
			if !yield(x.fields[i].Value(v)) {
				return
			}
		}
	}
}

// WriteIndex writes the index of a run.
func WriteIndex(w io.Writer, e *link.Evidence, q *ring.Queue) error {
	x := Index{AccountText: e.Accounts.Text, AccountEnds: e.Accounts.Ends, AccountsAreCards: e.AccountsAreCards, Known: q.Known, FieldCount: len(e.Exact())}
	for a, allowed := range e.Allowed {
		if allowed {
			x.Allowed = append(x.Allowed, int32(a))
		}
	}
	for _, p := range e.Partners {
		x.PairA, x.PairB = append(x.PairA, p.A), append(x.PairB, p.B)
	}
	isMember := make([]bool, e.Accounts.Len())
	for _, r := range q.Rings {
		for _, m := range r.Members {
			isMember[m.Account] = true
		}
	}
	sum := crc32.NewIEEE()
	buffered := bufio.NewWriter(io.MultiWriter(w, sum))
	encoder := gob.NewEncoder(buffered)
	err := encoder.Encode(x)
	for _, s := range e.Exact() {
		if err == nil {
			err = encoder.Encode(indexField(s, isMember))
		}
	}
	if err = errors.Join(err, buffered.Flush()); err == nil {
		_, err = w.Write(sum.Sum(nil))
	}
	return err
}

func readIndex(path string) (*Index, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	damaged := &table.Error{File: path, Problem: "is damaged", Fix: "copy the run folder again, or repeat the run"}
	end := len(content) - crc32.Size
	if end < 0 || crc32.ChecksumIEEE(content[:end]) != binary.BigEndian.Uint32(content[end:]) {
		return nil, damaged
	}
	decoder, x := gob.NewDecoder(bytes.NewReader(content[:end])), &Index{}
	err = decoder.Decode(x)
	for i := 0; i < x.FieldCount && err == nil; i++ {
		x.fields = append(x.fields, IndexField{})
		err = decoder.Decode(&x.fields[i])
	}
	if err != nil {
		return nil, damaged
	}
	return x, nil
}
