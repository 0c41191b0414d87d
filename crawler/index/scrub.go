package index

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/lohisoft/lohibot/crawler/internal/sqlite"
	"github.com/lohisoft/lohibot/internal/pause"
)

const (
	// scrubStep is how many of FTS5's pages one transaction of a scrub rewrites.
	scrubStep = 200

	// A scrub is followed by a rest restFactor times as long, so that many opt-outs share the next.
	// The file's size bounds it too, as a scrub may have been long only because it had to wait.
	restFactor  = 20
	restPerMiB  = 2 * time.Second
	longestRest = time.Hour

	// retryAfter is the wait before a purge, or the emptying of the log, is tried again.
	retryAfter = time.Second
)

// askForScrub notes in the file that a scrub is due, so that a restart does not forget it.
// Call wakeScrubber once that is committed.
func (t *txn) askForScrub() { t.exec(`UPDATE upkeep SET scrubs_due = scrubs_due + 1`) }

func (x *Index) wakeScrubber() {
	select {
	case x.scrubDue <- struct{}{}:
	default: // it has been woken already
	}
}

// keepScrubbed removes the traces of each purge from the file, until ctx ends.
func (x *Index) keepScrubbed(ctx context.Context) {
	for {
		took, err := x.scrub(ctx)
		rest := x.restAfter(took)
		if err != nil && ctx.Err() == nil {
			rest = max(rest, time.Minute)
			x.log.Warn("purged text may still be in the file", "err", err, "next_try_in", rest)
			x.wakeScrubber()
		}
		if pause.For(ctx, rest) != nil {
			return
		}
		select {
		case <-ctx.Done():
			return
		case <-x.scrubDue:
		}
	}
}

func (x *Index) restAfter(scrub time.Duration) time.Duration {
	rest := min(restFactor*scrub, longestRest)
	if info, err := os.Stat(x.file); err == nil {
		rest = min(rest, time.Duration(info.Size()>>20+1)*restPerMiB)
	}
	return rest
}

// scrub removes purged text from the file, if that is due, and returns how long it worked.
//
// SQLite overwrites deleted rows, but three kinds of copies stay. FTS5 only marks
// deleted words, so they are merged away; its secure-delete option would make each
// write several times slower. A row that was once moved between pages may have left
// a copy behind, which only VACUUM removes. And the log has old versions of pages.
func (x *Index) scrub(ctx context.Context) (took time.Duration, err error) {
	var due int
	readDue := func(t *txn) { due = value[int](t, `SELECT scrubs_due FROM upkeep`) }
	if err := x.read(ctx, readDue); err != nil || due == 0 {
		return 0, err
	}
	// VACUUM copies the whole file into the log, so that must not pile up behind a backup.
	if err := x.emptyLog(ctx); err != nil {
		return 0, err
	}
	start := time.Now()
	err = x.write(ctx, func(t *txn) {
		readDue(t)
		t.applyCounts()
	})
	if err == nil {
		err = x.mergeWords(ctx)
	}
	if err == nil {
		err = errors.Join(x.writer.Exec(ctx, scratchOnDisk+`VACUUM`), x.writer.Exec(ctx, scratchInMemory))
	}
	took = time.Since(start)
	if err == nil {
		err = x.emptyLog(ctx)
	}
	if err != nil {
		return took, err
	}
	x.log.Info("purged text has left the file", "file", x.file, "took", took.Round(time.Millisecond))
	return took, x.write(ctx, func(t *txn) { t.exec(`UPDATE upkeep SET scrubs_due = scrubs_due - ?`, due) })
}

// mergeWords rewrites the word index, in steps that let other writes in between.
func (x *Index) mergeWords(ctx context.Context) error {
	// A negative step starts a merge of everything, and positive ones go on with it.
	for step, merging := -scrubStep, true; merging; step = scrubStep {
		start := time.Now()
		err := x.write(ctx, func(t *txn) {
			before := t.changes()
			t.exec(`INSERT INTO terms (terms, rank) VALUES ('merge', ?)`, step)
			merging = t.changes() > before+1 // the command itself counts as one
		})
		if err == nil {
			// Pause so that the crawl list can write too, as SQLite does not queue waiting writers.
			err = pause.For(ctx, time.Since(start))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (t *txn) changes() int64 { return value[int64](t, `SELECT total_changes()`) }

// emptyLog returns when the write-ahead log has been emptied. A long reader, such as a backup, puts that off.
func (x *Index) emptyLog(ctx context.Context) error {
	const triesBeforeTelling = 10
	for try := 1; ; try++ {
		if isEmpty, err := x.tryToEmptyLog(ctx); isEmpty || err != nil {
			return err
		}
		if try == triesBeforeTelling {
			x.log.Info("purged text stays in the file until another program has finished reading it")
		}
		if err := pause.For(ctx, retryAfter); err != nil {
			return err
		}
	}
}

// tryToEmptyLog waits only as long as a search takes, because nobody can write meanwhile.
func (x *Index) tryToEmptyLog(ctx context.Context) (isEmpty bool, err error) {
	err = x.writer.Use(ctx, func(conn *sqlite.Conn) error {
		ctx := context.WithoutCancel(ctx) // the timeout must be put back
		setPatience := func(d time.Duration) error {
			_, err := conn.ExecContext(ctx, fmt.Sprintf(`PRAGMA busy_timeout = %d`, d.Milliseconds()))
			return err
		}
		if err := setPatience(50 * time.Millisecond); err != nil {
			return err
		}
		var isBusy bool
		err := conn.QueryRowContext(ctx, `PRAGMA wal_checkpoint(truncate)`).Scan(&isBusy, new(int), new(int))
		isEmpty = !isBusy
		return errors.Join(err, setPatience(sqlite.Patience))
	})
	return isEmpty, err
}
