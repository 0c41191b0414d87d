package crawler

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/lohisoft/lohibot/extract"
	"github.com/lohisoft/lohibot/internal/frontier"
	"github.com/lohisoft/lohibot/internal/sitemap"
	"github.com/lohisoft/lohibot/internal/wall"
	"github.com/lohisoft/lohibot/internal/weburl"
)

// takePage keeps of a page what its directives allow.
func (v *visit) takePage(ctx context.Context, u weburl.URL, page *extract.Page, bodyHash uint64) error {
	noIndex := page.NoIndex || !page.UnavailableAfter.IsZero() && time.Now().After(page.UnavailableAfter)
	if !noIndex {
		if original := v.harvest.addRecord(newRecord(u, page), bodyHash); original != u {
			v.harvest.alias(u, original)
			return refuse(ReasonDuplicate, "the same body as "+string(original))
		}
	}
	for _, link := range page.Links {
		to, err := weburl.Clean(link.URL)
		switch follow := !page.NoFollow && !link.NoFollow; {
		case err != nil || to == u:
		case !v.owns(to, u):
			// A link names the page it is from, which noindex forbids.
			if follow && !noIndex {
				v.harvest.addLink(u, to, link.Text)
			}
		case !follow:
			v.frontier.Hold(to)
		case v.discover(ctx, to):
			v.harvest.addAnchor(u, to, link.Text)
		}
	}
	if noIndex {
		return refuse(ReasonNoIndex, "marked noindex")
	}
	return nil
}

func newRecord(u weburl.URL, page *extract.Page) Record {
	r := Record{URL: string(u), Title: page.Title, Description: page.Description, Headings: page.Headings}
	if page.NoSnippet {
		r.Description = ""
	} else if page.MaxSnippet > 0 {
		r.Description = strings.TrimSpace(fmt.Sprintf("%.*s", min(page.MaxSnippet, len(r.Description)), r.Description))
	}
	if page.Paywalled || r.Headings == nil {
		r.Headings = []extract.Heading{}
	}
	return r
}

// owns reports whether u is on the visited site, given a URL that is.
func (v *visit) owns(u, known weburl.URL) bool {
	host := u.Host()
	return host == known.Host() || weburl.IsUnder(host, v.site) && weburl.Site(host) == v.site
}

// discover queues a URL of the site, and reports whether it may give a record.
func (v *visit) discover(ctx context.Context, u weburl.URL) bool {
	if v.frontier.Knows(u) {
		return true
	}
	why := unwanted(u)
	if why == "" && v.frontier.Add(u) {
		return true
	}
	v.frontier.Reject(u)
	v.skip(ctx, u, cmp.Or(why, ReasonLimit))
	return false
}

// unwanted returns why u is not worth a request, or "".
func unwanted(u weburl.URL) Reason {
	switch {
	case frontier.IsFile(u):
		return ReasonFile
	case frontier.IsAction(u), wall.IsSignInLink(u):
		return ReasonAction
	}
	return ""
}

func (v *visit) takeSitemap(ctx context.Context, from weburl.URL, entries []sitemap.Entry) {
	for _, e := range entries {
		if e.IsSitemap {
			v.addSitemap(ctx, from, e.URL)
		} else if u, err := from.Follow(e.URL); err == nil && v.owns(u, from) {
			v.discover(ctx, u)
		}
	}
}

func (v *visit) addSitemap(ctx context.Context, from weburl.URL, ref string) {
	if len(v.sitemaps) >= 4*maxSitemaps { // some will be repeats
		return
	}
	if u, err := from.Follow(ref); err == nil && v.owns(u, from) {
		v.sitemaps = append(v.sitemaps, u)
	} else if err == nil {
		v.skip(ctx, u, ReasonOffSite)
	}
}
