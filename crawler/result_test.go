package crawler_test

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/internal/coverage"
)

func TestOutcomesAreSpelledAsCoverageSpellsThem(t *testing.T) {
	for public, inner := range map[crawler.Outcome]coverage.Outcome{
		crawler.Completed: coverage.Completed, crawler.Moved: coverage.Moved, crawler.Forbidden: coverage.Forbidden,
		crawler.OptedOut: coverage.OptedOut, crawler.Walled: coverage.Walled, crawler.Challenged: coverage.Challenged,
		crawler.Deferred: coverage.Deferred, crawler.Unavailable: coverage.Unavailable, crawler.Unreachable: coverage.Unreachable,
		crawler.TimedOut: coverage.TimedOut, crawler.Vetoed: coverage.Vetoed, crawler.Canceled: coverage.Canceled, crawler.Panicked: coverage.Panicked,
	} {
		if string(public) != string(inner) {
			t.Errorf("%s is %s in coverage", public, inner)
		}
	}
}

func TestSkipsShowWhatMattersFirst(t *testing.T) {
	var markup strings.Builder
	for i := range 300 {
		fmt.Fprintf(&markup, "<a href=/tag/%d rel=nofollow>x</a><a href=/%[1]d.jpg>x</a>", i)
	}
	web := routes{"/robots.txt": rules("Disallow: /staff"), "/": html(markup.String() + "<a href=/staff>x</a><a href=/missing>x</a><a href=/paid>x</a>"), "/paid": reply(402, "")}
	inWorld(t, web, func(w *world) {
		skips, counts := w.run("a.test")[0].Skips, map[crawler.Reason]int{}
		for _, skip := range skips {
			counts[skip.Reason]++
		}
		w.want("first", fmt.Sprint(skips[:2]), "[{https://a.test/paid wall} {https://a.test/missing status}]")
		w.want("robots, files, all", fmt.Sprint(counts[crawler.ReasonRobots], counts[crawler.ReasonFile], len(skips)), "1 10 100")
	})
}

func TestResultSaysBytesAndTime(t *testing.T) {
	body := zipped(strings.Repeat("<p>Tea", 1000))
	inWorld(t, routes{"/robots.txt": html("#"), "/": slow(3*time.Second, html(body, "Content-Encoding: gzip"))}, func(w *world) {
		w.cfg.Budget = 1
		r := w.run("a.test")[0]
		w.want("bytes and time", fmt.Sprint(r.Bytes, r.Elapsed), fmt.Sprint(1+len(body), 4*time.Second))
	})
}

func TestErrorsCanBeToldWithoutTheirText(t *testing.T) {
	inWorld(t, nil, func(w *world) {
		w.SetHost("a.test", at("10.0.0.1"))
		optOutAt(0, "shop.b.test")(w)
		w.cfg.Concurrency = 1
		results := w.run("a.test", "shop.b.test", "c.test")
		optOut, _ := errors.AsType[*crawler.OptOutError](results[1].Err)
		if !errors.Is(results[0].Err, crawler.ErrPrivateAddress) || errors.Is(results[2].Err, crawler.ErrPrivateAddress) || optOut == nil {
			w.Errorf("got %v; %v; %v", results[0].Err, results[1].Err, results[2].Err)
		}
	})
}

func TestSessionIDIsSentBackButNotStored(t *testing.T) {
	const session = "PHPSESSID=5f2c9a7be01d43c6"
	insisting := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.RawQuery == session {
			html("<title>"+r.URL.Path+"</title><a href=/a?"+session+">A</a><a href=/b>B</a>").ServeHTTP(w, r)
		} else {
			moved(r.URL.Path+"?"+session).ServeHTTP(w, r)
		}
	})
	inWorld(t, routes{"/robots.txt": rules("Disallow: /b?"), "/": insisting, "/a": insisting, "/b": insisting}, func(w *world) {
		w.want("result", summary(w.run("a.test")...), "completed replace / /a gone:/b")
		if asked := w.asked(); strings.Contains(asked, "/b?") {
			w.Errorf("P2: asked %s", asked)
		}
	})
}

func TestLanguagesAreSentAsAcceptLanguage(t *testing.T) {
	for want, languages := range map[string][]string{"": nil, "sk, pt-br;q=0.9, en;q=0.8, *;q=0.01": {"SK", " pt_BR", "en"}} {
		inWorld(t, routes{"/": page()}, func(w *world) {
			w.cfg.Languages = languages
			w.run("a.test")
			w.want("header", w.Requests()[1].Header.Get("Accept-Language"), want)
		})
	}
	for _, bad := range [][]string{{"slovak"}, {"sk,cs"}, {""}, {"en\r\nCookie: a"}, numbered("en-x%d", 11)} {
		_, err := crawler.New(crawler.Config{UserAgent: "MyBot", Languages: bad})
		if e, ok := errors.AsType[*crawler.ConfigError](err); !ok || e.Field != "Languages" {
			t.Errorf("%q: got %v", bad, err)
		}
	}
}
