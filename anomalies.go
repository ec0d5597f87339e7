package ringfinder

import (
	"context"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/method"
	"github.com/ringfinder/ringfinder/method/anomaly"
)

// NewSBAM returns SBAM with its defaults, which start from ego-splitting.
func NewSBAM() *anomaly.SBAM { return anomaly.NewSBAM(newEgoSplit()) }

// Anomalies ranks the communities of a graph with features by how anomalous they are, and names the attributes
// that matter to each. If communities is nil, it finds them first. The zero options are the defaults.
func Anomalies(ctx context.Context, in method.Input, communities *graph.Cover, options anomaly.Options) (*anomaly.Ranking, error) {
	if options.SBAM == nil {
		options.SBAM = NewSBAM()
	}
	if err := checkRun(options.SBAM, in); err != nil {
		return nil, err
	}
	return anomaly.Rank(ctx, in, communities, options)
}
