// Package find has the question that a search index is asked, and its answer.
// Every kind of index shares them, so this package links no database.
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
	// OR, and all else is words, so no text is an error.
	Text string

	AsTyped bool // correct no typing errors
	Offset  int  // how many of the best hits to pass over
	Limit   int  // the most hits to return; the default is 10
}

// Found is the answer to a [Query].
type Found struct {
	Hits      []Hit // the best first, and equals always in the same order
	Total     int   // of the hits, without Offset and Limit
	Uncounted bool  // there are more than Total

	// Corrected is the text that was searched for in place of a mistyped one, or "".
	Corrected string

	Partial   bool // no page has every word, so all the hits are NextBest
	Shortened bool // the query was too long, and its end was left out
}

// A Hit is a page that was found. Its texts are the page's own, so escape them.
type Hit struct {
	URL         string // HTTP or HTTPS
	Title       string // as in its record
	Description string // likewise

	// Headline names the page. It is the title, led by a heading or a link's text if
	// the title does not tell the page apart. It is empty if the page has none of them.
	Headline Text

	// Excerpt is the description, or some headings if the page has no description of its own.
	Excerpt Text

	// NextBest says that the page lacks a word of the query. Such hits come after all others.
	NextBest bool

	// MoreOn is the page's site, if its further hits were put off to make way for other sites.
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
