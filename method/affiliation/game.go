package affiliation

import (
	"context"
	"math"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/method"
)

const (
	gameMatrices = 9    // like F, at the most
	negligible   = 1e-4 // the least strength that the authors count
	// Threads sample a wave of nodes, in pieces. The slopes of a wave are then added up in order.
	pieceNodes, wavePieces = 32, 64
)

// game is the minimax of CommunityGAN: D raises, and G lowers,
//
//	Σ_v  E log p_D(a true clique at v) + E log(1 − p_D(a set that G draws from v))
type game struct {
	*CommunityGAN
	graph                    *graph.Graph
	seed                     uint64
	sizes                    []int32 // of each node's cliques
	generator, discriminator *player
	gradient                 []float32
	tables                   [wavePieces]table
}

// table is where one piece of a wave is played out.
type table struct {
	walker
	clique, judged []int32 // a true clique; the root's communities in D
	rewards        []float64
	ends           []int // of each drawn set's slopes
	loss           float64
	sets           int
}

func (m *CommunityGAN) newGame(ctx context.Context, f *fitted, seed uint64) (*game, error) {
	// The fit leaves no zeros, and it is zeros that make a walk cheap.
	for at, x := range f.strengths.Data {
		if x < negligible {
			f.strengths.Data[at] = 0
		}
	}
	g := &game{CommunityGAN: m, graph: f.graph, seed: seed, sizes: make([]int32, f.graph.Len()), gradient: work.Large[float32](len(f.strengths.Data)),
		generator: newPlayer(f.strengths), discriminator: newPlayer(f.strengths.FirstCols(f.strengths.Cols))}
	for i := range g.tables {
		g.tables[i].walker = walker{graph: f.graph, g: f.strengths}
	}
	return g, work.Ranges(ctx, f.graph.Len(), pieceRows, func(_, lo, hi int) {
		for u := lo; u < hi; u++ {
			random := work.Stream(seed, cliqueStream, uint64(u))
			g.sizes[u] = int32(largestClique(f.graph, int32(u), m.Clique, &random))
		}
	})
}

// play returns each side's mean loss a set, in each epoch. As each undoes the other's work, these need not fall.
func (g *game) play(ctx context.Context) ([]method.Loss, error) {
	losses := []method.Loss{{Stage: "discriminator"}, {Stage: "generator"}}
	for epoch := range g.Epochs {
		work.Report(ctx, "adversarial training", int64(epoch), int64(g.Epochs))
		for side, learner := range []*player{g.discriminator, g.generator} {
			loss, err := g.sample(ctx, uint64(2*epoch+side), learner == g.generator)
			if err != nil {
				return nil, err
			}
			learner.descend(ctx, g.gradient, g.Rate)
			losses[side].Values = append(losses[side].Values, loss)
		}
	}
	return losses, ctx.Err()
}

// sample draws sets at every node, adds the gradient of one side's loss to g.gradient, and returns the mean loss.
func (g *game) sample(ctx context.Context, turn uint64, forGenerator bool) (float64, error) {
	loss, sets := 0.0, 0
	for first := 0; first < g.graph.Len(); first += wavePieces * pieceNodes {
		nodes := min(wavePieces*pieceNodes, g.graph.Len()-first)
		err := work.Ranges(ctx, nodes, pieceNodes, func(_, lo, hi int) {
			t := &g.tables[lo/pieceNodes]
			t.slopes, t.loss, t.sets, t.learns = t.slopes[:0], 0, 0, forGenerator
			for root := int32(first + lo); root < int32(first+hi); root++ {
				if g.sizes[root] < 2 {
					continue
				}
				t.startAt(root, work.Stream(g.seed, sampleStream, turn, uint64(root)))
				if t.judged = heldBy(t.judged[:0], g.discriminator.strengths, root); forGenerator {
					g.imitate(t, root)
				} else {
					g.discriminate(t, root)
				}
			}
		})
		if err != nil {
			return 0, err
		}
		for i := range work.Pieces(nodes, pieceNodes) {
			t := &g.tables[i]
			for _, s := range t.slopes {
				g.gradient[s.at] += s.value
			}
			loss, sets = loss+t.loss, sets+t.sets
		}
	}
	return loss / float64(max(1, sets)), nil
}

// affinity is −log(1 − p_D) of a set that holds the table's root.
func (g *game) affinity(t *table, set []int32) (sum float64) {
	for _, c := range t.judged {
		sum += productWithout(g.discriminator.strengths, set, -1, c)
	}
	return sum
}

// discriminate scores true cliques at the root, and drawn sets that are not cliques.
func (g *game) discriminate(t *table, root int32) {
	size := int(g.sizes[root])
	for range g.Samples {
		var found bool
		if t.clique, found = drawClique(g.graph, t.clique, root, size, &t.random); found {
			g.judge(t, t.clique, true)
		}
		if set, whole := t.draw(size); whole && !isClique(g.graph, set) {
			g.judge(t, set, false)
		}
	}
}

// judge adds the discriminator's loss on a set, −log p or −log(1 − p), and its slopes.
func (g *game) judge(t *table, set []int32, genuine bool) {
	loss, outer := g.affinity(t, set), 1.0
	if genuine {
		miss := unlinked(g.graph.Len()) * math.Exp(-loss) // with BigCLAM's ε, or a clique in no community would cost without bound
		loss, outer = -math.Log(1-miss), -miss/(1-miss)
	}
	t.loss, t.sets = t.loss+loss, t.sets+1
	for _, c := range t.judged {
		t.slopes = appendProductSlopes(t.slopes, g.discriminator.strengths, set, c, outer)
	}
}

// imitate adds the policy gradient, log(1 − p_D)·∇ log Pr, of sets drawn from the root.
// Taking the mean of the other sets' log(1 − p_D) from each leaves its expectation as it is, and lessens its noise.
func (g *game) imitate(t *table, root int32) {
	t.rewards, t.ends = t.rewards[:0], append(t.ends[:0], len(t.slopes))
	total := 0.0
	for range g.Samples {
		reward := 0.0
		if set, whole := t.draw(int(g.sizes[root])); whole {
			reward = g.affinity(t, set)
		}
		t.rewards, t.ends, total = append(t.rewards, reward), append(t.ends, len(t.slopes)), total+reward
	}
	t.loss, t.sets = t.loss-total, t.sets+g.Samples
	for i, reward := range t.rewards {
		cost := float32((total-reward)/float64(g.Samples-1) - reward)
		for at := t.ends[i]; at < t.ends[i+1]; at++ {
			t.slopes[at].value *= cost
		}
	}
}
