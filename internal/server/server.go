// Package server is the workbench and its HTTP API.
//
// Every request but for the page itself and /healthz needs the token. A request names runs and uploads only by the names that the
// server gave them, never by a path.
package server

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/ringfinder/ringfinder"
	"github.com/ringfinder/ringfinder/table"
	"github.com/ringfinder/ringfinder/verdict"
)

// Options steer a Server.
type Options struct {
	Runs      []string // run folders, or folders of them
	Workspace string   // where uploads and the runs made from them go; it is made when first needed
	Verdicts  string   // "", or one file for all runs
	Token     string
	Hosts     []string // the names that it answers to, besides those of loopback
	AnyIP     bool     // it also answers to any IP address, since it listens beyond loopback
	MaxUpload int64    // bytes in one upload
	MaxJobs   int      // at one time
	Threads   int      // for each job; 0 is every core
	Log       *slog.Logger
}

// Server is an http.Handler.
type Server struct {
	Options
	http.Handler
	*metrics
	api     huma.API
	runs    *catalogue
	uploads *uploads
	jobs    *jobs
	slow    chan struct{} // a place for each request that reads whole files

	stop     context.CancelFunc
	watching sync.WaitGroup
}

const pollEvery = 500 * time.Millisecond

// New reads the runs, and watches them for changes until Close.
func New(ctx context.Context, options Options) (*Server, error) {
	if options.Token == "" {
		return nil, errors.New("the server needs a token")
	}
	if options.Verdicts != "" { // made at once, so that `find --verdicts` can name it before the first verdict
		file, err := verdict.Open(ctx, options.Verdicts, true)
		if err != nil {
			return nil, err
		}
		file.Close()
	}
	s := &Server{Options: options, runs: newCatalogue(options), uploads: newUploads(options), jobs: newJobs(options), slow: make(chan struct{}, 2)}
	if err := s.runs.refresh(ctx, true); err != nil {
		s.runs.close()
		return nil, err
	}
	s.metrics = newMetrics(s)
	mux, config := http.NewServeMux(), huma.DefaultConfig("ringfinder", ringfinder.Version)
	config.DocsPath, config.SchemasPath, config.CreateHooks = "", "", nil // its page of docs loads a script from elsewhere
	config.Transformers = []huma.Transformer{withoutEchoes}
	config.RejectUnknownQueryParameters = true
	config.Components.SecuritySchemes = map[string]*huma.SecurityScheme{"token": {Type: "http", Scheme: "bearer"}}
	config.Security = []map[string][]string{{"token": {}}}
	s.api = humago.New(mux, config)
	s.addRings()
	s.addAccounts()
	s.addVerdicts()
	s.addUploads()
	s.addJobs()
	addPage(mux)
	mux.Handle("GET /metrics", s.metrics.handler())
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		w.Write([]byte(`{"status":"ok"}` + "\n"))
	})
	s.describe("/metrics", "get-metrics", "Metrics for Prometheus", nil)
	s.describe("/healthz", "get-health", "Whether the server is up; it needs no token", []map[string][]string{{}})
	s.Handler = s.observed(s.guarded(documentsInTurn(mux)))
	ctx, s.stop = context.WithCancel(context.WithoutCancel(ctx))
	s.watching.Go(func() {
		for tick := time.Tick(pollEvery); ; {
			select {
			case <-ctx.Done():
				return
			case <-tick:
				s.runs.refresh(ctx, false) // it logs what fails, and keeps what it had
				s.uploads.expire()
			}
		}
	})
	return s, nil
}

// Close cancels the jobs and waits for them. Call it when no request is left.
func (s *Server) Close() {
	s.stop()
	s.watching.Wait()
	s.jobs.close()
	s.runs.close()
	s.uploads.close()
}

// documentsInTurn serves the OpenAPI documents one at a time, since the library fills its cache of them without a lock.
func documentsInTurn(next http.Handler) http.Handler {
	var turn sync.Mutex
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.URL.Path, "/openapi") {
			turn.Lock()
			defer turn.Unlock()
		}
		next.ServeHTTP(w, r)
	})
}

// describe adds to the OpenAPI document a route that is served without the library.
func (s *Server) describe(path, id, summary string, security []map[string][]string) {
	s.api.OpenAPI().AddOperation(&huma.Operation{Method: http.MethodGet, Path: path, OperationID: id, Summary: summary, Security: security,
		Responses: map[string]*huma.Response{"200": {Description: "OK"}}})
}

// withoutEchoes keeps a refusal from repeating the request, which may hold a card number, into the caller's logs.
func withoutEchoes(_ huma.Context, _ string, body any) (any, error) {
	problem, is := body.(*huma.ErrorModel)
	if !is {
		return body, nil
	}
	told := *problem // some are shared between requests
	told.Detail, told.Errors = table.MaskCards(problem.Detail), nil
	for _, e := range problem.Errors {
		told.Errors = append(told.Errors, &huma.ErrorDetail{Message: table.MaskCards(e.Message), Location: table.MaskCards(e.Location)})
	}
	return &told, nil
}

// reply is the body of a response.
type reply[T any] struct{ Body T }

// route declares an operation whose response is JSON.
func route[In, Out any](s *Server, method, path, id, summary string, status int, handle func(context.Context, *In) (Out, error)) {
	huma.Register(s.api, huma.Operation{Method: method, Path: path, OperationID: id, Summary: summary, DefaultStatus: status},
		func(ctx context.Context, in *In) (*reply[Out], error) {
			out, err := handle(ctx, in)
			if _, meant := errors.AsType[huma.StatusError](err); err != nil && !meant {
				s.Log.Error("request failed", "operation", id, "error", err)
				err = huma.Error500InternalServerError("the server could not do that; its log says why")
			}
			return &reply[Out]{out}, err
		})
}

func get[In, Out any](s *Server, path, id, summary string, handle func(context.Context, *In) (Out, error)) {
	route(s, http.MethodGet, path, id, summary, http.StatusOK, handle)
}

// InRun picks the run that a request is about.
type InRun struct {
	Run string `query:"run" doc:"a name from /api/runs; by default the first: the newest, but never one made of an upload if there is another"`
}

// Paging picks a part of a list.
type Paging struct {
	Offset int `query:"offset" minimum:"0"`
	Limit  int `query:"limit" minimum:"1" maximum:"2000" default:"100"`
}

// Paged says which part of a list a response has.
type Paged struct {
	Total int  `json:"total"`
	Next  *int `json:"next_offset,omitempty" doc:"absent on the last page"`
}

// pageOf is never nil, so that JSON has a list.
func pageOf[T any](all []T, p Paging) ([]T, Paged) {
	first := min(p.Offset, len(all))
	end, paged := min(first+p.Limit, len(all)), Paged{Total: len(all)}
	if end < len(all) {
		paged.Next = &end
	}
	return append([]T{}, all[first:end]...), paged
}

// inTurn lets only a few slow requests run at once.
func (s *Server) inTurn(ctx context.Context) (done func(), err error) {
	select {
	case s.slow <- struct{}{}:
		return func() { <-s.slow }, nil
	case <-ctx.Done():
		return nil, huma.Error503ServiceUnavailable("the request was given up")
	}
}
