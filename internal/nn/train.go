package nn

import (
	"fmt"
	"math"

	"github.com/tphakala/simd/f32"

	"github.com/ringfinder/ringfinder/internal/kernel"
	"github.com/ringfinder/ringfinder/internal/linalg"
	"github.com/ringfinder/ringfinder/internal/work"
)

// Schedule is a stage of training by Adam (Kingma and Ba, 2015).
type Schedule struct {
	Stage  string
	Epochs int
	Steps  int // in an epoch; 0 is 1
	Rate   float64
	Decay  float64 // the loss gains half of this times the squares of the matrices of weights
	Cools  bool    // the rate falls to zero over the last third
	// DecayFactor, if there is one, scales the decay, given the loss of the step.
	DecayFactor func(loss float64) float64
	// Done, if there is one, is asked before each epoch whether to stop.
	Done func(epoch int) bool
}

// Train lowers a loss, and returns its mean in each epoch. It reports its progress with the loss.
func (t *Tape) Train(s Schedule, loss func(epoch, step int) float64) (losses []float64, err error) {
	outer, steps := t.ctx, max(1, s.Steps)
	ctx, stop := work.WithTeam(outer)
	t.ctx = ctx
	defer func() { stop(); t.ctx, t.Training = outer, false }()
	for epoch := 0; epoch < s.Epochs; epoch++ {
		if t.Training = false; s.Done != nil && s.Done(epoch) {
			break
		}
		t.Reset()
		t.Training = true
		total := 0.0
		for step := range steps {
			own := loss(epoch, step)
			total += own
			if t.Backward(); ctx.Err() != nil {
				return nil, ctx.Err()
			} else if math.IsNaN(total) || math.IsInf(total, 0) {
				return nil, fmt.Errorf("the numbers overflowed in %s; lower --rate, or use --scale standard", s.Stage)
			}
			rate, decay, done := s.Rate, s.Decay, epoch*steps+step
			if s.DecayFactor != nil {
				decay *= s.DecayFactor(own)
			}
			if s.Cools {
				rate *= min(1, 3-3*float64(done)/float64(s.Epochs*steps))
			}
			t.descend(rate, decay)
			work.Report(ctx, fmt.Sprintf("%s, loss %.4g", s.Stage, total/float64(step+1)), int64(done+1), int64(s.Epochs*steps))
		}
		losses = append(losses, total/float64(steps))
	}
	return losses, ctx.Err()
}

// descend moves each weight that has a gradient.
func (t *Tape) descend(rate, decay float64) {
	const meanDecay, squareDecay, tiny = 0.9, 0.999, 1e-8
	for _, w := range t.list {
		if w.gradient == nil {
			continue
		} else if w.steps++; w.mean == nil {
			w.mean, w.square = linalg.NewDense(w.Rows, w.Cols), linalg.NewDense(w.Rows, w.Cols)
		}
		correction := math.Sqrt(1 - math.Pow(squareDecay, w.steps))
		stride, floor := float32(rate*correction/(1-math.Pow(meanDecay, w.steps))), float32(tiny*correction)
		t.chunks(w.Dense, func(c chunk) {
			x, g, mean, square := c.of(w.Dense), c.of(w.gradient), c.of(w.mean), c.of(w.square)
			if w.decays && decay > 0 {
				kernel.Axpy(g, float32(decay), x)
			}
			kernel.Scale(mean, meanDecay)
			kernel.Axpy(mean, 1-meanDecay, g)
			f32.Affine(square, square, squareDecay, 1e-30)
			f32.Scale(c.scratch, g, 1-squareDecay)
			f32.MulAdd(square, c.scratch, g)
			f32.Sqrt(c.scratch, square)
			f32.AddScalar(c.scratch, c.scratch, floor)
			f32.Div(c.scratch, mean, c.scratch)
			if kernel.Axpy(x, -stride, c.scratch); int(w.steps)%16 == 0 {
				flush(x)
				flush(mean)
			}
		})
		t.giveBack(&w.gradient)
	}
}

// flush rounds numbers under about 1e-15 to zero, before they become denormal and slow.
func flush(x []float32) {
	const shift = 0x1p-26
	f32.AddScalar(x, x, shift)
	f32.AddScalar(x, x, -shift)
}
