package index

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/lohisoft/lohibot/crawler/index/internal/words"
)

// One site's words are spread over the whole vocabulary, so updating their
// counts rewrites hundreds of the file's pages. The counts only say how rare a
// word is, so the changes wait, and those of many writes are applied together.
const (
	pagesPerWaitingWrite = 1000 // one write may wait for each this many pages, so a small index is always exact
	mostWaitingWrites    = 100
	pagesOfAWrite        = 20 // a write of more pages counts as several
)

// wordCounts says by how many pages the count of each word changes.
type wordCounts map[string]int

func (c wordCounts) add(e entry, pages int) {
	for word := range e.weights.Words() {
		c[word] += pages
	}
	for name := range strings.FieldsSeq(e.names) { // so that a mistyped one can be looked up like a word
		c[name] += pages
	}
}

// notRising returns, sorted, the words whose counts may have fallen to zero.
func (c wordCounts) notRising() (some []string) {
	for word, change := range c {
		if change <= 0 {
			some = append(some, word)
		}
	}
	slices.Sort(some)
	return some
}

// updateVocabulary adds the new words and their stems at once. The changes to other words' counts, which
// come from that many pages, wait in a queue until it is full.
func (t *txn) updateVocabulary(changes wordCounts, pages int) {
	maps.DeleteFunc(changes, func(_ string, change int) bool { return change == 0 })
	waiting := value[int](t, `SELECT ifnull(max(rowid), 0) FROM waiting_counts`) + max(pages/pagesOfAWrite, 1)
	if waiting > min(t.size()/pagesPerWaitingWrite, mostWaitingWrites) {
		t.applyCountsWith(changes)
		return
	}
	t.exec(`INSERT OR IGNORE INTO vocabulary SELECT key, value FROM json_each(?) WHERE value > 0`, t.json(changes))
	for _, word := range t.stemNewWords() {
		delete(changes, word)
	}
	t.exec(`INSERT INTO waiting_counts (rowid, changes) VALUES (?, ?)`, waiting, t.json(changes))
}

// stemNewWords stores the stems of the words that have just entered the vocabulary, and returns those words.
func (t *txn) stemNewWords() []string {
	added := column[string](t, `SELECT word FROM new_words`)
	t.exec(`DELETE FROM new_words`)
	t.exec(`INSERT OR IGNORE INTO stems `+stemPairs, array(t, stemsOf(added)))
	return added
}

// applyCounts empties the queue, and drops the words that no page has any more.
func (t *txn) applyCounts() { t.applyCountsWith(wordCounts{}) }

func (t *txn) applyCountsWith(sum wordCounts) {
	for _, text := range column[[]byte](t, `DELETE FROM waiting_counts RETURNING changes`) {
		var changes wordCounts
		t.check(json.Unmarshal(text, &changes))
		for word, change := range changes {
			sum[word] += change
		}
	}
	t.exec(`
		INSERT INTO vocabulary SELECT key, value FROM json_each(?) WHERE true
		ON CONFLICT DO UPDATE SET pages = pages + excluded.pages`, t.json(sum))
	t.stemNewWords()
	gone := column[string](t, `DELETE FROM vocabulary WHERE word IN (SELECT value FROM json_each(?)) AND pages = 0 RETURNING word`,
		array(t, sum.notRising()))
	t.exec(`DELETE FROM stems WHERE (stem, word) IN (`+stemPairs+`)`, array(t, stemsOf(gone)))
}

// size returns how many pages the index has. It is a little too high after purges.
func (t *txn) size() int { return value[int](t, `SELECT ifnull(max(page), 0) FROM entries`) }

// stemPairs reads what stemsOf returns.
const stemPairs = `SELECT value ->> 0, value ->> 1 FROM json_each(?)`

// stemsOf returns pairs of stem and word. A word that may be a compound also stands under its endKeys.
func stemsOf(some []string) (pairs [][2]string) {
	for _, word := range some {
		stems := words.Stems(word)
		if len(word) >= words.ShortestCompound {
			stems = append(stems, endKeys(word)...)
		}
		for _, stem := range stems {
			pairs = append(pairs, [2]string{stem, word})
		}
	}
	return pairs
}

// endKeys returns a word and its German stem written backwards, so that the words with one end are one range.
func endKeys(word string) []string {
	return each(words.Ends(word), func(end string) string {
		key := []byte(end + "<")
		slices.Reverse(key)
		return string(key)
	})
}
