package evolution

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sort"

	"github.com/ringfinder/ringfinder/feature"
	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/ids"
	"github.com/ringfinder/ringfinder/internal/sorted"
	"github.com/ringfinder/ringfinder/internal/words"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/metapath"
	"github.com/ringfinder/ringfinder/table"
)

// MaxSnapshots is the most that a Network has.
const MaxSnapshots = 10_000

// Network is relations among several kinds of node, cut into snapshots. Its nodes are numbered through all the modes.
type Network struct {
	Modes     []Mode   // in the order in which the relations name them
	Relations [][2]int // the modes that each joins
	Snapshots []*Snapshot
	Clock     table.Clock
	Every     table.Span
}

// Mode is a kind of node.
type Mode struct {
	Name     string
	Nodes    *ids.List
	First    int32          // the number of its first node
	Features *feature.Table // nil, or matched by id
	Known    []string       // ids that are known to be bad
}

// Snapshot is one period that has edges. It has a row for each node that is active in it.
type Snapshot struct {
	Start  table.Time
	Nodes  []int32        // by row, in increasing order
	Graphs []*graph.Graph // by relation, among all the rows, without direction
	bounds []int          // mode i has the rows from bounds[i] to bounds[i+1]
}

// ModeOf is the mode of a node.
func (n *Network) ModeOf(node int32) int {
	return sort.Search(len(n.Modes), func(i int) bool { return n.Modes[i].First > node }) - 1
}

// Len is the number of nodes.
func (n *Network) Len() int {
	last := n.Modes[len(n.Modes)-1]
	return int(last.First) + last.Nodes.Len()
}

// Cut makes a snapshot of each period that has an edge. The relations must have been read with times, and are used up.
// from is "", or when the first period starts; earlier edges are left out.
func Cut(ctx context.Context, relations []metapath.Relation, every table.Span, from string) (*Network, error) {
	n := &Network{Every: every}
	first, err := n.takeModes(relations)
	if err == nil && from != "" {
		first, err = n.Clock.Parse(from)
	}
	if err != nil {
		return nil, err
	}
	periods, err := every.From(n.Clock, first, from != "")
	if err != nil {
		return nil, err
	}
	work.Report(ctx, "cutting snapshots", 0, 0)
	edges, jobs := make([]map[int64]*graph.Edges, len(relations)), make([]func() error, len(relations))
	for r := range relations {
		jobs[r] = func() (err error) {
			edges[r], err = n.deal(relations[r], n.Relations[r], periods, first)
			return err
		}
	}
	if err := work.All(ctx, jobs...); err != nil {
		return nil, err
	}
	var used []int64
	for _, byPeriod := range edges {
		used = slices.AppendSeq(used, maps.Keys(byPeriod))
	}
	if used = slices.Compact(slices.Sorted(slices.Values(used))); len(used) > MaxSnapshots {
		return nil, errTooMany
	} else if len(used) == 0 {
		return nil, fmt.Errorf("no edge with any weight is from %s on", n.Clock.Format(first))
	}
	rowOf := work.Filled(n.Len(), graph.Unassigned)
	for _, period := range used {
		own := make([]graph.Edges, len(relations))
		for r, byPeriod := range edges {
			own[r] = *cmp.Or(byPeriod[period], &graph.Edges{})
			delete(byPeriod, period)
		}
		s, err := n.newSnapshot(ctx, own, rowOf)
		if err != nil {
			return nil, err
		}
		s.Start, n.Snapshots = periods.Start(period), append(n.Snapshots, s)
	}
	return n, nil
}

var errTooMany = fmt.Errorf("that makes over %s snapshots, which is the limit; choose a longer --every", words.Number(MaxSnapshots))

// takeModes also returns the earliest time.
func (n *Network) takeModes(relations []metapath.Relation) (first table.Time, err error) {
	first = table.NoTime
	nodes, count := metapath.NodesByMode(relations), 0
	for _, r := range relations {
		if len(r.Times) != len(r.Edges) {
			return 0, fmt.Errorf("%s was read without times", r.Path)
		} else if n.Clock = cmp.Or(n.Clock, r.Clock); r.Clock != n.Clock && r.Clock != table.NoClock {
			return 0, fmt.Errorf("one of %s and %s has dates and the other step numbers; use one clock", relations[0].Path, r.Path)
		}
		for _, times := range r.Times {
			if len(times) > 0 {
				first = min(first, slices.Min(times))
			}
		}
		var ends [2]int
		for end, name := range []string{r.From, r.To} {
			if ends[end] = slices.IndexFunc(n.Modes, func(m Mode) bool { return m.Name == name }); ends[end] < 0 {
				ends[end], n.Modes, count = len(n.Modes), append(n.Modes, Mode{Name: name, Nodes: nodes[name], First: int32(count)}), count+nodes[name].Len()
			}
		}
		n.Relations = append(n.Relations, ends)
	}
	if first == table.NoTime {
		return 0, errors.New("there are no edges")
	}
	return first, nil
}

// deal sorts a relation's edges by period, with the network's numbers for their ends. It counts first, so that no list grows.
func (n *Network) deal(r metapath.Relation, ends [2]int, periods table.Periods, first table.Time) (map[int64]*graph.Edges, error) {
	type pile struct {
		graph.Edges
		count int
	}
	piles, weighted := map[int64]*pile{}, slices.ContainsFunc(r.Edges, func(e graph.Edges) bool { return e.Weights != nil })
	each := func(visit func(p *pile, list *graph.Edges, i int)) {
		var last *pile
		var begins, ends table.Time
		for l, times := range r.Times {
			for i, t := range times {
				if t < first || weighted && r.Edges[l].Weights[i] == 0 || len(piles) > MaxSnapshots {
					continue
				}
				if last == nil || t < begins || t >= ends {
					period := periods.Of(t)
					if last, begins, ends = piles[period], periods.Start(period), periods.Start(period+1); last == nil {
						last = &pile{}
						piles[period] = last
					}
				}
				visit(last, &r.Edges[l], i)
			}
		}
	}
	if each(func(p *pile, _ *graph.Edges, _ int) { p.count++ }); len(piles) > MaxSnapshots {
		return nil, errTooMany
	}
	byPeriod := map[int64]*graph.Edges{}
	for period, p := range piles {
		if p.Sources, p.Targets, byPeriod[period] = make([]int32, 0, p.count), make([]int32, 0, p.count), &p.Edges; weighted {
			p.Weights = make([]float64, 0, p.count)
		}
	}
	from, to := n.Modes[ends[0]], n.Modes[ends[1]]
	asFrom, asTo := from.Nodes.Match(r.Nodes), to.Nodes.Match(r.Nodes)
	each(func(p *pile, list *graph.Edges, i int) {
		if p.Sources, p.Targets = append(p.Sources, from.First+asFrom[list.Sources[i]]), append(p.Targets, to.First+asTo[list.Targets[i]]); weighted {
			p.Weights = append(p.Weights, list.Weights[i])
		}
	})
	r.Edges, r.Times = nil, nil
	return byPeriod, nil
}

// newSnapshot leaves rowOf as it found it, all Unassigned.
func (n *Network) newSnapshot(ctx context.Context, edges []graph.Edges, rowOf []int32) (_ *Snapshot, err error) {
	s := &Snapshot{Graphs: make([]*graph.Graph, len(edges))}
	var ends [][]int32
	for _, list := range edges {
		ends = append(ends, list.Sources, list.Targets)
	}
	for _, nodes := range ends {
		for _, u := range nodes {
			if rowOf[u] == graph.Unassigned {
				rowOf[u], s.Nodes = 0, append(s.Nodes, u)
			}
		}
	}
	if 16*len(s.Nodes) < len(rowOf) {
		slices.Sort(s.Nodes)
	} else {
		s.Nodes = slices.DeleteFunc(work.Sequence(len(rowOf)), func(u int32) bool { return rowOf[u] != 0 })
	}
	for row, u := range s.Nodes {
		rowOf[u] = int32(row)
	}
	err = work.Each(ctx, len(ends), func(_, i int) {
		for at, u := range ends[i] {
			ends[i][at] = rowOf[u]
		}
	})
	for _, u := range s.Nodes {
		rowOf[u] = graph.Unassigned
	}
	for _, mode := range n.Modes {
		s.bounds = append(s.bounds, int(sorted.Place(s.Nodes, mode.First)))
	}
	s.bounds = append(s.bounds, len(s.Nodes))
	for r := 0; r < len(edges) && err == nil; r++ {
		s.Graphs[r], err = graph.Build(ctx, len(s.Nodes), false, edges[r])
	}
	return s, err
}

// rowsIn gives, for each row, the same node's in another snapshot, or Unassigned.
func (s *Snapshot) rowsIn(other *Snapshot) []int32 {
	rows, at := work.Filled(len(s.Nodes), graph.Unassigned), 0
	for row, u := range s.Nodes {
		for at < len(other.Nodes) && other.Nodes[at] < u {
			at++
		}
		if at < len(other.Nodes) && other.Nodes[at] == u {
			rows[row] = int32(at)
		}
	}
	return rows
}

// activeIDs names the rows of a mode.
func (n *Network) activeIDs(s *Snapshot, mode int) *ids.List {
	own := slices.Clone(s.Nodes[s.bounds[mode]:s.bounds[mode+1]])
	for i := range own {
		own[i] -= n.Modes[mode].First
	}
	return n.Modes[mode].Nodes.Pick(own)
}

// eachSnapshot gives large snapshots all threads in turn, and small ones a thread each.
func (n *Network) eachSnapshot(ctx context.Context, stage string, times []int32, do func(ctx context.Context, t int) error) error {
	const large = 20_000
	times = slices.Clone(times)
	slices.SortStableFunc(times, func(a, b int32) int { return len(n.Snapshots[b].Nodes) - len(n.Snapshots[a].Nodes) })
	return work.Uneven(ctx, len(times), func(i int) bool { return len(n.Snapshots[times[i]].Nodes) >= large }, func(inner context.Context, i int) error {
		work.Report(ctx, stage, int64(i), int64(len(times)))
		return do(work.WithProgress(inner, nil), int(times[i]))
	})
}

// distinct lists the modes of a relation, each once.
func distinct(ends [2]int) []int { return slices.Compact(ends[:]) }
