package table

import "github.com/ringfinder/ringfinder/internal/work"

// Typed is one batch of a column that can be read in two styles: 03/04 with the
// day or the month first, 1.234 with a decimal point or a decimal comma. A cell
// that fits only one style settles it for the whole column, wherever it stands,
// so the order of the rows cannot change what is read.
type Typed[T comparable] struct {
	values [2][]T    // by style; the second is nil while the two agree
	only   [2]*Error // the first cell that fits this style alone
	differ *Error    // the first cell that fits both, with different results
}

// reading is a cell's value in each style, and whether it fits that style.
type reading[T comparable] struct {
	value [2]T
	fits  [2]bool
}

func either[T comparable](value T, fits bool) reading[T] {
	return reading[T]{[2]T{value, value}, [2]bool{fits, fits}}
}

// styles words the two styles for messages.
type styles struct {
	flag    string
	options [2]string
	meaning [2]string
}

// parseColumn tries quick first. That knows only cells that mean the same in both styles, or fit the first alone,
// until one has settled on the first style; from then on the second does not matter.
func parseColumn[T comparable](b *Batch, column int, quick func(cell []byte, settled bool) (value T, firstOnly, ok bool), parse func(cells *Cells, row int) reading[T], problem, fix string) (Typed[T], error) {
	cells := b.Column(column)
	typed := Typed[T]{values: [2][]T{make([]T, b.Len())}}
	for row := range b.Len() {
		settled := typed.only[0] != nil
		if value, firstOnly, ok := quick(cells.At(row), settled); ok && (settled || typed.differ == nil && (!firstOnly || cells.isTyped(row))) {
			typed.values[0][row] = value
			continue
		}
		r := parse(cells, row)
		if r.fits[0] != r.fits[1] {
			style := 0
			if r.fits[1] {
				style = 1
			}
			if typed.only[style] == nil {
				typed.only[style] = b.Fault(row, column, "", "")
			}
			r = either(r.value[style], true)
		} else if !r.fits[0] {
			if err := b.Reject(row, column, problem, fix); err != nil {
				return typed, err
			}
		}
		if typed.differ == nil && r.value[0] != r.value[1] && r.value[0] == r.value[0] { // NaN marks a missing number
			typed.differ = b.Fault(row, column, "", "")
			typed.values[1] = append(make([]T, 0, b.Len()), typed.values[0]...)
		}
		if typed.values[0][row] = r.value[0]; typed.differ != nil {
			typed.values[1][row] = r.value[1]
		}
	}
	return typed, nil
}

// settle joins a column's batches in the one style that all its cells fit.
// The user's choice, if any, must be that style; usual, if not -1, breaks a tie.
func settle[T comparable](parts []Typed[T], s styles, choice string, usual int) ([]T, error) {
	var all Typed[T]
	later := 1 // the style that shows itself last, and takes the blame for a clash
	for _, part := range parts {
		if all.only[0] == nil && (all.only[1] != nil || part.only[0] != nil && part.only[1] != nil && part.only[1].Line < part.only[0].Line) {
			later = 0
		}
		for _, pair := range [][2]**Error{{&all.only[0], &part.only[0]}, {&all.only[1], &part.only[1]}, {&all.differ, &part.differ}} {
			if *pair[0] == nil {
				*pair[0] = *pair[1]
			}
		}
	}
	style := usual
	for i := range 2 {
		if all.only[i] != nil && (choice == s.options[1-i] || all.only[1-i] != nil && i == later) {
			return nil, s.clash(all.only[i], i, all.only[1-i])
		}
		if all.only[i] != nil || choice == s.options[i] {
			style = i
		}
	}
	if style < 0 && all.differ != nil {
		all.differ.Problem += "could have " + s.meaning[0] + " or " + s.meaning[1]
		all.differ.Fix = "say which with " + s.flag + " " + s.options[0] + " or " + s.flag + " " + s.options[1]
		return nil, all.differ
	}
	values := make([][]T, len(parts))
	for i, part := range parts {
		if values[i] = part.values[0]; style == 1 && part.differ != nil {
			values[i] = part.values[1]
		}
	}
	return work.Join(values), nil
}

func (s styles) clash(cell *Error, style int, other *Error) error {
	cell.Problem += "has " + s.meaning[style]
	if other == nil {
		cell.Fix = "use " + s.flag + " " + s.options[style]
	} else {
		cell.Problem += ", but " + quoteBriefly(other.Value) + " in the same column has " + s.meaning[1-style]
		cell.Fix = "write the whole column one way"
	}
	return cell
}

// IsMissing recognises the usual ways to leave a value out.
func IsMissing(cell []byte) bool {
	switch string(cell) {
	case "", "-", "?", "NA", "N/A", "n/a", "#N/A", "NULL", "null", "None", "none", "NaN", "nan", "NaT", `\N`, "<NA>", "(null)":
		return true
	}
	return false
}
