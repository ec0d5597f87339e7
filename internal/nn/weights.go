package nn

import (
	"fmt"
	"hash/fnv"
	"math"

	"github.com/ringfinder/ringfinder/internal/linalg"
	"github.com/ringfinder/ringfinder/internal/work"
)

// Weights are what a network learns, by name.
type Weights struct {
	seed   uint64
	byName map[string]*weight
	list   []*weight
	loaded bool
	misfit error
}

type weight struct {
	Value
	name         string
	decays       bool
	mean, square *linalg.Dense // of the recent gradients
	steps        float64
}

// NewWeights returns none yet. Each matrix starts from the seed and its name.
func NewWeights(seed uint64) *Weights { return &Weights{seed: seed, byName: map[string]*weight{}} }

// Loaded returns saved weights. See Misfit.
func Loaded(matrices map[string]*linalg.Dense) *Weights {
	w := NewWeights(0)
	for name, m := range matrices {
		w.Set(name, m)
	}
	w.loaded = true
	return w
}

// Misfit says why loaded weights are not those of the network that has used them, or is nil.
func (w *Weights) Misfit() error { return w.misfit }

// All lists the weights, in their own memory.
func (w *Weights) All() map[string]*linalg.Dense {
	all := map[string]*linalg.Dense{}
	for _, each := range w.list {
		all[each.name] = each.Dense
	}
	return all
}

// Set makes m the weights of that name, which must be new.
func (w *Weights) Set(name string, m *linalg.Dense) { w.add(name, m) }

func (w *Weights) add(name string, m *linalg.Dense) *weight {
	added := &weight{Value: Value{Dense: m, read: true}, name: name}
	w.byName[name], w.list = added, append(w.list, added)
	return added
}

func (w *Weights) find(name string, rows, cols int, start func() *linalg.Dense) *weight {
	found := w.byName[name]
	if found != nil && found.Rows == rows && found.Cols == cols {
		return found
	} else if w.loaded {
		w.misfit = fmt.Errorf("it has no weights %q of %d × %d", name, rows, cols)
	} else if found != nil {
		panic("nn: two matrices are named " + name)
	}
	return w.add(name, start())
}

// Matrix is the weights of that name. They start as Glorot and Bengio (2010) advise.
func (w *Weights) Matrix(name string, rows, cols int) *Value {
	found := w.find(name, rows, cols, func() *linalg.Dense {
		hash, reach := fnv.New64(), float32(math.Sqrt(6/float64(rows+cols)))
		hash.Write([]byte(name))
		return linalg.Uniform(rows, cols, -reach, reach, work.Stream(w.seed, hash.Sum64()))
	})
	found.decays = true
	return &found.Value
}

// Row is one row of weights of that name, which all start the same and do not decay.
func (w *Weights) Row(name string, cols int, start float32) *Value {
	return &w.find(name, 1, cols, func() *linalg.Dense { return linalg.Uniform(1, cols, start, start, 0) }).Value
}
