package web

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/index"
	"github.com/lohisoft/lohibot/crawler/internal/revisit"
	"github.com/lohisoft/lohibot/crawler/internal/seen"
	"github.com/lohisoft/lohibot/internal/weburl"
)

// An explanation is what became of a URL that was typed. Anyone may ask, so it
// names no other URL unless the index has that page.
type explanation struct {
	URL  string `json:"url"`
	Fate string `json:"fate"`
	Page string `json:"page,omitzero"` // the stored page that it is, repeats or redirects to

	Robots string `json:"robots,omitzero"` // the file whose line forbids it
	Line   int    `json:"line,omitzero"`
	Text   string `json:"text,omitzero"`

	Since  time.Time `json:"since,omitzero"`  // no visit since this time has met the URL
	Budget int       `json:"budget,omitzero"` // set if the budget may be why it is not stored
}

// pending is the fate of a page that the crawler has stored, and that the index lacks so far.
const pending = "pending"

// sentenceEnds is punctuation that may be pasted along with an address. Some real addresses end in it too.
const sentenceEnds = ".,;:!"

// explain goes by the index for what is stored, and by the site's memory for the rest.
func (h *handler) explain(ctx context.Context, u weburl.URL, pages []crawler.Record, memory revisit.Account) (*explanation, error) {
	isKnown := func(u weburl.URL) bool { return pageAt(pages, u) != "" || memory.Answer(u).Fate > seen.NeverSeen }
	if bare := weburl.URL(strings.TrimRight(string(u), sentenceEnds)); bare != u && !isKnown(u) && isKnown(bare) {
		u = bare
	}
	if page := pageAt(pages, u); page != "" {
		return &explanation{URL: string(u), Fate: seen.Stored.String(), Page: page}, nil
	}
	answer := memory.Answer(u)
	e := &explanation{URL: string(u), Fate: answer.Fate.String(), Robots: string(answer.Robots), Line: answer.Line, Text: answer.Text}
	switch {
	case answer.Fate == seen.Stored:
		e.Fate = pending
	case answer.Fate == seen.NeverSeen:
		e.Since, e.Budget = memory.Since, memory.Budget
	case answer.Fate == seen.NotChosen:
		e.Budget = memory.Budget
	case answer.Page != "": // it may be on another host of the site
		pages, err := h.Index.Pages(ctx, answer.Page.Host())
		if err != nil && !errors.Is(err, index.ErrOptedOut) {
			return nil, err
		}
		e.Page = pageAt(pages, answer.Page)
	}
	return e, nil
}

// pageAt returns the URL of the page that is u, or else of one that is u in another spelling, or "".
func pageAt(pages []crawler.Record, u weburl.URL) (url string) {
	key := seen.Key(u)
	for _, p := range pages {
		if stored, _, err := weburl.Typed(p.URL); err == nil && (stored == u || url == "" && seen.Key(stored) == key) {
			url = p.URL
		}
	}
	return url
}

// pastedURL reads an address as it is copied from a browser or an email. A bare path is taken to be on domain.
func pastedURL(text, domain string) (weburl.URL, error) {
	for range 2 { // as in ("…")
		if first, size := utf8.DecodeRuneInString(text); isBracket(first) {
			text = strings.TrimRight(text[size:], sentenceEnds)
			if last, size := utf8.DecodeLastRuneInString(text); isBracket(last) {
				text = text[:len(text)-size]
			}
			text = strings.TrimSpace(text)
		}
	}
	if strings.HasPrefix(text, "/") && !strings.HasPrefix(text, "//") && domain != "" {
		text = domain + text
	}
	u, _, err := weburl.Typed(text)
	return u, err
}

// isBracket is also true of quotation marks, which open in one language and close in another.
func isBracket(r rune) bool {
	return strings.ContainsRune("<>()[]", r) || unicode.Is(unicode.Quotation_Mark, r)
}

// IsShutOut reports whether the last visit's outcome, and nothing about the URL itself, is why the page is missing.
func (a account) IsShutOut() bool {
	wasNotTried := slices.Contains([]string{seen.Unknown.String(), seen.NeverSeen.String(), seen.NotChosen.String()}, a.Why.Fate)
	return wasNotTried && len(a.Pages) == 0 && a.LastVisit != nil && a.LastVisit.Outcome != crawler.Completed
}

type robotsAnswer struct {
	URL    string    `json:"url"`
	Asked  time.Time `json:"asked"`
	Answer string    `json:"answer"`
	Status int       `json:"status,omitzero"`
	Lines  int       `json:"lines,omitzero"`    // that apply to the crawler
	IsLong bool      `json:"too_long,omitzero"` // so not all of those are kept
}

// What a robots.txt can answer.
const (
	robotsRead    = "read"
	robotsMissing = "missing"
	robotsRefused = "refused" // which allows everything
	robotsFailed  = "failed"  // which allows nothing
)

// robotsAnswers leaves out the hosts that were neither typed nor have a stored page.
func robotsAnswers(files []seen.RobotsFile, domain string, pages []crawler.Record) (answers []robotsAnswer) {
	for _, f := range files {
		hasPage := slices.ContainsFunc(pages, func(p crawler.Record) bool { return strings.HasPrefix(p.URL, string(f.Root)) })
		if !hasPage && strings.TrimPrefix(f.Root.Host(), "www.") != domain {
			continue
		}
		a := robotsAnswer{URL: string(f.Root) + "robots.txt", Asked: f.Asked, Answer: robotsRead, Status: f.Status, Lines: len(f.Lines) + f.Omitted, IsLong: f.Omitted > 0}
		switch {
		case f.Failed:
			a.Answer = robotsFailed
		case f.Status == http.StatusNotFound, f.Status == http.StatusGone:
			a.Answer, a.Status = robotsMissing, 0 // the crawler also takes a redirect to a sign-in or home page for a 404
		case f.Status >= http.StatusBadRequest:
			a.Answer = robotsRefused
		}
		answers = append(answers, a)
	}
	slices.SortStableFunc(answers, func(a, b robotsAnswer) int { return len(a.URL) - len(b.URL) }) // the main host first
	return answers
}
