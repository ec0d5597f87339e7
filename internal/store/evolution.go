package store

import (
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/method/evolution"
	"github.com/ringfinder/ringfinder/table"
	"github.com/ringfinder/ringfinder/track"
)

// The files of a result of evolve, beside AlertsFile and ReportFile.
const (
	EvolutionFile    = "evolution.json"
	CommunitiesFile  = "communities.csv"
	EventsFile       = "events.csv"
	SizesFile        = "sizes.csv"
	InteractionsFile = "interactions.csv"
)

// EvolutionFiles lists them all.
var EvolutionFiles = []string{EvolutionFile, CommunitiesFile, EventsFile, AlertsFile, SizesFile, InteractionsFile, ReportFile}

const evolutionFormat = "ringfinder evolution"

type evolutionManifest struct {
	Format        string         `json:"format"`
	FormatVersion int            `json:"format_version"`
	Program       string         `json:"program"`
	Options       map[string]any `json:"options"`
}

// WriteEvolutionManifest writes the file by which the folder is known.
func WriteEvolutionManifest(w io.Writer, program string, options map[string]any) error {
	return writeIndented(w, evolutionManifest{evolutionFormat, 1, program, options})
}

func checkEvolution(dir string) error {
	var m evolutionManifest
	if text, _ := os.ReadFile(filepath.Join(dir, EvolutionFile)); json.Unmarshal(text, &m) != nil || m.Format != evolutionFormat {
		return errNotRun
	}
	return nil
}

// EvolutionSheets returns the tables of a history by file name.
func EvolutionSheets(h *evolution.History) map[string]table.Sheet {
	s := evolutionSheets{History: h}
	for _, snapshot := range h.Snapshots {
		s.times = append(s.times, h.Clock.Format(snapshot.Start))
	}
	return map[string]table.Sheet{CommunitiesFile: s.communities(), EventsFile: s.events(), AlertsFile: s.alerts(), SizesFile: s.sizes(), InteractionsFile: s.interactions()}
}

type evolutionSheets struct {
	*evolution.History
	times []string
}

// dated is an item of one step.
type dated[T any] struct {
	step int
	item T
}

func allDated[T any](h *evolution.History, of func(*evolution.Step) []T) (all []dated[T]) {
	for t := range h.Steps {
		for _, item := range of(&h.Steps[t]) {
			all = append(all, dated[T]{t, item})
		}
	}
	return all
}

func (s evolutionSheets) id(step int, community int32) int {
	if community == graph.Unassigned || s.Steps[step].IDs[community] == track.None {
		return table.Absent
	}
	return s.Steps[step].IDs[community]
}

func (s evolutionSheets) communities() table.Sheet {
	nodes, communities := make([][]int32, len(s.Steps)), make([][]int32, len(s.Steps))
	for t, step := range s.Steps {
		var overlapping int
		if communities[t], overlapping = step.Cover.Partition(); overlapping == 0 {
			nodes[t] = s.Snapshots[t].Nodes
			continue
		}
		byRow := step.Cover.ByNode()
		communities[t] = nil
		for row, u := range s.Snapshots[t].Nodes {
			own := byRow.Of(int32(row))
			if len(own) == 0 {
				own = []int32{graph.Unassigned}
			}
			nodes[t], communities[t] = append(nodes[t], slices.Repeat([]int32{u}, len(own))...), append(communities[t], own...)
		}
	}
	rows := table.NewRuns(nodes)
	node := func(row int) (*evolution.Mode, int32) {
		t, i := rows.At(row)
		mode := &s.Modes[s.ModeOf(nodes[t][i])]
		return mode, nodes[t][i] - mode.First
	}
	return table.Sheet{Rows: rows.Len(), Columns: []table.Column{
		table.Text("time", func(row int) string { t, _ := rows.At(row); return s.times[t] }),
		table.Text("mode", func(row int) string { mode, _ := node(row); return mode.Name }),
		table.Bytes("node", func(row int) []byte { mode, u := node(row); return mode.Nodes.Bytes(u) }),
		table.Int("community", func(row int) int { t, i := rows.At(row); return s.id(t, communities[t][i]) }),
	}}
}

func (s evolutionSheets) events() table.Sheet {
	all, modes := allDated(s.History, func(step *evolution.Step) []track.Event { return step.Events }), s.ModeNames()
	when := func(e dated[track.Event]) int { return e.item.Date(e.step) }
	slices.SortStableFunc(all, func(a, b dated[track.Event]) int { return when(a) - when(b) })
	return table.Sheet{Rows: len(all), Columns: []table.Column{
		table.Text("time", func(i int) string { return s.times[when(all[i])] }),
		table.Text("event", func(i int) string { return string(all[i].item.Kind) }),
		table.Int("community", func(i int) int { return all[i].item.ID }),
		table.Text("mode", func(i int) string { return modes[all[i].item.ID] }),
		table.Int("size", func(i int) int { return all[i].item.Size }),
		table.Int("size_before", func(i int) int { return all[i].item.Before }),
		table.Text("others", func(i int) string {
			var others []string
			for _, id := range all[i].item.Others {
				others = append(others, strconv.Itoa(id))
			}
			return strings.Join(others, " ")
		}),
		table.Text("noticed", func(i int) string { return s.times[all[i].step] }),
	}}
}

func (s evolutionSheets) alerts() table.Sheet {
	all := allDated(s.History, func(step *evolution.Step) []track.Alert { return step.Alerts })
	return table.Sheet{Rows: len(all), Columns: []table.Column{
		table.Text("time", func(i int) string { return s.times[all[i].step] }),
		table.Text("alert", func(i int) string { return string(all[i].item.Kind) }),
		table.Int("community", func(i int) int { return s.id(all[i].step, int32(all[i].item.Community)) }),
		table.Text("mode", func(i int) string { return s.ModeName(s.Steps[all[i].step].Communities[all[i].item.Community]) }),
		table.Float("value", func(i int) float64 { return all[i].item.Value }).Shortened(),
		table.Float("usual", func(i int) float64 { return all[i].item.Usual }).Shortened(),
		table.Text("reason", func(i int) string { return all[i].item.Reason }),
	}}
}

func (s evolutionSheets) sizes() table.Sheet {
	all := allDated(s.History, (*evolution.Step).Tracked)
	community := func(i int) *track.Community { return &s.Steps[all[i].step].Communities[all[i].item] }
	return table.Sheet{Rows: len(all), Columns: []table.Column{
		table.Text("time", func(i int) string { return s.times[all[i].step] }),
		table.Int("community", func(i int) int { return s.id(all[i].step, all[i].item) }),
		table.Text("mode", func(i int) string { return s.ModeName(*community(i)) }),
		table.Int("size", func(i int) int { return len(community(i).Members) }),
		table.Int("new", func(i int) int { return community(i).Fresh }),
		table.Int("known", func(i int) int { return community(i).Known }),
		table.Float("tightness", func(i int) float64 { return community(i).Tightness }).Shortened(),
	}}
}

func (s evolutionSheets) interactions() table.Sheet {
	all := slices.DeleteFunc(allDated(s.History, func(step *evolution.Step) []evolution.Interaction { return step.Interactions }), func(x dated[evolution.Interaction]) bool {
		return s.id(x.step, x.item.From) == table.Absent || s.id(x.step, x.item.To) == table.Absent
	})
	mode := func(name string, end int) table.Column {
		return table.Text(name, func(i int) string { return s.Modes[s.Relations[all[i].item.Relation][end]].Name })
	}
	return table.Sheet{Rows: len(all), Columns: []table.Column{
		table.Text("time", func(i int) string { return s.times[all[i].step] }),
		table.Int("relation", func(i int) int { return all[i].item.Relation + 1 }),
		mode("mode", 0), table.Int("community", func(i int) int { return s.id(all[i].step, all[i].item.From) }),
		mode("other_mode", 1), table.Int("other", func(i int) int { return s.id(all[i].step, all[i].item.To) }),
		table.Float("weight", func(i int) float64 { return all[i].item.Weight }),
		table.Float("share", func(i int) float64 { return all[i].item.Share }).Shortened(),
		table.Float("lift", func(i int) float64 { return all[i].item.Lift }).Shortened(),
	}}
}
