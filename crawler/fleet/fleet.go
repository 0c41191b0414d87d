package fleet

import (
	"context"
	_ "embed"
	"fmt"
	"log/slog"
	"strings"
	"sync/atomic"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"

	"github.com/lohisoft/lohibot/internal/pgschema"
)

//go:embed schema.sql
var version1 string

var schema = pgschema.Schema{Name: "lohibot", Scripts: []string{version1}}

// A Fleet is a handle on the crawl list. It is safe for concurrent use.
type Fleet struct {
	pool    *pgxpool.Pool
	checked atomic.Bool // the schema has the right version
}

// Open connects to the database at url, which is anything that pgx accepts. The
// pool has 10 connections unless url sets pool_max_conns.
func Open(ctx context.Context, url string) (*Fleet, error) {
	cfg, err := pgxpool.ParseConfig(url)
	if err != nil {
		return nil, fail(err)
	}
	if !strings.Contains(url, "pool_max_conns") {
		cfg.MaxConns = 10
	}
	// Our statements each stand alone, but River has transactions, and a frozen
	// process must not keep their locks.
	cfg.AfterConnect = func(ctx context.Context, conn *pgx.Conn) error {
		_, err := conn.Exec(ctx, "SET idle_in_transaction_session_timeout = '30s'")
		return err
	}
	pool, err := pgxpool.NewWithConfig(ctx, cfg)
	if err != nil {
		return nil, fail(err)
	}
	if err := pool.Ping(ctx); err != nil {
		pool.Close()
		return nil, fail(err)
	}
	return &Fleet{pool: pool}, nil
}

// Close closes the connections. Call it after Work has returned.
func (f *Fleet) Close() { f.pool.Close() }

// Migrate creates or upgrades the PostgreSQL schema "lohibot", which holds all
// of the fleet's tables and River's. It is safe to run again, and from several
// machines at once. The other methods refuse a schema of another version.
func (f *Fleet) Migrate(ctx context.Context) error {
	return fail(schema.Migrate(ctx, f.pool, func() error {
		river, err := rivermigrate.New(riverpgxv5.New(f.pool), &rivermigrate.Config{Schema: schema.Name, Logger: slog.New(slog.DiscardHandler)})
		if err == nil {
			_, err = river.Migrate(ctx, rivermigrate.DirectionUp, nil)
		}
		return err
	}))
}

func (f *Fleet) check(ctx context.Context) error {
	if f.checked.Load() {
		return nil
	}
	err := schema.Check(ctx, f.pool)
	f.checked.Store(err == nil)
	return fail(err)
}

func fail(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("fleet: %w", err)
}
