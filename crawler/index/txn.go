package index

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"iter"

	"github.com/lohisoft/lohibot/crawler/internal/sqlite"
)

// A txn is a transaction that does nothing after its first error, so
// that its steps read as a list.
type txn struct {
	ctx     context.Context // is checked before each statement
	watched context.Context // interrupts a running one
	conn    *sqlite.Conn
	err     error
}

// write commits all of change, or none of it.
func (x *Index) write(ctx context.Context, change func(*txn)) error {
	// Its statements are short, and watching ctx would cost each of them a goroutine.
	return transact(x.writer, sqlite.Write, &txn{ctx: ctx, watched: context.WithoutCancel(ctx)}, change)
}

// read calls look with a snapshot of the index.
func (x *Index) read(ctx context.Context, look func(*txn)) error {
	return transact(x.readers, sqlite.Read, &txn{ctx: ctx, watched: ctx}, look)
}

func transact(pool *sqlite.Pool, mode sqlite.Mode, t *txn, steps func(*txn)) error {
	err := pool.Transact(t.ctx, mode, func(conn *sqlite.Conn) error {
		t.conn = conn
		steps(t)
		return cmp.Or(t.err, t.ctx.Err())
	})
	if err != nil {
		return cmp.Or(t.ctx.Err(), err) // the driver has several ways to say that ctx has ended
	}
	return nil
}

func (t *txn) check(err error) bool {
	if t.err == nil {
		t.err = err
	}
	return t.err == nil
}

func (t *txn) exec(query string, args ...any) {
	if t.check(t.ctx.Err()) {
		_, t.err = t.conn.Exec(t.watched, query, args...)
	}
}

func (t *txn) rows(query string, args ...any) iter.Seq[*sql.Rows] {
	return func(yield func(*sql.Rows) bool) {
		if !t.check(t.ctx.Err()) {
			return
		}
		rows, err := t.conn.Query(t.watched, query, args...)
		if !t.check(err) {
			return
		}
		defer rows.Close()
		for t.err == nil && rows.Next() {
			if !yield(rows) {
				return
			}
		}
		t.check(rows.Err())
	}
}

// column returns the values of a query with one column.
func column[T any](t *txn, query string, args ...any) (values []T) {
	for row := range t.rows(query, args...) {
		var value T
		t.check(row.Scan(&value))
		values = append(values, value)
	}
	return values
}

// value returns the first value of a query with one column, or zero if there is none.
func value[T any](t *txn, query string, args ...any) (first T) {
	if values := column[T](t, query, args...); len(values) > 0 {
		return values[0]
	}
	return first
}

// array returns values as JSON, which is how SQLite takes a list.
func array[T any](t *txn, values []T) string {
	if values == nil {
		return "[]"
	}
	return t.json(values)
}

func (t *txn) json(value any) string {
	text, err := json.Marshal(value)
	t.check(err)
	return string(text)
}
