package modularity

import (
	"math"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/work"
)

const (
	// A move must gain more than this share of the weights it trades, which is
	// above the rounding of stored weights, so that ties cannot cycle.
	moveMargin = 1e-6
	mostSweeps = 200
	// Levels with fewer arcs are not worth sharing among threads.
	parallelArcs = 40_000
	// With fewer nodes, a sum for every community stays in the cache.
	cachedNodes = 200_000
)

// Marks on a node since it was last looked at.
const (
	stale   = 1 << iota // a neighbour moved
	revisit             // and it may have left a better place for this node
)

// Targets of a proposal that are not communities.
const (
	stay  int32 = -1
	leave int32 = -2 // for an empty community
)

// mover does the local moving of one level. Threads propose moves for a batch of
// nodes against a frozen partition; one thread then commits them in order,
// checking each against the present state. So every move truly gains, and the
// outcome does not depend on the number of threads.
type mover struct {
	*optimiser
	level     *level
	community graph.Partition
	held      []mass  // by community
	size      []int32 // original nodes by community
	empty     []int32
	marks     []uint8
	order     []int32
	queue     []int32
	proposals []proposal
	// So many nodes move that nearly all will be revisited, and it is not worth looking up which need not be.
	busy bool
}

type proposal struct {
	target   int32
	to, from float64 // the node's weight to the target and to its own community
}

// moveNodes improves community in place and returns the gain.
func (o *optimiser) moveNodes(l *level, community graph.Partition) (gain float64, err error) {
	m := &o.mover
	m.reset(o, l, community)
	sweep := m.sweepAlone
	if l.arcs >= parallelArcs {
		team := work.NewTeam(o.ctx)
		defer team.Close()
		sweep = func() float64 { return m.sweepInBatches(team) }
	}
	m.queue = append(m.queue[:0], m.order...)
	for range mostSweeps {
		gained := sweep()
		if gain += gained; gained == 0 || l.arcs >= parallelArcs && gained < leastSweepGain*o.total {
			break
		}
		m.queue = m.queue[:0]
		for _, u := range m.order {
			if m.marks[u]&revisit != 0 {
				m.queue = append(m.queue, u)
			}
		}
	}
	return gain, o.ctx.Err()
}

func (m *mover) reset(o *optimiser, l *level, community graph.Partition) {
	n := l.len()
	m.optimiser, m.level, m.community, m.busy = o, l, community, false
	m.held, m.size, m.marks, m.empty = zeroed(m.held, n), zeroed(m.size, n), zeroed(m.marks, n), m.empty[:0]
	for u, c := range community {
		m.held[c], m.size[c] = m.held[c].plus(l.mass[u]), m.size[c]+l.count[u]
	}
	for c, size := range m.size {
		if size == 0 {
			m.empty = append(m.empty, int32(c))
		}
	}
	// Neighbouring rows are read together, to spare the cache.
	block := min(32, n/4096+1)
	blocks, random := work.Sequence(work.Pieces(n, block)), work.Stream(o.stream())
	random.Shuffle(blocks)
	m.order = zeroed(m.order, n)[:0]
	for _, b := range blocks {
		for u := int(b) * block; u < min(n, (int(b)+1)*block); u++ {
			m.order = append(m.order, int32(u))
		}
	}
}

// sized reuses s for n items, whose values are left over.
func sized[T any](s []T, n int) []T {
	if cap(s) < n {
		return work.Large[T](max(n, 2*cap(s)))[:n]
	}
	return s[:n]
}

func zeroed[T any](s []T, n int) []T {
	s = sized(s, n)
	clear(s)
	return s
}

func (m *mover) sweepAlone() (gain float64) {
	t := m.workers.Get(0).tally
	for _, u := range m.queue {
		if p := m.proposeOne(u, t); p.target != stay {
			gain += m.commit(u, p)
		}
	}
	return gain
}

func (m *mover) sweepInBatches(team *work.Team) (gain float64) {
	const arcsPerTask, fewestTasks, mostTasks = 512, 16, 256
	task := int(max(1, arcsPerTask*int64(m.level.len())/m.level.arcs))
	own := m.workers.Get(0).tally
	for rest, tasks := m.queue, fewestTasks; len(rest) > 0 && m.ctx.Err() == nil; {
		batch := rest[:min(len(rest), tasks*task)]
		rest = rest[len(batch):]
		m.proposals = sized(m.proposals, len(batch))
		proposals := m.proposals
		team.Each(work.Pieces(len(batch), task), func(worker, i int) {
			m.propose(batch[i*task:min(len(batch), (i+1)*task)], proposals[i*task:], m.workers.Get(worker).tally)
		})
		own.warmed = m.warmTargets(batch, proposals)
		redone, moved := 0, 0
		for at, p := range proposals {
			if p.target == stay {
				continue
			}
			u := batch[at]
			if m.marks[u]&stale != 0 {
				redone++
				p = m.proposeOne(u, own)
			}
			if p.target != stay {
				gain, moved = gain+m.commit(u, p), moved+1
			}
		}
		const marksOfEach = 8
		n := float64(m.level.len())
		movers, degree := float64(len(m.queue)*moved/len(batch)), float64(m.level.arcs)/n // in a whole sweep like this batch
		m.busy = n >= cachedNodes && movers*degree >= marksOfEach*n
		// Large batches wait less, but more of their proposals go stale.
		if redone < len(batch)/8 {
			tasks = min(mostTasks, 2*tasks)
		} else if redone > len(batch)/4 {
			tasks = max(fewestTasks, tasks/2)
		}
	}
	return gain
}

// warmTargets touches what the commits will need, so that their cache misses overlap.
func (m *mover) warmTargets(batch []int32, proposals []proposal) (warmed int32) {
	for at, p := range proposals {
		if own := m.community[batch[at]]; p.target >= 0 {
			warmed += m.size[own] + m.size[p.target] + int32(math.Float64bits(m.held[own].out)+math.Float64bits(m.held[p.target].out))
		}
	}
	return warmed
}

// propose finds the best community for each node. It writes nothing shared but their own marks.
func (m *mover) propose(nodes []int32, proposals []proposal, t *tally) {
	t.gather(m.level, nodes, m.community)
	if m.level.len() < cachedNodes {
		read := 0
		for i, u := range nodes {
			proposals[i], read = m.choose(u, t.rivals(m.community[u], t.add(read, t.ends[i]))), t.ends[i]
		}
		return
	}
	t.list.fill(t, nodes, m.community)
	t.warmed = t.list.warm(m.held)
	read := 0
	for i, u := range nodes {
		proposals[i], read = m.choose(u, t.list.rivals[read:t.ends[i]]), t.ends[i]
	}
}

func (m *mover) proposeOne(u int32, t *tally) proposal {
	return m.choose(u, t.rivals(m.community[u], t.addRow(m.level, u, m.community)))
}

// choose takes a node's own community first, and then its others.
func (m *mover) choose(u int32, rivals []rival) proposal {
	m.marks[u] = 0
	own, self, room := m.community[u], m.level.mass[u], m.maxSize-m.level.count[u]
	p := proposal{target: stay, from: rivals[0].weight}
	best := p.from - m.rate*self.against(m.held[own].minus(self))
	if !m.keepsCount {
		if best < 0 && m.size[own] > m.level.count[u] {
			p.target = leave
		}
		best = max(best, 0)
	}
	for _, r := range rivals[1:] {
		// The penalty is never negative, so most communities lose before it is looked up.
		if r.weight > best {
			if gain := r.weight - m.rate*self.against(m.held[r.label]); gain > best && (m.options.MaxSize == 0 || m.size[r.label] <= room) {
				p.target, p.to, best = r.label, r.weight, gain
			}
		}
	}
	return p
}

// commit makes the move if it still gains, and returns the gain.
func (m *mover) commit(u int32, p proposal) float64 {
	own, self, count := m.community[u], m.level.mass[u], m.level.count[u]
	gain := p.to - p.from + m.rate*self.against(m.held[own].minus(self))
	possible := m.size[own] > count
	if p.target != leave {
		gain -= m.rate * self.against(m.held[p.target])
		possible = m.size[p.target] <= m.maxSize-count && (possible || !m.keepsCount)
	}
	if !possible || !(gain > moveMargin*(p.to+p.from)) {
		m.marks[u] |= revisit
		return 0
	}
	if p.target == leave {
		p.target, m.empty = m.empty[len(m.empty)-1], m.empty[:len(m.empty)-1]
	}
	m.community[u] = p.target
	m.held[p.target], m.size[p.target] = m.held[p.target].plus(self), m.size[p.target]+count
	if m.held[own], m.size[own] = m.held[own].minus(self), m.size[own]-count; m.size[own] == 0 {
		m.held[own], m.empty = mass{}, append(m.empty, own)
	}
	marks, community := m.marks, m.community
	if m.busy {
		for _, v := range m.level.row(u) {
			marks[v] = stale | revisit
		}
		return gain
	}
	for _, v := range m.level.row(u) {
		mark := uint8(stale | revisit)
		if community[v] == p.target {
			mark = stale
		}
		marks[v] |= mark
	}
	return gain
}
