package sqlite

import (
	"context"
	"errors"
	"io/fs"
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
			p, _ := newPool(t)
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			var err error
			panicked := panics.Catch(func() {
				err = p.Transact(ctx, Write, func(conn *Conn) error { return errors.Join(insert(conn), c.last(ctx, cancel, conn)) })
			})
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

// SQLite removes the log when the last connection closes, which a statement that is left open prevents.
func TestCloseLeavesNoConnection(t *testing.T) {
	for _, isInUse := range []bool{false, true} {
		p, file := newPool(t)
		must(t, p.Transact(t.Context(), Write, func(c *Conn) error {
			if isInUse {
				must(t, p.Close())
			}
			return insert(c)
		}))
		must(t, p.Close())
		if _, err := os.Stat(file + "-wal"); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("in use %v: looking for the log gave %v", isInUse, err)
		}
		if p.Use(t.Context(), insert) == nil {
			t.Errorf("in use %v: the closed pool can be used", isInUse)
		}
	}
}
