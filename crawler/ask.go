package crawler

import (
	"context"
	"errors"
	"fmt"

	"github.com/lohisoft/lohibot/crawler/internal/classify"
	"github.com/lohisoft/lohibot/crawler/internal/content"
	"github.com/lohisoft/lohibot/crawler/internal/fate"
	"github.com/lohisoft/lohibot/crawler/internal/fetch"
	"github.com/lohisoft/lohibot/crawler/internal/frontier"
	"github.com/lohisoft/lohibot/crawler/internal/revisit"
)

// ask fetches one URL, and passes its page or sitemap on to the plan, the harvest and the frontier.
func (v *visit) ask(ctx context.Context, t task) classify.Meaning {
	if v.redirects.isSignIn(t.URL) {
		return classify.Meaning{Fate: fate.Action, Err: errors.New("a sign-in page")}
	}
	request := fetch.Request{URL: t.URL, WithSession: t.WithSession, Validators: v.plan.Validators(t.URL)}
	if t.choice.Sitemap {
		request.Kind, request.Validators = content.ForSitemap, nil
	}
	reply, err := v.fetcher.Get(ctx, request)
	if err != nil {
		return meaningOf(err)
	}
	defer reply.Release()

	meaning := classify.Reply(reply, classify.Asked{Redirected: len(t.Via) > 0, Conditional: len(request.Validators) > 0})
	switch {
	case errors.Is(meaning.Err, classify.ErrSignIn):
		v.redirects.noteSignIn(t.URL)
	case meaning.Fate == fate.Wall, reply.Page != nil && reply.Page.SignIn:
		v.redirects.noteWall(t.URL)
	}
	switch meaning.Fate {
	case fate.SitemapRead:
		v.queue.frontier.AddEntries(t.URL, reply.Entries)
	case fate.Stored, fate.NoIndex:
		v.plan.NoteRead(revisit.Reading{Page: reply.Page, Header: reply.Header, Home: t.home, Detour: t.Temporary})
		return v.keep(ctx, t, reply.Page, meaning)
	case fate.Unchanged:
		page := v.plan.NoteUnchanged(t.URL, reply.Page, t.home)
		return v.keep(ctx, t, page, classify.Page(page))
	}
	return meaning
}

// keep gives a page to the harvest and its links to the frontier.
func (v *visit) keep(ctx context.Context, t task, page *content.Page, meaning classify.Meaning) classify.Meaning {
	twin, isTwin := v.harvest.Add(page)
	if !twin.Exact {
		v.queue.frontier.AddPage(page, t.home)
	}
	switch {
	case isTwin && twin.URL == page.URL:
		return classify.Meaning{Fate: fate.Duplicate, Err: fmt.Errorf("the same page as %s", twin.Of)}
	case isTwin:
		v.skip(ctx, twin.URL, fate.Duplicate)
	}
	return meaning
}

// redirect moves t to the redirect's target. If that must not be fetched, the Meaning says why.
func (v *visit) redirect(t task, hop classify.Meaning) (_ task, _ classify.Meaning, goesOn bool) {
	next, err := v.redirects.follow(t.chain, hop.Location, hop.Fate == fate.MovedForGood)
	if err != nil {
		return t, meaningOf(err), false
	}
	from := t.URL
	if next.URL != from { // and not just the same URL with a session id
		v.coverage.Note(t.step(hop.Fate, nil))
	}
	t.chain = next
	switch {
	case t.URL == from:
		return t, hop, true
	case !content.IsOnSite(t.URL.Host(), v.seed.site):
		return t, classify.Meaning{Fate: fate.LeftSite}, false
	}

	v.harvest.Alias(from, t.URL)
	v.queue.frontier.NoteRedirect(from, t.URL, !t.Temporary)
	isNew := v.queue.frontier.Take(t.URL)
	if !isNew {
		return t, classify.Meaning{Fate: fate.Known, Err: errors.New("a redirect to a URL that was tried before")}, false
	}
	if why, unwanted := frontier.Unwanted(t.URL); unwanted && !t.choice.Sitemap {
		return t, classify.Meaning{Fate: why, Err: errors.New("a redirect to no page")}, false
	}
	return t, hop, true
}

func meaningOf(err error) classify.Meaning {
	if e, ok := errors.AsType[*fate.Error](err); ok {
		return classify.Meaning{Fate: e.Fate, Err: e.Err}
	}
	return classify.Meaning{Fate: fate.Canceled, Err: err}
}
