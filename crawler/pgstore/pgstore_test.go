//go:build unix

package pgstore

import (
	"crypto/rand"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/crawlertest"
	"github.com/lohisoft/lohibot/crawler/internal/pages"
	"github.com/lohisoft/lohibot/examples/pgtest"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func openStore(t *testing.T, url string) *Store {
	t.Helper()
	s, err := Open(t.Context(), url)
	must(t, err)
	t.Cleanup(s.Close)
	return s
}

func mustMigrate(t *testing.T, s *Store) *Store {
	t.Helper()
	must(t, s.Migrate(t.Context()))
	return s
}

func TestStoreKeepsTheSinkContract(t *testing.T) {
	for _, mode := range []string{"cache_statement", "exec", "simple_protocol"} {
		s := mustMigrate(t, openStore(t, pgtest.WithSetting(pgtest.Database(t), "default_query_exec_mode="+mode)))
		err := crawlertest.TestSink(t.Context(), s, func() ([]crawler.Record, error) {
			rows, _ := s.pool.Query(t.Context(), "SELECT * FROM pages.joined") // CollectRows reports the error
			return pgx.CollectRows(rows, pgx.RowToStructByPos[crawler.Record])
		})
		if err != nil {
			t.Errorf("%s: %v", mode, err)
		}
	}
}

func TestPurgeOfManyDomainsReachesOriginalsAndEachSitesAnchors(t *testing.T) {
	url := pgtest.Database(t)
	s, start := mustMigrate(t, openStore(t, url)), time.Now()
	visit := &crawler.Result{
		Site: "b.test", Started: start,
		Records:   []crawler.Record{{URL: "https://b.test/1", Anchors: []string{"word"}}, {URL: "https://b.test/2"}, {URL: "https://shop.b.test/"}},
		Originals: map[string]string{"https://b.test/1": "https://www.a.test/x", "https://b.test/2": "https://aa.test/x"},
	}
	want := func(when, want string) {
		t.Helper()
		if got := pgtest.Query[string](t, url, "SELECT string_agg(concat(original, anchors), ' ' ORDER BY url) FROM pages.records"); got != want {
			t.Errorf("%s: got %s, want %s", when, got, want)
		}
	}
	must(t, s.Put(t.Context(), visit))
	want("at first", "https://www.a.test/x{word} https://aa.test/x{} {}")
	must(t, s.Put(t.Context(), &crawler.Result{Site: "a.test", Started: start.Add(time.Second), Outcome: crawler.OptedOut, Purge: []string{"a.test", "shop.b.test"}}))
	want("after the purge", "{} https://aa.test/x{}")
	must(t, s.Put(t.Context(), visit))
	want("after the visit has come again", "{} https://aa.test/x{}")
}

// twoSites are a page, and a page with links to it and to its look-alikes.
func twoSites() []*crawler.Result {
	const from = "https://b.test/"
	return []*crawler.Result{
		{Site: "a.test", Started: time.Now(), Records: []crawler.Record{{URL: "https://www.a.test/menu/", Title: "Menu"}}},
		{Site: "b.test", Started: time.Now(), Records: []crawler.Record{{URL: from}}, Links: []crawler.Link{
			{From: from, To: "https://www.a.test/menu/", Text: "exact"},
			{From: from, To: "http://a.test/menu", Text: "loose"},
			{From: from, To: "https://a.test/menu//", Text: "two slashes"},
			{From: from, To: "https://www.www.a.test/menu/", Text: "another host"},
			{From: from, To: "https://wwwxa.test/menu/", Text: "another site"},
			{From: from, To: "https://a.test/?to=https://www.a.test/menu/", Text: "another page"},
			{From: from, To: "https://a.test/", Text: "home"},
		}},
	}
}

func wantJoined(t *testing.T, url string) {
	t.Helper()
	got := pgtest.Query[[]string](t, url, "SELECT anchors FROM pages.joined WHERE title = 'Menu'")
	if want := []string{"exact", "loose"}; !slices.Equal(slices.Sorted(slices.Values(got)), want) {
		t.Errorf("the anchors are %q, want %q", got, want)
	}
}

func TestLinkMeetsItsPageByPageKey(t *testing.T) {
	url := pgtest.Database(t)
	s := mustMigrate(t, openStore(t, url))
	for _, r := range twoSites() {
		if err := s.Put(t.Context(), r); err != nil {
			t.Fatal(err)
		}
	}
	wantJoined(t, url)
}

func TestMigrationFromVersion1(t *testing.T) {
	url := pgtest.Database(t)
	pgtest.Exec(t, url, "CREATE SCHEMA pages; CREATE TABLE pages.versions (version int PRIMARY KEY);"+pages.Schema.Scripts[0]+"; INSERT INTO pages.versions VALUES (1)")
	s := openStore(t, url)
	for _, r := range twoSites() {
		_, err := s.pool.Exec(t.Context(), `CALL pages.put($1, $2, NULL, false, true, NULL, $3, $4)`, r.Site, r.Started, r.Records, r.Links)
		if err != nil {
			t.Fatal(err)
		}
	}
	pgtest.Exec(t, url, "CREATE VIEW of_an_indexer AS SELECT * FROM pages.joined")
	if err := s.Put(t.Context(), twoSites()[0]); err == nil || !strings.Contains(err.Error(), "run migrate") {
		t.Errorf("before the migration: %v", err)
	}

	var atOnce errgroup.Group
	for range 3 {
		atOnce.Go(func() error { return s.Migrate(t.Context()) })
	}
	if err := atOnce.Wait(); err != nil {
		t.Fatal(err)
	}
	wantJoined(t, url)
	keys := pgtest.Query[map[string]string](t, url, `SELECT jsonb_object_agg(url, page_key)
		FROM (SELECT url, page_key FROM pages.records UNION SELECT target, page_key FROM pages.links) AS both_tables`)
	if len(keys) != 8 {
		t.Errorf("rows were lost: %v", keys)
	}
	for url, key := range keys {
		if want := crawler.PageKey(url); key != want {
			t.Errorf("%s got the key %q, want %q", url, key, want)
		}
	}

	pgtest.Exec(t, url, "INSERT INTO pages.versions VALUES (99)")
	if err := s.Migrate(t.Context()); err == nil || !strings.Contains(err.Error(), "upgrade the program") {
		t.Errorf("with a newer schema: %v", err)
	}
}

func TestOwnerOfAReadyMadeSchemaCanMigrate(t *testing.T) {
	url, role := pgtest.Database(t), "owner_"+strings.ToLower(rand.Text())
	pgtest.Exec(t, url, "CREATE ROLE "+role+"; CREATE SCHEMA pages AUTHORIZATION "+role)
	t.Cleanup(func() { pgtest.Exec(t, url, "DROP OWNED BY "+role+" CASCADE; DROP ROLE "+role) })
	s := openStore(t, pgtest.WithSetting(url, "role="+role))
	if _, err := s.pool.Exec(t.Context(), "CREATE SCHEMA another"); err == nil {
		t.Fatal("the role may create schemas")
	}
	must(t, mustMigrate(t, s).Check(t.Context()))
}
