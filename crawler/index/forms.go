package index

import (
	"unicode/utf8"

	"github.com/lohisoft/lohibot/crawler/index/internal/query"
	"github.com/lohisoft/lohibot/crawler/index/internal/rank"
	"github.com/lohisoft/lohibot/crawler/index/internal/words"
)

const (
	mostForms        = 16   // of a word, and again of its completions and its compounds; the commonest are taken
	mostCompounds    = 64   // when a search has found little
	mostWordsRead    = 2000 // to find the commonest of those
	shortestComplete = 2    // letters
	shortestLoose    = 5    // letters that a word must share with a longer one
)

// lookUp finds the words of the index that count for a word of the query.
func (t *txn) lookUp(q query.Term) rank.Term {
	term := rank.Term{Forms: map[string]float64{}, Optional: q.Optional}
	either := append([]query.Term{q}, q.Or...)
	for _, q := range either {
		t.addForms(&term, rank.Exact, listedWords, array(t, append([]string{q.Word}, q.Spellings...)))
	}
	for _, q := range either {
		if q.Exact || words.IsFiller(q.Word) {
			continue
		}
		t.addForms(&term, rank.OtherForm, `
			WITH asked AS (SELECT value FROM json_each(?))
			SELECT word, pages FROM vocabulary WHERE word IN (SELECT word FROM stems WHERE stem IN asked UNION ALL SELECT value FROM asked)
			ORDER BY pages DESC, word LIMIT ?`, array(t, append(words.Stems(q.Word), q.Word)), mostForms)
		if q.Synonyms != nil {
			t.addForms(&term, rank.Synonym, listedWords, array(t, q.Synonyms))
		}
		if term.Pages < mostCounted { // or else they would seldom be reached
			t.addCompounds(&term, q.Word, mostForms)
		}
	}
	return term
}

// addCompounds lets the words that end with a word count for it.
func (t *txn) addCompounds(term *rank.Term, word string, most int) {
	for _, key := range endKeys(word) {
		t.addForms(term, rank.Part, `
			SELECT word, pages FROM vocabulary WHERE word IN (
				SELECT word FROM (SELECT * FROM stems WHERE stem > ?1 AND stem < ?1 || '~' LIMIT ?2) WHERE length(stem) >= ?3)
			ORDER BY pages DESC, word LIMIT ?4`, key, mostWordsRead/4, len(key)+words.ShortestRest, most)
	}
}

// widen lets more words count for a term: the compounds that begin or end with it, and
// any word that begins with it if it may be unfinished. It reports whether there were any.
func (t *txn) widen(term *rank.Term, q query.Term) bool {
	known, letters := len(term.Forms), utf8.RuneCountInString(q.Word)
	complete := func(leastMore int) {
		t.addForms(term, rank.Part, `
			SELECT * FROM (SELECT word, pages FROM vocabulary WHERE word > ?1 AND word < ?1 || char(0x10ffff) LIMIT ?2)
			WHERE length(word) >= ?3 ORDER BY pages DESC, word LIMIT ?4`, q.Word, mostWordsRead, letters+leastMore, mostForms)
	}
	if q.Unfinished && letters >= shortestComplete {
		complete(1)
	}
	if !q.Exact && !q.Optional && letters >= words.ShortestPart {
		if !q.Unfinished {
			complete(words.ShortestRest)
		}
		t.addCompounds(term, q.Word, mostCompounds)
	}
	return len(term.Forms) > known
}

// loosen lets a word's own beginnings count for it: "introduction" finds "Intro".
func (t *txn) loosen(term *rank.Term, word string) {
	letters := []rune(word)
	var beginnings []string
	for n := shortestLoose; n < min(len(letters), words.Longest); n++ {
		beginnings = append(beginnings, string(letters[:n]))
	}
	t.addForms(term, rank.Part, listedWords, array(t, beginnings))
}

const listedWords = `SELECT word, pages FROM vocabulary WHERE word IN (SELECT value FROM json_each(?))`

func (t *txn) addForms(term *rank.Term, closeness float64, query string, args ...any) {
	for row := range t.rows(query, args...) {
		var word string
		var pages int
		if t.check(row.Scan(&word, &pages)) && term.Forms[word] == 0 {
			term.Forms[word] = closeness
			term.Pages += pages
		}
	}
}
