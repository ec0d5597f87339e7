package anomaly

import "math"

// normality is the space for AMEN's sums. A slot is a level of a category, or else an attribute.
type normality struct {
	slots []amenSlot
	used  []int32
	own   []float32
}

type amenSlot struct {
	inner, held float64 // Σ x·x over inner edges; Σ degree · x over members
	unlike      float64 // Σ surprise · |x − x| over boundary edges
	had, listed bool    // by some member; in used
}

func (n *normality) slot(i int32) *amenSlot {
	if !n.slots[i].listed {
		n.slots[i].listed, n.used = true, append(n.used, i)
	}
	return &n.slots[i]
}

// amen is the normality of Perozzi and Akoglu (SDM 2016), with weights of length 1: the length of the attributes'
// positive scores, or the best score if there is none. It is −1 if the members have no attribute.
//
// Unlike the authors' code, which at the boundary only tells zero from the rest, it compares numbers by
// 1 − |a − b|. A missing number is its column's mean, and a missing category is none.
func (e *examiner) amen() float64 {
	if e.normality == nil {
		e.normality = &normality{slots: make([]amenSlot, len(e.list)+int(e.slots)), own: make([]float32, len(e.list))}
	}
	n := e.normality
	var inner, boundary float64
	for i, u := range e.members {
		e.fetchAhead(e.members, i)
		own := e.edgesOf(u)
		e.hold(u)
		for at, v := range own.to {
			if surprise := e.surprise(u, v, own.weights[at]); e.inside.has(v) {
				inner += surprise
				e.compare(u, v, 1, 0)
			} else {
				boundary += surprise * own.stretch
				e.compare(u, v, 0, surprise*own.stretch)
			}
		}
		for _, m := range e.marksOf(u) {
			n.own[m.attribute] = 0
		}
	}
	best, squares, least, size := math.Inf(-1), 0.0, -e.volume*e.volume/e.total, float64(len(e.members))
	for _, i := range n.used {
		if s := n.slots[i]; s.had {
			y := (s.inner - s.held*s.held/e.total - least) / (size*size - least)
			if alike := boundary - s.unlike; alike > 1e-9*boundary {
				y -= alike / (inner + alike)
			}
			best, squares = max(best, y), squares+max(0, y)*max(0, y)
		}
		n.slots[i] = amenSlot{}
	}
	if n.used = n.used[:0]; squares > 0 {
		return math.Sqrt(squares)
	}
	return max(-1, best)
}

func (e *examiner) levelSlot(t int, level float32) *amenSlot {
	return e.normality.slot(int32(len(e.list)) + e.list[t].firstSlot + int32(level))
}

// filledIn is a dense number as AMEN takes it.
func (e *examiner) filledIn(t int, x float32) float64 {
	if x != x {
		x = e.list[t].mean
	}
	return math.Abs(float64(x))
}

// hold takes in a member's own attributes.
func (e *examiner) hold(u int32) {
	n := e.normality
	add := func(s *amenSlot, x float64) { s.held, s.had = s.held+e.degrees[u]*x, s.had || x != 0 }
	for t, x := range e.row(u) {
		if !e.list[t].isCategory() {
			add(n.slot(int32(t)), e.filledIn(t, x))
		} else if x == x {
			add(e.levelSlot(t, x), 1)
		}
	}
	for _, m := range e.marksOf(u) {
		n.own[m.attribute] = max(m.value, -m.value)
		add(n.slot(m.attribute), float64(n.own[m.attribute]))
	}
}

// compare takes in an edge of the member u, which counts as inner or as leaving.
func (e *examiner) compare(u, v int32, inner, leaving float64) {
	n, theirs := e.normality, e.row(v)
	for t, x := range e.row(u) {
		switch y := theirs[t]; {
		case e.list[t].levels == nil:
			a, b, s := e.filledIn(t, x), e.filledIn(t, y), &n.slots[t]
			s.inner, s.unlike = s.inner+inner*a*b, s.unlike+leaving*math.Abs(a-b)
		case x == y:
			e.levelSlot(t, x).inner += inner
		case leaving > 0:
			for _, level := range [2]float32{x, y} {
				if level == level {
					e.levelSlot(t, level).unlike += leaving
				}
			}
		}
	}
	for _, m := range e.marksOf(u) {
		n.slots[m.attribute].unlike += leaving * float64(n.own[m.attribute]) // as if v lacked it, which the next loop corrects
	}
	for _, m := range e.marksOf(v) {
		a, b, s := float64(n.own[m.attribute]), math.Abs(float64(m.value)), n.slot(m.attribute)
		s.inner, s.unlike = s.inner+inner*a*b, s.unlike+leaving*(math.Abs(a-b)-a)
	}
}
