package list

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/lohisoft/lohibot/internal/weburl"
	"github.com/lohisoft/lohibot/politeness"
)

// The refusals of [List.LookAgain].
var (
	ErrNotVisited = errors.New("the site is not on the list, or has opted out")
	ErrTooSoon    = errors.New("the site's robots.txt is read again once an hour at most")
	ErrMustWait   = errors.New("the site has asked for a wait, or is left alone after a failure")
	ErrMayNotAsk  = errors.New("the database is read-only, or its user lacks GRANT INSERT (site) ON lohibot.looks")
)

const betweenLooks = time.Hour

// LookAgain has a worker read the robots.txt of domain's site again, and take what
// that now forbids out of the sink. It returns at once, with the time from which it
// may be called again for the site. A worker in any process starts within a second,
// before all that is due, or as soon as the site's open visit and its pause are over.
//
// It is safe to offer to the public. It spends no budget, does not change when the next
// visit is due, and is not one of the seven visits after which an unread page is dropped.
// A robots.txt that fails erases nothing. With [ErrTooSoon] and [ErrMustWait], next says
// when to try again. The crawler's Guard is asked. Its Admit is not, because the sink
// may still hold pages of a site that Admit refuses.
//
// In a fleet, a database user that can only read gets [ErrMayNotAsk]. This lets it ask, and do nothing else:
//
//	GRANT INSERT (site) ON lohibot.looks TO search
func (l *List) LookAgain(ctx context.Context, domain string) (next time.Time, _ error) {
	domain, err := politeness.Domain(domain)
	if err != nil {
		return next, l.wrap(err)
	}
	const (
		ifVisited = ` FROM lohibot.sites WHERE site = @site AND seed IS NOT NULL AND NOT EXISTS (SELECT 1 FROM lohibot.opt_outs WHERE domain = ANY(@domains))`
		mustWait  = `not_before > now() + @minute` // the worker just sleeps through a shorter wait
	)
	params := args{"site": weburl.Site(domain), "domains": weburl.Domains(domain), "minute": time.Minute}
	var isTaken, isWaiting bool
	err = l.db.Write(ctx, `INSERT INTO lohibot.looks (site) SELECT site`+ifVisited+` AND NOT `+mustWait+` ON CONFLICT DO NOTHING RETURNING true`, params, into(&isTaken))
	switch {
	case isNotAllowed(err):
		return next, l.wrap(ErrMayNotAsk)
	case err != nil:
		return next, l.wrap(err)
	case isTaken:
		return time.Now().Add(betweenLooks), nil
	}

	var now, waitEnds, lookedAt time.Time
	err = l.db.Read(ctx, `SELECT now(), `+mustWait+`, not_before, coalesce((SELECT coalesce(looked_at, now()) FROM lohibot.looks WHERE site = @site), 'epoch')`+ifVisited,
		params, into(&now, &isWaiting, &waitEnds, &lookedAt))
	next = time.Now().Add(max(waitEnds.Sub(now), lookedAt.Add(betweenLooks).Sub(now), time.Second))
	switch {
	case err != nil, now.IsZero():
		return time.Time{}, l.wrap(cmp.Or(err, ErrNotVisited))
	case isWaiting:
		return next, l.wrap(ErrMustWait)
	}
	return next, l.wrap(ErrTooSoon)
}

func isNotAllowed(err error) bool {
	const lacksPrivilege, readOnly = "42501", "25006"
	var refusal interface{ SQLState() string }
	return errors.As(err, &refusal) && (refusal.SQLState() == lacksPrivilege || refusal.SQLState() == readOnly)
}
