// Package history prints what a crawl list has done to a site or a server, for
// an operator who answers its owner.
package history

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/netip"
	"slices"
	"strconv"
	"text/tabwriter"
	"time"

	"github.com/lohisoft/lohibot/crawler/list"
	"github.com/lohisoft/lohibot/examples/internal/crawlflags"
)

const zoneHint = "If the time was in another zone, add that, as in 14:02+01:00."

// Site prints a site's standing, its visits, and its requests around a time as
// a person has typed it. Without a time it prints those of the last visit.
func Site(ctx context.Context, w io.Writer, l *list.List, domain, typedTime string) error {
	at, err := parseSpan(typedTime, time.Now())
	if err != nil {
		return err
	}
	h, err := l.History(ctx, domain)
	if err != nil {
		return err
	}
	all, err := l.Requests(ctx, domain)
	if err != nil {
		return err
	}
	out := table(w)
	printHistory(out, h)
	switch {
	case len(all) == 0:
		fmt.Fprintln(out, "\nNo requests are on record.")
	case typedTime == "":
		printRequests(out, sinceLastVisit(all), "of the last visit and after it, in UTC", time.UTC)
	default:
		at, found, _ := at.search(func(s span) ([]list.Request, error) { // this one cannot fail
			return slices.DeleteFunc(slices.Clone(all), func(r list.Request) bool { return r.Started.Before(s.from) || r.Started.After(s.to) }), nil
		})
		printRequests(out, found, at.String(), at.from.Location())
		if len(found) == 0 {
			fmt.Fprintf(out, "The record has requests from %s to %s. %s\n", utc(all[0].Started), utc(all[len(all)-1].Started), zoneHint)
		}
	}
	return out.Flush()
}

// Server prints the requests to all sites at an address, around a time or else all that are on record.
func Server(ctx context.Context, w io.Writer, l *list.List, address, typedTime string) error {
	server, err := netip.ParseAddr(address)
	if err != nil {
		return fmt.Errorf("%w: %q is not an IP address", crawlflags.ErrUsage, address)
	}
	at, err := parseSpan(typedTime, time.Now())
	if err != nil {
		return err
	}
	at, found, err := at.search(func(s span) ([]list.Request, error) { return l.RequestsTo(ctx, server, s.from, s.to) })
	if err != nil {
		return err
	}
	out := table(w)
	fmt.Fprintf(out, "server\t%s\n", server)
	printRequests(out, found, at.String(), at.from.Location())
	if len(found) == 0 && typedTime != "" {
		fmt.Fprintln(out, "The record has only each site's last visits; leave out the time to see them.", zoneHint)
	}
	return out.Flush()
}

func table(w io.Writer) *tabwriter.Writer { return tabwriter.NewWriter(w, 0, 0, 2, ' ', 0) }

func utc(t time.Time) string { return t.UTC().Format(time.RFC3339) }

func printHistory(out io.Writer, h list.History) {
	fmt.Fprintf(out, "site\t%s\nseed\t%s\nrequests in this interval\t%d\n", h.Site, cmp.Or(h.Seed, "not on the list"), h.Spent)
	if h.Seed != "" {
		fmt.Fprintf(out, "led here by\t%s\ntrust\t%.3g\n", cmp.Or(h.LedBy, "its seed"), h.Trust)
	}
	excluded := false
	for _, o := range h.Exclusions {
		fmt.Fprintf(out, "opted out\t%s, since %s\n", o.Domain, utc(o.Since))
		excluded = excluded || len(o.Domain) <= len(h.Site)
	}
	if h.Seed != "" && !excluded {
		fmt.Fprintf(out, "next visit\tnot before %s\n", utc(h.NextVisit))
	}
	if len(h.Visits) == 0 {
		fmt.Fprintln(out, "visits\tnone")
	} else {
		fmt.Fprintln(out, "\nSTARTED\tWORKER\tREQUESTS\tPAGES\tOUTCOME")
	}
	for _, v := range h.Visits {
		outcome := cmp.Or(string(v.Outcome), "unfinished")
		switch {
		case v.Via == h.Site:
			outcome = "asked to read robots.txt again"
		case v.Via != "":
			outcome = "asked for the robots.txt of " + v.Via
		case v.Detail != "":
			outcome += " " + strconv.Quote(v.Detail) // the text may be the server's
		}
		fmt.Fprintf(out, "%s\t%s\t%d\t%d\t%s\n", utc(v.Started), v.Worker, v.Requests, v.Pages, outcome)
	}
}

// sinceLastVisit returns the requests of the last visit that made any, and later ones for a robots.txt.
func sinceLastVisit(all []list.Request) []list.Request {
	first := 0
	for i, r := range all {
		if r.Via == "" && !r.Visit.Equal(all[first].Visit) {
			first = i
		}
	}
	return all[first:]
}

func printRequests(out io.Writer, requests []list.Request, when string, zone *time.Location) {
	fmt.Fprintf(out, "\nRequests %s: %d\n", when, len(requests))
	if len(requests) > 0 {
		fmt.Fprintln(out, "TIME\tTOOK\tSTATUS\tBYTES\tSOURCE\tSERVER\tURL")
	}
	for _, r := range requests {
		took, status, source, url := "-", r.Failure, "-", r.URL
		if r.Elapsed > 0 || r.Status != 0 {
			took = r.Elapsed.String()
		}
		if r.Status != 0 {
			status = fmt.Sprint(r.Status, " ", r.Failure)
		}
		if r.Source.IsValid() {
			source = r.Source.String()
		}
		if r.Erased {
			url += " (path erased)"
		}
		fmt.Fprintf(out, "%s\t%s\t%s\t%d\t%s\t%s\t%s\n", r.Started.In(zone).Format("2006-01-02T15:04:05.000Z07:00"), took, status, r.Bytes, source, r.Server, url)
	}
}
