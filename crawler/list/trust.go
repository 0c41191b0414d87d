package list

import (
	"context"
	"maps"
	"slices"
	"strings"

	"golang.org/x/net/publicsuffix"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/internal/weburl"
)

// Trust starts at the seeds, which have 1 each. At each visit a site splits its
// trust among the sites that it links to, and these votes replace its earlier
// ones. Triggers keep the sum of the votes for each site in the table trust.

// passedOn is the part of its trust that a site gives away. As it is below 1,
// trust cannot grow by going round in circles, and all of it together stays
// under 1/(1-passedOn) for each seed.
const passedOn = 0.85

// leastTrust is the Result.Trust of a site that has lost all its votes. It is not 0,
// because sinks read 0 as the full trust of a seed.
const leastTrust = 1e-12

// trustOfSite is the trust of the row s of sites.
const trustOfSite = `CASE WHEN s.seed IS NULL THEN 0 ELSE
	CASE WHEN s.moves = 0 AND s.led_by = '' THEN 1 ELSE 0 END + coalesce((SELECT received FROM lohibot.trust WHERE site = s.site), 0) END`

// Trust returns a score for each of sites that says how well the seeds vouch for it. Spell
// the sites as [crawler.SiteOf] does; those not on the list are left out. A site given to
// Add has 1. With discovery, each site also passes 85% of its trust on to those that it
// links to, so values span many powers of ten: rank by their logarithm.
func (l *List) Trust(ctx context.Context, sites ...string) (map[string]float64, error) {
	trust := map[string]float64{}
	err := l.db.Read(ctx, `SELECT site, `+trustOfSite+` FROM lohibot.sites AS s WHERE site = ANY(@sites) AND seed IS NOT NULL`,
		args{"sites": sites}, func(r row) error {
			var site string
			var value float64
			err := r.Scan(&site, &value)
			trust[site] = value
			return err
		})
	return trust, l.wrap(err)
}

// voter returns the name under which a site votes: its own, or for a site such
// as alice.github.io the hosting suffix. Names there cost nothing, so one person
// could otherwise cast any number of votes.
func voter(site string) string {
	if suffix, isICANN := publicsuffix.PublicSuffix(site); !isICANN && strings.Contains(suffix, ".") {
		return suffix
	}
	return site
}

// isOnTheWeb is false for an IP address, and for a name that only means something in
// a local or special network. Pages link to those by mistake.
func isOnTheWeb(site string) bool {
	dot := strings.LastIndexByte(site, '.')
	return dot > 0 && !weburl.IsAddr(site) && !slices.Contains([]string{"localhost", "local", "internal", "arpa", "onion", "invalid"}, site[dot+1:])
}

// split returns the part of a site's trust that goes to the site of each host.
// The sites under one hosting suffix get one part between them.
func split(from string, hosts []string) map[string]float64 {
	byVoter := map[string][]string{}
	for _, host := range hosts {
		site := weburl.Site(host)
		if group := voter(site); site != from && isOnTheWeb(site) && !slices.Contains(byVoter[group], site) {
			byVoter[group] = append(byVoter[group], site)
		}
	}
	parts := map[string]float64{}
	for _, sites := range byVoter {
		for _, site := range sites {
			parts[site] = passedOn / float64(len(byVoter)*len(sites))
		}
	}
	return parts
}

// vote replaces the votes of r's site, if the visit saw enough to tell. A site
// that has moved votes for its new name, even without discovery.
func (w *worker) vote(ctx context.Context, l *lease, r *crawler.Result) error {
	var hosts []string
	switch {
	case r.MovedTo != "":
		hosts = []string{weburl.URL(r.MovedTo).Host()}
	case len(w.cfg.Discover) > 0 && (r.Replace || len(r.Records) > 0):
		hosts = linkedHosts(r)
	default:
		return nil
	}
	parts := split(l.site, hosts)
	targets := slices.AppendSeq([]string{}, maps.Keys(parts)) // not nil, which would be NULL
	wanted := slices.DeleteFunc(slices.Clone(targets), func(site string) bool { return !w.wants(site) })

	// Of the sites that share a voter's name, only the largest vote for a target counts.
	return w.db.Write(ctx, `
		DELETE FROM lohibot.votes WHERE `+inTurn+` AND source = @site AND NOT (target = ANY(@targets)) AND `+isCurrent+`;
		UPDATE lohibot.totals SET new_votes = new_votes + @new_votes;

		INSERT INTO lohibot.votes AS v (target, voter, source, share)
		SELECT part.key, @voter, s.site, CAST(part.value AS float8) * (`+trustOfSite+`)
		FROM lohibot.sites AS s, json_each_text(@parts) AS part
		WHERE `+inTurn+` AND s.site = @site AND s.epoch = @epoch
			AND (part.key = ANY(@wanted) OR (SELECT seed FROM lohibot.sites WHERE site = part.key) IS NOT NULL)
		ON CONFLICT (target, voter) DO UPDATE SET source = excluded.source, share = excluded.share
		WHERE excluded.share > v.share OR (excluded.share < v.share AND excluded.source = v.source)`,
		args{"site": l.site, "epoch": l.epoch, "voter": voter(l.site), "parts": parts, "targets": targets, "wanted": wanted, "new_votes": len(wanted)}, nil)
}
