package spectral

import (
	"context"
	"math"
	"slices"

	"github.com/ringfinder/ringfinder/internal/kernel"
	"github.com/ringfinder/ringfinder/internal/linalg"
	"github.com/ringfinder/ringfinder/internal/work"
)

// Tolerance is the error in the eigenvectors that leaves the communities as they are.
const Tolerance = 0.01

// component is a connected part of the graph.
type component struct {
	nodes  []int32
	volume float64
	k      int   // its communities
	first  int32 // the number of the first

	values    []float64 // 1 less those of the Laplacian; the unnormalised one's are in mean degrees
	vectors   *linalg.Dense
	scales    []float64 // one over the root of each regularised degree
	unsettled bool
}

func (s *Solution) solve(ctx context.Context, c *component, count int, tau float64) error {
	n, w := len(c.nodes), s.weights
	if n < s.n {
		w = linalg.NewSparse(n)
		for _, u := range c.nodes {
			index, values := s.weights.Row(int(u))
			for at, v := range index {
				w.Add(s.place[v], values[at])
			}
			w.EndRow()
		}
	}
	problem, shift := linalg.Eigenproblem{Apply: w.Apply, N: n, Floor: -1}, 0.0
	if s.Variant == unnormalised {
		w.Rescale(work.Filled(n, float64(n)/c.volume), nil)
		problem, shift = Laplacian(w), 1
	} else {
		c.scales = make([]float64, n)
		for at, u := range c.nodes {
			degree := s.degrees[u] + tau
			if s.even {
				degree = max(s.degrees[u], tau/10)
			}
			c.scales[at] = 1 / math.Sqrt(degree)
		}
		w.Rescale(c.scales, c.scales)
	}
	problem.Count, problem.Tolerance, problem.Seed = min(count, n), Tolerance, s.seed
	pairs, err := problem.Solve(ctx)
	if err != nil {
		return err
	}
	c.vectors, c.unsettled = pairs.Vectors, !pairs.Settled
	for _, value := range pairs.Values {
		c.values = append(c.values, value+shift)
	}
	return nil
}

// Laplacian is the problem of W − D, whose greatest eigenvalues are minus the least of the Laplacian of symmetric weights W.
func Laplacian(w *linalg.Sparse) linalg.Eigenproblem {
	negative, degrees, floor := linalg.NewSparse(w.Cols), w.RowSums(), 0.0
	negative.Index, negative.Values = make([]int32, 0, len(w.Index)+w.Cols), make([]float32, 0, len(w.Index)+w.Cols)
	for u, degree := range degrees {
		index, values := w.Row(u)
		negative.Index, negative.Values = append(negative.Index, index...), append(negative.Values, values...)
		negative.Add(int32(u), -float32(degree))
		negative.EndRow()
		around := 0.0 // Merris's bound: no eigenvalue is above a degree plus the mean degree of the node's neighbours
		for at, v := range index {
			around += float64(values[at]) * degrees[v]
		}
		if degree > 0 {
			floor = min(floor, -degree-around/degree)
		}
	}
	return linalg.Eigenproblem{Apply: negative.Apply, N: w.Cols, Floor: floor}
}

// keep drops the vectors beyond k. A component that stays whole gets a constant one.
func (c *component) keep() {
	switch n := len(c.nodes); {
	case c.k == 0:
		c.vectors = nil
	case c.k == 1:
		c.vectors, c.scales = &linalg.Dense{Rows: n, Cols: 1, Stride: 1, Data: work.Filled(n, float32(1/math.Sqrt(float64(n))))}, nil
	case c.k < c.vectors.Cols:
		c.vectors = c.vectors.FirstCols(c.k)
	}
}

// undoDegrees turns the eigenvectors of the symmetric matrix into those of the random walk's, in a unit that 32 bits can hold.
func (c *component) undoDegrees() {
	if c.scales == nil {
		return
	}
	unit := slices.Min(c.scales)
	for at, scale := range c.scales {
		kernel.Scale(c.vectors.Row(at), float32(min(1e6, scale/unit)))
	}
}
