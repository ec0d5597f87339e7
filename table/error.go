package table

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strconv"
	"strings"
)

// Error is a fault in an input file. It prints as
//
//	pay.csv:5: "-3" is not a weight; use a finite number, 0 or more
type Error struct {
	File    string
	Line    int    // as an editor counts; the row in a sheet, in Parquet or in a query's result; 0 for the whole file
	Value   string // the text at fault, if there is one
	Problem string
	Fix     string

	cause error
}

// orReject ends the Fix of a fault that is confined to one row.
const orReject = ", or set such rows aside with --rejects FILE"

func (e *Error) Unwrap() error { return e.cause }

func (e *Error) Error() string {
	var b strings.Builder
	b.WriteString(Redact(e.File))
	if e.Line > 0 {
		fmt.Fprintf(&b, ":%d", e.Line)
	}
	b.WriteString(": " + e.fault())
	if e.Fix != "" {
		b.WriteString("; " + e.Fix)
	}
	return b.String()
}

func (e *Error) fault() string {
	if e.Value == "" {
		return e.Problem
	}
	return quoteBriefly(maskLikelyCards(e.Value)) + " " + e.Problem
}

// listBriefly joins names from an input, which may be many, and may be data.
func listBriefly(names []string) string {
	const most = 60
	if len(names) > most {
		names = append(names[:most:most], fmt.Sprintf("and %d more", len(names)-most))
	}
	return MaskCards(strings.Join(names, ", "))
}

func quoteBriefly(value string) string {
	const most = 120
	if len(value) > most {
		value = strings.ToValidUTF8(value[:most], "") + "…"
	}
	return strconv.Quote(value)
}

// unreadable names the file in an error from the system or a decoder.
func unreadable(path string, err error) error {
	if _, ok := errors.AsType[*Error](err); ok || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	if errors.Is(err, errExpands) {
		return &Error{File: path, Problem: errExpands.Error(), Fix: "if it truly holds data, unpack it or export it as CSV first"}
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return &Error{File: path, Problem: pathErr.Err.Error(), Fix: "give the path of a readable file"}
	}
	return &Error{File: path, Problem: "is damaged or cut short (" + err.Error() + ")", Fix: "export or copy it again"}
}
