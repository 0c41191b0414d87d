package index

import (
	"context"
	"fmt"
)

// scrubStep is how many of FTS5's pages one transaction of a scrub rewrites.
const scrubStep = 200

// KeepScrubbed removes the traces of each purge from the file, until ctx ends.
//
// SQLite overwrites deleted rows, but FTS5 only marks their words, and the log
// keeps old copies. FTS5's secure-delete option would make a write several
// times slower, and more so in a larger index. So a scrub rewrites the word
// index after the purge, in steps that let other writes in between.
func (x *Index) KeepScrubbed(ctx context.Context) error {
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-x.scrubDue:
			if err := x.scrub(ctx); err != nil && ctx.Err() == nil {
				return fmt.Errorf("removing purged text from the file: %w", err)
			}
		}
	}
}

func (x *Index) askForScrub() {
	select {
	case x.scrubDue <- struct{}{}:
	default: // one is due already
	}
}

func (x *Index) scrub(ctx context.Context) error {
	// A negative step starts a merge of everything, and positive ones go on with it.
	for step, merging := -scrubStep, true; merging; step = scrubStep {
		err := x.write(ctx, func(t *txn) {
			before := t.changes()
			t.exec(`INSERT INTO terms (terms, rank) VALUES ('merge', ?)`, step)
			merging = t.changes() > before+1 // the command itself counts as one
		})
		if err != nil {
			return err
		}
	}
	_, err := x.writer.ExecContext(ctx, `PRAGMA wal_checkpoint(truncate)`)
	return err
}

func (t *txn) changes() (n int64) {
	t.check(t.tx.QueryRowContext(t.ctx, `SELECT total_changes()`).Scan(&n))
	return n
}
