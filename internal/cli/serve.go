package cli

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/ringfinder/ringfinder/internal/server"
	"github.com/ringfinder/ringfinder/internal/store"
)

const tokenVariable = "RINGFINDER_TOKEN"

type serveFlags struct {
	server.Options
	listen, certificate, key string
	behindProxy, logReads    bool
	uploadMegabytes          int64
}

func serveCommand() *cobra.Command {
	f := &serveFlags{}
	command := &cobra.Command{
		Use:   "serve [RUN...]",
		Short: "Work the queue in a browser, and answer other systems over HTTP",
		Long: `Serves the workbench and a JSON API, which /openapi.json describes. A RUN is a
run folder or a folder of them; the newest is shown, and a new one is picked up
without a restart. Verdicts are kept in verdicts.db, in the run's folder.

Every request for data needs the token in ` + tokenVariable + `. If that is not set,
one is made up and printed.`,
		Example: `  ringfinder serve run
  ringfinder serve runs --listen 0.0.0.0:8443 --host fraud.example.com --tls-cert cert.pem --tls-key key.pem`,
	}
	flags := command.Flags()
	flags.StringVar(&f.listen, "listen", "127.0.0.1:8790", "`address` to listen on; port 0 takes any that is free")
	flags.StringSliceVar(&f.Hosts, "host", nil, "`names` by which it may be reached, besides localhost")
	flags.StringVar(&f.certificate, "tls-cert", "", "PEM `file` of a certificate, to serve HTTPS")
	flags.StringVar(&f.key, "tls-key", "", "PEM `file` of its key")
	flags.BoolVar(&f.behindProxy, "behind-proxy", false, "allow plain HTTP beyond loopback, since something else gives TLS")
	flags.StringVar(&f.Verdicts, "verdicts", "", "one `file` of verdicts for all runs, in place of each one's own")
	flags.StringVar(&f.Workspace, "workspace", "", "`folder` for uploads and the runs made of them (default: workspace in the first RUN, or else here)")
	flags.Int64Var(&f.uploadMegabytes, "max-upload", 1024, "most `megabytes` in one upload")
	flags.IntVar(&f.MaxJobs, "max-jobs", 1, "most jobs at one time")
	flags.IntVar(&f.Threads, "threads", 0, "most threads for a job; 0 is every core")
	flags.BoolVar(&f.logReads, "log-reads", false, "also log the requests that only read, and succeed")
	command.RunE = func(command *cobra.Command, runs []string) error {
		if err := f.run(command, runs); err != nil {
			return failure{err}
		}
		return nil
	}
	return command
}

func (f *serveFlags) prepare(runs []string) error {
	host, _, err := net.SplitHostPort(f.listen)
	switch {
	case err != nil:
		return usagef("--listen takes HOST:PORT, such as 127.0.0.1:8790, not %q", f.listen)
	case (f.certificate == "") != (f.key == ""):
		return usagef("give both --tls-cert and --tls-key")
	case f.uploadMegabytes < 1 || f.uploadMegabytes > 1<<30 || f.MaxJobs < 1 || f.Threads < 0:
		return usagef("--max-upload and --max-jobs must be 1 or more, and --threads 0 or more")
	}
	if f.AnyIP = host != "localhost" && !net.ParseIP(host).IsLoopback(); f.AnyIP && f.certificate == "" && !f.behindProxy {
		return usagef("beyond loopback, the token and the data would travel in the clear; give --tls-cert and --tls-key, or --behind-proxy")
	}
	f.Runs, f.MaxUpload, f.Hosts = runs, f.uploadMegabytes<<20, append(f.Hosts, host)
	f.Workspace = cmp.Or(f.Workspace, filepath.Join(cmp.Or(runs...), "workspace"))
	for _, dir := range runs {
		if _, err := store.OpenManifest(dir); err != nil && !server.HoldsRuns(dir) {
			return err
		}
	}
	if f.Verdicts != "" {
		return checkFolder(f.Verdicts)
	}
	return nil
}

func (f *serveFlags) run(command *cobra.Command, runs []string) (err error) {
	if err := f.prepare(runs); err != nil {
		return err
	}
	level := map[bool]slog.Level{true: slog.LevelDebug}[f.logReads]
	ctx, given := command.Context(), strings.TrimSpace(os.Getenv(tokenVariable))
	f.Token, f.Log = cmp.Or(given, rand.Text()), slog.New(slog.NewJSONHandler(command.ErrOrStderr(), &slog.HandlerOptions{Level: level}))
	web := &http.Server{ReadHeaderTimeout: 10 * time.Second, ReadTimeout: time.Minute, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 64 << 10,
		ErrorLog: slog.NewLogLogger(f.Log.Handler(), slog.LevelWarn)}
	address, serve := "http://", web.Serve
	if f.certificate != "" {
		pair, err := tls.LoadX509KeyPair(f.certificate, f.key)
		if err != nil {
			return fmt.Errorf("cannot use the certificate: %w", err)
		}
		web.TLSConfig = &tls.Config{Certificates: []tls.Certificate{pair}, MinVersion: tls.VersionTLS12}
		address, serve = "https://", func(l net.Listener) error { return web.ServeTLS(l, "", "") }
	}
	listener, err := net.Listen("tcp", f.listen)
	if err != nil {
		return fmt.Errorf("%w; choose another address with --listen", err)
	}
	defer listener.Close()
	handler, err := server.New(ctx, f.Options)
	if err != nil {
		return err
	}
	defer handler.Close()
	if web.Handler, address = handler, address+listener.Addr().String()+"/"; given == "" {
		fmt.Fprintf(command.OutOrStdout(), "Open %s#token=%s\nThe token is %[2]s; set %s to choose your own.\n", address, f.Token, tokenVariable)
	} else if fmt.Fprintf(command.OutOrStdout(), "Open %s\n", address); len(given) < 16 {
		f.Log.Warn("the token is short enough to guess; use 16 characters or more")
	}
	ended := make(chan error, 1)
	go func() { ended <- serve(listener) }()
	select {
	case err := <-ended:
		return err
	case <-ctx.Done():
	}
	f.Log.Info("stopping")
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), 10*time.Second)
	defer cancel()
	if err := web.Shutdown(grace); errors.Is(err, context.DeadlineExceeded) {
		return web.Close()
	}
	return nil
}
