package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"sync"
)

// A Pool lends out connections that keep their prepared statements, as preparing takes SQLite
// longer than running most of them. It does without sql.Tx, which starts a goroutine for each query.
type Pool struct {
	db    *sql.DB
	turns chan struct{} // has a value for each connection in use

	mu   sync.Mutex
	idle []*Conn // a stack, so that a connection with a warm cache is used first

	closing sync.Once
}

// NewPool is like [Connect] for up to so many connections, which it opens when they are needed.
func NewPool(file string, connections int, options string) (*Pool, error) {
	db, err := Connect(file, options)
	if err != nil {
		return nil, err
	}
	db.SetMaxIdleConns(0) // what the pool closes must not stay open
	return &Pool{db: db, turns: make(chan struct{}, connections)}, nil
}

// Use waits for a free connection, and calls work with it.
func (p *Pool) Use(ctx context.Context, work func(*Conn) error) error {
	select {
	case <-ctx.Done():
	case p.turns <- struct{}{}:
		defer func() { <-p.turns }()
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	c, err := p.take(ctx)
	if err != nil {
		return err
	}
	defer p.giveBack(c)
	return work(c)
}

// A Mode is how a transaction begins.
type Mode string

// A write takes the lock at once, as SQLite would not wait for it after a read.
const (
	Read  Mode = "BEGIN"
	Write Mode = "BEGIN IMMEDIATE"
)

// Transact commits all that steps does, or none of it. It heeds ctx only
// until the transaction has begun, so that its caller learns how that ended.
func (p *Pool) Transact(ctx context.Context, mode Mode, steps func(*Conn) error) error {
	return p.Use(ctx, func(c *Conn) error {
		waiting, ending, isCommitted := ctx, context.WithoutCancel(ctx), false
		if mode == Read {
			waiting = ending // it needs no lock
		}
		defer func() { // also after a panic
			if !isCommitted {
				_, _ = c.Exec(ending, `ROLLBACK`) // it fails if SQLite has rolled back by itself
			}
		}()
		_, err := c.Exec(waiting, string(mode))
		if err == nil {
			err = steps(c)
		}
		if err == nil {
			_, err = c.Exec(ending, `COMMIT`)
		}
		isCommitted = err == nil
		return err
	})
}

// Exec runs a script that is not worth preparing.
func (p *Pool) Exec(ctx context.Context, script string, args ...any) error {
	return p.Use(ctx, func(c *Conn) error {
		_, err := c.ExecContext(ctx, script, args...)
		return err
	})
}

func (p *Pool) take(ctx context.Context) (*Conn, error) {
	if c := p.lastUsed(); c != nil {
		return c, nil
	}
	conn, err := p.db.Conn(ctx)
	return &Conn{Conn: conn, prepared: map[string]*sql.Stmt{}}, err
}

func (p *Pool) lastUsed() (c *Conn) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if last := len(p.idle) - 1; last >= 0 {
		c, p.idle = p.idle[last], p.idle[:last]
	}
	return c
}

func (p *Pool) giveBack(c *Conn) {
	if !c.isUsable() {
		_ = c.discard() // its work has ended, so nothing is lost
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, c)
}

// Close waits for the work that is under way, and closes the connections. Later work fails.
func (p *Pool) Close() (err error) {
	p.closing.Do(func() {
		for range cap(p.turns) {
			p.turns <- struct{}{}
			defer func() { <-p.turns }()
		}
		for c := p.lastUsed(); c != nil; c = p.lastUsed() {
			err = errors.Join(err, c.discard())
		}
		err = errors.Join(err, p.db.Close())
	})
	return err
}
