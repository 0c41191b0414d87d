package fleet

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"log/slog"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"
)

const schemaName = "lohibot"

var (
	//go:embed schema1.sql
	version1 string
	//go:embed schema2.sql
	version2 string

	// migrations[n] leads from version n to version n+1. Never change one that has been released.
	migrations = []string{version1, version2}
)

// migrate applies the missing scripts, each in a transaction, and then River's.
// Concurrent calls take turns.
func (d *database) migrate(ctx context.Context) error {
	pooled, err := d.pool.Acquire(ctx)
	if err != nil {
		return err
	}
	conn := pooled.Hijack() // closing it releases the lock, whatever happens
	defer conn.Close(context.WithoutCancel(ctx))
	if _, err := conn.Exec(ctx, `SELECT pg_advisory_lock(hashtext('lohibot'))`); err != nil {
		return err
	}
	// CREATE SCHEMA IF NOT EXISTS would need the right to create one even if it exists.
	_, err = conn.Exec(ctx, `
		DO $$ BEGIN IF to_regnamespace('lohibot') IS NULL THEN CREATE SCHEMA lohibot; END IF; END $$;
		CREATE TABLE IF NOT EXISTS lohibot.versions (version int PRIMARY KEY, applied_at timestamptz NOT NULL DEFAULT now())`)
	if err != nil {
		return err
	}
	version, err := scanVersion(conn.QueryRow(ctx, selectVersion))
	if err != nil {
		return err
	}
	for ; version < len(migrations); version++ {
		if _, err := conn.Exec(ctx, fmt.Sprintf("%s;\nINSERT INTO lohibot.versions VALUES (%d)", migrations[version], version+1)); err != nil {
			return err
		}
	}
	river, err := rivermigrate.New(riverpgxv5.New(d.pool), &rivermigrate.Config{Schema: schemaName, Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		return err
	}
	_, err = river.Migrate(ctx, rivermigrate.DirectionUp, nil)
	return err
}

// checkSchema returns an error unless the database has exactly this program's version.
func (d *database) checkSchema(ctx context.Context) error {
	if d.checked.Load() {
		return nil
	}
	version, err := scanVersion(d.pool.QueryRow(ctx, selectVersion))
	if err == nil && version < len(migrations) {
		return fmt.Errorf("the schema lohibot is at version %d and this program needs %d: run migrate", version, len(migrations))
	}
	d.checked.Store(err == nil)
	return err
}

const selectVersion = `SELECT coalesce(max(version), 0) FROM lohibot.versions`

// scanVersion returns 0 for an empty database, and an error for a version that it does not know.
func scanVersion(row pgx.Row) (version int, _ error) {
	const undefinedTable = "42P01"
	err := row.Scan(&version)
	if pg, ok := errors.AsType[*pgconn.PgError](err); ok && pg.Code == undefinedTable {
		return 0, nil
	}
	if version > len(migrations) {
		return 0, fmt.Errorf("the schema lohibot is at version %d, newer than this program's %d: upgrade the program", version, len(migrations))
	}
	return version, err
}
