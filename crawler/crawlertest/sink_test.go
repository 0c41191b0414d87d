package crawlertest_test

import (
	"context"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/crawlertest"
)

// memorySink follows the four steps of crawler.Sink in the plainest way.
type memorySink struct {
	pages  map[string]crawler.Record
	links  []crawler.Link
	latest map[string]time.Time // by site
	purged map[string]time.Time // by domain
}

func newMemorySink() *memorySink {
	return &memorySink{pages: map[string]crawler.Record{}, latest: map[string]time.Time{}, purged: map[string]time.Time{}}
}

func under(rawURL, domain string) bool {
	u, err := url.Parse(rawURL)
	return err == nil && strings.HasSuffix("."+u.Hostname(), "."+domain)
}

func (s *memorySink) drop(isDropped func(url string) bool) {
	maps.DeleteFunc(s.pages, func(u string, _ crawler.Record) bool { return isDropped(u) })
	s.links = slices.DeleteFunc(s.links, func(l crawler.Link) bool { return isDropped(l.From) })
}

func (s *memorySink) purge(r *crawler.Result, domain string) {
	before := len(s.pages)
	s.drop(func(u string) bool { return under(u, domain) })
	s.links = slices.DeleteFunc(s.links, func(l crawler.Link) bool { return under(l.To, domain) })
	for u, page := range s.pages {
		if len(s.pages) < before && under(u, r.Site) {
			page.Anchors = nil
			s.pages[u] = page
		}
	}
	if r.Started.After(s.purged[domain]) {
		s.purged[domain] = r.Started
	}
}

func (s *memorySink) Put(_ context.Context, r *crawler.Result) error {
	for _, domain := range r.Purge {
		s.purge(r, domain)
	}
	if r.Outcome == crawler.OptedOut && len(r.Records) == 0 || s.latest[r.Site].After(r.Started) {
		return nil
	}
	s.latest[r.Site] = r.Started
	s.drop(func(u string) bool {
		return r.Replace && under(u, r.Site) || slices.Contains(r.Gone, u) ||
			slices.ContainsFunc(r.Records, func(page crawler.Record) bool { return page.URL == u })
	})
	purgedSince := func(u string) bool {
		for domain, when := range s.purged {
			if under(u, domain) && when.After(r.Started) {
				return true
			}
		}
		return false
	}
	losesPages := slices.ContainsFunc(r.Records, func(page crawler.Record) bool { return purgedSince(page.URL) })
	for _, page := range r.Records {
		if losesPages {
			page.Anchors = nil
		}
		if !purgedSince(page.URL) {
			s.pages[page.URL] = page
		}
	}
	for _, l := range r.Links {
		if !purgedSince(l.From) && !purgedSince(l.To) {
			s.links = append(s.links, l)
		}
	}
	return nil
}

func (s *memorySink) records() (records []crawler.Record, _ error) {
	for _, page := range s.pages {
		page.Anchors = slices.Clone(page.Anchors)
		for _, l := range s.links {
			if l.To == page.URL {
				page.Anchors = append(page.Anchors, l.Text)
			}
		}
		records = append(records, page)
	}
	return records, nil
}

func ExampleTestSink() {
	sink := newMemorySink() // yours, and empty
	fmt.Println(crawlertest.TestSink(context.Background(), sink, sink.records))
	// Output: <nil>
}

func TestSinkFindsEachBrokenRule(t *testing.T) {
	for rule, overlook := range map[string]func(*crawler.Result){
		"Replace drops":        func(r *crawler.Result) { r.Replace = false },
		"an outage":            func(r *crawler.Result) { r.Replace = true },
		"pages that are gone":  func(r *crawler.Result) { r.Gone = nil },
		"Purge drops a domain": func(r *crawler.Result) { r.Purge = nil },
		"stale result":         func(r *crawler.Result) { r.Started = time.Now() },
		"link text reaches":    func(r *crawler.Result) { r.Links = nil },
		"from before a purge":  func(r *crawler.Result) { r.Outcome = crawler.Completed },
		"stored as it is":      func(r *crawler.Result) { r.Records = r.Records[:min(1, len(r.Records))] },
	} {
		sink := newMemorySink()
		err := crawlertest.TestSink(t.Context(), crawler.SinkFunc(func(ctx context.Context, r *crawler.Result) error {
			overlook(r)
			return sink.Put(ctx, r)
		}), sink.records)
		if err == nil || !strings.Contains(err.Error(), rule) {
			t.Errorf("breaking %q gave %v", rule, err)
		}
	}
}
