package table

import (
	"slices"
	"strings"
)

// Rejects collects the bad rows that were passed over, in the order of the inputs.
type Rejects struct{ Rows []Reject }

// Reject is a bad row, and what is wrong with it.
type Reject struct {
	*Error
	Row string
}

// Sheet is the table file,line,problem,row, with card numbers masked.
func (r *Rejects) Sheet() Sheet {
	return Sheet{Rows: len(r.Rows), Columns: []Column{
		Text("file", func(i int) string { return r.Rows[i].File }),
		Int("line", func(i int) int { return r.Rows[i].Line }),
		Text("problem", func(i int) string { return r.Rows[i].fault() }),
		Text("row", func(i int) string { return maskLikelyCards(r.Rows[i].Row) }),
	}}
}

// Rejecting reports whether bad rows are being collected.
func (b *Batch) Rejecting() bool { return b.table.options.Rejects != nil }

// Reject returns the Fault of a cell, unless bad rows are being collected: it then
// marks the row for Vet to remove, and returns nil.
func (b *Batch) Reject(row, column int, problem, fix string) error {
	fault := b.Fault(row, column, problem, fix)
	if !b.Rejecting() {
		fault.Fix += orReject
		return fault
	}
	if !b.marked[row] {
		cells := make([]string, len(b.columns))
		for c := range cells {
			cells[c] = string(b.columns[c].At(row))
		}
		if b.marked == nil {
			b.marked = map[int]bool{}
		}
		b.marked[row], b.rejects = true, append(b.rejects, Reject{fault, joinCells(cells)})
	}
	return nil
}

// Vet runs check, which parses cells and has no other effect. If that rejects rows,
// they are removed and it runs again on the rest, so that they leave no trace.
func (b *Batch) Vet(check func() error) error {
	for {
		err := check()
		marked := b.marked
		if b.marked = nil; err != nil || marked == nil {
			return err
		}
		b.DropWhere(func(row int) bool { return marked[row] })
	}
}

// RejectEmpty rejects the rows in which the column has no text.
func (b *Batch) RejectEmpty(column int, problem, fix string) error {
	cells := b.Column(column)
	for row := range b.Lines {
		if cell := cells.At(row); (len(cell) == 0 || !isVisible(cell[0])) && cells.IsBlank(row) {
			if err := b.Reject(row, column, problem, fix); err != nil {
				return err
			}
		}
	}
	return nil
}

// rejectLine is Reject for a row that could not be cut into the table's cells.
func (b *Batch) rejectLine(fault *Error, row string) error {
	if !b.Rejecting() {
		return fault
	}
	b.rejects = append(b.rejects, Reject{fault, row})
	return nil
}

func joinCells(cells []string) string {
	cells = slices.Clone(cells)
	for c, cell := range cells {
		cells[c] = string(quoteFrom([]byte(cell), 0))
	}
	return strings.Join(cells, ",")
}
