package solo

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/lohisoft/lohibot/crawler/list"
)

// A List is a [list.List] in an SQLite file.
type List struct {
	*list.List
	db *database
}

// Open opens the list in the SQLite file at path, and creates or upgrades it as
// needed. The list's tables are named lohibot_*, so it can share the file with
// your own. Any number of processes may have it open, but only one may Work.
// That one locks an empty file beside the list, whose name ends in "-lock".
func Open(ctx context.Context, path string) (*List, error) {
	if path == "" {
		return nil, errors.New("solo: Open needs the name of a file")
	}
	absolute, err := filepath.Abs(path)
	if err != nil {
		return nil, wrap(err)
	}
	db, err := openDatabase(absolute)
	if err != nil {
		return nil, wrap(err)
	}
	if err := db.migrate(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("solo: opening %s: %w", path, err), db.close())
	}
	return &List{List: list.New(db), db: db}, nil
}

// Close closes the file. Call it after Work has returned.
func (l *List) Close() error { return wrap(l.db.close()) }

func wrap(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("solo: %w", err)
}
