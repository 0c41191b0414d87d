package index

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"iter"
	"maps"
	"sync"
)

// A pool is a set of connections with a cache of prepared statements, as preparing takes SQLite
// longer than running most of them. Write "LIMIT ? + 0": with a plain "LIMIT ?", SQLite prepares
// the statement again for each value.
type pool struct {
	*sql.DB
	prepared sync.Map // of *sql.Stmt, by its text
}

// A txn is a transaction that does nothing after its first error, so
// that its steps read as a list.
type txn struct {
	ctx      context.Context
	pool     *pool
	tx       *sql.Tx
	prepared map[string]*sql.Stmt // closed with tx
	err      error
}

// write commits all of change, or none of it.
func (x *Index) write(ctx context.Context, change func(*txn)) error {
	// Its statements are short, and watching ctx would cost each of them a goroutine.
	return transact(ctx, x.writer, func(t *txn) {
		t.ctx = context.WithoutCancel(ctx)
		change(t)
	})
}

// read calls look with a snapshot of the index.
func (x *Index) read(ctx context.Context, look func(*txn)) error {
	return transact(ctx, x.readers, look)
}

func transact(ctx context.Context, db *pool, steps func(*txn)) error {
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // it only fails when the transaction is over already
	t := &txn{ctx: ctx, pool: db, tx: tx, prepared: map[string]*sql.Stmt{}}
	steps(t)
	if t.err == nil {
		t.err = tx.Commit()
	}
	if t.err == nil {
		db.keep(ctx, maps.Keys(t.prepared))
		return nil
	}
	return cmp.Or(ctx.Err(), t.err) // the driver has several ways to say that ctx has ended
}

// keep prepares statements for later transactions. That takes a connection, so it cannot be done within one.
func (p *pool) keep(ctx context.Context, queries iter.Seq[string]) {
	for query := range queries {
		if _, isKept := p.prepared.Load(query); isKept {
			continue
		}
		if stmt, err := p.PrepareContext(ctx, query); err == nil { // on an error, the next transaction prepares it again
			p.prepared.Store(query, stmt) // closed with p
		}
	}
}

func (t *txn) check(err error) bool {
	if t.err == nil {
		t.err = err
	}
	return t.err == nil
}

func (t *txn) prepare(query string) (_ *sql.Stmt, ok bool) {
	if t.err == nil && t.prepared[query] == nil {
		if kept, isKept := t.pool.prepared.Load(query); isKept {
			t.prepared[query] = t.tx.StmtContext(t.ctx, kept.(*sql.Stmt))
		} else {
			t.prepared[query], t.err = t.tx.PrepareContext(t.ctx, query)
		}
	}
	return t.prepared[query], t.err == nil
}

func (t *txn) exec(query string, args ...any) {
	if stmt, ok := t.prepare(query); ok {
		_, t.err = stmt.ExecContext(t.ctx, args...)
	}
}

func (t *txn) rows(query string, args ...any) iter.Seq[*sql.Rows] {
	return func(yield func(*sql.Rows) bool) {
		stmt, ok := t.prepare(query)
		if !ok {
			return
		}
		rows, err := stmt.QueryContext(t.ctx, args...)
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
