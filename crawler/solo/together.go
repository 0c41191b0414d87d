package solo

import (
	"context"
	"runtime"

	"github.com/lohisoft/lohibot/crawler/internal/driver"
	"github.com/lohisoft/lohibot/crawler/internal/sqlite"
)

// mostJoined bounds a shared transaction, as none of its scripts returns before the commit.
const mostJoined = 64

// A write is a script that another's transaction may take in.
type write struct {
	run  func(*sqlite.Conn) error
	done chan error
}

// Write lets the scripts that are waiting share a transaction. Every request
// needs a write, and to begin and commit one costs as much as its statements.
func (d *database) Write(ctx context.Context, script string, args driver.Args, each func(driver.Row) error) error {
	run := func(c *sqlite.Conn) error { return runScript(c, script, args, each) }
	own := write{run, make(chan error, 1)}
	select {
	case <-ctx.Done():
		return ctx.Err()
	case d.joining <- own:
		return <-own.done
	case d.leading <- struct{}{}:
		defer func() { <-d.leading }()
	}
	runtime.Gosched() // on busy cores, lets the visits that are ready get as far as their own writes
	var joined []write
	err := d.writer.Transact(ctx, sqlite.Write, func(c *sqlite.Conn) (err error) {
		if err = run(c); err == nil {
			joined, err = d.runWaiting(c)
		}
		return err
	})
	for _, w := range joined {
		w.done <- err
	}
	return err
}

// runWaiting runs the waiting scripts on c, and returns those that must be told of its commit. One
// that fails is rolled back, and gets its error at once.
func (d *database) runWaiting(c *sqlite.Conn) (joined []write, err error) {
	for tries := 0; tries < mostJoined && err == nil; tries++ {
		var w write
		select {
		case w = <-d.joining:
		default:
			return joined, nil
		}
		if _, err = c.Exec(context.Background(), `SAVEPOINT script`); err != nil {
			w.done <- err
		} else if failure := w.run(c); failure != nil {
			w.done <- failure
			_, err = c.Exec(context.Background(), `ROLLBACK TO script`) // fails if SQLite has undone all, as it may when the disk is full
		} else {
			joined = append(joined, w)
			_, err = c.Exec(context.Background(), `RELEASE script`) // or SQLite would keep a copy of each page for every script
		}
	}
	return joined, err
}
