package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/ringfinder/ringfinder/graphio"
	"github.com/ringfinder/ringfinder/ids"
	"github.com/ringfinder/ringfinder/table"
)

// judged gives each run the next seed, and takes its quality from the report at a path.
func judged(path string, with func(args ...string) side, args ...string) side {
	seed := 0
	return func() (measurement, error) {
		seed++
		m, err := with(append(slices.Clone(args), "--seed", strconv.Itoa(seed))...)()
		m.Quality = gjson.GetBytes(m.report, path).Float()
		return m, err
	}
}

// thenScored takes as a side's quality the NMI of communities.csv, after any further commands, which are not timed.
func (s *settings) thenScored(timed side, truth string, further ...[]string) side {
	return func() (measurement, error) {
		m, err := timed()
		for _, args := range append(further, []string{"score", s.scratch("communities.csv"), "--truth", truth}) {
			if err == nil {
				var last measurement
				last, err = s.ours(args...)()
				m.Quality = gjson.GetBytes(last.report, "scores.nmi").Float()
			}
		}
		return m, err
	}
}

func (s *settings) vectorSpeed(context.Context) error {
	if err := s.ready("lfr100k.csv", "blobs.csv", "photo.csv"); err != nil {
		return err
	}
	type race struct {
		job, rival, measure string
		ours, other         side
	}
	var races []race
	out := s.scratch("communities.csv")
	for _, c := range [][2]string{{"cora", "7"}, {"pubmed", "3"}} {
		edges, truth := s.public(c[0])
		for _, mode := range [][3]string{{"hierarchical softmax", "0", "gensim-hs"}, {"5 negatives", "5", "gensim-ns"}} {
			vectors := s.scratch("vectors.parquet")
			races = append(races, race{"deepwalk, " + mode[0] + ", " + c[0], "gensim", "NMI",
				s.thenScored(judged("", s.ours, "embed", edges, "--window", "5", "--negative", mode[1], "-o", vectors), truth,
					[]string{"detect", "--features", vectors, "--scale", "none", "--method", "kmeans", "-k", c[1], "-o", out}),
				judged("nmi", s.peer, "deepwalk", mode[2], edges, "--k", c[1], "--truth", truth)})
		}
	}
	for _, c := range [][3]string{{"blobs", "blobs.csv", "32"}, {"amazon-photo", "photo.csv", "8"}} {
		path := s.scratch(c[1])
		races = append(races, race{"graph, 10 nearest, " + c[0], "Faiss", "mean distance",
			judged("scores.similarity.0.mean_distance", s.ours, "graph", "--features", path, "--scale", "none", "-o", out), judged("mean_distance", s.peer, "knn", "faiss", path)})
		for _, peer := range [][2]string{{"scikit-learn", "sklearn"}, {"Faiss, on a sample", "faiss"}} {
			races = append(races, race{"kmeans, k = " + c[2] + ", " + c[0], peer[0], "inertia",
				judged("scores.inertia", s.ours, "detect", "--features", path, "--scale", "none", "--method", "kmeans", "-k", c[2], "-o", out), judged("inertia", s.peer, "kmeans", peer[1], path, "--k", c[2])})
		}
	}
	pubmed, _ := s.public("pubmed")
	for _, c := range [][3]string{{"LFR 100k", s.scratch("lfr100k.csv"), "10"}, {"LFR 100k", s.scratch("lfr100k.csv"), "32"}, {"pubmed", pubmed, "3"}} {
		races = append(races, race{"spectral, k = " + c[2] + ", " + c[0], "SciPy", "modularity",
			judged("scores.modularity", s.ours, "detect", c[1], "--method", "spectral", "-k", c[2], "-o", out), judged("modularity", s.peer, "spectral", "scipy", c[1], "--k", c[2])})
	}
	fmt.Println("| job | other side | ours, s | other, s | other / ours | computing alone | ours, MB | other, MB | quality, ours and other |")
	fmt.Println("| --- | --- | ---: | ---: | ---: | ---: | ---: | ---: | --- |")
	for _, r := range races {
		if !strings.HasPrefix(r.job, s.job) {
			continue
		}
		m, err := s.alternate(r.ours, r.other)
		if err != nil {
			return fmt.Errorf("%s: %w", r.job, err)
		}
		decimals := map[bool]int{true: 3}[m[0].Quality < 1000]
		fmt.Printf("| %s | %s | %.2f | %.2f | **%.1f** | %.1f | %.0f | %.0f | %s %.*f, %.*f |\n", r.job, r.rival, m[0].Seconds, m[1].Seconds, m[1].Seconds/m[0].Seconds,
			m[1].Compute/m[0].Compute, m[0].Megabytes, m[1].Megabytes, r.measure, decimals, m[0].Quality, decimals, m[1].Quality)
	}
	return nil
}

// vectorScale runs each job once.
func (s *settings) vectorScale(context.Context) error {
	if err := s.ready("com-dblp.csv", "lfr100k.csv", "blobs-tenth.csv", "blobs-million.csv", "views-10000", "views-100000"); err != nil {
		return err
	}
	out := s.scratch("communities.csv")
	views := func(name, rows string) side {
		args := []string{"detect", "--method", name, "-k", "10", "-o", out}
		for v := range viewCount {
			args = append(args, "--features", filepath.Join(s.scratch("views-"+rows), fmt.Sprint(v, ".csv")))
		}
		return s.thenScored(s.ours(args...), filepath.Join(s.scratch("views-"+rows), "truth.csv"))
	}
	nearest := func(file string) side {
		return judged("scores.similarity.0.recall", s.ours, "graph", "--features", s.scratch(file), "-o", out)
	}
	onGraph := func(name, file, k string) side {
		return judged("scores.modularity", s.ours, "detect", s.scratch(file), "--method", name, "-k", k, "-o", out)
	}
	fmt.Println("| job | s | MB | quality |\n| --- | ---: | ---: | --- |")
	for _, job := range []struct {
		name, measure string
		run           side
	}{
		{"graph, 100,000 rows of 64", "recall", nearest("blobs-tenth.csv")}, {"graph, 1M rows of 64", "recall", nearest("blobs-million.csv")},
		{"gmc, 10,000 rows", "NMI", views("gmc", "10000")}, {"gmc, 100,000 rows", "NMI", views("gmc", "100000")},
		{"multiview, 10,000 rows", "NMI", views("multiview", "10000")}, {"multiview, 100,000 rows", "NMI", views("multiview", "100000")},
		{"spectral, k = 20, com-dblp", "modularity", onGraph("spectral", "com-dblp.csv", "20")},
		{"spectral, k = 400, LFR 100k", "modularity", onGraph("spectral", "lfr100k.csv", "400")},
		{"deepwalk, k = 20, com-dblp", "modularity", onGraph("deepwalk", "com-dblp.csv", "20")},
	} {
		if !strings.HasPrefix(job.name, s.job) {
			continue
		}
		m, err := job.run()
		if err != nil {
			return fmt.Errorf("%s: %w", job.name, err)
		}
		fmt.Printf("| %s | %.1f | %.0f | %s %.3f |\n", job.name, m.Seconds, m.Megabytes, job.measure, m.Quality)
	}
	return nil
}

const viewCount = 3

// saveViews writes a folder of views with 32 features each. Ten clusters overlap in each view, and more in the later ones.
func saveViews(ctx context.Context, folder string, rows int) error {
	const dimensions, clusters = 32, 10
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	r, nodes, truth := rand.New(rand.NewPCG(1, uint64(rows))), ids.Numbers(rows), make([]int32, rows)
	for u := range truth {
		truth[u] = r.Int32N(clusters)
	}
	sheets := map[string]table.Sheet{"truth.csv": graphio.PartitionSheet(nodes, truth)}
	for v := range viewCount {
		values := scattered(r, truth, clusters, dimensions, 0.9-0.2*float64(v))
		sheets[fmt.Sprint(v, ".csv")] = graphio.VectorSheet(nodes, values, dimensions)
	}
	for name, sheet := range sheets {
		if _, err := sheet.Save(ctx, filepath.Join(folder, name)); err != nil {
			return err
		}
	}
	return nil
}

// scattered puts each node at its cluster's centre, plus noise of deviation 1. The centres have the given deviation.
func scattered(r *rand.Rand, truth []int32, clusters, dimensions int, apart float64) []float32 {
	centres, values := make([]float64, clusters*dimensions), make([]float32, len(truth)*dimensions)
	for i := range centres {
		centres[i] = apart * r.NormFloat64()
	}
	for i := range values {
		values[i] = float32(centres[int(truth[i/dimensions])*dimensions+i%dimensions] + r.NormFloat64())
	}
	return values
}
