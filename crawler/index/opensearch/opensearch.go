// Package opensearch is a search index in an OpenSearch cluster, for more sites
// than one SQLite file holds. Like the index of package index it is a
// [crawler.Sink], reads the same queries, and is served by package web, with
// Config.Remote set. The ranking is the engine's own.
//
// Any number of programs may search one index and write to it, but only one may
// follow a fleet into it. The manual is docs/opensearch.md in the repository.
package opensearch

import (
	"cmp"
	"context"
	"crypto/tls"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/index/internal/words"
)

// A Config says where the index is. It needs URLs; every other field has a default.
type Config struct {
	// URLs are nodes of one cluster, such as https://user:password@node1:9200/name.
	// When one fails, the next is asked. The path names the index, and is "lohibot" if there is none.
	URLs []string

	// Password is used for each URL that has a user but no password. No password appears in errors or logs.
	Password string

	// TLS may set the cluster's certificate authority, or a client certificate. The default trusts the
	// system's authorities.
	TLS *tls.Config

	// Shards is the number of shards of a new index. The default is 1.
	Shards int

	// Logger is told of a new index, of purges, and of writes that are tried again. The default is [slog.Default].
	Logger *slog.Logger
}

// An Index is safe for concurrent use.
type Index struct {
	*cluster
	log *slog.Logger

	listed  atomic.Pointer[[]string] // the opt-out list, sorted
	leaving leaving

	open   context.Context // ends with Close
	close  context.CancelFunc
	chores sync.WaitGroup
}

// Open opens the index, or creates it. An index of another program or of a newer
// release is refused and left as it is. A bad Config gives a [*crawler.ConfigError].
func Open(ctx context.Context, cfg Config) (*Index, error) {
	c, err := newCluster(cfg)
	if err != nil {
		return nil, &crawler.ConfigError{Field: "URLs", Err: err}
	}
	if cfg.Shards < 0 {
		return nil, &crawler.ConfigError{Field: "Shards", Err: errors.New("is negative")}
	}
	x := &Index{cluster: c, log: cmp.Or(cfg.Logger, slog.Default())}
	x.listed.Store(new([]string))
	x.open, x.close = context.WithCancel(context.Background())
	if err := x.prepare(ctx, cmp.Or(cfg.Shards, 1)); err != nil {
		x.Close()
		return nil, fmt.Errorf("opening the index %s: %w", x.name, err)
	}
	return x, nil
}

// Close ends the work of [Index.Obey], and closes the idle connections.
func (x *Index) Close() error {
	x.close()
	x.chores.Wait()
	x.client.CloseIdleConnections()
	return nil
}

// format is the version of index.json, and of the documents.
const format = 1

//go:embed index.json
var definition string

// prepare checks the index, and creates it if it is missing. The name is an alias and writes set
// require_alias, so a write to a deleted index fails instead of creating one with guessed mappings.
func (x *Index) prepare(ctx context.Context, shards int) error {
	var indexes map[string]struct {
		Mappings struct {
			Meta struct{ Lohibot int } `json:"_meta"`
		}
	}
	err := x.call(ctx, http.MethodGet, x.name+"/_mapping", nil, &indexes)
	if hasStatus(err, http.StatusNotFound) {
		body := fmt.Sprintf(definition, x.name, shards, strings.Join(words.SlavicEndings, "|"), format)
		created := x.call(ctx, http.MethodPut, fmt.Sprint(x.name, "-", format), json.RawMessage(body), nil)
		if created == nil {
			x.log.Info("created an empty index", "name", x.name, "shards", shards)
		}
		// Another program may have been quicker, so what counts is that it is there now.
		if err = x.call(ctx, http.MethodGet, x.name+"/_mapping", nil, &indexes); err != nil {
			err = cmp.Or(created, err)
		}
	}
	for _, index := range indexes {
		if found := index.Mappings.Meta.Lohibot; found == 0 {
			return errors.New("it belongs to another program")
		} else if found > format {
			return fmt.Errorf("it has format %d, from a newer release; this one knows %d", found, format)
		}
	}
	return err
}
