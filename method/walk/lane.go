package walk

import (
	"math/bits"
	"slices"

	"github.com/ringfinder/ringfinder/internal/kernel"
	"github.com/ringfinder/ringfinder/internal/work"
)

// lane learns from a few walks, on its own copies of the rows that they touch. A place is the number of such a copy.
type lane struct {
	*trainer
	kernel.Learner
	random work.Random

	nodes    []int32 // the walks, end to end
	arcs     []int64 // that led to each
	places   []int32 // of each
	distinct int     // the walks' nodes have the first places
	noises   []int32 // places of the noise nodes, which the windows take in turn

	rows    []int32   // by place: the row of the model
	up      []branch  // the place above it in the tree, or that of its node as an output
	updates []float32 // how many pairs it was in
	values  []float32
	table   []int32 // a hash table of places, plus 1

	inputs, outputs []int32
	labels          []float32
	_               [64]byte // keeps the next lane off this one's cache line
}

func newLane(t *trainer) *lane {
	return &lane{trainer: t, nodes: make([]int32, walksPerLane*t.Length), arcs: make([]int64, walksPerLane*t.Length), table: make([]int32, 1024)}
}

func (l *lane) row(place int32) []float32 {
	return l.values[int(place)*l.model.Stride:][:l.model.Stride]
}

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

// load walks from the starts, and copies every row that will be needed.
func (l *lane) load(starts []int32, steps, random work.Random) {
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
	l.values, l.updates = l.values[:0], l.updates[:0]
	l.fetch()
}

// fetch copies the rows that have been given places since the last time.
func (l *lane) fetch() {
	first := len(l.updates)
	l.updates = append(l.updates, make([]float32, len(l.rows)-first)...)
	l.values = kernel.AppendRows(l.values, kernel.Rows{Data: l.model.Data, Stride: l.model.Stride}, l.rows[first:])
}

// learn has the nodes in a window predict the one at its centre. As in word2vec, a window's reach is drawn anew each time.
func (l *lane) learn(rate float32) {
	noise := 0
	for walk := range slices.Chunk(l.places, l.Length) {
		for centre, own := range walk {
			reach := 1 + l.random.Below(l.Window)
			inputs := append(append(l.inputs[:0], walk[max(0, centre-reach):centre]...), walk[centre+1:min(len(walk), centre+1+reach)]...)
			outputs, labels := l.outputs[:0], l.labels[:0]
			if l.tree != nil {
				for b := l.up[own]; b.up != noRow; b = l.up[b.up] {
					outputs, labels = append(outputs, b.up), append(labels, b.side)
				}
			} else {
				outputs, labels = append(outputs, l.up[own].up), append(labels, 1)
				for range l.Negative {
					if noise++; noise == len(l.noises) {
						noise = 0
					}
					if l.noises[noise] != outputs[0] {
						outputs, labels = append(outputs, l.noises[noise]), append(labels, 0)
					}
				}
			}
			l.inputs, l.outputs, l.labels = inputs, outputs, labels
			l.updates[own] += float32(len(inputs))
			for _, output := range outputs {
				l.updates[output] += float32(len(inputs))
			}
			for groups := work.Pieces(len(inputs), kernel.TileRows); groups > 0; groups-- {
				size := len(inputs) / groups
				l.Learn(l.values, l.model.Stride, inputs[:size], outputs, labels, rate)
				inputs = inputs[size:]
			}
		}
	}
}

// leaveChanges replaces each copy by how it differs from the model.
func (l *lane) leaveChanges() {
	for at, row := range l.rows {
		kernel.Axpy(l.row(int32(at)), -1, l.padded(row))
	}
}
