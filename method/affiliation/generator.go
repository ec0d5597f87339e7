package affiliation

import (
	"math"
	"slices"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/linalg"
	"github.com/ringfinder/ringfinder/internal/work"
)

const (
	leastWeight = 1e-6 // of a step, so that a walk can always go on
	// These bound the cost of a walk, which the paper does not.
	mostChoices, mostSteps = 32, 3
)

// slope is a part of a gradient: that of one entry of a matrix. An entry of 0 stays so, and needs none.
type slope struct {
	at    int
	value float32
}

// walker draws sets from the generator. It holds scratch space, so each thread needs its own.
//
// To add a node, the set is merged into one whose strengths z are the product of its members' and whose neighbours are
// all of theirs. A walk steps from it to a neighbour y with the weight 1 − exp(−Σ z·G_y), and on from each x with the
// weight 1 − exp(−Σ z·G_x·G_y). When it draws a node that it has left behind, it adds the node where it stands.
type walker struct {
	graph  *graph.Graph
	g      *linalg.Dense
	random work.Random
	learns bool // whether to keep the slopes

	communities []int32 // the root's; in any other, z is 0
	set, path   []int32
	slopes      []slope // the gradient of the logarithm of the chance of every step taken

	choices          []int32
	given            []int32 // the nodes whose strengths multiply those of a choice
	product, weights []float64
	pulls            []float64
}

// startAt prepares to draw sets that hold the root.
func (w *walker) startAt(root int32, random work.Random) {
	w.random, w.set, w.communities = random, append(w.set[:0], root), heldBy(w.communities[:0], w.g, root)
}

// heldBy appends the communities in which a node has any strength.
func heldBy(communities []int32, m *linalg.Dense, u int32) []int32 {
	for c, x := range m.Row(int(u)) {
		if x > 0 {
			communities = append(communities, int32(c))
		}
	}
	return communities
}

// draw returns a set of distinct nodes, the root first, and whether it reached the size.
func (w *walker) draw(size int) ([]int32, bool) {
	for w.set = w.set[:1]; len(w.set) < size; {
		if w.listChoices(w.set, w.set); len(w.choices) == 0 {
			return w.set, false
		}
		w.given = append(w.given[:0], w.set...)
		w.path = append(w.path[:0], w.step())
		for len(w.path) < mostSteps {
			here := w.path[len(w.path)-1:]
			w.listChoices(here, nil)
			w.given = append(w.given[:len(w.set)], here[0])
			next := w.step()
			if slices.Contains(w.set, next) || slices.Contains(w.path, next) {
				break
			}
			w.path = append(w.path, next)
		}
		w.set = append(w.set, w.path[len(w.path)-1])
	}
	return w.set, true
}

// listChoices lists the neighbours of some nodes but for the barred, or of a node with very many, a random few.
// One that neighbours several is listed for each.
func (w *walker) listChoices(nodes, barred []int32) {
	w.choices = w.choices[:0]
	for _, u := range nodes {
		neighbours := w.graph.Neighbours(u)
		for i := range min(len(neighbours), mostChoices) {
			if len(neighbours) > mostChoices {
				i = w.random.Below(len(neighbours))
			}
			if !slices.Contains(barred, neighbours[i]) {
				w.choices = append(w.choices, neighbours[i])
			}
		}
	}
}

// step draws one of the choices.
func (w *walker) step() int32 {
	total := w.weigh()
	chosen, left := 0, w.random.Float()*total
	for ; chosen < len(w.choices)-1 && left >= w.weights[chosen]; chosen++ {
		left -= w.weights[chosen]
	}
	if w.learns {
		w.addSlopes(chosen, total)
	}
	return w.choices[chosen]
}

// weigh works out the weight of each choice, and returns their sum.
func (w *walker) weigh() (total float64) {
	w.product, w.weights = w.product[:0], w.weights[:0]
	for _, c := range w.communities {
		w.product = append(w.product, productWithout(w.g, w.given, -1, c))
	}
	for _, y := range w.choices {
		row, shared, weight := w.g.Row(int(y)), 0.0, leastWeight
		for i, c := range w.communities {
			shared += w.product[i] * float64(row[c])
		}
		if shared > 0 {
			weight += 1 - math.Exp(-shared)
		}
		w.weights, total = append(w.weights, weight), total+weight
	}
	return total
}

// addSlopes adds the gradient of log(the chosen weight / the total).
func (w *walker) addSlopes(chosen int, total float64) {
	w.pulls = append(w.pulls[:0], make([]float64, len(w.communities))...)
	for j, y := range w.choices {
		outer := -1 / total
		if j == chosen {
			outer += 1 / w.weights[j]
		}
		outer *= 1 + leastWeight - w.weights[j]
		for i, c := range w.communities {
			at := int(y)*w.g.Stride + int(c)
			if w.pulls[i] += outer * float64(w.g.Data[at]); w.product[i] > 0 && w.g.Data[at] > 0 {
				w.slopes = append(w.slopes, slope{at, float32(outer * w.product[i])})
			}
		}
	}
	for i, c := range w.communities {
		w.slopes = appendProductSlopes(w.slopes, w.g, w.given, c, w.pulls[i])
	}
}

// productWithout multiplies the strengths in c of the nodes of a set, but for the one at the given place.
func productWithout(m *linalg.Dense, set []int32, place int, c int32) float64 {
	product := 1.0
	for i, u := range set {
		if i != place {
			product *= float64(m.Data[int(u)*m.Stride+int(c)])
		}
	}
	return min(product, mostProduct)
}

// mostProduct keeps the products of large cliques finite. Far below it, a set is already a clique for certain.
const mostProduct = 1e6

// appendProductSlopes appends the gradient of scale × the product of the strengths in c of a set.
func appendProductSlopes(slopes []slope, m *linalg.Dense, set []int32, c int32, scale float64) []slope {
	for i, u := range set {
		if at, value := int(u)*m.Stride+int(c), scale*productWithout(m, set, i, c); value != 0 && m.Data[at] > 0 {
			slopes = append(slopes, slope{at, float32(value)})
		}
	}
	return slopes
}
