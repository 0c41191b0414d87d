package extract

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/lohisoft/lohibot/internal/outside"
)

// referenceTokens adds to plainTokens what only the skimmer has otherwise.
type referenceTokens struct {
	plainTokens
	name atom.Atom
}

func newPlainTokens(markup []byte) *referenceTokens {
	return &referenceTokens{plainTokens: plainTokens{html.NewTokenizer(bytes.NewReader(markup))}}
}

func (z *referenceTokens) tag() atom.Atom {
	name, _ := z.TagName()
	z.name = atom.Lookup(name)
	return z.name
}

func (z *referenceTokens) traits() traits { return traitsOf(z.name) }

// marks cannot come from package html, which gives a tag's attributes only once.
func (z *referenceTokens) marks() *marks {
	oneTag := skimmer{rest: bytes.Clone(z.Raw())}
	oneTag.Next()
	return oneTag.marks()
}

// describe lists all that the reader can learn of the next token.
func describe(z tokens, after atom.Atom) (kind html.TokenType, tag atom.Atom, text string) {
	kind = z.Next()
	text = string(z.Raw())
	switch kind {
	case html.ErrorToken:
		return kind, 0, ""
	case html.DoctypeToken:
		return html.CommentToken, 0, text
	case html.TextToken:
		if after == atom.Title || !isRawText(after) {
			text += "|" + tidy(z.Text(), maxPageBytes)
		}
	case html.EndTagToken:
		text += "|" + z.tag().String()
	case html.StartTagToken, html.SelfClosingTagToken:
		var a attributes
		tag = z.tag()
		z.attributes(&a)
		text += fmt.Sprintf("|%q %t", a, a.href == nil)
	}
	return kind, tag, text
}

func wantSameAsPlain(t *testing.T, markup []byte) {
	t.Helper()
	fast, plain := &skimmer{rest: markup}, newPlainTokens(markup)
	for after := atom.Atom(0); ; {
		gotKind, gotTag, got := describe(fast, after)
		kind, tag, want := describe(plain, after)
		if gotKind != kind || gotTag != tag || got != want {
			t.Fatalf("in %.200q the skimmer finds %v %v %.200q, package html %v %v %.200q", markup, gotKind, gotTag, got, kind, tag, want)
		}
		if after = tag; kind == html.ErrorToken {
			break
		}
	}
	opts := Options{URL: pageURL, Status: 200}
	if got, want := read(&skimmer{rest: markup}, markup, nil, opts, new(scratch)), read(newPlainTokens(markup), markup, nil, opts, new(scratch)); !reflect.DeepEqual(got, want) {
		t.Fatalf("%.200q reads as\n%+v, but with package html as\n%+v", markup, got, want)
	}
}

var fragments = strings.Split("<|</|>|/>|/|=|\"|'| |\r\n|\x00|&amp;|&copy|&#x|-|--|!|<!--|-->|--!>|<!|<?|<!DOCTYPE|<![CDATA[|a|A|ž|\xff|"+
	"<a |<a href=|</a>| HREF| href| rel=ugc| alt=|<img|<h1>|</H1>|<p>|<br|<svg|</svg>|<title>|</title|<script|<script>|</script>|</SCRIPT |<style>|</style|"+
	"<noscript>|</noscript>|<nav>|</nav>|<div|</div>|<rt>| hidden| class=menu| href=#|<textarea>|<plaintext>|<meta name=description content=", "|")

func randomMarkup(rnd *rand.Rand) (markup []byte) {
	for range rnd.IntN(16) {
		markup = append(markup, fragments[rnd.IntN(len(fragments))]...)
	}
	return markup
}

func TestSkimmerAgreesWithPackageHTML(t *testing.T) {
	rnd := rand.New(rand.NewPCG(1, 1))
	for range 30_000 {
		wantSameAsPlain(t, randomMarkup(rnd))
	}
}

func TestOutsidePagesSkimAsPackageHTMLReadsThem(t *testing.T) {
	for _, page := range outside.Pages(t) {
		wantSameAsPlain(t, page.HTML)
	}
}

func FuzzSkimmer(f *testing.F) {
	rnd := rand.New(rand.NewPCG(2, 2))
	for range 100 {
		f.Add(randomMarkup(rnd))
	}
	f.Fuzz(wantSameAsPlain)
}
