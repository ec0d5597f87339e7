package neural

import (
	"context"
	"math"
	"math/bits"

	"github.com/ringfinder/ringfinder/internal/linalg"
	"github.com/ringfinder/ringfinder/internal/nn"
)

// centredFlags is the operator of x less its means, if x is flags, each times a factor of its row and the unit of its column.
//
// It is the method of the Four Russians. A few columns of flags can show only a few patterns. So the product of each pattern
// is worked out once, and a row then adds up one of those for each group of columns, which is a fraction of the work.
func centredFlags(x *linalg.Dense, units, means []float32) (_ nn.Operator, ok bool) {
	const groupColumns = 6
	groups, patterns := (x.Cols+groupColumns-1)/groupColumns, 1<<groupColumns
	if x.Cols < 128 || x.Rows < 16*patterns || len(units) != x.Cols {
		return nn.Operator{}, false
	}
	// x less its means is shown·meanings, in which one last pattern stands for the means.
	shown, meanings := linalg.NewSparse(groups*patterns+1), linalg.NewSparse(x.Cols)
	for i := range x.Rows {
		row, factor := x.Row(i), float32(0)
		for group := range groups {
			pattern := 0
			for d := group * groupColumns; d < min(x.Cols, (group+1)*groupColumns); d++ {
				if row[d] == 0 {
					continue
				} else if pattern |= 1 << (d - group*groupColumns); factor == 0 {
					factor = row[d] / units[d]
				} else if math.Abs(float64(row[d]-factor*units[d])) > 1e-6*math.Abs(float64(row[d])) {
					return nn.Operator{}, false
				}
			}
			if pattern != 0 {
				shown.Add(int32(group*patterns+pattern), factor)
			}
		}
		shown.Add(int32(groups*patterns), -1)
		shown.EndRow()
	}
	for at := range groups * patterns {
		for pattern := uint(at % patterns); pattern != 0; pattern &= pattern - 1 {
			if d := at/patterns*groupColumns + bits.TrailingZeros(pattern); d < x.Cols {
				meanings.Add(int32(d), units[d])
			}
		}
		meanings.EndRow()
	}
	for d, mean := range means {
		meanings.Add(int32(d), mean)
	}
	meanings.EndRow()
	return chain(nn.Fixed(shown), nn.Fixed(meanings)), true
}

// chain is the operator of a·b. It keeps scratch space, so only one product may run at a time.
func chain(a, b nn.Operator) nn.Operator {
	var between *linalg.Dense
	product := func(a, b nn.Operator) func(context.Context, *linalg.Dense, *linalg.Dense) {
		return func(ctx context.Context, c, x *linalg.Dense) {
			if between == nil || between.Cols != x.Cols {
				between = linalg.NewDense(a.Cols, x.Cols)
			}
			b.Times(ctx, between, x)
			a.Times(ctx, c, between)
		}
	}
	return nn.Operator{Rows: a.Rows, Cols: b.Cols, Times: product(a, b), TransposedTimes: product(b.T(), a.T())}
}
