package solo

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/lohisoft/lohibot/crawler/internal/list"
)

//go:embed schema1.sql
var version1 string

// migrations[n] leads from version n to version n+1. Never change one that has been released.
var migrations = []string{version1}

// A List is a handle on the crawl list. It is safe for concurrent use.
type List struct {
	path string
	db   *database
	list *list.List
}

// Open opens the list in the SQLite file at path, and creates or upgrades it as
// needed. The list's tables are named lohibot_*, so it can share the file with
// your own. Any number of processes may have it open, but only one may Work.
func Open(ctx context.Context, path string) (*List, error) {
	if path == "" {
		return nil, errors.New("solo: Open needs the name of a file")
	}
	absolute, err := filepath.Abs(path)
	if err != nil {
		return nil, wrap(err)
	}
	db, err := openDatabase(absolute)
	if err != nil {
		return nil, wrap(err)
	}
	if err := db.migrate(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("solo: opening %s: %w", path, err), db.close())
	}
	return &List{path: absolute, db: db, list: list.New("solo", db)}, nil
}

// Close closes the file. Call it after Work has returned.
func (l *List) Close() error { return wrap(l.db.close()) }

func (d *database) migrate(ctx context.Context) error {
	tx, err := d.writer.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // it does nothing after a commit
	if _, err := tx.ExecContext(ctx, `CREATE TABLE IF NOT EXISTS lohibot_versions (version INTEGER PRIMARY KEY) STRICT`); err != nil {
		return err
	}
	var version int
	if err := tx.QueryRowContext(ctx, `SELECT coalesce(max(version), 0) FROM lohibot_versions`).Scan(&version); err != nil {
		return err
	}
	if version > len(migrations) {
		return fmt.Errorf("its list is at version %d, newer than this program's %d: upgrade the program", version, len(migrations))
	}
	for ; version < len(migrations); version++ {
		if _, err := tx.ExecContext(ctx, fmt.Sprintf("%s\nINSERT INTO lohibot_versions VALUES (%d)", migrations[version], version+1)); err != nil {
			return err
		}
	}
	if err := tx.Commit(); err != nil {
		return err
	}
	_, err = d.writer.ExecContext(ctx, `PRAGMA journal_mode = wal`)
	return err
}

func wrap(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("solo: %w", err)
}
