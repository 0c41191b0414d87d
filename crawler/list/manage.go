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
// back, with the budget and the wait that it had.
func (l *List) Remove(ctx context.Context, typed string) error {
	site, err := l.wholeSite(typed)
	if err != nil {
		return err
	}
	dropPages, err := (&crawler.Result{Site: site, Seed: crawler.Seed{URL: site}, Outcome: Removed, Replace: true}).Pack()
	if err != nil {
		return l.wrap(err)
	}
	// The row stays, for the budget and the wait. Its new epoch ends any visit.
	return l.changeSite(ctx, args{"site": site, "drop_pages": dropPages}, `
		UPDATE lohibot.sites SET epoch = epoch + 1 WHERE site = @site AND seed IS NOT NULL AND `+inTurn+`;
		INSERT INTO lohibot.outbox (result, started, due_at, has_pages)
		SELECT @drop_pages, now(), now(), false FROM lohibot.sites WHERE site = @site AND seed IS NOT NULL;
		DELETE FROM lohibot.memories WHERE site = @site;
		DELETE FROM lohibot.mentions WHERE site = @site;
		DELETE FROM lohibot.votes WHERE source = @site;
		UPDATE lohibot.sites SET seed = NULL, removed = true, led_by = '', outcome = NULL, due_at = NULL, wake_at = NULL
		WHERE site = @site AND seed IS NOT NULL
		RETURNING true`)
}

// ClearWait ends a wait that a site has asked for, as with Retry-After. Use it
// only if the site's owner says that the wait was a mistake.
func (l *List) ClearWait(ctx context.Context, typed string) error {
	site, err := l.wholeSite(typed)
	if err != nil {
		return err
	}
	return l.changeSite(ctx, args{"site": site}, `
		UPDATE lohibot.sites SET due_at = now(), wake_at = now() WHERE site = @site AND seed IS NOT NULL AND not_before > now() AND due_at <= not_before;
		UPDATE lohibot.sites SET wake_at = due_at WHERE site = @site;
		UPDATE lohibot.sites SET not_before = least(not_before, now()), wait_cleared = true WHERE site = @site RETURNING true`)
}

// MakeDue has a site visited now, on what is left of its budget. If none is
// left, or the site has asked for a wait, the visit comes as soon as it may.
func (l *List) MakeDue(ctx context.Context, typed string) error {
	site, err := l.wholeSite(typed)
	if err != nil {
		return err
	}
	return l.changeSite(ctx, args{"site": site}, `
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
func (l *List) changeSite(ctx context.Context, params args, script string) error {
	var isListed bool
	err := l.db.Write(ctx, script, params, into(&isListed))
	if err == nil && !isListed {
		err = fmt.Errorf("%s is not on the list", params["site"])
	}
	return l.wrap(err)
}
