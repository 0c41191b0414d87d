package verify_test

import (
	"crypto/ed25519"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/crawlertest"
	"github.com/lohisoft/lohibot/politeness"
	"github.com/lohisoft/lohibot/verify"
)

const botOrigin = "https://bot.test"

// inMemory is a RoundTripper that asks a handler.
type inMemory struct{ http.Handler }

func (h inMemory) RoundTrip(req *http.Request) (*http.Response, error) {
	w := httptest.NewRecorder()
	h.ServeHTTP(w, req)
	return w.Result(), nil
}

// crawlBehindMiddleware visits a site whose robots.txt and pages redirect, also
// to other hosts. It returns a line for each request, with the site's verdict.
func crawlBehindMiddleware(t *testing.T, web *crawlertest.Web, pause time.Duration, signs bool) []string {
	t.Helper()
	_, key, _ := ed25519.GenerateKey(nil)
	directory, err := verify.DirectoryHandler(botOrigin, key)
	if err != nil {
		t.Fatal(err)
	}
	v, err := verify.New(verify.Config{
		Bot:    verify.Bot{Token: "ExampleBot", SignatureAgent: botOrigin},
		Hosts:  []string{"a.test", "*.a.test", "files.test"},
		Client: &http.Client{Transport: inMemory{directory}},
	})
	if err != nil {
		t.Fatal(err)
	}

	var mu sync.Mutex
	var seen []string
	for pattern, page := range map[string]http.Handler{
		"a.test/robots.txt":      http.RedirectHandler("https://files.test/robots.txt", http.StatusFound),
		"files.test/robots.txt":  crawlertest.Reply(http.StatusOK, "User-agent: *\nDisallow: /private"),
		"a.test/":                crawlertest.Page("/old"),
		"a.test/old":             http.RedirectHandler("http://shop.a.test/new", http.StatusMovedPermanently),
		"shop.a.test/new":        crawlertest.Once(crawlertest.Reply(http.StatusInternalServerError, ""), crawlertest.Page()),
		"a.test/*":               http.NotFoundHandler(),
		"shop.a.test/robots.txt": http.NotFoundHandler(),
		"shop.a.test/*":          http.NotFoundHandler(),
	} {
		web.Handle(pattern, v.Middleware(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			verdict, _ := verify.FromContext(r.Context())
			mu.Lock()
			seen = append(seen, fmt.Sprintf("%s%s: %v %s", r.Host, r.URL.Path, verdict.Status, verdict.Proof))
			mu.Unlock()
			page.ServeHTTP(w, r)
		})))
	}

	cfg := crawler.Config{UserAgent: "ExampleBot/1.0 (+https://bot.test/)", Network: web.Network(), Limits: politeness.Limits{Delay: pause}, SiteTimeout: time.Hour}
	if signs {
		cfg.Signer, err = verify.NewSigner(key, botOrigin)
		if err != nil {
			t.Fatal(err)
		}
	}
	c, err := crawler.New(cfg)
	if err != nil {
		t.Fatal(err)
	}
	if r, err := c.Visit(t.Context(), crawler.Seed{URL: "https://a.test/"}); err != nil || len(r.Records) != 2 {
		t.Fatalf("got %+v, %v", r, err)
	}
	mu.Lock()
	defer mu.Unlock()
	if len(seen) != len(web.Requests()) {
		t.Errorf("the middleware saw %q of %v", seen, web.Requests())
	}
	return seen
}

func wantEveryRequest(t *testing.T, seen []string, verdict string) {
	t.Helper()
	for _, url := range []string{"a.test/robots.txt", "files.test/robots.txt", "a.test/", "a.test/old", "shop.a.test/robots.txt", "shop.a.test/new"} {
		if !slices.Contains(seen, url+": "+verdict) {
			t.Errorf("no request for %s was %q", url, verdict)
		}
	}
	for _, line := range seen {
		if !strings.HasSuffix(line, ": "+verdict) {
			t.Errorf("got %q, want %q", line, verdict)
		}
	}
}

func TestOurCrawlerIsProvedBySignatureOnEveryRequest(t *testing.T) {
	for signs, verdict := range map[bool]string{true: "genuine signature", false: "impostor "} {
		web := crawlertest.NewWeb()
		t.Cleanup(web.Close)
		wantEveryRequest(t, crawlBehindMiddleware(t, web, time.Millisecond, signs), verdict)
	}
}

func TestOurCrawlerSignsAfterAPauseThatOutlastsASignature(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		web := crawlertest.NewMemoryWeb()
		defer web.Close()
		wantEveryRequest(t, crawlBehindMiddleware(t, web, 2*time.Minute, true), "genuine signature")
	})
}
