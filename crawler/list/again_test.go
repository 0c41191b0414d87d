//go:build unix

package list_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/crawlertest"
	"github.com/lohisoft/lohibot/crawler/fleet"
	"github.com/lohisoft/lohibot/crawler/index"
	"github.com/lohisoft/lohibot/crawler/list"
	"github.com/lohisoft/lohibot/crawler/pgstore"
	"github.com/lohisoft/lohibot/examples/pgtest"
)

// crawlUni stores a site with two origins, whose pages give each other link texts.
func (r *rig) crawlUni() (stop func()) {
	r.web.Handle("uni.test/", titled("Uni", `<a href="/open">open day</a> <a href="/staff">staff</a> <a href="https://lib.uni.test/">library</a>`))
	r.web.Handle("uni.test/open", titled("Open", `<a href="/">home</a>`))
	r.web.Handle("uni.test/staff", titled("Staff", `<a href="/open">says staff</a>`))
	r.web.Handle("lib.uni.test/", titled("Library", `<a href="https://uni.test/open">says library</a>`))
	r.add("uni.test")
	stop = r.work()
	r.delivered(1)
	r.settle()
	return stop
}

func (r *rig) robots(host, text string) {
	r.web.Handle(host+"/robots.txt", crawlertest.Reply(http.StatusOK, "User-agent: *\n"+text))
}

// look waits until the site's robots.txt has been read again, and returns the requests for that.
func (r *rig) look(site string) string {
	r.Helper()
	before := len(r.web.Requests())
	r.until("the right to ask", func() bool {
		_, err := r.LookAgain(r.Context(), site)
		return err == nil
	})
	r.untilLooked()
	var asked []string
	for _, req := range r.web.Requests()[before:] {
		asked = append(asked, req.Host+req.Path)
	}
	return strings.Join(asked, " ")
}

func (r *rig) untilLooked() {
	r.Helper()
	r.until("the look", func() bool { return r.Count(r.Context(), `lohibot.looks WHERE looked_at IS NULL`) == 0 })
}

func (r *rig) passForLooks(d time.Duration) {
	r.sql(`UPDATE lohibot.looks SET looked_at = looked_at - ` + r.span(d))
}

func pagesOf(r *crawler.Result) string {
	var pages []string
	for _, page := range r.Records {
		pages = append(pages, fmt.Sprint(page.Title, slices.Sorted(slices.Values(page.Anchors))))
	}
	slices.Sort(pages)
	return fmt.Sprint(r.Outcome, " ", pages, " gone:", slices.Sorted(slices.Values(r.Gone)), " replace:", r.Replace)
}

func TestLookAgainDropsWhatIsForbiddenNow(t *testing.T) {
	onBothLists(t, func(r *rig) {
		r.cfg.Crawler.Budget = 4 // so that none is left
		r.crawlUni()
		before := r.history("uni.test")
		r.robots("uni.test", "Disallow: /staff")
		r.want("requests", r.look("https://WWW.uni.test/any"), "uni.test/robots.txt lib.uni.test/robots.txt")
		r.delivered(2)
		r.want("result", pagesOf(r.last("uni.test")),
			"revised [Library[library] Open[open day says library] Uni[home]] gone:[https://uni.test/staff] replace:false")

		r.passForLooks(time.Hour)
		r.robots("lib.uni.test", "Content-Signal: search=no")
		r.robots("uni.test", "Content-Usage: /open search=n")
		r.look("uni.test")
		r.delivered(3)
		r.want("by preferences", pagesOf(r.last("uni.test")), "revised [Uni[]] gone:[https://lib.uni.test/ https://uni.test/open] replace:false")
		after := r.history("uni.test")
		r.want("the budget and the next visit", fmt.Sprint(after.Spent, after.NextVisit), fmt.Sprint(before.Spent, before.NextVisit))
		r.want("the history", fmt.Sprint(len(after.Visits), " ", after.Visits[0].Via), "3 uni.test")
		record, err := r.Requests(r.Context(), "uni.test")
		r.must(err)
		last := record[len(record)-1]
		r.want("the record", fmt.Sprintf("%d: %s %d %q", len(record), last.URL, last.Status, last.Failure), fmt.Sprintf(`%d: https://lib.uni.test/robots.txt 200 ""`, len(r.web.Requests())))

		r.web.Handle("*/robots.txt", crawlertest.Reply(http.StatusOK, ""))
		r.web.Handle("lib.uni.test/robots.txt", crawlertest.Reply(http.StatusBadGateway, "")) // so only the Memory could bring its page
		r.passWeeks(1)
		r.delivered(4)
		r.want("the next visit has the library", fmt.Sprint(strings.Contains(pagesOf(r.last("uni.test")), "Library")), "false")

		r.passForLooks(time.Hour)
		r.robots("uni.test", "Disallow: /")
		r.look("uni.test")
		r.delivered(5)
		r.want("when all is forbidden", fmt.Sprint(len(r.last("uni.test").Records), r.last("uni.test").Replace), "0 true")
		r.until("each look that erased pages to be logged", func() bool { return r.logged("forbids stored pages") == 3 })
	})
}

func TestLookAgainErasesSpendsAndAgesNothingElse(t *testing.T) {
	skipIfShort(t)
	onBothLists(t, func(r *rig) {
		r.crawlUni()
		before := r.history("uni.test")
		r.web.Handle("*/rules", crawlertest.Reply(http.StatusOK, "User-agent: *\nDisallow: /"))
		for _, c := range []struct {
			answer http.Handler
			more   string
		}{
			{crawlertest.Reply(http.StatusOK, ""), ""},
			{crawlertest.Reply(http.StatusServiceUnavailable, "User-agent: *\nDisallow: /"), ""},
			{crawlertest.Reply(http.StatusTooManyRequests, ""), ""},
			{crawlertest.Reply(http.StatusForbidden, ""), ""},
			{http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }), ""},
			{redirect("/rules"), ""},
			{redirect("https://cdn.test/rules"), ""},
			{redirect("https://cdn.test/robots.txt"), " cdn.test/robots.txt"},
		} {
			r.web.Handle("uni.test/robots.txt", c.answer)
			r.want("requests", r.look("uni.test"), "uni.test/robots.txt"+c.more+" lib.uni.test/robots.txt")
			r.passForLooks(time.Hour)
		}
		r.settle()
		after := r.history("uni.test")
		r.want("results, budgets, next visit", fmt.Sprint(len(r.accepted()), after.Spent, r.history("cdn.test").Spent, after.NextVisit), fmt.Sprint(1, before.Spent, 0, before.NextVisit))

		asked := r.asked("uni.test") + r.asked("lib.uni.test")
		r.passWeeks(1)
		r.delivered(2)
		r.want("the next visit's pages and requests", fmt.Sprint(len(r.last("uni.test").Records), r.asked("uni.test")+r.asked("lib.uni.test")-asked), "4 2")
	})
}

func TestLookAgainRefuses(t *testing.T) {
	onBothLists(t, func(r *rig) {
		r.web.Handle("*/", crawlertest.Page())
		r.add("a.test", "waits.test", "out.test", "removed.test", "late.test")
		stop := r.work()
		r.delivered(5)
		r.look("a.test")
		r.web.Handle("waits.test/robots.txt", http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Retry-After", "18000")
			w.WriteHeader(http.StatusTooManyRequests)
		}))
		r.look("waits.test")
		stop()
		r.passForLooks(50 * time.Minute)
		r.sql(`DELETE FROM lohibot.looks WHERE site = 'waits.test'`)
		_, err := r.LookAgain(r.Context(), "late.test")
		r.must(errors.Join(err, r.OptOut(r.Context(), "late.test"), r.OptOut(r.Context(), "out.test"), r.Remove(r.Context(), "removed.test")))

		for domain, want := range map[string]struct {
			err  error
			wait time.Duration
		}{
			"a.test": {list.ErrTooSoon, 10 * time.Minute}, "shop.a.test": {list.ErrTooSoon, 10 * time.Minute}, "waits.test": {list.ErrMustWait, 5 * time.Hour},
			"out.test": {err: list.ErrNotVisited}, "removed.test": {err: list.ErrNotVisited}, "unknown.test": {err: list.ErrNotVisited},
		} {
			next, err := r.LookAgain(r.Context(), domain)
			if early := want.wait - time.Until(next); !errors.Is(err, want.err) || want.wait > 0 && (early < -time.Second || early > *patience) {
				r.Errorf("%s: %v, in %v", domain, err, time.Until(next))
			}
		}

		// The worker keeps the rules also for rows that LookAgain would not have added.
		before := len(r.web.Requests())
		r.sql(`INSERT INTO lohibot.looks (site) VALUES ('waits.test'), ('out.test'), ('removed.test'), ('unknown.test')`)
		r.work()
		r.until("all but the wait to be dealt with", func() bool { return r.Count(r.Context(), `lohibot.looks WHERE looked_at IS NULL`) == 1 })
		r.want("requests", fmt.Sprint(len(r.web.Requests())-before), "0")
	})
}

func TestLookAgainGoesBeforeBusySlotsAndWaitingResults(t *testing.T) {
	onBothLists(t, func(r *rig) {
		r.cfg.Crawler.Concurrency = 1
		r.web.Handle("*/", crawlertest.Page())
		sinkIsFree := make(chan struct{})
		r.refuse = func(_ context.Context, result *crawler.Result) error {
			if result.Site != "uni.test" {
				select {
				case <-sinkIsFree:
				case <-r.Context().Done():
				}
			}
			return nil
		}
		r.crawlUni()
		r.add(numbered("done%d.test", 5)...)
		r.until("results to wait", func() bool { return r.status().Undelivered == 5 })
		arrived, release := r.hold("busy.test/")
		defer release()
		r.add("busy.test")
		<-arrived
		r.add(numbered("due%d.test", 300)...)

		r.robots("uni.test", "Disallow: /staff")
		r.want("requests", r.look("uni.test"), "uni.test/robots.txt lib.uni.test/robots.txt")
		close(sinkIsFree)
		r.delivered(3)
		r.want("it waited for one Put at most", fmt.Sprint(r.accepted()[1].Outcome == list.Revised || r.accepted()[2].Outcome == list.Revised), "true")
	})
}

func TestLookAgainWaitsForAnOpenVisitAndOutlastsAStop(t *testing.T) {
	onBothLists(t, func(r *rig) {
		r.web.Handle("a.test/", crawlertest.Page("/late"))
		arrived, release := r.hold("a.test/late")
		r.add("a.test")
		stop := r.work()
		<-arrived
		_, err := r.LookAgain(r.Context(), "a.test")
		r.must(err)
		reading, _ := r.hold("a.test/robots.txt")
		release()
		<-reading
		stop()
		r.robots("a.test", "Disallow: /late")
		r.workWithRival()
		r.delivered(2)
		r.untilLooked()
		r.want("gone, and the readings of robots.txt", fmt.Sprint(r.last("a.test").Gone, len(r.web.Requests())-r.asked("a.test")), "[https://a.test/late] 3")
	})
}

func TestLookAgainKeepsNoClaimedVisitWaiting(t *testing.T) {
	onBothLists(t, func(r *rig) {
		r.crawlUni()
		reading, release := r.hold("uni.test/robots.txt")
		_, err := r.LookAgain(r.Context(), "uni.test")
		r.must(err)
		<-reading
		r.sql(`UPDATE lohibot.sites SET due_at = ` + r.in(0) + `, wake_at = ` + r.in(day)) // claimed, and found taken
		release()
		r.delivered(2)
		r.want("the visit", string(r.last("uni.test").Outcome), "completed")
	})
}

// The index is the list's sink, or in a fleet follows one.
func TestWhatIsWithdrawnLeavesTheIndexAndOtherLinkTextsStay(t *testing.T) {
	skipIfShort(t)
	test := func(r *rig, x *index.Index) {
		untilIndexed := func(want string) {
			r.Helper()
			r.until(want, func() bool {
				pages, err := x.Pages(r.Context(), "uni.test")
				r.must(err)
				return strings.Contains(pagesOf(&crawler.Result{Records: pages}), want)
			})
		}
		r.crawlUni()
		untilIndexed("[Library[library] Open[open day says library says staff] Staff[staff] Uni[home]]")
		r.must(r.OptOut(r.Context(), "lib.uni.test"))
		untilIndexed("[Open[open day says staff] Staff[staff] Uni[home]]")
		r.robots("uni.test", "Disallow: /staff")
		r.look("uni.test")
		untilIndexed("[Open[open day] Uni[home]]")
	}
	open := func(r *rig) *index.Index {
		x, err := index.Open(r.Context(), filepath.Join(r.TempDir(), "index.db"), r.cfg.Crawler.Logger)
		r.must(err)
		r.Cleanup(func() { r.must(x.Close()) })
		return x
	}
	t.Parallel()
	t.Run("solo", func(t *testing.T) {
		r := newRig(t, openSolo(t))
		x := open(r)
		r.refuse = x.Put
		test(r, x)
	})
	t.Run("fleet", func(t *testing.T) {
		url := pgtest.Database(t)
		r := newRig(t, openFleet(t, url))
		store, err := pgstore.Open(t.Context(), url)
		r.must(err)
		t.Cleanup(store.Close)
		r.must(store.Migrate(t.Context()))
		follower, err := fleet.NewFollower(url)
		r.must(err)
		t.Cleanup(follower.Close)
		x := open(r)
		r.start(func(ctx context.Context) error { return follower.Follow(ctx, x, r.cfg.Crawler.Logger) })
		r.refuse = store.Put
		test(r, x)
	})
}

func TestTheRightToAskIsNoOtherRight(t *testing.T) {
	t.Parallel()
	url := pgtest.Database(t)
	r := newRig(t, openFleet(t, url))
	r.crawlUni()
	role := fmt.Sprint("asker", time.Now().UnixNano())
	r.sql(fmt.Sprintf(`CREATE ROLE %[1]s LOGIN; GRANT USAGE ON SCHEMA lohibot TO %[1]s; GRANT SELECT ON ALL TABLES IN SCHEMA lohibot TO %[1]s`, role))
	follower, err := fleet.NewFollower(strings.Replace(url, "postgres@", role+"@", 1))
	r.must(err)
	defer follower.Close()
	for _, domain := range []string{"uni.test", "unknown.test"} {
		if _, err := follower.List.LookAgain(t.Context(), domain); !errors.Is(err, list.ErrMayNotAsk) {
			t.Errorf("%s without the right: %v", domain, err)
		}
	}

	r.sql(`GRANT INSERT (site) ON lohibot.looks TO ` + role)
	r.robots("uni.test", "Disallow: /staff")
	_, err = follower.List.LookAgain(t.Context(), "uni.test")
	r.must(err)
	r.delivered(2)
	r.want("gone", fmt.Sprint(r.last("uni.test").Gone), "[https://uni.test/staff]")
	if follower.List.MakeDue(t.Context(), "uni.test") == nil || follower.List.OptOut(t.Context(), "uni.test") == nil {
		t.Error("it may change the list")
	}
}

func TestP7OptOutOfASubdomainLeavesTheSiteItsOwnLinkTexts(t *testing.T) {
	skipIfShort(t)
	const want = "revised [Open[open day says staff] Staff[staff] Uni[home]] gone:[] replace:false"
	t.Run("at work", func(t *testing.T) {
		onBothLists(t, func(r *rig) {
			r.crawlUni()
			before := len(r.web.Requests())
			r.must(r.OptOut(r.Context(), "lib.uni.test"))
			r.delivered(3)
			purge, rest := r.accepted()[1], r.accepted()[2]
			r.want("after the purge", pagesOf(rest), want)
			r.want("it is the later, and the requests", fmt.Sprint(rest.Started.After(purge.Started), len(r.web.Requests())-before), "true 0")
		})
	})
	t.Run("only serving", func(t *testing.T) {
		onBothLists(t, func(r *rig) {
			r.crawlUni()()
			path := filepath.Join(r.TempDir(), "exclude")
			r.follow(r.optOutFile(path, "lib.uni.test", "part.unknown.test"), path)
			r.delivered(3)
			r.want("after the purge", pagesOf(r.accepted()[2]), want)
			r.until("both to be dealt with", func() bool { return r.Count(r.Context(), `lohibot.opt_outs WHERE is_resent`) == 2 })
		})
	})
	t.Run("in mid-visit", func(t *testing.T) {
		onBothLists(t, func(r *rig) {
			r.web.Handle("uni.test/", titled("Uni", `<a href="https://lib.uni.test/">library</a>`))
			r.web.Handle("lib.uni.test/", titled("Library", `<a href="https://uni.test/open">says library</a>`))
			r.web.Handle("uni.test/open", titled("Open", `<a href="/">home</a> <a href="/last"></a>`))
			arrived, release := r.hold("uni.test/last")
			r.add("uni.test")
			r.work()
			<-arrived
			r.must(r.OptOut(r.Context(), "lib.uni.test"))
			r.delivered(1)
			release()
			r.delivered(3)
			got := pagesOf(r.accepted()[2])
			r.want(got, fmt.Sprint(strings.Contains(got, "Open[] Uni[home]"), strings.Contains(got, "ibrary")), "true false")
		})
	})
}
