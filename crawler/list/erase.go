package list

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/internal/revisit"
	"github.com/lohisoft/lohibot/internal/weburl"
)

// A site's Memory holds its titles and the texts of its links to other hosts.
// The table mentions says which hosts, so that an opt-out finds every Memory
// that has words about the domain.

// An erasure is a set of opted-out domains whose words must go.
type erasure map[string]bool

func erasureOf(domains []string) erasure {
	e := erasure{}
	for _, domain := range domains {
		if !isRegistrySuffix(domain) {
			e[domain] = true
		}
	}
	return e
}

func (e erasure) domainOf(host string) string {
	for _, domain := range weburl.Domains(host) {
		if e[domain] {
			return domain
		}
	}
	return ""
}

func (e erasure) covers(host string) bool { return e.domainOf(host) != "" }

func (e erasure) prefixes() []string {
	prefixes := []string{} // not nil, which would be NULL
	for domain := range e {
		prefixes = append(prefixes, backwards(domain))
	}
	return prefixes
}

func (e erasure) coversURL(url string) bool {
	u, _, err := weburl.Typed(url) // a skipped URL may be malformed
	return err == nil && e.covers(u.Host())
}

// fromMemory returns a site's Memory without the erased hosts. The rest is kept, as it says which
// pages the sink holds.
func (e erasure) fromMemory(site, memory string) string {
	if e.covers(site) {
		return ""
	}
	return revisit.WithoutHosts(memory, e.covers)
}

func (e erasure) fromResult(r *crawler.Result) {
	if len(e) == 0 {
		return
	}
	pages := len(r.Records)
	r.Records = slices.DeleteFunc(r.Records, func(page crawler.Record) bool {
		domain := e.domainOf(weburl.URL(page.URL).Host())
		if domain != "" && !slices.Contains(r.Purge, domain) {
			r.Purge = append(r.Purge, domain)
		}
		return domain != ""
	})
	if len(r.Records) < pages {
		for i := range r.Records {
			r.Records[i].Anchors = []string{} // they do not say which page they are from
		}
	}
	r.Links = slices.DeleteFunc(r.Links, func(l crawler.Link) bool { return e.coversURL(l.From) || e.coversURL(l.To) })
	maps.DeleteFunc(r.Originals, func(page, original string) bool { return e.coversURL(page) || e.coversURL(original) })
	r.Skips = slices.DeleteFunc(r.Skips, func(s crawler.Skip) bool { return e.coversURL(s.URL) })
	r.Gone = slices.DeleteFunc(r.Gone, e.coversURL)
	if e.covers(r.Site) {
		r.Err = nil // it may quote a page's URL
	}
	r.Memory = crawler.Memory(e.fromMemory(r.Site, string(r.Memory)))
}

// erase deletes all that the list holds of the pages of opted-out domains.
// Their names stay, and the times and counts of their visits and requests.
func (l *List) erase(ctx context.Context, optedOut []string) error {
	if len(optedOut) == 0 {
		return nil
	}
	e := erasureOf(optedOut)
	domains := slices.Collect(maps.Keys(e))
	err := l.db.Write(ctx, `
		DELETE FROM lohibot.votes WHERE (source = ANY(@domains) OR target = ANY(@domains)) AND `+inTurn+`;
		UPDATE lohibot.visits SET error = '' WHERE site = ANY(@sites) AND error <> ''`,
		args{"domains": domains, "sites": slices.Collect(maps.Values(sitesByDomain(domains)))}, nil)
	if err != nil {
		return err
	}
	if err := errors.Join(l.eraseFromMemories(ctx, e), l.eraseFromOutbox(ctx, e), l.eraseFromRecords(ctx, e)); err != nil {
		return err
	}
	return l.db.Write(ctx, `UPDATE lohibot.opt_outs SET is_erased = true WHERE domain = ANY(@domains) AND `+inTurn, args{"domains": optedOut}, nil)
}

func (l *List) eraseFromMemories(ctx context.Context, e erasure) error {
	for prefixes := e.prefixes(); len(prefixes) > 0; {
		// Most domains of a long list are in no Memory, and one query filters those out. Hosts are ASCII,
		// and "~" sorts after every character of a host.
		var mentioned []string
		err := l.db.Read(ctx, `
			SELECT value FROM unnest(CAST(@prefixes AS text[])) AS value
			WHERE (SELECT host FROM lohibot.mentions WHERE host >= value ORDER BY host LIMIT 1) < value || '~'`,
			args{"prefixes": prefixes}, appendTo(&mentioned))
		if err != nil {
			return err
		}
		for _, prefix := range mentioned {
			if err := l.rewriteMemories(ctx, e, prefix); err != nil {
				return err
			}
		}
		prefixes = mentioned
	}
	return nil
}

// rewriteMemories rewrites some of the memories that mention a host with this prefix.
// One that a visit replaces meanwhile keeps its mentions, and so is found again.
func (l *List) rewriteMemories(ctx context.Context, e erasure, prefix string) error {
	memories := map[string]string{}
	err := l.db.Read(ctx, `
		SELECT site, coalesce((SELECT memory FROM lohibot.memories WHERE site = m.site), '')
		FROM lohibot.mentions AS m WHERE host >= @first AND host < @last LIMIT 100`,
		args{"first": prefix, "last": prefix + "~"}, func(r row) error {
			var site, memory string
			err := r.Scan(&site, &memory)
			memories[site] = memory
			return err
		})
	if err != nil {
		return err
	}
	for site, old := range memories {
		memory := e.fromMemory(site, old)
		err := l.db.Write(ctx, `
			UPDATE lohibot.memories SET memory = @memory WHERE site = @site AND memory = @old;
			DELETE FROM lohibot.mentions
			WHERE site = @site AND (NOT (host = ANY(@mentions)) OR (host >= @first AND host < @last))
				AND NOT EXISTS (SELECT 1 FROM lohibot.memories WHERE site = @site AND memory <> @memory);
			DELETE FROM lohibot.memories WHERE site = @site AND memory = ''`,
			args{"site": site, "old": old, "memory": memory, "mentions": mentions(crawler.Memory(memory)), "first": prefix, "last": prefix + "~"}, nil)
		if err != nil {
			return err
		}
	}
	return nil
}

func (l *List) eraseFromOutbox(ctx context.Context, e erasure) error {
	for { // until nothing is left, as another erasure may change a row between our read and our write
		var changes []args
		err := l.db.Read(ctx, `SELECT id, result FROM lohibot.outbox WHERE has_pages`, nil, func(stored row) error {
			var id int64
			var old []byte
			if err := stored.Scan(&id, &old); err != nil {
				return err
			}
			r, err := crawler.UnpackResult(old)
			if err != nil {
				return nil // an unreadable result reaches no sink, and must not stop the erasing
			}
			before, _ := r.Pack() // it has just been read from JSON
			e.fromResult(r)
			packed, err := r.Pack()
			if !bytes.Equal(packed, before) {
				changes = append(changes, args{"id": id, "old": old, "result": packed})
			}
			return err
		})
		if err != nil || len(changes) == 0 {
			return err
		}
		for _, change := range changes {
			if err := l.db.Write(ctx, `UPDATE lohibot.outbox SET result = @result WHERE id = @id AND result = @old`, change, nil); err != nil {
				return err
			}
		}
	}
}

// optOutsIn returns the opted-out domains that r has words about, given the hosts in its Memory.
func (l *List) optOutsIn(ctx context.Context, r *crawler.Result, remembered []string) (domains []string, _ error) {
	hosts := slices.Concat(linkedHosts(r), remembered)
	for _, original := range r.Originals {
		hosts = append(hosts, weburl.URL(original).Host())
	}
	exclusions, err := l.exclusionsAround(ctx, r.Site, hosts)
	for _, e := range exclusions {
		domains = append(domains, e.Domain)
	}
	return domains, err
}

// dropOptedOut removes from r all that has opted out by now, and returns those domains.
func (l *List) dropOptedOut(ctx context.Context, r *crawler.Result) ([]string, error) {
	domains, err := l.optOutsIn(ctx, r, revisit.Hosts(string(r.Memory)))
	erasureOf(domains).fromResult(r)
	return domains, err
}

// eraseLateOptOuts runs after r is committed, and erases the domains that have opted out since r
// was filtered. Their own erasing may have run before the commit, and so missed r.
func (l *List) eraseLateOptOuts(ctx context.Context, r *crawler.Result, lastPurge time.Time, dropped []string) error {
	var latest time.Time
	if err := l.db.Read(ctx, `SELECT purge_stamp FROM lohibot.totals`, nil, into(&latest)); err != nil || latest.Equal(lastPurge) {
		return err
	}
	domains, err := l.optOutsIn(ctx, r, revisit.Hosts(string(r.Memory)))
	if err != nil {
		return err
	}
	return l.erase(ctx, without(domains, slices.Sorted(slices.Values(dropped))))
}

func linkedHosts(r *crawler.Result) []string {
	hosts := map[string]bool{}
	for _, link := range r.Links {
		hosts[weburl.URL(link.To).Host()] = true
	}
	return slices.Collect(maps.Keys(hosts))
}

// mentions returns the hosts in a Memory, as the table mentions stores them.
func mentions(memory crawler.Memory) []string { return mentionsOf(revisit.Hosts(string(memory))) }

func mentionsOf(remembered []string) []string {
	hosts := []string{} // not nil, which would be NULL
	for _, host := range remembered {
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
