package server

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/ringfinder/ringfinder"
	"github.com/ringfinder/ringfinder/graphio"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/link"
	"github.com/ringfinder/ringfinder/method"
)

// FindRequest asks for a search of uploaded tables.
type FindRequest struct {
	Upload string `json:"upload"`
	Tables
	Previous string   `json:"previous,omitempty" doc:"a run whose ids the rings keep, and whose verdicts are heeded"`
	AsOf     string   `json:"as_of,omitempty"`
	Only     []string `json:"only,omitempty" doc:"clues"`
	ByMoney  bool     `json:"by_money,omitempty"`
}

// DetectRequest asks for the communities of an uploaded graph, features or both.
type DetectRequest struct {
	Upload   string   `json:"upload"`
	Graph    string   `json:"graph,omitempty" doc:"a file of the upload"`
	Features []string `json:"features,omitempty" maxItems:"64" doc:"likewise"`
	Method   string   `json:"method,omitempty" default:"auto" doc:"with any options, as in leiden:resolution=2"`
	K        int      `json:"k,omitempty" minimum:"0"`
	Overlap  bool     `json:"overlap,omitempty" doc:"for auto"`
	Directed bool     `json:"directed,omitempty"`
	Seed     uint64   `json:"seed,omitempty" default:"1"`
	Format   string   `json:"format,omitempty" enum:"csv,jsonl,parquet" default:"csv" doc:"of the result, which is node,community"`
}

// JobList is the jobs, the latest first.
type JobList struct {
	Jobs []Job `json:"jobs"`
}

type ofJob struct {
	Job string `path:"job"`
}

func (s *Server) addJobs() {
	route(s, http.MethodPost, "/api/jobs/find", "start-find", "Search uploaded tables for rings", http.StatusAccepted, s.startFind)
	route(s, http.MethodPost, "/api/jobs/detect", "start-detect", "Find the communities of an uploaded graph", http.StatusAccepted, s.startDetect)
	get(s, "/api/jobs", "list-jobs", "The latest jobs", func(context.Context, *struct{}) (JobList, error) { return JobList{s.jobs.list()}, nil })
	get(s, "/api/jobs/{job}", "get-job", "How far a job is", func(_ context.Context, in *ofJob) (Job, error) {
		j, err := s.jobs.get(in.Job)
		return j.Job, err
	})
	route(s, http.MethodDelete, "/api/jobs/{job}", "cancel-job", "Cancel a job; it leaves nothing", http.StatusAccepted, func(_ context.Context, in *ofJob) (Job, error) {
		j, err := s.jobs.get(in.Job)
		if err == nil {
			j.cancel()
		}
		return j.Job, err
	})
	huma.Register(s.api, huma.Operation{Method: http.MethodGet, Path: "/api/jobs/{job}/result", OperationID: "get-result", Summary: "What a detect job found"},
		func(_ context.Context, in *ofJob) (*download, error) {
			j, err := s.jobs.get(in.Job)
			if err == nil && j.result == nil {
				err = huma.Error409Conflict("only a detect job that is done has a result")
			}
			return newDownload("communities."+j.format, j.result), err
		})
}

// startOn holds the upload while the job runs. prepare checks the request, and returns the work.
func (s *Server) startOn(id, kind string, prepare func(*upload) (func(context.Context) (outcome, error), error)) (j Job, err error) {
	own, err := s.uploads.use(id)
	if err != nil {
		return j, err
	}
	do, err := prepare(own)
	if err == nil {
		j, err = s.jobs.start(kind, func(ctx context.Context) (outcome, error) {
			left, err := s.surviving(ctx, do)
			if s.uploads.done(own, left.run != ""); err != nil {
				err = errors.New(own.tell(err.Error()))
			}
			for i, note := range left.notes {
				left.notes[i] = own.tell(note)
			}
			return left, err
		})
	}
	if err != nil {
		s.uploads.done(own, false)
	}
	return j, err
}

// surviving keeps a job that panics from taking the server with it, as net/http does for a request.
func (s *Server) surviving(ctx context.Context, do func(context.Context) (outcome, error)) (left outcome, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			s.Log.Error("job failed", "panic", cause, "stack", string(debug.Stack()))
			err = errors.New("the server could not do that; its log says why")
		}
	}()
	return do(ctx)
}

func (s *Server) startFind(_ context.Context, in *struct{ Body FindRequest }) (Job, error) {
	return s.startOn(in.Body.Upload, "find", func(own *upload) (_ func(context.Context) (outcome, error), err error) {
		options := ringfinder.FindOptions{AsOf: in.Body.AsOf, ByMoney: in.Body.ByMoney, Seed: 1}
		if options.Tables, err = own.sources(in.Body.Tables.Tables); err != nil {
			return nil, err
		} else if options.Only, err = link.ParseClues(in.Body.Only...); err != nil {
			return nil, huma.Error422UnprocessableEntity(err.Error())
		}
		if options.Verdicts = s.Verdicts; in.Body.Previous != "" {
			previous, err := s.runs.named(in.Body.Previous)
			if err != nil {
				return nil, err
			}
			options.Previous, options.Verdicts = previous.dir, previous.book.path
		}
		return func(ctx context.Context) (outcome, error) { return s.find(ctx, options) }, nil
	})
}

func (s *Server) find(ctx context.Context, options ringfinder.FindOptions) (left outcome, err error) {
	if _, err := os.Stat(options.Verdicts); err != nil { // nobody has made any
		options.Verdicts = ""
	}
	found, err := ringfinder.Find(ctx, options)
	if err != nil {
		return left, err
	}
	name := time.Now().UTC().Format("2006-01-02-150405-") + newID()[:4]
	if err := os.MkdirAll(s.runs.madeRuns(), 0o700); err != nil {
		return left, err
	} else if _, err := found.Save(ctx, filepath.Join(s.runs.madeRuns(), name), ringfinder.SaveOptions{}); err != nil {
		return left, err
	}
	s.runs.refresh(context.WithoutCancel(ctx), false) // so that it is there when the job is seen to be done
	return outcome{run: name, notes: found.Warnings}, nil
}

func (s *Server) startDetect(_ context.Context, in *struct{ Body DetectRequest }) (Job, error) {
	request := in.Body
	return s.startOn(request.Upload, "detect", func(own *upload) (_ func(context.Context) (outcome, error), err error) {
		if request.Graph == "" && len(request.Features) == 0 {
			request.Graph = own.Files[0].Name
		}
		if _, err := ringfinder.NewMethod(request.Method); err != nil && !strings.HasPrefix(request.Method, "auto:") {
			return nil, huma.Error422UnprocessableEntity(err.Error())
		} else if request.Graph != "" {
			request.Graph, err = own.path(request.Graph)
			if err != nil {
				return nil, err
			}
		}
		for i, name := range request.Features {
			if request.Features[i], err = own.path(name); err != nil {
				return nil, err
			}
		}
		return func(ctx context.Context) (outcome, error) {
			return work.WithinMemory(ctx, "give it more memory, or a smaller graph", request.detect)
		}, nil
	})
}

// detect takes a request whose names have become paths.
func (d DetectRequest) detect(ctx context.Context) (left outcome, err error) {
	in := method.Input{K: d.K, Seed: d.Seed}
	for _, path := range d.Features {
		t, err := graphio.ReadFeatures(ctx, path, graphio.FeatureOptions{})
		if err != nil {
			return left, err
		}
		in.Features, left.notes = append(in.Features, t), append(left.notes, t.Notes...)
	}
	if d.Graph != "" {
		network, err := graphio.Read(ctx, d.Graph, graphio.Options{Directed: d.Directed})
		if err != nil {
			return left, err
		} else if err := network.AddNodes(ctx, in.IDs()); err != nil {
			return left, err
		} else if in.Graph, err = network.Graph(ctx); err != nil {
			return left, err
		}
		left.notes = append(left.notes, network.Notes...)
	}
	m, _, err := ringfinder.Choose(d.Method, in, d.Overlap)
	if err != nil {
		return left, err
	}
	result, err := ringfinder.Detect(ctx, m, in)
	if err != nil {
		return left, err
	}
	var file bytes.Buffer
	_, err = graphio.CoverSheet(in.IDs(), result.Communities(), nil).Write(ctx, &file, d.Format)
	return outcome{result: append([]byte{}, file.Bytes()...), format: d.Format, notes: append(left.notes, result.Warnings...)}, err
}
