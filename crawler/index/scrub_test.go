package index

import (
	"fmt"
	"log/slog"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestPurgedTextLeavesTheFiles(t *testing.T) {
	for name, purge := range map[string]func(testIndex){
		"by the list": func(x testIndex) { x.exclude("a.test") },
		"by a result": func(x testIndex) { x.store(optOut("a.test")) },
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				x := newIndex(t)
				// FTS5 leaves out what a word shares with the one before, so each has a first letter of its own.
				x.store(
					home("a.test", "firsttitle lastingword", "https://b.test/", "outboundtext"),
					home("b.test", "b", "https://a.test/", "inboundtext"),
					home("a.test", "secondtitle lastingword", "https://b.test/", "outboundtext"),
				)
				// Tiny pages make the scrub take several steps.
				err := x.writer.Exec(t.Context(), `INSERT INTO terms (terms, rank) VALUES ('pgsz', 32)`)
				must(t, err)
				x.store(madeUpSite(1, 9, 0), madeUpSite(2, 9, 0), madeUpSite(3, 9, 0), home("a.test", "zlastword", "https://b.test/", "outboundtext"))
				if !x.filesHold("zlastword") {
					t.Fatal("the text cannot be seen even before the purge")
				}

				purge(x)
				for i := range 5 { // other writes go on meanwhile
					x.store(home(fmt.Sprint("c", i, ".test"), "c"))
				}
				time.Sleep(time.Minute)
				for _, text := range []string{"firsttitle", "secondtitle", "lastingword", "zlastword", "outboundtext", "inboundtext", "https://a.test"} {
					if x.filesHold(text) {
						t.Errorf("%q is still there", text)
					}
				}
				x.expect("b", "https://b.test/")
			})
		})
	}
}

// As tables grow, SQLite moves rows between pages, and may leave copies where they were.
func TestNoWordOutlivesItsPagesInABusyFile(t *testing.T) {
	slow(t)
	for _, mode := range []string{"none", "full", "incremental"} {
		t.Run("auto_vacuum="+mode, func(t *testing.T) {
			testABusyFile(t, openAt(t, database(t, `PRAGMA auto_vacuum = `+mode+`; VACUUM`)))
		})
	}
}

func testABusyFile(t *testing.T, x testIndex) {
	const sites = 40
	random := rand.New(rand.NewPCG(3, 4))
	var leaving []string
	for i := range 3 * sites {
		n := random.IntN(sites)
		ending := "stayings"
		if n%2 == 0 {
			ending, leaving = "leavings", append(leaving, siteName(n))
		}
		var title strings.Builder
		for range 50 + i {
			title.WriteString(madeUpWord(random.IntN(60_000)) + ending + " ")
		}
		x.store(home(siteName(n), title.String()))
	}
	must(t, x.write(t.Context(), func(t *txn) { t.exec(`INSERT INTO terms (terms) VALUES ('optimize')`) })) // as an earlier scrub leaves it
	slices.Sort(leaving)
	x.exclude(slices.Compact(leaving)...)
	x.scrubNow()
	must(t, x.read(t.Context(), func(tx *txn) {
		if verdict := value[string](tx, `PRAGMA integrity_check`); verdict != "ok" {
			t.Error(verdict)
		}
	}))
	file, err := os.ReadFile(x.path)
	must(t, err)
	if left := regexp.MustCompile(`[a-z]*leaving`).FindAll(file, -1); len(left) > 0 || !x.filesHold("staying") {
		t.Errorf("%d words are left: %.20q", len(left), left[:min(len(left), 5)])
	}
}

const backup = `BEGIN; SELECT count(*) FROM pages`

func TestABackupPutsOffOnlyTheScrub(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		x := newIndex(t)
		synctest.Wait()
		var log strings.Builder
		x.log = slog.New(slog.NewTextHandler(&log, nil))
		x.store(home("a.test", "firstsecret"), home("b.test", "secondsecret"))
		endBackup := x.begin(backup)
		for _, site := range []string{"a.test", "b.test"} {
			x.store(optOut(site), home("c.test", "stays"))
			time.Sleep(6 * retryAfter)
			synctest.Wait()
		}
		x.expect("firstsecret OR secondsecret OR stays", "https://c.test/")
		if got := log.String(); !strings.Contains(got, "another program") || strings.Contains(got, "has left") || strings.Contains(got, "WARN") {
			t.Errorf("a busy log is no success and no failure, but the log says\n%s", got)
		}
		endBackup()
		time.Sleep(2 * retryAfter)
		synctest.Wait()
		if x.filesHold("secret") || !strings.Contains(log.String(), "has left") {
			t.Errorf("the text is still there, and the log says\n%s", &log)
		}
	})
}

func TestARestartForgetsNoScrubAndMakesNoneUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		x := newIndex(t)
		x.stop()
		x.store(home("a.test", "secret"))
		x.exclude("a.test")
		x = openAt(t, x.path)
		synctest.Wait()
		if x.filesHold("secret") {
			t.Error("the text is still there")
		}
		x.stop()
		x.exclude("a.test")
		if x.count(`SELECT scrubs_due FROM upkeep`) != 0 {
			t.Error("the same list is scrubbed for again")
		}
	})
}

func TestASlowScrubOfASmallFileDoesNotPutOffTheNext(t *testing.T) {
	if rest := newIndex(t).restAfter(time.Minute); rest != restPerMiB {
		t.Errorf("the rest is %v", rest)
	}
}
