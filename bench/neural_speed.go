package main

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/ringfinder/ringfinder/generate"
	"github.com/ringfinder/ringfinder/graphio"
	"github.com/ringfinder/ringfinder/ids"
	"github.com/ringfinder/ringfinder/table"
)

// neuralSpeed races PyTorch's DMoN, with one layer of 64 and 500 epochs on both sides.
func (s *settings) neuralSpeed(context.Context) error {
	const epochs = 500
	if err := s.ready("photo.csv"); err != nil {
		return err
	}
	torch := *s
	torch.python = cmp.Or(s.torch, s.python)
	fmt.Println("| data | ours, ms an epoch | PyTorch | other / ours | ours, MB | other, MB | NMI, ours and other |\n| --- | ---: | ---: | ---: | ---: | ---: | --- |")
	for _, c := range [][3]string{{"cora", "7", s.data("cora/features.sparse.csv.gz")}, {"amazon-photo", "8", s.scratch("photo.csv")}} {
		edges, truth := s.public(c[0])
		m, err := s.alternate(
			s.thenScored(judged("", s.ours, "detect", edges, "--features", c[2], "--method", "dmon", "-k", c[1], "--epochs", strconv.Itoa(epochs), "-o", s.scratch("communities.csv")), truth),
			judged("nmi", torch.peer, "dmon", "torch", edges, "--features", c[2], "--k", c[1], "--truth", truth))
		if err != nil {
			return err
		}
		fmt.Printf("| %s | %.2f | %.2f | **%.1f** | %.0f | %.0f | %.3f, %.3f |\n", c[0], 1000*m[0].Compute/epochs, 1000*m[1].Compute/epochs, m[1].Compute/m[0].Compute,
			m[0].Megabytes, m[1].Megabytes, m[0].Quality, m[1].Quality)
	}
	return nil
}

const attributedClasses = 10

// saveAttributed writes a block model of mean degree 10 and mixing 0.4, with 64 features in which its classes overlap, and labels for one node in 50.
func saveAttributed(ctx context.Context, folder string, n int) error {
	const dimensions = 64
	m := generate.DefaultSBM()
	m.Nodes, m.Blocks, m.MeanDegree, m.Mixing = n, attributedClasses, 10, 0.4
	p, err := m.Generate(ctx)
	if err := cmp.Or(err, os.MkdirAll(folder, 0o777)); err != nil {
		return err
	}
	r, nodes := rand.New(rand.NewPCG(2, uint64(n))), ids.Numbers(n)
	truth, _ := p.Truth.Partition()
	edges, features := p.Graph.Edges(1), scattered(r, truth, attributedClasses, dimensions, 0.2)
	for name, sheet := range map[string]table.Sheet{
		"truth.csv": graphio.PartitionSheet(nodes, truth), "features.parquet": graphio.VectorSheet(nodes, features, dimensions),
	} {
		if _, err := sheet.Save(ctx, filepath.Join(folder, name)); err != nil {
			return err
		}
	}
	return cmp.Or(
		savePairs(ctx, filepath.Join(folder, "labels.csv"), [2]string{"node", "label"}, n/50, func(row, c int) string { return fmt.Sprint([]int32{int32(50 * row), truth[50*row]}[c]) }),
		savePairs(ctx, filepath.Join(folder, "edges.csv"), [2]string{"source", "target"}, len(edges.Sources), func(row, c int) string { return fmt.Sprint([]int32{edges.Sources[row], edges.Targets[row]}[c]) }))
}

// neuralScale runs each method once, at its defaults.
func (s *settings) neuralScale(context.Context) error {
	sizes := []string{"10000", "100000", "1000000"}
	if err := s.ready("attributed-"+sizes[0], "attributed-"+sizes[1], "attributed-"+sizes[2]); err != nil {
		return err
	}
	model := s.scratch("lgnn.json")
	if _, err := s.ours("train", s.scratch("attributed-"+sizes[0]), "--epochs", "1", "-o", model)(); err != nil {
		return err
	}
	fmt.Println("| method | 10,000 nodes: s, MB, NMI | 100,000 | 1 million |\n| --- | ---: | ---: | ---: |")
	for _, name := range []string{"agc", "dmon", "gcn", "ns4gc", "sdcn", "o2mac", "nocd", "lgnn"} {
		if !strings.HasPrefix(name, s.job) {
			continue
		}
		fmt.Printf("| %s |", name)
		for _, size := range sizes {
			if size == sizes[2] && name != "dmon" && name != "agc" {
				fmt.Print(" |")
				continue
			}
			file := func(name string) string { return filepath.Join(s.scratch("attributed-"+size), name) }
			args := map[string][]string{"gcn": {"--labels", file("labels.csv")}, "nocd": {"-k", "10", "--overlap=false"}, "lgnn": {"--model", model}}[name]
			if args == nil {
				args = []string{"-k", strconv.Itoa(attributedClasses)}
			}
			if name != "lgnn" {
				args = append(args, "--features", file("features.parquet"))
			}
			m, err := s.thenScored(s.ours(append([]string{"detect", file("edges.csv"), "--method", name, "-o", s.scratch("communities.csv")}, args...)...), file("truth.csv"))()
			if err != nil {
				return fmt.Errorf("%s: %w", name, err)
			} else if fmt.Printf(" %.1f, %.0f", m.Seconds, m.Megabytes); name != "lgnn" {
				fmt.Printf(", %.3f", m.Quality)
			}
			fmt.Print(" |")
		}
		fmt.Println()
	}
	return nil
}
