package server

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/ringfinder/ringfinder"
)

// Of the jobs that have ended, so many are remembered, with their results.
const mostJobs = 20

// Job is a search or a detection that runs on after its request.
type Job struct {
	ID      string    `json:"job"`
	Kind    string    `json:"kind" enum:"find,detect"`
	State   string    `json:"state" enum:"running,done,failed,cancelled"`
	Stage   string    `json:"stage,omitempty"`
	Done    int64     `json:"done,omitempty" doc:"of the stage"`
	Total   int64     `json:"total,omitempty" doc:"absent if it is not known"`
	Error   string    `json:"error,omitempty"`
	Run     string    `json:"run,omitempty" doc:"what a find made"`
	Started time.Time `json:"started"`
	Notes   []string  `json:"notes,omitempty"`
}

const running = "running"

// outcome is what a job leaves.
type outcome struct {
	run    string
	result []byte
	format string // of the result
	notes  []string
}

type job struct {
	Job
	outcome
	cancel context.CancelFunc
}

type jobs struct {
	most, threads int
	log           *slog.Logger
	working       sync.WaitGroup
	sync.Mutex
	all []*job // the oldest first
}

func newJobs(o Options) *jobs { return &jobs{most: o.MaxJobs, threads: o.Threads, log: o.Log} }

func (js *jobs) running() (n int) {
	for _, j := range js.list() {
		if j.State == running {
			n++
		}
	}
	return n
}

// list is the latest first.
func (js *jobs) list() []Job {
	js.Lock()
	defer js.Unlock()
	list := []Job{}
	for _, j := range slices.Backward(js.all) {
		list = append(list, j.Job)
	}
	return list
}

// start runs do, unless too many jobs are under way.
func (js *jobs) start(kind string, do func(context.Context) (outcome, error)) (Job, error) {
	js.Lock()
	defer js.Unlock()
	ended := func(j *job) bool { return j.State != running }
	if len(slices.DeleteFunc(slices.Clone(js.all), ended)) >= js.most {
		return Job{}, huma.Error429TooManyRequests(fmt.Sprintf("the server runs %d at a time, which its --max-jobs sets; wait, or cancel one", js.most))
	} else if len(js.all) >= mostJobs+js.most {
		oldest := slices.IndexFunc(js.all, ended)
		js.all = slices.Delete(js.all, oldest, oldest+1)
	}
	ctx, cancel := context.WithCancel(context.Background())
	j := &job{Job: Job{ID: newID(), Kind: kind, State: running, Started: time.Now().UTC()}, cancel: cancel}
	js.all = append(js.all, j)
	js.working.Go(func() {
		defer cancel()
		left, err := do(ringfinder.WithProgress(ringfinder.WithThreads(ctx, js.threads), func(stage string, done, total int64) {
			js.Lock()
			defer js.Unlock()
			j.Stage, j.Done, j.Total = stage, done, total
		}))
		js.Lock()
		defer js.Unlock()
		switch j.Stage, j.Done, j.Total = "", 0, 0; {
		case err == nil:
			j.State, j.Run, j.Notes, j.outcome = "done", left.run, left.notes, left
		case errors.Is(ctx.Err(), context.Canceled):
			j.State = "cancelled"
		default:
			j.State, j.Error = "failed", err.Error()
		}
		js.log.Info("job ended", "job", j.ID, "kind", kind, "state", j.State, "seconds", time.Since(j.Started).Seconds())
	})
	return j.Job, nil
}

// get returns a copy.
func (js *jobs) get(id string) (job, error) {
	js.Lock()
	defer js.Unlock()
	if at := slices.IndexFunc(js.all, func(j *job) bool { return j.ID == id }); at >= 0 {
		return *js.all[at], nil
	}
	return job{}, huma.Error404NotFound("there is no such job; the server forgets them when it stops")
}

func (js *jobs) close() {
	js.Lock()
	for _, j := range js.all {
		j.cancel()
	}
	js.Unlock()
	js.working.Wait()
}
