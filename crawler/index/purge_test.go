package index

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/politeness"
)

func TestExclude(t *testing.T) {
	x := newIndex(t)
	sites := []*crawler.Result{
		home("a.test", "page", "https://ba.test/", "outbound"),
		home("ba.test", "page", "https://www.a.test/", "inbound"),
		whole("c.test", crawler.Record{URL: "https://c.test/", Title: "page", Anchors: []string{"inside"}}, crawler.Record{URL: "https://m.shop.c.test/", Title: "page"}),
	}
	x.store(sites...)
	x.exclude("a.test", "never.test", "shop.c.test")
	for range 2 {
		x.expect("page", "https://ba.test/", "https://c.test/")
		x.expect("outbound")
		x.expect("inside")
		x.store(sites...) // as if they had been on their way
	}

	x.exclude()
	x.store(home("a.test", "back"))
	x.expect("back", "https://a.test/")
	x.expect("inbound")
	x.exclude("a.test")
	x.expect("back")
}

func TestExcludeWinsOverPutsInFlight(t *testing.T) {
	x := newIndex(t)
	var list []string
	for i := range 20 {
		site := fmt.Sprintf("s%02d.test", i)
		list = append(slices.Clone(list), site)
		var both sync.WaitGroup
		for _, step := range []func() error{
			func() error { return x.Put(t.Context(), home(site, "page")) },
			func() error { return x.applyList(t.Context(), x.takeList(list)) },
		} {
			both.Go(func() {
				if err := step(); err != nil {
					t.Error(err)
				}
			})
		}
		both.Wait()
	}
	x.expect("page")
}

func TestOnlyNewDomainsArePurged(t *testing.T) {
	got := without([]string{"a", "c", "d", "f"}, []string{"b", "c", "e"})
	if want := []string{"a", "d", "f"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestEachOptOutIsLoggedOnce(t *testing.T) {
	x := newIndex(t)
	var log strings.Builder
	x.log = slog.New(slog.NewTextHandler(&log, nil))
	x.store(titled("a.test", "/", "", "/2", ""), home("b.test", ""), home("c.test", ""))
	x.exclude("a.test", "long-ago.test")
	x.store(optOut("b.test"))
	x.exclude("a.test", "b.test", "c.test", "long-ago.test", "never.test")
	x.store(optOut("c.test"))
	got := regexp.MustCompile(`domain=.*`).FindAllString(log.String(), -1)
	want := []string{"domain=a.test pages_removed=2", "domain=b.test pages_removed=1", "domain=c.test pages_removed=1", "domain=never.test pages_removed=0"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestObeyFollowsAFile(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		x, path := newIndex(t), filepath.Join(t.TempDir(), "exclude.txt")
		x.store(home("a.test", "page"), home("b.test", "page"), home("c.co.uk", "page"))
		must(t, os.WriteFile(path, []byte("a.test\nco.uk\n"), 0o600))
		list, err := politeness.OpenOptOut(path)
		must(t, err)
		must(t, x.Obey(t.Context(), list))
		x.expect("page", "https://b.test/", "https://c.co.uk/")

		must(t, os.WriteFile(path, []byte("a.test\nco.uk\nb.test\nnot a domain\n"), 0o600))
		time.Sleep(time.Second)
		synctest.Wait()
		x.store(home("d.co.uk", "page"), home("b.test", "page"))
		x.expect("page", "https://c.co.uk/", "https://d.co.uk/")
		if _, err := x.Pages(t.Context(), "www.b.test"); !errors.Is(err, ErrOptedOut) {
			t.Errorf("got %v", err)
		}
	})
}

func TestNoResultPurgesACountry(t *testing.T) {
	x := newIndex(t)
	earlier := home("b.co.uk", "page")
	x.store(home("a.co.uk", "page"), home("a.sk", "page"), home("ann.github.io", "page"), optOut("co.uk"), optOut("sk"), optOut("github.io"), earlier)
	x.expect("page", "https://a.co.uk/", "https://a.sk/", "https://b.co.uk/")
}

func TestOnlyASiteThatLosesPagesLosesItsLinkTexts(t *testing.T) {
	for name, purge := range map[string]func(testIndex){
		"by the list": func(x testIndex) { x.exclude("lib.uni.test") },
		"by a result": func(x testIndex) {
			x.store(&crawler.Result{Site: "uni.test", Started: time.Now(), Outcome: crawler.OptedOut, Purge: []string{"lib.uni.test"}})
		},
	} {
		t.Run(name, func(t *testing.T) {
			own := crawler.Record{URL: "https://uni.test/", Anchors: []string{"campus"}}
			x := newIndex(t)
			site := whole("uni.test", own)
			x.store(site, home("b.test", "b", "https://lib.uni.test/", "books", "https://uni.test/", "college"))
			purge(x)
			x.store(site)
			x.expect("campus college", own.URL)

			x = newIndex(t)
			x.store(whole("uni.test", own, crawler.Record{URL: "https://lib.uni.test/"}))
			purge(x)
			x.expect("campus")
			x.expect("uni", own.URL)
		})
	}
}

func TestResultsGoAtOnceFromALockedFile(t *testing.T) {
	x, list := newIndex(t), new(politeness.OptOut)
	x.store(home("a.test", "page marmalade"), home("b.test", "page"), home("c.test", "page"), home("d.test", "page", "https://a.test/", "jam"))
	must(t, x.Obey(t.Context(), list))
	unlock := x.begin(`BEGIN IMMEDIATE`)
	purged := make(chan error)
	go func() { purged <- x.Put(t.Context(), optOut("c.test")) }()
	for i, site := range []string{"a.test", "b.test"} {
		must(t, list.Add(site))
		eventually(t, site+" is hidden", func() bool { return x.search("page", 0, 10).Total == 2-i })
	}
	x.expect("marmelade")
	pages, err := x.Pages(t.Context(), "c.test")
	must(t, err)
	if links, err := x.Links(t.Context(), "d.test"); len(pages)+len(links) > 0 || err != nil {
		t.Errorf("got %v, %v, %v", pages, links, err)
	}
	unlock()
	must(t, <-purged)
	eventually(t, "the rows are gone", func() bool { return x.count(`SELECT count(*) FROM pages`) == 1 })
}

func TestALongListCostsFewWrites(t *testing.T) {
	x := newIndex(t)
	x.stop()
	x.store(home(siteName(7), "page"))
	var list []string
	for n := range 10_000 {
		list = append(list, siteName(n))
	}
	slices.Sort(list)
	before := x.changes()
	x.exclude(list...)
	x.expect("page")
	if n := x.changes() - before; n > 100 {
		t.Errorf("%d rows were written", n)
	}
}
