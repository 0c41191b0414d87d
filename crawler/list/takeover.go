package list

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"time"

	"golang.org/x/time/rate"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/internal/driver"
)

// An Archive is a sink that can give back what it holds.
type Archive interface {
	crawler.Sink

	// Sites returns the first limit sites that have pages, of those whose names come after the given one.
	Sites(ctx context.Context, after string, limit int) ([]string, error)

	// Site returns a result with all the Records, Links and Originals of a site, and the home page first.
	// Its Started is that of the site's newest result, or zero if there was none.
	Site(ctx context.Context, site string) (*crawler.Result, error)
}

// Taken counts what one call of [List.TakeOver] has moved.
type Taken struct {
	Sites   int // with a seed
	Pages   int
	OptOuts int

	// Unlisted sites have pages and no seed, so they are not visited until they are added.
	Unlisted int
}

// TakeOver moves old, a list of package solo, into l, the list of a fleet. It copies
// all that old knows of its sites, and copies the stored pages from pages to sink. Where
// pages has missed a site's last visit, it copies those that the site's Memory holds.
// Pass nil for pages if the fleet goes on with the same store.
// Progress goes to log; nil means [slog.Default].
//
// It refuses a list that is being crawled, and old is never crawled again. Where both
// lists know a site, the budgets add up, the later wait holds and the newer pages stay.
// The fleet's workers may run meanwhile.
//
// After an error or a kill, call it again: it goes on where it stopped, and until
// then some sites are not visited. Once it has succeeded, a further call copies only new opt-outs.
func (l *List) TakeOver(ctx context.Context, old *List, pages Archive, sink crawler.Sink, log *slog.Logger) (Taken, error) {
	heir, isFleet := l.db.(driver.Heir)
	retiree, isSolo := old.db.(driver.Retiree)
	if !isFleet || !isSolo || sink == nil {
		return Taken{}, l.wrap(errors.New("TakeOver needs a fleet, a list of package solo and a sink"))
	}
	var theirTime time.Time
	if err := l.db.Read(ctx, `SELECT now()`, nil, into(&theirTime)); err != nil {
		return Taken{}, l.wrap(err)
	}
	m := &takeover{
		courier: &courier{List: l, sink: sink, lease: defaultLease, log: &driver.Log{Logger: cmp.Or(log, slog.Default())}},
		heir:    heir, old: old, pages: pages, ahead: max(time.Until(theirTime), 0),
	}
	name, release, err := retiree.Retire(ctx)
	if err != nil {
		return Taken{}, old.wrap(err)
	}
	defer release()
	m.name = name
	err = m.run(ctx)
	return m.taken, l.wrap(err)
}

// A takeover is one call of TakeOver. Its courier is the fleet's.
type takeover struct {
	*courier
	heir  driver.Heir
	old   *List
	name  string // of old
	pages Archive
	ahead time.Duration // how far the fleet's clock is ahead of this machine's
	taken Taken
}

// run takes the steps in order. Sites come before votes, as a vote may get a site discovered and
// visited before its budget is known. Votes come before pages, as a page is stored with its site's
// trust.
func (m *takeover) run(ctx context.Context) error {
	if err := m.settleOld(ctx); err != nil {
		return err
	}
	if err := m.takeOptOuts(ctx); err != nil {
		return err
	}
	if err := m.inBatches(ctx, "sites", 1000, m.takeSites); err != nil {
		return err
	}
	if err := m.inBatches(ctx, "votes", 1000, m.takeVotes); err != nil {
		return err
	}
	if err := m.inBatches(ctx, "pages", 50, m.takePages); err != nil {
		return err
	}
	return m.flush(ctx, `true`)
}

// settleOld does what a Work on the old list would have done first.
func (m *takeover) settleOld(ctx context.Context) error {
	if err := m.old.db.Write(ctx, moveBack+`;`+moveForward, args{"slack": clockSlack}, nil); err != nil {
		return err
	}
	c := &courier{List: m.old, sink: m.sink, lease: m.lease, log: m.log}
	if m.pages != nil {
		c.sink = m.pages
	}
	return c.deliverAll(ctx, `true`, nil)
}

// flush delivers the rows of the fleet's outbox that meet a condition, as no worker may be running.
func (m *takeover) flush(ctx context.Context, condition string) error {
	if err := m.deliverAll(ctx, condition, nil); err != nil {
		return err
	}
	return m.heir.ForgetDelivered(ctx)
}

// begin returns the last site that a step has done, and when it was first begun.
func (m *takeover) begin(ctx context.Context, step string) (last string, began time.Time, _ error) {
	err := m.db.Write(ctx, `
		INSERT INTO lohibot.imports (list, step) VALUES (@list, @step) ON CONFLICT DO NOTHING;
		SELECT last_site, began_at FROM lohibot.imports WHERE list = @list AND step = @step`,
		args{"list": m.name, "step": step}, into(&last, &began))
	return last, began, err
}

// A batch is the sites that one transaction of a step takes.
type batch struct {
	step, after string
	sites       []string // sorted
}

func (m *takeover) inBatches(ctx context.Context, step string, size int, take func(context.Context, batch) error) error {
	after, _, err := m.begin(ctx, step)
	if err != nil {
		return err
	}
	sometimes := rate.Sometimes{Interval: time.Second}
	for done := 0; ; {
		sites, err := m.oldSites(ctx, after, size)
		if err != nil || len(sites) == 0 {
			return err
		}
		if err := take(ctx, batch{step, after, sites}); err != nil {
			return err
		}
		after, done = sites[len(sites)-1], done+len(sites)
		sometimes.Do(func() { m.log.InfoContext(ctx, "importing "+step, "sites_done", done, "up_to", after) })
	}
}

// oldSites returns the next names that the old list or its archive knows.
func (m *takeover) oldSites(ctx context.Context, after string, most int) (sites []string, err error) {
	if m.pages != nil {
		if sites, err = m.pages.Sites(ctx, after, most); err != nil {
			return nil, err
		}
	}
	err = m.old.db.Read(ctx, `SELECT site FROM lohibot.sites WHERE site > @after ORDER BY site LIMIT @most`,
		args{"after": after, "most": most}, appendTo(&sites))
	slices.Sort(sites)
	sites = slices.Compact(sites)
	return sites[:min(len(sites), most)], err
}

// commit runs a script and notes that b is done, in one transaction. If another call has done b
// meanwhile, last_site would become NULL, which fails the transaction. The script gets b's sites as
// @sites.
func (m *takeover) commit(ctx context.Context, b batch, script string, params args, each func(row) error) error {
	maps.Copy(params, args{"list": m.name, "import_step": b.step, "after": b.after, "last": b.sites[len(b.sites)-1], "sites": b.sites})
	return m.db.Write(ctx, `
		UPDATE lohibot.imports SET last_site = CASE WHEN last_site = @after THEN @last END WHERE list = @list AND step = @import_step AND `+inTurn+`;`+
		script, params, each)
}

// jsonRows are rows for one of PostgreSQL's functions json_*_recordset.
type jsonRows[T any] []T

func (rows jsonRows[T]) text() (string, error) {
	text, err := json.Marshal(append([]T{}, rows...)) // not null
	return string(text), err
}

// takeOptOuts copies the old list's opt-outs, except those that an earlier call copied and that
// were opted in since.
func (m *takeover) takeOptOuts(ctx context.Context) error {
	_, began, err := m.begin(ctx, "opt-outs")
	if err != nil {
		return err
	}
	optedIn := map[string]time.Time{}
	err = m.db.Read(ctx, `SELECT domain, since FROM lohibot.opt_ins WHERE since >= @began`, args{"began": began}, func(r row) error {
		var e Exclusion
		err := r.Scan(&e.Domain, &e.Since)
		optedIn[e.Domain] = e.Since
		return err
	})
	if err != nil {
		return err
	}
	bySource, since := map[string][]string{}, map[string]time.Time{}
	err = m.old.db.Read(ctx, `SELECT domain, since, source FROM lohibot.opt_outs`, nil, func(r row) error {
		var e Exclusion
		var source string
		err := r.Scan(&e.Domain, &e.Since, &source)
		if e.Since.After(optedIn[e.Domain]) {
			bySource[source], since[e.Domain] = append(bySource[source], e.Domain), e.Since
		}
		return err
	})
	if err != nil {
		return err
	}
	for source, domains := range bySource {
		if err := m.excludeAll(ctx, domains, source); err != nil {
			return err
		}
	}
	m.taken.OptOuts = len(since)
	err = m.db.Write(ctx, `
		UPDATE lohibot.opt_outs SET since = CAST(value AS timestamptz) FROM json_each_text(@since)
		WHERE domain = key AND since > CAST(value AS timestamptz) AND `+inTurn, args{"since": since}, nil)
	if err != nil {
		return err
	}
	return errors.Join(m.tidyOptOuts(ctx), m.flush(ctx, `attempts = 0`))
}
