package words

import "strings"

// fillers are articles, prepositions and the like: a line each for English, German, French, and Slovak with Czech.
var fillers = setOf(`
	a an and are at by can do does for from how i in is my of on or s the to what when where which with
	am auf bei das dem den der des die ein eine einen fur im ist mit oder und vom von was wie wo zu zum zur
	au aux avec comment d dans de du en est et l la le les ou par pour sur un une
	ako co jak je k kde ku na o od po pre pri pro sa se so u v ve vo z za ze zo`)

// IsFiller reports whether a word says too little for a search to insist on it.
func IsFiller(word string) bool { return fillers[word] }

var siteWords = setOf(`
	official online home homepage page site web website docs documentation manual
	offizielle seite startseite webseite dokumentation handbuch
	officiel accueil manuel
	oficialna oficialni stranka stranky dokumentacia dokumentace`)

// MeansSite reports whether a word is one that people add to a name when they want the site as a whole.
func MeansSite(word string) bool { return siteWords[word] }

func setOf(list string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(list) {
		set[word] = true
	}
	return set
}
