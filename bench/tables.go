package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/ringfinder/ringfinder/internal/atomicfile"
)

// docTable is one table of the manual's benchmarks. It prints itself in Markdown.
type docTable struct {
	name, group string
	print       func(context.Context) error
}

func (s *settings) tables() []docTable {
	return []docTable{
		{"planted", "quality", s.onGenerated(100_000, 0.02, s.plantedTable, 11, 12, 13)},
		{"planted-million", "quality", s.onGenerated(1_000_000, 0.02, s.plantedTable, 14)},
		{"clean", "quality", s.onGenerated(100_000, 0, cleanTable, 15, 16, 17)},
		{"public", "quality", s.publicTable},
		{"attributes", "quality", s.attributesTable},
		{"modularity", "quality", s.modularityTable},
		{"recovery", "communities", s.recoveryTable},
		{"seeded", "communities", s.seededTable},
		{"overlap", "communities", s.overlapTable},
		{"spectral", "vectors", s.spectralTable},
		{"views", "vectors", s.viewsTable},
		{"walks", "vectors", s.walksTable},
		{"gemsec", "vectors", s.gemsecTable},
		{"classification", "vectors", s.classificationTable},
		{"factor", "factorisation", s.factorTable},
		{"affiliation", "factorisation", s.affiliationTable},
		{"sampled", "factorisation", s.sampledTable},
		{"neural", "networks", s.neuralTable},
		{"neural-views", "networks", s.neuralViewsTable},
		{"halves", "networks", s.halvesTable},
		{"gcn", "networks", s.gcnTable},
		{"lgnn", "networks", s.lgnnTable},
		{"anomalies", "anomaly", s.anomalyTable},
		{"anomaly-strength", "anomaly", s.strengthCharts},
		{"anomaly-rings", "anomaly", s.anomalyRingsTable},
		{"refinement", "anomaly", s.refinementTable},
		{"sbam-detection", "anomaly", s.detectionCharts},
		{"multimode", "evolution", s.multimodeTable},
		{"temporal-weight", "evolution", s.temporalWeightCharts},
		{"dynamic", "evolution", s.dynamicTable},
		{"events", "evolution", s.eventsTable},
		{"succession", "evolution", s.successionTable},
		{"speed", "", s.speed},
		{"vector-speed", "", s.vectorSpeed},
		{"vector-scale", "", s.vectorScale},
		{"factor-speed", "", s.factorSpeed},
		{"factor-scale", "", s.factorScale},
		{"neural-speed", "", s.neuralSpeed},
		{"neural-scale", "", s.neuralScale},
		{"anomaly-speed", "", s.anomalySpeed},
		{"evolution-scale", "", s.evolutionScale},
		{"files", "", s.files},
		{"serve", "", s.serveTable},
	}
}

// printTables prints the table of that name, or those of that group.
func (s *settings) printTables(name string) func(context.Context) error {
	var chosen []docTable
	for _, t := range s.tables() {
		if t.name == name || t.group == name && name != "" {
			chosen = append(chosen, t)
		}
	}
	if chosen == nil {
		return nil
	}
	return func(ctx context.Context) error {
		for _, t := range chosen {
			if err := t.print(ctx); err != nil {
				return err
			}
			fmt.Println()
		}
		return nil
	}
}

var benchmarksPage = filepath.Join("docs", "benchmarks.md")

// placeOf finds a table in the page: the rows below its comment.
func placeOf(name string) *regexp.Regexp {
	return regexp.MustCompile(`(<!-- bench ` + name + ` -->\n\n)(?:\|.*\n)*`)
}

// all rewrites the tables of the page, or only those named. Each comes from a process of its own, which starts with little memory.
func (s *settings) all(context.Context) error {
	for _, t := range s.tables() {
		if len(s.args) > 0 && !slices.Contains(s.args, t.name) {
			continue
		}
		fmt.Fprintln(os.Stderr, "measuring", t.name)
		command := exec.Command(os.Args[0], append([]string{t.name, "-plots", filepath.Dir(benchmarksPage)}, os.Args[2:len(os.Args)-len(s.args)]...)...)
		command.Stderr = os.Stderr
		rows, err := command.Output()
		if err != nil {
			return fmt.Errorf("%s: %w", t.name, err)
		}
		page, err := os.ReadFile(benchmarksPage)
		if err != nil {
			return err
		}
		page = placeOf(t.name).ReplaceAll(page, []byte("${1}"+strings.ReplaceAll(strings.TrimSpace(string(rows)), "$", "$$")+"\n"))
		if err := atomicfile.WriteBytes(benchmarksPage, page); err != nil {
			return err
		}
	}
	return nil
}
