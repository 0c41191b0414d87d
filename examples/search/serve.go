package main

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/lohisoft/lohibot/crawler/index/web"
	"github.com/lohisoft/lohibot/examples/internal/monitor"
)

// addresses are where the public and the operator are served. Without -metrics, private is nil.
type addresses struct{ public, private net.Listener }

func listen(o options) (a addresses, err error) {
	if a.public, err = net.Listen("tcp", o.listen); err != nil || o.metrics == "" {
		return a, err
	}
	if a.private, err = net.Listen("tcp", o.metrics); err != nil {
		a.close()
		return a, fmt.Errorf("-metrics: %w", err)
	}
	return a, nil
}

func (a addresses) close() {
	a.public.Close()
	if a.private != nil {
		a.private.Close()
	}
}

// noSite is what a health check asks about, so that it costs little.
const noSite = "health.invalid"

// startServing serves the pages, /metrics and /healthz until ctx ends.
func (e *engine) startServing(ctx context.Context, jobs *errgroup.Group, o options, a addresses, stdout io.Writer) error {
	cfg := web.Config{Index: e.index, List: e.list.List, Name: o.title, UserAgent: o.userAgent, Contact: o.contact, Progress: e.progress.get, Logger: e.log}
	cfg.Remote = o.cluster.urls != ""
	cfg.NoCrawl = !o.hasSeeds() && e.follower == nil && e.demo == nil
	checks := []monitor.Check{{Failure: "the index does not answer", Test: func(ctx context.Context) error {
		_, err := e.index.Pages(ctx, noSite)
		return err
	}}}
	if e.follower != nil {
		cfg.List, cfg.Progress = e.follower.List, e.followerProgress
		checks = append(checks, e.watchFollower()...)
	}
	pages, err := web.New(cfg)
	if err != nil {
		return err
	}
	e.monitor.WatchList(ctx, cfg.List.Status)
	private := e.monitor.Routes(checks...)

	if ctx.Err() != nil {
		return nil
	}
	fmt.Fprintf(stdout, "Serving http://%s/\n", a.public.Addr())
	if a.private != nil {
		e.log.Info("serving metrics", "url", "http://"+a.private.Addr().String()+"/metrics")
		jobs.Go(func() error { return serve(ctx, a.private, private) })
	}
	public := func(w http.ResponseWriter, r *http.Request) {
		if a.private == nil && (r.URL.Path == "/metrics" || r.URL.Path == "/healthz") {
			private.ServeHTTP(w, r)
		} else {
			pages.ServeHTTP(w, r)
		}
	}
	jobs.Go(func() error { return serve(ctx, a.public, http.HandlerFunc(public)) })
	return nil
}

// serve answers on listener until ctx ends.
func serve(ctx context.Context, listener net.Listener, routes http.Handler) error {
	server := &http.Server{Handler: routes, ReadTimeout: 10 * time.Second, WriteTimeout: 30 * time.Second}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	if server.Shutdown(grace) != nil { // browsers keep spare connections open
		return server.Close()
	}
	return nil
}
