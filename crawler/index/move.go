package index

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/internal/sqlite"
	"github.com/lohisoft/lohibot/crawler/list"
	"github.com/lohisoft/lohibot/crawler/solo"
)

// Move is [list.List.TakeOver] for the file at path: it moves the crawl list there into
// a fleet's, and the pages of the index, if the file has one, into the fleet's sink.
//
// A file of an earlier release is upgraded first. One that has neither a list nor an index,
// or that any program has open, is refused and left as it is. The pages also stay in the file.
//
// Budgets and next visits are counted by interval. Zero means the one that the list last
// worked with, or 7 days for an index of the first release, which did not store it.
func Move(ctx context.Context, path string, interval time.Duration, fleet *list.List, sink crawler.Sink, log *slog.Logger) (_ list.Taken, err error) {
	if interval < 0 {
		return list.Taken{}, errors.New("Move needs an interval of zero or more")
	}
	if _, err := fleet.Trust(ctx); err != nil { // check the fleet before upgrading the file
		return list.Taken{}, err
	}
	hasIndex, err := inspect(ctx, path)
	if err != nil {
		return list.Taken{}, fmt.Errorf("importing %s: %w", path, err)
	}
	var pages list.Archive
	if hasIndex {
		x, openErr := Open(ctx, path, log)
		if openErr != nil {
			return list.Taken{}, openErr
		}
		defer func() { err = errors.Join(err, x.Close()) }()
		pages = &archive{Index: x}
	}
	old, err := solo.Open(ctx, path)
	if err != nil {
		return list.Taken{}, err
	}
	defer func() { err = errors.Join(err, old.Close()) }()
	if interval > 0 {
		if err := old.Import(ctx, interval, func(func(solo.Past, error) bool) {}); err != nil { // importing no sites just applies the interval
			return list.Taken{}, err
		}
	}
	return fleet.TakeOver(ctx, old.List, pages, sink, log)
}

// inspect returns an error unless the file is fit to be moved.
func inspect(ctx context.Context, path string) (hasIndex bool, _ error) {
	file, err := filepath.EvalSymlinks(path)
	if err != nil {
		return false, err
	}
	if file, err = filepath.Abs(file); err != nil {
		return false, err
	}
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() {
		return false, cmp.Or(err, errors.New("it is not a file"))
	}
	hadLog, options := hasLog(file), "immutable=1" // even mode=ro would create a -wal file
	if hadLog {
		options = "mode=ro"
	}
	db, err := sqlite.Connect(file, options)
	if err != nil {
		return false, err
	}
	var hasList bool
	err = db.QueryRowContext(ctx, `
		SELECT application_id = ?, EXISTS (SELECT 1 FROM sqlite_schema WHERE name = 'lohibot_versions') FROM pragma_application_id`,
		applicationID).Scan(&hasIndex, &hasList)
	switch err := errors.Join(err, db.Close()); {
	case err != nil:
		return false, fmt.Errorf("it cannot be read as a crawl list: %w", err)
	case !hasIndex && !hasList:
		return false, errors.New("it has no crawl list and no search index")
	case !hadLog:
		return hasIndex, nil
	}
	if err := checkClosed(ctx, file); err != nil || !hasIndex {
		return false, err
	}
	return true, unmark(ctx, file) // a killed program left it marked as open; with its log now gone, it would look like an unsafe copy
}

// checkClosed returns an error if any program has the file open. The list's lock would not tell, as
// the first release crawled without one.
func checkClosed(ctx context.Context, file string) error {
	db, err := sqlite.Connect(file, "mode=rw&_pragma=locking_mode(exclusive)")
	if err != nil {
		return err
	}
	_, err = db.ExecContext(ctx, `PRAGMA busy_timeout = 0; BEGIN EXCLUSIVE; COMMIT`)
	if sqlite.IsBusy(err) {
		err = fmt.Errorf("stop the program that has it open: %w", solo.ErrBusy)
	}
	return errors.Join(err, db.Close())
}

// An archive is the index as a [list.Archive].
type archive struct {
	*Index
	originals map[int64]string // the stored pages that others name as canonical, by addressHash
}

func (a *archive) Site(ctx context.Context, site string) (*crawler.Result, error) {
	r := &crawler.Result{Originals: map[string]string{}}
	err := a.read(ctx, func(t *txn) {
		r.Started = storedTime(value[int64](t, `SELECT started FROM results WHERE site = ?`, site))
		start := value[string](t, `SELECT start FROM sites WHERE site = ?`, site)
		for _, p := range t.pages(`site = ?`, site) {
			if p.URL == start {
				r.Records = slices.Insert(r.Records, 0, p.Record)
			} else {
				r.Records = append(r.Records, p.Record)
			}
			if original := a.original(t, p.original); original != "" {
				r.Originals[p.URL] = original
			}
		}
		r.Links = t.linksFrom(`site = ?`, site)
	})
	return r, err
}

// original returns the URL of the stored page that has this addressHash, or "" if there is none.
func (a *archive) original(t *txn, hash int64) string {
	if hash != 0 && a.originals == nil {
		a.originals = map[int64]string{}
		for _, named := range column[int64](t, `SELECT DISTINCT original FROM pages WHERE original != 0`) {
			a.originals[named] = ""
		}
		for row := range t.rows(`SELECT url FROM pages`) {
			var url string
			t.check(row.Scan(&url))
			if _, isNamed := a.originals[addressHash(url)]; isNamed {
				a.originals[addressHash(url)] = url
			}
		}
	}
	return a.originals[hash]
}
