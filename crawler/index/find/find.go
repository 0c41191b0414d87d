// Package find defines a search's [Query] and its answer, [Found]. The indexes
// in SQLite and in OpenSearch share them, so this package links no database.
package find

import (
	"errors"
	"strings"
)

// ErrOptedOut is an index's error when it is asked what it holds of a domain on its opt-out list.
var ErrOptedOut = errors.New("the domain has opted out")

// A Query is what a visitor asks for.
type Query struct {
	// Text is what was typed. It may have "phrases", -words, site:domain and
	// OR. All else counts as words, so any text is a valid query.
	Text string

	AsTyped bool // correct no typing errors
	Offset  int  // how many of the best hits to pass over
	Limit   int  // the most hits to return; the default is 10
}

// Found is the answer to a [Query].
type Found struct {
	Hits      []Hit // the best first; ties always come in the same order
	Total     int   // how many hits there are, whatever Offset and Limit
	Uncounted bool  // there are more than Total

	// Corrected is the text that was searched for in place of a mistyped one, or "".
	Corrected string

	Partial   bool // no page has every word, so all the hits are NextBest
	Shortened bool // the query was too long, and its end was left out
}

// A Hit is a page that was found. Its texts are the page's own, so escape them.
type Hit struct {
	URL         string // HTTP or HTTPS
	Title       string // as stored; Headline is better to show
	Description string // as stored; Excerpt is better to show

	// Headline names the page. It is the title, led by a heading or a link's text if
	// the title does not tell the page apart. It is empty if the page has none of them.
	Headline Text

	// Excerpt is the description, or some headings if the page has no description of its own.
	Excerpt Text

	// NextBest says that the page lacks a word of the query. Such hits come after
	// all others, and only if fewer than three pages have every word.
	NextBest bool

	// MoreOn is the page's site if that has more hits, which were moved down to make
	// way for other sites. It is for a link such as "More from this site".
	MoreOn string
}

// A Text is a line to show, cut where the words that were asked for begin and end.
type Text []Span

// A Span is a part of a [Text].
type Span struct {
	Text    string
	Matched bool // show it in bold
}

// String returns the plain text.
func (t Text) String() string {
	var plain strings.Builder
	for _, span := range t {
		plain.WriteString(span.Text)
	}
	return plain.String()
}
