package main

import (
	"context"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/lohisoft/lohibot/crawler"
)

// A store is a crawler.Sink in PostgreSQL that many workers can share.
type store struct{ pool *pgxpool.Pool }

// Records and links go to the database as JSON, each with the key that joins them.
type (
	keyedRecord struct {
		crawler.Record
		PageKey string `json:"page_key"`
	}
	keyedLink struct {
		crawler.Link
		PageKey string `json:"page_key"`
	}
)

func (s store) Put(ctx context.Context, r *crawler.Result) error {
	records := make([]keyedRecord, len(r.Records))
	for i, record := range r.Records {
		records[i] = keyedRecord{record, crawler.PageKey(record.URL)}
	}
	links := make([]keyedLink, len(r.Links))
	for i, link := range r.Links {
		links[i] = keyedLink{link, crawler.PageKey(link.To)}
	}
	onlyPurge := r.Outcome == crawler.OptedOut && len(r.Records) == 0
	_, err := s.pool.Exec(ctx, `CALL pages.put($1, $2, $3, $4, $5, $6, $7, $8)`,
		r.Site, r.Started, r.Purge, onlyPurge, r.Replace, r.Gone, records, links)
	return err
}
