package table

import (
	"bytes"
	"context"
	"encoding/hex"
	"fmt"
	"hash"
	"io"
	"math"
	"os"
	"sync/atomic"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/ringfinder/ringfinder/internal/database"
)

// Stdin is the path of standard input.
const Stdin = "-"

const stdinName = "standard input"

// File is the bytes of one input. It can be read from its start many times, even
// if it is a pipe, but by one reader at a time.
type File struct {
	Path string // as messages name it

	ctx      context.Context
	encoding string
	server   *database.Address // if the content is to come from a query
	records  bool              // it is in the recordDialect
	disk     *os.File          // nil while it rests
	spool    *spool            // the content, if it comes as a stream
	size     int64             // 0 for a stream
	read     atomic.Int64      // how far the current pass has come
	digest   hash.Hash         // if wanted
	hashed   int64
	derived  []*File
}

// OpenFile opens a file, a pipe or Stdin. Reading fails once ctx is cancelled.
func OpenFile(ctx context.Context, path string, options Options) (*File, error) {
	if err := options.Validate(); err != nil {
		return nil, err
	}
	f := &File{Path: path, ctx: ctx, encoding: options.Encoding}
	if path == Stdin {
		f.Path = stdinName
		stdin := os.Stdin
		f.spool = newSpool(ctx, func(w io.Writer) error {
			_, err := io.Copy(w, stdin)
			return err
		})
		return f, nil
	}
	info, err := os.Stat(path)
	if err != nil {
		return nil, unreadable(path, err)
	} else if f.size = info.Size(); info.Mode().IsRegular() {
		return f, f.wake()
	}
	// Opening a named pipe waits for its writer, so that too is left to the producer.
	f.size, f.spool = 0, newSpool(ctx, func(w io.Writer) error {
		pipe, err := os.Open(path)
		if err == nil {
			defer pipe.Close()
			_, err = io.Copy(w, pipe)
		}
		return err
	})
	return f, nil
}

// derive makes a file of what produce writes, such as the rows of a sheet. It is closed with f.
func (f *File) derive(produce func(w io.Writer) error) *File {
	f.derived = append(f.derived, &File{Path: f.Path, ctx: f.ctx, spool: newSpool(f.ctx, produce)})
	return f.derived[len(f.derived)-1]
}

// rest gives up the descriptor until wake, since a table may have more parts than a process may open.
func (f *File) rest() {
	for _, d := range f.derived {
		d.length(math.MaxInt64) // so that it needs f no more; a failure recurs when it is read
	}
	if f.spool == nil && f.disk != nil {
		f.disk.Close()
		f.disk = nil
	}
}

func (f *File) wake() (err error) {
	if f.spool == nil && f.disk == nil {
		if f.disk, err = os.Open(f.Path); err != nil {
			return unreadable(f.Path, err)
		}
	}
	return nil
}

// Close releases the file.
func (f *File) Close() {
	for _, d := range f.derived {
		d.Close()
	}
	if f.spool != nil {
		f.spool.Close()
	}
	if f.disk != nil {
		f.disk.Close()
	}
}

// storage reads a File's bytes as they are stored.
type storage struct{ *File }

func (s storage) ReadAt(p []byte, offset int64) (int, error) {
	if s.spool != nil {
		return s.spool.ReadAt(p, offset)
	}
	return s.disk.ReadAt(p, offset)
}

// forget lets a stream's bytes go as the next pass reads them.
func (f *File) forget() {
	if f.spool != nil && !f.startsWith(zipMagic) {
		f.spool.forgets = true
	}
}

// length is the size of the content, counted at least as far as most.
func (f *File) length(most int64) (int64, error) {
	if f.spool == nil {
		return f.size, nil
	}
	if f.spool.extend(most); f.spool.end != nil && f.spool.end != io.EOF {
		return 0, unreadable(f.Path, f.spool.end)
	}
	return f.spool.size, nil
}

func (f *File) startsWith(magic string) bool {
	start := make([]byte, len(magic))
	n, _ := storage{f}.ReadAt(start, 0) // a failure recurs at the next read
	return string(start[:n]) == magic
}

// meter reads a file in order, and counts and hashes the bytes as they pass.
type meter struct {
	*File
	offset int64
}

func (m *meter) Read(p []byte) (int, error) {
	if err := m.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := storage{m.File}.ReadAt(p, m.offset)
	if end := m.offset + int64(n); m.digest != nil && m.offset <= m.hashed && m.hashed < end {
		m.digest.Write(p[m.hashed-m.offset : n])
		m.hashed = end
	}
	m.offset += int64(n)
	m.read.Store(m.offset)
	return n, err
}

// sum is the SHA-256 of the stored bytes, if it was asked for.
func (f *File) sum() (string, error) {
	if f.digest == nil {
		return "", nil
	}
	if _, err := io.Copy(io.Discard, &meter{f, f.hashed}); err != nil {
		return "", unreadable(f.Path, err)
	}
	return hex.EncodeToString(f.digest.Sum(nil)), nil
}

func decoder(name string) (transform.Transformer, error) {
	if name == "" {
		return unicode.BOMOverride(transform.Nop), nil
	}
	encoding, err := htmlindex.Get(name)
	if err != nil {
		return nil, fmt.Errorf("%q is not an encoding; use a name such as gbk, big5, shift_jis or windows-1252", name)
	}
	return unicode.BOMOverride(encoding.NewDecoder()), nil
}

// decoded starts a pass over the file's text, which is not yet known to be UTF-8.
func (f *File) decoded() (io.Reader, error) {
	stream, err := f.unpacked()
	if err != nil {
		return nil, err
	}
	decode, _ := decoder(f.encoding) // Validate has passed
	return transform.NewReader(stream, decode), nil
}

// Head is up to 64 KB of the start of the file's text, by which to tell its format.
func (f *File) Head() ([]byte, error) {
	stream, err := f.decoded()
	if err != nil {
		return nil, err
	}
	head, err := io.ReadAll(io.LimitReader(stream, 64<<10))
	if err != nil {
		return nil, unreadable(f.Path, err)
	}
	return head, nil
}

// Text starts the last pass over the file, unpacked and as UTF-8. declared is the
// encoding that the file itself names, if any. Every fault in reading is an *Error.
func (f *File) Text(declared string) (io.Reader, error) {
	if _, err := decoder(declared); err == nil && f.encoding == "" && !bytes.EqualFold([]byte(declared), []byte("utf-8")) {
		f.encoding = declared
	}
	f.forget()
	stream, err := f.decoded()
	return &checkedText{File: f, stream: transform.NewReader(stream, encoding.UTF8Validator), line: 1}, err
}

type checkedText struct {
	*File
	stream io.Reader
	line   int
}

func (c *checkedText) Read(p []byte) (int, error) {
	n, err := c.stream.Read(p)
	if at := bytes.Index(p[:n], []byte("\ufffd")); at >= 0 && c.encoding != "" {
		n, err = at, encoding.ErrInvalidUTF8
	}
	switch c.line += bytes.Count(p[:n], []byte{'\n'}); err {
	case nil, io.EOF:
		return n, err
	case encoding.ErrInvalidUTF8:
		return n, c.notText(c.line, "")
	}
	return n, unreadable(c.Path, err)
}

func (f *File) notText(line int, value string) *Error {
	if f.encoding != "" {
		return &Error{File: f.Path, Line: line, Value: value, Problem: "is not " + f.encoding + " text", Fix: "name another encoding, or save it as UTF-8; a config gives each table its own"}
	}
	return &Error{File: f.Path, Line: line, Value: value, Problem: "is not UTF-8 text",
		Fix: "save it as UTF-8, or name its encoding, as in --encoding gbk or --encoding windows-1252"}
}
