package table

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unsafe"

	"github.com/tidwall/gjson"
)

// jsonSource reads one object a line. Each key is a column, and the keys of an
// inner object are columns such as device.id. Lists are no columns, as in Parquet.
type jsonSource struct {
	Header
	blocks blocks
	places map[string]int
}

func isJSON(head []byte) bool {
	// Braces alone do not do: a list of GUIDs starts with one too.
	start := bytes.Join(bytes.Fields(head[:min(len(head), 200)]), nil)
	start = bytes.TrimPrefix(start, []byte("["))
	return bytes.HasPrefix(start, []byte(`{"`)) || bytes.HasPrefix(start, []byte(`{}`))
}

// openJSON goes over the whole file for its keys, since any line may bring a new one.
func openJSON(f *File, head []byte) (*jsonSource, error) {
	first, next, whole := bytes.Cut(bytes.TrimSpace(head), []byte{'\n'})
	if first[0] == '[' || whole && !bytes.HasSuffix(bytes.TrimSpace(first), []byte("}")) && !bytes.HasPrefix(next, []byte("{")) {
		f = f.derive(f.writeJSONLines)
	}
	s := &jsonSource{blocks: blocks{file: f, newline: '\n'}, places: map[string]int{}}
	// A table of no columns, whose batches are whole blocks.
	keys := &Table{Name: shortName(f.Path), Parts: []*Part{{file: f, source: jsonBlocks{s}}}}
	found, err := Preview(f.ctx, keys, nil, s.findKeys)
	if err != nil {
		return nil, err
	}
	lists := s.chooseColumns(slices.Concat(found...))
	if len(s.Columns) > MaxColumns {
		return nil, tooManyColumns(f.Path, 0)
	}
	if first, _, _ := bytes.Cut(head, []byte{'\n'}); len(s.Columns)+len(lists) == 0 && checkJSON(first) != "" {
		return nil, &Error{File: f.Path, Line: 1, Value: string(first), Problem: checkJSON(first), Fix: "write one object a line"}
	}
	if err := s.noteLists(f.Path, lists); err != nil {
		return nil, err
	}
	return s, sampleSource(f, s)
}

// chooseColumns takes every key that ever holds a plain value, or only ever null. Keys that differ
// only in case are one column, unless a line has both. It returns the other keys.
func (s *jsonSource) chooseColumns(keys []jsonKey) (lists []string) {
	holds, byCase := map[jsonKey]bool{}, map[string]int{}
	for _, key := range keys {
		if holds[key] = true; key.kind == jsonTwin {
			byCase[strings.ToLower(key.name)] = -1
		}
	}
	for _, key := range keys {
		if _, taken := s.places[key.name]; holds[jsonKey{key.name, jsonList}] && !holds[jsonKey{key.name, jsonPlain}] {
			lists = append(lists, key.name)
		} else if at := byCase[strings.ToLower(key.name)]; !taken && at > 0 {
			s.places[key.name] = at - 1
		} else if !taken {
			if s.places[key.name], s.Columns = len(s.Columns), append(s.Columns, strings.TrimSpace(key.name)); at == 0 {
				byCase[strings.ToLower(key.name)] = len(s.Columns)
			}
		}
	}
	slices.Sort(lists)
	return slices.Compact(lists)
}

// writeJSONLines rewrites an array of objects, or objects that span lines, as one a line.
func (f *File) writeJSONLines(w io.Writer) error {
	stream, err := f.decoded()
	if err != nil {
		return err
	}
	limited := &io.LimitedReader{R: stream, N: MaxRowBytes}
	buffered := bufio.NewReader(limited)
	start, _ := buffered.Peek(200)
	decoder, out, inArray := json.NewDecoder(buffered), bufio.NewWriter(w), bytes.HasPrefix(bytes.TrimSpace(start), []byte("["))
	if inArray {
		decoder.Token()
	}
	var value json.RawMessage
	var line bytes.Buffer
	row := 1
	for ; err == nil && decoder.More(); row++ {
		if limited.N, err = MaxRowBytes, decoder.Decode(&value); err == nil {
			line.Reset()
			json.Compact(&line, value)
			_, err = out.Write(append(line.Bytes(), '\n'))
		}
	}
	if err != nil {
		row--
	} else if _, err = decoder.Token(); inArray && err == nil {
		_, err = decoder.Token()
	} else if inArray && err == io.EOF {
		err = io.ErrUnexpectedEOF
	}
	if err == io.EOF {
		return out.Flush()
	}
	if _, ours := err.(*Error); ours || f.ctx.Err() != nil {
		return err
	}
	if limited.N == 0 {
		err = fmt.Errorf("it is longer than %d MB", MaxRowBytes>>20)
	} else if err == nil {
		err = errors.New("more follows the end")
	}
	return &Error{File: f.Path, Problem: fmt.Sprintf("is not well-formed JSON at object %d (%v)", row, err), Fix: "export it as JSON Lines, one object a line"}
}

// jsonBlocks is the source before its columns are known.
type jsonBlocks struct{ *jsonSource }

func (jsonBlocks) split(*Batch) error { return nil }

type jsonKey struct {
	name string
	kind jsonKind
}

type jsonKind int

const (
	jsonPlain jsonKind = iota
	jsonNull
	jsonList
	jsonTwin // of a key only: its line has it in another case too
)

func kindOf(value gjson.Result) jsonKind {
	switch value.Type {
	case gjson.Null:
		return jsonNull
	case gjson.JSON:
		return jsonList
	}
	return jsonPlain
}

// findKeys lists the keys of a block in the order met. Lines that are not well formed are left to split.
func (s *jsonSource) findKeys(b *Batch) (keys []jsonKey, err error) {
	if err := s.blocks.checkEncoding(b.text, b.firstLine); err != nil {
		return nil, err
	}
	var shape jsonShape
	var known []bool // for each value of the shape, whether its key is listed as plain or as a list
	seen := map[jsonKey]bool{}
	for line := range bytes.Lines(b.text) {
		if line = bytes.TrimSpace(line); !shape.match(line) {
			if checkJSON(line) != "" {
				continue
			}
			shape.learn(line)
			known = append(known[:0], make([]bool, len(shape.values))...)
		}
		before := len(keys)
		for i, value := range shape.values {
			if key := (jsonKey{shape.names[i], value.kind}); !known[i] {
				if known[i] = value.kind != jsonNull; !seen[key] {
					key.name = strings.Clone(key.name)
					seen[key], keys = true, append(keys, key)
				}
			}
		}
		if len(keys) > before {
			keys = append(keys, twins(shape.names)...)
		}
		if len(keys) > 2*MaxColumns {
			return nil, tooManyColumns(s.blocks.file.Path, 0)
		}
	}
	return keys, nil
}

func twins(names []string) (keys []jsonKey) {
	spelled := map[string]string{}
	for _, name := range names {
		if other, ok := spelled[strings.ToLower(name)]; ok && other != name {
			keys = append(keys, jsonKey{strings.Clone(name), jsonTwin})
		}
		spelled[strings.ToLower(name)] = name
	}
	return keys
}

// borrow views bytes as a string, which must not outlive them.
func borrow(text []byte) string { return unsafe.String(unsafe.SliceData(text), len(text)) }

func eachValue(prefix string, object gjson.Result, visit func(name string, value gjson.Result)) {
	const longestName = 1000 // every inner key repeats it
	object.ForEach(func(key, value gjson.Result) bool {
		if value.IsObject() && len(prefix)+len(key.Str) < longestName {
			eachValue(prefix+key.Str+".", value, visit)
		} else {
			visit(prefix+key.Str, value)
		}
		return true
	})
}

// checkJSON says what is wrong with a line, if anything.
func checkJSON(line []byte) (problem string) {
	if nestsTooDeep(line) { // the validator recurses
		return fmt.Sprintf("is nested more than %d deep", MaxNesting)
	}
	if line = bytes.TrimSpace(line); len(line) == 0 || line[0] != '{' {
		return "is not a JSON object"
	} else if gjson.ValidBytes(line) {
		return ""
	}
	// Python writes a missing number as NaN, which gjson reads but does not accept.
	if err := json.Unmarshal(bytes.ReplaceAll(line, []byte("NaN"), []byte("null")), new(json.RawMessage)); err != nil {
		return "is not a JSON object (" + err.Error() + ")"
	}
	return ""
}

func nestsTooDeep(line []byte) bool {
	if len(line) <= MaxNesting || bytes.Count(line, []byte("{"))+bytes.Count(line, []byte("[")) <= MaxNesting {
		return false
	}
	for at, depth, quoted := 0, 0, false; at < len(line); at++ {
		switch c := line[at]; {
		case c == '\\':
			at++
		case c == '"':
			quoted = !quoted
		case !quoted && (c == '}' || c == ']'):
			depth--
		case !quoted && (c == '{' || c == '['):
			if depth++; depth > MaxNesting {
				return true
			}
		}
	}
	return false
}

func (s *jsonSource) header() *Header { return &s.Header }

func (s *jsonSource) begin(last bool) error { return s.blocks.rewind(position{0, 1}, last) }

func (s *jsonSource) fetch(_ context.Context, b *Batch) error {
	// A short line still takes a cell for every column, so wide tables get small blocks.
	return s.blocks.next(b, blockBytes/(1+len(b.wanted)/100), func(text []byte) int { return bytes.LastIndexByte(text, '\n') + 1 })
}

func (s *jsonSource) split(b *Batch) (err error) {
	b.spans, b.values = b.spans[:0], b.values[:0]
	var shape jsonShape
	var slots []int // for each value of the shape, its place among the wanted columns, or -1
	var shapeFault Error
	number := b.firstLine - 1
	for line := range bytes.Lines(b.text) {
		if number, line = number+1, bytes.TrimSpace(line); len(line) == 0 {
			continue
		}
		fault := &shapeFault
		if !shape.match(line) {
			if problem := checkJSON(line); problem != "" {
				fault = &Error{Problem: problem, Fix: "write one object a line"}
			} else {
				shape.learn(line)
				slots, shapeFault = s.place(&shape, b.wanted, slots[:0])
			}
		}
		if fault.Problem == "" {
			b.addJSON(number, shape.values, slots)
		} else if err = b.rejectLine(&Error{File: s.blocks.file.Path, Line: number, Value: string(line), Problem: fault.Problem, Fix: fault.Fix + orReject}, string(line)); err != nil {
			break
		}
	}
	b.own, b.owner = append(b.own[:0], make([]Cells, len(s.Columns))...), s
	for slot, c := range b.wanted {
		b.own[c] = Cells{b.values, b.spans[min(slot, len(b.spans)):], len(b.wanted), true}
	}
	return err
}

// place finds the wanted column, if any, of each value of a shape.
func (s *jsonSource) place(shape *jsonShape, wanted, slots []int) (_ []int, fault Error) {
	taken := make([]bool, len(wanted))
	for i, name := range shape.names {
		c, isColumn := s.places[name]
		slot, isWanted := slices.BinarySearch(wanted, c)
		switch {
		case !isColumn || !isWanted:
			slot = -1
		case shape.values[i].kind == jsonList:
			fault = Error{Problem: "has a list under " + name + ", where other lines have one value", Fix: "write one line for each item"}
		case taken[slot]:
			fault = Error{Problem: "has the key " + name + " twice", Fix: "keep one"}
		default:
			taken[slot] = true
		}
		slots = append(slots, slot)
	}
	return slots, fault
}

func (b *Batch) addJSON(line int, values []jsonValue, slots []int) {
	b.Lines, b.spans = append(b.Lines, int32(line)), append(b.spans, make([]span, len(b.wanted))...)
	cells := b.spans[len(b.spans)-len(b.wanted):]
	for i, slot := range slots {
		text, mark := values[i].text, byte('"')
		if slot < 0 {
			continue
		} else if !values[i].quoted {
			if text, mark = bytes.TrimSuffix(text, []byte(".0")), 0; values[i].kind == jsonNull || string(text) == "NaN" { // data frames turn ids into floats
				continue
			}
		}
		if bytes.IndexByte(text, 0) >= 0 { // no cell holds one, or results could not be read back
			text = appendText(nil, text)
		}
		b.values = append(append(b.values, mark), text...)
		cells[slot] = span{uint32(len(b.values) - len(text)), uint32(len(b.values))}
	}
}
