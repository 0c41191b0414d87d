package index

import (
	"context"
	"fmt"
	"log/slog"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/lohisoft/lohibot/crawler"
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
			func() error { return x.Exclude(t.Context(), list) },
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

func TestAFailedExcludeIsMadeUpFor(t *testing.T) {
	x := newIndex(t)
	x.store(home("a.test", "page"))
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if err := x.Exclude(ended, []string{"a.test"}); err == nil {
		t.Fatal("no error")
	}
	x.exclude("a.test")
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
