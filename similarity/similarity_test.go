package similarity_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/ringfinder/ringfinder/feature"
	"github.com/ringfinder/ringfinder/graphio"
	"github.com/ringfinder/ringfinder/internal/testkit"
	"github.com/ringfinder/ringfinder/similarity"
)

func read(t *testing.T, text string) *feature.Table {
	return testkit.Must(graphio.ReadFeatures(t.Context(), testkit.File(t, "features.csv", text), graphio.FeatureOptions{}))
}

// edges writes a graph as in "ab=1 bc=0.5".
func edges(t *testing.T, text string, change func(o *similarity.Options)) string {
	table, o := read(t, text), similarity.Default()
	change(&o)
	g := testkit.Must(similarity.Build(t.Context(), table, table.Nodes, o, 1))
	var parts []string
	e := g.Edges(1)
	for at, u := range e.Sources {
		parts = append(parts, fmt.Sprintf("%s%s=%.3g", g.IDs.At(u), g.IDs.At(e.Targets[at]), e.Weights[at]))
	}
	return strings.Join(parts, " ")
}

func TestConnectionsAndKernels(t *testing.T) {
	type options = similarity.Options
	const line = "node,x\na,-1\nb,0\nc,2\nd,5\n"
	for want, change := range map[string]func(o *options){
		"ab=0.882 bc=0.607 cd=0.325":       func(o *options) { o.Nearest = 1 }, // sigma is the median reach, 2
		"ab=1":                             func(o *options) { o.Nearest, o.Connect, o.Kernel = 1, "mutual", "none" },
		"ab=1 ac=1 bc=1 cd=1":              func(o *options) { o.Connect, o.Epsilon = "epsilon", 3 },
		"ab=1 bc=1":                        func(o *options) { o.Connect, o.Nearest = "epsilon", 1 },
		"ab=1 bc=1 bd=1 cd=36":             func(o *options) { o.Connect, o.Kernel, o.Gain, o.Degree = "full", "polynomial", 0.5, 2 },
		"cd=0.762":                         func(o *options) { o.Connect, o.Kernel, o.Gain, o.Offset = "full", "sigmoid", 0.1, 0 },
		"ab=0.607 bc=0.135 cd=0.0111":      func(o *options) { o.Nearest, o.Sigma = 1, 1 },
		"ab=0.135 bc=0.000335 cd=1.52e-08": func(o *options) { o.Nearest, o.Sigma, o.Weights = 1, 1, map[string]float64{"X": 2} },
		"ab=1e-30 bc=1e-30 cd=1e-30":       func(o *options) { o.Nearest, o.Sigma = 1, 1e-300 },
		"ab=0.986 bc=0.946 cd=0.882":       func(o *options) { o.Nearest, o.Sigma, o.Scale = 1, 1, "range" },
		"ab=0.909 bc=0.683 cd=0.424":       func(o *options) { o.Nearest, o.Sigma, o.Scale = 1, 1, "standard" },
		"ab=0.67 bc=0.67 cd=0.67": func(o *options) {
			o.Connect, o.Epsilon, o.Kernel, o.Sigma, o.Scale = "epsilon", 1, "gaussian", 1, "rank"
		},
	} {
		if got := edges(t, line, func(o *options) { o.Scale = "none"; change(o) }); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestBusinessFields(t *testing.T) {
	full := func(o *similarity.Options) { o.Connect, o.Sigma = "full", 1 }
	// A different city or flag costs 2 in squared distance, an unknown city 1, and a constant nothing. A missing age is the mean.
	got := edges(t, "node,city,vip,country,age,fee\na,Oslo,yes,NO,20,3\nb,Bern,yes,NO,,3\nc,,no,NO,40,3\n", full)
	if want := fmt.Sprintf("ab=%.3g ac=%.3g bc=%.3g", math.Exp(-(2+1)/2.), math.Exp(-(1+2+4)/2.), math.Exp(-(1+2+1)/2.)); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	near := func(o *similarity.Options) { o.Scale, o.Connect, o.Epsilon = "none", "epsilon", 0.25 }
	if got := edges(t, "node,time\na,1700000000\nb,1700000000.25\nc,1700000000.75\n", near); got != "ab=1" {
		t.Errorf("large numbers lose their differences: %s", got)
	}
	mutual := func(o *similarity.Options) { o.Connect, o.Nearest = "mutual", 1 }
	if got := edges(t, "node,x\na,1\nb,1\nc,1\nd,1\n", mutual); got != "ab=1 ac=1 ad=1" {
		t.Errorf("identical rows are not all joined: %s", got)
	}
	for _, unit := range []string{"e-300", "e300"} {
		if got, want := edges(t, strings.ReplaceAll("node,x\na,1U\nb,2U\nc,4U\n", "U", unit), full), edges(t, "node,x\na,1\nb,2\nc,4\n", full); got != want {
			t.Errorf("in units of 1%s: %s, want %s", unit, got, want)
		}
	}
	table, o := read(t, "node,x\na,1e30\nb,0\n"), similarity.Default()
	o.Scale = "none"
	_, err := similarity.Build(t.Context(), table, table.Nodes, o, 1)
	testkit.Fails(t, err, `"x"`, "1e+30", "--scale standard")
}

// The same numbers give the same graph from a dense file or a sparse one, whether they are then held in full or not.
func TestSparseAndDenseFilesAgree(t *testing.T) {
	for _, share := range []float64{0.08, 0.4} {
		r, dense, sparse := testkit.Random(1), "node", "node,feature,value\n"
		for c := range 90 {
			dense += fmt.Sprint(",f", c)
		}
		rows := make([][]float64, 60)
		for u := range rows {
			dense += fmt.Sprint("\nn", u)
			for c := range 90 {
				x := 0.0
				if r.Float64() < share || c == u || c == u+30 {
					x = float64(2 + r.IntN(9000))
					sparse += fmt.Sprintf("n%d,%d,%v\n", u, c, x)
				}
				dense, rows[u] = dense+fmt.Sprint(",", x), append(rows[u], x)
			}
		}
		for _, scale := range similarity.Scales {
			o, tables := similarity.Default(), []*feature.Table{read(t, dense), read(t, sparse)}
			o.Scale, o.Connect = scale, "full"
			a, b := testkit.Must(similarity.Build(t.Context(), tables[0], tables[0].Nodes, o, 1)), testkit.Must(similarity.Build(t.Context(), tables[1], tables[1].Nodes, o, 1))
			if !slices.EqualFunc(a.Weights, b.Weights, func(x, y float64) bool { return math.Abs(x-y) < 1e-5 }) || a.Used.Scale != b.Used.Scale {
				t.Errorf("%s, with %v stored: the graphs differ", scale, share)
			}
			if scale == "rows" || scale == "unit" {
				squared := -2 * a.Used.Sigma * a.Used.Sigma * math.Log(a.Weights[0])
				if want := plainRowDistance(rows[0], rows[1], scale == "rows"); math.Abs(squared/want-1) > 1e-4 {
					t.Errorf("%s, with %v stored: %v, want %v", scale, share, squared, want)
				}
			}
		}
	}
}

// plainRowDistance is the squared distance by way of the cosine, or of the correlation.
func plainRowDistance(x, y []float64, centred bool) float64 {
	var sx, sy, xx, xy, yy float64
	for i := range x {
		sx, sy, xx, xy, yy = sx+x[i], sy+y[i], xx+x[i]*x[i], xy+x[i]*y[i], yy+y[i]*y[i]
	}
	if n := float64(len(x)); centred {
		return 2 * n * (1 - (xy-sx*sy/n)/math.Sqrt((xx-sx*sx/n)*(yy-sy*sy/n)))
	}
	return 2 * (1 - xy/math.Sqrt(xx*yy))
}
