package web

import (
	"io/fs"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nicksnyder/go-i18n/v2/i18n"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/index"
	"github.com/lohisoft/lohibot/crawler/internal/seen"
)

// textsOf returns the forms of each text of a language.
func textsOf(t *testing.T, code string) map[string][]string {
	t.Helper()
	content, err := files.ReadFile("texts/" + code + ".json")
	must(t, err)
	file, err := i18n.ParseMessageFileBytes(content, code+".json", nil)
	must(t, err)
	texts := map[string][]string{}
	for _, m := range file.Messages {
		texts[m.ID] = slices.DeleteFunc([]string{m.One, m.Few, m.Many, m.Other}, func(form string) bool { return form == "" })
	}
	return texts
}

var gapOrTag = regexp.MustCompile(`\{\{\.\w+\}\}|</?\w+`)

func partsOf(text string) []string {
	return slices.Sorted(slices.Values(gapOrTag.FindAllString(text, -1)))
}

func TestNoLanguageLacksATextAFormOrAGap(t *testing.T) {
	english := textsOf(t, "en")
	for _, l := range locales {
		texts := textsOf(t, l.Code)
		if len(texts) != len(english) {
			t.Errorf("%s has %d texts, and English %d", l.Code, len(texts), len(english))
		}
		for id, original := range english {
			if len(texts[id]) == 0 {
				t.Errorf("%s lacks %s", l.Code, id)
			}
			for _, form := range texts[id] {
				if !slices.Equal(partsOf(form), partsOf(original[0])) {
					t.Errorf("%s: %q has other gaps or markup than %q", l.Code, form, original[0])
				}
			}
			if len(original) == 1 {
				continue
			}
			for _, n := range []int{0, 1, 2, 5, 1_000_000} {
				if _, err := l.Say(id, "Count", n, "Visited", 0, "Domain", "a.test"); err != nil {
					t.Errorf("%s: %s for %d: %v", l.Code, id, n, err)
				}
			}
		}
	}
}

func TestTheTextsAreThoseThatThePagesUse(t *testing.T) {
	used := map[string]bool{"language_name": true, "default_name": true, "search_purpose": true}
	pages, err := fs.Glob(files, "pages/*.html")
	must(t, err)
	for _, name := range pages {
		page, err := files.ReadFile(name)
		must(t, err)
		for _, m := range regexp.MustCompile(`\.Say "(\w+)"`).FindAllSubmatch(page, -1) {
			used[string(m[1])] = true
		}
	}
	for _, outcome := range []crawler.Outcome{
		crawler.Completed, crawler.Moved, crawler.Forbidden, crawler.OptedOut, crawler.Walled, crawler.Challenged, crawler.Deferred,
		crawler.Unavailable, crawler.Unreachable, crawler.TimedOut, crawler.Vetoed, crawler.Canceled, unfinished, unrecorded,
	} {
		used["outcome_"+string(outcome)] = true
	}
	for f := range seen.Count {
		used["why_"+f.String()] = true
	}
	for _, id := range []string{"why_" + pending, "robots_" + robotsRead, "robots_" + robotsMissing, "robots_" + robotsRefused, "robots_" + robotsFailed} {
		used[id] = true
	}
	for _, p := range []*problem{lookAsked, lookTooSoon, lookMustWait, lookNotListed, lookNoRight, lookFailed} {
		used[p.TextID] = true
	}
	for id := range textsOf(t, "en") {
		if !used[id] && !strings.HasPrefix(id, "date") && !strings.HasPrefix(id, "error_") { // those have tests of their own
			t.Errorf("no page uses %s", id)
		}
		delete(used, id)
	}
	if len(used) > 0 {
		t.Errorf("there are no texts for %q", slices.Collect(maps.Keys(used)))
	}
}

func TestLanguageChoice(t *testing.T) {
	v := serve(t, Config{Index: canned{}})
	for _, c := range []struct{ query, accept, want string }{
		{"", "", "en"},
		{"", "sk-SK,sk;q=0.9,cs;q=0.8,en-US;q=0.7", "sk"},
		{"", "cs,sk;q=0.9", "cs"},
		{"", "DE-at, en", "de"},
		{"", "en;q=0.2, fr-CA; Q=0.8", "fr"},
		{"", "hu-HU, hu;q=0.9, sk;q=0.8, en;q=0.7", "sk"},
		{"", "de;q=0", "en"},
		{"", "ja, *", "en"},
		{"", "xx-nonsense!, en;q=high, , fr;q=0.5", "fr"},
		{"", strings.Repeat("ja,", 100) + "fr", "en"}, // only the beginning is read
		{"?lang=cs", "sk", "cs"},
		{"?lang=EN", "sk", "en"},
		{"?lang=de-CH", "", "de"},
		{"?lang=ja", "sk", "sk"},
		{"?lang=", "sk", "sk"},
		{"?lang=%3Cb%3E", "sk", "sk"},
		{"?q=%&lang=fr", "", "fr"},
	} {
		r := v.speaking(c.accept).get("/" + c.query).shows(`<html lang="` + c.want + `">`)
		if r.header.Get("Content-Language") != c.want || r.header.Get("Vary") != "Accept-Language" {
			t.Errorf("%+v: got %v", c, r.header)
		}
	}
}

func TestEveryLinkKeepsTheChosenLanguage(t *testing.T) {
	v := teaRoom(t).speaking("de")
	switchOrFile := regexp.MustCompile(`hreflang|style\.css|api/`)
	for _, path := range []string{"/?", "/?q=cake&", "/?q=tea&page=2&", "/?q=namless&", "/site?", "/site?domain=a&", "/site?domain=c.test&", "/site?domain=b.test&", "/missing?"} {
		page := v.get(path+"lang=sk").shows(`<input type="hidden" name="lang" value="sk">`, `href="https://bot.test/?lang=sk"`)
		for _, link := range regexp.MustCompile(`<a [^>]*href=["'](\.[^"']*)["'][^>]*>`).FindAllStringSubmatch(page.body, -1) {
			if !switchOrFile.MatchString(link[0]) {
				page.follow(link[1]).shows(`<html lang="sk">`)
			}
		}
	}
	v.get("/?q=tea&page=2").shows(`href="https://bot.test/?lang=de"`).lacks(`name="lang"`).click("Čeština").shows("Výsledky 11–20")
	v.get("/site/?domain=b.test").click("Français").shows("1 page de b.test")
}

func TestPlurals(t *testing.T) {
	for n, wants := range map[int][]string{
		0:    {"0 pages of", "0 stránok z", "0 stránek z", "0 Seiten von", "0 page de"},
		1:    {"1 page of", "1 stránka z", "1 stránka z", "1 Seite von", "1 page de"},
		4:    {"4 pages of", "4 stránky z", "4 stránky z", "4 Seiten von", "4 pages de"},
		5:    {"5 pages of", "5 stránok z", "5 stránek z", "5 Seiten von", "5 pages de"},
		22:   {"22 pages of", "22 stránok z", "22 stránek z", "22 Seiten von", "22 pages de"},
		1234: {"1,234 pages", "1\u00a0234 stránok", "1\u00a0234 stránek", "1.234 Seiten", "1\u00a0234 pages"},
	} {
		for i, l := range locales {
			if got, err := l.Say("pages", "Count", n, "Domain", "a.test"); err != nil || !strings.HasPrefix(string(got), wants[i]) {
				t.Errorf("%s: got %q and %v, want %q", l.Code, got, err, wants[i])
			}
		}
	}
	v := serve(t, Config{Index: canned{found: index.Found{Total: 3, Hits: make([]index.Hit, 3)}}})
	for i, want := range []string{"3 results", "3 výsledky", "3 výsledky", "3 Ergebnisse", "3 résultats"} {
		v.speaking(locales[i].Code).get("/?q=tea").shows(want)
	}
}

func TestDates(t *testing.T) {
	march := time.Date(2026, time.March, 1, 10, 5, 0, 0, time.FixedZone("", 3600))
	for i, want := range []string{"1 March 2026, 09:05 UTC", "1. marca 2026, 09:05 UTC", "1. března 2026, 09:05 UTC", "1. März 2026, 09:05 Uhr UTC", "1er mars 2026 à 09:05 UTC"} {
		l := locales[i]
		if got, err := l.Date(march); err != nil || string(got) != want {
			t.Errorf("got %q and %v, want %q", got, err, want)
		}
		for month := range 12 {
			if got, err := l.Date(march.AddDate(0, month, 10)); err != nil || !strings.HasPrefix(string(got), "11") || strings.HasPrefix(string(got), "11er") {
				t.Errorf("%s: got %q and %v", l.Code, got, err)
			}
		}
	}
}

// A text that is asked for with the wrong gaps fails the whole page.
func TestEveryStateOfEveryPageIsMadeInEveryLanguage(t *testing.T) {
	hits := []index.Hit{{URL: "https://a.test/", MoreOn: "a.test"}, {URL: "https://b.test/", NextBest: true}}
	for _, cfg := range []Config{
		{Index: canned{}, UserAgent: "MyBot", Progress: func() (int, int) { return 1, 2 }},
		{Index: canned{found: index.Found{Total: 5}}, Contact: "us@bot.test"},
		{Index: canned{found: index.Found{Hits: hits, Total: 30, Corrected: "tea", Shortened: true}}},
		{Index: canned{found: index.Found{Hits: hits, Total: 1000, Uncounted: true, Partial: true}, pages: make([]crawler.Record, 1), links: make([]crawler.Link, 2)}},
	} {
		v := serve(t, cfg)
		for _, l := range locales {
			for _, path := range []string{"/", "/?q=tae&page=2", "/site", "/site?domain=a", "/site?domain=a.test"} {
				v.speaking(l.Code).get(path).shows("</html>").lacks("ZgotmplZ")
			}
		}
	}
}
