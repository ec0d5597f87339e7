package recipe

import (
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ringfinder/ringfinder/event"
	"github.com/ringfinder/ringfinder/generate"
	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/testkit"
	"github.com/ringfinder/ringfinder/metric"
	"github.com/ringfinder/ringfinder/review"
	"github.com/ringfinder/ringfinder/table"
)

func measure(t *testing.T, truthFile string, sources ...event.Source) (precision float64, recovered int) {
	e := testkit.Must(event.Read(t.Context(), sources...))
	truth := testkit.Must(review.ReadTruth(t.Context(), truthFile, review.TruthOptions{}))
	place, rings := Rank(e)
	bad, trueRings := make([]bool, len(place)), slices.Repeat(graph.Partition{graph.Unassigned}, len(place))
	for i, a := range e.Accounts.Find(truth.Accounts...) {
		if bad[a] = true; truth.Rings != nil && truth.Rings[i] != "" {
			trueRings[a] = int32(slices.Index(truth.Rings, truth.Rings[i]))
		}
	}
	precision, recovered = metric.Rank(place, bad).AveragePrecision(), metric.Recovered(trueRings.Prune(1), rings)
	t.Logf("%s: average precision %.3f, %d rings recovered", truthFile, precision, recovered)
	return precision, recovered
}

// The figures are those of the recipe's numpy prototype.
func TestFiguresOnPublicData(t *testing.T) {
	events := func(set string, roles event.Roles) []event.Source {
		return []event.Source{{Path: testkit.Shared(t, "data/"+set+"/events.csv.gz"), Roles: roles}}
	}
	for _, c := range []struct {
		set       string
		sources   []event.Source
		precision float64
		recovered int // 0 if not recorded
	}{
		{"airdrop-sybils", airdrop(t), 0.779, 236},
		{"ecommerce-devices", events("ecommerce-devices", event.Roles{Account: "user_id", Link: event.Names{"device_id"}, Created: "signup_time", Time: "purchase_time"}), 0.615, 0},
		{"amlsim-20k", events("amlsim-20k", event.Roles{Account: "sourceNodeId", Counterparty: "targetNodeId", Amount: "value", Time: "time"}), 0.494, 0},
		{"yelpchi", events("yelpchi", event.Roles{Account: "user_id", Target: event.Names{"product_id"}}), 0.203, 0},
	} {
		precision, recovered := measure(t, testkit.Shared(t, "data/"+c.set+"/truth.csv.gz"), c.sources...)
		if math.Abs(precision-c.precision) > 0.005 || c.recovered > 0 && math.Abs(float64(recovered-c.recovered)) > 3 {
			t.Errorf("%s: average precision %.3f and %d rings, want %v and %d", c.set, precision, recovered, c.precision, c.recovered)
		}
	}
}

// airdrop takes the applicants as accounts, an edge between two as a transfer, and any other wallet as an identifier.
func airdrop(t *testing.T) []event.Source {
	read := func(file string, columns ...string) []table.Row {
		return testkit.Must(table.ReadColumns(t.Context(), testkit.Shared(t, "data/airdrop-sybils/"+file), columns...))
	}
	lines, applicant := map[string][]string{}, map[string]bool{}
	add := func(column, node, value string) { lines[column] = append(lines[column], node+","+value) }
	for _, row := range read("accounts.csv.gz", "node", "role", "first_use") {
		if row.Cells[1] == "applicant" {
			applicant[row.Cells[0]] = true
			add("first_use", row.Cells[0], row.Cells[2])
		}
	}
	for _, row := range read("edges.csv.gz", "source", "target") {
		switch a, b := row.Cells[0], row.Cells[1]; {
		case applicant[a] && applicant[b]:
			add("payee", a, b)
		case applicant[a]:
			add("wallet", a, b)
		case applicant[b]:
			add("wallet", b, a)
		}
	}
	source := func(column string, roles event.Roles) event.Source {
		roles.Account = "node"
		return event.Source{Path: testkit.File(t, column+".csv", "node,"+column+"\n"+strings.Join(lines[column], "\n")+"\n"), Roles: roles}
	}
	return []event.Source{source("first_use", event.Roles{Created: "first_use"}),
		source("wallet", event.Roles{Link: event.Names{"wallet"}}), source("payee", event.Roles{Counterparty: "payee"})}
}

// The generated world must be neither solved by the recipe nor beyond it.
func TestFigureOnGeneratedData(t *testing.T) {
	var sources []event.Source
	dir := t.TempDir()
	for _, file := range testkit.Must(generate.Rings{Accounts: 100_000, FraudShare: 0.02, Seed: 1}.Tables(t.Context())) {
		path := filepath.Join(dir, file.Name)
		if testkit.Must(file.Save(t.Context(), path)); !file.Truth {
			sources = append(sources, event.Source{Path: path})
		}
	}
	if precision, _ := measure(t, filepath.Join(dir, "truth.csv"), sources...); precision < 0.7 || precision > 0.8 {
		t.Errorf("average precision %.3f, want 0.7 to 0.8", precision)
	}
}

// TestCutIsExact tries every set of links to keep in small random trees.
func TestCutIsExact(t *testing.T) {
	const nodes, cost = 9, 4
	for seed := range 200 {
		random := testkit.Random(seed)
		var links []link
		for b := int32(1); b < nodes; b++ {
			links = append(links, link{pair{random.Int32N(b), b}, 2.5 + 4*random.Float64()})
		}
		var got, best float64
		for _, group := range cut(spanningForest(nodes, links, 0), cost) {
			got += group.sum - cost*float64(len(group.members)-1) - groupCost
		}
		for kept := range 1 << len(links) {
			sum, grouped := 0.0, [nodes]bool{}
			for i, l := range links { // a parent's link comes before its children's
				if kept>>i&1 == 0 {
					continue
				}
				if sum += l.w - cost; !grouped[l.a] {
					sum -= groupCost
				}
				grouped[l.a], grouped[l.b] = true, true
			}
			best = max(best, sum)
		}
		testkit.Near(t, "the value of the cut", got, best)
	}
}
