package index

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/internal/sqlite"
)

// An Index is safe for concurrent use, and a search never waits for a write.
type Index struct {
	file     string
	writer   *sqlite.Pool // one connection, so writes take turns
	readers  *sqlite.Pool
	excluded atomic.Pointer[[]string] // sorted; nil until there is an opt-out list
	leaving  leaving
	leading  chan struct{} // held by the Put whose transaction others may join
	joining  chan sharedChange
	scrubDue chan struct{}
	log      *slog.Logger
	logged   sync.Map // the domains whose purge by a result has been logged

	open   context.Context // ends with Close
	stop   context.CancelFunc
	chores sync.WaitGroup
}

var _ crawler.Sink = (*Index)(nil)

// Open opens the index at path, or creates it. An older one is upgraded first. A
// database of another program or of a newer release is refused and left as it is.
// The log is told of upgrades, purges and trouble with the file, such as that it was
// copied while open and not by [Backup]; nil means [slog.Default].
func Open(ctx context.Context, path string, log *slog.Logger) (*Index, error) {
	file, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	hadLog := hasLog(file)
	x := &Index{
		file: file, log: cmp.Or(log, slog.Default()),
		leading: make(chan struct{}, 1), joining: make(chan sharedChange), scrubDue: make(chan struct{}, 1),
	}
	if x.writer, err = sqlite.NewPool(file, 1, "_synchronous=normal&_pragma=secure_delete(on)&_pragma=temp_store(memory)&"+roomForWrites); err != nil {
		return nil, err
	}
	if x.readers, err = sqlite.NewPool(file, runtime.GOMAXPROCS(0)+2, "_query_only=on&_pragma=cache_size(-8192)"); err != nil {
		return nil, errors.Join(err, x.writer.Close())
	}
	x.open, x.stop = context.WithCancel(context.WithoutCancel(ctx))
	if err = x.migrate(ctx); err == nil {
		err = x.handOverVisits(ctx)
	}
	if err == nil {
		err = x.markOpen(ctx, hadLog)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("opening %s: %w", path, err), x.Close())
	}
	x.chores.Go(func() { x.keepScrubbed(x.open) })
	return x, nil
}

// roomForWrites caches 32 MiB of the file, and lets the log grow as large before a checkpoint.
// Storing a site changes hundreds of the file's pages, and the next site many of the same.
const roomForWrites = "_pragma=cache_size(-32768)&_pragma=wal_autocheckpoint(8000)"

// SQLite copies each page that a statement changes, to be able to undo it. The writer
// keeps those copies in memory, but a migration or VACUUM may copy the whole file.
const (
	scratchOnDisk   = `PRAGMA temp_store = file;`
	scratchInMemory = `PRAGMA temp_store = memory;`
)

// Close waits for the reads and writes that are under way, and closes the file.
func (x *Index) Close() error {
	x.stop()
	x.chores.Wait()
	return errors.Join(x.readers.Close(), x.writer.Close())
}

// Crawler returns the user agent that [Index.SetCrawler] noted, or "". The index is
// new if there has been no such call, and no crawl by an earlier release.
func (x *Index) Crawler(ctx context.Context) (userAgent string, isNew bool, err error) {
	err = x.read(ctx, func(t *txn) {
		userAgent, isNew = value[string](t, `SELECT user_agent FROM crawler`), value[bool](t, `SELECT count(*) = 0 FROM crawler`)
	})
	return userAgent, isNew, err
}

// SetCrawler stores the user agent of the bot that fills the index, so that the owner's page can
// name it even when nothing is being crawled.
func (x *Index) SetCrawler(ctx context.Context, userAgent string) error {
	return x.write(ctx, func(t *txn) {
		t.exec(`DELETE FROM crawler`)
		t.exec(`INSERT INTO crawler VALUES (?)`, userAgent)
	})
}
