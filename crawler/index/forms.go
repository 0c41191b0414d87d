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
	shortestTelling  = 11   // letters from which a synonym is looked for in compounds; a shorter one may end a word by chance, as "stellen" does "bestellen"
	shortestLoose    = 5    // letters that a word must share with a longer one
)

// lookUp finds the words of the index that count for a word of the query.
func (t *txn) lookUp(q query.Term) rank.Term {
	term := rank.Term{Forms: map[string]float64{}, Optional: q.Optional}
	either := append([]query.Term{q}, q.Or...)
	for _, q := range either {
		t.addForms(&term, rank.Exact, listedWords, array(t, append([]string{q.Word}, q.Spellings...)))
	}
	term.ExactPages = term.Pages
	for _, q := range either {
		if q.Exact || words.IsFiller(q.Word) {
			continue
		}
		t.addForms(&term, rank.OtherForm, `
			WITH asked AS (SELECT value FROM json_each(?))
			SELECT word, pages FROM vocabulary WHERE word IN (SELECT word FROM stems WHERE stem IN asked UNION ALL SELECT value FROM asked)
			ORDER BY pages DESC, word LIMIT ? + 0`, array(t, append(words.Stems(q.Word), q.Word)), mostForms)
		if q.Synonyms != nil {
			t.addForms(&term, rank.Synonym, listedWords, array(t, words.InLanguageOf(q.Word, q.Synonyms)))
			t.addForms(&term, rank.Translation, listedWords, array(t, q.Synonyms))
		}
		if term.Pages < mostCounted { // for a commoner word, pages with only a compound would rank too low to be seen
			t.addCompounds(&term, q.Word, mostForms)
		}
	}
	return term
}

// addCompounds lets the words that end with a word count for it.
func (t *txn) addCompounds(term *rank.Term, word string, most int) {
	for _, key := range endKeys(word) {
		t.addForms(term, rank.Compound, `
			SELECT word, pages FROM vocabulary WHERE word IN (
				SELECT word FROM (SELECT * FROM stems WHERE stem > ?1 AND stem < ?1 || '~' LIMIT ?2 + 0) WHERE length(stem) >= ?3)
			ORDER BY pages DESC, word LIMIT ?4 + 0`, key, mostWordsRead/4, len(key)+words.ShortestRest, most)
	}
}

// complete lets the words that begin with start count for a term, if they are longer by at least
// more letters. It skips whole domains, which the index also holds as words: "luna" is not
// completed to "luna.sk".
func (t *txn) complete(term *rank.Term, start string, more int) {
	if letters := utf8.RuneCountInString(start); letters >= shortestComplete {
		t.addForms(term, rank.Part, `
			SELECT * FROM (SELECT word, pages FROM vocabulary WHERE word > ?1 AND word < ?1 || char(0x10ffff) LIMIT ?2 + 0)
			WHERE length(word) >= ?3 AND NOT instr(word, '.') ORDER BY pages DESC, word LIMIT ?4 + 0`, start, mostWordsRead, letters+more, mostForms)
	}
}

// widen lets more compounds count for a word: all that end or begin with it, and those that end with a synonym.
func (t *txn) widen(term *rank.Term, q query.Term) {
	if utf8.RuneCountInString(q.Word) >= words.ShortestPart {
		t.addCompounds(term, q.Word, mostCompounds)
		t.complete(term, q.Word, words.ShortestRest)
	}
	for _, synonym := range q.Synonyms {
		if len(synonym) >= shortestTelling {
			t.addCompounds(term, synonym, mostForms)
		}
	}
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
