package list

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"time"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/internal/weburl"
)

// These are the steps of TakeOver that merge the old list's sites with the fleet's.

// An oldSite is a row of sites. Its keys in JSON are the columns' names.
type oldSite struct {
	Site        string     `json:"site"`
	Seed        *string    `json:"seed"`
	Moves       int        `json:"moves"`
	LedBy       string     `json:"led_by"`
	Removed     bool       `json:"removed"`
	NotBefore   time.Time  `json:"not_before"`
	Spent       int        `json:"spent"`
	ResetsAt    time.Time  `json:"resets_at"`
	DueAt       *time.Time `json:"due_at"`
	Stamp       time.Time  `json:"stamp"`
	Outcome     *string    `json:"outcome"`
	PutOff      int        `json:"put_off"`
	Unchanged   int        `json:"unchanged"`
	FirstFailed time.Time  `json:"first_failed"`
	LastFailed  time.Time  `json:"last_failed"`
	DeadFor     string     `json:"dead_for"`
}

type oldVisit struct {
	Site     string    `json:"site"`
	Worker   string    `json:"worker"`
	Via      string    `json:"via"`
	Started  time.Time `json:"started_at"`
	Requests int       `json:"requests"`
	Pages    int       `json:"pages"`
	Outcome  string    `json:"outcome"`
	Detail   string    `json:"error"`
	Record   string    `json:"record"`
}

type oldServer struct {
	Name    string    `json:"name"`
	Since   time.Time `json:"since"`
	Server  string    `json:"server"`
	Started time.Time `json:"started_at"`
}

// readSites reads the old rows, and shifts their times to the fleet's clock. A killed visit's lease
// counts as a wait, since it covers the pause after the last request.
func (m *takeover) readSites(ctx context.Context, names []string) (sites jsonRows[oldSite], _ error) {
	err := m.old.db.Read(ctx, `
		SELECT site, seed, moves, led_by, removed, greatest(not_before, lease_until) + @ahead, spent, resets_at + @ahead,
			coalesce(due_at + @ahead, 'epoch'), coalesce(stamp, (SELECT max(started_at) FROM lohibot.visits AS v WHERE v.site = s.site), 'epoch'),
			outcome, put_off, unchanged, first_failed, last_failed, dead_for
		FROM lohibot.sites AS s WHERE site = ANY(@sites)`,
		args{"sites": names, "ahead": m.ahead}, func(r row) error {
			var s oldSite
			var due time.Time
			var deadFor time.Duration
			err := r.Scan(&s.Site, &s.Seed, &s.Moves, &s.LedBy, &s.Removed, &s.NotBefore, &s.Spent, &s.ResetsAt,
				&due, &s.Stamp, &s.Outcome, &s.PutOff, &s.Unchanged, &s.FirstFailed, &s.LastFailed, &deadFor)
			if s.Seed != nil || !due.Equal(unixEpoch) {
				s.DueAt = &due
			}
			s.DeadFor = fmt.Sprintf("%f seconds", deadFor.Seconds())
			sites = append(sites, s)
			return err
		})
	return sites, err
}

func (m *takeover) readVisits(ctx context.Context, sites []string, optedOut erasure) (visits jsonRows[oldVisit], _ error) {
	err := m.old.db.Read(ctx, `SELECT site, worker, via, started_at, requests, pages, outcome, error, record FROM lohibot.visits WHERE site = ANY(@sites)`,
		args{"sites": sites}, func(r row) error {
			var v oldVisit
			err := r.Scan(&v.Site, &v.Worker, &v.Via, &v.Started, &v.Requests, &v.Pages, &v.Outcome, &v.Detail, &v.Record)
			v.Record = optedOut.fromRecord(v.Record)
			visits = append(visits, v)
			return err
		})
	return visits, err
}

func (m *takeover) readServers(ctx context.Context, sites []string) (servers jsonRows[oldServer], _ error) {
	var names []string
	for _, site := range sites {
		names = append(names, backwards(site))
	}
	err := m.old.db.Read(ctx, `SELECT name, since, server, started_at FROM lohibot.servers WHERE name = ANY(@names)`, args{"names": names}, func(r row) error {
		var s oldServer
		err := r.Scan(&s.Name, &s.Since, &s.Server, &s.Started)
		servers = append(servers, s)
		return err
	})
	return servers, err
}

// optOutsOf returns the fleet's opt-outs that cover all or a part of any of the sites.
func (m *takeover) optOutsOf(ctx context.Context, sites []string) (erasure, error) {
	var domains, optedOut []string
	for _, site := range sites {
		domains = append(domains, weburl.Domains(site)...)
	}
	err := m.db.Read(ctx, `SELECT domain FROM lohibot.opt_outs WHERE site = ANY(@sites) OR domain = ANY(@domains)`,
		args{"sites": sites, "domains": domains}, appendTo(&optedOut))
	return erasureOf(optedOut), err
}

// takeSites merges the sites' rows and histories. Raising the epoch ends any open visit, which
// would overwrite the merged budget, and frees epochs for the old visits. The sites are not visited
// until takePages wakes them. Seeds merge as in addSites, but a site that the fleet has removed
// stays removed.
func (m *takeover) takeSites(ctx context.Context, b batch) error {
	sites, sitesErr := m.readSites(ctx, b.sites)
	optedOut, optOutsErr := m.optOutsOf(ctx, b.sites)
	visits, visitsErr := m.readVisits(ctx, b.sites, optedOut)
	servers, serversErr := m.readServers(ctx, b.sites)
	sitesJSON, sitesJSONErr := sites.text()
	visitsJSON, visitsJSONErr := visits.text()
	serversJSON, serversJSONErr := servers.text()
	if err := errors.Join(sitesErr, optOutsErr, visitsErr, serversErr, sitesJSONErr, visitsJSONErr, serversJSONErr); err != nil {
		return err
	}
	listed, removed := 0, []string{}
	for _, s := range sites {
		if s.Seed != nil {
			listed++
		} else if s.Removed {
			removed = append(removed, s.Site)
		}
	}
	if err := m.removeFound(ctx, removed); err != nil {
		return err
	}
	const fromOld = ` FROM json_populate_recordset(NULL::lohibot.sites, @old_sites) AS o WHERE s.site = o.site`
	err := m.commit(ctx, b, moveBack+` AND site = ANY(@sites);
		INSERT INTO lohibot.sites (site) SELECT unnest(CAST(@sites AS text[])) ON CONFLICT DO NOTHING;
		UPDATE lohibot.sites AS s
		SET epoch = s.epoch + @kept, stamp = greatest(s.stamp, o.stamp), `+timesAreSetNow+`,
			not_before = greatest(s.not_before, o.not_before), due_at = greatest(s.due_at, o.due_at), wake_at = NULL,
			spent = CASE WHEN s.resets_at > now() THEN s.spent ELSE 0 END + CASE WHEN o.resets_at > now() THEN o.spent ELSE 0 END,
			resets_at = greatest(s.resets_at, o.resets_at), removed = s.removed OR (o.removed AND s.seed IS NULL)`+fromOld+`;
		UPDATE lohibot.sites AS s SET seed = o.seed, moves = o.moves, led_by = o.led_by`+fromOld+`
			AND o.seed IS NOT NULL AND NOT s.removed AND (s.seed IS NULL OR (s.led_by <> '' AND o.led_by = ''));
		UPDATE lohibot.sites AS s
		SET outcome = o.outcome, put_off = o.put_off, unchanged = o.unchanged,
			first_failed = o.first_failed, last_failed = o.last_failed, dead_for = o.dead_for`+fromOld+`
			AND s.seed IS NOT NULL AND o.outcome IS NOT NULL AND (s.outcome IS NULL OR s.stamp = o.stamp);
		UPDATE lohibot.trust AS t SET candidate = false FROM lohibot.sites AS s
		WHERE t.site = ANY(@sites) AND s.site = t.site AND candidate AND (s.seed IS NOT NULL OR s.removed);

		WITH own AS (DELETE FROM lohibot.visits WHERE site IN (SELECT site FROM json_to_recordset(@old_sites) AS o (site text)) RETURNING *),
		both_lists AS (
			SELECT *, row_number() OVER (PARTITION BY site ORDER BY started_at DESC) - 1 AS age
			FROM (
				SELECT DISTINCT ON (site, started_at, worker) * -- a backup of the list has the same visits
				FROM (TABLE own UNION ALL SELECT * FROM json_populate_recordset(NULL::lohibot.visits, @old_visits)) AS twice) AS v)
		INSERT INTO lohibot.visits (site, epoch, worker, via, started_at, requests, pages, outcome, record, error)
		SELECT s.site, s.epoch - age, worker, via, started_at, requests, pages, v.outcome, record,
			CASE WHEN EXISTS (SELECT FROM lohibot.opt_outs AS o WHERE o.site = s.site) THEN '' ELSE error END
		FROM both_lists AS v JOIN lohibot.sites AS s ON s.site = v.site WHERE age < @kept;
		INSERT INTO lohibot.servers SELECT * FROM json_populate_recordset(NULL::lohibot.servers, @old_servers) ON CONFLICT DO NOTHING`,
		args{"old_sites": sitesJSON, "old_visits": visitsJSON, "old_servers": serversJSON, "kept": visitsKept + recordsKept, "slack": clockSlack}, nil)
	if err != nil {
		return err
	}
	m.taken.Sites += listed
	late, err := m.optOutsOf(ctx, b.sites) // an opt-out made meanwhile may have missed the rows just committed
	if err != nil || maps.Equal(late, optedOut) {
		return err
	}
	return m.rewriteRecords(ctx, late, b.sites)
}

// removeFound removes those of sites that the fleet has only from a link or a move.
func (m *takeover) removeFound(ctx context.Context, sites []string) error {
	var found []string
	err := m.db.Read(ctx, `SELECT site FROM lohibot.sites WHERE site = ANY(@sites) AND seed IS NOT NULL AND led_by <> ''`, args{"sites": sites}, appendTo(&found))
	for _, site := range found {
		if err == nil {
			_, err = m.unlist(ctx, site, true)
		}
	}
	return err
}

type oldVote struct {
	Target string  `json:"target"`
	Voter  string  `json:"voter"`
	Source string  `json:"source"`
	Share  float64 `json:"share"`
}

func (m *takeover) takeVotes(ctx context.Context, b batch) error {
	var votes jsonRows[oldVote]
	err := m.old.db.Read(ctx, `SELECT target, voter, source, share FROM lohibot.votes WHERE source = ANY(@sites)`, args{"sites": b.sites}, func(r row) error {
		var v oldVote
		err := r.Scan(&v.Target, &v.Voter, &v.Source, &v.Share)
		votes = append(votes, v)
		return err
	})
	text, textErr := votes.text()
	if err := errors.Join(err, textErr); err != nil {
		return err
	}
	return m.commit(ctx, b, `
		INSERT INTO lohibot.votes SELECT * FROM json_populate_recordset(NULL::lohibot.votes, @votes) AS v
		WHERE (SELECT seed FROM lohibot.sites WHERE site = v.source) IS NOT NULL
			AND NOT EXISTS (SELECT FROM lohibot.opt_outs WHERE domain IN (v.source, v.target))
		ON CONFLICT DO NOTHING;
		UPDATE lohibot.totals SET new_votes = new_votes + @new_votes`,
		args{"votes": text, "new_votes": len(votes)}, nil)
}

// hasRead is true of a row of visits that has told the sink what the site's pages are.
const hasRead = `(pages > 0 OR outcome IN ('forbidden', 'moved'))`

// oldPages are a site's pages with its Memory. Those stay together, as the Memory says what the sink holds.
type oldPages struct {
	Name     string    `json:"name"`
	ReadAt   time.Time `json:"read_at"`
	Packed   []byte    `json:"packed"` // nil without an archive
	Count    int       `json:"count"`
	Memory   string    `json:"memory"`
	Mentions []string  `json:"mentions"`

	result  *crawler.Result
	dropped []string // the opt-outs that it has been cleared of
}

// readPages returns nil if there is nothing to take.
func (m *takeover) readPages(ctx context.Context, site string) (*oldPages, error) {
	p := &oldPages{Name: site}
	var memory crawler.Memory
	err := m.old.db.Read(ctx, `
		SELECT coalesce((SELECT memory FROM lohibot.memories WHERE site = @site), ''),
			coalesce((SELECT max(started_at) FROM lohibot.visits WHERE site = @site AND `+hasRead+`), 'epoch')`,
		args{"site": site}, into(&memory, &p.ReadAt))
	if err != nil || m.pages == nil && memory == "" {
		return nil, err
	}
	r := &crawler.Result{}
	if m.pages != nil {
		if r, err = m.pages.Site(ctx, site); err != nil {
			return nil, err
		}
		if memory != "" && r.Started.Before(fromStored(p.ReadAt)) { // the last visit went to another sink, such as OpenSearch
			r = &crawler.Result{Site: site, Memory: memory}
			addRemembered(r)
		}
		if len(r.Records) == 0 {
			return nil, nil
		}
	}
	r.Site, r.Seed.URL, r.Outcome, r.Replace, r.Memory = site, site, crawler.Completed, true, memory
	p.result = r
	if p.dropped, err = m.dropOptedOut(ctx, r); err != nil {
		return nil, err
	}
	p.Count, p.Memory, p.Mentions = len(r.Records), string(r.Memory), mentions(r.Memory)
	if m.pages != nil {
		forSink := *r
		forSink.Memory = ""
		p.Packed, err = forSink.Pack()
	}
	return p, err
}

// takePages commits each site's pages as a visit would, unless the fleet has read the site since.
func (m *takeover) takePages(ctx context.Context, b batch) error {
	var lastPurge time.Time
	if err := m.db.Read(ctx, `SELECT purge_stamp FROM lohibot.totals`, nil, into(&lastPurge)); err != nil {
		return err
	}
	var all jsonRows[*oldPages]
	for _, site := range b.sites {
		p, err := m.readPages(ctx, site)
		if err != nil {
			return err
		}
		if p != nil {
			all = append(all, p)
		}
	}
	text, err := all.text()
	if err != nil {
		return err
	}
	var pages, unlisted int
	err = m.commit(ctx, b, `
		WITH won AS (
			UPDATE lohibot.sites AS s SET epoch = epoch + 1, stamp = `+nextStamp+`
			FROM json_to_recordset(@pages) AS p (name text, read_at timestamptz, packed text, count int, memory text, mentions text[])
			WHERE s.site = p.name AND NOT removed
				AND NOT EXISTS (SELECT FROM lohibot.visits AS v WHERE v.site = s.site AND started_at > read_at AND `+hasRead+`)
			RETURNING s.site, s.seed, s.stamp, p.*),
		forgotten AS (DELETE FROM lohibot.memories WHERE site IN (SELECT site FROM won WHERE memory = '')),
		remembered AS (
			INSERT INTO lohibot.memories (site, memory) SELECT site, memory FROM won WHERE memory <> ''
			ON CONFLICT (site) DO UPDATE SET memory = excluded.memory),
		mentioned AS (INSERT INTO lohibot.mentions (site, host) SELECT site, unnest(mentions) FROM won ON CONFLICT DO NOTHING),
		queued AS (
			INSERT INTO lohibot.outbox (result, started, priority, holds_up)
			SELECT decode(packed, 'base64'), stamp, @priority, site FROM won WHERE packed IS NOT NULL)
		SELECT coalesce(sum(count), 0), count(*) FILTER (WHERE seed IS NULL AND count > 0) FROM won;

		UPDATE lohibot.sites SET wake_at = due_at WHERE site = ANY(@sites) AND seed IS NOT NULL AND wake_at IS NULL`,
		args{"pages": text, "priority": resultPriority, "step": stampStep}, into(&pages, &unlisted))
	if err != nil {
		return err
	}
	m.taken.Pages, m.taken.Unlisted = m.taken.Pages+pages, m.taken.Unlisted+unlisted
	for _, p := range all {
		if err := m.eraseLateOptOuts(ctx, p.result, lastPurge, p.dropped); err != nil {
			return err
		}
	}
	return m.flush(ctx, `attempts = 0`)
}
