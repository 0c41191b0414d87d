package list

import (
	"context"
	"fmt"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/internal/weburl"
	"github.com/lohisoft/lohibot/politeness"
)

// Removed is the Outcome of the result that drops a removed site's pages.
const Removed crawler.Outcome = "removed"

// Remove takes a site off the list, and ends any visit to it. Work sends its
// sink a result that replaces the site with nothing. Only Add brings the site
// back, with the budget and the wait that it had. A site that is listed only
// because this one had moved there goes too.
func (l *List) Remove(ctx context.Context, site string) error {
	site, err := l.wholeSite(site)
	if err != nil {
		return err
	}
	wasListed, err := l.unlist(ctx, site, true)
	return l.changed(site, wasListed, err)
}

// unlist takes a site off the list, and has the sink drop its pages. The row stays, for the budget
// and the wait, and its new epoch ends any visit. Unless isByPerson, a link or a move may list the
// site again.
func (l *List) unlist(ctx context.Context, site string, isByPerson bool) (wasListed bool, _ error) {
	dropPages, err := (&crawler.Result{Site: site, Seed: crawler.Seed{URL: site}, Outcome: Removed, Replace: true}).Pack()
	if err != nil {
		return false, err
	}
	const isListed = `site = @site AND seed IS NOT NULL AND (@by_person OR moves > 0)`
	const ifListed = ` AND EXISTS (SELECT 1 FROM lohibot.sites WHERE ` + isListed + `)`
	err = l.db.Write(ctx, `
		UPDATE lohibot.sites AS s SET epoch = epoch + 1, stamp = `+nextStamp+` WHERE `+isListed+` AND `+inTurn+`;
		DELETE FROM lohibot.outbox WHERE holds_up = @site AND priority > @purge`+ifListed+`;
		INSERT INTO lohibot.outbox (result, started, priority, holds_up, has_pages)
		SELECT @drop_pages, stamp, @priority, site, false FROM lohibot.sites WHERE `+isListed+`;
		DELETE FROM lohibot.memories WHERE site = @site`+ifListed+`;
		DELETE FROM lohibot.mentions WHERE site = @site`+ifListed+`;
		DELETE FROM lohibot.votes WHERE source = @site`+ifListed+`;
		UPDATE lohibot.visits SET record = '' WHERE site = @site AND record <> ''`+ifListed+`;
		DELETE FROM lohibot.servers WHERE name = @name`+ifListed+`;
		UPDATE lohibot.trust SET candidate = NOT @by_person WHERE site = @site`+ifListed+`;
		UPDATE lohibot.sites SET seed = NULL, removed = @by_person, led_by = '', outcome = NULL, due_at = NULL, wake_at = NULL
		WHERE `+isListed+` RETURNING true`,
		args{
			"site": site, "name": backwards(site), "by_person": isByPerson,
			"drop_pages": dropPages, "priority": resultPriority, "purge": purgePriority, "step": stampStep,
		}, into(&wasListed))
	if err == nil && (wasListed || isByPerson) { // a person may be trying again after an error here
		err = l.releaseTargets(ctx, site, "")
	}
	return wasListed, err
}

// ClearWait ends a wait that a site has asked for, as with Retry-After. Use it
// only if the site's owner says that the wait was a mistake.
func (l *List) ClearWait(ctx context.Context, site string) error {
	site, err := l.wholeSite(site)
	if err != nil {
		return err
	}
	return l.changeSite(ctx, site, `
		UPDATE lohibot.sites SET due_at = now(), wake_at = now() WHERE site = @site AND seed IS NOT NULL AND not_before > now() AND due_at <= not_before;
		UPDATE lohibot.sites SET wake_at = due_at WHERE site = @site;
		UPDATE lohibot.sites SET not_before = least(not_before, now()), wait_cleared = true WHERE site = @site RETURNING true`)
}

// MakeDue has a site visited now, on what is left of its budget. If none is
// left, or the site has asked for a wait, the visit comes as soon as it may.
func (l *List) MakeDue(ctx context.Context, site string) error {
	site, err := l.wholeSite(site)
	if err != nil {
		return err
	}
	return l.changeSite(ctx, site, `
		UPDATE lohibot.sites SET due_at = greatest(now(), not_before), wake_at = greatest(now(), not_before)
		WHERE site = @site AND seed IS NOT NULL
		RETURNING true`)
}

// wholeSite refuses a subdomain, as the person who typed it may not mean the whole site.
func (l *List) wholeSite(typed string) (string, error) {
	domain, err := politeness.Domain(typed)
	if err == nil && domain != weburl.Site(domain) {
		err = fmt.Errorf("%s is only a part of the site %s: name the site", domain, weburl.Site(domain))
	}
	return domain, l.wrap(err)
}

// changeSite runs a script that returns a row if @site is on the list.
func (l *List) changeSite(ctx context.Context, site, script string) error {
	var isListed bool
	err := l.db.Write(ctx, moveSiteBack+script, args{"site": site, "slack": clockSlack}, into(&isListed))
	return l.changed(site, isListed, err)
}

func (l *List) changed(site string, wasListed bool, err error) error {
	if err == nil && !wasListed {
		err = fmt.Errorf("%s is not on the list", site)
	}
	return l.wrap(err)
}
