package encode

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/ringfinder/ringfinder/feature"
	"github.com/ringfinder/ringfinder/ids"
	"github.com/ringfinder/ringfinder/internal/words"
)

// farthest is the most that a scaled value may lie from its column's mean, so that its square stays finite in 32 bits.
const farthest = 2e15

// Again encodes another table as the first was, matching columns and categories by name. It says what it had to pass over.
func (e Encoding) Again(ctx context.Context, t *feature.Table, nodes *ids.List) (_ *Encoded, notes []string, err error) {
	byName := map[string]*feature.Column{}
	for i := range t.Columns {
		byName[t.Columns[i].Name] = &t.Columns[i]
	}
	alike, found := &feature.Table{Nodes: t.Nodes, Sparse: t.Sparse, Columns: make([]feature.Column, len(e.Rules))}, 0
	for i, r := range e.Rules {
		column := byName[r.Name]
		switch {
		case r.Width != max(1, len(r.Levels)):
			return nil, nil, errors.New("the model's list of features is damaged; fit and save it again")
		case column == nil && (!t.Sparse || r.Levels != nil):
			return nil, nil, fmt.Errorf("the features have no column %q, which the model was fitted with", r.Name)
		case column == nil: // a sparse file lists no column that is all zeros
			continue
		case (column.Kind == feature.Categorical) != (r.Levels != nil) && column.Missing() < len(column.Values):
			kinds := map[bool]string{true: "categories", false: "numbers"}
			return nil, nil, fmt.Errorf("the model was fitted with %s in the column %q, and here it has %s; see --categorical", kinds[r.Levels != nil], r.Name, kinds[r.Levels == nil])
		}
		if at := slices.IndexFunc(column.Values, func(x float64) bool { return r.Levels == nil && math.Abs(r.of(x)-r.of(r.Mean)) > farthest }); at >= 0 {
			return nil, nil, fmt.Errorf("the column %q has %g, and the model was fitted with values near %.3g; give it in the same unit", r.Name, column.Values[at], r.Mean)
		}
		if alike.Columns[i], found = *column, found+1; r.Levels != nil {
			if unknown := recode(&alike.Columns[i], r.Levels); unknown > 0 {
				notes = append(notes, fmt.Sprintf("the model does not know the value of %q in %s, and takes it as missing", r.Name, words.Count(unknown, "row")))
			}
		}
	}
	if found == 0 && len(e.Rules) > 0 {
		return nil, nil, fmt.Errorf("the features have none of the model's columns, such as %q", e.Rules[0].Name)
	} else if found < len(t.Columns) {
		notes = append(notes, fmt.Sprintf("the model does not use %s of the features", words.Count(len(t.Columns)-found, "column")))
	}
	e.Rules = slices.Clone(e.Rules)
	points, err := e.apply(ctx, alike, nodes, false)
	return points, notes, err
}

// recode gives a column of categories other levels, and counts the cells that have none of them.
func recode(column *feature.Column, levels []string) (unknown int) {
	places := map[string]float64{}
	for at, level := range levels {
		places[level] = float64(at)
	}
	column.Kind, column.Values = feature.Categorical, slices.Clone(column.Values)
	for row, x := range column.Values {
		if math.IsNaN(x) {
			continue
		} else if at, known := places[column.Levels[int(x)]]; known {
			column.Values[row] = at
		} else {
			column.Values[row], unknown = math.NaN(), unknown+1
		}
	}
	return unknown
}
