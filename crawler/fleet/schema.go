package fleet

import (
	"context"
	_ "embed"
	"errors"
	"log/slog"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"

	"github.com/lohisoft/lohibot/crawler/internal/postgres"
)

var (
	//go:embed schema1.sql
	version1 string
	//go:embed schema2.sql
	version2 string
	//go:embed schema3.sql
	version3 string
	//go:embed schema3_withdrawals.sql
	withdrawals string

	schema = postgres.Schema{Name: "lohibot", Scripts: []string{version1, version2, version3 + ";\n" + withdrawals}}
)

func (d *database) riverMigrator() (*rivermigrate.Migrator[pgx.Tx], error) {
	return rivermigrate.New(riverpgxv5.New(d.pool), &rivermigrate.Config{Schema: schema.Name, Logger: slog.New(slog.DiscardHandler)})
}

// migrate applies River's scripts before ours, which queue jobs.
func (d *database) migrate(ctx context.Context) error {
	river, err := d.riverMigrator()
	if err != nil {
		return err
	}
	return schema.Migrate(ctx, d.pool, func(ctx context.Context) error {
		_, err := river.Migrate(ctx, rivermigrate.DirectionUp, nil)
		return err
	})
}

// checkSchema returns an error unless our tables and River's are as this program needs them.
func (d *database) checkSchema(ctx context.Context) error {
	if d.checked.Load() {
		return nil
	}
	if err := schema.Check(ctx, d.pool); err != nil {
		return err
	}
	river, err := d.riverMigrator()
	if err != nil {
		return err
	}
	tables, err := river.Validate(ctx, nil)
	if err != nil {
		return err
	}
	if !tables.OK {
		return errors.New("the tables of River in the schema lohibot are older than this program needs: run migrate")
	}
	d.checked.Store(true)
	return nil
}
