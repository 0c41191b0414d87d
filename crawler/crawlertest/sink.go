package crawlertest

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/extract"
	"github.com/lohisoft/lohibot/internal/weburl"
)

// TestSink checks that an empty sink keeps the contract of [crawler.Sink], and
// returns an error for each rule that it breaks.
//
// The stored function returns every page that the sink holds, in any order.
// The Anchors of a page must include the texts of the other sites' links to it.
func TestSink(ctx context.Context, sink crawler.Sink, stored func() ([]crawler.Record, error)) error {
	var faults []error
	for i, c := range sinkCases {
		if err := c.run(ctx, sink, stored, fmt.Sprintf("-%d.test", i)); err != nil {
			faults = append(faults, fmt.Errorf("%s: %w", c.rule, err))
		}
	}
	return errors.Join(faults...)
}

// A sinkCase is results to store, and the pages that the sink must then hold. Its
// URLs are abbreviated: in case number N, "a/1" stands for https://a-N.test/1.
type sinkCase struct {
	rule    string
	results []result
	want    []page
}

type result struct {
	site    string
	started int // in milliseconds
	outcome crawler.Outcome
	replace bool
	pages   []page
	links   []crawler.Link
	gone    []string
	purge   []string
}

type page struct {
	at, title string
	anchors   []string
}

func (c sinkCase) run(ctx context.Context, sink crawler.Sink, stored func() ([]crawler.Record, error), suffix string) error {
	for _, r := range c.results {
		if err := sink.Put(ctx, r.expand(suffix)); err != nil {
			return fmt.Errorf("storing a result: %w", err)
		}
	}
	records, err := stored()
	if err != nil {
		return fmt.Errorf("reading the sink: %w", err)
	}
	var got, want []string
	for _, r := range records {
		if u, err := url.Parse(r.URL); err != nil || strings.HasSuffix(u.Hostname(), suffix) {
			got = append(got, describe(r))
		}
	}
	for _, p := range c.want {
		want = append(want, describe(p.expand(suffix)))
	}
	slices.Sort(got)
	slices.Sort(want)
	if !slices.Equal(got, want) {
		return fmt.Errorf("the sink holds\n\t%s\nbut should hold\n\t%s", strings.Join(got, "\n\t"), strings.Join(want, "\n\t"))
	}
	return nil
}

func describe(r crawler.Record) string {
	anchors := slices.Compact(slices.Sorted(slices.Values(r.Anchors)))
	return fmt.Sprintf("%s %q %q %v anchors %q", r.URL, r.Title, r.Description, r.Headings, anchors)
}

func expandURL(short, suffix string) string {
	end := strings.IndexAny(short, ":/")
	return "https://" + short[:end] + suffix + short[end:]
}

func (p page) expand(suffix string) crawler.Record {
	return crawler.Record{
		URL: expandURL(p.at, suffix), Title: p.title, Description: "about " + p.title,
		Headings: []extract.Heading{{Level: 1, Text: p.title}, {Level: 3, Text: "more"}},
		Anchors:  append([]string{}, p.anchors...),
	}
}

func (r result) expand(suffix string) *crawler.Result {
	out := &crawler.Result{
		Site:    weburl.Site(r.site + suffix),
		Seed:    crawler.Seed{URL: r.site + suffix},
		Started: time.Date(2020, 1, 1, 0, 0, 0, r.started*1e6, time.UTC),
		Outcome: r.outcome, Replace: r.replace,
	}
	if out.Outcome == "" {
		out.Outcome = crawler.Completed
	}
	for _, p := range r.pages {
		out.Records = append(out.Records, p.expand(suffix))
	}
	for _, l := range r.links {
		out.Links = append(out.Links, crawler.Link{From: expandURL(l.From, suffix), To: expandURL(l.To, suffix), Text: l.Text})
	}
	for _, short := range r.gone {
		out.Gone = append(out.Gone, expandURL(short, suffix))
	}
	for _, domain := range r.purge {
		out.Purge = append(out.Purge, domain+suffix)
	}
	return out
}
