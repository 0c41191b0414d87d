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
	packed string
}

// AccountOf reads a packed memory.
func AccountOf(packed string) Account { return Account{headOf(packed).Seen, packed} }

func (a Account) storedPages() []page {
	if m, _ := unpack(a.packed); m != nil {
		return slices.DeleteFunc(m.Pages, func(p page) bool { return !p.isStored() })
	}
	return nil
}

// Answer says what became of u.
func (a Account) Answer(u weburl.URL) seen.Answer {
	key, answer := seen.Key(u), a.Notes.Answer(u)
	isSame := func(other weburl.URL) bool { return seen.Key(other) == key }
	for _, p := range a.storedPages() {
		if isSame(p.URL) {
			return seen.Answer{Fate: seen.Stored, Page: p.URL}
		}
		if (answer.Fate == seen.Twin || answer.Fate == seen.Redirect) && slices.ContainsFunc(p.Aliases, isSame) {
			answer.Page = p.URL
		}
	}
	return answer
}
