//go:build unix

package opensearch

import (
	"context"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/crawlertest"
	"github.com/lohisoft/lohibot/crawler/index"
	"github.com/lohisoft/lohibot/examples/opensearchtest"
)

func TestKeepsTheSinkContractOnSeveralShards(t *testing.T) {
	x := open(t, Config{Shards: 3})
	must(t, crawlertest.TestSink(t.Context(), x, x.stored))

	var shards []struct{ Prirep string }
	must(t, x.call(t.Context(), http.MethodGet, "_cat/shards/"+x.name+"?format=json", nil, &shards))
	if shards = slices.DeleteFunc(shards, func(s struct{ Prirep string }) bool { return s.Prirep != "p" }); len(shards) != 3 {
		t.Errorf("the index has %d shards", len(shards))
	}
}

func TestEqualsTheSQLiteIndexAfterLateAndRepeatedResultsOverABadLine(t *testing.T) {
	var requests atomic.Int64
	url := opensearchtest.Index(t)
	direct := open(t, at(url))
	x := open(t, at(through(t, url, func(w http.ResponseWriter, r *http.Request, engine http.Handler) {
		switch n := requests.Add(1); {
		case n%37 == 0:
			w.WriteHeader(http.StatusTooManyRequests)
		case n%53 == 0: // it is done, and the answer is lost
			engine.ServeHTTP(httptest.NewRecorder(), r)
			panic(http.ErrAbortHandler)
		default:
			engine.ServeHTTP(w, r)
		}
	})))
	twin, err := index.Open(t.Context(), filepath.Join(t.TempDir(), "twin.db"), slog.New(slog.DiscardHandler))
	must(t, err)
	defer twin.Close()

	random, sites := rand.New(rand.NewPCG(1, 2)), []string{"a.test", "b.test", "c.test"}
	var sent []*crawler.Result
	for step := range 120 {
		r := randomResult(random, sites, step-random.IntN(12))
		if step > 0 && random.IntN(3) == 0 {
			r = sent[max(0, len(sent)-1-random.IntN(10))]
		}
		sent = append(sent, r)
		must(t, x.Put(t.Context(), r))
		must(t, twin.Put(t.Context(), r))
		var want []crawler.Record
		for _, site := range sites {
			pages, err := twin.Pages(t.Context(), site)
			must(t, err)
			want = append(want, pages...)
		}
		if direct.wantPages(describe(want)...); t.Failed() {
			t.Fatalf("after step %d: %+v", step, r)
		}
	}
}

func randomResult(random *rand.Rand, sites []string, started int) *crawler.Result {
	address := func(site string) string {
		return fmt.Sprint([]string{"", "", "shop."}[random.IntN(3)], site, "/", random.IntN(2))
	}
	site := sites[random.IntN(len(sites))]
	if random.IntN(8) == 0 {
		return optOut(started, []string{"", "shop."}[random.IntN(2)]+site)
	}
	r := &crawler.Result{Site: site, Started: second(started), Replace: random.IntN(3) == 0, Gone: []string{"https://" + address(site)}}
	for range random.IntN(4) {
		p := record(address(site), fmt.Sprint("title", started), fmt.Sprint("own", started))
		if slices.ContainsFunc(r.Records, func(other crawler.Record) bool { return other.URL == p.URL }) {
			continue
		}
		r.Records = append(r.Records, p)
		if other := sites[random.IntN(len(sites))]; other != site {
			r.Links = append(r.Links, crawler.Link{From: p.URL, To: "https://" + address(other), Text: fmt.Sprint("link", started)})
		}
	}
	return r
}

func TestAReplayEndsAsTheFirstRunDid(t *testing.T) {
	x := open(t, Config{})
	feed := []*crawler.Result{
		optOut(1, "shop.a.test"),
		visit(2, record("a.test/", "home", "from the shop"), record("shop.a.test/", "back")),
		linking(visit(3, record("b.test/", "b")), "shop.a.test/", "to the shop"),
	}
	for range 2 {
		x.put(feed...)
		x.wantPages("a.test/ home from the shop", "b.test/ b", "shop.a.test/ back to the shop")
	}
}

func TestAWriteThatIsOvertakenBringsNothingBack(t *testing.T) {
	for name, c := range map[string]struct {
		overtaker *crawler.Result
		want      []string
	}{
		"by a newer visit":    {visit(2, record("a.test/", "new")), []string{"a.test/ new", "b.test/ b"}},
		"by a purge":          {optOut(2, "a.test"), []string{"b.test/ b"}},
		"by a part's purge":   {optOut(2, "shop.a.test"), []string{"a.test/ old", "b.test/ b from a"}},
		"by a target's purge": {optOut(2, "b.test"), []string{"a.test/ old from the shop", "shop.a.test/ shop"}},
	} {
		t.Run(name, func(t *testing.T) {
			url := opensearchtest.Index(t)
			other := open(t, at(url))
			other.put(visit(0, record("b.test/", "b")))
			slow := open(t, at(through(t, url, func(w http.ResponseWriter, r *http.Request, engine http.Handler) {
				if isBulk(r) {
					if err := other.Put(r.Context(), c.overtaker); err != nil {
						t.Error(err)
					}
				}
				engine.ServeHTTP(w, r)
			})))
			slow.put(linking(visit(1, record("a.test/", "old", "from the shop"), record("shop.a.test/", "shop")), "b.test/", "from a"))
			other.wantPages(c.want...)
			if links, err := other.Links(t.Context(), "a.test"); err != nil || (len(links) > 0) != (name == "by a part's purge") {
				t.Errorf("links %v, %v", links, err)
			}
		})
	}
}

func TestOfWritersAtOnceTheNewestResultStays(t *testing.T) {
	url := opensearchtest.Index(t)
	var writers sync.WaitGroup
	for n := range 8 {
		writers.Go(func() { // they also create the index at once
			x, err := Open(t.Context(), Config{URLs: []string{url}, Logger: slog.New(slog.DiscardHandler)})
			if err == nil {
				defer x.Close()
				err = x.Put(t.Context(), visit(n, record("a.test/", fmt.Sprint(n)), record(fmt.Sprint("a.test/", n), "own")))
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
	writers.Wait()
	open(t, at(url)).wantPages("a.test/ 7", "a.test/7 own")
}

func TestTheNextVisitDropsWhatAnInterruptedOneLeft(t *testing.T) {
	url := opensearchtest.Index(t)
	x := open(t, at(url))
	x.put(visit(1, record("a.test/1", "old")))
	ctx, interrupt := context.WithCancel(t.Context())
	killed := open(t, at(through(t, url, func(w http.ResponseWriter, r *http.Request, engine http.Handler) {
		if isBulk(r) {
			interrupt()
			panic(http.ErrAbortHandler)
		}
		engine.ServeHTTP(w, r)
	})))
	if err := killed.Put(ctx, visit(2, record("a.test/2", "lost"))); err == nil {
		t.Error("Put reported success")
	}
	x.put(visit(3, record("a.test/3", "new")))
	x.wantPages("a.test/3 new")
}

func TestFailedItemsOfABulkAnswerAreTriedAgain(t *testing.T) {
	url := opensearchtest.Index(t)
	direct := open(t, at(url))
	direct.put(visit(1, record("a.test/old", "old")))
	var bulks atomic.Int64
	x := open(t, at(through(t, url, func(w http.ResponseWriter, r *http.Request, engine http.Handler) {
		if isBulk(r) && bulks.Add(1) == 1 {
			direct.fillDisks(true) // the answer is 200, and each item's is 429
			defer direct.fillDisks(false)
		}
		engine.ServeHTTP(w, r)
	})))
	x.put(visit(2, record("a.test/", "new"), record("a.test/2", "new")))
	x.wantPages("a.test/ new", "a.test/2 new")
	if log := x.logged(); bulks.Load() != 2 || !strings.Contains(log, "cluster_block_exception") {
		t.Errorf("%d bulk requests, and the log says %s", bulks.Load(), log)
	}
}

func TestAnIndexThatWasDeletedIsAnErrorAndIsNotMadeByGuesswork(t *testing.T) {
	x := open(t, Config{})
	x.do(http.MethodDelete, "-1", "")
	for _, r := range []*crawler.Result{visit(1, record("a.test/", "a")), optOut(2, "a.test")} {
		if err := x.Put(t.Context(), r); !hasStatus(err, http.StatusNotFound) {
			t.Errorf("Put gave %v", err)
		}
	}
	if err := x.call(t.Context(), http.MethodGet, x.name, nil, nil); !hasStatus(err, http.StatusNotFound) {
		t.Errorf("asking for the index gave %v", err)
	}
}

func TestTellsAFollowerItsPositionAndItsSites(t *testing.T) {
	x := open(t, Config{Shards: 2})
	for _, want := range []string{"", "17", "4"} {
		if want != "" {
			must(t, x.SetPosition(t.Context(), want))
		}
		if got, err := x.Position(t.Context()); got != want || err != nil {
			t.Errorf("the position is %q, %v; want %q", got, err, want)
		}
	}
	for _, site := range []string{"d.test", "a.test", "c.test", "a-b.test", "b.test"} {
		must(t, x.Put(t.Context(), visit(1, record(site+"/", "home"), record(site+"/2", "other"))))
	}
	must(t, x.Put(t.Context(), &crawler.Result{Site: "b.test", Started: second(2), Replace: true}))
	for after, want := range map[string][]string{"": {"a-b.test", "a.test"}, "a.test": {"c.test", "d.test"}, "d.test": nil} {
		if got, err := x.Sites(t.Context(), after, 2); !slices.Equal(got, want) || err != nil {
			t.Errorf("after %q come %v, %v; want %v", after, got, err, want)
		}
	}
}
