package ringfinder_test

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/ringfinder/ringfinder"
	"github.com/ringfinder/ringfinder/graphio"
	"github.com/ringfinder/ringfinder/internal/testkit"
	"github.com/ringfinder/ringfinder/method"
	"github.com/ringfinder/ringfinder/table"
)

// The files were written by the version that each names, with what it made of them. They must never be written again.
func TestModelsOfEveryVersionGiveWhatTheyGave(t *testing.T) {
	const folder = "testdata/models/"
	g, people := readGraph(t, folder+"edges.csv", graphio.Options{}), testkit.Must(graphio.ReadFeatures(t.Context(), folder+"people.csv", graphio.FeatureOptions{}))
	for _, m := range slices.DeleteFunc(ringfinder.Methods(), func(m method.Method) bool { return !m.Spec().Takes(method.Saved) }) {
		paths := testkit.Must(filepath.Glob(folder + "v*-" + m.Spec().Name + ".json"))
		if paths == nil {
			t.Errorf("no model of %s is kept", m.Spec().Name)
		}
		for _, path := range paths {
			in := method.Input{Graph: g, Model: testkit.Must(method.LoadModel(path))}
			if m.Spec().Takes(method.Features) {
				in.Features = append(in.Features, people)
			}
			result, column := testkit.Must(ringfinder.Detect(t.Context(), m, in)), "strength"
			var got []float32
			if result.Cover != nil {
				got = result.Cover.ByNode().Strengths
			} else {
				got, column = result.Scores[0].Values, result.Scores[0].Name
			}
			rows := testkit.Must(table.ReadColumns(t.Context(), strings.TrimSuffix(path, "json")+"csv", column))
			if !slices.EqualFunc(got, rows, func(x float32, row table.Row) bool {
				want := float32(testkit.Must(strconv.ParseFloat(row.Cells[0], 32)))
				return max(x-want, want-x) < 1e-4
			}) {
				t.Errorf("%s now gives %v", path, got)
			}
		}
	}
}
