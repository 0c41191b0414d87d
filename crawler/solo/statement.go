package solo

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/lohisoft/lohibot/crawler/internal/driver"
	"github.com/lohisoft/lohibot/crawler/internal/sqlite"
)

// runScript runs a script within a transaction. Its now() is the time of this call.
func runScript(c *sqlite.Conn, script string, args driver.Args, each func(driver.Row) error) error {
	named, err := bind(args)
	if err != nil {
		return err
	}
	for _, s := range statementsOf(script) {
		if err := s.run(c, named, each); err != nil {
			return err
		}
	}
	return nil
}

// A statement is one part of a script. RETURNING costs SQLite a temporary table, so a plain write does without.
type statement struct {
	text        string
	hasRows     bool
	returnsTrue bool // it ended in "RETURNING true", which the count of changed rows now stands in for
}

var (
	givesRows  = regexp.MustCompile(`^\s*(SELECT|WITH)\b|\bRETURNING\b`)
	translated sync.Map // of []statement, by script
)

func statementsOf(script string) (statements []statement) {
	if known, ok := translated.Load(script); ok {
		return known.([]statement)
	}
	for text := range strings.SplitSeq(translate(script), ";") {
		text, returnsTrue := strings.CutSuffix(strings.TrimSpace(text), "RETURNING true")
		statements = append(statements, statement{text, givesRows.MatchString(text), returnsTrue})
	}
	translated.Store(script, statements)
	return statements
}

func (s statement) run(c *sqlite.Conn, args []any, each func(driver.Row) error) error {
	if s.hasRows {
		return s.query(c, args, each)
	}
	result, err := c.Exec(context.Background(), s.text, args...)
	if err != nil || !s.returnsTrue || each == nil {
		return err
	}
	changed, err := result.RowsAffected()
	for ; changed > 0 && err == nil; changed-- {
		err = each(trueRow{})
	}
	return err
}

func (s statement) query(c *sqlite.Conn, args []any, each func(driver.Row) error) error {
	rows, err := c.Query(context.Background(), s.text, args...)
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
