package web

import (
	"context"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/crawlertest"
	"github.com/lohisoft/lohibot/crawler/internal/driver"
	"github.com/lohisoft/lohibot/crawler/list"
	"github.com/lohisoft/lohibot/politeness"
)

// keepWorking runs a worker on the list of cfg until the test ends.
func keepWorking(t *testing.T, cfg Config, web *crawlertest.Web) {
	var worker sync.WaitGroup
	t.Cleanup(worker.Wait)
	worker.Go(func() {
		c := crawler.Config{UserAgent: cfg.UserAgent, Network: web.Network(), Limits: politeness.Limits{Delay: time.Millisecond}}
		if err := cfg.List.Work(t.Context(), list.Config{Crawler: c}, cfg.Index.(crawler.Sink)); err != nil {
			t.Error(err)
		}
	})
}

// post sends the form of "Look again". The headers come in pairs of name and value.
func (v visitor) post(path, domain string, headers ...string) reply {
	v.t.Helper()
	request, err := http.NewRequestWithContext(v.t.Context(), http.MethodPost, v.origin+prefix+path, strings.NewReader("domain="+url.QueryEscape(domain)))
	must(v.t, err)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	return v.send(request)
}

func (r reply) has(status int) reply {
	r.t.Helper()
	if r.status != status {
		r.t.Errorf("%s gives %d, want %d:\n%s", r.url, r.status, status, r.text())
	}
	return r
}

func TestLookAgainCostsTheSiteOnlyItsRobotsFiles(t *testing.T) {
	web := smallWeb(t)
	cfg := crawled(t, web, "a.test")
	keepWorking(t, cfg, web)
	v, before := serve(t, cfg), len(web.Requests())
	web.Handle("shop.a.test/robots.txt", robotsFile("Disallow: /"))

	// None of these counts, or the next would be too soon.
	v.get("/look-again?domain=a.test").has(http.StatusMethodNotAllowed)
	v.post("/api/look-again", "a.test", "Origin", "https://b.test").has(http.StatusForbidden).shows(`"asked":false`)
	v.post("/look-again", strings.Repeat("x", maxFormBytes)).has(http.StatusBadRequest)
	v.post("/api/look-again", "").has(http.StatusBadRequest).shows("a domain is needed")
	for _, l := range locales {
		v.speaking(l.Code).post("/look-again", "a.test", "Sec-Fetch-Site", "cross-site").has(http.StatusForbidden).shows(l.plain("error_cross_site"))
	}

	v.post("/api/look-again", "WWW.A.test").has(http.StatusAccepted).shows(`{"asked":true,"next":"20`)
	v.await("shop.a.test", "robots")
	r := v.post("/look-again", "a.test", "Sec-Fetch-Site", "same-origin").has(http.StatusTooManyRequests).shows("once an hour", "ask again from", "1 page of a.test")
	if wait, err := time.ParseDuration(r.header.Get("Retry-After") + "s"); err != nil || wait < 50*time.Minute || wait > 62*time.Minute {
		t.Errorf("Retry-After is %v, or %v", wait, err)
	}
	var asked []string
	for _, r := range web.Requests()[before:] {
		asked = append(asked, r.URL)
	}
	if got := strings.Join(asked, " "); got != "https://a.test/robots.txt https://shop.a.test/robots.txt" {
		t.Errorf("the site was asked for %s", got)
	}
}

func TestEachRefusalToLookAgainSaysWhy(t *testing.T) {
	web := smallWeb(t)
	web.Handle("b.test/", crawlertest.Reply(http.StatusTooManyRequests, "", "Retry-After: 7200"))
	cfg := crawled(t, web, "a.test", "b.test")
	idle, down := cfg, cfg
	idle.NoCrawl, down.List = true, list.New(brokenList{})
	for _, c := range []struct {
		cfg    Config
		domain string
		want   *problem
	}{{cfg, "b.test", lookMustWait}, {cfg, "unknown.test", lookNotListed}, {idle, "a.test", lookNoRight}, {down, "a.test", lookFailed}} {
		v := serve(t, c.cfg)
		v.post("/api/look-again", c.domain).has(c.want.status).shows(c.want.api, `"asked":false`)
		for _, l := range locales {
			v.speaking(l.Code).post("/look-again", c.domain).has(c.want.status).shows(`role="status">`+l.plain(c.want.TextID)[:40], "</html>")
		}
	}
	serve(t, idle).get("/site?domain=a.test").shows("What robots.txt answered").lacks("Look again")
	serve(t, idle).post("/look-again", "a.test").shows("sooner? Write to us@bot.test")
}

// brokenList is a list whose database refuses each question at once.
type brokenList struct{ downList }

func (brokenList) Read(context.Context, string, driver.Args, func(driver.Row) error) error {
	return context.DeadlineExceeded
}
