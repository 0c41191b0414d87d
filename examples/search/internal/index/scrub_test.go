package index

import (
	"fmt"
	"testing"
	"testing/synctest"
)

func TestPurgedTextLeavesTheFiles(t *testing.T) {
	for name, purge := range map[string]func(testIndex){
		"by the list": func(x testIndex) { x.exclude("a.test") },
		"by a result": func(x testIndex) { x.store(optOut("a.test")) },
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				x := newIndex(t)
				go func() {
					if err := x.KeepScrubbed(t.Context()); err != nil {
						t.Error(err)
					}
				}()
				// FTS5 leaves out what a word shares with the one before, so each has a first letter of its own.
				x.store(
					home("a.test", "firsttitle lastingword", "https://b.test/", "outboundtext"),
					home("b.test", "b", "https://a.test/", "inboundtext"),
					home("a.test", "secondtitle lastingword", "https://b.test/", "outboundtext"),
				)
				// Tiny pages make the scrub take several steps.
				_, err := x.writer.Exec(`INSERT INTO terms (terms, rank) VALUES ('pgsz', 32)`)
				must(t, err)
				x.store(madeUpSite(1, 9, 0), madeUpSite(2, 9, 0), madeUpSite(3, 9, 0), home("a.test", "zlastword", "https://b.test/", "outboundtext"))
				if !x.filesHold("zlastword") {
					t.Fatal("the text cannot be seen even before the purge")
				}

				purge(x)
				for i := range 5 { // other writes go on meanwhile
					x.store(home(fmt.Sprint("c", i, ".test"), "c"))
				}
				synctest.Wait()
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
