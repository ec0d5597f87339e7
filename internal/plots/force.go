package plots

import (
	"cmp"
	"math"
	"slices"

	"github.com/ringfinder/ringfinder/internal/work"
)

const (
	rounds     = 200
	stiffness  = 4   // of all of a body's springs together, where gravity is 1
	mostPushes = 100 // bodies that repel one in a round; a sample stands for more
)

// body is a disc in a force layout.
type body struct {
	point
	radius  float64
	springs []spring
	pull    point // a steady force from outside
}

type spring struct {
	to     int32
	weight float64
}

// crowd is bodies that are laid out together, around the origin.
type crowd struct {
	bodies []body
	fill   float64 // the share of the ground that they cover
	aspect float64 // its width over its height
}

// reach is the radius of a disc as large as the crowd's ground.
func (c crowd) reach() float64 {
	var area float64
	for _, b := range c.bodies {
		area += b.radius * b.radius
	}
	return math.Sqrt(area / c.fill)
}

// settle lays the bodies out. Repulsion by 1/distance against a gravity that
// grows with distance fills an ellipse evenly; springs choose who sits where.
//
// Cost: O(bodies × mostPushes + springs) time a round.
func (c crowd) settle(seed uint64) {
	bodies, reach, random := c.bodies, c.reach(), work.Stream(seed)
	if len(bodies) < 2 {
		return
	}
	uniform := func() float64 { return float64(random.Uint64()>>11) / (1 << 53) }
	for i := range bodies {
		bodies[i].point = polar(reach*math.Sqrt(uniform()), 2*math.Pi*uniform())
		bodies[i].shareSprings()
	}
	for round := range rounds {
		longestStep := reach * (1 - float64(round)/rounds) / 3
		for i := range bodies {
			step := c.force(i, round).times(1.0 / (2 + stiffness))
			bodies[i].point = bodies[i].plus(step.times(min(1, longestStep/step.length())))
		}
		c.spread(reach)
		if round > rounds/2 {
			separate(bodies)
		}
		c.fence(reach)
	}
	for pass := 0; pass < rounds/4 && separate(bodies); pass++ {
		c.fence(reach)
	}
	separateFully(bodies)
}

// shareSprings makes the body's springs sum to the stiffness, so that hubs do not crush their neighbours.
func (b *body) shareSprings() {
	var total float64
	for _, s := range b.springs {
		total += s.weight
	}
	for i := range b.springs {
		b.springs[i].weight *= stiffness / total
	}
}

func (c crowd) force(i, round int) point {
	b, stride := &c.bodies[i], work.Pieces(len(c.bodies), mostPushes)
	force := b.pull.minus(point{b.x, b.y * c.aspect}.times(2 / (1 + c.aspect)))
	for j := (i + round) % stride; j < len(c.bodies); j += stride {
		other := &c.bodies[j]
		away, charge := b.minus(other.point), other.radius*other.radius*float64(stride)/c.fill
		force = force.plus(away.times(charge / (away.squared() + charge/8)))
	}
	for _, s := range b.springs {
		force = force.plus(c.bodies[s.to].minus(b.point).times(s.weight))
	}
	return force
}

// spread centres the crowd, and undoes the shrinking that springs cause.
func (c crowd) spread(reach float64) {
	var centre point
	share := func(b body) float64 { return b.radius * b.radius / (c.fill * reach * reach) }
	for _, b := range c.bodies {
		centre = centre.plus(b.times(share(b)))
	}
	// An even disc has a mean squared radius of reach²/2, of which each body's own extent is a part.
	have, want := 0.0, reach*reach/2
	for _, b := range c.bodies {
		have += share(b) * b.minus(centre).squared()
		want -= share(b) * share(b) * reach * reach / 2
	}
	for i, b := range c.bodies {
		c.bodies[i].point = b.minus(centre).times(math.Sqrt(max(want, 0) / (have + 1e-12)))
	}
}

// fence brings back the bodies that stray from the crowd's ellipse, as those without springs would.
func (c crowd) fence(reach float64) {
	stretch := math.Sqrt(c.aspect)
	for i, b := range c.bodies {
		if out := (point{b.x / stretch, b.y * stretch}).length() / (reach - 0.7*b.radius); out > 1 {
			c.bodies[i].point = b.times(1 / out)
		}
	}
}

func separateFully(bodies []body) {
	for pass := 0; pass < rounds && separate(bodies); pass++ {
	}
}

// separate pushes overlapping bodies apart, the smaller further, and reports whether it found any.
func separate(bodies []body) (found bool) {
	left := func(i int32) float64 { return bodies[i].x - bodies[i].radius }
	order := work.Sequence(len(bodies))
	slices.SortFunc(order, func(i, j int32) int { return cmp.Compare(left(i), left(j)) })
	for at, i := range order {
		a := &bodies[i]
		for _, j := range order[at+1:] {
			if left(j) > a.x+a.radius {
				break
			}
			b := &bodies[j]
			away, clear := b.minus(a.point).plus(point{1e-6, 1e-6}), a.radius+b.radius
			if away.squared() < 0.98*clear*clear {
				push, share := away.times(clear/away.length()-1), a.radius*a.radius/(a.radius*a.radius+b.radius*b.radius)
				a.point, b.point, found = a.minus(push.times(1-share)), b.plus(push.times(share)), true
			}
		}
	}
	return found
}

// fit moves and scales the bodies to pixels, on a canvas no larger than given, and returns the scale.
func fit(bodies []body, width, mostHeight, mostScale float64) (*canvas, float64) {
	const margin = 16
	bounds := around(bodies[0].point, 0, 0)
	for _, b := range bodies {
		bounds = bounds.with(around(b.point, b.radius, b.radius))
	}
	size := point{bounds.right - bounds.left, bounds.bottom - bounds.top}
	scale := min((width-2*margin)/size.x, (mostHeight-2*margin)/size.y, mostScale)
	corner := point{(width - scale*size.x) / 2, margin}
	for i, b := range bodies {
		bodies[i].point, bodies[i].radius = corner.plus(b.minus(point{bounds.left, bounds.top}).times(scale)), scale*b.radius
	}
	return newCanvas(width, scale*size.y+2*margin), scale
}
