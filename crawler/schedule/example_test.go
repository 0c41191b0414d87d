package schedule_test

import (
	"fmt"
	"time"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/schedule"
)

func Example() {
	policy := schedule.Policy{Interval: 7 * 24 * time.Hour}
	now := time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)

	// The site answers its third request with "Retry-After: 3600".
	var standing schedule.Standing
	for range 3 {
		standing, _ = policy.Spend(standing, now)
	}
	standing = policy.After(standing, &crawler.Result{Outcome: crawler.Deferred, Spent: 3, NotBefore: now.Add(time.Hour)}, now)

	at, spent, _ := policy.Next(standing, now)
	fmt.Println(at.Format(time.DateTime), "with", spent, "requests spent")
	// Output: 2030-01-01 13:00:00 with 3 requests spent
}
