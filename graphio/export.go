package graphio

import "github.com/ringfinder/ringfinder/table"

// Export is a graph to hand to another tool.
type Export struct {
	// Nodes starts with a text column of ids. Its other columns are attributes.
	Nodes table.Sheet
	// Edges starts with two text columns, the ids of its ends. Its other columns are attributes.
	Edges    table.Sheet
	Directed bool
}
