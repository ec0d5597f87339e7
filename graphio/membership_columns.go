package graphio

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/ringfinder/ringfinder/table"
)

var usualLabel = regexp.MustCompile(`^(?i:ok|bad|good|normal|legit|honest|clean|mule|true|false|yes|no|fraud|欺诈|正常)$`)

// membershipColumns finds the nodes and their communities.
// Where the names leave a choice, it asks.
func membershipColumns(t *table.Table, isGraph bool) (node, community int, err error) {
	if len(t.Columns) < 2 {
		return 0, 0, &table.Error{File: t.Path, Line: t.HeaderLine, Problem: "has one column", Fix: "a partition has the columns node and community"}
	}
	node, community = t.Lookup(nodeNames...), t.Lookup(communityNames...)
	// A graph's label is the node's name, so only a plainer word will do there.
	if isGraph && len(t.Columns) > 2 && (community < 0 || table.Fold(t.Columns[community]) == "label") {
		return 0, 0, &table.Error{File: t.Path, Problem: "has the attributes " + listNames(t.Columns[1:]),
			Fix: fmt.Sprintf("name the one that holds the communities, as in \"%s#%s\"", t.Name, t.Columns[len(t.Columns)-1])}
	}
	if isGraph && t.Lookup("communities") >= 0 {
		return 0, 0, &table.Error{File: t.Path, Problem: "holds overlapping communities, which are not read from a graph file", Fix: "write them as a table, such as CSV; FILE#community gives only each node's largest"}
	}
	labelRecurs := slices.ContainsFunc(t.Sample, func(row []string) bool { return row[1] == t.Columns[1] })
	if node < 0 && community < 0 && t.HeaderLine > 0 && (labelRecurs || usualLabel.MatchString(t.Columns[1]) || strings.ContainsAny(t.Columns[0]+t.Columns[1], "0123456789")) {
		t.KeepHeader()
		return 0, 1, nil
	}
	if node < 0 && community < 0 && t.HeaderLine > 0 {
		t.Notes = append(t.Notes, fmt.Sprintf("%s: line %d was read as the header; if it is a row, put node,community above it", t.Path, t.HeaderLine))
	}
	// A column with no name is a data frame's index, unless nothing else can be the node.
	others := slices.DeleteFunc(t.AllColumns(), func(c int) bool { return c == node || c == community || t.Columns[c] == "" && len(t.Columns) > 2 })
	if node < 0 && len(others) > 0 {
		node, others = others[0], others[1:]
	}
	if community < 0 && len(others) == 1 {
		community = others[0]
	}
	if node < 0 || community < 0 {
		return 0, 0, &table.Error{File: t.Path, Line: t.HeaderLine, Problem: "does not show which of " + listNames(t.Columns) + " hold the nodes and their communities", Fix: "call those two node and community"}
	}
	return node, community, nil
}
