package list

import (
	"context"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/internal/revisit"
	"github.com/lohisoft/lohibot/extract"
)

// Revised is the Outcome of a result that the list makes without a visit, when [List.LookAgain] or
// the opt-out of a subdomain has taken some of a site's pages. The result has the remaining pages,
// without the link texts that came from the dropped ones.
const Revised crawler.Outcome = "revised"

// queueRevision ends a script. It takes the parameters that revision returns.
const queueRevision = `
	INSERT INTO lohibot.outbox (result, started, priority, holds_up) SELECT @result, @started, @priority, @site WHERE @has_news AND ` + isCurrent

// revision returns the parameters of queueRevision: r, with its Memory turned into Records and Links.
func revision(l *lease, r crawler.Result, hasNews bool) (args, error) {
	r.Site = l.site
	addRemembered(&r)
	r.Seed, r.Outcome, r.Err, r.Memory = crawler.Seed{URL: l.seed.URL, Moves: l.seed.Moves}, Revised, nil, ""
	packed, err := r.Pack()
	return args{"site": l.site, "epoch": l.epoch, "started": l.stamp, "priority": revisionPriority, "result": packed, "has_news": hasNews}, err
}

// addRemembered gives r the Records, Links and Originals that its Memory holds.
func addRemembered(r *crawler.Result) {
	r.Originals = map[string]string{}
	for _, p := range revisit.Records(string(r.Memory), r.Site) {
		url := string(p.URL)
		r.Records = append(r.Records, crawler.Record{ // empty lists are [] in JSON, not null
			URL: url, Title: p.Title, Description: p.Description,
			Headings: append([]extract.Heading{}, p.Headings...), Anchors: append([]string{}, p.Anchors...),
		})
		for _, link := range p.Outbound {
			r.Links = append(r.Links, crawler.Link{From: url, To: string(link.To), Text: link.Text})
		}
		if p.Original != "" {
			r.Originals[url] = string(p.Original)
		}
	}
}

// resendAfterPurges restores the link texts of sites of which a subdomain has opted
// out. A sink cannot tell which of them came from there, and so has cleared them all.
func (l *List) resendAfterPurges(ctx context.Context) error {
	sites := map[string]string{} // by domain
	err := l.db.Read(ctx, `
		SELECT domain, site FROM lohibot.opt_outs AS s
		WHERE NOT is_resent AND domain <> site AND is_erased AND `+isDelivered+`
			AND NOT EXISTS (SELECT 1 FROM lohibot.sites WHERE site = s.site AND lease_until > now())
			AND NOT EXISTS (SELECT 1 FROM lohibot.outbox WHERE priority = @purge AND NOT has_pages)
		LIMIT 100`, args{"purge": purgePriority}, func(r row) error {
		var domain, site string
		err := r.Scan(&domain, &site)
		sites[domain] = site
		return err
	})
	for domain, site := range sites {
		if err == nil {
			err = l.resend(ctx, domain, site)
		}
	}
	return err
}

// resend queues a site's remembered pages for the sink again. It takes a new epoch and stamp but no
// lease, as it sends no request. If a visit starts meanwhile, the next call tries again.
func (l *List) resend(ctx context.Context, domain, site string) error {
	const remembers = `SELECT memory FROM lohibot.memories WHERE site = @site`
	turn := &lease{site: site}
	err := l.db.Write(ctx, `
		UPDATE lohibot.sites AS s SET epoch = epoch + 1, stamp = `+nextStamp+`
		WHERE site = @site AND lease_until <= now() AND `+isDelivered+` AND EXISTS (`+remembers+`)
		RETURNING epoch, stamp, coalesce(seed, ''), moves, (`+remembers+`)`,
		args{"site": site, "step": stampStep}, into(&turn.epoch, &turn.stamp, &turn.seed.URL, &turn.seed.Moves, &turn.seed.Memory))
	if err != nil {
		return err
	}
	params, err := revision(turn, crawler.Result{Memory: turn.seed.Memory}, len(revisit.Records(string(turn.seed.Memory), site)) > 0)
	if err != nil {
		return err
	}
	params["domain"] = domain
	return l.db.Write(ctx, `
		UPDATE lohibot.opt_outs SET is_resent = true WHERE domain = @domain AND ((@epoch > 0 AND `+isCurrent+`) OR NOT EXISTS (`+remembers+`));`+
		queueRevision, params, nil)
}
