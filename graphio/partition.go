package graphio

import (
	"context"
	"slices"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/ids"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/table"
)

var communityNames = []string{"community", "ring", "cluster", "group", "partition", "modularity class", "label", "class"}

// Membership is communities of named nodes.
type Membership struct {
	Nodes     *ids.List
	Names     *ids.List // of the communities
	Cover     *graph.Cover
	Partition graph.Partition
	// Overlap points at the first node listed in a second community, if any. Such
	// a node stays in the community whose name comes first.
	Overlap *table.Error
}

// ReadPartition reads the columns node and community, or else the first two; or an attribute of a graph file's nodes.
func ReadPartition(ctx context.Context, path string, options table.Options) (*Membership, error) {
	t, isGraph, err := openNodeTable(ctx, path, options)
	if err != nil {
		return nil, err
	}
	defer t.Close()
	if len(t.Columns) < 2 {
		return nil, &table.Error{File: t.Path, Line: t.HeaderLine, Problem: "has one column", Fix: "a partition has the columns node and community"}
	}
	columns, err := membershipColumns(t, isGraph)
	if err != nil {
		return nil, err
	}
	node, community := columns[0], columns[1]
	nodes, communities := ids.NewInterner(), ids.NewInterner()
	type rows struct {
		nodes, communities, lines []int32
		part                      int
	}
	batches, err := table.Scan(ctx, t, []int{node, community}, func(b *table.Batch) (r rows, err error) {
		b.DropRepeatedHeaders([]int{node, community})
		if r.nodes, err = internNodes(b, node, nodes); err == nil {
			r.communities, r.lines, r.part = make([]int32, b.Len()), slices.Clone(b.Lines), b.Part
			communities.Add(r.communities, b.Unguarded(community))
		}
		return r, err
	})
	if err != nil {
		return nil, err
	}
	var nodeColumns, communityColumns [][]int32
	for _, r := range batches {
		nodeColumns, communityColumns = append(nodeColumns, r.nodes), append(communityColumns, r.communities)
	}
	m := &Membership{}
	if m.Nodes, err = nodes.Number(ctx, ids.Natural, nodeColumns...); err != nil {
		return nil, err
	}
	if m.Names, err = communities.Number(ctx, ids.Natural, communityColumns...); err != nil {
		return nil, err
	}
	m.Cover = graph.NewCover(m.Nodes.Len(), m.Names.Len(), work.Join(nodeColumns), work.Join(communityColumns))
	m.Partition = work.Filled(m.Nodes.Len(), graph.Unassigned)
	for _, r := range batches {
		for i, u := range r.nodes {
			if held, c := m.Partition[u], r.communities[i]; held == graph.Unassigned {
				m.Partition[u] = c
			} else if c != ids.None && c != held {
				if m.Partition[u] = min(held, c); m.Overlap == nil {
					m.Overlap = &table.Error{File: t.Parts[r.part].Path, Line: int(r.lines[i]), Value: m.Nodes.At(u),
						Problem: "is in a second community", Fix: "keep one row for each node: this needs a partition, not overlapping groups"}
				}
			}
		}
	}
	return m, nil
}

// Over returns the partition as it applies to nodes, which are matched by id,
// and how many of its own nodes are not among them.
func (m *Membership) Over(nodes *ids.List) (p graph.Partition, others int) {
	p, others = work.Filled(nodes.Len(), graph.Unassigned), m.Nodes.Len()
	for u, own := range m.Nodes.Match(nodes) {
		if own != ids.None {
			p[u] = m.Partition[own]
			others--
		}
	}
	return p, others
}
