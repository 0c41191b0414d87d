// Package web serves a search page over an index, a page where a site's owner
// sees what is held of it, and both as JSON. The pages need no scripts, and come
// in Slovak, Czech, German, French and English, by the browser's language or a switch.
//
//	/?q=WORDS            the search page; also at /search
//	/site?domain=NAME    the owner's page
//	/site?url=URL        the same, with what became of that page
//	/look-again          by POST with a domain: has its robots.txt read again
//	/api/…               search, site and look-again as JSON
//
// The manual is docs/pages.md in the repository.
package web

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"time"

	"golang.org/x/time/rate"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/index"
	"github.com/lohisoft/lohibot/crawler/list"
)

// An Index is what the pages ask of a search index. [*index.Index] is one, and
// its methods say what each must do. They are called concurrently, and must
// stop when their context ends.
type Index interface {
	Find(ctx context.Context, q index.Query) (index.Found, error)
	Pages(ctx context.Context, domain string) ([]crawler.Record, error)
	Links(ctx context.Context, domain string) ([]crawler.Link, error)
}

// A Config describes the pages. It needs an Index and a UserAgent; every other
// field has a default.
type Config struct {
	// Index is what is searched.
	Index Index

	// Remote says that Index runs its searches on other machines, as package opensearch does. Up to 16
	// then run at once, a search counts as slow only after 2 seconds, and one that fails gets 503, not 500.
	Remote bool

	// UserAgent is that of the crawler that fills the index, such as "MyBot/1.0
	// (+https://example.com/bot)". From it the owner's page takes the name for robots.txt, and the
	// email address or URL to contact.
	UserAgent string

	// Contact is an email address or a URL where owners ask for removal. An email address replaces the
	// one in UserAgent, and a URL replaces the URL.
	Contact string

	// Name heads every page. The default is "Search", in the visitor's language.
	Name string

	// List is the crawl list. With it the owner's page shows the last visit, robots.txt and why a page
	// is not stored, and offers "Look again". Without it, or while its database is down, the page shows
	// only what the index holds.
	List *list.List

	// NoCrawl says that no worker runs on List, so the owner's page does not offer to look again.
	NoCrawl bool

	// Progress, if set, says how far a first crawl or a catching up has come.
	// The pages show it until all the sites are done. It is called for each
	// page, concurrently, so it should be quick.
	Progress func() (visited, sites int)

	// Logger gets the errors that a visitor is not shown. The default is silence.
	Logger *slog.Logger
}

// New returns the handler of all the pages, or a [*crawler.ConfigError]. Their
// links are relative, so it works under any prefix:
//
//	mux.Handle("/find/", http.StripPrefix("/find", pages))
//
// Searches use half of the cores at most. Slow searches have a queue of their own, so they do not
// delay quick ones.
func New(cfg Config) (http.Handler, error) {
	operator, err := operatorOf(cfg.UserAgent, cfg.Contact)
	if err != nil {
		return nil, err
	}
	if cfg.Index == nil {
		return nil, &crawler.ConfigError{Field: "Index", Err: errors.New("is missing")}
	}
	cfg.Logger = cmp.Or(cfg.Logger, slog.New(slog.DiscardHandler))
	return &handler{Config: cfg, operator: operator, gate: newGate(cfg.Remote), sometimes: rate.Sometimes{Interval: time.Minute}}, nil
}

type handler struct {
	Config
	operator operator
	gate     *gate

	sometimes rate.Sometimes // for the log of a list that is down
}

// ServeHTTP routes without a ServeMux, whose redirects would lose the caller's prefix.
func (h *handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header.Set("Content-Security-Policy", "default-src 'none'; style-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'")
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Referrer-Policy", "strict-origin") // a site learns where its visitor is from, but not the query
	header.Set("Cache-Control", "no-store")        // or a cache, or Back, could show a site that has opted out

	route := strings.Trim(r.URL.Path, "/")
	methods, refusal := []string{http.MethodGet, http.MethodHead}, errMethod
	if strings.TrimPrefix(route, "api/") == "look-again" {
		methods, refusal = []string{http.MethodPost}, errNotPost
	}
	if !slices.Contains(methods, r.Method) {
		header.Set("Allow", strings.Join(methods, ", "))
		h.refuse(w, r, route, refusal)
		return
	}
	switch route {
	case "", "search":
		h.searchPage(w, r)
	case "site":
		h.ownerPage(w, r)
	case "look-again":
		h.sendPage(w, ownerPage, h.lookAgain(w, r))
	case "api/look-again":
		h.lookAgainAPI(w, r)
	case "api/search":
		h.searchAPI(w, r)
	case "api/site":
		h.ownerAPI(w, r)
	case "opensearch.xml":
		h.openSearch(w, r)
	case "style.css":
		http.ServeFileFS(w, r, files, "pages/style.css")
	default:
		h.refuse(w, r, route, errMissing)
	}
}

func (h *handler) refuse(w http.ResponseWriter, r *http.Request, route string, p *problem) {
	if strings.HasPrefix(route+"/", "api/") {
		h.sendProblem(w, p)
		return
	}
	h.sendPage(w, searchPage, results{frame: h.frame(r, p)})
}
