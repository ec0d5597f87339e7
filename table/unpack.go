package table

import (
	"bufio"
	"compress/bzip2"
	"fmt"
	"io"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zip"
	"github.com/klauspost/compress/zstd"
)

// Beyond its first FreeBytes, a file may unpack to MaxExpansion times its size.
// Real tables shrink 3 to 30 times, and matrices of zeros some 200 times.
const (
	FreeBytes    = 256 << 20
	MaxExpansion = 500
)

var errExpands = fmt.Errorf("unpacks to more than %d times its size", MaxExpansion)

const zipMagic = "PK\x03\x04"

// unpacked starts a pass over the file's bytes, through gzip, zstd, bzip2 or a zip of one file.
func (f *File) unpacked() (stream io.Reader, err error) {
	packed := bufio.NewReaderSize(&meter{File: f}, 64<<10)
	start, _ := packed.Peek(10) // a failure recurs at the next read
	size := f.read.Load
	switch magic := string(start); {
	case strings.HasPrefix(magic, "\x1f\x8b"):
		stream, err = gzip.NewReader(packed)
	case strings.HasPrefix(magic, "\x28\xb5\x2f\xfd"), strings.HasPrefix(magic, "\x50\x2a\x4d\x18"): // pzstd starts with a frame to skip
		// One thread, so that the decoder holds no goroutine and needs no closing.
		stream, err = zstd.NewReader(packed, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(2<<30))
	case strings.HasPrefix(magic, "BZh") && strings.HasSuffix(magic, "1AY&SY"):
		stream = bzip2.NewReader(packed)
	case strings.HasPrefix(magic, zipMagic):
		stream, err = f.onlyMember()
		size = func() int64 { return math.MaxInt64 } // the archive was checked as a whole
	case strings.HasPrefix(magic, "\xfd7zXZ"), strings.HasPrefix(magic, "7z\xbc\xaf"), strings.HasPrefix(magic, "Rar!\x1a"), strings.HasPrefix(magic, "\x04\x22\x4d\x18"):
		return nil, &Error{File: f.Path, Problem: "is packed with xz, 7z, rar or lz4", Fix: "unpack it, or pipe it in and give - as the file"}
	case strings.HasPrefix(magic, "\xd0\xcf\x11\xe0"):
		return nil, &Error{File: f.Path, Problem: "is an old .xls workbook, or one with a password", Fix: "save it as .xlsx with no password, or as CSV"}
	default:
		return packed, nil
	}
	if err != nil {
		return nil, unreadable(f.Path, err)
	}
	return bufio.NewReaderSize(&bounded{path: f.Path, stream: stream, packed: size}, 64<<10), nil
}

func (f *File) archive() (*zip.Reader, error) {
	size, err := f.length(math.MaxInt64)
	if err != nil {
		return nil, err
	}
	archive, err := zip.NewReader(storage{f}, size)
	if err != nil {
		return nil, unreadable(f.Path, err)
	}
	total := 0.0
	for _, member := range archive.File {
		total += float64(member.UncompressedSize64) // the reader holds each member to what it declares
	}
	return archive, checkExpansion(f.Path, total, size)
}

func (f *File) onlyMember() (io.Reader, error) {
	archive, err := f.archive()
	if err != nil {
		return nil, err
	}
	members := slices.DeleteFunc(slices.Clone(archive.File), func(m *zip.File) bool { return m.FileInfo().IsDir() || isAside(path.Base(m.Name)) })
	if slices.ContainsFunc(members, func(m *zip.File) bool {
		return m.Name == "mimetype" || m.Name == "[Content_Types].xml" || path.Ext(m.Name) == ".iwa"
	}) {
		return nil, &Error{File: f.Path, Problem: "is a document of a kind that cannot be read here", Fix: "save it as .xlsx or as CSV"}
	} else if len(members) != 1 {
		return nil, &Error{File: f.Path, Problem: fmt.Sprintf("is an archive of %d files", len(members)), Fix: "unpack it, and name the files or their folder"}
	}
	return members[0].Open()
}

// isAside recognises what tools leave beside data: _SUCCESS, .DS_Store, Excel's lock files.
func isAside(name string) bool {
	return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "_") || strings.HasPrefix(name, "~$")
}

// bounded stops a stream that grows out of all proportion to its source.
type bounded struct {
	path   string
	stream io.Reader
	packed func() int64
	size   float64
}

func (b *bounded) Read(p []byte) (int, error) {
	if err := checkExpansion(b.path, b.size, b.packed()); err != nil {
		return 0, err
	}
	n, err := b.stream.Read(p)
	b.size += float64(n)
	return n, err
}

func checkExpansion(path string, size float64, packed int64) error {
	if size > FreeBytes+MaxExpansion*float64(packed) {
		return unreadable(path, errExpands)
	}
	return nil
}
