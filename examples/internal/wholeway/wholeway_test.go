//go:build linux

// Package wholeway has one test, which takes the commands search and fleet from a laptop to a cluster.
package wholeway

import (
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lohisoft/lohibot/examples/pgtest"
)

var crawlFlags = " -allow-private -user-agent TestBot/1.0 -delay " + delay.String()

// A story is the state of the test. Its sites are named for what happens to them.
type story struct {
	machine
	server  *pgtest.Server
	web     *web
	reader  string // the database, for a role that may only read
	search  search
	workers map[netip.Addr]process

	alone, added                  []*site // crawled by the laptop, and by the fleet
	patient, cutShort, neverAsked *site
	withdrawn                     []*site
}

func TestFromOneMachineToAFleetWithASearch(t *testing.T) {
	server := pgtest.Start(t, "-c fsync=off")
	s := &story{machine: newMachine(t, server.URL), server: server, workers: map[netip.Addr]process{}}
	s.web = newWeb(t, "apricot", "banana", "cherry", "damson", "elder", "gooseberry", "hazelnut", "juniper", "kumquat", "lemon", "mango", "nectarine", "olive")
	sites := s.web.sites
	s.alone, s.patient, s.cutShort, s.neverAsked, s.added = sites[:2], sites[2], sites[3], sites[4], sites[5:]

	s.crawlAlone()
	s.importAndFollow()
	s.crawlTogether()
	s.withdrawWithoutWorkers()
	s.loseTheDatabase()
	s.workAgain()
	s.compareWithARebuiltIndex()
	for _, site := range sites {
		site.judge(t)
	}
}

func urls(sites ...*site) (line string) {
	for _, site := range sites {
		line += " " + site.url
	}
	return line
}

func (s *story) untilFound(by search, sites ...*site) {
	s.t.Helper()
	for _, site := range sites {
		until(s.t, site.word+" to be found", func() bool { return by.finds(site) })
	}
}

// crawlAlone ends with two sites done, one that has asked for a day's wait, and a kill in the middle of a visit.
func (s *story) crawlAlone() {
	s.patient.askForADayAt(6)
	laptop := s.startSearch("-db laptop.db" + crawlFlags + urls(s.patient) + urls(s.alone...))
	s.untilFound(laptop, s.alone[0], s.alone[1], s.patient)
	laptop.kill()

	stalled := s.web.stall(netip.MustParseAddr("127.0.0.1"))
	laptop = s.startSearch("-db laptop.db -source-ip 127.0.0.1" + crawlFlags + urls(s.patient, s.cutShort) + urls(s.alone...))
	until(s.t, "the middle of a visit", stalled.Load)
	laptop.kill()
}

func (s *story) importAndFollow() {
	s.run("fleet migrate")
	// The first import is killed while it waits to store pages.
	release := s.lock("pages.records")
	first := s.start("fleet import laptop.db")
	until(s.t, "the import to wait", func() bool { return s.count("pg_locks WHERE NOT granted") > 0 })
	first.kill()
	release()
	s.run("fleet import laptop.db")

	pgtest.Exec(s.t, s.database, `CREATE ROLE search LOGIN IN ROLE pg_read_all_data`)
	s.reader = strings.Replace(s.database, "postgres@", "search@", 1)
	s.follow()
	s.untilFound(s.search, s.alone[0], s.alone[1], s.patient)
}

func (s *story) follow() { s.search = s.startSearch("-db search.db -fleet " + s.reader) }

func (s *story) count(from string) int {
	return pgtest.Query[int](s.t, s.database, "SELECT count(*) FROM "+from)
}

var sources = []netip.Addr{netip.MustParseAddr("127.0.0.98"), netip.MustParseAddr("127.0.0.121")}

// work has one visit open at a time, so that a kill leaves no site without budget and so without pages.
func (s *story) work(source netip.Addr) {
	s.workers[source] = s.start("fleet work -concurrency 1 -lease 5s -timeout 2m -source-ip " + source.String() + crawlFlags)
}

// crawlTogether kills each worker in the middle of a visit, and the search when it has a part of the sites.
func (s *story) crawlTogether() {
	s.run("fleet add" + urls(s.added...))
	s.run("fleet make-due " + s.patient.name + " " + s.alone[0].name) // which must not bring them a request more
	// The first stays stalled meanwhile, or it might leave no site for a second that is slow to start.
	for _, source := range sources {
		stalled := s.web.stall(source)
		s.work(source)
		until(s.t, "the middle of a visit from "+source.String(), stalled.Load)
	}
	for _, source := range sources {
		s.workers[source].kill()
		s.work(source)
	}
	until(s.t, "a first new site", func() bool { return slices.ContainsFunc(s.added, s.search.finds) })
	s.search.kill()
	s.follow()
	s.untilFound(s.search, s.added...)
	if page := s.search.get("/api/site?domain=" + s.added[0].name); !strings.Contains(page, `"last_visit":{"started"`) {
		s.t.Errorf("the owner is not told of the fleet's visit: %s", page)
	}
}

func (s *story) withdrawWithoutWorkers() {
	for _, worker := range s.workers {
		worker.kill()
	}
	s.withdrawn = []*site{s.alone[0], s.added[0], s.added[1], s.neverAsked}
	for i, verb := range []string{"opt-out", "remove"} {
		site := s.withdrawn[i]
		s.run("fleet " + verb + " " + site.name)
		start := time.Now()
		until(s.t, "the "+verb, func() bool { return !s.search.finds(site) })
		s.t.Logf("fleet %s took %v to reach the results", verb, time.Since(start).Round(time.Millisecond))
	}

	s.search.kill()
	s.run("fleet add " + s.neverAsked.url)
	s.run("fleet opt-out " + s.added[1].name + " " + s.neverAsked.name)
	if s.follow(); s.search.finds(s.added[1]) {
		s.t.Error("P7: a search that was away serves a site that opted out meanwhile")
	}
}

func (s *story) loseTheDatabase() {
	isWell := func() bool { return strings.HasPrefix(s.search.get("/healthz"), "ok") }
	until(s.t, "good health", isWell)
	s.server.Crash(s.t)
	until(s.t, "bad health", func() bool { return !isWell() })
	s.search.kill()
	if s.follow(); !s.search.finds(s.alone[1]) || isWell() {
		s.t.Errorf("without its database the search must serve, and say so: %s", s.search.get("/healthz"))
	}
	s.server.Up(s.t)
	until(s.t, "good health again", isWell)
}

// workAgain lets the workers take the withdrawals to the store.
func (s *story) workAgain() {
	var before []int
	for _, site := range s.withdrawn {
		before = append(before, len(site.seen()))
	}
	for _, source := range sources {
		s.work(source)
	}
	until(s.t, "the workers to finish", func() bool {
		return s.count("lohibot.outbox WHERE NOT has_pages")+s.count("lohibot.sites WHERE due_at <= now() AND site = '"+s.neverAsked.name+"'") == 0
	})
	for i, site := range s.withdrawn {
		if more := len(site.seen()) - before[i]; more > 0 {
			s.t.Errorf("P7: %s got %d requests after it was withdrawn", site.word, more)
		}
	}
	for _, worker := range s.workers {
		worker.kill()
	}
}

func (s *story) compareWithARebuiltIndex() {
	rebuilt := s.startSearch("-db rebuilt.db -fleet " + s.reader)
	var differs string
	defer func() {
		if differs != "" {
			s.t.Logf("%s gives\n%s\nand from nothing\n%s", differs, s.search.get(differs), rebuilt.get(differs))
		}
	}()
	until(s.t, "the two indexes to be equal", func() bool {
		for _, site := range s.web.sites {
			for _, differs = range []string{"/api/site?domain=" + site.name, "/api/search?q=" + site.word} {
				if s.search.get(differs) != rebuilt.get(differs) {
					return false
				}
			}
		}
		differs = ""
		return true
	})
	for _, site := range s.web.sites {
		if want := !slices.Contains(s.withdrawn, site); site != s.cutShort && rebuilt.finds(site) != want {
			s.t.Errorf("%s is found: %t", site.word, !want)
		}
	}
}
