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
//     links from and to them. Remember the purge, and leave such pages and links
//     out of any result that started before this one. If that takes only some pages
//     of a site or a result, clear the Anchors of its other pages, since an anchor
//     may be text from a purged page.
//  2. Stop if the Outcome is OptedOut and there are no Records, or if a newer result
//     of this site (by Started) has already got past this step.
//  3. If Replace is set, drop the site's pages. Otherwise drop those in Gone
//     and those in Records. With a page, drop the links from it, and keep those to it.
//  4. Store Records and Links.
//
// With these steps, a result that is delivered twice, or after a newer one, cannot
// bring back a page that was dropped. crawlertest.TestSink checks all of this.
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
