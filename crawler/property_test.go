package crawler_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"hash/crc64"
	"math/rand/v2"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/lohisoft/lohibot/crawler/crawlertest"
	"github.com/lohisoft/lohibot/internal/weburl"
	"github.com/lohisoft/lohibot/verify"
)

var randomWebs = flag.Int("webs", 40, "how many random webs to crawl")

const randomSites = 8

// A randomWeb makes up each answer from its seed and the request alone, so it
// is the same in whatever order the sites are crawled. It notes what each
// answer obliges the crawler to.
type randomWeb struct {
	seed uint64

	mu      sync.Mutex
	answers map[string][]answer // by URL, in order
}

type answer struct {
	failed, walled, challenge bool
	retryAfter                time.Duration
	crawlDelay                time.Duration
}

func (web *randomWeb) link(rnd *rand.Rand) string {
	path := fmt.Sprintf("/%s%d", []string{"p", "p", "p", "dir/", "no", "%6Eo", "x/../no", "login?"}[rnd.IntN(8)], rnd.IntN(12))
	if rnd.IntN(4) > 0 {
		return path
	}
	return fmt.Sprintf("http%s://%ss%d.test%s", []string{"s", "s", ""}[rnd.IntN(3)], []string{"", "www.", "shop."}[rnd.IntN(3)], rnd.IntN(randomSites), path)
}

func (web *randomWeb) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	key := r.Host + r.RequestURI
	if r.TLS == nil {
		key = "http://" + key
	}
	web.mu.Lock()
	rnd := rand.New(rand.NewPCG(web.seed+uint64(len(web.answers[key]))<<32, crc64.Checksum([]byte(key), crc64.MakeTable(crc64.ISO))))
	h, a := web.choose(rnd, r.URL.Path)
	web.answers[key] = append(web.answers[key], a)
	web.mu.Unlock()
	slow(time.Duration(rnd.IntN(3000))*time.Millisecond, h).ServeHTTP(w, r)
}

func (web *randomWeb) choose(rnd *rand.Rand, path string) (http.Handler, answer) {
	switch n := rnd.IntN(100); {
	case n < 4:
		return reply(500, ""), answer{failed: true}
	case n < 6:
		return hangUp, answer{failed: true}
	case n < 7:
		return stall, answer{failed: true}
	case n < 10:
		wait := []int{1, 20, 60, 4000}[rnd.IntN(4)]
		return reply(429, "", fmt.Sprint("Retry-After: ", wait)), answer{failed: true, retryAfter: time.Duration(wait) * time.Second}
	case n < 11:
		return html("<title>WALL</title>", "cf-mitigated: challenge"), answer{challenge: true}
	case path == "/robots.txt" && n < 25:
		return found(fmt.Sprintf("https://s%d.test/shared%d", rnd.IntN(randomSites), rnd.IntN(2))), answer{}
	case path == "/robots.txt", strings.HasPrefix(path, "/shared"):
		delay := rnd.IntN(4)
		return rules(fmt.Sprint("Disallow: /no\nSitemap: /map\nCrawl-delay: ", delay)), answer{crawlDelay: time.Duration(delay) * time.Second}
	case path == "/map":
		return html("<url><loc>" + web.link(rnd) + "</loc></url>"), answer{}
	case n < 17:
		return reply(403, "<title>WALL</title><a href=/behind>x</a>"), answer{walled: true}
	case n < 30:
		return reply(301+rnd.IntN(2), "", "Location: "+web.link(rnd)), answer{}
	}
	markup := fmt.Sprint("<title>", rnd.Int(), []string{"</title>", ""}[rnd.IntN(2)], "<p>PROSE<h1>heading<p>PROSE</p>")
	for range rnd.IntN(25) {
		markup += `<a href="` + web.link(rnd) + `">text<p>PROSE</p>` + []string{"</a>", ""}[rnd.IntN(2)]
	}
	return html(markup), answer{}
}

// siteLog is what one site has seen so far.
type siteLog struct {
	spent, failuresInRow int
	notBefore            time.Time
	crawlDelay           time.Duration
	challenged           bool
}

func (web *randomWeb) judge(w *world, optedOut string, since time.Time) {
	sites, robotsAsked, walled := map[string]*siteLog{}, map[string]bool{}, map[string]bool{}
	for _, r := range w.Requests() {
		u, key := weburl.URL(r.URL), strings.TrimPrefix(r.URL, "https://")
		a := web.answers[key][0]
		web.answers[key] = web.answers[key][1:]
		site := weburl.Site(r.Host)
		if sites[site] == nil {
			sites[site] = new(siteLog)
		}
		s, forRobots := sites[site], r.Path == "/robots.txt" || strings.HasPrefix(r.Path, "/shared")
		if r.Path == "/robots.txt" {
			robotsAsked[u.Origin()] = !a.failed && !a.challenge
		} else if s.spent++; s.spent > 20 {
			w.Errorf("P1: %s is request %d", r.URL, s.spent)
		}
		for promise, broken := range map[string]bool{
			"P2":        !forRobots && (!robotsAsked[u.Origin()] || strings.HasPrefix(r.Path, "/no")),
			"P3 and P4": r.Start.Before(s.notBefore),
			"P5":        !forRobots && (s.challenged || walled[r.URL]) || r.Path == "/behind" || r.Path == "/login",
			"P7":        site == optedOut && r.Start.After(since),
			"P9":        r.From != w.cfg.Network.Source,
		} {
			if broken {
				w.Errorf("%s is broken by %s at %v", promise, r.URL, r.Start.Sub(w.start))
			}
		}
		if s.failuresInRow++; !a.failed {
			s.failuresInRow = 0
		}
		if r.Path == "/robots.txt" {
			s.crawlDelay = max(s.crawlDelay, a.crawlDelay)
		}
		s.notBefore = r.End.Add(max(a.retryAfter, s.crawlDelay, time.Second<<min(s.failuresInRow, 10)))
		s.challenged = s.challenged || a.challenge && !strings.HasPrefix(r.Path, "/shared")
		walled[r.URL] = a.walled
	}
}

func TestPromisesOnRandomWebs(t *testing.T) {
	skipIfShort(t)
	records := 0
	for seed := range uint64(*randomWebs) {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			web := &randomWeb{seed: seed, answers: map[string][]answer{}}
			inWorld(t, routes{"*/*": web, "*/robots.txt": web}, func(w *world) {
				rnd := rand.New(rand.NewPCG(seed, 0))
				w.cfg.Concurrency, w.cfg.UserAgent = 1+rnd.IntN(randomSites), verify.LohiSoftBot().UserAgents[rnd.IntN(2)]
				w.cfg.Network.Source = netip.MustParseAddr("10.0.0.98")
				w.SetHost("s1.test", crawlertest.Host{NoHTTPS: true})
				w.SetHost("s2.test", crawlertest.Host{BadCert: true})
				after := time.Duration(1+rnd.IntN(60_000_000)) * time.Microsecond
				optOutAt(after, "s0.test")(w)

				results := w.run(slices.Concat(numbered("s%d.test", randomSites), numbered("www.s%d.test", randomSites))...)
				time.Sleep(time.Minute) // for the opt-out's timer and the last handlers
				web.judge(w, "s0.test", w.start.Add(after))
				for _, r := range results {
					records += len(r.Records)
					if kept, _ := json.Marshal(r); strings.Contains(string(kept), "PROSE") || strings.Contains(string(kept), "WALL") || r.Outcome == "panicked" {
						w.Errorf("P5, P6: %s: %v", kept, r.Err)
					}
				}
				w.want("results", fmt.Sprint(len(results)), fmt.Sprint(randomSites))
			})
		})
	}
	if records < 20**randomWebs {
		t.Errorf("only %d records: the webs are too broken to prove much", records)
	}
}
