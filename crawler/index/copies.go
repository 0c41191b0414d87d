package index

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/lohisoft/lohibot/crawler/internal/sqlite"
)

// While an index is open, its latest writes are in a log beside the file, which a plain
// copy leaves behind. So the file is marked as open. A kill leaves both the mark and the
// log, and Close neither: a mark without a log is the sign of such a copy.

func hasLog(file string) bool {
	file, _ = filepath.EvalSymlinks(file) // a file that is missing has no log either
	_, err := os.Stat(file + "-wal")
	return err == nil
}

// markOpen marks the file until Close. It warns of a plain copy, and refuses one that is damaged.
func (x *Index) markOpen(ctx context.Context, hadLog bool) error {
	err := x.read(ctx, func(t *txn) {
		if hadLog || !value[bool](t, `SELECT is_open FROM upkeep`) {
			return
		}
		// Only a warning, as another SQLite program that is closed after a kill also removes the log.
		x.log.Warn("this looks like a plain copy of an index that was open, so its latest pages, waits and opt-outs may be missing; copy with a backup instead", "file", x.file)
		if damage := value[string](t, `PRAGMA quick_check(1)`); damage != "ok" {
			t.check(fmt.Errorf("it is damaged: %s", damage))
		}
	})
	if err != nil {
		return err
	}
	mark := func(isOpen bool) error {
		return x.write(context.WithoutCancel(ctx), func(t *txn) { t.exec(`UPDATE upkeep SET is_open = ?`, isOpen) })
	}
	err = mark(true)
	_, emptyErr := x.tryToEmptyLog(ctx) // the mark must be in the file itself
	if err := errors.Join(err, emptyErr); err != nil {
		x.log.Warn("the index cannot be written to", "err", err) // with a full disk it can still be searched
	}
	x.chores.Go(func() {
		<-x.open.Done()
		_ = mark(false) // at worst, the next start warns without cause
	})
	return nil
}

// unmark clears the mark "open" in a file, if its schema has that mark.
func unmark(ctx context.Context, file string) error {
	db, err := sqlite.NewPool(file, 1, "mode=rw")
	if err != nil {
		return err
	}
	return errors.Join(transact(db, sqlite.Write, &txn{ctx: ctx, watched: ctx}, func(t *txn) {
		if value[bool](t, `SELECT true FROM pragma_table_info('upkeep') WHERE name = 'is_open'`) {
			t.exec(`UPDATE upkeep SET is_open = false`)
		}
	}), db.Close())
}
