// Package kernel holds the innermost loops of all float32 arithmetic.
//
// Each has three forms: AVX-512 and AVX2, which ./gen writes, and a portable one on the simd
// library, which brings NEON. The best is chosen at run time; SIMD_DISABLE=avx512 or =all lowers
// the choice. The forms differ in the last bits. The assembly trusts its arguments, so the functions here check them.
package kernel

//go:generate go run -C gen . -out ../vector_amd64.s -stubs ../vector_amd64.go -pkg kernel

import "github.com/tphakala/simd/f32"

const (
	// Lanes divides the width of every row that a kernel is given.
	Lanes = 16
	// A Tile has TileRows rows and TileCols columns.
	TileRows, TileCols = 6, 64
)

// Padded is the least width that holds n floats.
func Padded(n int) int { return (n + Lanes - 1) / Lanes * Lanes }

type instructions int

const (
	portable instructions = iota
	avx2
	avx512
)

// chosen changes only in tests.
var chosen = best()

// Dot is the dot product of a and b.
func Dot(a, b []float32) float32 { return f32.DotProduct(a, b) }

// Axpy adds a·x to y.
func Axpy(y []float32, a float32, x []float32) { f32.AddScaled(y, a, x) }

// Scale multiplies x by a.
func Scale(x []float32, a float32) { f32.Scale(x, x, a) }

// Multiply multiplies each number of y by that of x.
func Multiply(y, x []float32) { f32.Mul(y, y, x) }

// Max is the greatest number of x, which is not empty.
func Max(x []float32) float32 { return f32.Max(x) }

// MaxAbs is the greatest size of a number of x.
func MaxAbs(x []float32) float32 { return f32.MaxAbs(x) }

// Distance is the Euclidean distance of a and b, from their differences.
func Distance(a, b []float32) float32 { return f32.EuclideanDistance(a, b) }

// Rows is part of a matrix: row i starts at Data[i*Stride].
type Rows struct {
	Data   []float32
	Stride int
}

func (r Rows) row(i, width int) []float32 { return r.Data[i*r.Stride:][:width:width] }

func (r Rows) mustHold(rows, width int) {
	if width%Lanes != 0 || r.Stride < width || len(r.Data) < (rows-1)*r.Stride+width {
		panic("kernel: a matrix is too small, or is not padded")
	}
}

// Picked is some rows of a matrix in any layout: item p of row i is Data[Starts[i]+p*Step].
type Picked struct {
	Data   []float32
	Starts [TileRows]int // those beyond Count are read too, and may be 0
	Count  int
	Step   int
}

// Product sets the first a.Count rows of c to a·b, or adds that to them. b has depth rows of the given width.
func Product(c Rows, a *Picked, b Rows, depth, width int, add bool) {
	if a.Count < 1 || a.Count > TileRows || depth < 1 || width < 1 || a.Step < 0 {
		panic("kernel: a product has no rows, depth or width")
	}
	c.mustHold(a.Count, width)
	b.mustHold(depth, width)
	for _, start := range &a.Starts {
		_, _ = a.Data[start], a.Data[start+(depth-1)*a.Step]
	}
	if vectorProduct(c, a, b, depth, width, add) {
		return
	}
	for i, start := range a.Starts[:a.Count] {
		out := c.row(i, width)
		if !add {
			clear(out)
		}
		for p := range depth {
			Axpy(out, a.Data[start+p*a.Step], b.row(p, width))
		}
	}
}

// Entries is some rows of a sparse matrix: row i has the entries from Offsets[i] to Offsets[i+1].
// Its maker answers for two things that would take too long to check here: Offsets never falls, and every Index is below Cols.
type Entries struct {
	Offsets []int64
	Index   []int32
	Values  []float32
	Cols    int
}

// Gather sets c to scale·a·b + keep·c. If keep is 0, c is not read.
func Gather(c Rows, a Entries, b Rows, width int, scale, keep float32) {
	rows := len(a.Offsets) - 1
	if rows < 1 || width == 0 {
		return
	}
	c.mustHold(rows, width)
	if stored := a.Index[a.Offsets[0]:a.Offsets[rows]]; len(stored) > 0 {
		b.mustHold(a.Cols, width)
		if _ = a.Values[len(a.Index)-1]; vectorGather(c, a, b, width, scale, keep) {
			return
		}
	}
	for i := range rows {
		out := c.row(i, width)
		if keep == 0 {
			clear(out)
		} else {
			Scale(out, keep)
		}
		for at := a.Offsets[i]; at < a.Offsets[i+1]; at++ {
			Axpy(out, scale*a.Values[at], b.row(int(a.Index[at]), width))
		}
	}
}

// Prefetch asks for some whole rows of m to be brought into the cache, and does not wait.
func Prefetch(m Rows, rows []int32) {
	if len(rows) > 0 && len(m.Data) > 0 {
		vectorPrefetch(m, rows) // a wrong address does no harm
	}
}
