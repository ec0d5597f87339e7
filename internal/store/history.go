package store

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/ringfinder/ringfinder/ring"
	"github.com/ringfinder/ringfinder/table"
)

// WriteHistory writes what the next run needs of this one.
func WriteHistory(w io.Writer, h ring.History) error { return json.NewEncoder(w).Encode(h) }

// History reads what the run handed on.
func (r *Run) History(ctx context.Context) (h ring.History, err error) {
	path := filepath.Join(r.Dir, HistoryFile)
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) && r.Manifest.Counts.Runs == 0 { // format 1 does not require it
		return r.firstHistory(ctx)
	} else if err != nil {
		return h, err
	}
	if json.Unmarshal(text, &h) != nil || h.Runs != r.Manifest.Counts.Runs || slices.ContainsFunc(h.Rings, func(t ring.Tracked) bool {
		return t.ID == "" || len(t.Members) == 0 || len(t.Past) == 0 || len(t.Sizes) != len(t.Tightnesses)
	}) {
		return h, &table.Error{File: path, Problem: "is damaged", Fix: "copy the run folder again"}
	}
	return h, nil
}

// firstHistory takes the run as the first there was.
func (r *Run) firstHistory(ctx context.Context) (ring.History, error) {
	h := ring.History{Runs: 1}
	rings, err := r.Table(ctx, RingsFile)
	if err != nil {
		return h, err
	}
	rows, err := r.Rows(ctx, MembersFile, "ring", "account")
	members := map[string][]string{}
	for _, row := range rows {
		members[row.Cells[0]] = append(members[row.Cells[0]], row.Cells[1])
	}
	for i := range rings.Rows {
		t := ring.Tracked{ID: rings.Cell("ring")(i), Tightnesses: []float64{0}}
		t.Members = members[t.ID]
		t.Known, _ = strconv.Atoi(rings.Cell("known")(i))
		score, _ := strconv.ParseFloat(rings.Cell("score")(i), 64)
		t.Sizes, t.Past = []float64{float64(len(t.Members))}, []ring.Sighting{{Run: 1, Rank: i + 1, Score: score, Grade: rings.Cell("grade")(i), Size: len(t.Members), Status: ring.New}}
		h.Rings = append(h.Rings, t)
	}
	return h, err
}

func alertsSheet(q *ring.Queue) table.Sheet {
	return table.Sheet{Rows: len(q.Alerts), Columns: []table.Column{
		table.Text("ring", func(i int) string { return q.Rings[q.Alerts[i].Rank-1].ID }),
		table.Int("rank", func(i int) int { return q.Alerts[i].Rank }),
		table.Text("alert", func(i int) string { return q.Alerts[i].Kind }),
		table.Float("value", func(i int) float64 { return q.Alerts[i].Value }).Shortened(),
		table.Float("usual", func(i int) float64 { return q.Alerts[i].Usual }).Shortened(),
		table.Text("reason", func(i int) string { return q.Alerts[i].Reason }),
	}}
}
