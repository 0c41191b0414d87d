package index

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"time"

	"golang.org/x/time/rate"

	"github.com/lohisoft/lohibot/crawler/internal/migrate"
)

const applicationID = 0x4c6f6869 // "Lohi"

var (
	//go:embed schema1.sql
	schema1 string
	//go:embed schema2.sql
	schema2 string
	//go:embed schema3.sql
	schema3 string
)

// Each released version has a frozen database in testdata.
var schema = migrate.Schema{Name: "the index", Scripts: []string{schema1, schema2, schema3}, Mark: "PRAGMA user_version = %d"}

func (x *Index) migrate(ctx context.Context) error {
	if err := x.writer.Exec(ctx, scratchOnDisk); err != nil {
		return err
	}
	err := x.write(ctx, func(t *txn) {
		var application, version, objects int
		err := t.conn.QueryRowContext(ctx, `
			SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema WHERE tbl_name NOT GLOB 'lohibot_*' AND tbl_name != 'sqlite_sequence')
			FROM pragma_application_id, pragma_user_version`).Scan(&application, &version, &objects)
		isBlank := application == 0 && version == 0 && objects == 0 // but for a crawl list
		switch {
		case err != nil:
			t.check(err)
		case !isBlank && (application != applicationID || version < 1):
			t.check(errors.New("it is another program's database, not a search index"))
		default:
			script, err := schema.Upgrade(version)
			if !t.check(err) || script == "" {
				return
			}
			if !isBlank {
				x.log.Info("upgrading the index; it is safe to stop, and the next start goes on", "from", version, "to", len(schema.Scripts))
			}
			_, err = t.conn.ExecContext(ctx, fmt.Sprintf(`%s; PRAGMA application_id = %d`, script, applicationID))
			t.check(err)
		}
	})
	if err != nil {
		return err
	}
	// This changes the file, so it waits until the file is known to be ours.
	if err := x.writer.Exec(ctx, `PRAGMA journal_mode = wal;`+scratchInMemory); err != nil {
		return err
	}
	if err := x.moveOldLinks(ctx); err != nil {
		return err
	}
	return x.rebuild(ctx)
}

// rebuildStep is how many sites one transaction of an upgrade takes.
const rebuildStep = 200

// rebuild makes the entries of the sites that a migration has left stale. Each
// step is committed, so a kill costs the work of one.
func (x *Index) rebuild(ctx context.Context) error {
	var all int
	if err := x.read(ctx, func(t *txn) { all = value[int](t, `SELECT count(DISTINCT site) FROM stale_sites`) }); err != nil || all == 0 {
		return err
	}
	progress := x.progress("upgrading the index", "sites_done", all)
	for done := 0; done < all; done += rebuildStep {
		progress(done)
		err := x.write(ctx, func(t *txn) {
			t.reindexSites(column[string](t, `SELECT DISTINCT site FROM stale_sites ORDER BY site LIMIT ?`, rebuildStep))
		})
		if err != nil {
			return err
		}
	}
	if err := x.write(ctx, (*txn).applyCounts); err != nil {
		return err
	}
	x.log.Info("index upgraded", "sites", all)
	_, err := x.tryToEmptyLog(ctx) // it has grown
	return err
}

// progress returns a function that logs, once a second at most, how many of all are done.
func (x *Index) progress(doing, counted string, all int) func(done int) {
	sometimes := rate.Sometimes{Interval: time.Second}
	return func(done int) { sometimes.Do(func() { x.log.Info(doing, counted, done, "of", all) }) }
}
