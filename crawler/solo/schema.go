package solo

import (
	"context"
	_ "embed"
	"time"

	"github.com/lohisoft/lohibot/crawler/internal/migrate"
)

var (
	//go:embed schema1.sql
	version1 string
	//go:embed schema2.sql
	version2 string
)

var schema = migrate.Schema{Name: "its list", Scripts: []string{version1, version2}, Mark: `INSERT INTO lohibot_versions VALUES (%d)`}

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
	upgrade, err := schema.Upgrade(version)
	if err != nil {
		return err
	}
	if _, err := tx.ExecContext(ctx, upgrade); err != nil {
		return err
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
