package table

import (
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
	Line    int    // as an editor counts; the row in Parquet; 0 for the whole file
	Value   string // the text at fault, if there is one
	Problem string
	Fix     string
}

func (e *Error) Error() string {
	var b strings.Builder
	b.WriteString(e.File)
	if e.Line > 0 {
		fmt.Fprintf(&b, ":%d", e.Line)
	}
	b.WriteString(": ")
	if e.Value != "" {
		b.WriteString(quoteBriefly(MaskCards(e.Value)) + " ")
	}
	b.WriteString(e.Problem)
	if e.Fix != "" {
		b.WriteString("; " + e.Fix)
	}
	return b.String()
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
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return &Error{File: path, Problem: pathErr.Err.Error(), Fix: "give the path of a readable CSV, TSV or Parquet file"}
	}
	return &Error{File: path, Problem: "is damaged or cut short (" + err.Error() + ")", Fix: "export or copy it again"}
}
