//go:build unix

package fleet

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"testing"
	"testing/iotest"
	"time"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/internal/pgtest"
)

func TestMigrate(t *testing.T) {
	t.Parallel()
	url := pgtest.Database(t)
	open := func() *Fleet {
		f, err := Open(t.Context(), url)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(f.Close)
		return f
	}
	if _, err := open().Status(t.Context()); err == nil || !strings.Contains(err.Error(), "run migrate") {
		t.Errorf("an empty database gave %v", err)
	}
	var machines sync.WaitGroup
	for range 3 {
		f := open()
		machines.Go(func() {
			if err := f.Migrate(t.Context()); err != nil {
				t.Error(err)
			}
		})
	}
	machines.Wait()
	pgtest.Exec(t, url, "INSERT INTO lohibot.versions VALUES (99)")
	for _, err := range []error{open().Migrate(t.Context()), open().OptOut(t.Context(), "a.test")} {
		if err == nil || !strings.Contains(err.Error(), "newer than this program") {
			t.Errorf("a newer schema gave %v", err)
		}
	}
}

func TestAdd(t *testing.T) {
	r := newRig(t, "known.test")
	list := "domain\nwww.KNOWN.test\nhttp://Müller.test/a\x00\xff\nmüller.test\nno site\n"
	for i := range 2 * addBatch {
		list += fmt.Sprintf("s%d.test\n", i%(addBatch+1))
	}
	added, err := r.Add(t.Context(), crawler.ReadSeeds(io.MultiReader(strings.NewReader(list), iotest.ErrReader(io.ErrClosedPipe))))
	if !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("Add returned %v", err)
	}
	r.want("added", fmt.Sprint(added.New, added.Known, added.Bad, added.FirstBad[0].Line), "5002 5001 1 5")
	r.want("seed", r.history("müller.test").Seed, "http://xn--mller-kva.test/a%00%EF%BF%BD")
	status, err := r.Status(t.Context())
	r.must(err)
	r.want("status", fmt.Sprintf("%+v", status), "{Sites:5003 Visiting:0 Due:5003 Waiting:0 Outcomes:map[] OptedOut:0 Undelivered:0}")
}

func TestAddMendsASeedThatLeadsNowhere(t *testing.T) {
	r := newRig(t, "shop.moved.test", "wrong.test:81", "shop.fine.test")
	r.sql(`UPDATE lohibot.sites SET moves = 3 WHERE site = 'moved.test';
		UPDATE lohibot.sites SET outcome = CASE site WHEN 'wrong.test' THEN 'unreachable' ELSE 'completed' END`)
	r.add("moved.test", "wrong.test", "fine.test")
	r.want("seeds", r.history("moved.test").Seed+" "+r.history("wrong.test").Seed+" "+r.history("fine.test").Seed, "moved.test/ wrong.test/ shop.fine.test/")
}

func TestInvalidConfigNamesTheField(t *testing.T) {
	own := crawler.Config{UserAgent: "MyBot"}
	for field, cfg := range map[string]Config{
		"Interval": {Crawler: own, Interval: -1}, "Lease": {Crawler: own, Lease: time.Millisecond}, "Grace": {Crawler: own, Grace: -1},
		"Crawler.Concurrency": {Crawler: crawler.Config{UserAgent: "MyBot", Concurrency: 10_001}}, "UserAgent": {},
	} {
		if err := new(Fleet).Work(t.Context(), cfg, crawler.JSONLines(io.Discard)); err == nil || !strings.Contains(err.Error(), "Config."+field) {
			t.Errorf("%s: got %v", field, err)
		}
	}
}

// The rows are as the first release writes them, and must work in every later one.
func TestStoredRowsOfVersion1(t *testing.T) {
	t.Parallel()
	url := pgtest.Database(t)
	pgtest.Exec(t, url, `CREATE SCHEMA lohibot; CREATE TABLE lohibot.versions (version int PRIMARY KEY, applied_at timestamptz);`+schema.Scripts[0]+`;
		INSERT INTO lohibot.versions VALUES (1);
		INSERT INTO lohibot.sites (site, seed, epoch, due_at, wake_at, outcome) VALUES ('a.test', 'a.test', 1, '2999-01-01', '2999-01-01', 'deferred');
		INSERT INTO lohibot.visits VALUES ('a.test', 1, 'crawler1', '', '2020-01-01', 2, 1, 'deferred', 'busy');
		INSERT INTO lohibot.opt_outs VALUES ('b.test', 'b.test', '2020-01-01');
		INSERT INTO lohibot.outbox (started, due_at, result) VALUES ('2020-01-01Z', '2020-01-01',
			'{"Site":"a.test","Outcome":"deferred","Err":"busy","Gone":["https://a.test/x"],
			"Records":[{"url":"https://a.test/","title":"T","description":"D","headings":[{"level":1,"text":"H"}],"anchors":["A"]}],
			"Links":[{"from":"https://a.test/","to":"https://www.b.test/","text":"B"},{"from":"https://a.test/","to":"https://c.test/","text":"C"}]}')`)
	r := newRigAt(t, url)
	r.work()
	r.delivered(1)
	got, h := r.results[0], r.history("a.test")
	r.want("result", fmt.Sprint(got.Started.UTC().Year(), got.Err, got.Records, got.Links, got.Gone),
		"2020 busy [{https://a.test/ T D [{1 H}] [A]}] [{https://a.test/ https://c.test/ C}] [https://a.test/x]")
	r.want("history", fmt.Sprint(h.NextVisit.Year(), h.Visits[0].Worker, h.Visits[0].Requests), "2999crawler12")
}
