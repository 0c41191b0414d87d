package solo

import (
	"context"
	"fmt"
	"time"

	"github.com/lohisoft/lohibot/crawler/internal/driver"
	"github.com/lohisoft/lohibot/crawler/internal/sqlite"
)

// SQLite overwrites what is deleted, but two kinds of copy outlive that: old pages in the
// write-ahead log, and what a row left behind when it was moved to another page. A checkpoint
// clears the log, and rewriting a table clears what its rows left behind.

const (
	// Rewriting the tables blocks all other writers. So a long list delays it, to cover many opt-outs at once.
	rewriteAtOnceUpTo   = 1000 // sites
	rewriteDelayPerSite = 100 * time.Millisecond
	longestRewriteDelay = 24 * time.Hour
)

func (d *database) Scrub(ctx context.Context) error {
	var (
		sites, erasures int
		isErased        bool
		since           time.Time
	)
	err := d.Read(ctx, `SELECT sites, erasures, erased_since IS NOT NULL, coalesce(erased_since, 0) FROM lohibot.totals`, nil,
		func(r driver.Row) error { return r.Scan(&sites, &erasures, &isErased, &since) })
	if err != nil {
		return err
	}
	delay := min(time.Duration(sites)*rewriteDelayPerSite, longestRewriteDelay)
	if isErased && (sites <= rewriteAtOnceUpTo || time.Since(since).Abs() >= delay) {
		if err := d.rewriteTables(ctx); err != nil {
			return err
		}
		erasures++
	}
	if erasures == 0 {
		return nil
	}
	return d.emptyLog(ctx, erasures)
}

// rewriteTables copies the tables that hold text out and back in, as VACUUM would. VACUUM itself
// would also copy the caller's own tables, and may renumber their rows.
func (d *database) rewriteTables(ctx context.Context) error {
	return d.writer.Transact(ctx, sqlite.Write, func(c *sqlite.Conn) error {
		for _, table := range []string{"lohibot_memories", "lohibot_outbox", "lohibot_visits"} {
			_, err := c.ExecContext(ctx, fmt.Sprintf(`
				CREATE TABLE lohibot_copy AS SELECT * FROM %[1]s;
				DELETE FROM %[1]s;
				INSERT INTO %[1]s SELECT * FROM lohibot_copy;
				DROP TABLE lohibot_copy`, table))
			if err != nil {
				return err
			}
		}
		_, err := c.ExecContext(ctx, `UPDATE lohibot_totals SET erased_since = NULL, erasures = erasures + 1`)
		return err
	})
}

// emptyLog empties the write-ahead log. If a reader such as a backup still needs the log, the count
// of erasures stays, so that the next Scrub tries again.
func (d *database) emptyLog(ctx context.Context, erasures int) error {
	var isBusyNow bool
	err := d.checkpointer.QueryRowContext(ctx, `PRAGMA wal_checkpoint(truncate)`).Scan(&isBusyNow, new(int), new(int))
	if isBusyNow || sqlite.IsBusy(err) {
		return nil
	}
	if err != nil {
		return err
	}
	return d.Write(ctx, `UPDATE lohibot.totals SET erasures = 0 WHERE erasures = @erasures`, driver.Args{"erasures": erasures}, nil)
}
