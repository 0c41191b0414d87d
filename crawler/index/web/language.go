package web

import (
	"fmt"
	"html/template"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/nicksnyder/go-i18n/v2/i18n"
	i18ntemplate "github.com/nicksnyder/go-i18n/v2/i18n/template"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// Each language has its texts in texts/CODE.json. The first is for visitors who ask for none of them.
var (
	languageTags = []language.Tag{language.English, language.Slovak, language.Czech, language.German, language.French}
	matcher      = language.NewMatcher(languageTags)
	locales      = loadLocales()
)

// A locale words the pages in one language.
type locale struct {
	Code    string
	texts   *i18n.Localizer
	numbers *message.Printer
}

func loadLocales() (all []*locale) {
	for _, tag := range languageTags {
		bundle := i18n.NewBundle(tag) // its own, so that a missing text is an error and not English
		if _, err := bundle.LoadMessageFileFS(files, "texts/"+tag.String()+".json"); err != nil {
			panic(err)
		}
		all = append(all, &locale{tag.String(), i18n.NewLocalizer(bundle), message.NewPrinter(tag)})
	}
	return all
}

// localeOf returns the language chosen with the page's switch, or else the one that the browser prefers.
func localeOf(r *http.Request) (_ *locale, isChosen bool) {
	chosen := language.Make(beginning(r.URL.Query().Get("lang")))
	if _, i, confidence := matcher.Match(chosen); confidence != language.No && !chosen.IsRoot() {
		return locales[i], true
	}
	// One bad entry makes the whole header unreadable, so each entry is also tried by itself.
	accepted := strings.ToLower(beginning(strings.Join(r.Header.Values("Accept-Language"), ",")))
	_, i := language.MatchStrings(matcher, append([]string{accepted}, strings.Split(accepted, ",")...)...)
	return locales[i], false
}

// beginning cuts a list of languages short, to bound the work of matching. No browser sends a longer one.
func beginning(languages string) string { return languages[:min(len(languages), 256)] }

// Say returns a text with its placeholders filled in. The gaps are their names and values in pairs,
// and the one named Count chooses between the plural forms.
func (l *locale) Say(id string, gaps ...any) (template.HTML, error) {
	values := map[string]string{}
	cfg := i18n.LocalizeConfig{MessageID: id, TemplateData: values, TemplateParser: htmlParser{}}
	for i := 0; i+1 < len(gaps); i += 2 {
		name := fmt.Sprint(gaps[i])
		values[name] = l.numbers.Sprint(gaps[i+1])
		if name == "Count" {
			cfg.PluralCount = gaps[i+1]
		}
	}
	text, err := l.texts.Localize(&cfg)
	return template.HTML(text), err
}

// Date writes a time in UTC as the language does.
func (l *locale) Date(t time.Time) (template.HTML, error) {
	t = t.UTC()
	month, err := l.Say("date_" + strings.ToLower(t.Month().String()))
	if err != nil {
		return "", err
	}
	return l.Say("date", "Day", strconv.Itoa(t.Day()), "Month", month, "Year", strconv.Itoa(t.Year()), "Time", t.Format("15:04"))
}

// htmlParser reads texts as HTML templates, so that they may hold markup while their gaps are escaped.
type htmlParser struct{}

func (htmlParser) Cacheable() bool { return true }

func (htmlParser) Parse(text, _, _ string) (i18ntemplate.ParsedTemplate, error) {
	t, err := template.New("").Option("missingkey=error").Parse(text)
	return htmlText{t}, err
}

type htmlText struct{ template *template.Template }

func (t htmlText) Execute(gaps any) (string, error) {
	var filled strings.Builder
	err := t.template.Execute(&filled, gaps)
	return filled.String(), err
}
