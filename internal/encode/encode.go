// Package encode turns a table of features into points whose distances mean something.
package encode

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/ringfinder/ringfinder/feature"
	"github.com/ringfinder/ringfinder/ids"
	"github.com/ringfinder/ringfinder/internal/kernel"
	"github.com/ringfinder/ringfinder/internal/linalg"
	"github.com/ringfinder/ringfinder/internal/nearest"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/table"
)

// Options say how to encode a table.
type Options struct {
	Scale   string             // one of Scales
	Weights map[string]float64 // by the name of a column; any other weighs 1
	// Anchored keeps the origin where the scale puts it. Otherwise the points may be moved, as only their distances matter.
	Anchored bool
	Dense    bool // never give sparse points
	// SkipEmpty leaves out the rows that a scale by rows cannot give a direction, such as one of zeros. They would be near to all.
	SkipEmpty bool
}

// Encoded is the points of the nodes that a table describes.
type Encoded struct {
	nearest.Points
	Nodes []int32 // of each point
	Encoding
}

// Encoding is how a table became points. It can be saved as JSON, and put another table on the same scale.
type Encoding struct {
	Scale    string `json:"scale"` // what auto stood for
	Anchored bool   `json:"anchored"`
	Full     bool   `json:"dense"`
	Rules    []rule `json:"columns"`
}

func (e Encoding) byRow() bool { return e.Scale == Unit || e.Scale == TFIDF || e.Scale == Rows }

// Units is what each dimension was multiplied by, before any scaling of the rows.
func (e Encoding) Units() (units []float32) {
	for _, r := range e.Rules {
		units = append(units, slices.Repeat([]float32{float32(r.Factor)}, r.Width)...)
	}
	return units
}

// Table encodes the features of some nodes, which are matched by id. The scale is set by the whole table.
// A node that a sparse table lacks is all zeros; one that a dense table lacks gets no point.
func Table(ctx context.Context, t *feature.Table, nodes *ids.List, o Options) (*Encoded, error) {
	e, rows := Encoding{Scale: o.Scale, Rules: make([]rule, len(t.Columns))}, t.Nodes.Len()
	if o.Scale == Auto {
		if e.Scale = Standard; IsBag(t) {
			e.Scale = Unit
		}
	}
	if t.Sparse {
		rows = max(rows, nodes.Len())
	}
	err := work.Each(ctx, len(t.Columns), func(_, i int) {
		e.Rules[i] = ruleFor(&t.Columns[i], rows, e.Scale, weightOf(o.Weights, t.Columns[i].Name))
	})
	if err != nil {
		return nil, err
	}
	dimensions, stored, reach, largest := 0, 0, 0.0, ""
	for _, r := range e.Rules {
		if dimensions, stored = dimensions+r.Width, stored+r.stored; r.reach > reach {
			reach, largest = r.reach, r.Name
		}
	}
	if reach > 1e15 || reach > 0 && reach < 1e-15 {
		return nil, fmt.Errorf("the largest feature, %q, reaches %.3g, and distances need from 1e-15 to 1e15; use --scale standard, and column weights nearer to 1", largest, reach)
	}
	e.Anchored = o.Anchored || e.byRow()
	e.Full = o.Dense || dimensions <= 64 || 8*stored > rows*dimensions || o.Anchored && !e.byRow() && e.Scale != None
	points, err := e.apply(ctx, t, nodes, o.SkipEmpty)
	if err == nil {
		points.Rules = slices.DeleteFunc(points.Rules, func(r rule) bool { return r.Width == 0 })
	}
	return points, err
}

// apply takes a table that has a column for each rule.
func (e Encoding) apply(ctx context.Context, t *feature.Table, nodes *ids.List, skipEmpty bool) (*Encoded, error) {
	points, c := &Encoded{Encoding: e}, &cells{Table: t, pointOf: work.Filled(t.Nodes.Len(), ids.None), rules: e.Rules, anchored: e.Anchored}
	for u, row := range t.Nodes.Match(nodes) {
		if row != ids.None {
			c.pointOf[row] = int32(len(points.Nodes))
		}
		if row != ids.None || t.Sparse {
			points.Nodes = append(points.Nodes, int32(u))
		}
	}
	for i, r := range c.rules {
		c.rules[i].first, c.dimensions = c.dimensions, c.dimensions+r.Width
	}
	if c.dimensions = max(1, c.dimensions); !e.Full {
		points.Sparse = c.sparse(len(points.Nodes))
	} else if err := work.Fits(3*linalg.Bytes(len(points.Nodes), c.dimensions), "holding the features in full", "leave out columns that have many different values"); err != nil {
		return nil, err
	} else {
		points.Dense = c.dense(ctx, len(points.Nodes))
	}
	if e.byRow() {
		if scaled := points.scaleRows(); skipEmpty && len(scaled) < len(points.Nodes) {
			for at, point := range scaled {
				points.Nodes[at] = points.Nodes[point]
			}
			points.Points, points.Nodes = points.Pick(scaled), points.Nodes[:len(scaled)]
		}
	}
	return points, ctx.Err()
}

func weightOf(weights map[string]float64, column string) float64 {
	if weight, ok := weights[column]; ok {
		return weight
	}
	names := slices.Sorted(maps.Keys(weights))
	if at := slices.IndexFunc(names, func(name string) bool { return table.Fold(name) == table.Fold(column) }); at >= 0 {
		return weights[names[at]]
	}
	return 1
}

// IsBag reports whether a table is like counts of words or of goods: many columns, mostly zero, and nothing negative.
func IsBag(t *feature.Table) bool {
	const fewestColumns = 50
	if len(t.Columns) < fewestColumns {
		return false
	}
	stored := 0
	for _, column := range t.Columns {
		for _, x := range column.Values {
			if x < 0 || column.Kind == feature.Categorical {
				return false
			} else if x > 0 {
				stored++
			}
		}
	}
	return 2*stored < t.Nodes.Len()*len(t.Columns)
}

// cells is a table with the rule of each column.
type cells struct {
	*feature.Table
	pointOf    []int32
	rules      []rule
	dimensions int
	anchored   bool
}

// each gives every stored cell of the table's rows lo to hi, which for a sparse table must be all.
// The origin is taken from each number. A point's cells come in the order of their dimensions.
func (c *cells) each(lo, hi int, origin func(r *rule) float64, cell func(point int32, dimension int, x float32)) {
	for i := range c.rules {
		r, column := &c.rules[i], &c.Columns[i]
		if r.Width == 0 {
			continue
		}
		zero, values := origin(r), column.Values
		if !c.Sparse {
			values = values[lo:hi]
		}
		for at, x := range values {
			row := int32(lo + at)
			if c.Sparse {
				row = column.Nodes[at]
			}
			if point := c.pointOf[row]; point == ids.None {
				continue
			} else if column.Kind != feature.Categorical {
				cell(point, r.first, float32(r.of(x)-zero)+0) // adding 0 drops the sign of a zero, so that equal rows have equal bytes
			} else if !math.IsNaN(x) {
				cell(point, r.first+int(x), float32(r.Factor))
			}
		}
	}
}

func (c *cells) dense(ctx context.Context, n int) *linalg.Dense {
	m, rowsAtOnce := linalg.NewDense(n, c.dimensions), 256
	origin := func(r *rule) float64 {
		if c.anchored {
			return 0
		}
		return r.of(r.Mean) // 32 bits would lose the differences of large numbers, such as times
	}
	if c.Sparse {
		zeros := make([]float32, c.dimensions)
		for i := range c.rules {
			if r := &c.rules[i]; r.Width > 0 {
				zeros[r.first] = float32(r.of(0)-origin(r)) + 0
			}
		}
		for point := range n {
			copy(m.Row(point), zeros)
		}
		rowsAtOnce = max(1, len(c.pointOf))
	}
	work.Ranges(ctx, len(c.pointOf), rowsAtOnce, func(_, lo, hi int) {
		c.each(lo, hi, origin, func(point int32, dimension int, x float32) { m.Data[int(point)*m.Stride+dimension] = x })
	})
	return m
}

func (c *cells) sparse(n int) *linalg.Sparse {
	m := &linalg.Sparse{Offsets: make([]int64, n+2), Cols: c.dimensions}
	zeroOf := func(r *rule) float64 { return r.of(0) }
	c.each(0, len(c.pointOf), zeroOf, func(point int32, _ int, x float32) {
		if x != 0 {
			m.Offsets[point+2]++
		}
	})
	for point := range n {
		m.Offsets[point+2] += m.Offsets[point+1]
	}
	m.Index, m.Values = make([]int32, m.Offsets[n+1]), make([]float32, m.Offsets[n+1])
	c.each(0, len(c.pointOf), zeroOf, func(point int32, dimension int, x float32) {
		if next := &m.Offsets[point+1]; x != 0 {
			m.Index[*next], m.Values[*next] = int32(dimension), x
			*next++
		}
	})
	m.Offsets = m.Offsets[:n+1]
	return m
}

// scaleRows lists the points that it could scale.
func (e *Encoded) scaleRows() (scaled []int32) {
	n, dimensions := e.Size()
	if e.Scale == Rows && e.Sparse != nil {
		e.Means = make([]float32, n)
	}
	for i := range n {
		values, length := e.Stored(i), 1.0
		if e.Scale == Rows {
			sum := 0.0
			for _, x := range values {
				sum += float64(x)
			}
			mean := float32(sum / float64(dimensions))
			if length = math.Sqrt(float64(dimensions)); e.Sparse != nil {
				e.Means[i] = mean
			}
			for d := 0; d < len(values) && e.Sparse == nil; d++ {
				values[d] -= mean
			}
		}
		if squared := e.SquaredLength(i); squared > 1e-60 {
			factor := float32(length / math.Sqrt(squared))
			if kernel.Scale(values, factor); e.Means != nil {
				e.Means[i] *= factor
			}
			scaled = append(scaled, int32(i))
		}
	}
	return scaled
}
