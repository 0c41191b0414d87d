package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/index/web"
	"github.com/lohisoft/lohibot/crawler/solo"
	"github.com/lohisoft/lohibot/examples/internal/crawlflags"
	"github.com/lohisoft/lohibot/examples/internal/history"
)

const usage = `usage: search [flags] [site ...]
       search [-db FILE] -site DOMAIN [TIME]
       search [-db FILE] -server ADDRESS [TIME]

Crawls sites into an index, or with -fleet copies what a fleet has crawled, and serves
a search page. With neither, it fills a new index from a built-in demo web, and only
serves any other.

` + history.TimeUsage + "\n"

type options struct {
	*crawlflags.Flags
	discovery              *crawlflags.Discovery
	cluster                clusterFlags
	sites                  []string
	seeds, db, listen      string
	title, contact         string
	fleet, metrics, backup string
	exclude                string // as an absolute path
	site, server, time     string // what to print of the record
	revisit                time.Duration
	adaptive               bool

	userAgent    string
	hasUserAgent bool // it was given, and is not just the default
}

// parseOptions prints its own errors.
func parseOptions(args []string, stderr io.Writer) (o options, err error) {
	set := crawlflags.NewSet(usage, stderr)
	o.Flags, o.discovery = crawlflags.Register(set), crawlflags.RegisterDiscovery(set)
	o.cluster.register(set)
	seeds := crawlflags.SeedsFlag(set)
	set.StringVar(&o.db, "db", "search.db", "`file` of the index")
	set.StringVar(&o.listen, "listen", "127.0.0.1:8080", "`address` to serve on")
	set.StringVar(&o.fleet, "fleet", "", "crawl nothing, and copy what a fleet stores in the PostgreSQL database at this `URL`")
	set.StringVar(&o.metrics, "metrics", "", "serve /metrics and /healthz at this `address`, and not at that of -listen")
	set.StringVar(&o.backup, "backup", "", "copy -db to this new `file` and exit; another search may be running on it")
	set.StringVar(&o.site, "site", "", "print this `domain`'s visits, and its requests in the last one or at TIME, and exit; another search may be running")
	set.StringVar(&o.server, "server", "", "like -site, for the requests to all sites at this IP `address`")
	set.StringVar(&o.title, "title", "lohibot search", "the `name` at the head of the pages")
	set.StringVar(&o.contact, "contact", "", "email `address` or URL where site owners ask for removal (default: the one in -user-agent)")
	set.DurationVar(&o.revisit, "revisit", 7*24*time.Hour, "time from one visit of a site to the next")
	set.BoolVar(&o.adaptive, "adaptive", false, "visit sites that change sooner than -revisit, and still ones later")
	o.sites, err = crawlflags.Parse(set, args)
	o.seeds, o.userAgent = *seeds, set.Lookup("user-agent").Value.String()
	o.exclude, _ = filepath.Abs(set.Lookup("exclude").Value.String()) // on an error it is "", which matches no other file's name
	set.Visit(func(f *flag.Flag) { o.hasUserAgent = o.hasUserAgent || f.Name == "user-agent" })
	switch {
	case err != nil:
	case o.site != "":
		o.time, err = strings.Join(o.sites, " "), refuseAllBut(set, nil, "site", "which only reads the file", "db")
	case o.server != "":
		o.time, err = strings.Join(o.sites, " "), refuseAllBut(set, nil, "server", "which only reads the file", "db")
	case o.backup != "":
		err = refuseAllBut(set, o.sites, "backup", "which only copies the file", "db")
	case o.fleet != "":
		err = refuseAllBut(set, o.sites, "fleet", "which leaves crawling and opt-outs to the fleet command",
			"db", "listen", "metrics", "title", "contact", "user-agent", "opensearch", "opensearch-ca", "opensearch-shards")
	}
	return o, err
}

// refuseAllBut refuses sites, and the flags that would do nothing beside the one named mode. It prints its error.
func refuseAllBut(set *flag.FlagSet, sites []string, mode, why string, allowed ...string) error {
	var refused []string
	set.Visit(func(f *flag.Flag) {
		if f.Name != mode && !slices.Contains(allowed, f.Name) {
			refused = append(refused, "-"+f.Name)
		}
	})
	if len(sites) > 0 {
		refused = append(refused, "sites")
	}
	if refused == nil {
		return nil
	}
	err := fmt.Errorf("%w: %s cannot go with -%s, %s", crawlflags.ErrUsage, strings.Join(refused, ", "), mode, why)
	fmt.Fprintln(set.Output(), "search:", err)
	return err
}

func (o options) hasSeeds() bool { return len(o.sites) > 0 || o.seeds != "" }

// listConfig checks the options, and returns all of the list's configuration but for the crawler's.
func (o options) listConfig() (cfg solo.Config, err error) {
	cfg = solo.Config{Interval: o.revisit, Adaptive: o.adaptive, Grace: time.Millisecond} // Ctrl-C does not wait for visits
	cfg.Discover, cfg.MaxSites, err = o.discovery.Config()
	switch {
	case err != nil:
		return cfg, err
	case o.revisit <= 0:
		return cfg, fmt.Errorf("%w: -revisit must be more than zero", crawlflags.ErrUsage)
	case o.cluster.urls == "" && o.cluster != clusterFlags{}:
		return cfg, fmt.Errorf("%w: -opensearch-ca and -opensearch-shards need -opensearch", crawlflags.ErrUsage)
	case len(cfg.Discover) > 0 && !o.hasSeeds():
		return cfg, fmt.Errorf("%w: -discover needs sites or -seeds to start from", crawlflags.ErrUsage)
	}
	_, err = web.New(web.Config{UserAgent: o.userAgent, Contact: o.contact}) // to refuse a bad one before the file is opened
	if bad, ok := errors.AsType[*crawler.ConfigError](err); ok && bad.Field == "Contact" {
		return cfg, fmt.Errorf("%w: -contact %w", crawlflags.ErrUsage, bad.Err)
	}
	err = cfg.Validate()
	if bad, ok := errors.AsType[*crawler.ConfigError](err); ok && bad.Field == "Discover" {
		return cfg, fmt.Errorf("%w: -discover: %w", crawlflags.ErrUsage, bad.Err)
	}
	return cfg, err
}
