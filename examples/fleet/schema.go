package main

import (
	"context"
	_ "embed"
	"fmt"

	"github.com/jackc/pgx/v5"
)

var (
	//go:embed store1.sql
	store1 string
	//go:embed store2.sql
	store2 string

	// storeScripts build the schema pages, whose version is the number of
	// scripts applied. A released script never changes: append a new one.
	storeScripts = []string{store1, store2}
)

// createSchema looks before it creates, because CREATE SCHEMA IF NOT EXISTS
// needs the right to create schemas even when this one is there.
const createSchema = `
	SELECT pg_advisory_xact_lock(hashtext('pages')); -- two migrations take turns
	DO $$ BEGIN
		IF to_regnamespace('pages') IS NULL THEN
			CREATE SCHEMA pages;
		END IF;
	END $$;
	CREATE TABLE IF NOT EXISTS pages.versions (version int PRIMARY KEY, applied_at timestamptz NOT NULL DEFAULT now())`

// migrate applies the missing scripts: all of them, or after an error none.
func (s store) migrate(ctx context.Context) error {
	return pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, createSchema); err != nil {
			return err
		}
		applied, err := storeVersion(ctx, tx)
		if err != nil {
			return err
		}
		for i, script := range storeScripts[applied:] {
			version := applied + i + 1
			if _, err := tx.Exec(ctx, fmt.Sprintf("%s;\nINSERT INTO pages.versions VALUES (%d)", script, version)); err != nil {
				return fmt.Errorf("bringing the schema pages to version %d: %w", version, err)
			}
		}
		return nil
	})
}

// checkVersion returns an error unless the schema is the one that Put writes to.
func (s store) checkVersion(ctx context.Context) error {
	return pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) error {
		version, err := storeVersion(ctx, tx)
		if err == nil && version < len(storeScripts) {
			return fmt.Errorf("the schema pages is at version %d and this program needs %d: run migrate", version, len(storeScripts))
		}
		return err
	})
}

// storeVersion returns 0 for an empty database, and an error for a version that it does not know.
func storeVersion(ctx context.Context, tx pgx.Tx) (version int, err error) {
	var exists bool
	err = tx.QueryRow(ctx, `SELECT to_regclass('pages.versions') IS NOT NULL`).Scan(&exists)
	if err != nil || !exists {
		return 0, err
	}
	err = tx.QueryRow(ctx, `SELECT coalesce(max(version), 0) FROM pages.versions`).Scan(&version)
	if version > len(storeScripts) {
		return 0, fmt.Errorf("the schema pages is at version %d, newer than this program's %d: upgrade the program", version, len(storeScripts))
	}
	return version, err
}
