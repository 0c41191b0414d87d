package web

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/idna"
	"golang.org/x/text/unicode/norm"
)

var (
	urlParts = regexp.MustCompile(`^(https?://)([^/?#:]+)(.*)$`)

	// escapedText is a run of escaped spaces and bytes beyond ASCII. Other escapes, such as %2F, have a meaning.
	escapedText = regexp.MustCompile(`(?i)(%20|%[89a-f][0-9a-f])+`)
)

// readableURL writes an address as people do: https://bücher.example/káva. Characters that could
// make it look like another address stay encoded, as xn-- or %XX.
func readableURL(address string) string {
	m := urlParts.FindStringSubmatch(address)
	if m == nil {
		return address
	}
	return m[1] + readableHost(m[2]) + escapedText.ReplaceAllStringFunc(m[3], unescapeVisible)
}

// shortURL is readableURL with a long path cut off. It never cuts the host, whose end says whose page it is.
func shortURL(address string) string {
	const longestPath = 60
	readable := readableURL(address)
	if m := urlParts.FindStringSubmatch(readable); m != nil && utf8.RuneCountInString(m[3]) > longestPath {
		return m[1] + m[2] + string([]rune(m[3])[:longestPath]) + "…"
	}
	return readable
}

func unescapeVisible(escaped string) string {
	text, err := url.PathUnescape(escaped)
	if err != nil || !utf8.ValidString(text) {
		return escaped
	}
	var readable strings.Builder
	for _, r := range text {
		if isVisible(r) {
			readable.WriteRune(r)
		} else {
			readable.WriteString(url.PathEscape(string(r)))
		}
	}
	return readable.String()
}

// isVisible is false for what hides, turns the direction of writing, or looks like a slash or a padlock.
func isVisible(r rune) bool {
	return r == ' ' || r == '’' || unicode.In(r, unicode.Letter, unicode.Mark, unicode.Digit, unicode.Pd) &&
		!unicode.In(r, unicode.Other_Default_Ignorable_Code_Point, unicode.Variation_Selector)
}

// readableHost decodes a host name, unless one of its labels could pass for another.
func readableHost(host string) string {
	if !strings.Contains(host, "xn--") {
		return host
	}
	decoded, err := idna.Display.ToUnicode(host)
	labels := strings.Split(decoded, ".")
	ending := labels[len(labels)-1]
	if err != nil || slices.ContainsFunc(labels, func(label string) bool { return !isUnmistakable(label, ending) }) {
		return host
	}
	return decoded
}

// A script is a way of writing that a label may be in.
type script struct {
	letters []*unicode.RangeTable
	signs   string // that it uses, though Unicode counts them to no script

	// own are letters that resemble no Latin letter. If it is set, a label must have one of them, or be
	// under a top-level domain in the same script.
	own string
}

// scripts leaves out those that are written from right to left, as they would change the order of a host's labels.
var scripts = []script{
	{letters: []*unicode.RangeTable{unicode.Cyrillic}, own: "джийлфцшщэюя"},
	{letters: []*unicode.RangeTable{unicode.Greek}, own: "δζθλξπσφψ"},
	{letters: []*unicode.RangeTable{unicode.Han, unicode.Hiragana, unicode.Katakana}, signs: "ー"},
	{letters: []*unicode.RangeTable{unicode.Hangul}},
	{letters: []*unicode.RangeTable{unicode.Thai}},
	{letters: []*unicode.RangeTable{unicode.Devanagari}},
}

// isUnmistakable reports whether a label is in one script, and imitates no Latin name.
func isUnmistakable(label, ending string) bool {
	return consistsOf(label, isOrdinaryLatin) || slices.ContainsFunc(scripts, func(s script) bool {
		return consistsOf(label, s.has) && (s.own == "" || strings.ContainsAny(label, s.own) || consistsOf(ending, s.has))
	})
}

func (s script) has(r rune) bool {
	return unicode.In(r, s.letters...) || strings.ContainsRune(s.signs, r)
}

// isOrdinaryLatin is true of a to z with any accents, and of a few letters of European alphabets; but not of ɑ or ǀ.
func isOrdinaryLatin(r rune) bool {
	base := norm.NFD.String(string(r))[0]
	return 'a' <= base && base <= 'z' || strings.ContainsRune("ßæœøłđðþ", r)
}

func consistsOf(label string, isLetter func(rune) bool) bool {
	return !strings.ContainsFunc(label, func(r rune) bool { return !isLetter(r) && !strings.ContainsRune("0123456789-", r) })
}
