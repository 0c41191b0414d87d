// Package pages has the PostgreSQL schema "pages". Package pgstore writes to it, and a fleet's followers read it.
package pages

import (
	_ "embed"

	"github.com/lohisoft/lohibot/crawler/internal/postgres"
)

var (
	//go:embed schema1.sql
	version1 string
	//go:embed schema2.sql
	version2 string
	//go:embed schema3.sql
	version3 string
)

// Schema has all versions of the tables.
var Schema = postgres.Schema{Name: "pages", Scripts: []string{version1, version2, version3}}
