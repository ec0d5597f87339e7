package graphio

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/ringfinder/ringfinder/ids"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/table"
)

// Labels is what is known of some nodes: Nodes[i] of IDs has the label Labels[i] of Names.
type Labels struct {
	IDs           *ids.List
	Names         []string
	Nodes, Labels []int32
	Weights       []float64 // nil unless the file says how sure each is
	Notes         []string
}

// ListLabel is the label of nodes that are merely listed.
const ListLabel = "fraud"

// ReadLabels reads node,label with an optional weight from 0 to 1, or a list of nodes that
// are all fraud. A node may have several labels. One that is empty or "unknown" is none.
func ReadLabels(ctx context.Context, path string, options table.Options) (*Labels, error) {
	t, isGraph, err := openNodeTable(ctx, path, options)
	if err != nil {
		return nil, err
	}
	defer t.Close()
	l := &Labels{}
	node, labelColumn, weight, err := labelColumns(t, isGraph)
	if err != nil {
		return nil, err
	} else if labelColumn < 0 {
		l.Notes = []string{t.Path + " has no column of labels, so each of its nodes is labelled " + ListLabel}
	}
	columns := slices.DeleteFunc([]int{node, labelColumn, weight}, func(c int) bool { return c < 0 })
	type rows struct {
		nodes, labels []int32
		weights       table.Typed[float64]
	}
	nodes, names := ids.NewInterner(), ids.NewInterner()
	batches, err := table.Scan(ctx, t, columns, func(b *table.Batch) (r rows, err error) {
		label := func(int) []byte { return []byte(ListLabel) }
		if b.DropRepeatedHeaders(columns); labelColumn >= 0 {
			cells := b.Unguarded(labelColumn)
			label = func(row int) []byte { return bytes.TrimSpace(cells(row)) }
			b.DropWhere(func(row int) bool { return len(label(row)) == 0 || strings.EqualFold(string(label(row)), "unknown") })
		}
		err = b.Vet(func() (err error) {
			if err = b.RejectEmpty(node, nodeProblem, nodeFix); err == nil && weight >= 0 {
				r.weights, err = readShares(b, weight)
			}
			return err
		})
		if err == nil {
			r.labels = make([]int32, b.Len())
			names.Add(r.labels, label)
			r.nodes, err = internNodes(b, node, nodes)
		}
		return r, err
	})
	if err != nil {
		return nil, err
	}
	var weights []table.Typed[float64]
	for _, r := range batches {
		l.Nodes, l.Labels, weights = append(l.Nodes, r.nodes...), append(l.Labels, r.labels...), append(weights, r.weights)
	}
	if len(l.Nodes) == 0 {
		return nil, &table.Error{File: t.Path, Problem: "labels no node", Fix: "give rows of node,label"}
	}
	var nameList *ids.List
	err = work.All(ctx,
		func() (err error) { l.IDs, err = nodes.Number(ctx, ids.Natural, l.Nodes); return err },
		func() (err error) { nameList, err = names.Number(ctx, ids.Natural, l.Labels); return err },
		func() (err error) { l.Weights, err = t.Numbers(weights); return err })
	if err != nil {
		return nil, err
	}
	for name := range int32(nameList.Len()) {
		l.Names = append(l.Names, nameList.At(name))
	}
	l.Notes = append(l.Notes, t.Notes...)
	l.sort()
	return l, nil
}

// labelColumns finds the nodes, their labels and their weights. The last two may be -1.
func labelColumns(t *table.Table, isGraph bool) (node, label, weight int, err error) {
	if len(t.Columns) == 1 {
		if t.Lookup(nodeNames...) < 0 && !isHeaderOfList(t) {
			t.KeepHeader()
		}
		return 0, -1, -1, nil
	}
	weight, header := t.Lookup("weight", "probability", "confidence"), slices.Clone(t.Columns)
	if node, label, err = membershipColumns(t, isGraph); err != nil || label == weight {
		return node, -1, weight, err
	}
	// Beside a list of chargebacks stand their dates or sums, which are no labels.
	if !isGraph && t.Lookup(communityNames...) < 0 && slices.ContainsFunc(t.Sample, func(row []string) bool {
		return table.IsTime(row[label]) || table.IsNumber(row[label]) && len(strings.TrimSuffix(row[label], ".0")) > 2
	}) {
		return 0, 0, 0, &table.Error{File: t.Path, Line: t.HeaderLine, Value: header[label], Problem: "holds dates or amounts, not labels",
			Fix: "call the column of labels label; or, if every node listed is fraudulent, keep only the column of nodes"}
	}
	return node, label, weight, nil
}

// isHeaderOfList recognises a word above ids that all have digits.
func isHeaderOfList(t *table.Table) bool {
	return table.IsWordy(t.Columns[0]) && len(t.Sample) > 0 && !slices.ContainsFunc(t.Sample, func(row []string) bool { return table.IsWordy(row[0]) })
}

func readShares(b *table.Batch, column int) (table.Typed[float64], error) {
	const problem, fix = "is not a label's weight", "use a number from 0 to 1"
	shares, err := b.Numbers(column, problem, fix)
	for row := 0; row < b.Len() && err == nil; row++ {
		if x := shares.At(row); !(x >= 0 && x <= 1) {
			err = b.Reject(row, column, problem, fix)
		}
	}
	return shares, err
}

// sort takes the order of the rows out, and with it any that repeat; the surest of those stays.
func (l *Labels) sort() {
	order, weight := work.Sequence(len(l.Nodes)), func(i int32) float64 { return 1 }
	if len(l.Weights) > 0 {
		weight = func(i int32) float64 { return l.Weights[i] }
	}
	samePair := func(a, b int32) int {
		return cmp.Or(cmp.Compare(l.Nodes[a], l.Nodes[b]), cmp.Compare(l.Labels[a], l.Labels[b]))
	}
	slices.SortFunc(order, func(a, b int32) int { return cmp.Or(samePair(a, b), cmp.Compare(weight(b), weight(a))) })
	var sorted Labels
	for _, i := range slices.CompactFunc(order, func(a, b int32) bool { return samePair(a, b) == 0 }) {
		if sorted.Nodes, sorted.Labels = append(sorted.Nodes, l.Nodes[i]), append(sorted.Labels, l.Labels[i]); len(l.Weights) > 0 {
			sorted.Weights = append(sorted.Weights, l.Weights[i])
		}
	}
	l.Nodes, l.Labels, l.Weights = sorted.Nodes, sorted.Labels, sorted.Weights
}
