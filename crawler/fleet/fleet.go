package fleet

import (
	"context"
	"fmt"

	"github.com/lohisoft/lohibot/crawler/internal/postgres"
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
	pool, err := postgres.Connect(ctx, url)
	if err != nil {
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
