// Package pgstore is a [crawler.Sink] in PostgreSQL, which any number of workers
// can share. It keeps the records in the schema "pages", where your indexer reads them:
//
//	SELECT url, title, description, headings, anchors FROM pages.joined
//
// In that view a page's anchors include the text of links from other sites. The
// table pages.records also has each page's site, and a column "original" with its
// canonical URL if that is on another site. To be told of each change, use a
// fleet.Follower.
package pgstore

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/internal/pages"
	"github.com/lohisoft/lohibot/crawler/internal/postgres"
)

// A Store is safe for concurrent use.
type Store struct {
	pool    *pgxpool.Pool
	checked atomic.Bool // the schema has the right version
}

// Open connects to the database at url, which is anything that pgx accepts. It may
// be that of a fleet. The pool has up to 10 connections unless url sets pool_max_conns.
func Open(ctx context.Context, url string) (*Store, error) {
	pool, err := postgres.Connect(ctx, url)
	if err != nil {
		return nil, wrap(err)
	}
	return &Store{pool: pool}, nil
}

// Close closes the connections.
func (s *Store) Close() { s.pool.Close() }

// Migrate creates or upgrades the schema. It is safe to run again, and from several machines at once.
func (s *Store) Migrate(ctx context.Context) error {
	return wrap(pages.Schema.Migrate(ctx, s.pool, nil))
}

// Check returns an error unless the database answers, and its schema has the version that Put needs.
func (s *Store) Check(ctx context.Context) error {
	err := pages.Schema.Check(ctx, s.pool)
	s.checked.Store(err == nil)
	return wrap(err)
}

// Records and links go to the database as JSON, each with the key that joins them.
type (
	keyedRecord struct {
		crawler.Record
		PageKey  string `json:"page_key"`
		Original string `json:"original,omitzero"`
		Place    int    `json:"place"`
	}
	keyedLink struct {
		crawler.Link
		PageKey string `json:"page_key"`
	}
)

// Put applies a result in one transaction.
func (s *Store) Put(ctx context.Context, r *crawler.Result) error {
	if !s.checked.Load() {
		if err := s.Check(ctx); err != nil {
			return err
		}
	}
	records := make([]keyedRecord, len(r.Records))
	for i, record := range r.Records {
		records[i] = keyedRecord{record, crawler.PageKey(record.URL), r.Originals[record.URL], i}
	}
	links := make([]keyedLink, len(r.Links))
	for i, link := range r.Links {
		links[i] = keyedLink{link, crawler.PageKey(link.To)}
	}
	recordsJSON, recordsErr := json.Marshal(records) // pgx would not encode them in every query mode
	linksJSON, linksErr := json.Marshal(links)
	if err := errors.Join(recordsErr, linksErr); err != nil {
		return wrap(err)
	}
	onlyPurge := r.Outcome == crawler.OptedOut && len(r.Records) == 0
	_, err := s.pool.Exec(ctx, `CALL pages.put($1, $2, $3, $4, $5, $6, $7, $8, $9)`,
		r.Site, r.Started, r.Purge, onlyPurge, r.Replace, r.Gone, string(recordsJSON), string(linksJSON), r.Trust)
	return wrap(err)
}

func wrap(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("pgstore: %w", err)
}
