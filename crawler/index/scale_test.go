package index

import (
	"fmt"
	"testing"

	"modernc.org/sqlite"
)

// pagesRead counts the file's pages that work looks at. Unlike time, it is the same on every run.
func (x testIndex) pagesRead(work func()) int {
	x.t.Helper()
	count := func() (n int) {
		must(x.t, x.write(x.t.Context(), func(t *txn) {
			t.check(t.conn.Raw(func(driver any) error {
				for _, op := range []sqlite.DBStatusOp{sqlite.DBStatusCacheHit, sqlite.DBStatusCacheMiss} {
					current, _, err := driver.(sqlite.DBStatus).Status(op, false)
					t.check(err)
					n += current
				}
				return nil
			}))
		}))
		return n
	}
	before := count()
	work()
	return count() - before
}

func TestNoWriteScansATable(t *testing.T) {
	slow(t)
	x := newIndex(t)
	x.store(home("hub.test", "hub"))
	grow := func(from, to int) {
		// Wide rows make a scan of any table or index stand out.
		err := x.writer.Exec(t.Context(), fmt.Sprintf(`
			CREATE TEMP TABLE more AS
				WITH RECURSIVE n (i) AS (SELECT %d UNION ALL SELECT i + 1 FROM n WHERE i < %d)
				SELECT i, printf('z%%0900d', i) AS name FROM n;
			INSERT INTO pages SELECT i, 'https://' || name, name, name, name, '', '', '[]', '[]', 0 FROM more;
			INSERT INTO outlinks SELECT i, 'https://hub.test/' || char(10) || 'here' || char(10) || name FROM more;
			INSERT INTO backlinks SELECT 'test.hub.', %d, i FROM more;
			INSERT INTO backlinks SELECT name, 1, i FROM more;
			INSERT INTO entries SELECT i, i, 0, name, 1, 0, 0, 0, '', '' FROM more;
			INSERT INTO sites (site) SELECT name FROM more;
			INSERT INTO vocabulary SELECT name, 1 FROM more;
			INSERT INTO stems SELECT name, '' FROM more;
			INSERT INTO results SELECT name, 0 FROM more;
			INSERT INTO purges SELECT name, 0 FROM more;
			DELETE FROM new_words;
			DELETE FROM stale;
			DELETE FROM stale_sites;
			DROP TABLE more`, from, to, link{"https://hub.test/", "here"}.key()))
		must(t, err)
	}
	cost := func() []int {
		return []int{
			x.pagesRead(func() { x.store(home("a.test", "a", "https://hub.test/", "new")) }),
			x.pagesRead(func() { x.store(optOut("a.test")) }),
		}
	}
	grow(1000, 1200)
	small := cost()
	grow(2000, 3000)
	// The narrowest scan would read 250 more.
	for i, large := range cost() {
		if large > small[i]+150 {
			t.Errorf("step %d reads %d pages of a small index and %d of a large one", i, small[i], large)
		}
	}
}
