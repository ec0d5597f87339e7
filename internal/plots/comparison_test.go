package plots

import (
	"fmt"
	"io"
	"math"
	"strings"
	"testing"

	"github.com/ringfinder/ringfinder/internal/testkit"
)

func comparisonPage(t *testing.T, page ComparisonPage) string {
	t.Helper()
	var b strings.Builder
	if err := Comparison(&b, page); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

func TestSummarisesRunsAndMarksTheBest(t *testing.T) {
	nan := math.NaN()
	run := func(seconds float64, scores ...float64) Run {
		return Run{Seconds: seconds, Sizes: []int32{1, 3}, Scores: scores}
	}
	page := comparisonPage(t, ComparisonPage{
		Measures: []Measure{{"never", markup, true}, {"NMI", card, true}, {markup, "", false}},
		Methods: []Method{
			{Name: "a", Stability: 0.9, Runs: []Run{run(1, nan, 0.5, 0.2), run(3, nan, 0.7, nan)}},
			{Name: markup + card, Error: markup + card},
			{Name: "b", Runs: []Run{run(0, nan, 0.4, 0.1)}},
		},
		Agreement: [][]float64{{1, nan, 0.25}, {nan, nan, nan}, {0.25, nan, 1}},
	})
	testkit.Contains(t, shown(page), "3 methods, 3 runs in all. 1 method failed.", "Failed: "+markup,
		"1. a – 0.600 ±0.141 0.200 (1 of 2) 2 0.900 2 s ±1.41 s", "NMI against time", "1. a 25% 1 75% 1", "1. a 0.25 3. b 0.25")
	testkit.Contains(t, page, `best">0.600`, `best">0.100`, `best">0 µs`)
	if marked := strings.Count(page, `best">`); marked != 3 {
		t.Errorf("%d cells are marked", marked)
	}
	dots := drawings(t, page)[0].all("run")
	if len(dots) != 3 || dots[1].X <= dots[0].X || dots[1].Y >= dots[0].Y {
		t.Errorf("the slower, better run is not up and to the right: %+v", dots)
	}
}

func TestPlotsEverySeedOfEveryMethod(t *testing.T) {
	for _, size := range [][2]int{{1, 1}, {1, 10}, {20, 1}, {20, 10}} {
		page, random := ComparisonPage{Measures: []Measure{{"NMI", "", true}}}, testkit.Random(1)
		for i := range size[0] {
			m := Method{Name: fmt.Sprint("leiden:objective=cpm:rounds=100:resolution=0.0", i)}
			for seed := range size[1] {
				m.Runs = append(m.Runs, Run{uint64(seed), random.ExpFloat64(), 1 + random.Int64N(1e9), []int32{1 + random.Int32N(1e6)}, []float64{random.Float64()}})
			}
			page.Methods = append(page.Methods, m)
		}
		text := comparisonPage(t, page)
		svgs := drawings(t, text)
		if same := text == comparisonPage(t, page); len(svgs) != 4 || !same {
			t.Errorf("%v: %d plots; the same again: %t", size, len(svgs), same)
		}
		for _, svg := range svgs {
			if dots := len(svg.all("run")); dots != size[0]*size[1] {
				t.Errorf("%v: %d dots", size, dots)
			}
		}
	}
}

func TestComparisonWithoutRuns(t *testing.T) {
	for _, methods := range [][]Method{nil, {{Name: "a", Error: "out of memory"}}} {
		if svgs := drawings(t, comparisonPage(t, ComparisonPage{Measures: []Measure{{Name: "NMI"}}, Methods: methods})); len(svgs) > 0 {
			t.Errorf("%d plots of nothing", len(svgs))
		}
	}
}

func TestComparisonRefusesRaggedInput(t *testing.T) {
	page := ComparisonPage{Methods: []Method{{Name: "a", Runs: []Run{{Scores: []float64{1}}}}}, Agreement: [][]float64{{}}}
	testkit.Fails(t, Comparison(io.Discard, page), "a has 1 score for 0 measures")
	page.Measures = []Measure{{Name: "NMI"}}
	testkit.Fails(t, Comparison(io.Discard, page), "1 by 1")
}
