package event

import (
	"context"
	"fmt"

	"github.com/ringfinder/ringfinder/internal/words"
	"github.com/ringfinder/ringfinder/internal/work"
)

// The memory that a whole search takes for each cell that it uses: less than where a few accounts repeat a few values, and what shops' tables take.
const leastCellBytes, usualCellBytes = 10, 30

// LessMemory is what can be done about tables that do not fit.
const LessMemory = "give it more memory, a shorter period, fewer columns, or one market at a time; a sample of the accounts would break up the rings"

// checkMemory refuses, before they are read, tables that cannot fit.
func checkMemory(ctx context.Context, plans []*plan) error {
	const mostPerStoredByte = 100 // well-packed files hold some ten cells in a byte
	var size, rows, cells float64
	for _, p := range plans {
		size += float64(p.file.Size())
	}
	if size*mostPerStoredByte < work.Memory() {
		return nil
	}
	for _, p := range plans {
		own := p.file.EstimateRows(ctx)
		rows, cells = rows+own, cells+own*float64(len(p.wanted))
	}
	if cells*leastCellBytes <= work.Memory() {
		return nil
	}
	return fmt.Errorf("the tables have about %s rows, which would take at least %s of memory and more likely %s, and there is %s; %s", words.Number(int(rows/1000)*1000),
		work.Gigabytes(cells*leastCellBytes), work.Gigabytes(cells*usualCellBytes), work.Gigabytes(work.Memory()), LessMemory)
}
