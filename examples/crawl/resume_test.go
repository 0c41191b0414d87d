package main

import (
	"fmt"
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/lohisoft/lohibot/crawler/crawlertest"
)

const resume = "-out o -report r -resume "

func hostsAsked(web *crawlertest.Web, after int) map[string]int {
	asked := map[string]int{}
	for _, r := range web.Requests()[after:] {
		asked[r.Host] += 0 // a robots.txt alone lists the host
		if r.Path != "/robots.txt" {
			asked[r.Host]++
		}
	}
	return asked
}

// The files are as the first release writes them, and must resume in every later one.
func TestResumeOfStoredFiles(t *testing.T) {
	const (
		done = `{"url":"https://done.test/","title":"d","description":"","headings":[],"anchors":[]}` + "\n"
		due  = `{"url":"https://due.test/","title":"old","description":"","headings":[],"anchors":[]}` + "\n"
		open = `{"url":"https://open.test/","title":"o","description":"","headings":[],"anchors":[]}` + "\n" + `{"url":"https://op`
	)
	web := newWeb(t)
	web.Handle("*/*", crawlertest.Page("/a", "/b"))
	web.Handle("alias.test/", http.RedirectHandler("https://done.test/", http.StatusFound))
	write(t, "o", done+due+open)
	write(t, "r", `{"site":"done.test","seed":"done.test","outcome":"completed","started":"2020-01-01T00:00:00Z","spent":1,"pages":1,"skips":[],"out_size":85}
{"site":"due.test","seed":"due.test","outcome":"deferred","started":"2020-01-01T00:00:00Z","spent":18,"pages":1,"not_before":"2020-01-02T00:00:00Z","skips":[{"url":"https://due.test/a","reason":"failed"}],"out_size":171}
{"site":"later.test","seed":"later.test","outcome":"deferred","error":"x","started":"2020-01-01T00:00:00Z","spent":1,"pages":0,"not_before":"2999-01-01T00:00:00Z","skips":[],"out_size":171}
{"site":"old.test","seed":"old.test","outcome":"moved","started":"2020-01-01T00:00:00Z","spent":1,"pages":0,"moved_to":"https://new.test/","skips":[],"out_size":171}
{"site":"far.test","seed":"https://far.test/","moves":3,"outcome":"moved","started":"2020-01-01T00:00:00Z","spent":1,"pages":0,"moved_to":"https://too-far.test/","skips":[],"out_size":171}
{"site":"open.te`)

	_, summary := crawlWith(t, web, 0, resume+"www.done.test due.test later.test old.test open.test alias.test")
	wantText(t, summary, "not yet due: 1")
	asked := hostsAsked(web, 0)
	if len(asked) != 4 || asked["due.test"] != 2 || asked["new.test"] != 4 || asked["open.test"] != 4 || asked["alias.test"] != 1 {
		t.Errorf("asked %v", asked)
	}
	got := strings.ReplaceAll(field(t, read(t, "o"), "url"), "https://", "")
	if want := "done.test/ due.test/ due.test/a new.test/ new.test/a new.test/b open.test/ open.test/a open.test/b"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}

	before, out, report := len(web.Requests()), read(t, "o"), read(t, "r")
	crawlWith(t, web, 0, resume+"due.test open.test")
	if len(web.Requests()) != before || read(t, "o") != out || read(t, "r") != report {
		t.Error("resuming a finished crawl did something")
	}
}

func TestResumeRefusesAnEditedOutput(t *testing.T) {
	web := newWeb(t)
	web.Handle("*/*", crawlertest.Page())
	crawlWith(t, web, 0, resume+"a.test bb.test")
	first, second, _ := strings.Cut(read(t, "o"), "\n")
	for _, edited := range []string{second, second + first + "\n", first + "\n" + second + first + "\n" + second} {
		write(t, "o", edited)
		if _, stderr := crawlWith(t, web, 1, resume+"c.test"); read(t, "o") != edited {
			t.Errorf("the output was changed: %s", stderr)
		}
	}
}

func TestSecondVisitSpendsItsRemainderOnNewPages(t *testing.T) {
	web := newWeb(t)
	web.Handle("*/*", crawlertest.Page(strings.Fields("/a /b /c /d /e /f /g /h /i /j /k /l /m /n")...))
	web.Handle("a.test/l", crawlertest.Once(crawlertest.Reply(http.StatusTooManyRequests, "", "Retry-After: 3600"), crawlertest.Page()))
	crawlWith(t, web, 0, resume+"a.test")
	write(t, "r", regexp.MustCompile(`"not_before":"\d+`).ReplaceAllString(read(t, "r"), `"not_before":"2020`))
	crawlWith(t, web, 0, resume+"a.test")
	if pages, asked := strings.Count(read(t, "o"), "\n"), hostsAsked(web, 0)["a.test"]; pages != 15 || asked != 18 {
		t.Errorf("%d pages from %d requests", pages, asked)
	}
}

func TestPutOffSitesCountOnceAndComeWithAdvice(t *testing.T) {
	web := newWeb(t)
	web.Handle("done.test/", crawlertest.Page())
	web.Handle("busy.test/robots.txt", crawlertest.Reply(http.StatusTooManyRequests, "", "Retry-After: 3600"))
	const seeds = "done.test busy.test dead1.test dead2.test"
	_, summary := crawlWith(t, web, 0, seeds)
	wantText(t, summary, "left for later: 3; a crawl with -out and -report")
	_, summary = crawlWith(t, web, 0, resume+seeds)
	wantText(t, summary, "left for later: 3; to try them again, run the same command with -resume, from 2")
	for range 2 {
		write(t, "r", regexp.MustCompile(`("site":"dead.*"not_before":")\d+`).ReplaceAllString(read(t, "r"), `${1}2020`))
		_, summary = crawlWith(t, web, 0, resume+seeds)
		wantText(t, summary, "sites:    2 (2 unreachable)", "seeds left out: 2 (", "not yet due: 1;", "left for later: 2;")
	}
}

// slot pads a line of the ledger, whose format later releases must read too.
func slot(line string) string { return fmt.Sprintf("%-511s\n", line) }

func TestResumeOfAStoredLedgerAfterAPowerCut(t *testing.T) {
	record := func(site string) string {
		return `{"url":"https://` + site + `/","title":"old","description":"","headings":[],"anchors":[]}` + "\n"
	}
	hole := strings.Repeat("\x00", 512)
	web := newWeb(t)
	web.Handle("*/*", crawlertest.Page("/a", "/b"))
	web.Handle("alias.test/robots.txt", http.RedirectHandler("https://later.test/robots.txt", http.StatusFound))
	write(t, "o", record("a.test")+record("b.test")+`{"ur`+hole+record("later.test"))
	write(t, "r", hole+`"out_size":84}`+"\n")
	write(t, "r"+ledgerSuffix, slot(`{"site":"a.test","spent":18,"not_before":"2020-01-01T00:00:00Z"}`)+
		slot(`{"site":"b.test","spent":1,"not_before":"2020-01-01T00:00:00Z"}`)+hole+
		slot(`{"site":"later.test","spent":1,"not_before":"2999-01-01T00:00:00Z"}`)+`{"site":"c.te`)

	for range 2 {
		_, summary := crawlWith(t, web, 0, resume+"a.test b.test later.test alias.test")
		wantText(t, summary, "not yet due: ")
	}
	if got, want := fmt.Sprint(hostsAsked(web, 0)), "map[a.test:2 alias.test:0 b.test:4]"; got != want {
		t.Errorf("asked %s, want %s", got, want)
	}
	if out := read(t, "o"); strings.Contains(out, `"old"`) || len(strings.Fields(field(t, out, "url"))) != 5 {
		t.Errorf("the output is:\n%s", out)
	}
}

func TestLedgerBelongsToItsReport(t *testing.T) {
	web := newWeb(t)
	web.Handle("*/*", crawlertest.Page())
	spent := slot(`{"site":"a.test","spent":20,"not_before":"2020-01-01T00:00:00Z"}`)
	write(t, "r", "")
	for _, c := range []struct{ ledger, args, says string }{
		{spent, "-out o -report r", "add -resume"},
		{"my notes", resume, "r.requests, line 1"},
	} {
		write(t, "r"+ledgerSuffix, c.ledger)
		_, stderr := crawlWith(t, web, 1, c.args+" a.test")
		wantText(t, stderr, c.says)
		if len(web.Requests()) > 0 || read(t, "r"+ledgerSuffix) != c.ledger {
			t.Errorf("%s: a request was sent, or the ledger changed", c.args)
		}
	}

	write(t, "r"+ledgerSuffix, spent)
	if err := os.Remove("r"); err != nil {
		t.Fatal(err)
	}
	_, summary := crawlWith(t, web, 0, resume+"a.test")
	wantText(t, summary, "1 completed")
}
