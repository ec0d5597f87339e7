package graphio

import (
	"context"
	"slices"

	"github.com/ringfinder/ringfinder/feature"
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
	Scores  []feature.Column // by node; only ReadScored gives them
	Notes   []string         // what was assumed
}

// ReadPartition reads the columns node and community, or else the first two; or an attribute of a graph file's nodes.
func ReadPartition(ctx context.Context, path string, options table.Options) (*Membership, error) {
	t, isGraph, err := openNodeTable(ctx, path, options)
	if err != nil {
		return nil, err
	}
	defer t.Close()
	node, community, err := membershipColumns(t, isGraph)
	if err != nil {
		return nil, err
	}
	return readMembership(ctx, t, node, community, nil)
}

// readMembership leaves every node unassigned if there is no community column, which is -1.
func readMembership(ctx context.Context, t *table.Table, node, community int, scores []int) (*Membership, error) {
	columns := slices.DeleteFunc(append([]int{node, community}, scores...), func(c int) bool { return c < 0 })
	nodes, communities := ids.NewInterner(), ids.NewInterner()
	type rows struct {
		nodes, communities, lines []int32
		part                      int
		scores                    []table.Typed[float64]
	}
	batches, err := table.Scan(ctx, t, columns, func(b *table.Batch) (r rows, err error) {
		b.DropRepeatedHeaders(columns)
		if r.scores, err = parseScores(b, node, scores); err != nil {
			return r, err
		}
		if r.nodes, err = internNodes(b, node, nodes); err == nil {
			r.communities, r.lines, r.part = work.Filled(b.Len(), ids.None), slices.Clone(b.Lines), b.Part
			if community >= 0 {
				communities.Add(r.communities, b.Unguarded(community))
			}
		}
		return r, err
	})
	if err != nil {
		return nil, err
	}
	var nodeColumns, communityColumns [][]int32
	var scoreColumns [][]table.Typed[float64]
	for _, r := range batches {
		scoreColumns = append(scoreColumns, r.scores)
		nodeColumns, communityColumns = append(nodeColumns, r.nodes), append(communityColumns, r.communities)
	}
	m := &Membership{Notes: t.Notes}
	if m.Nodes, err = nodes.Number(ctx, ids.Natural, nodeColumns...); err != nil {
		return nil, err
	}
	if m.Names, err = communities.Number(ctx, ids.Natural, communityColumns...); err != nil {
		return nil, err
	}
	nodeOfRow := work.Join(nodeColumns)
	if m.Scores, err = scoresByNode(t, scores, scoreColumns, nodeOfRow, m.Nodes.Len()); err != nil {
		return nil, err
	}
	m.Cover = graph.NewCover(m.Nodes.Len(), m.Names.Len(), nodeOfRow, work.Join(communityColumns))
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

// CoverOver is Over for communities that may overlap. It keeps
// the nodes that are not among the given ones, numbered after them.
func (m *Membership) CoverOver(nodes *ids.List) *graph.Cover {
	number, n := nodes.Match(m.Nodes), nodes.Len()
	for own, u := range number {
		if u == ids.None {
			number[own] = int32(n)
			n++
		}
	}
	return m.Cover.Renumbered(n, number)
}

// Unassign takes the given nodes out of their communities, and counts those that it had.
func (m *Membership) Unassign(nodes *ids.List) (count int) {
	number := work.Sequence(m.Nodes.Len())
	for _, own := range m.Nodes.Match(nodes) {
		if own != ids.None {
			number[own], m.Partition[own], count = graph.Unassigned, graph.Unassigned, count+1
		}
	}
	m.Cover = m.Cover.Renumbered(len(number), number)
	return count
}
