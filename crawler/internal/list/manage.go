package list

import (
	"context"
	"fmt"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/internal/weburl"
	"github.com/lohisoft/lohibot/politeness"
)

// Removed is the outcome of the result that drops a removed site's pages.
const Removed crawler.Outcome = "removed"

// Remove takes a site off the list. Its row stays, so that adding it again gives
// it no new budget. The new epoch ends any visit that is under way.
func (l *List) Remove(ctx context.Context, typed string) error {
	site, err := l.wholeSite(typed)
	if err != nil {
		return err
	}
	dropPages, err := pack(&crawler.Result{Site: site, Seed: crawler.Seed{URL: site}, Outcome: Removed, Replace: true})
	if err != nil {
		return l.wrap(err)
	}
	return l.changeSite(ctx, Args{"site": site, "drop_pages": dropPages}, `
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

// ClearWait ends the wait that a site has asked for. The site need not be
// listed: another site's robots.txt may have led to it.
func (l *List) ClearWait(ctx context.Context, typed string) error {
	site, err := l.wholeSite(typed)
	if err != nil {
		return err
	}
	return l.changeSite(ctx, Args{"site": site}, `
		UPDATE lohibot.sites SET due_at = now(), wake_at = now() WHERE site = @site AND seed IS NOT NULL AND not_before > now() AND due_at <= not_before;
		UPDATE lohibot.sites SET wake_at = due_at WHERE site = @site;
		UPDATE lohibot.sites SET not_before = least(not_before, now()), wait_cleared = true WHERE site = @site RETURNING true`)
}

// MakeDue has a site visited as soon as its wait and its budget allow.
func (l *List) MakeDue(ctx context.Context, typed string) error {
	site, err := l.wholeSite(typed)
	if err != nil {
		return err
	}
	return l.changeSite(ctx, Args{"site": site}, `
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
func (l *List) changeSite(ctx context.Context, args Args, script string) error {
	var isListed bool
	err := l.db.Write(ctx, script, args, into(&isListed))
	if err == nil && !isListed {
		err = fmt.Errorf("%s is not on the list", args["site"])
	}
	return l.wrap(err)
}
