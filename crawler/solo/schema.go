package solo

import (
	"context"
	_ "embed"
	"time"

	"github.com/lohisoft/lohibot/crawler/internal/migrate"
	"github.com/lohisoft/lohibot/crawler/internal/sqlite"
)

var (
	//go:embed schema1.sql
	version1 string
	//go:embed schema2.sql
	version2 string
)

var schema = migrate.Schema{Name: "its list", Scripts: []string{version1, version2}, Mark: `INSERT INTO lohibot_versions VALUES (%d)`}

func (d *database) migrate(ctx context.Context) error {
	err := d.writer.Transact(ctx, sqlite.Write, func(c *sqlite.Conn) error {
		if _, err := c.ExecContext(ctx, `CREATE TABLE IF NOT EXISTS lohibot_versions (version INTEGER PRIMARY KEY) STRICT`); err != nil {
			return err
		}
		var version int
		if err := c.QueryRowContext(ctx, `SELECT coalesce(max(version), 0) FROM lohibot_versions`).Scan(&version); err != nil {
			return err
		}
		upgrade, err := schema.Upgrade(version)
		if err == nil {
			_, err = c.ExecContext(ctx, upgrade)
		}
		return err
	})
	if err != nil {
		return err
	}
	return d.useWAL(ctx)
}

// useWAL tries again by itself, because SQLite does not wait for a busy file here.
func (d *database) useWAL(ctx context.Context) error {
	for start := time.Now(); ; time.Sleep(10 * time.Millisecond) {
		err := d.writer.Exec(ctx, `PRAGMA journal_mode = wal`)
		if !sqlite.IsBusy(err) || time.Since(start) > sqlite.Patience {
			return err
		}
	}
}
