//go:build unix

package list_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/crawlertest"
	"github.com/lohisoft/lohibot/crawler/internal/revisit"
)

func titled(title, body string) http.Handler {
	return crawlertest.Reply(http.StatusOK, "<title>"+title+"</title>"+body)
}

func TestRevisitGetsTheMemoryAndTheSinkAllRecords(t *testing.T) {
	onBothLists(t, func(r *rig) {
		r.add("a.test")
		r.web.Handle("*/*", bigSite())
		stop := r.work()
		r.delivered(1)
		stop()
		r.cfg.Adaptive = true
		r.work()
		r.passWeeks(1)
		second := r.last("a.test")
		r.want("unchanged, records, memory, next visit",
			fmt.Sprint(second.Unchanged, len(second.Records), len(second.Memory), time.Until(r.history("a.test").NextVisit).Round(time.Hour)),
			fmt.Sprint(true, 20, 0, 2*week))
		if second.Spent > 7 {
			r.Errorf("the revisit took %d requests", second.Spent)
		}

		r.must(r.Remove(r.Context(), "a.test"))
		r.want("memories of a removed site", fmt.Sprint(r.memories()), "map[]")
	})
}

func (r *rig) remembered() string {
	var sites []string
	for site := range r.memories() {
		sites = append(sites, site)
	}
	slices.Sort(sites)
	return strings.Join(sites, " ")
}

func TestP7OptOutLeavesNoWordInTheList(t *testing.T) {
	skipIfShort(t)
	onBothLists(t, func(r *rig) {
		r.add("gone.test", "part.test", "fan.test", "other.test", "blog.github.io")
		r.web.Handle("gone.test/", titled("secret1", ""))
		r.web.Handle("blog.github.io/", titled("secret2", ""))
		r.web.Handle("part.test/", titled("kept1", `<a href="//shop.part.test/">secret3</a>`))
		r.web.Handle("shop.part.test/", titled("secret4", ""))
		r.web.Handle("fan.test/", titled("kept2", `<a href="//www.gone.test/">secret5</a>`))
		r.web.Handle("other.test/", titled("kept3", `<a href="//part.test/">kept4</a> <a href="//notgone.test/">kept5</a>`))
		r.refuse = func(context.Context, *crawler.Result) error { return errors.New("down") } // so the results stay in the outbox
		stop := r.work()
		r.until("the results", func() bool { return r.status().Undelivered == 5 })
		stop()
		words := func() string {
			found := regexp.MustCompile(`(secret|kept)\d`).FindAllString(r.stored(), -1)
			slices.Sort(found)
			return strings.Join(slices.Compact(found), " ")
		}
		r.want("words before", words(), "kept1 kept2 kept3 kept4 kept5 secret1 secret2 secret3 secret4 secret5")
		before := r.memories()

		for _, domain := range []string{"gone.test", "shop.part.test", "github.io"} {
			r.must(r.OptOut(r.Context(), domain))
		}
		r.want("words after", words(), "kept1 kept2 kept3 kept4 kept5")
		after := r.memories()
		r.want("memories, and the hosts in two", fmt.Sprint(r.remembered(), revisit.Hosts(after["fan.test"]), revisit.Hosts(after["part.test"])),
			"fan.test other.test part.test[fan.test] [part.test]")
		stored, kept := r.stored(), before["other.test"]
		if !strings.Contains(stored, kept) {
			r.Error("the memory of other.test is not in the storage")
		}
		// A match inside a kept memory would be no leftover of an erased one.
		for _, memory := range after {
			stored = strings.ReplaceAll(stored, memory, " ")
		}
		for site, memory := range before {
			if at := strings.Index(stored, memory[len(memory)/2:][:20]); at >= 0 {
				r.Errorf("the old memory of %s is in the storage: %q", site, stored[max(at-200, 0):min(at+200, len(stored))])
			}
		}

		// A site that links to one that has opted out still gets cheap revisits.
		r.refuse = nil
		r.work()
		r.hurried(8)
		r.passWeeks(1)
		r.want("memories after another visit", r.remembered(), "fan.test other.test part.test")
		r.want("unchanged, links", fmt.Sprint(r.last("fan.test").Unchanged, r.last("fan.test").Links), "true []")
		r.must(r.OptIn(r.Context(), "gone.test"))
		r.must(r.OptOut(r.Context(), "gone.test"))
		r.want("memories that no longer mention it", r.remembered(), "fan.test other.test part.test")
	})
}

func TestP7VisitUnderWayDoesNotBringAnErasedMemoryBack(t *testing.T) {
	onBothLists(t, func(r *rig) {
		r.add("fan.test")
		r.web.Handle("fan.test/", titled("Fan", `<a href="//gone.test/">secret</a>`))
		r.work()
		r.delivered(1)
		r.web.Handle("fan.test/robots.txt", http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			if err := r.OptOut(r.Context(), "gone.test"); err != nil {
				r.Error(err)
			}
			w.WriteHeader(http.StatusBadGateway)
		}))
		r.passWeeks(1)
		r.want("outcome, remembered hosts", fmt.Sprint(r.last("fan.test").Outcome, revisit.Hosts(r.memories()["fan.test"])), "unavailable[fan.test]")
	})
}

func TestP7OptOutJustBeforeACommitIsErasedFromIt(t *testing.T) {
	onBothLists(t, func(r *rig) {
		r.add("fan.test")
		r.web.Handle("fan.test/", titled("Fan", `<a href="//gone.test/">secret</a>`))
		r.failWrites(func(script string) bool {
			if isCommit(script) {
				if err := r.OptOut(r.Context(), "gone.test"); err != nil {
					r.Error(err)
				}
			}
			return false
		})
		stop := r.work()
		r.delivered(2)
		stop()
		r.want("links, remembered hosts", fmt.Sprint(r.last("fan.test").Links, revisit.Hosts(r.memories()["fan.test"])), "[] [fan.test]")
	})
}
