// Package sqlite is how the one-machine list and the index connect to their file.
package sqlite

import (
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"
	"time"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// Patience is how long to wait for another program that is writing to the file.
const Patience = 30 * time.Second

// Connect opens a file by its absolute path. The options are the driver's, in the form of a URL's query.
func Connect(file, options string) (*sql.DB, error) {
	if !strings.Contains(options, "_busy_timeout=") {
		options = fmt.Sprintf("_busy_timeout=%d&%s", Patience.Milliseconds(), options)
	}
	// As a URI, so that ? and # can be part of the name.
	uri := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(file), "/"), RawQuery: options}
	return sql.Open("sqlite", uri.String())
}

// IsBusy reports whether err says that another connection has the file locked.
func IsBusy(err error) bool {
	e, ok := errors.AsType[*sqlite.Error](err)
	return ok && e.Code() == sqlite3.SQLITE_BUSY
}
