package table

import "sort"

// Runs lets a Sheet take its rows from several lists, one after the other, without joining them.
type Runs []int

// NewRuns takes the lengths of the lists.
func NewRuns[T any](lists [][]T) Runs {
	starts := make(Runs, len(lists)+1)
	for i, list := range lists {
		starts[i+1] = starts[i] + len(list)
	}
	return starts
}

// Len is the number of rows.
func (r Runs) Len() int { return r[len(r)-1] }

// At is the list that a row is in, and its place there.
func (r Runs) At(row int) (list, place int) {
	list = sort.SearchInts(r, row+1) - 1
	return list, row - r[list]
}
