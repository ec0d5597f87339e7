package walk

import (
	"math/bits"

	"github.com/ringfinder/ringfinder/internal/kernel"
	"github.com/ringfinder/ringfinder/internal/work"
)

// lane learns from a few walks, in a round. It numbers the rows of the model that they need; such a number is a place.
type lane struct {
	*trainer
	kernel.Learner
	random work.Random

	nodes     []int32 // the walks, end to end
	arcs      []int64 // that led to each
	places    []int32 // of each
	distinct  int     // the walks' nodes have the first places
	noises    []int32 // places of the noise nodes, which the windows take in turn
	nextNoise int

	rows    []int32   // by place: the row of the model
	up      []branch  // the place above it in the tree, or that of its node as an output
	updates []float32 // how many pairs it was in
	homes   []int32   // the row to change: the model's own, or the lane's copy
	copied  []int32   // the places that have copies
	room    int32     // the row of the first copy
	table   []int32   // a hash table of places, plus 1

	inputs, wanted []int32
	targets        [2]targets // of this window and the next
	_              [64]byte   // keeps the next lane off this one's cache line
}

// targets are the outputs of a window, as rows, and what each should say.
type targets struct {
	rows   []int32
	labels []float32
}

func newLane(t *trainer, room int32) *lane {
	return &lane{trainer: t, room: room, nodes: make([]int32, walksPerLane*t.Length), arcs: make([]int64, walksPerLane*t.Length), table: make([]int32, 1024)}
}

func (l *lane) row(place int32) []float32 { return l.padded(l.homes[place]) }

func (l *lane) find(row int32) *int32 {
	for at := uint32(row) * 0x9e3779b9 >> bits.LeadingZeros32(uint32(len(l.table)-1)); ; at = (at + 1) & uint32(len(l.table)-1) {
		if entry := &l.table[at]; *entry == 0 || l.rows[*entry-1] == row {
			return entry
		}
	}
}

// place gives a row a place, if it has none.
func (l *lane) place(row int32) int32 {
	if 4*len(l.rows) > len(l.table) {
		l.table = make([]int32, 2*len(l.table))
		for at, row := range l.rows {
			*l.find(row) = int32(at) + 1
		}
	}
	entry := l.find(row)
	if *entry == 0 {
		l.rows = append(l.rows, row)
		*entry = int32(len(l.rows))
	}
	return *entry - 1
}

// plan walks from the starts, and claims every row that will be needed.
func (l *lane) plan(starts []int32, steps, random work.Random) {
	clear(l.table)
	l.random, l.nodes = random, l.nodes[:len(starts)*l.Length]
	l.places, l.noises, l.rows, l.up = l.places[:0], l.noises[:0], l.rows[:0], l.up[:0]
	l.walk(l.nodes, l.arcs, starts, l.Length, &steps)
	for _, u := range l.nodes {
		l.places = append(l.places, l.place(u))
	}
	if l.distinct = len(l.rows); l.tree != nil {
		for at := 0; at < len(l.rows); at++ { // a level at a time, so that the cache misses overlap
			b := l.tree[l.rows[at]]
			if b.up != noRow {
				b.up = l.place(b.up)
			}
			l.up = append(l.up, b)
		}
	} else if len(starts) > 0 {
		for _, u := range l.rows[:l.distinct] {
			l.up = append(l.up, branch{up: l.place(int32(l.Cols) + u)})
		}
		for range max(len(l.nodes), 4*l.Negative) + 1 {
			l.noises = append(l.noises, l.place(int32(l.Cols+drawAlias(l.noise, &l.random))))
		}
	}
	l.homes, l.updates, l.copied = l.homes[:0], l.updates[:0], l.copied[:0]
	for _, row := range l.rows {
		l.claim(row)
	}
}

// claim ends the same whatever the order of the lanes.
func (l *lane) claim(row int32) {
	claim, alone := &l.uses[row].claim, 2*l.round
	if was := claim.Load(); was != alone+1 && (was == alone || !claim.CompareAndSwap(was, alone)) {
		claim.Store(alone + 1)
	}
}

// fetch finds homes for the new places. A row that this lane alone has claimed is its own home.
func (l *lane) fetch() {
	for place := int32(len(l.homes)); int(place) < len(l.rows); place++ {
		row := l.rows[place]
		if l.homes, l.updates = append(l.homes, row), append(l.updates, 0); l.uses[row].claim.Load() != 2*l.round {
			l.homes[place], l.copied = l.room+int32(len(l.copied)), append(l.copied, place)
			copy(l.row(place), l.padded(row))
		}
	}
}

// learn has the nodes in a window predict the one at its centre. As in word2vec, a window's reach is drawn anew each time.
func (l *lane) learn(rate float32) {
	l.nextNoise = 0
	for at := -1; at < len(l.places); at++ {
		if l.wanted = l.wanted[:0]; at+1 < len(l.places) {
			l.aim(&l.targets[(at+1)&1], l.places[at+1])
		}
		if ahead := at + l.Window + 2; ahead < len(l.places) && l.updates[l.places[ahead]] == 0 {
			l.wanted = append(l.wanted, l.homes[l.places[ahead]])
		}
		if kernel.Prefetch(kernel.Rows{Data: l.model.Data, Stride: l.model.Stride}, l.wanted); at < 0 {
			continue
		}
		reach, first, inputs := 1+l.random.Below(l.Window), at-at%l.Length, l.inputs[:0]
		for other := max(first, at-reach); other < min(first+l.Length, at+reach+1); other++ {
			if other != at {
				inputs = append(inputs, l.homes[l.places[other]])
			}
		}
		l.inputs = inputs
		for groups, t := work.Pieces(len(inputs), kernel.TileRows), &l.targets[at&1]; groups > 0; groups-- {
			size := len(inputs) / groups
			l.Learn(l.model.Data, l.model.Stride, inputs[:size], t.rows, t.labels, rate)
			inputs = inputs[size:]
		}
	}
}

// aim lists the outputs of the window around a place. Those that the lane has not used yet are wanted in the cache.
func (l *lane) aim(t *targets, centre int32) {
	pairs := float32(l.Window + 1) // on average
	rows, labels := t.rows[:0], t.labels[:0]
	add := func(place int32, label float32) {
		if rows, labels = append(rows, l.homes[place]), append(labels, label); l.updates[place] == 0 {
			l.wanted = append(l.wanted, l.homes[place])
		}
		l.updates[place] += pairs
	}
	l.updates[centre] += pairs
	if own := l.up[centre]; l.tree != nil {
		for b := own; b.up != noRow; b = l.up[b.up] {
			add(b.up, b.side)
		}
	} else {
		add(own.up, 1)
		for range l.Negative {
			if l.nextNoise++; l.nextNoise == len(l.noises) {
				l.nextNoise = 0
			}
			if noise := l.noises[l.nextNoise]; noise != own.up {
				add(noise, 0)
			}
		}
	}
	t.rows, t.labels = rows, labels
}

// leaveChanges replaces each copy by how it differs from the model.
func (l *lane) leaveChanges() {
	for _, place := range l.copied {
		kernel.Axpy(l.row(place), -1, l.padded(l.rows[place]))
	}
}
