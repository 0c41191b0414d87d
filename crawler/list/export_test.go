package list

import (
	"context"

	"github.com/lohisoft/lohibot/crawler/internal/driver"
)

// Tamper has change rewrite each of the list's scripts. The error that it returns
// comes after the script's rows, as that of a commit does.
func (l *List) Tamper(change func(script string) (string, error)) { l.db = tampered{l.db, change} }

type tampered struct {
	driver.Driver
	change func(string) (string, error)
}

func (t tampered) Read(ctx context.Context, script string, params args, each func(row) error) error {
	script, _ = t.change(script) // a read has no commit
	return t.Driver.Read(ctx, script, params, each)
}

func (t tampered) Write(ctx context.Context, script string, params args, each func(row) error) error {
	script, fault := t.change(script)
	if fault == nil {
		return t.Driver.Write(ctx, script, params, each)
	}
	_ = t.Driver.Write(ctx, script+`; INSERT INTO lohibot.totals (sites) VALUES (NULL)`, params, each) // that undoes the script
	return fault
}

// Count returns the number of rows, given what follows FROM, or -1 after an error.
func (l *List) Count(ctx context.Context, rows string) (n int) {
	if l.db.Read(ctx, `SELECT count(*) FROM `+rows, nil, into(&n)) != nil {
		return -1
	}
	return n
}
