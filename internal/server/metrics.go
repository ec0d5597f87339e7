package server

import (
	"cmp"
	"log/slog"
	"net/http"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

type metrics struct {
	registry *prometheus.Registry
	requests *prometheus.HistogramVec
}

func newMetrics(s *Server) *metrics {
	m := &metrics{prometheus.NewRegistry(), prometheus.NewHistogramVec(prometheus.HistogramOpts{Name: "ringfinder_http_request_duration_seconds",
		Help: "How long requests took.", Buckets: prometheus.ExponentialBuckets(0.0001, 4, 9)}, []string{"route", "code"})}
	gauge := func(name, help string, value func() float64) prometheus.Collector {
		return prometheus.NewGaugeFunc(prometheus.GaugeOpts{Name: "ringfinder_" + name, Help: help}, value)
	}
	ofNewest := func(value func(*served) int) func() float64 {
		return func() float64 {
			if run, err := s.runs.named(""); err == nil {
				return float64(value(run))
			}
			return 0
		}
	}
	m.registry.MustRegister(m.requests, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}),
		gauge("runs", "Runs being served.", func() float64 { return float64(len(s.runs.list())) }),
		gauge("jobs_running", "Jobs under way.", func() float64 { return float64(s.jobs.running()) }),
		gauge("rings", "Rings of the newest run.", ofNewest(func(run *served) int { return len(run.Rings) })),
		gauge("verdicts", "Verdicts on the newest run.", ofNewest(func(run *served) int { return len(run.book.view().log) })),
		gauge("run_written_timestamp_seconds", "When the newest run was written.", ofNewest(func(run *served) int { return int(run.written.Unix()) })))
	return m
}

func (m *metrics) handler() http.Handler {
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{})
}

type statusWriter struct {
	http.ResponseWriter
	status int
}

func (w *statusWriter) WriteHeader(status int) {
	w.status = status
	w.ResponseWriter.WriteHeader(status)
}

func (w *statusWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }

// observed logs and times each request by its route. The path and the query may hold accounts and card numbers, and are left out.
func (s *Server) observed(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		start, own := time.Now(), &statusWriter{w, http.StatusOK}
		next.ServeHTTP(own, r)
		route, seconds := cmp.Or(r.Pattern, "none"), time.Since(start).Seconds()
		s.requests.WithLabelValues(route, strconv.Itoa(own.status)).Observe(seconds)
		level := slog.LevelInfo
		if r.Method == http.MethodGet && own.status < 400 {
			level = slog.LevelDebug
		}
		s.Log.LogAttrs(r.Context(), level, "request", slog.String("route", route), slog.Int("status", own.status), slog.Float64("seconds", seconds), slog.String("from", r.RemoteAddr))
	})
}
