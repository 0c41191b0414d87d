package index

import (
	"unicode/utf8"

	"github.com/lohisoft/lohibot/crawler/index/internal/query"
	"github.com/lohisoft/lohibot/crawler/index/internal/rank"
	"github.com/lohisoft/lohibot/crawler/index/internal/words"
)

const (
	mostForms        = 16   // of a word, and again of its completions; the commonest are taken
	mostWordsRead    = 2000 // to find the commonest completions
	shortestComplete = 2    // letters
	shortestLoose    = 5    // letters that a word must share with a longer one
)

// lookUp finds the words of the index that count for a word of the query.
func (t *txn) lookUp(q query.Term) rank.Term {
	term := rank.Term{Forms: map[string]float64{}, Optional: q.Optional}
	t.addForms(&term, rank.Exact, listedWords, array(t, append([]string{q.Word}, q.Spellings...)))
	if !q.Exact && !words.IsFiller(q.Word) {
		t.addForms(&term, rank.OtherForm, `
			WITH asked AS (SELECT value FROM json_each(?))
			SELECT word, pages FROM vocabulary WHERE word IN (SELECT word FROM stems WHERE stem IN asked UNION ALL SELECT value FROM asked)
			ORDER BY pages DESC, word LIMIT ?`, array(t, append(words.Stems(q.Word), q.Word)), mostForms)
	}
	return term
}

// complete lets the words that begin with start count for a term.
func (t *txn) complete(term *rank.Term, start string) {
	if utf8.RuneCountInString(start) >= shortestComplete {
		t.addForms(term, rank.Completed, `
			SELECT * FROM (SELECT word, pages FROM vocabulary WHERE word > ?1 AND word < ?1 || char(0x10ffff) LIMIT ?2)
			ORDER BY pages DESC, word LIMIT ?3`, start, mostWordsRead, mostForms)
	}
}

// loosen lets a word count for the words that begin with it, and for its own
// beginnings: "config" and "configuration" find each other.
func (t *txn) loosen(term *rank.Term, word string) {
	letters := []rune(word)
	var beginnings []string
	for n := shortestLoose; n < min(len(letters), words.Longest); n++ {
		beginnings = append(beginnings, string(letters[:n]))
	}
	t.addForms(term, rank.Completed, listedWords, array(t, beginnings))
	if len(letters) >= shortestLoose {
		t.complete(term, word)
	}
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
