package extract

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/lohisoft/lohibot/internal/outside"
)

// describe lists all that the reader can learn of a token.
func describe(kind html.TokenType, raw string, name atom.Atom, text []byte, value func(key) []byte) string {
	switch kind {
	case html.ErrorToken:
		return "end"
	case html.DoctypeToken, html.CommentToken:
		return "comment " + raw
	case html.TextToken:
		return "text " + raw + "|" + tidy(text, maxPageBytes)
	case html.EndTagToken:
		return "end tag " + raw + "|" + name.String()
	}
	description := fmt.Sprintf("%v %s|%v", kind, raw, name)
	for k := keyOther + 1; k < keyCount; k++ {
		if v := value(k); v != nil {
			description += fmt.Sprintf("|%s=%q", keyNames[k], v)
		}
	}
	return description
}

func skim(markup []byte) *skimmer {
	z := new(skimmer)
	z.reset(markup)
	return z
}

func wantSameAsPlain(t *testing.T, markup []byte) {
	t.Helper()
	fast, plain := skim(markup), html.NewTokenizer(bytes.NewReader(markup))
	for after, kind := atom.Atom(0), html.TextToken; kind != html.ErrorToken; {
		kind = plain.Next()
		raw := string(plain.Raw()) // Token decodes it in place
		token, gotKind := plain.Token(), fast.Next(keepIndents)
		text, gotText := []byte(token.Data), fast.Text()
		if after != atom.Title && traitsOf(after)&rawText != 0 { // the reader does not ask for such text
			text, gotText = nil, nil
		}
		want := describe(kind, raw, token.DataAtom, text, func(k key) []byte {
			if i := slices.IndexFunc(token.Attr, func(a html.Attribute) bool { return a.Key == keyNames[k] }); i >= 0 {
				return append([]byte{}, token.Attr[i].Val...)
			}
			return nil
		})
		if got := describe(gotKind, string(fast.Raw()), fast.tag.name, gotText, fast.value); got != want {
			t.Fatalf("in %.200q the skimmer finds %.200q, package html %.200q", markup, got, want)
		}
		after = token.DataAtom
		if kind == html.EndTagToken {
			after = 0
		}
	}
}

// wantOnlyIndentsDropped compares the two ways to skim a page.
func wantOnlyIndentsDropped(t *testing.T, markup []byte) {
	t.Helper()
	all, dropping := skim(markup), skim(markup)
	for kind := html.TextToken; kind != html.ErrorToken; {
		kind = all.Next(keepIndents)
		want := all.Raw()
		if kind == html.TextToken && !all.inRawText {
			want = want[skipSpace(want, 0):]
		}
		if kind == html.TextToken && len(want) == 0 {
			continue
		}
		if got := dropping.Next(dropIndents); got != kind || !bytes.Equal(dropping.Raw(), want) {
			t.Fatalf("in %.200q: got %v %.200q, want %v %.200q", markup, got, dropping.Raw(), kind, want)
		}
	}
}

func wantRightTokens(t *testing.T, markup []byte) {
	t.Helper()
	wantSameAsPlain(t, markup)
	wantOnlyIndentsDropped(t, markup)
}

func TestIndentAfterAnUnclosedTitleEndsIt(t *testing.T) {
	if got := parse(t, "<title> </", nil).Title; got != "" {
		t.Errorf("got the title %q, want none", got)
	}
}

func TestEveryKeyIsFound(t *testing.T) {
	for k := keyOther + 1; k < keyCount; k++ {
		for _, attribute := range []string{keyNames[k] + `="value"`, strings.ToUpper(keyNames[k]) + `="value"`, keyNames[k] + " = value"} {
			z := skim([]byte("<p x" + attribute + " " + attribute + ">"))
			z.Next(keepIndents)
			if z.tag.present != 1<<k|1<<keyOther || string(z.tag.raw(k)) != "value" {
				t.Errorf("%s: got the keys %b, and the value %q", attribute, z.tag.present, z.tag.raw(k))
			}
		}
	}
}

var fragments = strings.Split("<|</|>|/>|/|=|\"|'| |\r\n|\x00|&amp;|&copy|&copy=|&lt1=|        |&#x|-|--|!|<!--|-->|--!>|<!|<?|<!DOCTYPE|<![CDATA[|a|A|ž|\xff|"+
	"<a |<a href=|</a>| HREF| href| rel=ugc| alt=|<img|<h1>|</H1>|<p>|<br|<svg|</svg>|<title>|</title|<script|<script>|</script>|</SCRIPT |<style>|</style|"+
	` href="| CLASS="| hreflang="| hreflangs="| data-id="| aria-hidden="|<textareas|<a-b|<a_|@|`+
	"<noscript>|</noscript>|<nav>|</nav>|<div|</div>|<rt>| hidden| class=menu| href=#|<textarea>|<plaintext>|<meta name=description content=", "|")

func randomMarkup(rnd *rand.Rand) (markup []byte) {
	for range rnd.IntN(16) {
		markup = append(markup, fragments[rnd.IntN(len(fragments))]...)
	}
	return markup
}

func TestSkimmerAgreesWithPackageHTML(t *testing.T) {
	if testing.Short() {
		t.Skip("takes seconds")
	}
	rnd := rand.New(rand.NewPCG(1, 1))
	for range 30_000 {
		markup := randomMarkup(rnd)
		wantRightTokens(t, markup)
		wantTidy(t, parse(t, string(markup), nil))
	}
}

func TestOutsidePagesSkimAsPackageHTMLReadsThem(t *testing.T) {
	for _, page := range outside.Pages(t) {
		wantRightTokens(t, page.HTML)
	}
}

func FuzzSkimmer(f *testing.F) {
	rnd := rand.New(rand.NewPCG(2, 2))
	for range 100 {
		f.Add(randomMarkup(rnd))
	}
	f.Fuzz(wantRightTokens)
}
