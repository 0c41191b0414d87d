package web

import (
	"cmp"
	"html"
	"net/http"
	"net/url"
	"strings"
)

// A frame is what every page has around its content.
type frame struct {
	*locale
	Name           string
	Chosen         string // the language that was chosen with the switch, which links pass on; or ""
	Root           string // the relative URL of the search page, which works under any prefix
	Operator       operator
	Visited, Sites int
	Problem        *problem // shown in place of the content; nil if there is none
	Notice         *problem // shown above it
}

func (f frame) verdict() *problem { return cmp.Or(f.Problem, f.Notice) }

func (h *handler) frame(r *http.Request, p *problem) frame {
	l, isChosen := localeOf(r)
	depth := strings.Count(strings.TrimPrefix(r.URL.EscapedPath(), "/"), "/")
	f := frame{locale: l, Name: h.Name, Root: "./" + strings.Repeat("../", depth), Operator: h.operator, Problem: p}
	if isChosen {
		f.Chosen = l.Code
	}
	if f.Name == "" {
		f.Name = l.plain("default_name")
	}
	if h.Progress != nil {
		f.Visited, f.Sites = h.Progress()
	}
	return f
}

// plain returns a text that has no placeholders or markup, for use outside of HTML.
func (l *locale) plain(id string) string {
	text, _ := l.Say(id) // the tests show that every language has it
	return html.UnescapeString(string(text))
}

// Link returns the address of one of our pages, in the language of this one.
// The parameters come in pairs of name and value.
func (f frame) Link(route string, parameters ...string) string {
	return f.Root + route + queryString(append(parameters, "lang", f.Chosen)...)
}

// queryString joins pairs of name and value in their order, without those that have no value.
func queryString(parameters ...string) string {
	var pairs []string
	for i := 0; i+1 < len(parameters); i += 2 {
		if value := parameters[i+1]; value != "" {
			pairs = append(pairs, parameters[i]+"="+url.QueryEscape(value))
		}
	}
	if pairs == nil {
		return ""
	}
	return "?" + strings.Join(pairs, "&")
}

// BotPage returns the address of the crawler's own page in the language of this one, or "".
func (f frame) BotPage() string {
	u, err := url.Parse(f.Operator.URL)
	if err != nil || f.Operator.URL == "" {
		return ""
	}
	if u.RawQuery != "" {
		u.RawQuery += "&"
	}
	u.RawQuery += "lang=" + f.Code
	return u.String()
}

// A choice is an entry of the language switch.
type choice struct{ Code, Name, Link string }

// choices returns the links to a page in each language.
func (f frame) choices(route string, parameters ...string) (all []choice) {
	for _, l := range locales {
		f.Chosen = l.Code
		all = append(all, choice{l.Code, l.plain("language_name"), f.Link(route, parameters...)})
	}
	return all
}

// publicRoot returns the path of the search page as the client knows it: with
// what a proxy and [http.StripPrefix] have taken off.
func publicRoot(r *http.Request) string {
	var stripped string
	if asked, err := url.ParseRequestURI(r.RequestURI); err == nil {
		stripped = strings.TrimSuffix(asked.EscapedPath(), r.URL.EscapedPath())
	}
	return strings.TrimSuffix(strings.TrimSuffix(r.Header.Get("X-Forwarded-Prefix"), "/")+stripped, "/") + "/"
}
