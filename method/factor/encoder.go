package factor

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/ids"
	"github.com/ringfinder/ringfinder/internal/kernel"
	"github.com/ringfinder/ringfinder/internal/linalg"
	"github.com/ringfinder/ringfinder/internal/strengths"
	"github.com/ringfinder/ringfinder/internal/words"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/method"
)

// encoder is what NSED learns: what a unit of weight to each node adds to the strengths of its neighbour.
type encoder struct {
	scaling
	// rows is W, each row times its node's factor in the fitted graph. A later
	// graph then need not hold the old edges to give a new node the right strengths.
	rows *linalg.Dense
}

func newEncoder(s scaling, g *graph.Graph, basis *linalg.Dense) *encoder {
	for u, factor := range s.factors(s.weights(g)) {
		row := basis.Row(u)
		kernel.Scale(row, float32(factor))
		for c, x := range row {
			if x <= strengths.Trace { // or the traces of a hub's neighbours would add up to a strength
				row[c] = 0
			}
		}
	}
	return &encoder{s, basis}
}

// encode gives the strengths of the nodes of g, for each of which it has a row.
func (e *encoder) encode(ctx context.Context, g *graph.Graph) *linalg.Dense {
	a := e.weights(g)
	a.Rescale(e.factors(a), nil)
	return linalg.Mul(ctx, a, e.rows)
}

// The names in a saved model. Column c of the array is community c.
const (
	encoderArray      = "encoder"
	unitSetting       = "unit"
	meanDegreeSetting = "mean-degree"
)

func (e *encoder) model(nodes *ids.List) *method.Model {
	exact := func(x float64) string { return strconv.FormatFloat(x, 'g', -1, 64) }
	return &method.Model{Method: "nsed", Nodes: nodes,
		Settings: map[string]string{unitSetting: exact(e.unit), meanDegreeSetting: exact(e.meanDegree)},
		Arrays:   map[string]*method.Vectors{encoderArray: {Dimensions: e.rows.Cols, Values: e.rows.Packed()}}}
}

// checkModel returns the scaling and the array of a model that is whole.
func checkModel(model *method.Model) (s scaling, rows *method.Vectors, err error) {
	if model.Method != "nsed" {
		return s, nil, fmt.Errorf("the model is of %q, and nsed can use only its own", model.Method)
	} else if model.Nodes == nil {
		return s, nil, errors.New("the model has no ids to match nodes by; fit it on a graph that has them")
	}
	usable := func(x float64) bool { return x >= 0 && x <= math.MaxFloat64 }
	unit, unitErr := strconv.ParseFloat(model.Settings[unitSetting], 64)
	meanDegree, degreeErr := strconv.ParseFloat(model.Settings[meanDegreeSetting], 64)
	rows = model.Arrays[encoderArray]
	if unitErr != nil || degreeErr != nil || !usable(unit) || unit == 0 || !usable(meanDegree) ||
		rows == nil || rows.Dimensions < 1 || len(rows.Values)%rows.Dimensions != 0 || len(rows.Values)/rows.Dimensions != model.Nodes.Len() ||
		slices.ContainsFunc(rows.Values, func(x float32) bool { return !usable(float64(x)) }) {
		return s, nil, errors.New("the model's encoder or its settings are damaged; fit and save it again")
	}
	return scaling{unit, meanDegree}, rows, nil
}

// place encodes each node by its edges to the nodes that the model knows.
func (m *NSED) place(ctx context.Context, in method.Input) (*method.Result, error) {
	s, saved, err := checkModel(in.Model)
	if err != nil {
		return nil, err
	}
	g, err := in.Graph.Undirected(ctx)
	k := saved.Dimensions
	switch {
	case err != nil:
		return nil, err
	case in.K != 0 && in.K != k:
		return nil, fmt.Errorf("the model has k = %d, not %d; leave out -k", k, in.K)
	case g.IDs == nil:
		return nil, errors.New("a model is matched by id, and the graph has no ids")
	case len(g.Targets) > 0 && max(heaviest(g)/s.unit, s.unit/heaviest(g)) > 1/leastEntry:
		return nil, fmt.Errorf("the heaviest edge weighs %g, and the model was fitted on weights near %g; give them in the same unit", heaviest(g), s.unit)
	}
	if err := work.Fits(3*linalg.Bytes(g.Len(), k), "the strengths", "place fewer nodes at a time"); err != nil {
		return nil, err
	}
	e, known := &encoder{s, linalg.NewDense(g.Len(), k)}, 0
	for u, old := range in.Model.Nodes.Match(g.IDs) {
		if old != ids.None {
			copy(e.rows.Row(u), saved.Of(int(old)))
			known++
		}
	}
	if known == 0 && g.Len() > 0 {
		return nil, fmt.Errorf("the model knows none of the graph's %s; new nodes are placed by their edges to old ones", words.Count(g.Len(), "node"))
	}
	result := m.rule().ReadInPlace(e.encode(ctx, g))
	result.Model, result.Figures = in.Model, map[string]any{"k": k, "new_nodes": g.Len() - known}
	for c := range k { // names keep the saved numbers, whatever the sizes are now
		result.Names = append(result.Names, strconv.Itoa(c))
	}
	return result, ctx.Err()
}
