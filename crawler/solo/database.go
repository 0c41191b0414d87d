package solo

import (
	"context"
	"database/sql"
	"errors"

	"github.com/lohisoft/lohibot/crawler/internal/driver"
	"github.com/lohisoft/lohibot/crawler/internal/sqlite"
)

// A database is a [driver.Driver] in an SQLite file. A read never waits for a write.
type database struct {
	path    string
	writer  *sqlite.Pool // one connection, so writes take turns
	readers *sqlite.Pool
	leading chan struct{} // held by the Write whose transaction others may join
	joining chan write

	// checkpointer has a short busy timeout, because a waiting checkpoint blocks all writers.
	checkpointer *sql.DB
}

func openDatabase(path string) (*database, error) {
	// An index in the same file changes the same pages again and again, so the log is copied back at 32 MiB and not at 4.
	writer, err := sqlite.NewPool(path, 1, "_synchronous=normal&_pragma=secure_delete(on)&_pragma=temp_store(memory)&_pragma=wal_autocheckpoint(8000)")
	if err != nil {
		return nil, err
	}
	readers, err := sqlite.NewPool(path, 4, "_query_only=on")
	if err != nil {
		return nil, errors.Join(err, writer.Close())
	}
	checkpointer, err := sqlite.Connect(path, "_busy_timeout=50")
	if err != nil {
		return nil, errors.Join(err, writer.Close(), readers.Close())
	}
	return &database{
		path: path, writer: writer, readers: readers, checkpointer: checkpointer,
		leading: make(chan struct{}, 1), joining: make(chan write),
	}, nil
}

func (d *database) close() error {
	return errors.Join(d.checkpointer.Close(), d.readers.Close(), d.writer.Close())
}

func (*database) Name() string { return "solo" }

func (d *database) Read(ctx context.Context, script string, args driver.Args, each func(driver.Row) error) error {
	return d.readers.Transact(ctx, sqlite.Read, func(c *sqlite.Conn) error { return runScript(c, script, args, each) })
}
