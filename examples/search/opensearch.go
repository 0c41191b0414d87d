package main

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"os"
	"strings"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/index"
	"github.com/lohisoft/lohibot/crawler/index/opensearch"
	"github.com/lohisoft/lohibot/examples/internal/crawlflags"
)

// clusterFlags say where in OpenSearch the index is. The URLs may hold a password, so no message quotes them.
type clusterFlags struct {
	urls, authority string
	shards          int
}

func (c *clusterFlags) register(set *flag.FlagSet) {
	set.StringVar(&c.urls, "opensearch", "", "keep the index in OpenSearch, at these `URLs` of its nodes, with spaces or commas between; the password may be in $OPENSEARCH_PASSWORD")
	set.StringVar(&c.authority, "opensearch-ca", "", "PEM `file` of the authority that signed the nodes' certificates (default the system's)")
	set.IntVar(&c.shards, "opensearch-shards", 0, "the `number` of shards of a new index (default 1)")
}

func (c clusterFlags) open(ctx context.Context, log *slog.Logger) (*opensearch.Index, error) {
	urls := strings.Fields(strings.NewReplacer(",http", " http", ", ", " ").Replace(c.urls)) // a password may have commas too
	cfg := opensearch.Config{URLs: urls, Password: os.Getenv("OPENSEARCH_PASSWORD"), Shards: c.shards, Logger: log}
	if c.authority != "" {
		pem, err := os.ReadFile(c.authority)
		if err != nil {
			return nil, fmt.Errorf("-opensearch-ca: %w", err)
		}
		if cfg.TLS = (&tls.Config{RootCAs: x509.NewCertPool()}); !cfg.TLS.RootCAs.AppendCertsFromPEM(pem) {
			return nil, fmt.Errorf("-opensearch-ca: %s has no PEM certificate", c.authority)
		}
	}
	x, err := opensearch.Open(ctx, cfg)
	if _, isUsage := errors.AsType[*crawler.ConfigError](err); isUsage {
		err = fmt.Errorf("%w: -opensearch: %w", crawlflags.ErrUsage, err)
	}
	return x, err
}

// A clusterIndex also purges the file, which may have pages from before -opensearch was given.
type clusterIndex struct {
	*opensearch.Index
	file *index.Index
}

func (c clusterIndex) Put(ctx context.Context, r *crawler.Result) error {
	err := c.Index.Put(ctx, r)
	if err != nil || len(r.Purge) == 0 {
		return err
	}
	return c.file.Put(ctx, &crawler.Result{Site: r.Site, Started: r.Started, Outcome: crawler.OptedOut, Purge: r.Purge})
}
