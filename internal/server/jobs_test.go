package server

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/ringfinder/ringfinder"
	"github.com/ringfinder/ringfinder/event"
	"github.com/ringfinder/ringfinder/internal/testkit"
)

func TestAnUploadBecomesARun(t *testing.T) {
	s := newSite(t, "")
	up := s.upload("signups.csv", signups(9))
	guessed := ask[Guess](s, "POST /api/uploads/"+up.ID+"/roles", "{}").Tables[0]
	same(t, "roles", guessed.Roles, event.Roles{Account: "user_id", Link: event.Names{"device_id", "card_number", "phone", "email"}, Created: "signup_time"})
	same(t, "sample", []int{len(guessed.Sample), len(guessed.Columns)}, []int{3, 6})
	request := func(link string) string {
		guessed.Roles.Link = event.Names{link}
		return asJSON(FindRequest{Upload: up.ID, Tables: Tables{[]TableRequest{{Name: "signups.csv", Roles: guessed.Roles}}}})
	}
	failed := s.finish("find", request("no_such_column"))
	testkit.Contains(t, failed.State+" "+failed.Error, "failed signups.csv", "no_such_column")
	done := s.finish("find", request("device_id"))
	same(t, "the newest run", ask[RunList](s, "GET /api/runs", "").Runs[0].Name, done.Run)
	same(t, "only the column that was chosen links", s.sizes(""), []int{9})
	s.wants(409, "GET /api/jobs/"+done.ID+"/result", "")
	s.wants(404, "POST /api/jobs/find", request("device_id"))

	first := s.ringWith("a0").ID
	s.decide(Decision{Decision: "dismiss", Ring: first})
	s.restart()
	s.wants(200, "GET /api/rings/"+first+"/evidence/0/row", "")
	s.finish("find", asJSON(FindRequest{Upload: s.upload("signups.csv", signups(10)).ID, Previous: done.Run}))
	next := s.ringWith("a9")
	same(t, "the ring in the next run", []string{next.ID, next.Status, next.Verdict}, []string{first, "grown", "dismissed"})
	if s.wants(200, "GET /api/overview", ""); strings.Contains(s.said.String(), s.root) {
		t.Error("a path of the server was let out")
	}
}

func TestAnUploadDoesNotReplaceTheRunThatOthersAsk(t *testing.T) {
	s := newSite(t, signups(9))
	before := s.sizes("")
	trial := s.finish("find", asJSON(FindRequest{Upload: s.upload("signups.csv", signups(20)).ID}))
	same(t, "by default", s.sizes(""), before)
	same(t, "by name", s.sizes("run=" + trial.Run)[0], 20)
}

func TestFilesThatAreNoTablesFailOnlyTheirJob(t *testing.T) {
	s := newSite(t, "")
	for name, content := range map[string]string{"empty.csv": "", "header.csv": "user_id,device_id\n", "noise.csv": "\x00\xff\x01", "book.xlsx": "PK\x03\x04", "cut.parquet": "PAR1",
		"shop.db": "SQLite format 3\x00", "short.jsonl": `{"a":`, "graph.graphml": "<graphml>"} {
		up := s.upload(name, content)
		s.wants(200, "POST /api/uploads/"+up.ID+"/roles", "{}")
		for _, kind := range []string{"detect", "find"} {
			if j := s.finish(kind, `{"upload":"`+up.ID+`"}`); name != "header.csv" && !strings.Contains(j.Error, name) {
				t.Errorf("%s of %s: %+v", kind, name, j)
			}
		}
	}
	if at := strings.Index(s.said.String(), s.root); at >= 0 {
		t.Errorf("a path of the server was let out: %.200s", s.said.String()[at:])
	}
	j := testkit.Must(s.startOn(s.upload("a.csv", "").ID, "find", func(*upload) (func(context.Context) (outcome, error), error) {
		return func(context.Context) (outcome, error) { panic("a bug") }, nil
	}))
	same(t, "a job that panics", s.await(j).State, "failed")
}

func TestDetectJobs(t *testing.T) {
	s := newSite(t, "")
	up := s.upload("edges.csv", "source,target\n=a,b\nb,c\nc,=a\nx,y\ny,z\nz,x\nc,x\n", "features.csv", "node,f,g\n=a,0,0.1\nb,0.1,0\nc,0,0\nx,9,9.1\ny,9.1,9\nz,9,9\n")
	for _, more := range []string{``, `,"features":[]`, `,"graph":"edges.csv","method":"leiden:resolution=1"`, `,"features":["features.csv"],"method":"kmeans","k":2`} {
		j := s.finish("detect", `{"upload":"`+up.ID+`"`+more+`}`)
		w := s.send("GET /api/jobs/"+j.ID+"/result", "")
		same(t, more, j.Error+w.Body.String(), "node,community\nb,0\nc,0\nx,1\ny,1\nz,1\n'=a,0\n")
		testkit.Contains(t, w.Header().Get("Content-Disposition"), "communities.csv")
	}
	s.wants(422, "POST /api/jobs/detect", `{"upload":"`+up.ID+`","method":"magic"}`)
	same(t, "too many communities", s.finish("detect", `{"upload":"`+up.ID+`","method":"spectral","k":99}`).State, "failed")
	for range mostJobs {
		s.finish("detect", `{"upload":"`+up.ID+`"}`)
	}
	same(t, "jobs remembered", len(ask[JobList](s, "GET /api/jobs", "").Jobs), mostJobs+1)
}

func TestJobsAreLimitedAndACancelledOneLeavesNothing(t *testing.T) {
	s := newSite(t, "")
	up := s.upload("signups.csv", signups(9))
	options := ringfinder.FindOptions{Tables: []event.Source{{Path: filepath.Join(s.Workspace, "uploads", up.ID, "signups.csv")}}}
	for _, writing := range []bool{false, true} {
		held := make(chan bool, 1)
		j := testkit.Must(s.jobs.start("find", func(ctx context.Context) (outcome, error) {
			return s.find(ringfinder.WithProgress(ctx, func(stage string, _, _ int64) {
				if writing == (stage == "writing the run") {
					select {
					case held <- true:
					default:
					}
					<-ctx.Done()
				}
			}), options)
		}))
		<-held
		s.wants(429, "POST /api/jobs/find", `{"upload":"`+up.ID+`"}`)
		s.wants(202, "DELETE /api/jobs/"+j.ID, "")
		same(t, "state", s.await(j).State, "cancelled")
		same(t, "runs", namesIn(s.Workspace, "runs"), nil)
	}
	s.wants(404, "DELETE /api/jobs/none", "")
	s.restart()
	same(t, "uploads after a stop", namesIn(s.Workspace, "uploads"), nil)
}

func TestUploadsAreLimited(t *testing.T) {
	s := newSite(t, "", func(o *Options) { o.MaxUpload = 20_000 })
	large, kind := form("a.csv", strings.Repeat("x", 20_000))
	s.wants(413, "POST /api/uploads", large, "Content-Type", kind)
	s.wants(413, "POST /api/uploads", large, "Content-Type", kind, "Transfer-Encoding", "chunked")
	s.wants(400, "POST /api/uploads", large[:500], "Content-Type", kind)
	s.wants(400, "POST /api/uploads", "{}")
	for _, files := range [][]string{nil, strings.Fields(strings.Repeat("a.csv x ", mostFiles+1))} {
		body, kind := form(files...)
		s.wants(400, "POST /api/uploads", body, "Content-Type", kind)
	}
	s.wants(413, "POST /api/check", strings.Repeat(" ", 2<<20))
	same(t, "left by those", namesIn(s.Workspace, "uploads"), nil)
	s.upload(strings.Repeat("𠀀", 80), "", strings.Repeat("𠀀", 80), "")

	oldest := s.upload("a.csv", "x")
	for range mostUploads {
		s.upload("a.csv", "x")
	}
	s.wants(404, "POST /api/uploads/"+oldest.ID+"/roles", "{}")
	same(t, "uploads and their marks", len(namesIn(s.Workspace, "uploads")), 2*mostUploads)

	// A server that was killed has forgotten its uploads.
	long := time.Now().Add(-uploadLife)
	for _, mark := range testkit.Must(filepath.Glob(filepath.Join(s.Workspace, "uploads", "*"+waitingMark)))[1:] {
		os.Chtimes(mark, long, long)
	}
	newUploads(s.Options).expire()
	same(t, "only the recent one is left", len(namesIn(s.Workspace, "uploads")), 2)
}
