package revisit

import (
	"slices"
	"time"

	"github.com/lohisoft/lohibot/crawler/internal/seen"
	"github.com/lohisoft/lohibot/internal/weburl"
)

// NotesAfter returns the remembered notes with those of this visit.
func (p *Plan) NotesAfter(log *seen.Log, v seen.Visit, started time.Time, end Ending) seen.Notes {
	if p.old.Visits == 0 || p.scope == Whole && !p.Continues() && p.HasRead() && !end.Doubted {
		v.Whole = started
	}
	notes := log.AddTo(p.old.Seen, v)
	if end.Answered {
		notes.MovedTo = end.MovedTo
	}
	return notes
}

// An Account is what a memory can tell a site's owner. The zero value knows nothing.
type Account struct {
	seen.Notes
	pages []page
}

// AccountOf reads a packed memory.
func AccountOf(packed string) Account {
	if m, _ := unpack(packed); m != nil {
		return Account{m.Seen, slices.DeleteFunc(m.Pages, func(p page) bool { return !p.isStored() })}
	}
	return Account{}
}

// Answer says what became of u.
func (a Account) Answer(u weburl.URL) seen.Answer {
	key, answer := seen.Key(u), a.Notes.Answer(u)
	isSame := func(other weburl.URL) bool { return seen.Key(other) == key }
	for _, p := range a.pages {
		if isSame(p.URL) {
			return seen.Answer{Fate: seen.Stored, Page: p.URL}
		}
		if (answer.Fate == seen.Twin || answer.Fate == seen.Redirect) && slices.ContainsFunc(p.Aliases, isSame) {
			answer.Page = p.URL
		}
	}
	return answer
}
