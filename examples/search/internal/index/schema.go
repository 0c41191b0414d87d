package index

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
)

const applicationID = 0x4c6f6869 // "Lohi"

//go:embed schema1.sql
var schema1 string

// migrations[n] leads from version n to version n+1. Never change one that has
// been released: add the next, and freeze a database of it in testdata.
var migrations = []string{schema1}

func (x *Index) migrate(ctx context.Context) error {
	err := x.write(ctx, func(t *txn) {
		var application, version, objects int
		err := t.tx.QueryRowContext(ctx, `
			SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
			FROM pragma_application_id, pragma_user_version`).Scan(&application, &version, &objects)
		isBlank := application == 0 && version == 0 && objects == 0
		switch {
		case err != nil:
			t.check(err)
		case !isBlank && (application != applicationID || version < 1):
			t.check(errors.New("it is another program's database, not a search index"))
		case version > len(migrations):
			t.check(fmt.Errorf("it is from a newer release: its schema has version %d, and this program knows up to %d", version, len(migrations)))
		case version < len(migrations):
			for _, migration := range migrations[version:] {
				t.exec(migration)
			}
			t.exec(fmt.Sprintf(`PRAGMA application_id = %d; PRAGMA user_version = %d`, applicationID, len(migrations)))
		}
	})
	if err != nil {
		return err
	}
	// This changes the file, so it waits until the file is known to be ours.
	_, err = x.writer.ExecContext(ctx, `PRAGMA journal_mode = wal`)
	return err
}
