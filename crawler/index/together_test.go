package index

import (
	"fmt"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lohisoft/lohibot/crawler"
)

// putAtOnce keeps the writer busy until every Put is waiting, and returns their errors. It needs a synctest bubble.
func (x testIndex) putAtOnce(results ...*crawler.Result) []error {
	errs := make([]error, len(results))
	var puts sync.WaitGroup
	must(x.t, x.write(x.t.Context(), func(*txn) {
		for i, r := range results {
			puts.Go(func() { errs[i] = x.Put(x.t.Context(), r) })
			synctest.Wait()
		}
	}))
	puts.Wait()
	return errs
}

func TestWaitingPutsShareATransaction(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		x := newLargeIndex(t, 1_000_000) // where each transaction leaves a row of counts
		before := x.waitingWrites()
		results := []*crawler.Result{home("a.test", "a", "https://b.test/", "bread"), home("b.test", "old"), home("b.test", "new")}
		for len(results) <= mostTogether {
			results = append(results, home(fmt.Sprintf("s%d.test", len(results)), "other"))
		}
		if errs := x.putAtOnce(results...); slices.ContainsFunc(errs, func(err error) bool { return err != nil }) {
			t.Fatal(errs)
		}
		if n := x.waitingWrites() - before; n != 2 {
			t.Errorf("%d transactions for one result more than fits in one", n)
		}
		x.expect("bread new", "https://b.test/")
		x.expect("old")
		must(t, x.write(t.Context(), (*txn).applyCounts))
		x.expectInStep()
	})
}

func TestABadResultFailsAlone(t *testing.T) {
	for bad := range 3 {
		synctest.Test(t, func(t *testing.T) {
			x := newIndex(t)
			results := []*crawler.Result{home("a.test", "apple"), home("b.test", "bread")}
			results = slices.Insert(results, bad, whole("c.test", crawler.Record{URL: "ftp://c.test/"}))
			for i, err := range x.putAtOnce(results...) {
				if (err != nil) != (i == bad) {
					t.Errorf("result %d is bad, and %d got %v", bad, i, err)
				}
			}
			x.expect("apple", "https://a.test/")
			x.expect("bread", "https://b.test/")
			x.expectInStep()
		})
	}
}

func TestAPurgeHoldsForThePutsBesideIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		x := newIndex(t)
		before, after := home("a.test", "apple"), home("b.test", "b", "https://a.test/", "avocado")
		purge := optOut("a.test")
		purge.Started = purge.Started.Add(time.Second)
		for _, err := range x.putAtOnce(before, purge, after) {
			must(t, err)
		}
		x.expect("apple")
		if n := x.count(`SELECT (SELECT count(*) FROM outlinks) + (SELECT count(*) FROM backlinks)`); n != 0 {
			t.Errorf("%d links are left", n)
		}
		x.expectInStep()
	})
}
