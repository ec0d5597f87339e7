package plots

import (
	"encoding/xml"
	"strings"
	"testing"

	"github.com/ringfinder/ringfinder/feature"
	"github.com/ringfinder/ringfinder/generate"
	"github.com/ringfinder/ringfinder/ids"
	"github.com/ringfinder/ringfinder/internal/testkit"
	"github.com/ringfinder/ringfinder/method"
	"github.com/ringfinder/ringfinder/method/anomaly"
)

func TestAnomaliesAreDrawnAndTextStaysText(t *testing.T) {
	model := generate.DefaultAttributedLFR()
	model.Nodes, model.Type, model.Attributes = 1500, "mixed", 6
	a, _, _ := model.Generate(t.Context())
	for c := range a.Features.Columns {
		column := &a.Features.Columns[c]
		column.Name += markup
		for level := range column.Levels {
			column.Levels[level] = []string{card, markup}[level%2]
		}
	}
	ranking := testkit.Must(anomaly.Rank(t.Context(), method.Input{Graph: a.Graph, Features: []*feature.Table{a.Features}}, a.Communities, anomaly.Options{SBAM: anomaly.NewSBAM(nil)}))
	names, traits := &ids.List{}, 0
	for range a.Graph.Len() {
		names.Append([]byte(markup + card))
	}
	for _, c := range ranking.Communities[:mostCards] {
		traits += len(c.Traits)
	}
	var page strings.Builder
	if err := Anomalies(&page, AnomalyPage{Title: markup, Ranking: ranking, Nodes: names, Names: names}); err != nil {
		t.Fatal(err)
	}
	if svgs := drawings(t, page.String()); len(svgs) != 2+traits || len(svgs[0].all("c3")) != mostMarked {
		t.Errorf("%d drawings for %d traits", len(svgs), traits)
	}
}

func TestChartsAreAnImageOfTheirOwn(t *testing.T) {
	var image strings.Builder
	chart := Chart{Title: markup, LogX: true, Xs: []float64{1, 10, 100}, Series: []Series{{markup, []float64{0, 0.5, 1}}, {"b", []float64{1, 1, 1}}}}
	var svg element
	if err := Charts(&image, chart, chart); err != nil {
		t.Fatal(err)
	} else if err := xml.Unmarshal([]byte(image.String()), &svg); err != nil || len(svg.all("series")) != 2*2+2 {
		t.Errorf("%v; %d lines", err, len(svg.all("series")))
	}
}
