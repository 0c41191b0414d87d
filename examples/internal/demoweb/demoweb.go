// Package demoweb is the handful of made-up sites that the examples crawl when
// they are given none.
package demoweb

import (
	"fmt"
	"html"
	"net/http"
	"slices"
	"strings"

	"github.com/lohisoft/lohibot/crawler/crawlertest"
)

// Marker stands in the prose of every page, so it must never be stored.
const Marker = "lorem7prose"

// Seeds are the sites to start from.
var Seeds = []string{
	"kaviaren-luna.test", "tatry-turistika.test", "baeckerei-sonne.test",
	"velo-atelier.test", "librairie-du-pont.test", "privat-archiv.test",
}

// Sites are the seeds, and then the site that one of them has moved to.
var Sites = append(slices.Clone(Seeds), "atelier-du-velo.test")

// Start serves the demo web on loopback. The caller must close it.
func Start() *crawlertest.Web {
	web := crawlertest.NewWeb()
	for _, p := range pages {
		handler := crawlertest.Reply(http.StatusOK, p.markup())
		if p.busyOnce {
			handler = crawlertest.Once(crawlertest.Reply(http.StatusTooManyRequests, "", "Retry-After: 1"), handler)
		}
		web.Handle(p.at, handler)
	}
	robots := func(text string) http.Handler {
		return crawlertest.Reply(http.StatusOK, text, "Content-Type: text/plain")
	}
	web.Handle("privat-archiv.test/robots.txt", robots("User-agent: *\nDisallow: /\n"))
	web.Handle("kaviaren-luna.test/robots.txt", robots("User-agent: *\nDisallow: /rezervacie/\n"))
	web.Handle("librairie-du-pont.test/abonnes", crawlertest.Reply(http.StatusPaymentRequired, "Réservé aux abonnés. "+Marker))
	web.Handle("velo-atelier.test/*", http.RedirectHandler("https://atelier-du-velo.test/", http.StatusMovedPermanently))
	return web
}

type page struct {
	at, title, description string
	headings               []string // an h1, then h2s
	prose                  string
	links                  []link
	busyOnce               bool
}

type link struct{ href, text string }

func (p page) markup() string {
	var b strings.Builder
	fmt.Fprintf(&b, "<!doctype html><title>%s</title>\n<meta name=description content=\"%s\">\n", html.EscapeString(p.title), html.EscapeString(p.description))
	for i, heading := range p.headings {
		fmt.Fprintf(&b, "<h%d>%s</h%[1]d>\n<p>%[3]s %s</p>\n", min(i+1, 2), html.EscapeString(heading), html.EscapeString(p.prose), Marker)
	}
	for _, l := range p.links {
		fmt.Fprintf(&b, "<p><a href=\"%s\">%s</a></p>\n", l.href, html.EscapeString(l.text))
	}
	return b.String()
}
