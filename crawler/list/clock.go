package list

import (
	"context"
	"time"
)

// All times are by the database's clock, which may be wrong for a while and then
// jump. Three rules keep that from harming a site or the sink:
//
//   - A result's Started is a stamp: the clock's time, raised if need be so that it never goes back.
//   - A site's row notes when its times were set. If that is in the future, the clock
//     has gone back, and they are moved back too: each wait then starts again in full.
//     If the clock is corrected, they are moved forward again. The times of other rows stay as they are.
//   - A worker that sees the clock leap ahead starts no visit for a lease.

// clockSlack is the least that counts as a jump.
const clockSlack = time.Minute

// stampStep is the smallest difference between two times that both databases keep.
const stampStep = time.Microsecond

// nextStamp is the stamp for a new result of the row s of sites. It is later than
// that of the site's last result, and of any purge. Earlier releases kept no stamps,
// so for their rows the start of the last visit is used.
const nextStamp = `greatest(now(), (SELECT purge_stamp FROM lohibot.totals) + @step,
	coalesce(s.stamp, (SELECT max(started_at) FROM lohibot.visits AS v WHERE v.site = s.site), 'epoch') + @step)`

// timesAreSetNow belongs in each UPDATE of sites that sets a wait or ends a visit.
const timesAreSetNow = `set_at = now(), moved_from = NULL`

const (
	isSetInTheFuture = `set_at > now() + @slack`
	hasClockReturned = `moved_from <= now() + @slack`
	hasTimesToMove   = `EXISTS (SELECT 1 FROM lohibot.sites WHERE ` + isSetInTheFuture + `) OR EXISTS (SELECT 1 FROM lohibot.sites WHERE ` + hasClockReturned + `)`
)

// moveTimesTo begins an UPDATE that moves a row's times as if they had been set at
// the time setAt.
func moveTimesTo(setAt string) string {
	by := ` + (` + setAt + ` - set_at)`
	return `UPDATE lohibot.sites SET set_at = ` + setAt + `, not_before = not_before` + by + `, resets_at = resets_at` + by + `,
		lease_until = lease_until` + by + `, due_at = due_at` + by + `, wake_at = CASE WHEN seed IS NOT NULL THEN due_at` + by + ` END`
}

var (
	moveBack    = moveTimesTo(`now()`) + `, moved_from = coalesce(moved_from, set_at) WHERE ` + isSetInTheFuture
	moveForward = moveTimesTo(`moved_from`) + `, moved_from = NULL WHERE ` + hasClockReturned

	// moveSiteBack must begin any script that compares the stored times of @site with
	// new ones, in case the clock has gone back.
	moveSiteBack = moveBack + ` AND site = @site;`
)

// moveTimes also frees the sites that were claimed, and never taken, while the clock was ahead.
func (w *worker) moveTimes(ctx context.Context) error {
	err := w.db.Write(ctx, moveBack+` AND `+inTurn+`;`+moveForward+` AND `+inTurn+`;
		UPDATE lohibot.sites SET wake_at = due_at WHERE wake_at > greatest(due_at, not_before, now() + @lease)`,
		args{"slack": clockSlack, "lease": w.cfg.Lease}, nil)
	if err == nil {
		w.log.WarnContext(ctx, "the clock has jumped; the times of the sites that were visited before that have been moved")
	}
	return err
}

// A clockWatch compares the database's clock with ours, which cannot jump.
type clockWatch struct {
	theirs, ours time.Time // both clocks, when the database's was last believed
	doubted      time.Time // when the database's clock leapt ahead; zero while it is believed
}

// believes reports whether visits may go by the database's time now. A leap ahead
// would end every site's wait, so it is believed only once it has lasted for a
// lease. It cannot be refused for good, because a machine that wakes from sleep sees
// the same leap.
func (w *worker) believes(ctx context.Context, now time.Time) bool {
	c := &w.clock
	if leap := now.Sub(c.theirs) - time.Since(c.ours); !c.ours.IsZero() && leap > clockSlack {
		if c.doubted.IsZero() {
			c.doubted = time.Now()
			w.log.WarnContext(ctx, "the clock has jumped ahead; new visits wait for a lease", "by", leap.Round(time.Second))
		}
		if time.Since(c.doubted) < w.cfg.Lease {
			return false
		}
	}
	*c = clockWatch{theirs: now, ours: time.Now()}
	return true
}
