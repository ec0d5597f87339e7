package graphio

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/ringfinder/ringfinder/ids"
	"github.com/ringfinder/ringfinder/internal/words"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/table"
)

var nodeNames = []string{"node", "account", "id", "node id", "nodes", "vertex", "name"}

const nodeProblem, nodeFix = "is not a node", "fill it in or delete the row"

// AddNodes adds those of the nodes, which are in natural order, that the network lacks.
func (n *Network) AddNodes(ctx context.Context, nodes *ids.List) error {
	if !slices.Contains(n.Nodes.Match(nodes), ids.None) {
		return nil
	}
	old := n.Nodes
	return n.rename(ctx, old.Len()+nodes.Len(), func(u int) []byte {
		if u < old.Len() {
			return old.Bytes(int32(u))
		}
		return nodes.Bytes(int32(u - old.Len()))
	})
}

// rename gives node u the id name(u), and numbers the nodes in natural order again.
// Any count above the present one adds nodes. Nodes of one name become one.
func (n *Network) rename(ctx context.Context, count int, name func(u int) []byte) (err error) {
	interner, numbers := ids.NewInterner(), work.Large[int32](count)
	const piece = 1 << 14
	for lo := 0; lo < count; lo += piece {
		interner.Add(numbers[lo:min(count, lo+piece)], func(i int) []byte { return name(lo + i) })
	}
	if n.Nodes, err = interner.Number(ctx, ids.Natural, numbers); err != nil {
		return err
	}
	former := work.Filled(n.Nodes.Len(), ids.None)
	for u := count - 1; u >= 0; u-- {
		former[numbers[u]] = int32(u)
	}
	for a, attribute := range n.Attributes {
		values := &ids.List{}
		for _, u := range former {
			if int(u) < attribute.Values.Len() {
				values.Append(attribute.Values.Bytes(u))
			} else {
				values.Append(nil)
			}
		}
		n.Attributes[a].Values = values
	}
	return work.Each(ctx, len(n.Edges), func(_, i int) {
		for _, ends := range [][]int32{n.Edges[i].Sources, n.Edges[i].Targets} {
			for at, u := range ends {
				ends[at] = numbers[u]
			}
		}
	})
}

// ReadNodes reads the ids in the column node, or else in the first.
func ReadNodes(ctx context.Context, path string, options table.Options) (*ids.List, error) {
	options.Blanks = false
	t, err := table.Open(ctx, path, options)
	if err != nil {
		return nil, err
	}
	defer t.Close()
	column, interner := t.Lookup(nodeNames...), ids.NewInterner()
	if column < 0 {
		column = 0
		t.KeepHeader()
	}
	_, err = table.Scan(ctx, t, []int{column}, func(b *table.Batch) ([]int32, error) { return internNodes(b, column, interner) })
	if err != nil {
		return nil, err
	}
	return interner.Number(ctx, ids.Natural)
}

// internNodes interns a column of ids that may have come from a result file. No cell may be empty.
func internNodes(b *table.Batch, column int, interner *ids.Interner) ([]int32, error) {
	if err := b.Vet(func() error { return b.RejectEmpty(column, nodeProblem, nodeFix) }); err != nil {
		return nil, err
	}
	codes := make([]int32, b.Len())
	interner.Add(codes, b.Unguarded(column))
	return codes, nil
}

// noteRuined tells of ids that look like mistakes. One that a spreadsheet has rounded stands
// for many nodes, and would weld their communities together, so its edges are left out.
func (n *Network) noteRuined() {
	var rounding table.Rounding
	var padded, comments []int32
	for u := range int32(n.Nodes.Len()) {
		id := n.Nodes.Bytes(u)
		if rounding.See(id); table.IsPadded(id) {
			padded = append(padded, u)
		} else if len(id) > 1 && id[0] == '#' && id[1] == ' ' {
			comments = append(comments, u)
		}
	}
	if len(padded) > 0 {
		n.note("there are spaces around %s, such as %q; ids are compared exactly, so trim them if that is a mistake", words.Count(len(padded), "id"), table.MaskCards(n.Nodes.At(padded[0])))
	}
	if len(comments) > 0 {
		n.note("%q is read as a node; if it starts a comment, move that above the edges", table.MaskCards(n.Nodes.At(comments[0])))
	}
	zeroed := len(rounding.Zeroed()) > 16 // 16 digits may be a card that lacks only its check digit
	if !zeroed && rounding.Exponent() == "" {
		return
	}
	ruined, example := map[int32]bool{}, ids.None
	for u := int32(n.Nodes.Len() - 1); u >= 0; u-- {
		if id := n.Nodes.Bytes(u); table.IsRuined(id) || zeroed && table.EndsInZeros(id) {
			ruined[u], example = true, u
		}
	}
	dropped := 0
	for i := range n.Edges {
		list, kept := &n.Edges[i], 0
		for at, u := range list.Sources {
			if v := list.Targets[at]; !ruined[u] && !ruined[v] {
				if list.Sources[kept], list.Targets[kept] = u, v; list.Weights != nil {
					list.Weights[kept] = list.Weights[at]
				}
				kept++
			}
		}
		if dropped += len(list.Sources) - kept; list.Weights != nil {
			list.Weights = list.Weights[:kept]
		}
		list.Sources, list.Targets = list.Sources[:kept], list.Targets[:kept]
	}
	n.note("a spreadsheet has rounded %s, such as %s; they link nothing, so %s left out; export those columns as text",
		words.Count(len(ruined), "id"), n.Nodes.At(example), words.Count(dropped, "edge")+map[bool]string{true: " is", false: " are"}[dropped == 1])
}

// ForPeople masks the ids if they are card numbers, and keeps them distinct. It reports whether it did.
func ForPeople(nodes *ids.List) (*ids.List, bool) {
	if !table.MostlyCards(nodes.Len(), nodes.Bytes) {
		return nodes, false
	}
	masked, uses := &ids.List{}, map[string]int{}
	for u := range int32(nodes.Len()) {
		id := table.MaskLongNumbers(nodes.At(u))
		if strings.Contains(id, "***") {
			if uses[id]++; uses[id] > 1 {
				id += " (" + strconv.Itoa(uses[id]) + ")"
			}
		}
		masked.Append([]byte(id))
	}
	return masked, true
}
