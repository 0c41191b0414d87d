package list

import (
	"context"
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/lohisoft/lohibot/internal/weburl"
	"github.com/lohisoft/lohibot/politeness"
)

// The table servers finds the visits that asked an address. A visit adds a row when it first asks
// one, and again after each serverPeriod, so the index also finds a time in a long visit.
const serverPeriod = 5 * time.Minute

const mostVisitsPerServer = 10_000 // in one answer

// A Request is one entry in the record of what was sent to a site.
type Request struct {
	Site    string
	Started time.Time // by the database's clock, like the times of visits
	Elapsed time.Duration

	// URL is printable ASCII, and has no session id. If an opt-out has Erased its
	// path and query, only the scheme and host are left.
	URL    string
	Erased bool

	Status int // 0 if no response came
	Bytes  int // of the body, as far as it was read and before it was unzipped

	// Failure is empty if the response came whole. Otherwise it is "no connection",
	// "no answer", "broke off", "not sent" or "answer not recorded". That last one is
	// for the latest request of a visit that is under way, or whose worker was killed.
	Failure string

	Source netip.Addr // ours; zero if none was configured and there was no connection yet
	Server netip.Addr

	Visit       time.Time // the Started of its [Visit]
	Worker, Via string    // as in its Visit
}

// Requests returns what was sent to the site that a domain or URL belongs to, the
// oldest first. The list keeps the requests of a site's last 5 visits, robots.txt and
// failed requests included, and also those of the last 5 visits that only read a
// robots.txt (see [Visit.Via]). It writes each request down before it is sent.
// [List.Remove] deletes them.
//
// They name pages that were never stored, so show them only to the operator.
func (l *List) Requests(ctx context.Context, domain string) ([]Request, error) {
	domain, err := politeness.Domain(domain)
	if err != nil {
		return nil, l.wrap(err)
	}
	requests, err := l.readRequests(ctx, []string{weburl.Site(domain)}, unixEpoch, func(Request) bool { return true })
	return requests, l.wrap(err)
}

// RequestsTo is like [List.Requests] for all the sites at a server's address. It returns
// the requests that began between from and to, and refuses a span with over 10,000 visits.
func (l *List) RequestsTo(ctx context.Context, server netip.Addr, from, to time.Time) ([]Request, error) {
	server = server.Unmap()
	var sites []string
	firstVisit := to
	// A request begins a little before or after it is written down, so the span is wider by a period.
	err := l.db.Read(ctx, `SELECT name, started_at FROM lohibot.servers WHERE server = @server AND since BETWEEN @from AND @to LIMIT @most`,
		args{"server": server.String(), "from": toStored(from).Add(-2 * serverPeriod), "to": to.Add(serverPeriod), "most": mostVisitsPerServer + 1},
		func(r row) error {
			var name string
			var visit time.Time
			err := r.Scan(&name, &visit)
			if sites = append(sites, forwards(name)); visit.Before(firstVisit) {
				firstVisit = visit
			}
			return err
		})
	if len(sites) > mostVisitsPerServer {
		err = fmt.Errorf("more than %d visits asked %s in that time: give a shorter one", mostVisitsPerServer, server)
	}
	if err != nil || len(sites) == 0 {
		return nil, l.wrap(err)
	}
	requests, err := l.readRequests(ctx, sites, firstVisit, func(r Request) bool {
		return r.Server == server && !r.Started.Before(from) && !r.Started.After(to)
	})
	return requests, l.wrap(err)
}

func (l *List) readRequests(ctx context.Context, sites []string, firstVisit time.Time, isWanted func(Request) bool) (requests []Request, _ error) {
	err := l.db.Read(ctx, `
		SELECT site, started_at, worker, via, record FROM lohibot.visits WHERE site = ANY(@sites) AND started_at >= @first AND record <> ''`,
		args{"sites": sites, "first": firstVisit}, func(r row) error {
			var ofVisit Request
			var record string
			err := r.Scan(&ofVisit.Site, &ofVisit.Visit, &ofVisit.Worker, &ofVisit.Via, &record)
			for _, request := range readRecord(record, ofVisit) {
				if isWanted(request) {
					requests = append(requests, request)
				}
			}
			return err
		})
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(requests, func(a, b Request) int { return a.Started.Compare(b.Started) })
	return requests, nil
}

// endRecord is a statement that adds @last_line. It needs no lease, and passes over a record that has been deleted.
const endRecord = `UPDATE lohibot.visits SET record = record || @last_line WHERE site = @site AND epoch = @epoch AND record <> ''`

// eraseFromRecords erases the paths of the requests to opted-out domains.
func (l *List) eraseFromRecords(ctx context.Context, e erasure) error {
	sites, err := l.sitesAround(ctx, e)
	if err != nil {
		return err
	}
	for batch := range slices.Chunk(sites, sitesPerRead) {
		// Taking the row lock waits for any write that began before the opt-out. Later writes record no opted-out path.
		if err := l.db.Write(ctx, `SELECT 1 FROM lohibot.sites WHERE site = ANY(@sites) AND `+inTurn+` FOR UPDATE`, args{"sites": batch}, nil); err != nil {
			return err
		}
		if err := l.rewriteRecords(ctx, e, batch); err != nil {
			return err
		}
	}
	return nil
}

// sitesAround returns the sites that the domains belong to, and the sites under the domains that
// have requests on record, such as ann.blogspot.com under blogspot.com.
func (l *List) sitesAround(ctx context.Context, e erasure) ([]string, error) {
	sites := map[string]bool{}
	for domain := range e {
		sites[weburl.Site(domain)] = true
	}
	var parents []string
	err := l.db.Read(ctx, `
		SELECT value FROM unnest(CAST(@prefixes AS text[])) AS value
		WHERE (SELECT name FROM lohibot.servers WHERE name > value ORDER BY name LIMIT 1) < value || '~'`,
		args{"prefixes": e.prefixes()}, appendTo(&parents))
	var names []string
	for _, prefix := range parents {
		if err == nil {
			err = l.db.Read(ctx, `SELECT DISTINCT name FROM lohibot.servers WHERE name > @first AND name < @last`,
				args{"first": prefix, "last": prefix + "~"}, appendTo(&names))
		}
	}
	for _, name := range names {
		sites[forwards(name)] = true
	}
	return slices.Collect(maps.Keys(sites)), err
}

func (l *List) rewriteRecords(ctx context.Context, e erasure, sites []string) error {
	for { // until nothing is left, as another erasure may change a record between our read and our write
		var changes []args
		err := l.db.Read(ctx, `SELECT site, epoch, record FROM lohibot.visits WHERE site = ANY(@sites) AND record <> ''`, args{"sites": sites}, func(r row) error {
			var site, old string
			var epoch int64
			err := r.Scan(&site, &epoch, &old)
			if record := e.fromRecord(old); record != old {
				changes = append(changes, args{"site": site, "epoch": epoch, "old": old, "record": record})
			}
			return err
		})
		if err != nil || len(changes) == 0 {
			return err
		}
		for _, change := range changes {
			// The lines that a visit has added meanwhile stay.
			err := l.db.Write(ctx, `
				UPDATE lohibot.visits SET record = @record || substr(record, length(@old) + 1)
				WHERE site = @site AND epoch = @epoch AND substr(record, 1, length(@old)) = @old`, change, nil)
			if err != nil {
				return err
			}
		}
	}
}

// forwards undoes backwards.
func forwards(name string) string {
	return strings.TrimSuffix(backwards(strings.TrimSuffix(name, ".")), ".")
}
