package fleet

import (
	"context"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/lohisoft/lohibot/crawler/list"
)

// A Fleet is a [list.List] in PostgreSQL.
type Fleet struct {
	*list.List
	db *database
}

// Open connects to the database at url, which is anything that pgx accepts. The
// pool has 10 connections unless url sets pool_max_conns.
func Open(ctx context.Context, url string) (*Fleet, error) {
	cfg, err := pgxpool.ParseConfig(url)
	if err != nil {
		return nil, wrap(err)
	}
	if !strings.Contains(url, "pool_max_conns") {
		cfg.MaxConns = 10
	}
	// A process that is frozen in one of River's transactions, or a machine that
	// vanishes while it sends a script, must not keep its locks. And compiling a
	// statement would take longer than running any of ours.
	cfg.AfterConnect = func(ctx context.Context, conn *pgx.Conn) error {
		_, err := conn.Exec(ctx, "SET idle_in_transaction_session_timeout = '30s'; SET tcp_keepalives_idle = 30; SET tcp_keepalives_interval = 5; SET jit = off")
		return err
	}
	pool, err := pgxpool.NewWithConfig(ctx, cfg)
	if err != nil {
		return nil, wrap(err)
	}
	if err := pool.Ping(ctx); err != nil {
		pool.Close()
		return nil, wrap(err)
	}
	db := &database{pool: pool}
	return &Fleet{List: list.New(db), db: db}, nil
}

// Close closes the connections. Call it after Work has returned.
func (f *Fleet) Close() { f.db.pool.Close() }

// Migrate creates or upgrades the PostgreSQL schema "lohibot", which holds all
// of the fleet's tables and River's. It is safe to run again, and from several
// machines at once. The other methods refuse a schema of another version.
func (f *Fleet) Migrate(ctx context.Context) error { return wrap(f.db.migrate(ctx)) }

func wrap(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("fleet: %w", err)
}
