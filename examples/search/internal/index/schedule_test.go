package index

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/lohisoft/lohibot/crawler"
)

// No Put comes, as after a kill.
func TestScheduleOutlivesAKill(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		x := newIndex(t)
		killed := Schedule{Index: x.Index, Revisit: time.Hour, Budget: 3, Delay: time.Second}
		restarted := killed
		restarted.Index = openAt(t, x.path).Index
		spend := func(spends, want bool) {
			t.Helper()
			if got, err := killed.Spend(t.Context(), crawler.Request{Site: "a.test", Spends: spends}); got != want || err != nil {
				t.Errorf("Spend = %v, %v; want %v", got, err, want)
			}
		}
		expect := func(wait time.Duration, spent int) {
			t.Helper()
			got, err := restarted.Standing(t.Context(), "a.test")
			if err != nil || max(time.Until(got.Due), 0) != wait || got.Spent != spent {
				t.Errorf("Standing = %+v, %v; want a wait of %v and %d spent", got, err, wait, spent)
			}
		}

		expect(0, 0)
		spend(false, true)
		spend(true, true)
		expect(time.Second, 1)
		must(t, killed.Observe(t.Context(), crawler.Event{Site: "b.test", URL: "https://www.a.test/robots.txt", NotBefore: time.Now().Add(time.Minute)}))
		expect(time.Minute, 1)

		time.Sleep(59 * time.Minute)
		spend(true, true)
		spend(true, true)
		spend(true, false)
		expect(time.Hour, 3) // from the last request, so that no hour has more than three
		time.Sleep(time.Hour)
		expect(0, 0)
	})
}
