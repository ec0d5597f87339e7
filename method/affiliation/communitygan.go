package affiliation

import (
	"context"
	"fmt"
	"slices"

	"github.com/ringfinder/ringfinder/internal/strengths"
	"github.com/ringfinder/ringfinder/method"
)

// CommunityGAN refines a BigCLAM fit by a game between two matrices of strengths. The discriminator D
// takes a set S of nodes for a clique with the probability
//
//	p = 1 − exp(−Σ_c Π_{v in S} D_vc)
//
// and learns to tell true cliques from the sets that the generator G draws by random walks. G learns, by
// the policy gradient, to draw sets that D takes for cliques. The communities are read from G at the last epoch.
//
// It follows the paper's objective, where the authors' code drops the logarithms and the policy gradient.
// Unlike the paper, it samples cliques and does not list them, bounds its walks, takes one
// step on all nodes' samples at once, moves each strength by a share of itself,
// and lets a node that is in no clique of the size use smaller ones.
type CommunityGAN struct {
	Options
	Clique  int     `option:"clique" min:"2" max:"20" help:"nodes in the cliques that are imitated; 2 is edges"`
	Epochs  int     `option:"epochs" help:"turns of the discriminator and the generator; 0 gives the starting fit"`
	Samples int     `option:"samples" min:"2" max:"1000" help:"sets drawn from each node in a turn"`
	Rate    float64 `option:"rate" max:"1" help:"about the share by which a strength moves in a turn"`
}

// NewCommunityGAN returns CommunityGAN with its defaults.
func NewCommunityGAN() *CommunityGAN {
	return &CommunityGAN{Options: defaults(), Clique: 3, Epochs: 10, Samples: 5, Rate: 0.02}
}

// Spec declares the method.
func (m *CommunityGAN) Spec() method.Spec {
	return m.spec(method.Spec{
		Name:  "communitygan",
		What:  "Overlapping communities from a generator of cliques, trained against a discriminator from a bigclam fit.",
		When:  "You want bigclam's strengths adjusted to triangles or larger cliques.",
		Paper: "Jia, Zhang, Zhang and Wang (2019), CommunityGAN: community detection with generative adversarial nets",
		Cost:  "that of bigclam, and O(nodes × (samples × clique + k)) time an epoch; O(edges + nodes × k) memory",
	})
}

// Embed gives each node's strengths in the generator.
func (m *CommunityGAN) Embed(ctx context.Context, in method.Input) (*method.Result, error) {
	return strengths.Embedding(m.Run(ctx, in))
}

// Run finds the communities.
func (m *CommunityGAN) Run(ctx context.Context, in method.Input) (*method.Result, error) {
	f, err := m.fit(ctx, in, gameMatrices)
	if err != nil {
		return nil, err
	} else if m.Epochs == 0 {
		return m.read(f), nil
	}
	g, err := m.newGame(ctx, f, in.Seed)
	if err != nil {
		return nil, err
	}
	if largest := slices.Max(append(g.sizes, 0)); largest >= 2 && int(largest) < m.Clique {
		f.remarks.Add(method.Remarks{Warnings: []string{fmt.Sprintf("no clique of %d nodes was found, so those of %d were used", m.Clique, largest)}})
	}
	losses, err := g.play(ctx)
	if err != nil {
		return nil, err
	}
	f.remarks.Add(method.Remarks{Losses: losses})
	return m.read(f), nil
}
