package solo

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/lohisoft/lohibot/crawler/internal/driver"
)

// patience is how long to wait for another program that is writing to the file.
const patience = 30 * time.Second

// A database is a [driver.Driver] in an SQLite file. A read never waits for a write.
type database struct {
	path    string
	writer  *pool // one connection, so writes take turns
	readers *pool
	leading chan struct{} // held by the Write whose transaction others may join
	joining chan write

	// checkpointer has a short busy timeout, because a waiting checkpoint blocks all writers.
	checkpointer *sql.DB
}

func openDatabase(path string) (*database, error) {
	wait := fmt.Sprintf("_busy_timeout=%d&", patience.Milliseconds())
	// An index in the same file changes the same pages again and again, so the log is copied back at 32 MiB and not at 4.
	writer, err := connect(path, 1, wait+"_txlock=immediate&_synchronous=normal&_pragma=secure_delete(on)&_pragma=temp_store(memory)&_pragma=wal_autocheckpoint(8000)")
	if err != nil {
		return nil, err
	}
	readers, err := connect(path, 4, wait+"_query_only=on")
	if err != nil {
		return nil, errors.Join(err, writer.Close())
	}
	checkpointer, err := connect(path, 1, "_busy_timeout=50")
	if err != nil {
		return nil, errors.Join(err, writer.Close(), readers.Close())
	}
	return &database{
		path: path, writer: newPool(writer), readers: newPool(readers), checkpointer: checkpointer,
		leading: make(chan struct{}, 1), joining: make(chan write),
	}, nil
}

// connect takes an absolute path.
func connect(path string, connections int, options string) (*sql.DB, error) {
	// As a URI, so that ? and # can be part of the name.
	uri := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: options}
	db, err := sql.Open("sqlite", uri.String())
	if err == nil {
		db.SetMaxOpenConns(connections)
		db.SetMaxIdleConns(connections)
	}
	return db, err
}

func isBusy(err error) bool {
	e, ok := errors.AsType[*sqlite.Error](err)
	return ok && e.Code() == sqlite3.SQLITE_BUSY
}

func (d *database) close() error {
	return errors.Join(d.checkpointer.Close(), d.readers.Close(), d.writer.Close())
}

func (*database) Name() string { return "solo" }

func (d *database) Read(ctx context.Context, script string, args driver.Args, each func(driver.Row) error) error {
	steps, err := d.readers.stepsOf(ctx, script, args, each)
	if err != nil {
		return err
	}
	return d.readers.transact(ctx, steps)
}

// A pool runs scripts, each of which it translates and prepares once.
type pool struct {
	*sql.DB
	prepared sync.Map // of []statement, by script

	// preparing keeps each of the first visits from preparing every script. It is held while
	// waiting for a connection, so a Mutex would stop the clock of testing/synctest.
	preparing chan struct{}
}

func newPool(db *sql.DB) *pool { return &pool{DB: db, preparing: make(chan struct{}, 1)} }

// transact heeds ctx only while it waits: once begun, a script is short, and its caller should learn how it ended.
func (p *pool) transact(ctx context.Context, steps func(*sql.Tx) error) error {
	conn, err := p.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	tx, err := conn.BeginTx(context.WithoutCancel(ctx), nil)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // it does nothing after a commit
	if err := steps(tx); err != nil {
		return err
	}
	return tx.Commit()
}

// stepsOf returns a function that runs a script. Its now() is the time of that call.
func (p *pool) stepsOf(ctx context.Context, script string, args driver.Args, each func(driver.Row) error) (func(*sql.Tx) error, error) {
	statements, err := p.prepare(ctx, script)
	return func(tx *sql.Tx) error {
		named, err := bind(args)
		if err != nil {
			return err
		}
		for _, s := range statements {
			if err := s.run(tx, named, each); err != nil {
				return err
			}
		}
		return nil
	}, err
}

func (p *pool) prepare(ctx context.Context, script string) ([]statement, error) {
	if known, ok := p.prepared.Load(script); ok {
		return known.([]statement), nil
	}
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case p.preparing <- struct{}{}:
		defer func() { <-p.preparing }()
	}
	if known, ok := p.prepared.Load(script); ok {
		return known.([]statement), nil
	}
	var statements []statement
	for text := range strings.SplitSeq(translate(script), ";") {
		s, err := prepareStatement(ctx, p.DB, text)
		if err != nil {
			return nil, err
		}
		statements = append(statements, s)
	}
	p.prepared.Store(script, statements)
	return statements, nil
}
