package nearest

import (
	"math"
	"slices"
	"testing"

	"github.com/ringfinder/ringfinder/internal/linalg"
	"github.com/ringfinder/ringfinder/internal/testkit"
)

// blobs puts point i near centre i % count.
func blobs(n, dimensions, count int, apart float32) *linalg.Dense {
	m, centres, r := linalg.NewDense(n, dimensions), linalg.Uniform(count, dimensions, -apart, apart, 1), testkit.Random(n)
	for i := range n {
		for d := range dimensions {
			m.Row(i)[d] = centres.Row(i % count)[d] + float32(r.NormFloat64())
		}
	}
	return m
}

func plainSquared(m *linalg.Dense, i, j int) (sum float64) {
	for d, x := range m.Row(i) {
		apart := float64(x) - float64(m.Row(j)[d])
		sum += apart * apart
	}
	return sum
}

// sizedBits has rows of bits, each times a size of its own, away from the origin.
func sizedBits() *linalg.Dense {
	m, r := linalg.NewDense(300, 150), testkit.Random(3)
	for i := range m.Rows {
		size := 1 + r.Float32()
		for d := range m.Cols {
			m.Row(i)[d] = size*float32(r.IntN(2)) - float32(d%3)/7
		}
	}
	return m
}

func TestOnlyBitsCountAsFlags(t *testing.T) {
	m := sizedBits()
	if asFlags(t.Context(), m) == nil {
		t.Error("bits were not seen as such")
	}
	if m.Row(299)[149] += 0.001; asFlags(t.Context(), m) != nil {
		t.Error("a third value was taken for a bit")
	}
}

// examples gives points, and the same as a plain matrix.
func examples() map[string][2]Points {
	r, sparse := testkit.Random(2), linalg.NewSparse(40)
	var means []float32
	for range 600 {
		mean := float32(0)
		for d := range int32(40) {
			if x := r.Float32(); x < 0.3 {
				sparse.Add(d, x)
				mean += x / 40
			}
		}
		sparse.EndRow()
		means = append(means, mean)
	}
	centred := sparse.Dense()
	for i, mean := range means {
		for d := range centred.Row(i) {
			centred.Row(i)[d] -= mean
		}
	}
	plain, far := Points{Dense: blobs(1100, 7, 5, 3)}, Points{Dense: blobs(700, 2, 3, 1e5)} // products keep no digit of far's distances
	bits := Points{Dense: sizedBits()}
	return map[string][2]Points{"flags": {bits, bits}, "dense": {plain, plain}, "far apart": {far, far},
		"sparse": {{Sparse: sparse}, {Dense: sparse.Dense()}}, "centred": {{Sparse: sparse, Means: means}, {Dense: centred}}}
}

func TestSearchesMatchEveryPairMeasured(t *testing.T) {
	const k = 5
	for name, example := range examples() {
		points, plain := example[0], example[1].Dense
		lists := testkit.Must(searchExactly(testkit.Threads(t, 3), points, k))
		if !slices.Equal(lists.all, testkit.Must(searchExactly(testkit.Threads(t, 1), points, k)).all) {
			t.Errorf("%s: the threads matter", name)
		}
		radius, surely, perhaps := math.Sqrt(float64(lists.Of(0)[k-1].Squared())), 0, 0
		for i := range plain.Rows {
			var all []float64
			for j := range plain.Rows {
				if squared := plainSquared(plain, i, j); j != i {
					if all = append(all, squared); j > i && math.Sqrt(squared) <= radius+2e-6*(radius+math.Sqrt(points.SquaredLength(i))) {
						if perhaps++; math.Sqrt(squared) <= radius {
							surely++
						}
					}
				}
			}
			slices.Sort(all)
			for at, want := range all[:k] {
				if got := plainSquared(plain, i, int(lists.Of(int32(i))[at].Point())); math.Abs(got-want) > 1e-5*want {
					t.Fatalf("%s: neighbour %d of %d is at %v, want %v", name, at, i, got, want)
				}
			}
		}
		pairs, ok, err := Within(t.Context(), points, radius, perhaps)
		count := 0
		for _, list := range pairs {
			count += len(list.First)
		}
		if err != nil || !ok || count < surely {
			t.Errorf("%s: %d pairs, want %d to %d; %v", name, count, surely, perhaps, err)
		}
		if _, ok, _ := Within(t.Context(), points, math.Inf(1), 5000); ok {
			t.Errorf("%s: the limit on pairs is not kept", name)
		}
	}
}

func TestCopiesCountAsOneNeighbour(t *testing.T) {
	lists := testkit.Must(Search(t.Context(), Points{Dense: linalg.Unpack(6, 1, []float32{5, 0, 5, 5, 1, 9})}, 2, false, 1))
	var got [][]int32
	for i := range int32(6) {
		got = append(got, []int32{lists.Of(i)[0].Point(), lists.Of(i)[1].Point()})
	}
	if want := [][]int32{{4, 5}, {4, 0}, {0, 4}, {0, 4}, {1, 0}, {0, 4}}; !slices.EqualFunc(got, want, slices.Equal) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestTheIndexHasTheRecallThatItReports(t *testing.T) {
	points := Points{Dense: blobs(12_000, 8, 20, 4)}
	exact, found := testkit.Must(searchExactly(t.Context(), points, 10)), testkit.Must(searchCells(testkit.Threads(t, 3), points, 10, 1))
	recall := 0.0
	for i := range int32(12_000) {
		for _, n := range found.Of(i) {
			if slices.Contains(exact.Of(i), n) {
				recall += 1.0 / 120_000
			}
		}
	}
	if recall < 0.95 || recall > 0.9999 || math.Abs(recall-found.Recall) > 0.015 {
		t.Errorf("the recall is %v, and is given as %v", recall, found.Recall)
	}
	if !slices.Equal(found.all, testkit.Must(searchCells(testkit.Threads(t, 1), points, 10, 1)).all) {
		t.Error("the threads matter")
	}
}

func TestKMeansFindsBlobsOnAnyThreads(t *testing.T) {
	points := blobs(5000, 19, 13, 6)
	got := testkit.Must(KMeans{K: 13, Seed: 1}.Run(testkit.Threads(t, 1), points))
	if other := testkit.Must(KMeans{K: 13, Seed: 1}.Run(testkit.Threads(t, 32), points)); !slices.Equal(got.Partition, other.Partition) || got.Inertia != other.Inertia {
		t.Error("the threads matter")
	}
	inertia, blob := 0.0, got.Partition.Compact()
	for i, c := range got.Partition {
		if blob[i] != int32(i%13) {
			t.Fatalf("point %d is not with its blob", i)
		}
		for d, x := range points.Row(i) {
			inertia += math.Pow(float64(x-got.Centres.Row(int(c))[d]), 2)
		}
	}
	if math.Abs(inertia/got.Inertia-1) > 1e-4 || !slices.Equal(Assign(t.Context(), points, got.Centres), got.Partition) {
		t.Errorf("the inertia is %v, want %v; or a point is not with its nearest centre", got.Inertia, inertia)
	}
}

func TestKMeansFillsEveryClusterThatItCan(t *testing.T) {
	points := linalg.Unpack(7, 1, []float32{1, 1, 1, 1000, 1000.0001, 1000.0002, 1})
	for k := 1; k <= 7; k++ {
		p := testkit.Must(KMeans{K: k}.Run(t.Context(), points)).Partition
		if p.Compact().Count() != min(k, 4) || p[0] != p[1] || p[0] != p[6] {
			t.Errorf("k = %d: %v", k, p)
		}
	}
}
