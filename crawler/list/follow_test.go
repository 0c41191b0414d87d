//go:build unix

package list_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/crawlertest"
	"github.com/lohisoft/lohibot/politeness"
)

// save writes an opt-out file that counts as settled, so that its removals do at once.
func (r *rig) save(path string, domains ...string) {
	r.Helper()
	old := time.Now().Add(-time.Minute)
	r.must(errors.Join(os.WriteFile(path+".new", []byte(strings.Join(domains, "\n")), 0o600), os.Chtimes(path+".new", old, old), os.Rename(path+".new", path)))
}

func (r *rig) optOutFile(path string, domains ...string) *politeness.OptOut {
	r.Helper()
	r.save(path, domains...)
	file, err := politeness.OpenOptOut(path)
	r.must(err)
	return file
}

func (r *rig) follow(file *politeness.OptOut, name string) (stop func()) {
	return r.start(func(ctx context.Context) error { return r.FollowOptOuts(ctx, file, name, r, r.cfg.Crawler.Logger) })
}

func (r *rig) untilExcluded(want string) {
	r.Helper()
	r.until("the opt-outs to be "+want, func() bool {
		all, err := r.Exclusions(r.Context())
		r.must(err)
		var names []string
		for _, e := range all {
			names = append(names, strings.TrimSuffix(e.Domain, ".test"))
		}
		return strings.Join(names, " ") == want
	})
}

func TestP7HalfWrittenFileOptsNothingIn(t *testing.T) {
	onBothLists(t, func(r *rig) {
		path, domains := filepath.Join(r.TempDir(), "exclude"), numbered("d%d.test", 40)
		stop := r.follow(r.optOutFile(path, domains...), path)
		r.until("the opt-outs", func() bool { return r.status().OptedOut == 40 })
		r.save(path)
		r.until("the empty file to be seen", func() bool { return r.logged("domains=40 for=1m20s") == 1 })
		stop()
		r.follow(r.optOutFile(path, domains[:10]...), path)
		r.until("a start with a part of it", func() bool { return r.logged("domains=30 for=1m0s") == 1 })
		r.save(path, append(domains, "new.test")...)
		r.until("the new line", func() bool { return r.status().OptedOut == 41 })
		r.want("opt-ins, warnings", fmt.Sprint(r.logged("opted in"), r.logged("WARN")), "0 0")
	})
}

func TestP7OnlyALineTakenOutOfItsFileOptsIn(t *testing.T) {
	skipIfShort(t)
	onBothLists(t, func(r *rig) {
		path := filepath.Join(r.TempDir(), "exclude")
		r.must(errors.Join(r.OptOut(r.Context(), "m.test"), r.OptOut(r.Context(), "n.test"), r.OptOut(r.Context(), "x.a.test")))
		r.cfg.Crawler.OptOut = r.optOutFile(path, "a.test", "b.test", "c.test", "d.test", "n.test")
		stop := r.work() // a worker may take the file up first
		r.untilExcluded("a b c d m n x.a")
		stop()
		stop = r.follow(r.cfg.Crawler.OptOut, path)
		r.save(path, "a.test", "b.test", "c.test", "d.test", "e.test", "n.test")
		r.untilExcluded("a b c d e m n x.a")
		r.must(r.OptOut(r.Context(), "d.test"))

		r.save(path, "b.test", "c.test", "e.test")
		r.untilExcluded("b c d e m n x.a")
		r.save(path, "b.test", "f.test", "not a domain")
		r.untilExcluded("b c d e f m n x.a")
		stop()

		r.follow(nil, "")()
		stop = r.follow(r.optOutFile(path+"2", "g.test"), path+"2")
		r.untilExcluded("b c d e f g m n x.a")
		stop()

		stop = r.follow(r.optOutFile(path, "c.test", "e.test", "f.test"), path)
		r.untilExcluded("c d e f g m n x.a")
		r.must(r.OptIn(r.Context(), "m.test"))
		r.until("the call of OptIn to be logged", func() bool { return r.logged(`"opted in" domain=m.test`) == 1 })
		stop()
		r.want("opt-ins in the log", fmt.Sprint(r.logged(`"opted in" domain=a.test`), r.logged(`"opted in" domain=b.test`), r.logged("opted in")), "1 1 3")
	})
}

func TestP7OptOutsAreErasedAndPurgedWhenNothingIsCrawled(t *testing.T) {
	skipIfShort(t)
	onBothLists(t, func(r *rig) {
		r.add("out7.test", "a.test", "b.test")
		r.web.Handle("*/*", crawlertest.Page())
		stop := r.work()
		r.delivered(3)
		stop()

		path := filepath.Join(r.TempDir(), "exclude")
		scripts := r.countScripts()
		r.follow(r.optOutFile(path, numbered("out%d.test", 10_000)...), path)
		r.must(r.OptOut(r.Context(), "a.test"))
		r.delivered(3 + 11)
		r.until("the memories to go", func() bool { return r.remembered() == "b.test" })
		purged := 0
		for _, result := range r.accepted() {
			purged += len(result.Purge)
		}
		r.want("purged domains, and whether they were taken up in batches", fmt.Sprint(purged, scripts.Load() < 2000), "10001 true")
	})
}

func (r *rig) countScripts() *atomic.Int64 {
	count := new(atomic.Int64)
	r.Tamper(func(script string) (string, error) {
		count.Add(1)
		return script, nil
	})
	return count
}

func TestRegistrySuffixInAFileStopsRequestsAndPurgesNothing(t *testing.T) {
	onBothLists(t, func(r *rig) {
		r.add("done.co.uk", "open.co.uk")
		r.web.Handle("*/*", bigSite())
		r.web.Handle("done.co.uk/", crawlertest.Page())
		r.web.Handle("a.test/", crawlertest.Page("//done.co.uk/"))
		arrived, release := r.hold("open.co.uk/1")
		stop := r.work()
		<-arrived
		r.delivered(1)
		path := filepath.Join(r.TempDir(), "exclude")
		file := r.optOutFile(path, "co.uk", "b.test")
		r.follow(file, path)
		r.untilExcluded("co.uk b")
		release()
		r.delivered(3)
		stop()

		r.cfg.Crawler.OptOut = file
		r.add("new.co.uk", "a.test")
		r.skip(week)
		r.work()
		r.delivered(4)
		r.settle()
		r.want("requests, memories", fmt.Sprint(r.asked("done.co.uk"), r.asked("open.co.uk"), r.asked("new.co.uk"), " ", r.remembered()), "2 3 0 a.test done.co.uk open.co.uk")
		for _, result := range r.accepted() {
			if len(result.Purge) > 0 {
				r.want("purge", fmt.Sprint(result.Purge), "[b.test]")
			}
		}
	})
}

func TestP7OptOutReachesTheOriginalsOfAWaitingResult(t *testing.T) {
	onBothLists(t, func(r *rig) {
		r.add("a.test")
		r.web.Handle("a.test/", titled("A", `<a href="/copy">copy</a>`))
		r.web.Handle("a.test/copy", titled("Copy", `<link rel="canonical" href="https://b.test/secret">`))
		r.refuse = func(context.Context, *crawler.Result) error { return errors.New("down") }
		r.work()
		r.until("the result", func() bool { return r.status().Undelivered == 1 })
		before := strings.Contains(r.stored(), "b.test/secret")
		r.must(r.OptOut(r.Context(), "b.test"))
		r.until("the address to go", func() bool { return !strings.Contains(r.stored(), "b.test/secret") })
		r.want("it was there", fmt.Sprint(before), "true")
	})
}
