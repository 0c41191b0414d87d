package solo

import (
	"context"
	_ "embed"
	"fmt"
	"time"
)

//go:embed schema1.sql
var version1 string

// migrations[n] leads from version n to version n+1. Never change one that has been released.
var migrations = []string{version1}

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
	return d.useWAL(ctx)
}

// useWAL tries again by itself, because SQLite does not wait for a busy file here.
func (d *database) useWAL(ctx context.Context) error {
	for start := time.Now(); ; time.Sleep(10 * time.Millisecond) {
		_, err := d.writer.ExecContext(ctx, `PRAGMA journal_mode = wal`)
		if !isBusy(err) || time.Since(start) > patience {
			return err
		}
	}
}
