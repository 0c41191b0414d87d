package solo

import (
	"context"
	"database/sql"
	"fmt"
	"regexp"
	"strings"

	"github.com/lohisoft/lohibot/crawler/internal/driver"
)

// A statement is one part of a script. To read rows costs database/sql a goroutine, and
// RETURNING costs SQLite a temporary table, so a plain write does neither.
type statement struct {
	*sql.Stmt
	hasRows     bool
	returnsTrue bool // it ended in "RETURNING true", which the count of changed rows now stands in for
}

var givesRows = regexp.MustCompile(`^\s*(SELECT|WITH)\b|\bRETURNING\b`)

func prepareStatement(ctx context.Context, db *sql.DB, text string) (statement, error) {
	text, returnsTrue := strings.CutSuffix(strings.TrimSpace(text), "RETURNING true")
	prepared, err := db.PrepareContext(ctx, text)
	return statement{prepared, givesRows.MatchString(text), returnsTrue}, err
}

func (s statement) run(tx *sql.Tx, args []any, each func(driver.Row) error) error {
	if s.hasRows {
		return s.query(tx, args, each)
	}
	result, err := tx.Stmt(s.Stmt).Exec(args...)
	if err != nil || !s.returnsTrue || each == nil {
		return err
	}
	changed, err := result.RowsAffected()
	for ; changed > 0 && err == nil; changed-- {
		err = each(trueRow{})
	}
	return err
}

func (s statement) query(tx *sql.Tx, args []any, each func(driver.Row) error) error {
	rows, err := tx.Stmt(s.Stmt).Query(args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if each == nil {
			continue
		}
		if err := each(row{rows}); err != nil {
			return err
		}
	}
	return rows.Err()
}

type trueRow struct{}

func (trueRow) Scan(dest ...any) error {
	isTrue, ok := dest[0].(*bool)
	if !ok {
		return fmt.Errorf("true cannot be stored in a %T", dest[0])
	}
	*isTrue = true
	return nil
}
