package server

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/ringfinder/ringfinder/review"
	"github.com/ringfinder/ringfinder/table"
)

// mostDrawn is the most members in the graph of a ring.
const mostDrawn = 200

// RunInfo describes a run.
type RunInfo struct {
	Name    string    `json:"run"`
	Written time.Time `json:"written"`
}

// RunList is the runs, the newest first, and those made of uploads last.
type RunList struct {
	Runs []RunInfo `json:"runs"`
}

// QueuedRing is a ring and where it stands.
type QueuedRing struct {
	review.Ring
	Standing
}

// Member is an account in a ring, with any verdict of its own.
type Member struct {
	review.Listing
	Verdict string `json:"verdict,omitempty" enum:"confirm,dismiss"`
}

// RingDetail is a ring with its first members.
type RingDetail struct {
	QueuedRing
	Members  []Member       `json:"members" doc:"the first 2,000; /members pages through all"`
	Alerts   []review.Alert `json:"alerts"`
	Verdicts []Verdict      `json:"verdicts" doc:"on it, on rings that merged into it, and on its members and values; the latest 200"`
}

// MemberList is a page of members.
type MemberList struct {
	Members []Member `json:"members"`
	Paged
}

// FactList is a page of evidence.
type FactList struct {
	Facts []review.Fact `json:"facts"`
	Paged
}

// SourceRow is the cells of an input row that had a role.
type SourceRow struct {
	Cells []review.Cell `json:"cells"`
}

// AlertList is a page of alerts.
type AlertList struct {
	Alerts []review.Alert `json:"alerts"`
	Paged
}

// OfRing names a ring.
type OfRing struct {
	InRun
	Ring string `path:"ring"`
}

func (s *Server) ringOf(in OfRing) (run *served, place int, err error) {
	if run, err = s.runs.named(in.Run); err != nil {
		return nil, 0, err
	}
	place, listed := run.Place(in.Ring)
	if heir := run.heirOf(in.Ring); !listed && heir != in.Ring {
		err = huma.Error404NotFound("that ring has merged into " + heir)
	} else if !listed {
		err = huma.Error404NotFound("this run lists no such ring")
	}
	return run, place, err
}

// heirOf follows a ring through its merges.
func (run *served) heirOf(id string) string {
	for steps := 0; run.Ended[id] != "" && steps < len(run.Ended); steps++ {
		id = run.Ended[id]
	}
	return id
}

func (run *served) queued(place int) QueuedRing {
	return QueuedRing{run.Rings[place], run.standings().of[place]}
}

func (run *served) membersOf(place int, p Paging) MemberList {
	listed, paged := pageOf(run.Members(place), p)
	list, decided := MemberList{make([]Member, len(listed)), paged}, run.book.view().state().Accounts
	for i, l := range listed {
		list.Members[i] = Member{l, decided[run.Exact(l.Number())]}
	}
	return list
}

var errNoPages = huma.Error404NotFound("this run was written without the data for its pages; repeat it")

// ofRing declares an operation on a ring that takes nothing more.
func ofRing[Out any](s *Server, path, id, summary string, handle func(run *served, place int) (Out, error)) {
	get(s, "/api/rings/{ring}"+path, id, summary, func(_ context.Context, in *OfRing) (out Out, err error) {
		run, place, err := s.ringOf(*in)
		if err != nil {
			return out, err
		}
		return handle(run, place)
	})
}

type pageOfRing struct {
	OfRing
	Paging
}

func (s *Server) addRings() {
	get(s, "/api/runs", "list-runs", "List the runs", func(context.Context, *struct{}) (RunList, error) {
		list := RunList{[]RunInfo{}}
		for _, f := range s.runs.list() {
			list.Runs = append(list.Runs, RunInfo{f.name, f.written.UTC()})
		}
		return list, nil
	})
	get(s, "/api/overview", "get-overview", "What the workbench shows of a run; its form may change", func(_ context.Context, in *InRun) (json.RawMessage, error) {
		run, err := s.runs.named(in.Run)
		if err != nil {
			return nil, err
		} else if run.overview == nil {
			return nil, errNoPages
		}
		return run.overview, nil
	})
	get(s, "/api/rings", "list-rings", "Filter, search and sort the queue", s.listRings)
	get(s, "/api/alerts", "list-alerts", "The changes since the previous run that matter", func(_ context.Context, in *pageOfRun) (list AlertList, err error) {
		run, err := s.runs.named(in.Run)
		for place := 0; err == nil && place < len(run.Rings); place++ {
			list.Alerts = append(list.Alerts, run.Alerts(place)...)
		}
		list.Alerts, list.Paged = pageOf(list.Alerts, in.Paging)
		return list, err
	})
	ofRing(s, "", "get-ring", "A ring", func(run *served, place int) (RingDetail, error) {
		verdicts, _ := pageOf(run.verdictsOnRing(place), Paging{Limit: 200})
		return RingDetail{run.queued(place), run.membersOf(place, Paging{Limit: 2000}).Members, append([]review.Alert{}, run.Alerts(place)...), verdicts}, nil
	})
	ofRing(s, "/graph", "get-ring-graph", "A ring's members, the values that they share and who paid whom", func(run *served, place int) (*review.Neighbourhood, error) {
		return run.Inside(place, mostDrawn), nil
	})
	ofRing(s, "/page", "get-ring-page", "What the workbench draws of a ring; its form may change", func(run *served, place int) (json.RawMessage, error) {
		if run.overview == nil {
			return nil, errNoPages
		}
		return run.pages[place], nil
	})
	get(s, "/api/rings/{ring}/members", "list-members", "A ring's members, the oldest first", func(_ context.Context, in *pageOfRing) (MemberList, error) {
		run, place, err := s.ringOf(in.OfRing)
		if err != nil {
			return MemberList{}, err
		}
		return run.membersOf(place, in.Paging), nil
	})
	get(s, "/api/rings/{ring}/evidence", "list-evidence", "The facts about a ring, each with its input row", func(_ context.Context, in *pageOfRing) (list FactList, err error) {
		run, place, err := s.ringOf(in.OfRing)
		if err == nil {
			list.Facts, list.Paged = pageOf(run.Facts(place), in.Paging)
		}
		return list, err
	})
	get(s, "/api/rings/{ring}/evidence/{fact}/row", "get-source-row", "The input row that a fact cites, if its file is still as it was", s.sourceRow)
	huma.Register(s.api, huma.Operation{Method: http.MethodGet, Path: "/api/export", OperationID: "export", Summary: "A run or one ring as a file, with card numbers masked"}, s.export)
}

type ofFact struct {
	OfRing
	Fact int `path:"fact" minimum:"0" doc:"its place in the evidence, from 0"`
}

func (s *Server) sourceRow(ctx context.Context, in *ofFact) (row SourceRow, err error) {
	run, place, err := s.ringOf(in.OfRing)
	if err != nil {
		return row, err
	} else if in.Fact >= len(run.Facts(place)) {
		return row, huma.Error404NotFound("the ring has no such fact")
	}
	done, err := s.inTurn(ctx)
	if err != nil {
		return row, err
	}
	defer done()
	if row.Cells, err = run.Row(ctx, run.Facts(place)[in.Fact]); errors.Is(err, review.ErrNoSource) {
		err = huma.Error404NotFound(err.Error())
	}
	return row, err
}

type exportRequest struct {
	InRun
	Ring   string `query:"ring" doc:"by default all"`
	Format string `query:"format" enum:"csv,jsonl,parquet,xlsx,graphml,gexf" default:"csv"`
	Table  string `query:"table" enum:"rings,members,victims,leads,evidence,alerts" default:"members" doc:"for a format that holds one"`
}

// download is a file. Its name never holds a user's text.
type download struct {
	Type        string `header:"Content-Type"`
	Disposition string `header:"Content-Disposition"`
	Body        []byte
}

func newDownload(name string, content []byte) *download {
	return &download{"application/octet-stream", `attachment; filename="` + name + `"`, content}
}

func (s *Server) export(ctx context.Context, in *exportRequest) (*download, error) {
	run, err := s.runs.named(in.Run)
	if in.Ring != "" {
		run, _, err = s.ringOf(OfRing{in.InRun, in.Ring})
	}
	if err != nil {
		return nil, err
	}
	done, err := s.inTurn(ctx)
	if err != nil {
		return nil, err
	}
	defer done()
	var file bytes.Buffer
	if err := writeExport(ctx, &file, run.dir, in); err != nil {
		s.Log.Error("export failed", "error", err)
		return nil, huma.Error422UnprocessableEntity("that cannot be exported in this format; try csv, or one ring")
	}
	return newDownload("rings."+in.Format, file.Bytes()), nil
}

func writeExport(ctx context.Context, file *bytes.Buffer, dir string, in *exportRequest) error {
	options, names := review.ExportOptions{Ring: in.Ring, ForPeople: true}, []string{in.Table}
	switch in.Format {
	case "graphml", "gexf":
		g, err := review.Graph(ctx, dir, options)
		if err != nil {
			return err
		}
		return g.Write(ctx, file, in.Format)
	case "xlsx":
		names = review.TableNames()
	}
	sheets, err := review.Tables(ctx, dir, options, names...)
	if err != nil {
		return err
	} else if in.Format == "xlsx" {
		return table.WriteWorkbook(ctx, file, sheets...)
	}
	_, err = sheets[0].Write(ctx, file, in.Format)
	return err
}
