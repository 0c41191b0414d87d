//go:build unix

package list_test

import (
	"testing"
	"time"
)

func TestOldestDueCountsFromWhenASiteMayBeAsked(t *testing.T) {
	onBothLists(t, func(r *rig) {
		r.want("with no site", r.status().OldestDue.String(), "0s")
		r.add("waited.test", "waiting.test", "visited.test", "later.test")
		r.sql(`UPDATE lohibot.sites SET due_at = ` + r.in(-week) + `;
			UPDATE lohibot.sites SET not_before = ` + r.in(day) + ` WHERE site IN ('waited.test', 'waiting.test');
			UPDATE lohibot.sites SET lease_until = ` + r.in(day) + ` WHERE site = 'visited.test';
			UPDATE lohibot.sites SET due_at = ` + r.in(day) + `, outcome = 'completed' WHERE site = 'later.test'`)
		r.want("with none due", r.status().OldestDue.String(), "0s")
		r.sql(`UPDATE lohibot.sites SET not_before = ` + r.in(-2*day) + ` WHERE site = 'waited.test'`)
		r.want("after a wait", r.status().OldestDue.Round(time.Hour).String(), "48h0m0s")
	})
}
