package list

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"time"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/schedule"
	"github.com/lohisoft/lohibot/internal/weburl"
)

// How many visits a site's history keeps. Anyone can cause a visit that only reads a robots.txt
// (see Visit.Via), so those are counted separately, and cannot push out the real ones.
const (
	visitsKept  = 30
	recordsKept = 5 // visits whose requests are kept; also how many visits with a Via are kept
)

var errLeaseLost = errors.New("the lease on the site has run out")

// A lease is the right to send requests to one site. Taking it raises the epoch in the site's row,
// which voids every earlier lease. Only the holder changes the site's standing, so it works on a
// copy and writes that back.
type lease struct {
	site     string
	epoch    int64
	started  time.Time // by the database's clock
	received time.Time // the same moment by ours, or a little later

	stamp       time.Time // the Started of its result
	lastPurge   time.Time // the stamp of the latest purge before it
	seed        crawler.Seed
	standing    schedule.Standing // by the database's clock
	discovered  bool
	hasTargets  bool      // sites are listed because it had moved there
	waitCleared bool      // ever, by ClearWait
	anyAnswerAt time.Time // when any site of the list last gave a page

	// What has happened under the lease.
	requests  int
	record    recorder
	servers   map[netip.Addr]time.Time // when each address last got a row in the table servers
	metOutage bool                     // the visit ended with ErrNetworkDown
}

// now returns the database's time, or a little less. So store a wait as a duration from SQL's
// now(), where that lag can only make it longer.
func (l *lease) now() time.Time { return l.started.Add(time.Since(l.received)) }

// isHeld is true of the row of sites whose lease is still good.
const isHeld = `site = @site AND epoch = @epoch AND lease_until > now()`

// isCurrent is true while nobody has taken the site since, even if the lease has run out.
const isCurrent = `EXISTS (SELECT 1 FROM lohibot.sites WHERE site = @site AND epoch = @epoch)`

// take returns a lease on a site that nobody has and whose wait is over, or nil.
// A site that is taken for its own visit must also be due.
func (w *worker) take(ctx context.Context, site string, forOwnVisit bool) (*lease, error) {
	l := &lease{site: site, servers: map[netip.Addr]time.Time{}}
	s := &l.standing
	err := w.db.Write(ctx, `
		UPDATE lohibot.sites AS s SET epoch = epoch + 1, lease_until = now() + @lease, stamp = `+nextStamp+`, `+timesAreSetNow+`
		WHERE site = @site AND lease_until <= now() AND not_before <= now() AND (NOT @own OR (seed IS NOT NULL AND due_at <= now() AND `+isDelivered+`))
		RETURNING epoch, now(), stamp, (SELECT purge_stamp FROM lohibot.totals),
			coalesce(seed, ''), moves, moves = 0 AND led_by <> '', wait_cleared, (SELECT answered_at FROM lohibot.totals),
			EXISTS (SELECT 1 FROM lohibot.sites AS t WHERE t.led_by = @site AND t.moves > 0),
			coalesce(outcome = 'unreachable', false), coalesce((SELECT memory FROM lohibot.memories WHERE site = @site AND @own), ''),
			spent, resets_at, put_off, unchanged, first_failed, last_failed, dead_for`,
		args{"site": site, "own": forOwnVisit, "lease": w.storedLease(), "step": stampStep},
		into(&l.epoch, &l.started, &l.stamp, &l.lastPurge,
			&l.seed.URL, &l.seed.Moves, &l.discovered, &l.waitCleared, &l.anyAnswerAt, &l.hasTargets,
			&l.seed.WasUnreachable, &l.seed.Memory,
			&s.Spent, &s.ResetsAt, &s.Retries, &s.Unchanged, &s.FirstFailed, &s.LastFailed, &s.DeadFor))
	if err != nil || l.epoch == 0 {
		return nil, err
	}
	l.received = time.Now()
	if l.anyAnswerAt.After(l.started.Add(clockSlack)) {
		l.anyAnswerAt = unixEpoch // it was noted while the clock was ahead
	}
	if l.waitCleared {
		w.crawler.ClearWait(site) // the row's wait is over, so any that the crawler remembers was cleared
	}
	s.FirstFailed, s.LastFailed = fromStored(s.FirstFailed), fromStored(s.LastFailed)
	return l, nil
}

// storedLease is the lease that is written to the database. It is longer than Config.Lease by the
// delay, so that the site still gets its pause after the last request of a worker that died.
func (w *worker) storedLease() time.Duration { return w.cfg.Lease + w.policy.Delay }

// logStart adds the lease to the site's history. Via is as in [Visit].
func (w *worker) logStart(ctx context.Context, l *lease, via string) error {
	const (
		start     = `INSERT INTO lohibot.visits (site, epoch, worker, via, started_at) VALUES (@site, @epoch, @worker, @via, @started)`
		isOfKind  = `site = @site AND (via = '') = (@via = '')`
		theLatest = `SELECT epoch FROM lohibot.visits WHERE ` + isOfKind + ` ORDER BY epoch DESC LIMIT 1`
		expire    = `
			DELETE FROM lohibot.visits WHERE ` + isOfKind + ` AND epoch <= (` + theLatest + ` OFFSET @visits_kept);
			UPDATE lohibot.visits SET record = '' WHERE ` + isOfKind + ` AND epoch <= (` + theLatest + ` OFFSET @records_kept) AND record <> '';
			DELETE FROM lohibot.servers WHERE name = @name AND started_at NOT IN (SELECT started_at FROM lohibot.visits WHERE site = @site AND record <> '')`
	)
	params := args{"site": l.site, "epoch": l.epoch, "worker": w.cfg.Name, "via": via, "started": l.started}
	if l.epoch <= recordsKept {
		return w.db.Write(ctx, start, params, nil)
	}
	params["name"], params["visits_kept"], params["records_kept"] = backwards(l.site), visitsKept, recordsKept
	if via != "" {
		params["visits_kept"] = recordsKept
	}
	return w.db.Write(ctx, start+`;`+expire, params, nil)
}

// spend is the check before each request. It records the request and renews the
// lease. It returns a refusal if the request must not be sent, and an error if
// the database did not answer. After an error it may be called again.
func (w *worker) spend(ctx context.Context, l *lease, r crawler.Request) (refusal, err error) {
	now, standing, requests := l.now(), l.standing, l.requests
	if r.Spends {
		var isLeft bool
		standing, isLeft = w.policy.Spend(standing, now)
		if !isLeft {
			return fmt.Errorf("the budget of %s for this interval is spent", l.site), nil
		}
		requests++
	}
	const (
		isAllowed = isHeld + ` AND NOT EXISTS (SELECT 1 FROM ` + optOutsOfDomains + `)`
		count     = `
			UPDATE lohibot.sites SET lease_until = now() + @lease,
				spent = CASE WHEN @spends THEN @spent ELSE spent END, resets_at = CASE WHEN @spends THEN now() + @until_reset ELSE resets_at END
			WHERE ` + isAllowed + `;
			UPDATE lohibot.visits SET requests = @requests, record = record || @line
			WHERE site = @site AND epoch = @epoch AND EXISTS (SELECT 1 FROM lohibot.sites WHERE ` + isAllowed + `) RETURNING true`
		countAtNewServer = count + `;
			INSERT INTO lohibot.servers (name, since, server, started_at)
			SELECT @name, @since, @server, started_at FROM lohibot.visits WHERE site = @site AND epoch = @epoch AND record <> '' ON CONFLICT DO NOTHING`
	)
	host := weburl.URL(r.URL).Host()
	line, record := l.record.announce(r, now.Sub(l.started))
	script, params := count, args{
		"site": l.site, "epoch": l.epoch, "domains": weburl.Domains(host), "lease": w.storedLease(),
		"spends": r.Spends, "spent": standing.Spent, "until_reset": standing.ResetsAt.Sub(now), "requests": requests, "line": line,
	}
	since := l.servers[r.Server]
	if now.Sub(since) > serverPeriod {
		script, since = countAtNewServer, now
		params["name"], params["since"], params["server"] = backwards(l.site), since, r.Server.String()
	}
	var allowed bool
	if err := w.db.Write(ctx, script, params, into(&allowed)); err != nil {
		return nil, err
	}
	if allowed {
		l.standing, l.requests, l.record, l.servers[r.Server] = standing, requests, record, since
		return nil, nil
	}
	optedOut, err := w.widestOptOut(ctx, host)
	switch {
	case optedOut == "":
		return errLeaseLost, err
	case isRegistrySuffix(optedOut): // an OptOutError would purge the site
		return fmt.Errorf("all under %s is excluded", optedOut), err
	}
	return &crawler.OptOutError{Domain: optedOut}, err
}

func (w *worker) renew(ctx context.Context, l *lease) (held bool, _ error) {
	err := w.db.Write(ctx, `UPDATE lohibot.sites SET lease_until = now() + @lease WHERE `+isHeld+` RETURNING true`,
		args{"site": l.site, "epoch": l.epoch, "lease": w.storedLease()}, into(&held))
	return held, err
}

// noteWait needs no lease: a site's wait holds, whichever worker was told of it.
func (w *worker) noteWait(ctx context.Context, site string, notBefore time.Time) error {
	return w.db.Write(ctx, moveSiteBack+`
		UPDATE lohibot.sites
		SET not_before = now() + @wait, wake_at = CASE WHEN seed IS NOT NULL THEN greatest(wake_at, now() + @wait) END, `+timesAreSetNow+`
		WHERE site = @site AND not_before < now() + @wait`,
		args{"site": site, "wait": time.Until(notBefore), "slack": clockSlack}, nil)
}

// giveBack ends a lease that was taken only for a robots.txt. It wakes the site, whose
// own visit may have been claimed meanwhile and would otherwise wait for a lease.
func (w *worker) giveBack(ctx context.Context, l *lease) error {
	return w.db.Write(ctx, moveSiteBack+`
		UPDATE lohibot.sites SET lease_until = now(), not_before = greatest(not_before, now() + @delay), `+timesAreSetNow+`,
			wake_at = CASE WHEN wake_at IS NOT NULL THEN greatest(due_at, not_before, now() + @delay) END
		WHERE site = @site AND epoch = @epoch;`+endRecord,
		args{"site": l.site, "epoch": l.epoch, "delay": w.policy.Delay, "slack": clockSlack, "last_line": l.record.lastLine()}, nil)
}

// postpone ends a lease without a result.
func (w *worker) postpone(ctx context.Context, l *lease, by time.Duration, notAdmitted bool) error {
	return w.db.Write(ctx, moveSiteBack+`
		UPDATE lohibot.sites SET lease_until = now(), due_at = now() + @by, wake_at = now() + @by, not_admitted = @not_admitted, `+timesAreSetNow+`
		WHERE site = @site AND epoch = @epoch`,
		args{"site": l.site, "epoch": l.epoch, "by": by, "not_admitted": notAdmitted, "slack": clockSlack}, nil)
}
