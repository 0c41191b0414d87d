//go:build unix

package main

import (
	"fmt"
	"net/http"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/lohisoft/lohibot/crawler/crawlertest"
	"github.com/lohisoft/lohibot/examples/pgtest"
)

var sharedHost = crawlertest.Host{Addrs: []netip.Addr{netip.MustParseAddr("127.0.9.1")}}

func TestRecordOfAKilledWorker(t *testing.T) {
	d := migrated(t)
	d.web.SetHost("a.test", sharedHost)
	d.web.Handle("a.test/", crawlertest.Page("/slow"))
	d.web.Handle("a.test/slow", http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }))
	d.do(0, "add a.test")
	worker := d.startWorker("-delay 1ms -timeout 1h")
	d.until("the slow request", func() bool { return d.asked("a.test") == 3 })
	worker.kill()

	at := d.web.Requests()[2].Start
	for _, command := range []string{
		"site a.test", "site a.test " + at.UTC().Format("15:04"), "site a.test " + at.In(time.FixedZone("", 3600)).Format("2006-01-02 15:04 -0700"),
		"server 127.0.9.1", "server 127.0.9.1 " + at.Format(time.RFC3339),
	} {
		d.do(0, command, "UTC", ": 3 TIME", "404 19 127.0.0.1 127.0.9.1 https://a.test/robots.txt", "127.0.9.1 https://a.test/ ",
			"- answer not recorded 0 127.0.0.1 127.0.9.1 https://a.test/slow")
	}
	d.do(0, "site a.test 2020-01-01 14:02", "Requests from 2020-01-01 13:52 to 2020-01-01 14:12 UTC: 0 The record has requests from 20")
	d.do(0, "server 127.0.9.2", "UTC: 0")
	d.do(0, "server 127.0.9.1 2020-01-01", "UTC: 0 The record has only", "another zone")
	d.do(2, "server a.test", "not an IP address")
	d.do(2, "site a.test 25:61", "cannot read the time")

	d.do(0, "opt-out a.test")
	if got := d.do(0, "site a.test", ": 3 TIME"); strings.Count(got, "https://a.test (path erased)") != 3 {
		t.Errorf("after the opt-out: %s", got)
	}
}

func TestImportBringsTheRecord(t *testing.T) {
	d := migrated(t)
	for _, host := range []string{"a.test", "b.test"} {
		d.web.SetHost(host, sharedHost)
		d.web.Handle(host+"/", crawlertest.Page("/secret"))
	}
	file := d.newFile()
	var want string
	d.alone(file, func(m *machine) {
		m.crawl("a.test", "b.test")
		requests, err := m.Requests(m.Context(), "a.test")
		d.must(err)
		want = fmt.Sprint(requests)
	})
	d.do(0, "opt-out b.test")
	d.do(0, "import "+file)
	got, err := d.open().Requests(t.Context(), "a.test")
	if err != nil || fmt.Sprint(got) != want {
		t.Errorf("the fleet has %v, %v; want %s", got, err, want)
	}
	if out := d.do(0, "server 127.0.9.1", fmt.Sprintf(": %d TIME", len(d.web.Requests())), "a.test/secret", "b.test (path erased)"); strings.Contains(out, "b.test/") {
		t.Errorf("a path of an opted-out site has come along: %s", out)
	}
}

func TestWorkSaysNothingOfWorkingOnOldTablesOfRiver(t *testing.T) {
	d := migrated(t)
	pgtest.Exec(t, d.url, `DELETE FROM lohibot.river_migration WHERE version = (SELECT max(version) FROM lohibot.river_migration)`)
	if got := d.do(1, "work -metrics 127.0.0.1:0", "River", "run migrate"); !strings.HasPrefix(got, "error:") {
		t.Errorf("it said: %s", got)
	}
}
