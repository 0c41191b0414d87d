package main

import (
	"context"
	_ "embed"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/internal/pgschema"
)

//go:embed store.sql
var storeVersion1 string

var storeSchema = pgschema.Schema{Name: "pages", Scripts: []string{storeVersion1}}

// A store is a crawler.Sink in PostgreSQL that many workers can share.
type store struct{ pool *pgxpool.Pool }

func (s store) Put(ctx context.Context, r *crawler.Result) error {
	onlyPurge := r.Outcome == crawler.OptedOut && len(r.Records) == 0
	_, err := s.pool.Exec(ctx, `CALL pages.put($1, $2, $3, $4, $5, $6, $7, $8)`,
		r.Site, r.Started, r.Purge, onlyPurge, r.Replace, r.Gone, r.Records, r.Links)
	return err
}
