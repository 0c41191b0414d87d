// Package pgschema versions a PostgreSQL schema.
package pgschema

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

// A Schema is a name and the scripts that build it. Its version is the number
// of scripts applied, so a released script never changes: append a new one.
type Schema struct {
	Name    string
	Scripts []string
}

// Migrate applies the missing scripts, each in a transaction, and then calls
// also, if that is not nil. Concurrent calls take turns.
func (s Schema) Migrate(ctx context.Context, pool *pgxpool.Pool, also func() error) error {
	pooled, err := pool.Acquire(ctx)
	if err != nil {
		return err
	}
	conn := pooled.Hijack() // closing it releases the lock, whatever happens
	defer conn.Close(context.WithoutCancel(ctx))
	if _, err := conn.Exec(ctx, "SELECT pg_advisory_lock(hashtext($1))", s.Name); err != nil {
		return err
	}
	// CREATE SCHEMA IF NOT EXISTS would need the right to create one even if it exists.
	_, err = conn.Exec(ctx, fmt.Sprintf(`
		DO $$ BEGIN IF to_regnamespace('%[1]s') IS NULL THEN CREATE SCHEMA %[1]s; END IF; END $$;
		CREATE TABLE IF NOT EXISTS %[1]s.versions (version int PRIMARY KEY, applied_at timestamptz NOT NULL DEFAULT now())`, s.Name))
	if err != nil {
		return err
	}
	version, err := s.version(ctx, conn.QueryRow)
	for ; err == nil && version < len(s.Scripts); version++ {
		_, err = conn.Exec(ctx, fmt.Sprintf("%s;\nINSERT INTO %s.versions VALUES (%d)", s.Scripts[version], s.Name, version+1))
	}
	if err != nil || also == nil {
		return err
	}
	return also()
}

// Check returns an error unless the database has exactly this version.
func (s Schema) Check(ctx context.Context, pool *pgxpool.Pool) error {
	version, err := s.version(ctx, pool.QueryRow)
	if err == nil && version < len(s.Scripts) {
		return fmt.Errorf("the schema %s is at version %d and this program needs %d: run migrate", s.Name, version, len(s.Scripts))
	}
	return err
}

func (s Schema) version(ctx context.Context, queryRow func(context.Context, string, ...any) pgx.Row) (version int, _ error) {
	const undefinedTable = "42P01"
	err := queryRow(ctx, "SELECT coalesce(max(version), 0) FROM "+s.Name+".versions").Scan(&version)
	if pg, ok := errors.AsType[*pgconn.PgError](err); ok && pg.Code == undefinedTable {
		return 0, nil
	}
	if version > len(s.Scripts) {
		return 0, fmt.Errorf("the schema %s is at version %d, newer than this program's %d: upgrade the program", s.Name, version, len(s.Scripts))
	}
	return version, err
}
