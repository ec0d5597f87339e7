package anomaly

import "math"

// Past this many pairs of members, what chance would link is estimated from as many.
const mostPairs = 2000

// Measures describe a community. With s the likeness of two nodes in its subspace:
type Measures struct {
	Inside      float64 // Σ (weight − what the degrees lead one to expect) · s, over ordered pairs of members
	Boundary    float64 // the same over the edges that leave, where it is positive
	Quality     float64 // (Inside − Boundary) / the members' degrees, from −2 to 1
	Sameness    float64 // how much closer members are than random nodes in its subspace; 1 is equal
	Breadth     float64 // the same over all attributes
	Density     float64 // the share of pairs of members that are linked
	Conductance float64 // the share of the weight on members' edges that leads outside; 1 if they have none
}

// measures needs the weights. Inside and Boundary are in units of the heaviest edge.
func (e *examiner) measures() (m Measures) {
	var innerEnds, innerWeight float64
	for i, u := range e.members {
		if e.fetchAhead(e.members, i); i%4096 == 4095 && e.ctx.Err() != nil {
			return m
		}
		own, leaving := e.edgesOf(u), 0.0
		for at, s := range e.alike(u, own.to) {
			if v, weight := own.to[at], own.weights[at]; e.inside.has(v) {
				m.Inside, innerEnds, innerWeight = m.Inside+float64(weight)*s, innerEnds+1, innerWeight+float64(weight)
			} else {
				leaving += e.surprise(u, v, weight) * s
			}
		}
		m.Boundary += leaving * own.stretch
	}
	m.Sameness, m.Breadth = e.sameness()
	if m.Density, m.Conductance = innerEnds/2/pairs(len(e.members)), 1; e.volume > 0 {
		m.Inside -= e.expected()
		m.Quality, m.Conductance = (m.Inside-m.Boundary)/e.volume, math.Max(0, 1-innerWeight/e.volume)
	}
	return m
}

// expected is Σ degree · degree · s / total, over ordered pairs of members and each member with itself.
func (e *examiner) expected() float64 {
	var selves, others float64
	for _, u := range e.members {
		selves += e.degrees[u] * e.degrees[u]
	}
	if pairs(len(e.members)) > mostPairs {
		return (selves + (e.volume*e.volume-selves)*e.sampledLikeness()) / e.total
	}
	for i, u := range e.members {
		others += e.degrees[u] * e.pull(u, e.members[i+1:])
	}
	return (selves + 2*others) / e.total
}

// pull is Σ degree · s from u to some other nodes.
func (e *examiner) pull(u int32, others []int32) (sum float64) {
	for i, s := range e.alike(u, others) {
		sum += e.degrees[others[i]] * s
	}
	return sum
}

// sampledLikeness is the mean of s over pairs of different members, each drawn by its degree.
func (e *examiner) sampledLikeness() float64 {
	e.ends = e.byDegree(e.ends[:0], mostPairs)
	drawn := len(e.ends)
	e.ends = append(e.ends, e.ends...)
	first, second := e.ends[:drawn], e.ends[drawn:]
	e.random.Shuffle(second)
	var sum, count float64
	for lo, hi := 0, 0; lo < drawn; lo = hi {
		for hi < drawn && first[hi] == first[lo] {
			hi++
		}
		for i, s := range e.alike(first[lo], second[lo:hi]) {
			if second[lo+i] != first[lo] {
				sum, count = sum+s, count+1
			}
		}
	}
	return sum / max(1, count)
}
