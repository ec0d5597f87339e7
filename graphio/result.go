package graphio

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/ids"
	"github.com/ringfinder/ringfinder/table"
)

// PartitionSheet is the table node,community, followed by any finer levels. An unassigned node's cell is empty.
func PartitionSheet(nodes *ids.List, p graph.Partition, levels ...graph.Partition) table.Sheet {
	columns := []table.Column{table.Bytes("node", func(u int) []byte { return nodes.Bytes(int32(u)) }), communityColumn("community", p)}
	for i, level := range levels {
		columns = append(columns, communityColumn(fmt.Sprintf("level_%d", i+1), level))
	}
	return table.Sheet{Rows: len(p), Columns: columns}
}

func communityColumn(name string, communities []int32) table.Column {
	return table.Int(name, func(row int) int {
		if communities[row] == graph.Unassigned {
			return table.Absent
		}
		return int(communities[row])
	})
}

// CoverSheet is node,community with a row for each community of a node, or one with an empty cell if it has none.
// Any strengths follow. Without names, the communities go by their numbers.
func CoverSheet(nodes *ids.List, c *graph.Cover, names *ids.List) table.Sheet {
	var members, communities []int32
	var strengths []float32
	byNode := c.ByNode()
	for u := range int32(c.Nodes) {
		own := byNode.Of(u)
		if len(own) == 0 {
			own, strengths = []int32{graph.Unassigned}, append(strengths, float32(math.NaN()))
		} else if c.Strengths != nil {
			strengths = append(strengths, byNode.Strengths[byNode.Start[u]:byNode.Start[u+1]]...)
		}
		for _, community := range own {
			members, communities = append(members, u), append(communities, community)
		}
	}
	columns := []table.Column{idColumn("node", nodes, members), communityColumn("community", communities)}
	if names != nil {
		columns[1] = idColumn("community", names, communities)
	}
	if c.Strengths != nil {
		columns = append(columns, ScoreColumn("strength", strengths))
	}
	return table.Sheet{Rows: len(members), Columns: columns}
}

// CoverColumn lists all the communities of each node in one cell, as in "0 4".
func CoverColumn(c *graph.Cover) table.Column {
	byNode := c.ByNode()
	return table.Text("communities", func(u int) string { return strings.Trim(fmt.Sprint(byNode.Of(int32(u))), "[]") })
}

// ScoreColumn is a number for each node, to six digits. NaN is empty.
func ScoreColumn(name string, values []float32) table.Column {
	return table.Float(name, func(u int) float64 {
		var digits [24]byte
		x, _ := strconv.ParseFloat(string(strconv.AppendFloat(digits[:0], float64(values[u]), 'e', 5, 32)), 64)
		return x
	})
}
