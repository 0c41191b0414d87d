package rank

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/text/language"
)

// languages knows which of a site's languages the visit stays in.
type languages struct {
	preferred []string // the caller's, best first

	chosen     string // the language, or "" if no page has told
	chosenMark string // the mark in its URLs, such as "en", or "" if they have none
	offered    int    // how many others the home page offers

	// known says whether a mark is a language on this site: /it/ may be Italian or the
	// IT department. It lacks the marks for which there is no evidence yet.
	known map[string]bool
}

func (l *languages) isLanguage(m mark) bool {
	if is, found := l.known[m.code]; found {
		return is
	}
	return m.isSure
}

// isForeign reports whether a URL is outside the chosen language, going by its mark
// and by the hreflang of a link to it.
func (l *languages) isForeign(m mark, hreflang string) bool {
	switch {
	case m.code != "" && m.code == l.chosenMark:
		return false
	case m.code != "" && l.isLanguage(m):
		// If English is chosen and its URLs have no mark, /docs/en/ is still wanted, but
		// /en/ only repeats the home page.
		return l.chosenMark != "" || m.isHome || markedLanguage(m.code, hreflang) != l.chosen
	}
	return hreflang != "" && hreflang != "x-default" && l.chosen != "" && languageOf(hreflang) != l.chosen
}

// An offer is a link to one of the site's languages.
type offer struct {
	link
	tag        string // its hreflang, or else its mark
	fromPicker bool   // it is on a page that does little but ask for a language
}

// confirm learns from a page's links which marks are languages.
func (l *languages) confirm(own mark, links []link) {
	sure := map[string]bool{}
	for _, k := range links {
		m := k.to.mark
		if m.code == "" {
			continue
		}
		if languageOf(k.Lang) == markedLanguage(m.code, k.Lang) || m.isHome && namesLanguage(k.Text, m.code) {
			l.known[m.code] = true
		}
		if m.isHome && l.isLanguage(m) {
			sure[m.code] = true
		}
	}
	// Beside /de/ and /fr/, or seen from /en/, the folder /it/ is Italian.
	if len(sure) < 2 && (own.code == "" || !l.isLanguage(own)) {
		return
	}
	for _, k := range links {
		if _, found := l.known[k.to.mark.code]; k.to.mark.isHome && !found {
			l.known[k.to.mark.code] = true
		}
	}
}

// learn takes in a page other than the home page, whose language tag is lang.
// It reports whether the page's mark was wrongly taken for a language: /de/ looked German,
// but its page is in the chosen language. Scores must then be computed again.
func (l *languages) learn(page *candidate, lang string, links []link) (cleared bool) {
	m := page.mark
	l.confirm(mark{}, links)
	if m.code == "" && page.value == doorway && l.chosen == "" {
		l.chosen = languageOf(lang)
	}
	if _, found := l.known[m.code]; found || m.code == "" || m.code == l.chosenMark || lang == "" {
		return false
	}
	if languageOf(lang) == markedLanguage(m.code, lang) {
		l.known[m.code] = true
	} else if languageOf(lang) == l.chosen && m.code != "en" { // here /de/ may stand for data engineering
		l.known[m.code] = false
		return m.isSure
	}
	return false
}

// choose settles the language on the page where the visit starts. If the visit
// should go on in another version of it, choose returns the link to that.
func (l *languages) choose(own mark, p *Page, links []link) *offer {
	l.confirm(own, links)
	l.chosen, l.chosenMark = languageOf(p.ownLanguage()), ""
	unmarked, commonest, most := l.countMarks(links)
	switch {
	case own.code != "" && (l.isLanguage(own) || markedLanguage(own.code, l.chosen) == l.chosen):
		l.chosen, l.chosenMark = markedLanguage(own.code, l.chosen), own.code
	case most >= 2 && most > unmarked: // the home page is /, and the others are in /sk/
		l.chosen, l.chosenMark = markedLanguage(commonest, l.chosen), commonest
	}
	var offers []offer
	others := map[string]bool{}
	for _, k := range links {
		if m := k.to.mark; k.Lang != "" || m.isHome && l.isLanguage(m) {
			tag := cmp.Or(k.Lang, countryCodes[m.code], m.code)
			offers = append(offers, offer{link: k, tag: tag})
			if tag != "x-default" && languageOf(tag) != l.chosen {
				others[languageOf(tag)] = true
			}
		}
	}
	l.offered = len(others)
	if !p.IsHome { // the seed has said which version is wanted
		return nil
	}

	// A picker is a home page that only asks the visitor to choose a language. It has
	// few other links, and if it states its own language, it offers that too.
	offersLittleElse := p.NearEmpty && unmarked <= 3 || unmarked <= len(others)/2
	isPicker := l.chosenMark == "" && len(offers) > 0 &&
		(unmarked == 0 || len(offers) >= 2 && offersLittleElse && (l.chosen == "" || find(offers, l.chosen) != nil))
	way := l.preferredOf(offers, l.variant(p), isPicker)
	if way == nil && isPicker {
		way = cmp.Or(find(offers, "x-default"), find(offers, "en"), find(offers, p.Lang), &offers[0])
	}
	if way == nil {
		return nil
	}
	way.fromPicker = isPicker
	l.chosen, l.chosenMark = languageOf(way.tag), way.to.mark.code
	if way.tag == "x-default" {
		l.chosen = markedLanguage(l.chosenMark, "")
	}
	return way
}

// variant returns the most exact tag that is known of the start page, such as "pt-pt".
func (l *languages) variant(p *Page) string {
	for _, tag := range []string{p.ownLanguage(), l.chosenMark} {
		if strings.Contains(tag, "-") && languageOf(tag) == l.chosen {
			return tag
		}
	}
	return l.chosen
}

// preferredOf returns the offer that best fits the caller's languages, or nil to
// stay on the current page, whose language tag is own.
func (l *languages) preferredOf(offers []offer, own string, isPicker bool) *offer {
	for _, tag := range l.preferred {
		if languageOf(tag) == l.chosen && !isPicker {
			if o := find(append([]offer{{tag: own}}, offers...), tag); o.tag != own && strings.Contains(tag, "-") {
				return o
			}
			return nil
		}
		// If the page states no language and has no link to this one, it may already be in
		// it, so stay.
		if o := find(offers, tag); o != nil || l.chosen == "" && !isPicker {
			return o
		}
	}
	return nil
}

// countMarks counts the links to ordinary pages: those without a language's
// mark, and those with the commonest one.
func (l *languages) countMarks(links []link) (unmarked int, commonest string, most int) {
	counts := map[string]int{}
	for _, k := range links {
		switch m := k.to.mark; {
		case k.Lang != "", k.to.convention != nil && k.to.convention.points < 0:
		case m.code == "":
			unmarked++
		case !m.isHome:
			counts[m.code]++
			if counts[m.code] > most && (l.isLanguage(m) || markedLanguage(m.code, l.chosen) == l.chosen) {
				commonest, most = m.code, counts[m.code]
			}
		case !l.isLanguage(m):
			unmarked++
		}
	}
	for code, n := range counts {
		if code != commonest && !l.isLanguage(mark{code: code, isSure: !doubtfulCodes[code]}) {
			unmarked += n
		}
	}
	return unmarked, commonest, most
}

// find returns the offer in a tag's language that fits it best, or nil: for
// "zh-TW" that is "zh-Hant", and not "zh". For a tag without a region, such as "zh",
// any variant will do.
func find(offers []offer, tag string) *offer {
	const maxVariants = 200
	var variants []*offer
	for i := range offers {
		switch o := &offers[i]; {
		case o.tag == tag:
			return o
		case languageOf(o.tag) == languageOf(tag) && len(variants) < maxVariants:
			variants = append(variants, o)
		}
	}
	switch {
	case len(variants) == 0:
		return nil
	case !strings.Contains(tag, "-"):
		return variants[0]
	}
	// The matcher alone would give a reader of zh-TW the simplified zh-CN before zh-HK.
	inOtherScript := func(o *offer) bool { return scriptOf(o.tag) != scriptOf(tag) }
	if readable := slices.DeleteFunc(slices.Clone(variants), inOtherScript); len(readable) > 0 {
		variants = readable
	}
	tags := make([]language.Tag, len(variants))
	for i, o := range variants {
		tags[i] = language.Make(o.tag)
	}
	_, best, _ := language.NewMatcher(tags).Match(language.Make(tag))
	return variants[best]
}

func scriptOf(tag string) language.Script {
	script, _ := language.Make(tag).Script()
	return script
}

// isWanted reports whether a language's home page is worth a request even on a large site.
func (l *languages) isWanted(m mark, hreflang string) bool {
	const fewLanguages = 4
	offered := cmp.Or(languageOf(hreflang), markedLanguage(m.code, ""))
	isPreferred := slices.ContainsFunc(l.preferred, func(p string) bool { return languageOf(p) == offered })
	return offered != l.chosen && (l.offered <= fewLanguages || offered == "en" || isPreferred)
}
