package sqlite

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
)

// A Conn is a connection of a [Pool]. Its Exec and Query prepare each statement once. Write
// "LIMIT ? + 0": with a plain "LIMIT ?", SQLite prepares the statement again for each value.
type Conn struct {
	*sql.Conn
	prepared map[string]*sql.Stmt
}

func (c *Conn) prepare(ctx context.Context, query string) (*sql.Stmt, error) {
	if c.prepared[query] == nil {
		stmt, err := c.PrepareContext(ctx, query)
		if err != nil {
			return nil, err
		}
		c.prepared[query] = stmt
	}
	return c.prepared[query], nil
}

// Exec runs a prepared statement. Watching a ctx that can end costs a goroutine.
func (c *Conn) Exec(ctx context.Context, query string, args ...any) (sql.Result, error) {
	stmt, err := c.prepare(ctx, query)
	if err != nil {
		return nil, err
	}
	return stmt.ExecContext(ctx, args...)
}

// Query is like [Conn.Exec] for a statement that gives rows.
func (c *Conn) Query(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	stmt, err := c.prepare(ctx, query)
	if err != nil {
		return nil, err
	}
	return stmt.QueryContext(ctx, args...)
}

// isUsable asks the driver, which gives up on a connection that an interrupt may have left in the middle of a statement.
func (c *Conn) isUsable() (isValid bool) {
	err := c.Raw(func(conn any) error {
		isValid = conn.(driver.Validator).IsValid()
		return nil
	})
	return err == nil && isValid
}

func (c *Conn) discard() (err error) {
	for _, stmt := range c.prepared {
		err = errors.Join(err, stmt.Close())
	}
	return errors.Join(err, c.Close())
}
