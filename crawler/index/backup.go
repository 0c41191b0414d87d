package index

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/lohisoft/lohibot/crawler/internal/sqlite"
)

// Backup copies the index at path to a new file, as it is at one moment and with any
// crawl list that shares its file. Programs that have it open go on reading and writing.
//
// It neither changes nor upgrades the index, and overwrites no file. The new one
// appears only once it is whole, and only its owner may read it.
func Backup(ctx context.Context, path, to string) error {
	if err := backUp(ctx, path, to); err != nil {
		return fmt.Errorf("backing up %s: %w", path, err)
	}
	return nil
}

func backUp(ctx context.Context, path, to string) error {
	if _, err := os.Stat(path); err != nil {
		return err
	}
	for _, name := range []string{to, to + "-wal"} { // SQLite would replay a leftover log into the copy
		if _, err := os.Lstat(name); err == nil {
			return fmt.Errorf("%s: %w", name, fs.ErrExist)
		}
	}
	part, err := os.CreateTemp(filepath.Dir(to), filepath.Base(to)+".part")
	if err != nil {
		return err
	}
	defer os.Remove(part.Name())
	if err := errors.Join(copyInto(ctx, path, part.Name()), part.Sync(), part.Close()); err != nil {
		return err
	}
	return os.Rename(part.Name(), to)
}

func copyInto(ctx context.Context, path, empty string) error {
	file, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	if empty, err = filepath.Abs(empty); err != nil { // so that SQLite reads no name as a URI
		return err
	}
	db, err := sqlite.Connect(file, "mode=ro")
	if err != nil {
		return err
	}
	defer db.Close()
	var application int
	if err := db.QueryRowContext(ctx, `PRAGMA application_id`).Scan(&application); err != nil {
		return err
	}
	if application != applicationID {
		return errors.New("it is not a search index")
	}
	if _, err := db.ExecContext(ctx, `VACUUM INTO ?`, empty); err != nil {
		return err
	}
	return unmark(ctx, empty)
}
