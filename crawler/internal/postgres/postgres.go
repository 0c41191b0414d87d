// Package postgres has what the library's two PostgreSQL schemas share: the
// connections, and a table of versions.
package postgres

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/lohisoft/lohibot/crawler/internal/migrate"
)

// Connect returns a [Pool] whose database has answered.
func Connect(ctx context.Context, url string) (*pgxpool.Pool, error) {
	pool, err := Pool(ctx, url)
	if err != nil {
		return nil, err
	}
	if err := pool.Ping(ctx); err != nil {
		pool.Close()
		return nil, err
	}
	return pool, nil
}

// Pool returns a pool of 10 connections, unless url sets pool_max_conns. They are made when they are needed.
func Pool(ctx context.Context, url string) (*pgxpool.Pool, error) {
	cfg, err := pgxpool.ParseConfig(url)
	if err != nil {
		return nil, err
	}
	if !strings.Contains(url, "pool_max_conns") {
		cfg.MaxConns = 10
	}
	// A process that is frozen in one of River's transactions, or a machine that
	// vanishes while it sends a script, must not keep its locks. Compiling a statement
	// would take longer than running any of ours. And in UTC a day has 24 hours.
	cfg.AfterConnect = func(ctx context.Context, conn *pgx.Conn) error {
		_, err := conn.Exec(ctx, `SET idle_in_transaction_session_timeout = '30s'; SET tcp_keepalives_idle = 30; SET tcp_keepalives_interval = 5;
			SET jit = off; SET timezone = 'UTC'`)
		return err
	}
	return pgxpool.NewWithConfig(ctx, cfg)
}

// A Schema is a PostgreSQL schema, and the scripts that lead from each version of it to the next.
type Schema struct {
	Name    string
	Scripts []string
}

func (s Schema) versions() migrate.Schema {
	return migrate.Schema{Name: "the schema " + s.Name, Scripts: s.Scripts, Mark: "INSERT INTO " + s.Name + ".versions VALUES (%d)"}
}

// Migrate applies the missing scripts: all of them, or after an error none. Before
// them it calls first, unless that is nil. Concurrent calls take turns.
func (s Schema) Migrate(ctx context.Context, pool *pgxpool.Pool, first func(context.Context) error) error {
	pooled, err := pool.Acquire(ctx)
	if err != nil {
		return err
	}
	conn := pooled.Hijack() // closing it releases the lock, whatever happens
	defer conn.Close(context.WithoutCancel(ctx))
	if _, err := conn.Exec(ctx, `SELECT pg_advisory_lock(hashtext($1))`, s.Name); err != nil {
		return err
	}
	// CREATE SCHEMA IF NOT EXISTS would need the right to create one even if it exists.
	_, err = conn.Exec(ctx, fmt.Sprintf(`
		DO $$ BEGIN IF to_regnamespace('%[1]s') IS NULL THEN CREATE SCHEMA %[1]s; END IF; END $$;
		CREATE TABLE IF NOT EXISTS %[1]s.versions (version int PRIMARY KEY, applied_at timestamptz NOT NULL DEFAULT now())`, s.Name))
	if err != nil {
		return err
	}
	var version int
	if err := conn.QueryRow(ctx, s.selectVersion()).Scan(&version); err != nil {
		return err
	}
	upgrade, err := s.versions().Upgrade(version)
	if err == nil && first != nil {
		err = first(ctx)
	}
	if err == nil {
		_, err = conn.Exec(ctx, upgrade)
	}
	return err
}

// Check returns an error unless the database has exactly this program's version.
func (s Schema) Check(ctx context.Context, pool *pgxpool.Pool) error {
	const undefinedTable = "42P01"
	var version int
	err := pool.QueryRow(ctx, s.selectVersion()).Scan(&version)
	if pg, _ := errors.AsType[*pgconn.PgError](err); err != nil && (pg == nil || pg.Code != undefinedTable) {
		return err
	}
	return s.versions().Check(version)
}

func (s Schema) selectVersion() string {
	return `SELECT coalesce(max(version), 0) FROM ` + s.Name + `.versions`
}
