package main

import (
	"bytes"
	"database/sql"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/crawlertest"
	"github.com/lohisoft/lohibot/examples/internal/demoweb"
)

const (
	asCommand = "SEARCH_TEST_AS_COMMAND"
	cafe      = "https://kaviaren-luna.test/"
	crawled   = "crawl finished"
)

func TestMain(m *testing.M) {
	if os.Getenv(asCommand) != "" {
		main()
	}
	os.Exit(runTests(m))
}

// runTests is replaced on systems where tests can start servers, which must be stopped afterwards.
var runTests = (*testing.M).Run

// command starts the program as a process of its own.
func command(t *testing.T, args ...string) (*exec.Cmd, *output) {
	t.Helper()
	cmd, out := exec.CommandContext(t.Context(), os.Args[0], append(args, "-listen", "127.0.0.1:0")...), new(output)
	cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), asCommand+"=1"), out, out
	must(t, cmd.Start())
	return cmd, out
}

// filesHold looks for text in the bytes of a database and of its log.
func filesHold(t *testing.T, db, text string) bool {
	t.Helper()
	log, err := os.ReadFile(db + "-wal")
	must(t, err)
	file, err := os.ReadFile(db)
	must(t, err)
	return bytes.Contains(append(log, file...), []byte(text))
}

// remembered names the sites of which the crawl list has a memory, whose text is compressed.
func remembered(t *testing.T, path string) (sites string) {
	t.Helper()
	db, err := sql.Open("sqlite", path+"?_busy_timeout=30000")
	must(t, err)
	defer db.Close()
	must(t, db.QueryRow(`SELECT ifnull(group_concat(site), '') FROM lohibot_memories`).Scan(&sites))
	return sites
}

func TestDemo(t *testing.T) {
	t.Parallel()
	db := filepath.Join(t.TempDir(), "my index?#.db")
	p := start(t, emptyWeb(t).Network(), "-db", db)
	p.await(t, crawled)

	t.Run("results link back to the page", func(t *testing.T) {
		s := site{t, p.url}
		s.expect("kava", cafe, cafe+"ponuka", "https://tatry-turistika.test/chaty")
		if body := s.get("/?q=kava").body; !strings.Contains(body, `<a href="`+cafe+`">Kaviareň Luna – výberová <b>káva</b>`) {
			t.Errorf("no link to the café in\n%s", body)
		}
	})
	t.Run("a word only in another site's link", func(t *testing.T) {
		site{t, p.url}.expect("kapucino", cafe)
	})
	t.Run("sites that were busy, have moved or block the bot", func(t *testing.T) {
		s := site{t, p.url}
		s.expect("retazami", "https://tatry-turistika.test/trasy/rysy")
		s.expect("besancon", "https://atelier-du-velo.test/")
		s.expect("Familienarchiv")
	})
	t.Run("prose is nowhere in the files", func(t *testing.T) {
		site{t, p.url}.expect(demoweb.Marker)
		if !filesHold(t, db, "Kaviareň Luna") || filesHold(t, db, demoweb.Marker) {
			t.Error("the files should hold the titles, and not the marker")
		}
	})
	t.Run("a second start only serves", func(t *testing.T) {
		p.stop()
		again := start(t, crawler.Network{}, "-db", db) // with no source address, a crawl could not start
		again.expect("kapucino", cafe)
		again.stop()
		if strings.Contains(again.String(), "demo") {
			t.Errorf("it printed\n%s", again)
		}
	})
	t.Run("real seeds put an end to it", func(t *testing.T) {
		web := emptyWeb(t)
		web.Handle("*/", crawlertest.Page())
		p := start(t, web.Network(), "-db", db, "a.test")
		p.expect("site:test -site:a.test")
		p.expectNothingHeld("kaviaren-luna.test")
		p.await(t, crawled)
		p.expect("site:test", "https://a.test/")
	})
}

func TestDemoIsCompletedAfterAKill(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	db := filepath.Join(t.TempDir(), "search.db")
	for _, signal := range []os.Signal{os.Kill, os.Interrupt} {
		cmd, out := command(t, "-db", db, "-delay", "2s")
		s := out.site(t)
		eventually(t, "a site to be done", func() bool { return strings.Contains(s.get("/api/site?domain=privat-archiv.test").body, "forbidden") })
		must(t, cmd.Process.Signal(signal))
		if err := cmd.Wait(); (err == nil) != (signal == os.Interrupt) {
			t.Errorf("after %v: %v\n%s", signal, err, out)
		}
	}
	p := start(t, emptyWeb(t).Network(), "-db", db)
	p.await(t, crawled)
	p.expect("kapucino", cafe)
}

func TestServesWhileItCrawls(t *testing.T) {
	t.Parallel()
	web, dir := emptyWeb(t), t.TempDir()
	web.Handle("quick.test/", crawlertest.Page())
	web.Handle("slow.test/", http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }))
	writeFile(t, dir+"/seeds", "not a site\nquick.test\n")
	p := start(t, web.Network(), "slow.test", "-db", dir+"/db", "-seeds", dir+"/seeds")
	eventually(t, "the quick site", func() bool { return p.find("quick") != nil })
	eventually(t, "the progress", func() bool { return strings.Contains(p.get("/").body, "1 of 2 sites visited") })
	if said := p.String(); strings.Contains(said, crawled) || !strings.Contains(said, "line 1: bad seed") {
		t.Errorf("it printed\n%s", said)
	}
}

func TestASecondCrawlOfTheFileIsRefused(t *testing.T) {
	t.Parallel()
	web, db := emptyWeb(t), filepath.Join(t.TempDir(), "db")
	web.Handle("a.test/", crawlertest.Page())
	first := start(t, web.Network(), "-db", db, "a.test")
	first.await(t, crawled)
	if strings.Contains(first.get("/").body, "being filled") {
		t.Error("the page says that the crawl still runs")
	}
	var out output
	if code := run(t.Context(), []string{"-listen", "127.0.0.1:0", "-db", db, "a.test"}, web.Network(), &out, &out); code != 1 || !strings.Contains(out.String(), "another crawl") {
		t.Errorf("exit status %d after\n%s", code, &out)
	}
}

func TestOptOut(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	web, dir := emptyWeb(t), t.TempDir()
	web.Handle("a.test/", crawlertest.Reply(http.StatusOK, `<title>page</title><a href="https://c.test/">zvonka alfa</a>`))
	web.Handle("b.test/", crawlertest.Reply(http.StatusOK, `<title>page</title><a href="https://c.test/">zvonka b</a>`))
	web.Handle("c.test/", crawlertest.Reply(http.StatusOK, `<title>page</title>`))
	first := start(t, web.Network(), "-db", dir+"/db", "a.test", "b.test", "c.test")
	first.await(t, crawled)
	first.expect("alfa", "https://c.test/")
	first.stop()
	requests := len(web.Requests())

	list := dir + "/list"
	writeFile(t, list, "WWW.A.test\n")
	p := start(t, web.Network(), "-db", dir+"/db", "-exclude", list)
	p.expect("alfa")
	p.expect(`"zvonka b"`, "https://c.test/")

	must(t, os.Remove(list))
	p.await(t, "cannot be read")
	p.expect(`"zvonka b"`, "https://c.test/")

	writeFile(t, list, "a.test\nb.test\n")
	p.await(t, "domains=2")
	p.await(t, "domain=a.test pages_removed=1")
	p.await(t, "domain=b.test pages_removed=1")
	p.expectNothingHeld("a.test")
	p.expect("zvonka")
	p.expect("page", "https://c.test/")
	eventually(t, "the purged text to leave the files", func() bool { return !filesHold(t, dir+"/db", "zvonka") })
	eventually(t, "the crawl list to forget both", func() bool { return remembered(t, dir+"/db") == "c.test" })
	if len(web.Requests()) != requests {
		t.Error("it crawled")
	}
	p.stop()

	writeFile(t, list, "b.test\n")
	back := start(t, web.Network(), "-db", dir+"/db", "-exclude", list, "-revisit", "1s", "a.test", "b.test")
	eventually(t, "the site that has left the list", func() bool { return back.find("alfa") != nil })
	back.expect("site:b.test")
}

func TestExitCodes(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFile(t, "notes", "no database\n")
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer taken.Close()
	for _, c := range []struct {
		args string
		code int
		says string
	}{
		{"-h", 0, `(default "127.0.0.1:8080")`},
		{"-nonsense", 2, "usage:"},
		{"-revisit 0s", 2, "-revisit"},
		{"-discover test -max-sites 5", 2, "-seeds"},
		{"-discover a/b -max-sites 5 a.test", 2, "-discover"},
		{"-contact nobody", 2, "-contact"},
		{"-db=", 2, "-db"},
		{"-delay 0s a.test", 2, "-delay"},
		{"-backup copy", 2, "-listen cannot go with -backup"},
		{"-metrics " + taken.Addr().String(), 1, "-metrics"},
		{"-fleet postgres://127.0.0.1:1/db -seeds x -exclude x -revisit 1h a.test", 2, "-exclude, -revisit, -seeds, sites cannot go with -fleet"},
		{"-fleet postgres://127.0.0.1:1/db -discover all -max-sites 5 -delay 1s", 2, "-delay, -discover, -max-sites cannot"},
		{"-fleet nonsense", 2, "-fleet needs a URL"},
		{"-opensearch nonsense", 2, "-opensearch"},
		{"-opensearch-shards 2", 2, "need -opensearch"},
		{"-opensearch https://127.0.0.1:1 -opensearch-ca notes", 1, "no PEM certificate"},
		{"-db notes", 1, "not a database"},
		{"-db missing/db", 1, "missing/db"},
		{"-exclude missing", 1, "opt-out list"},
		{"-seeds missing", 1, "-seeds"},
		{"-seeds .", 1, "is a directory"},
		{"-listen " + taken.Addr().String(), 1, "in use"},
	} {
		var out output
		code := run(t.Context(), strings.Fields("-listen 127.0.0.1:0 "+c.args), emptyWeb(t).Network(), &out, &out)
		if code != c.code || !strings.Contains(out.String(), c.says) {
			t.Errorf("%s: exit status %d, want %d and %q in\n%s", c.args, code, c.code, c.says, &out)
		}
	}
}
