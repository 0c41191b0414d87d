package sqlite

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lohisoft/lohibot/crawler/internal/panics"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newPool returns a pool of one connection to a file that has the table n.
func newPool(t *testing.T) (_ *Pool, file string) {
	file = filepath.Join(t.TempDir(), "a?b#c.db")
	p, err := NewPool(file, 1, "_pragma=journal_mode(wal)")
	must(t, err)
	t.Cleanup(func() { must(t, p.Close()) })
	must(t, p.Exec(t.Context(), `CREATE TABLE n (n INTEGER PRIMARY KEY)`))
	return p, file
}

func insert(c *Conn) error {
	_, err := c.Exec(context.Background(), `INSERT INTO n VALUES (NULL)`)
	return err
}

func TestATransactionIsWholeOrNothing(t *testing.T) {
	const endless = `WITH RECURSIVE r (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM r) SELECT count(*) FROM r`
	for name, c := range map[string]struct {
		last func(ctx context.Context, cancel func(), c *Conn) error
		rows int
	}{
		"succeeds":            {func(context.Context, func(), *Conn) error { return nil }, 2},
		"is cancelled at end": {func(_ context.Context, cancel func(), _ *Conn) error { cancel(); return nil }, 2},
		"fails":               {func(context.Context, func(), *Conn) error { return errors.New("no") }, 1},
		"panics":              {func(context.Context, func(), *Conn) error { panic("no") }, 1},
		"is interrupted": {func(ctx context.Context, cancel func(), c *Conn) error {
			time.AfterFunc(10*time.Millisecond, cancel)
			_, err := c.Exec(ctx, endless)
			return err
		}, 1},
	} {
		t.Run(name, func(t *testing.T) {
			p, file := newPool(t)
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			var err error
			panicked := panics.Catch(func() {
				err = p.Transact(ctx, Write, func(conn *Conn) error { return errors.Join(insert(conn), c.last(ctx, cancel, conn)) })
			})
			if !hasLog(file) {
				t.Error("the connection was closed, so the file looks unused")
			}
			must(t, p.Transact(t.Context(), Write, insert))
			var rows int
			must(t, p.Use(t.Context(), func(c *Conn) error { return c.QueryRowContext(t.Context(), `SELECT count(*) FROM n`).Scan(&rows) }))
			if err = errors.Join(err, panicked); rows != c.rows || (err == nil) != (rows == 2) {
				t.Errorf("got %v and %d rows, want %d", err, rows, c.rows)
			}
		})
	}
}

func TestTheWaitForAConnectionHeedsItsContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, _ := newPool(t)
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		err := p.Use(t.Context(), func(*Conn) error { return p.Use(ctx, insert) })
		if !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v", err)
		}
	})
}

func TestTheWaitForTheLockHeedsItsContext(t *testing.T) {
	p, file := newPool(t)
	other, err := NewPool(file, 1, "")
	must(t, err)
	defer other.Close()
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	err = other.Transact(t.Context(), Write, func(*Conn) error { return p.Transact(ctx, Write, insert) })
	if !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
	must(t, p.Transact(t.Context(), Write, insert))
}

// hasLog is true while a connection is open, or a statement of one.
func hasLog(file string) bool {
	_, err := os.Stat(file + "-wal")
	return err == nil
}

func TestCloseWaitsAndLeavesNoConnection(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, file := newPool(t)
		written := make(chan error, 1)
		go func() {
			written <- p.Transact(t.Context(), Write, func(c *Conn) error {
				time.Sleep(time.Second)
				return insert(c)
			})
		}()
		synctest.Wait()
		must(t, p.Close())
		if hasLog(file) || p.Use(t.Context(), insert) == nil {
			t.Error("the pool is still open")
		}
		must(t, <-written)
	})
}
