package dense

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/ringfinder/ringfinder/internal/radix"
	"github.com/ringfinder/ringfinder/internal/work"
)

// Density is how D-Cube scores a block.
type Density int

const (
	Geometric      Density = iota // mass over the geometric mean of the sizes of the sets
	Arithmetic                    // mass over their arithmetic mean
	Suspiciousness                // minus the log-likelihood of so much mass, were it spread at random
)

// Policy is how D-Cube picks the column to peel next.
type Policy int

const (
	ByDensity     Policy = iota // the one that leaves the densest block
	ByCardinality               // the one with the most values left
)

// DCubeOptions tunes DCube.
type DCubeOptions struct {
	Blocks  int // the most blocks to return
	Density Density
	Policy  Policy
	Theta   float64   // a step drops values of up to this many times the mean mass; higher is faster and rougher
	Mass    []float64 // of each row; nil gives each 1
}

// DefaultDCube is five blocks by geometric density.
func DefaultDCube() DCubeOptions { return DCubeOptions{Blocks: 5, Theta: 1} }

// DCube finds sets of values, one for each column, that many rows fall within.
// Each block is sought among the rows that earlier ones left, but its Mass and
// Density are those on all rows. With Arithmetic and ByCardinality, the first
// has at least 1/(Theta·columns) of the highest density there is.
//
// Paper: Shin, Hooi, Kim and Faloutsos (WSDM 2017).
// Cost: a scan of the rows still inside per step, and O(columns·log values) steps
// per block; O(rows·columns) memory.
// Unlike the paper, values with no row in the block are left out of it, and a
// peel that crawls, as along a chain, raises Theta (and so the bound) to hurriedTheta.
func DCube(ctx context.Context, columns [][]int32, o DCubeOptions) ([]Block, error) {
	counts, err := nodeCounts(columns...)
	if err := cmp.Or(err, inRange("Blocks", o.Blocks, 1, math.MaxInt), inRange("Theta", o.Theta, 1, mostMass),
		inRange("Density", o.Density, Geometric, Suspiciousness), inRange("Policy", o.Policy, ByDensity, ByCardinality)); err != nil {
		return nil, err
	}
	if len(columns) == 0 {
		return nil, ctx.Err()
	}
	d, err := newCube(columns, counts, o)
	if err != nil {
		return nil, err
	}
	var blocks []Block
	for len(blocks) < o.Blocks && len(d.left) > 0 {
		best, err := d.peel(ctx)
		if err != nil {
			return nil, err
		}
		if best == 0 {
			break
		}
		blocks = append(blocks, d.take(best))
	}
	return blocks, ctx.Err()
}

const (
	patientScans = 16  // of everything, for each column, before a peel hurries
	hurriedTheta = 1.1 // drops at least 1/11 of a column's values in each step
	stillInside  = math.MaxInt
	clearlyMore  = 1 + 1e-12 // so that rounding in logarithms decides nothing
)

type cube struct {
	DCubeOptions
	axes       []cubeAxis
	snapped    []float64 // Mass on a grid
	whole      cubeShape
	left, live []int32 // rows in no block yet, and those of them still inside
	keys       []uint64
	light      []int32
}

// cubeAxis is one column.
type cubeAxis struct {
	column      []int32
	all, values []int32   // the values in use, and those still inside
	mass        []float64 // of each value, inside
	lastState   []int     // the last state of the peel that held each value
}

// cubeShape is all that a density depends on.
type cubeShape struct{ mass, sizes, logSizes float64 }

func (s cubeShape) with(size int) cubeShape {
	return cubeShape{s.mass, s.sizes + float64(size), s.logSizes + math.Log(float64(size))}
}

func newCube(columns [][]int32, counts []int, o DCubeOptions) (*cube, error) {
	d := &cube{DCubeOptions: o, left: work.Sequence(len(columns[0]))}
	if o.Mass != nil {
		if len(o.Mass) != len(d.left) {
			return nil, fmt.Errorf("there are %d masses for %d rows", len(o.Mass), len(d.left))
		}
		heaviest := 0.0
		for row, mass := range o.Mass {
			if err := inRange("the mass", mass, 0, mostMass); err != nil {
				return nil, fmt.Errorf("row %d: %w", row, err)
			}
			heaviest = max(heaviest, mass)
		}
		grid := gridFor(heaviest * float64(len(o.Mass))) // their sum would depend on their order
		d.snapped = work.Large[float64](len(o.Mass))
		for row, mass := range o.Mass {
			d.snapped[row] = grid.snap(mass)
		}
		d.left = slices.DeleteFunc(d.left, func(row int32) bool { return o.Mass[row] == 0 })
	}
	d.whole.mass = d.massOf(d.left)
	for c, column := range columns {
		a := cubeAxis{column: column, mass: work.Large[float64](counts[c]), lastState: work.Large[int](counts[c])}
		a.all = a.valuesOf(d.left)
		d.axes, d.whole = append(d.axes, a), d.whole.with(len(a.all))
	}
	return d, nil
}

// valuesOf lists the values that the rows have, and marks only them as inside.
func (a *cubeAxis) valuesOf(rows []int32) (values []int32) {
	clear(a.lastState)
	for _, row := range rows {
		a.lastState[a.column[row]] = stillInside
	}
	for v, state := range a.lastState {
		if state == stillInside {
			values = append(values, int32(v))
		}
	}
	return values
}

// massOf sums from the lightest row up, so that their order does not matter.
func (d *cube) massOf(rows []int32) (sum float64) {
	if d.Mass == nil {
		return float64(len(rows))
	}
	keys := work.Large[uint64](len(rows))
	for i, row := range rows {
		keys[i] = math.Float64bits(d.Mass[row])
	}
	radix.Sort(keys, nil)
	for _, key := range keys {
		sum += math.Float64frombits(key)
	}
	return sum
}

func (d *cube) rowMass(row int32) float64 {
	if d.snapped == nil {
		return 1
	}
	return d.snapped[row]
}

// density scores a block among rows of the given total mass.
func (d *cube) density(s cubeShape, total float64) float64 {
	switch n := float64(len(d.axes)); {
	case s.mass == 0:
		return 0
	case d.Density == Arithmetic:
		return s.mass * n / s.sizes
	case d.Density == Geometric:
		return s.mass / math.Exp(s.logSizes/n)
	}
	expected := total * math.Exp(s.logSizes-d.whole.logSizes)
	if s.mass <= expected*clearlyMore { // the formula rewards sparse blocks too
		return 0
	}
	return s.mass*(math.Log(s.mass/total)-1-s.logSizes+d.whole.logSizes) + expected
}

// without is the shape of what is inside, leaving out one axis.
func (d *cube) without(skip *cubeAxis) (s cubeShape) {
	for c := range d.axes {
		if a := &d.axes[c]; a != skip {
			s = s.with(len(a.values))
		}
	}
	return s
}

// refill puts every value, and every row that is left, inside. It returns their mass.
func (d *cube) refill() (total float64) {
	d.live = append(d.live[:0], d.left...)
	for c := range d.axes {
		a := &d.axes[c]
		a.values = append(a.values[:0], a.all...)
		for _, v := range a.all {
			a.mass[v], a.lastState[v] = 0, stillInside
		}
		for _, row := range d.live {
			a.mass[a.column[row]] += d.rowMass(row)
		}
	}
	for _, row := range d.live {
		total += d.rowMass(row)
	}
	return total
}

// peel drops values until no mass is left. States are numbered from 1, one for
// each value dropped; it returns the densest, or 0 if none scored above zero.
func (d *cube) peel(ctx context.Context) (best int, err error) {
	total := d.refill()
	scanCost := func() int { return len(d.live) + int(d.without(nil).sizes) }
	mass, state, highest, theta, patience := total, 1, 0.0, d.Theta, patientScans*len(d.axes)*scanCost()
	for mass > 0 && ctx.Err() == nil {
		if patience -= scanCost(); patience < 0 {
			theta = max(theta, hurriedTheta)
		}
		a := d.choose(mass, total, theta)
		rest := d.without(a)
		limit, size := a.limit(mass, theta), len(a.values)
		d.keys, d.light = d.keys[:0], d.light[:0]
		a.values = slices.DeleteFunc(a.values, func(v int32) bool {
			if a.mass[v] <= limit {
				d.keys, d.light = append(d.keys, math.Float64bits(a.mass[v])), append(d.light, v)
			}
			return a.mass[v] <= limit
		})
		radix.Sort(d.keys, d.light)
		for i, v := range d.light {
			rest.mass = mass
			if density := d.density(rest.with(size-i), total); density > highest*clearlyMore {
				best, highest = state, density
			}
			mass, a.lastState[v] = mass-a.mass[v], state
			state++
		}
		d.compact(a)
	}
	return best, ctx.Err()
}

// limit is the mass up to which a step drops values.
func (a *cubeAxis) limit(mass, theta float64) float64 { return theta * (mass / float64(len(a.values))) }

func (d *cube) choose(mass, total, theta float64) (chosen *cubeAxis) {
	highest := -1.0
	for c := range d.axes {
		a := &d.axes[c]
		merit := float64(len(a.values))
		if d.Policy == ByDensity {
			after, size, limit := d.without(a), 0, a.limit(mass, theta)
			for _, v := range a.values {
				if a.mass[v] > limit {
					after.mass, size = after.mass+a.mass[v], size+1
				}
			}
			merit = d.density(after.with(size), total)
		}
		if merit > highest*clearlyMore || chosen == nil {
			chosen, highest = a, merit
		}
	}
	return chosen
}

// compact drops the rows whose value in one axis has just gone.
func (d *cube) compact(peeled *cubeAxis) {
	kept := d.live[:0]
	for _, row := range d.live {
		if peeled.lastState[peeled.column[row]] == stillInside {
			kept = append(kept, row)
			continue
		}
		for c := range d.axes {
			if a := &d.axes[c]; a != peeled {
				a.mass[a.column[row]] -= d.rowMass(row)
			}
		}
	}
	d.live = kept
}

// holds reports whether a row was inside in the given state.
func (d *cube) holds(state int, row int32) bool {
	for c := range d.axes {
		if a := &d.axes[c]; a.lastState[a.column[row]] < state {
			return false
		}
	}
	return true
}

// take makes a block of a state of the peel, and uses up its rows.
func (d *cube) take(state int) Block {
	rows := d.live[:0]
	d.left = slices.DeleteFunc(d.left, func(row int32) bool {
		held := d.holds(state, row)
		if held {
			rows = append(rows, row)
		}
		return held
	})
	var b Block
	var shape cubeShape
	for c := range d.axes {
		set := d.axes[c].valuesOf(rows)
		b.Sets, shape = append(b.Sets, set), shape.with(len(set))
	}
	rows = rows[:0]
	for row := range int32(len(d.axes[0].column)) {
		if d.holds(stillInside, row) {
			rows = append(rows, row)
		}
	}
	shape.mass = d.massOf(rows)
	b.Mass, b.Density = shape.mass, d.density(shape, d.whole.mass)
	return b
}
