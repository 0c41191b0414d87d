package list

import (
	"bytes"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/internal/revisit"
	"github.com/lohisoft/lohibot/internal/weburl"
)

// A site's Memory holds its titles and the texts of its links to other hosts.
// The table mentions says which hosts, so that an opt-out finds every Memory
// that has words about the domain.

// erase deletes all that the list holds of the pages of opted-out domains.
// Their names stay, and the times and counts of their visits. Call Scrub next.
func (l *List) erase(ctx context.Context, domains []string) error {
	if len(domains) == 0 {
		return nil
	}
	params := args{"domains": domains, "sites": slices.Collect(maps.Values(sitesByDomain(domains)))}
	err := l.db.Write(ctx, `
		DELETE FROM lohibot.memories WHERE site = ANY(@sites);
		DELETE FROM lohibot.mentions WHERE site = ANY(@sites);
		UPDATE lohibot.visits SET error = '' WHERE site = ANY(@sites) AND error <> ''`, params, nil)
	if err != nil {
		return err
	}
	if err := l.db.Write(ctx, `DELETE FROM lohibot.votes WHERE (source = ANY(@domains) OR target = ANY(@domains)) AND `+inTurn, params, nil); err != nil {
		return err
	}
	if err := l.eraseMentions(ctx, domains); err != nil {
		return err
	}
	return l.eraseFromOutbox(ctx, domains)
}

// eraseMentions deletes each Memory that has words about one of domains. That
// costs its site one whole visit.
func (l *List) eraseMentions(ctx context.Context, domains []string) error {
	var prefixes, mentioned []string
	for _, domain := range domains {
		prefixes = append(prefixes, backwards(domain))
	}
	// Most of a long list is never mentioned, and one query passes over that.
	// Hosts are ASCII, and "~" sorts after all that can be in one.
	err := l.db.Read(ctx, `
		SELECT value FROM json_array_elements_text(@prefixes)
		WHERE (SELECT host FROM lohibot.mentions WHERE host >= value ORDER BY host LIMIT 1) < value || '~'`,
		args{"prefixes": prefixes}, appendTo(&mentioned))
	if err != nil {
		return err
	}
	const mentioning = `(SELECT site FROM lohibot.mentions WHERE host >= @first AND host < @last)`
	for _, prefix := range mentioned {
		err := l.db.Write(ctx, `
			DELETE FROM lohibot.memories WHERE site IN `+mentioning+`;
			DELETE FROM lohibot.mentions WHERE site IN `+mentioning,
			args{"first": prefix, "last": prefix + "~"}, nil)
		if err != nil {
			return err
		}
	}
	return nil
}

func (l *List) eraseFromOutbox(ctx context.Context, domains []string) error {
	changed := map[int64][]byte{}
	err := l.db.Read(ctx, `SELECT id, result FROM lohibot.outbox WHERE has_pages`, nil, func(stored row) error {
		var id int64
		var packed []byte
		if err := stored.Scan(&id, &packed); err != nil {
			return err
		}
		named := slices.DeleteFunc(slices.Clone(domains), func(domain string) bool { return !bytes.Contains(packed, []byte(domain)) })
		if len(named) == 0 {
			return nil
		}
		r, err := crawler.UnpackResult(packed)
		if err != nil {
			return nil // it can reach no sink, and must not hold up the rest
		}
		for _, domain := range named {
			dropDomain(r, domain)
		}
		changed[id], err = r.Pack()
		return err
	})
	if err != nil {
		return err
	}
	for id, packed := range changed {
		if err := l.db.Write(ctx, `UPDATE lohibot.outbox SET result = @result WHERE id = @id`, args{"id": id, "result": packed}, nil); err != nil {
			return err
		}
	}
	return nil
}

// dropOptedOut removes from r all that has opted out by now, and returns the opt-outs that concern r.
func (l *List) dropOptedOut(ctx context.Context, r *crawler.Result) ([]Exclusion, error) {
	exclusions, err := l.exclusionsAround(ctx, r.Site, slices.Concat(linkedHosts(r), revisit.Hosts(string(r.Memory)), r.Purge))
	for _, e := range exclusions {
		dropDomain(r, e.Domain)
	}
	return exclusions, err
}

func dropDomain(r *crawler.Result, domain string) {
	isUnder := func(url string) bool {
		u, _, err := weburl.Typed(url) // a skipped URL may be malformed
		return err == nil && weburl.IsUnder(u.Host(), domain)
	}
	pages := len(r.Records)
	r.Records = slices.DeleteFunc(r.Records, func(page crawler.Record) bool { return isUnder(page.URL) })
	r.Links = slices.DeleteFunc(r.Links, func(l crawler.Link) bool { return isUnder(l.From) || isUnder(l.To) })
	r.Skips = slices.DeleteFunc(r.Skips, func(s crawler.Skip) bool { return isUnder(s.URL) })
	r.Gone = slices.DeleteFunc(r.Gone, isUnder)
	if len(r.Records) < pages {
		r.Purge = append(r.Purge, domain)
		for i := range r.Records {
			r.Records[i].Anchors = []string{} // they do not say which page they are from
		}
	}
	if weburl.IsUnder(r.Site, domain) {
		r.Err = nil // it may quote a page's URL
	}
	if weburl.IsUnder(r.Site, domain) || len(r.Records) < pages {
		r.Memory = ""
	}
	r.Memory = crawler.Memory(revisit.WithoutHosts(string(r.Memory), func(host string) bool { return weburl.IsUnder(host, domain) }))
}

// linkedHosts returns the hosts of other sites that r links to.
func linkedHosts(r *crawler.Result) []string {
	hosts := map[string]bool{}
	for _, link := range r.Links {
		hosts[weburl.URL(link.To).Host()] = true
	}
	return slices.Collect(maps.Keys(hosts))
}

// mentions returns the rows of that table for r's Memory.
func mentions(r *crawler.Result) []string {
	hosts := []string{} // not nil, which would be NULL
	for _, host := range revisit.Hosts(string(r.Memory)) {
		hosts = append(hosts, backwards(host))
	}
	return hosts
}

// backwards turns www.example.com into "com.example.www.", so that a domain and
// all under it are one range of an index.
func backwards(host string) string {
	labels := strings.Split(host, ".")
	slices.Reverse(labels)
	return strings.Join(labels, ".") + "."
}
