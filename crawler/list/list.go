package list

import (
	"fmt"
	"sync/atomic"
	"time"

	"github.com/lohisoft/lohibot/crawler/internal/driver"
)

// A List is a handle on a crawl list. It is safe for concurrent use.
type List struct {
	db      driver.Driver
	workers atomic.Int64 // calls of Work that are running
}

// New is for packages solo and fleet. Get a List from their Open.
func New(db driver.Driver) *List { return &List{db: db} }

type (
	args = driver.Args
	row  = driver.Row
)

func (l *List) wrap(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", l.db.Name(), err)
}

func into(dest ...any) func(row) error {
	return func(r row) error { return r.Scan(dest...) }
}

// appendTo adds the only column of each row to values.
func appendTo[T any](values *[]T) func(row) error {
	return func(r row) error {
		var value T
		err := r.Scan(&value)
		*values = append(*values, value)
		return err
	}
}

// The tables have the start of 1970 where Go has the zero Time.
var unixEpoch = time.Unix(0, 0)

func toStored(t time.Time) time.Time {
	if t.IsZero() {
		return unixEpoch
	}
	return t
}

func fromStored(t time.Time) time.Time {
	if t.Equal(unixEpoch) {
		return time.Time{}
	}
	return t
}
