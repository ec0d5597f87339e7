package graphio

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"github.com/ringfinder/ringfinder/feature"
	"github.com/ringfinder/ringfinder/ids"
	"github.com/ringfinder/ringfinder/internal/radix"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/table"
)

type sparseBatch struct {
	placed
	nodes, features []int32
	values          table.Typed[float64]
}

// readSparse reads rows of node, feature and value. With no column of values, each is 1.
func readSparse(ctx context.Context, t *table.Table, node, name, value int) (*feature.Table, error) {
	nodes, names := ids.NewInterner(), ids.NewInterner()
	batches, err := table.Scan(ctx, t, t.AllColumns(), func(b *table.Batch) (out sparseBatch, err error) {
		b.DropRepeatedHeaders([]int{node, name})
		err = b.Vet(func() error {
			err := cmp.Or(b.RejectEmpty(node, nodeProblem, nodeFix), b.RejectEmpty(name, "is not a feature", nodeFix))
			if err == nil && value >= 0 {
				out.values, err = b.Numbers(value, featureProblem, "give words a column each, in a table with one row for each node")
			}
			return err
		})
		if err == nil {
			out.placed, out.features = placeOf(b), make([]int32, b.Len())
			names.Add(out.features, b.Column(name).At)
			out.nodes, err = internNodes(b, node, nodes)
		}
		return out, err
	})
	if err != nil {
		return nil, err
	}
	var nodeCodes, nameCodes [][]int32
	var parts []table.Typed[float64]
	for _, b := range batches {
		nodeCodes, nameCodes, parts = append(nodeCodes, b.nodes), append(nameCodes, b.features), append(parts, b.values)
	}
	f := &feature.Table{Sparse: true, Notes: t.Notes}
	var nameList *ids.List
	var values []float64
	err = work.All(ctx,
		func() (err error) { f.Nodes, err = nodes.Number(ctx, ids.Natural, nodeCodes...); return err },
		func() (err error) { nameList, err = names.Number(ctx, ids.Natural, nameCodes...); return err },
		func() (err error) { values, err = t.Numbers(parts); return err })
	if err != nil {
		return nil, err
	}
	var keys []uint64
	for _, b := range batches {
		for row, u := range b.nodes {
			keys = append(keys, uint64(b.features[row])*uint64(f.Nodes.Len())+uint64(u))
		}
	}
	if value < 0 {
		values = work.Filled(len(keys), 1.0)
	}
	rows := work.Sequence(len(keys))
	radix.Sort(keys, rows)
	f.Columns = make([]feature.Column, nameList.Len())
	for at, key := range keys {
		column, u := &f.Columns[key/uint64(f.Nodes.Len())], int32(key%uint64(f.Nodes.Len()))
		if at > 0 && key == keys[at-1] {
			return nil, repeatedCell(t, batches, int(max(rows[at], rows[at-1])), f.Nodes, nameList)
		} else if x := values[rows[at]]; x != 0 {
			column.Nodes, column.Values = append(column.Nodes, u), append(column.Values, x)
		}
	}
	for c := range f.Columns {
		f.Columns[c].Name, f.Columns[c].Kind = nameList.At(int32(c)), feature.KindOf(f.Columns[c].Values)
	}
	f.Columns = withUnusedNumbers(f.Columns)
	return f, nil
}

func repeatedCell(t *table.Table, batches []sparseBatch, row int, nodes, names *ids.List) error {
	for ; row >= len(batches[0].nodes); batches = batches[1:] {
		row -= len(batches[0].nodes)
	}
	b := batches[0]
	return b.fault(t, row, nodes.At(b.nodes[row]), "has feature "+names.At(b.features[row])+" a second time", "keep one row for each node and feature")
}

// withUnusedNumbers fills the gaps among features that are numbered from 0, so that
// feature i is column i. Numbers that are mostly gaps are ids, and stay as they are.
func withUnusedNumbers(columns []feature.Column) []feature.Column {
	numbers := make([]int, len(columns))
	for c, column := range columns {
		n, _ := strconv.Atoi(column.Name)
		if numbers[c] = n; strconv.Itoa(n) != column.Name || n < 0 || n >= 4*len(columns) {
			return columns
		}
	}
	if len(columns) == 0 {
		return columns
	}
	all := make([]feature.Column, slices.Max(numbers)+1)
	for n := range all {
		all[n] = feature.Column{Name: strconv.Itoa(n), Kind: feature.Binary}
	}
	for c, n := range numbers {
		all[n] = columns[c]
	}
	return all
}
