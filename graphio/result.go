package graphio

import (
	"fmt"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/ids"
	"github.com/ringfinder/ringfinder/table"
)

// PartitionSheet is the table node,community, followed by any finer levels.
func PartitionSheet(nodes *ids.List, p graph.Partition, levels ...graph.Partition) table.Sheet {
	numbers := func(name string, p graph.Partition) table.Column {
		return table.Int(name, func(u int) int { return int(p[u]) })
	}
	columns := []table.Column{table.Bytes("node", func(u int) []byte { return nodes.Bytes(int32(u)) }), numbers("community", p)}
	for i, level := range levels {
		columns = append(columns, numbers(fmt.Sprintf("level_%d", i+1), level))
	}
	return table.Sheet{Rows: len(p), Columns: columns}
}
