package rank

import (
	"cmp"
	"slices"
	"strings"
)

// languageNames has the codes that sites put in URLs, and how a link to each is
// labelled. A code after "?" is also a common word or abbreviation (/it/, /hr/,
// /id/), and needs more evidence to be taken for a language.
var languageNames, doubtfulCodes = func() (names map[string][]string, doubtful map[string]bool) {
	names, doubtful = map[string][]string{}, map[string]bool{}
	for entry := range strings.SplitSeq(`en english anglicky,de deutsch german,fr français francais french,es español espanol spanish,
		sk slovensky slovenčina slovak,?cs česky čeština czech,cz česky čeština czech,pl polski polish,hu magyar,ru русский russian,
		nl nederlands,?pt português,?it italiano italian,ja 日本語,jp 日本語,zh 中文 简体中文 繁體中文,cn 中文,ko 한국어,kr 한국어,sv svenska,
		?se svenska,da dansk,dk dansk,?fi suomi,?no norsk,nb norsk,nn nynorsk,tr türkçe,ro română,bg български,el ελληνικά,?gr ελληνικά,
		?uk українська,ua українська,sl slovenščina,?si slovenščina,?hr hrvatski,?sr srpski српски,bs bosanski,lt lietuvių,lv latviešu,
		?et eesti,?ee eesti,?ar العربية,?he עברית,?fa فارسی,?hi हिन्दी,?th ไทย,?vi tiếng,?id bahasa,?ms melayu,?ca català,?eu euskara,
		?gl galego,?ga gaeilge,cy cymraeg,?mt malti,?is íslenska,sq shqip,mk македонски,?be беларуская,ka ქართული,hy հայերեն,kk қазақша,
		?az azərbaycan,bn বাংলা,eo esperanto`, ",") {
		words := strings.Fields(entry)
		code, isDoubtful := strings.CutPrefix(words[0], "?")
		names[code], doubtful[code] = words[1:], isDoubtful
	}
	return names, doubtful
}()

// otherCodes maps codes that sites write for a language, even in hreflang, to the
// usual one: "cz" for Czech is "cs". None of them means any other language.
var otherCodes = map[string]string{"cz": "cs", "jp": "ja", "cn": "zh", "dk": "da", "gr": "el", "ua": "uk", "no": "nb", "iw": "he"}

// countryCodes mean a country's language in a URL, but a different language in a
// tag: /si/ is Slovenian, and hreflang="si" is Sinhala.
var countryCodes = map[string]string{"si": "sl", "se": "sv", "kr": "ko", "ee": "et"}

// languageOf returns the language of a tag, without its region.
func languageOf(tag string) string {
	code, _, _ := strings.Cut(tag, "-")
	return cmp.Or(otherCodes[code], code)
}

// markedLanguage returns the language of a mark. It reads "si" as Slovenia's
// language, unless the stated tag of the page or link is "si" too.
func markedLanguage(code, stated string) string {
	language := languageOf(code)
	if language == languageOf(stated) {
		return language
	}
	return cmp.Or(countryCodes[language], language)
}

// A mark is the part of a URL that may name a language, such as "de" or "pt-br".
type mark struct {
	code   string
	isSure bool // it can hardly be anything but a language, unlike /it/ or /hr/
	isHome bool // the URL is that language's home page, such as /de/
}

// markOf returns the mark of an address, if it has one. It looks in the query, the
// first folder, the subdomain, the file's name and the second folder. It also
// returns the path without a first folder that is a mark.
func markOf(a address) (_ mark, unmarked string) {
	for rest := a.query; rest != ""; {
		var pair string
		pair, rest, _ = strings.Cut(rest, "&")
		switch name, value, _ := strings.Cut(pair, "="); name {
		case "lang", "language", "locale", "hl", "lng", "setlang", "uselang", "jazyk", "sprache", "langue":
			if value != "" && len(value) <= len("slovenscina") {
				return mark{strings.ReplaceAll(value, "_", "-"), true, a.path == "" && pair == a.query}, a.path
			}
		}
	}
	first, rest, _ := strings.Cut(a.path, "/")
	if code := asCode(first); code != "" {
		return mark{code, !doubtfulCodes[code], rest == "" && a.query == ""}, rest
	}
	if label, domain, _ := strings.Cut(a.host, "."); strings.Contains(domain, ".") && asCode(label) != "" {
		return mark{label, !doubtfulCodes[label], a.path == "" && a.query == ""}, a.path
	}
	folder, name := split(a.path)
	if page, extension, found := strings.Cut(a.path, ".html."); found && asCode(extension) != "" {
		return mark{extension, true, page == "index"}, a.path
	}
	cut := strings.LastIndexAny(name, "._") // index.de.html, index_de.html, de.html
	if code := asCode(name[cut+1:]); code != "" && !strings.HasSuffix(a.path, name) {
		return mark{code, false, folder == "" && (cut < 0 || name[:cut] == "index")}, a.path
	}
	second, _, _ := strings.Cut(rest, "/")
	if code := asCode(second); code != "" {
		return mark{code, false, false}, a.path
	}
	return mark{}, a.path
}

// asCode returns a word such as "de" or "pt_br" as a language's code, or "".
func asCode(word string) string {
	switch {
	case len(word) == len("de"):
	case len(word) == len("pt-br") && (word[2] == '-' || word[2] == '_') && !isDigit(word[3]), word == "zh-hans", word == "zh-hant":
		word = word[:2] + "-" + word[3:]
	default:
		return ""
	}
	if languageNames[word[:2]] == nil {
		return ""
	}
	return word
}

// namesLanguage reports whether a link's text is the name of a mark's language.
func namesLanguage(text, code string) bool {
	first, _, _ := strings.Cut(strings.ToLower(text), " ")
	return slices.Contains(languageNames[code[:min(2, len(code))]], first)
}
