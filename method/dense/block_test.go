package dense

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/testkit"
	"github.com/ringfinder/ringfinder/table"
)

func drawColumn(r *rand.Rand, rows int, values int32) []int32 {
	column := make([]int32, rows)
	for i := range column {
		column[i] = r.Int32N(values)
	}
	return column
}

func drawPayments(r *rand.Rand, rows int, accounts int32, times int) Payments {
	p := Payments{From: drawColumn(r, rows, accounts), To: drawColumn(r, rows, accounts)}
	for range rows {
		p.Time, p.Amount = append(p.Time, table.Time(r.IntN(times)-3)), append(p.Amount, 70+60*r.Float64())
	}
	return p
}

func pickRows[T any, I int | int32](column []T, rows []I) (picked []T) {
	for _, row := range rows {
		picked = append(picked, column[row])
	}
	return picked
}

func pickPayments[I int | int32](p Payments, rows []I) Payments {
	return Payments{pickRows(p.From, rows), pickRows(p.To, rows), pickRows(p.Time, rows), pickRows(p.Amount, rows)}
}

func wantSame(t *testing.T, what string, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("%s = %v, want %v", what, got, want)
	}
}

func graphOf(ctx context.Context, n int, from, to []int32) *graph.Graph {
	return testkit.Must(graph.Build(ctx, n, false, graph.Edges{Sources: from, Targets: to}))
}

// tableSearches runs each search on a table, giving results free of row numbers.
var tableSearches = map[string]func(context.Context, Payments) (any, error){
	"Fraudar": func(ctx context.Context, p Payments) (any, error) {
		return Fraudar(ctx, p.From, p.To, DefaultFraudar())
	},
	"BipartiteCore": func(ctx context.Context, p Payments) (any, error) {
		rows, err := BipartiteCore(ctx, p.From, p.To, 3, 2)
		edges := map[[2]int32]int{}
		for _, row := range rows {
			edges[[2]int32{p.From[row], p.To[row]}]++
		}
		return edges, err
	},
	"DCube": func(ctx context.Context, p Payments) (any, error) {
		return DCube(ctx, [][]int32{p.From, p.To}, DCubeOptions{Blocks: 3, Theta: 1, Mass: p.Amount})
	},
	"FlowScope": func(ctx context.Context, p Payments) (any, error) { return FlowScope(ctx, p, DefaultFlowScope()) },
	"Cycles": func(ctx context.Context, p Payments) (any, error) {
		result, err := Cycles(ctx, p, CycleOptions{Window: 9, Shortest: 2, Longest: 4, SameTime: true, StepsPerRoot: 40, CyclesPerRoot: 1})
		found := []any{result.TooLong, result.OutOfSteps, result.OutOfCycles}
		for _, cycle := range result.Cycles {
			found = append(found, pickPayments(p, cycle))
		}
		return found, err
	},
}

func TestEverySearchOfATable(t *testing.T) {
	r := testkit.Random(1)
	p := drawPayments(r, 5000, 400, 20)
	for name, search := range tableSearches {
		t.Run(name, func(t *testing.T) {
			wantSame(t, "result on shuffled rows and more threads",
				testkit.Must(search(testkit.Threads(t, 4), pickPayments(p, r.Perm(len(p.From))))),
				testkit.Must(search(testkit.Threads(t, 1), p)))
			testkit.Must(search(t.Context(), Payments{}))
			for checks := range int64(4) {
				if _, err := search(testkit.CancelledAfter(t, checks), p); !errors.Is(err, context.Canceled) {
					t.Errorf("cancelled after %d checks: %v", checks, err)
				}
			}
			_, err := search(t.Context(), Payments{From: []int32{1, 2}, To: []int32{1}})
			testkit.Fails(t, err, "has 1 rows")
			_, err = search(t.Context(), Payments{From: []int32{1}, To: []int32{-7}})
			testkit.Fails(t, err, "-7")
		})
	}
}

func TestBadOptionsAndAmountsAreRefused(t *testing.T) {
	ctx, one := t.Context(), []int32{0}
	failure := func(_ any, err error) error { return err }
	for part, err := range map[string]error{
		"Blocks is 0":     failure(Fraudar(ctx, one, one, FraudarOptions{})),
		"prior is NaN":    failure(Fraudar(ctx, one, one, FraudarOptions{1, [2][]float64{{math.NaN()}}})),
		"b is -1":         failure(BipartiteCore(ctx, one, one, 1, -1)),
		"Theta is 0":      failure(DCube(ctx, nil, DCubeOptions{Blocks: 1})),
		"Density is 9":    failure(DCube(ctx, nil, DCubeOptions{Blocks: 1, Theta: 1, Density: 9})),
		"2 masses":        failure(DCube(ctx, [][]int32{one}, DCubeOptions{Blocks: 1, Theta: 1, Mass: []float64{1, 2}})),
		"Lambda is -1":    failure(FlowScope(ctx, Payments{}, FlowScopeOptions{Blocks: 1, Lambda: -1})),
		"amount is +Inf":  failure(FlowScope(ctx, Payments{one, one, nil, []float64{math.Inf(1)}}, DefaultFlowScope())),
		"0 times":         failure(Cycles(ctx, Payments{From: one, To: one}, DefaultCycles())),
		"Longest is 2; u": failure(Cycles(ctx, Payments{}, CycleOptions{Shortest: 3, Longest: 2})),
	} {
		testkit.Fails(t, err, part)
	}
}
