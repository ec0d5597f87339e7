package anomaly

import (
	"context"
	"fmt"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/method"
)

// SBAM gives each community weights for the attributes, its subspace, and judges it by its inner and boundary
// edges, each counted by how alike its ends are in that subspace. As a method of its own, it takes the communities
// of another and moves nodes in and out while that raises their quality.
//
// The steps, alpha and the meaning of each term are those of Zhao, Ma, Liu and Jia. The formulas are
// reconstructed from the paper's prose, so they may differ from the authors' own; see docs/anomalies.md.
type SBAM struct {
	Strategy   string        `option:"strategy" choices:"fusion,distance,entropy" help:"how attributes are weighed: by members' mean distance, by negative entropy, or both"`
	Alpha      float64       `option:"alpha" max:"1" help:"share of the mean distance in the fusion"`
	Gamma      float64       `option:"gamma" min:"1e-6" help:"higher spreads the entropy's weights over more attributes"`
	Detector   method.Method `option:"detector" help:"method that finds the communities to refine"`
	Iterations int           `option:"iterations" help:"most rounds of refinement"`
}

// NewSBAM returns SBAM with the given detector and its other defaults.
func NewSBAM(detector method.Method) *SBAM {
	return &SBAM{Strategy: "fusion", Alpha: 0.42, Gamma: 0.2, Detector: detector, Iterations: 3}
}

// Spec declares the method.
func (*SBAM) Spec() method.Spec {
	return method.Spec{
		Name:   "sbam",
		What:   "Overlapping communities, each refined in the attributes that matter to it; anomalies ranks them by that quality.",
		When:   "Each group agrees on a few attributes of its own, and you want those named.",
		Paper:  "Zhao, Ma, Liu and Jia; the formulas are reconstructed from its prose",
		Cost:   "O(edges × attributes) time a round, plus its detector's; O(edges + nodes × attributes) memory",
		Needs:  []method.Need{method.Graph, method.Features},
		Uses:   []method.Need{method.Weights, method.Initial},
		Gives:  method.Cover,
		Splits: true,
	}
}

// Validate refuses a detector that would need more than SBAM is given.
func (m *SBAM) Validate() error {
	for _, need := range m.Detector.Spec().Needs {
		if need != method.Graph && need != method.Features && need != method.Views {
			return fmt.Errorf("%s needs %s, so it cannot be the detector; run it with detect, and give its communities instead", m.Detector.Spec().Name, need)
		}
	}
	return nil
}

func (m *SBAM) shareOfDistance() float64 {
	switch m.Strategy {
	case "distance":
		return 1
	case "entropy":
		return 0
	}
	return m.Alpha
}

// Run finds and refines the communities.
func (m *SBAM) Run(ctx context.Context, in method.Input) (*method.Result, error) {
	s, err := newScene(ctx, in, m)
	if err != nil {
		return nil, err
	}
	return s.detect(ctx, in)
}

func (s *scene) detect(ctx context.Context, in method.Input) (start *method.Result, err error) {
	if start = (&method.Result{Partition: in.Initial}); in.Initial == nil {
		if start, err = s.Detector.Run(ctx, method.Input{Graph: in.Graph, Features: in.Features, Similarity: in.Similarity, Seed: in.Seed}); err != nil {
			return nil, err
		}
	}
	var refined *graph.Cover
	if refined, err = s.refine(ctx, start.Communities()); err != nil {
		return nil, err
	}
	result := &method.Result{Cover: refined.BySize(Smallest), Remarks: method.Remarks{Warnings: start.Warnings}}
	result.Partition, _ = result.Cover.Partition()
	return result, nil
}
