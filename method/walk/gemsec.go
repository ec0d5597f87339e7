package walk

import (
	"context"
	"math"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/kernel"
	"github.com/ringfinder/ringfinder/internal/linalg"
	"github.com/ringfinder/ringfinder/internal/nearest"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/method"
)

// GEMSEC learns vectors f and k centres μ together. For each pair of a window it adds to the skip-gram loss
//
//	γ·min_c |f_v − μ_c|   and, along the walk's steps,   λ·J_vu·|f_v − f_u|
//
// where J is the share of their neighbours that two nodes have in common, and γ rises geometrically.
// A node's community is its nearest centre. With λ above 0 it is Smooth GEMSEC; with p or q not 1, GEMSEC₂.
//
// Unlike the paper, it uses plain gradient steps and not Adam, keeps a second vector for each node as an output, as the authors'
// code does, and starts the centres by k-means after the first pass.
type GEMSEC struct {
	Options
	Bias
	Gamma      float64 `option:"gamma" max:"100" help:"pull of a node's centre at the start"`
	FinalGamma float64 `option:"final-gamma" max:"100" help:"and at the end"`
	Smoothness float64 `option:"smoothness" max:"100" help:"pull between linked nodes that share their neighbours; 0 is plain GEMSEC"`
}

// NewGEMSEC returns GEMSEC with its defaults.
func NewGEMSEC() *GEMSEC {
	return &GEMSEC{Options{Dimensions: 16, Walks: 5, Length: 80, Window: 5, Negative: 10, Epochs: 1, Rate: 0.05}, Bias{1, 1}, 0.1, 0.5, 2}
}

// Spec declares the method.
func (*GEMSEC) Spec() method.Spec {
	return spec("gemsec", "Vectors from random walks, learned together with the centres of k communities.",
		"You want short vectors that lie in tight clusters.", "Rozemberczki, Davies, Sarkar and Sutton (2019), GEMSEC: graph embedding with self clustering")
}

// Embed is Run, since the vectors depend on the communities.
func (m *GEMSEC) Embed(ctx context.Context, in method.Input) (*method.Result, error) {
	result, err := m.Run(ctx, in)
	if err != nil {
		return nil, err
	}
	return &method.Result{Vectors: result.Vectors, Remarks: result.Remarks}, nil
}

// Run finds the communities.
func (m *GEMSEC) Run(ctx context.Context, in method.Input) (*method.Result, error) {
	k, remarks, err := communityCount(ctx, in)
	if err != nil {
		return nil, err
	}
	t, err := newTrainer(ctx, in.Graph, m.Options, m.Bias, k, in.Seed)
	if err != nil {
		return nil, err
	}
	c := &clustering{GEMSEC: m, t: t, centres: t.model.Slice(2*t.Cols, 2*t.Cols+min(k, len(t.linked)))}
	if t.pull = c.pull; m.Smoothness > 0 {
		c.overlaps = overlaps(ctx, t.Sparse)
	}
	for pass := 0; pass < t.passes() && len(t.linked) > 0; pass++ {
		if err := t.pass(ctx, pass); err != nil {
			return nil, err
		} else if err := c.assign(ctx); err != nil {
			return nil, err
		}
	}
	result, err := t.result()
	if err != nil {
		return nil, err
	}
	result.Add(remarks)
	return result, t.finish(ctx, in, c.found, result)
}

// clustering is the state of GEMSEC's own two terms.
type clustering struct {
	*GEMSEC
	t        *trainer
	centres  *linalg.Dense   // in the model's memory
	found    graph.Partition // of the linked nodes; nil until there are centres
	overlaps []float32       // J, beside the arcs
}

// assign gives each node its nearest centre. At first, and whenever a centre is nobody's, k-means places them.
func (c *clustering) assign(ctx context.Context) error {
	if _, err := c.t.result(); err != nil {
		return err
	}
	points := c.t.model.Pick(c.t.linked)
	if c.found != nil {
		if c.found = nearest.Assign(ctx, points, c.centres); ctx.Err() != nil || c.found.Compact().Count() == c.centres.Rows {
			return ctx.Err()
		}
	}
	clusters, err := nearest.KMeans{K: c.centres.Rows, Seed: c.t.seed}.Run(ctx, points)
	if err == nil {
		c.found = clusters.Partition
		copy(c.centres.Data, clusters.Centres.Data)
	}
	return err
}

func (c *clustering) gamma(progress float64) float64 {
	if c.Gamma == 0 || c.FinalGamma == 0 {
		return c.Gamma + progress*(c.FinalGamma-c.Gamma)
	}
	return c.Gamma * math.Pow(c.FinalGamma/c.Gamma, progress)
}

func (c *clustering) pull(l *lane, progress float64, rate float32) {
	pairs := rate * float32(c.Window+1) // a visit's share of the pairs, on average
	for at, place := range l.places {
		if at%c.Length > 0 && c.overlaps != nil {
			attract(l.row(place), l.row(l.places[at-1]), pairs*float32(c.Smoothness)*c.overlaps[l.arcs[at]], 1)
		}
	}
	gamma := float32(c.gamma(progress))
	if c.found == nil || gamma == 0 {
		return
	}
	own := c.nearestCentres(l)
	for at, centre := range own {
		own[at] = l.place(int32(2*l.Cols) + centre)
	}
	l.fetch()
	// A centre stands for many nodes, so it moves less than each.
	const centreShare = 0.1
	for _, place := range l.places {
		attract(l.row(place), l.row(own[place]), pairs*gamma, centreShare)
	}
}

func (c *clustering) nearestCentres(l *lane) []int32 {
	own := make([]int32, l.distinct)
	for at := range own {
		least := float32(math.Inf(1))
		for centre := range int32(c.centres.Rows) {
			if distance := kernel.Distance(l.row(int32(at)), l.padded(int32(2*l.Cols)+centre)); distance < least {
				own[at], least = centre, distance
			}
		}
	}
	return own
}

// attract is a gradient step on |a − b|, in which b moves the given share of what a does. They never pass each other.
func attract(a, b []float32, step, share float32) {
	if step == 0 {
		return
	}
	part := min(step/kernel.Distance(a, b), 1/(1+share))
	b = b[:len(a)]
	for d, x := range a {
		apart := part * (b[d] - x)
		a[d], b[d] = x+apart, b[d]-share*apart
	}
}

// overlaps is the Jaccard index of the neighbours of each arc's ends.
func overlaps(ctx context.Context, g *linalg.Sparse) []float32 {
	shares := make([]float32, len(g.Index))
	marks := work.NewPerWorker(ctx, func() *[]int32 { return new(work.Filled(g.Cols, int32(-1))) })
	work.Ranges(ctx, g.Cols, 256, func(worker, lo, hi int) {
		marked := *marks.Get(worker)
		for u := int32(lo); u < int32(hi); u++ {
			own, _ := g.Row(int(u))
			for _, v := range own {
				marked[v] = u
			}
			for at, v := range own {
				theirs, _ := g.Row(int(v))
				if len(theirs) > len(own) || len(theirs) == len(own) && v > u { // the shorter row is the one to read
					continue
				}
				common, back := 0, 0
				for i, x := range theirs {
					if marked[x] == u {
						common++
					}
					if x == u {
						back = i
					}
				}
				share := float32(common) / float32(len(own)+len(theirs)-common)
				shares[g.Offsets[u]+int64(at)], shares[g.Offsets[v]+int64(back)] = share, share
			}
		}
	})
	return shares
}
