package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/lohisoft/lohibot/crawler/fleet"
	"github.com/lohisoft/lohibot/examples/internal/crawlflags"
	"github.com/lohisoft/lohibot/examples/internal/monitor"
)

func (a *app) work(set *flag.FlagSet) action {
	flags := crawlflags.Register(set)
	discovery := crawlflags.RegisterDiscovery(set)
	var cfg fleet.Config
	set.DurationVar(&cfg.Interval, "interval", 7*24*time.Hour, "time between two visits of a site")
	set.BoolVar(&cfg.Adaptive, "adaptive", false, "visit sites that change after half an interval, and others after up to four")
	set.DurationVar(&cfg.Lease, "lease", 2*time.Minute, "how long the sites of a dead worker wait for another")
	set.DurationVar(&cfg.Grace, "grace", 30*time.Second, "how long open visits may go on after an interrupt")
	set.StringVar(&cfg.Name, "name", "", "this worker's name in the sites' histories (default the host name)")
	listen := set.String("metrics", "", "serve /metrics and /healthz at this `address`, such as 127.0.0.1:9090")

	return func(ctx context.Context, _ []string) (err error) {
		if cfg.Interval <= 0 || cfg.Grace <= 0 || cfg.Lease < time.Second {
			return fmt.Errorf("%w: -interval and -grace must be more than zero, and -lease at least 1s", crawlflags.ErrUsage)
		}
		cfg.Discover, cfg.MaxSites, err = discovery.Config()
		if err != nil {
			return err
		}
		if err := cfg.Validate(); err != nil {
			return fmt.Errorf("%w: -discover %w", crawlflags.ErrUsage, errors.Unwrap(err))
		}
		flags.Network = a.network
		cfg.Crawler, err = flags.Config()
		if err != nil {
			return err
		}
		if err := a.checkTables(ctx); err != nil {
			return err
		}
		log := slog.New(slog.NewTextHandler(a.stderr, nil))
		m := monitor.New()
		cfg.Crawler.Logger, cfg.Crawler.Observe = log, m.Observe
		if *listen != "" {
			listener, err := net.Listen("tcp", *listen)
			if err != nil {
				return err
			}
			m.WatchList(ctx, a.fleet.List.Status)
			routes := m.Routes(monitor.Check{Test: a.store.Check, Failure: "the database does not answer"})
			server := &http.Server{Handler: routes, ReadHeaderTimeout: 10 * time.Second}
			defer server.Close()
			go func() { _ = server.Serve(listener) }() // until Close
			log.Info("serving metrics", "url", "http://"+listener.Addr().String()+"/metrics")
		}

		finishing, running, release := crawlflags.Interrupts()
		defer release()
		log.Info("working; interrupt to stop")
		stopped := make(chan error, 1)
		go func() { stopped <- a.fleet.Work(finishing, cfg, m.Counting(a.store)) }()
		for interrupted := finishing.Done(); ; interrupted = nil {
			select {
			case err := <-stopped:
				return err
			case <-interrupted:
				log.Info("letting the open visits finish; interrupt again to leave them", "grace", cfg.Grace)
			case <-running.Done():
				return errAbandoned
			}
		}
	}
}

// checkTables fails unless the store's tables, the list's and River's are up to date.
func (a *app) checkTables(ctx context.Context) error {
	if _, err := a.fleet.History(ctx, "check.invalid"); err != nil { // any query makes the list check its schema
		return err
	}
	return a.store.Check(ctx)
}

var errAbandoned = errors.New("interrupted; other workers take the open sites when their leases run out")
