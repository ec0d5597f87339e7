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

// IndexField is a link field. Card numbers in it are masked.
type IndexField struct {
	Name    string
	Text    []byte
	Ends    []int64
	Start   []int32
	Holders []int32
	LeftOut []string // why each of the last values links nobody
}

// Accounts lists every account of the run.
func (x *Index) Accounts() *ids.List { return &ids.List{Text: x.AccountText, Ends: x.AccountEnds} }

// Value is a shared value in an Index.
type Value struct {
	Field   string
	Text    []byte
	Holders []int32
	LeftOut string // why it links nobody, if so
}

// Values yields every shared value.
func (x *Index) Values(yield func(Value) bool) {
	for _, f := range x.fields {
		text := ids.List{Text: f.Text, Ends: f.Ends}
		for v := range text.Len() {
			value := Value{Field: f.Name, Text: text.Bytes(int32(v)), Holders: f.Holders[f.Start[v]:f.Start[v+1]]}
			if at := v - (text.Len() - len(f.LeftOut)); at >= 0 {
				value.LeftOut = f.LeftOut[at]
			}
			if !yield(value) {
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
	sum := crc32.NewIEEE()
	buffered := bufio.NewWriter(io.MultiWriter(w, sum))
	encoder := gob.NewEncoder(buffered)
	err := encoder.Encode(x)
	for _, s := range e.Exact() {
		if err == nil {
			err = encoder.Encode(indexField(s))
		}
	}
	if err = errors.Join(err, buffered.Flush()); err == nil {
		_, err = w.Write(sum.Sum(nil))
	}
	return err
}

func indexField(s *link.Sharing) IndexField {
	f := IndexField{Name: s.Field.Name, Start: append([]int32{}, s.Start...), Holders: append([]int32{}, s.Accounts...)}
	text := ids.List{Text: make([]byte, 0, len(s.Values.Text)), Ends: make([]int64, 0, s.Len()+len(s.Dropped))}
	for v := range int32(s.Len()) {
		text.Append([]byte(s.Show(v)))
	}
	for _, d := range s.Dropped {
		text.Append([]byte(d.Value))
		f.Holders, f.LeftOut = append(f.Holders, d.Holders...), append(f.LeftOut, d.Why)
		f.Start = append(f.Start, int32(len(f.Holders)))
	}
	f.Text, f.Ends = text.Text, text.Ends
	return f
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
