package solo

import (
	"database/sql"
	"encoding/json"
	"reflect"
	"regexp"
	"strings"
	"time"

	"github.com/lohisoft/lohibot/crawler/internal/driver"
)

// Package list writes PostgreSQL's SQL and passes Go's types. This file turns
// both into SQLite's: times and durations are microseconds, and lists are JSON.

var (
	spellings = strings.NewReplacer(
		"lohibot.", "lohibot_",
		"now()", "@now",
		"'epoch'", "0",
		"greatest(", "max(",
		"least(", "min(",
		"json_each_text(", "json_each(",
		"unnest(CAST(", "json_each(",
		" AS text[])) AS value", ")",
		"= ANY(ARRAY(", "IN (SELECT * FROM (",
		" FOR UPDATE SKIP LOCKED", "", // a transaction here locks the whole file
		" FOR UPDATE", "",
	)
	anyOfList = regexp.MustCompile(`= ANY\((@\w+)\)`)
)

func translate(script string) string {
	return spellings.Replace(anyOfList.ReplaceAllString(script, "IN (SELECT value FROM json_each($1))"))
}

func bind(args driver.Args) ([]any, error) {
	named := []any{sql.Named("now", time.Now().UnixMicro())}
	for name, arg := range args {
		switch value := arg.(type) {
		case time.Time:
			arg = value.UnixMicro()
		case time.Duration:
			arg = value.Microseconds()
		case []byte:
		default:
			if kind := reflect.TypeOf(arg).Kind(); kind == reflect.Slice || kind == reflect.Map {
				text, err := json.Marshal(arg)
				if err != nil {
					return nil, err
				}
				arg = string(text)
			}
		}
		named = append(named, sql.Named(name, arg))
	}
	return named, nil
}

// A row can also scan microseconds into a time.Time or a time.Duration.
type row struct{ *sql.Rows }

func (r row) Scan(dest ...any) error {
	targets, micros := make([]any, len(dest)), make([]int64, len(dest))
	for i, d := range dest {
		switch d.(type) {
		case *time.Time, *time.Duration:
			targets[i] = &micros[i]
		default:
			targets[i] = d
		}
	}
	err := r.Rows.Scan(targets...)
	for i, d := range dest {
		switch d := d.(type) {
		case *time.Time:
			*d = time.UnixMicro(micros[i])
		case *time.Duration:
			*d = time.Duration(micros[i]) * time.Microsecond
		}
	}
	return err
}
