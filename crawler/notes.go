package crawler

import (
	"github.com/lohisoft/lohibot/crawler/internal/coverage"
	"github.com/lohisoft/lohibot/crawler/internal/fate"
	"github.com/lohisoft/lohibot/crawler/internal/revisit"
	"github.com/lohisoft/lohibot/crawler/internal/seen"
	"github.com/lohisoft/lohibot/internal/weburl"
)

// noteRedirects notes, for the site's owner, each URL that redirected on the way to t.URL, whose
// fate is f. All other URLs are noted by skip.
func (v *visit) noteRedirects(t task, f fate.Fate) {
	for _, from := range t.Via {
		if f == fate.LeftSite || f == fate.Wall {
			v.seen.Note(from, f)
		} else if v.seen != nil && seen.Key(from) != seen.Key(t.URL) { // one note stands for all the spellings of a URL
			v.seen.Note(from, fate.MovedForNow)
		}
	}
}

// notes returns the notes for the next memory.
func (v *visit) notes(end revisit.Ending, gone []weburl.URL) seen.Notes {
	notes := v.plan.NotesAfter(v.seen, seen.Visit{Robots: v.fetcher.RobotsFiles(), Gone: gone, Budget: v.crawler.cfg.Budget}, v.started, end)
	notes.Complete = notes.Complete && end.Outcome != coverage.Panicked // after a panic, the links left in the queue got no notes
	return notes
}
