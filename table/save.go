package table

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/ringfinder/ringfinder/internal/atomicfile"
)

// Formats lists the formats in which a Sheet can be written. Each is also the extension that asks for it.
var Formats = []string{"csv", "tsv", "jsonl", "parquet", "xlsx"}

// FormatOf is the format that a file's name asks for, whether or not there is such a format.
func FormatOf(path string) string {
	name := strings.ToLower(path)
	if packing(name) != "" {
		name = strings.TrimSuffix(name, filepath.Ext(name))
	}
	switch format := strings.TrimPrefix(filepath.Ext(name), "."); format {
	case "", "txt":
		return "csv"
	case "ndjson":
		return "jsonl"
	default:
		return format
	}
}

func packing(path string) string {
	if extension := strings.ToLower(filepath.Ext(path)); extension == ".gz" || extension == ".zst" {
		return extension
	}
	return ""
}

// CheckOutputName says, before the work is done, whether path names one of Formats or of the others given.
func CheckOutputName(path string, others ...string) error {
	formats, format := slices.Concat(Formats, others), FormatOf(path)
	if !slices.Contains(formats, format) {
		return fmt.Errorf("cannot write %s; end the name in .%s", path, strings.Join(formats, ", ."))
	} else if packing(path) != "" && (format == "xlsx" || format == "parquet") {
		return fmt.Errorf("cannot write %s; .%s is packed already, so leave out the %s", path, format, packing(path))
	}
	return nil
}

// Create has write fill a file, packed if its name ends in .gz or .zst. Any
// earlier file is replaced only when the new one is whole.
func Create(path string, write func(w io.Writer) error) error {
	return atomicfile.Write(path, func(w io.Writer) (err error) {
		var packer io.WriteCloser
		switch packing(path) {
		case ".gz":
			packer = gzip.NewWriter(w)
		case ".zst":
			packer, _ = zstd.NewWriter(w) // only options can fail
		default:
			return write(w)
		}
		if err := write(packer); err != nil {
			packer.Close()
			return err
		}
		return packer.Close()
	})
}

// Save writes the sheet in the format that path's extension names. It returns how many cells were guarded.
func (s Sheet) Save(ctx context.Context, path string) (guarded int, err error) {
	if err := CheckOutputName(path); err != nil {
		return 0, err
	}
	err = Create(path, func(w io.Writer) (err error) {
		guarded, err = s.Write(ctx, w, FormatOf(path))
		return err
	})
	return guarded, err
}

// Write writes the sheet in one of Formats, and returns how many cells were guarded.
func (s Sheet) Write(ctx context.Context, w io.Writer, format string) (guarded int, err error) {
	switch format {
	case "csv":
		return s.writeDelimited(ctx, w, ',')
	case "tsv":
		return s.writeDelimited(ctx, w, '\t')
	case "jsonl":
		return 0, s.writeJSON(ctx, w)
	case "parquet":
		return 0, s.writeParquet(ctx, w)
	case "xlsx":
		return 0, WriteWorkbook(ctx, w, s)
	}
	return 0, fmt.Errorf("%q is not a format; use %s", format, strings.Join(Formats, ", "))
}
