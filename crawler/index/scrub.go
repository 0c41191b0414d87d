package index

import (
	"context"
	"time"
)

// scrubStep is how many of FTS5's pages one transaction of a scrub rewrites.
const scrubStep = 200

// keepScrubbed removes the traces of each purge from the file, until ctx ends.
//
// SQLite overwrites deleted rows, but FTS5 only marks their words, and the log
// keeps old copies. FTS5's secure-delete option would make a write several
// times slower, and more so in a larger index. So a scrub rewrites the word
// index after the purge, in steps that let other writes in between.
func (x *Index) keepScrubbed(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-x.scrubDue:
			if err := x.scrub(ctx); err != nil && ctx.Err() == nil {
				x.log.Warn("purged text is still in the file", "err", err)
			}
		}
	}
}

// AskForScrub is for one who has deleted text from tables of their own in the file.
func (x *Index) AskForScrub() {
	select {
	case x.scrubDue <- struct{}{}:
	default: // one is due already
	}
}

func (x *Index) scrub(ctx context.Context) error {
	if err := x.write(ctx, (*txn).applyCounts); err != nil {
		return err
	}
	// A negative step starts a merge of everything, and positive ones go on with it.
	for step, merging := -scrubStep, true; merging; step = scrubStep {
		err := x.inBackground(ctx, func(t *txn) {
			before := t.changes()
			t.exec(`INSERT INTO terms (terms, rank) VALUES ('merge', ?)`, step)
			merging = t.changes() > before+1 // the command itself counts as one
		})
		if err != nil {
			return err
		}
	}
	if err := x.wipeGaps(ctx); err != nil {
		return err
	}
	_, err := x.writer.ExecContext(ctx, `PRAGMA wal_checkpoint(truncate)`)
	return err
}

// inBackground is write, and then waits as long as that took. The crawl list
// writes to the same file, and SQLite has no queue in which it would get its turn.
func (x *Index) inBackground(ctx context.Context, change func(*txn)) error {
	start := time.Now()
	if err := x.write(ctx, change); err != nil {
		return err
	}
	select {
	case <-time.After(time.Since(start)):
	case <-ctx.Done():
	}
	return ctx.Err()
}

func (t *txn) changes() int64 { return value[int64](t, `SELECT total_changes()`) }
