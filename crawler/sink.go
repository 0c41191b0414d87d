package crawler

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
)

// A Sink stores results. [Run] calls Put once for each visit, one call at a
// time; a slow sink slows the crawl, and an error stops it. Put may keep r.
//
// A sink that holds a lasting copy of the web applies a result in one
// transaction, like this:
//
//  1. For each domain in Purge, drop its pages, its subdomains' pages, and the
//     links from and to them. From now on, leave the same out of any result
//     that started before this one. Where a site or a result loses only some
//     pages so, clear the Anchors of the rest: they do not say where they are from.
//  2. Stop if the Outcome is OptedOut and there are no Records, or if a result
//     of this site with a later Started has got past this step.
//  3. If Replace is set, drop the site's pages. Otherwise drop those in Gone
//     and those in Records. The links from a page go with it; those to it stay.
//  4. Store Records and Links.
//
// A result may then come twice, or after a newer one, and bring nothing back.
// crawlertest.TestSink checks all of this.
type Sink interface {
	Put(ctx context.Context, r *Result) error
}

// SinkFunc makes a [Sink] of a function.
type SinkFunc func(ctx context.Context, r *Result) error

// Put calls f.
func (f SinkFunc) Put(ctx context.Context, r *Result) error { return f(ctx, r) }

// EachRecord returns a sink that calls f for each record. It is never told of
// pages to drop, so it suits a stream and not an index.
func EachRecord(f func(ctx context.Context, r Record) error) Sink {
	return SinkFunc(func(ctx context.Context, r *Result) error {
		for _, record := range r.Records {
			if err := f(ctx, record); err != nil {
				return err
			}
		}
		return nil
	})
}

// JSONLines returns a sink that writes each record as a line of JSON, with one
// Write for each site that has any.
func JSONLines(w io.Writer) Sink {
	return SinkFunc(func(_ context.Context, r *Result) error {
		if len(r.Records) == 0 {
			return nil
		}
		var lines bytes.Buffer
		encoder := json.NewEncoder(&lines)
		for _, record := range r.Records {
			if err := encoder.Encode(record); err != nil {
				return err
			}
		}
		_, err := lines.WriteTo(w)
		return err
	})
}
