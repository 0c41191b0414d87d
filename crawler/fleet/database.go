package fleet

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"reflect"
	"strings"
	"sync/atomic"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/lohisoft/lohibot/crawler/internal/driver"
)

type database struct {
	pool    *pgxpool.Pool
	checked atomic.Bool // the schema has the right version
}

// Write sends the whole script at once. The server runs it to its commit without
// waiting for this process, so one that freezes meanwhile holds no lock.
func (d *database) Write(ctx context.Context, script string, args driver.Args, each func(driver.Row) error) error {
	if err := d.checkSchema(ctx); err != nil {
		return err
	}
	named, err := bind(args)
	if err != nil {
		return err
	}
	var batch pgx.Batch
	for statement := range strings.SplitSeq(script, ";") {
		batch.Queue(statement, named).Query(func(rows pgx.Rows) (err error) {
			for each != nil && err == nil && rows.Next() {
				err = each(rows)
			}
			rows.Close()
			return errors.Join(err, rows.Err())
		})
	}
	return d.pool.SendBatch(ctx, &batch).Close()
}

// bind turns map arguments into JSON text. In some query modes pgx does not know a parameter's
// type, and then cannot encode a map itself.
func bind(args driver.Args) (pgx.NamedArgs, error) {
	named := pgx.NamedArgs(maps.Clone(args))
	for name, arg := range args {
		if reflect.TypeOf(arg).Kind() == reflect.Map {
			text, err := json.Marshal(arg)
			if err != nil {
				return nil, err
			}
			named[name] = string(text)
		}
	}
	return named, nil
}

func (*database) Name() string { return "fleet" }

func (d *database) Read(ctx context.Context, script string, args driver.Args, each func(driver.Row) error) error {
	return d.Write(ctx, script, args, each)
}

// Scrub leaves deleted rows to the server's vacuum.
func (*database) Scrub(context.Context) error { return nil }
