package index

import "testing"

// newLargeIndex returns an index that takes itself for one of so many pages.
func newLargeIndex(t *testing.T, pages int) testIndex {
	x := newIndex(t)
	must(t, x.write(t.Context(), func(t *txn) {
		t.exec(`INSERT INTO pages VALUES (?, 'https://last.test/', 'last.test', 'test.last.', 'last.test', '', '', '[]', '[]', 0)`, pages)
		t.reindex()
	}))
	return x
}

func (x testIndex) count(query string) (n int) {
	must(x.t, x.read(x.t.Context(), func(t *txn) { n = value[int](t, query) }))
	return n
}

func (x testIndex) waitingWrites() int { return x.count(`SELECT count(*) FROM waiting_counts`) }

func TestAWordIsFoundBeforeItIsCounted(t *testing.T) {
	x := newLargeIndex(t, 4*pagesPerWaitingWrite)
	x.store(home("a.test", "fleeting"), home("b.test", "recipes"), home("a.test", "recipes"))
	if n := x.waitingWrites(); n != 4 {
		t.Fatalf("%d writes wait", n)
	}
	x.expect("recipe", "https://a.test/", "https://b.test/")
	x.expect("fleeting")

	x.store(home("c.test", "c"))
	if n := x.waitingWrites(); n != 0 {
		t.Fatalf("%d writes still wait", n)
	}
	x.expectInStep()
}

func TestAScrubLeavesNoWordWaiting(t *testing.T) {
	x := newLargeIndex(t, 1_000_000)
	x.store(home("a.test", "fleeting"), optOut("a.test"))
	x.scrubNow()
	if x.filesHold("fleet") {
		t.Error("the word or its stem is still in the file")
	}
}
