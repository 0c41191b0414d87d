//go:build unix

package list_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lohisoft/lohibot/crawler/crawlertest"
)

func linksTo(sites ...string) http.Handler {
	var links []string
	for _, site := range sites {
		links = append(links, "https://"+site+"/inner")
	}
	return crawlertest.Page(links...)
}

func numbered(format string, n int) (sites []string) {
	for i := range n {
		sites = append(sites, fmt.Sprintf(format, i))
	}
	return sites
}

// hostsAsked returns the hosts in the order of their first requests.
func (r *rig) hostsAsked() (hosts []string) {
	for _, req := range r.web.Requests() {
		if !slices.Contains(hosts, req.Host) {
			hosts = append(hosts, req.Host)
		}
	}
	return hosts
}

func (r *rig) trust(sites ...string) string {
	r.Helper()
	trust, err := r.Trust(r.Context(), sites...)
	r.must(err)
	var all []string
	for _, site := range slices.Sorted(maps.Keys(trust)) {
		all = append(all, fmt.Sprintf("%s %.4g", site, trust[site]))
	}
	return strings.Join(all, ", ")
}

func TestDiscoveryIsOffByDefault(t *testing.T) {
	onBothLists(t, func(r *rig) {
		r.add("a.test")
		r.web.Handle("*/*", linksTo("b.test"))
		r.work()
		r.delivered(1)
		r.want("sites, candidates, trust", fmt.Sprint(r.status().Sites, r.status().Candidates, r.trust("a.test", "b.test")), "1 0a.test 1")
	})
}

func TestDiscoveryTakesOnlyWhatItMay(t *testing.T) {
	onBothLists(t, func(r *rig) {
		r.add("seed.test", "removed.test")
		r.must(r.Remove(r.Context(), "removed.test"))
		r.must(r.OptOut(r.Context(), "out.test"))
		r.web.Handle("*/*", crawlertest.Page())
		r.web.Handle("mover.test/*", redirect("https://target.example/"))
		r.web.Handle("seed.test/", crawlertest.Reply(http.StatusOK, `<title>Seed</title>
			<a href="http://shop.good.test:81/deep">good</a> <a href="https://mover.test/">mover</a> <a href="https://removed.test/">removed</a>
			<a href="https://foreign.example/">foreign</a> <a href="https://www.out.test/">out</a> <a href="https://127.0.0.9/">address</a>
			<a rel=nofollow href="https://no1.test/">one</a> <a rel=ugc href="https://no2.test/">two</a> <a rel=sponsored href="https://no3.test/">three</a>`))
		r.cfg.Discover = []string{" .TEST"}
		r.work()
		r.delivered(5)
		r.settle()
		r.want("hosts", fmt.Sprint(slices.Sorted(slices.Values(r.hostsAsked())), r.status().Candidates), "[good.test mover.test seed.test] 0")
		h := r.history("good.test")
		r.want("history", fmt.Sprintf("%s %s %.4f", h.Seed, h.LedBy, h.Trust), "good.test/ seed.test 0.2125") // a quarter of 85%

		r.add("good.test")
		h = r.history("good.test")
		r.want("once it is a seed", fmt.Sprintf("%q %.4f", h.LedBy, h.Trust), `"" 1.2125`)
	})
}

func TestLocalNamesAreNoCandidates(t *testing.T) {
	onBothLists(t, func(r *rig) {
		r.add("seed.test")
		r.web.Handle("*/*", linksTo("localhost", "intranet", "printer.local", "db.corp.internal", "hidden.onion", "local.test"))
		r.cfg.Discover, r.cfg.MaxSites = []string{"all"}, 2
		r.work()
		r.delivered(2)
		r.want("trust, other candidates", fmt.Sprintf("%s %d", r.trust("local.test"), r.status().Candidates), "local.test 0.85 0")
	})
}

func TestSeedThatMovesTakesItsTrustAlong(t *testing.T) {
	onBothLists(t, func(r *rig) {
		r.add("old.test")
		r.web.Handle("*/*", crawlertest.Page())
		r.web.Handle("old.test/*", redirect("https://new.test/"))
		r.work()
		r.delivered(2)
		r.want("new name", r.history("new.test").LedBy+" "+r.trust("new.test"), "old.test new.test 0.85")
	})
}

func TestSitesOfOneHostingSuffixCountAsOne(t *testing.T) {
	onBothLists(t, func(r *rig) {
		blogs := numbered("blog%d.github.io", 10)
		r.add(append(blogs, "seed.test")...)
		r.web.Handle("*/*", linksTo("pushed.test"))
		r.web.Handle("seed.test/", linksTo(append(numbered("spam%d.github.io", 9), "honest.test", "blog0.github.io")...))
		r.web.Handle("blog0.github.io/", crawlertest.Page())
		r.web.Handle("honest.test/", crawlertest.Page())
		r.cfg.Discover, r.cfg.MaxSites = []string{"all"}, 13
		r.work()
		r.delivered(13)
		r.want("trust", r.trust("pushed.test", "honest.test", "blog0.github.io"), "blog0.github.io 1.042, honest.test 0.425, pushed.test 0.85")
	})
}

func TestRevisitsMintNoTrustAndFollowTheLinks(t *testing.T) {
	skipIfShort(t)
	onBothLists(t, func(r *rig) {
		r.add("seed.test")
		r.web.Handle("seed.test/", linksTo("a.test"))
		r.web.Handle("a.test/", linksTo("b.test"))
		r.web.Handle("b.test/", linksTo("a.test"))
		r.web.Handle("new.test/", crawlertest.Page())
		r.cfg.Discover = []string{"test"}
		r.work()
		r.delivered(3)
		r.passWeeks(10)
		// Each round brings a.test nearer to 0.85 / (1 - 0.85²).
		if trust := r.history("a.test").Trust; trust < 2.5 || trust > 3.07 {
			r.Errorf("a.test has a trust of %v", trust)
		}

		r.web.Handle("seed.test/", linksTo("new.test"))
		r.must(r.Remove(r.Context(), "b.test"))
		r.passWeeks(1)
		r.until("the new link to be followed", func() bool { return r.asked("new.test") > 0 })
		r.want("trust", r.trust("a.test", "new.test"), "a.test 0, new.test 0.85")
	})
}

func TestLinkFarmCannotBuyItsWayIn(t *testing.T) {
	skipIfShort(t)
	onBothLists(t, func(r *rig) {
		random := rand.New(rand.NewPCG(1, 2))
		honest, farm := numbered("honest%d.test", 40), numbered("farm%d.test", 200)
		links := map[string][]string{honest[0]: {farm[0]}}
		for i := 1; i < len(honest); i++ {
			from := honest[random.IntN(i)]
			links[from] = append(links[from], honest[i])
		}
		for _, site := range honest {
			r.web.Handle(site+"/", linksTo(links[site]...))
		}
		r.web.Handle("*/", linksTo(farm...))
		r.add(honest[0])
		r.cfg.Discover, r.cfg.MaxSites = []string{"test"}, 50 // and 100 slots, which could take all candidates at once
		r.workWithRival()
		r.delivered(50)
		r.settle()
		time.Sleep(time.Second) // for a site too many to show
		asked := r.hostsAsked()
		indexed := slices.DeleteFunc(slices.Clone(asked), func(host string) bool { return !slices.Contains(honest, host) })
		if len(asked) != 50 || len(indexed) < 36 {
			r.Errorf("%d of 40 honest sites among %d: %v", len(indexed), len(asked), asked)
		}
	})
}

func TestCandidatesAreBounded(t *testing.T) {
	skipIfShort(t)
	onBothLists(t, func(r *rig) {
		seeds := numbered("seed%d.test", 23)
		for _, seed := range seeds {
			r.web.Handle(seed+"/", linksTo(numbered("c%d-"+seed, 500)...))
		}
		r.web.Handle("best.test/", linksTo("chosen.test"))
		r.web.Handle("chosen.test/", crawlertest.Page())
		r.add(append(seeds, "best.test")...)
		r.cfg.Discover, r.cfg.MaxSites = []string{"all"}, 24
		stop := r.work()
		for n := range 24 {
			r.delivered(n + 1)
		}
		r.until("the worst to be dropped", func() bool { return r.status().Candidates <= 11_000 })
		stop()
		r.cfg.MaxSites++
		r.work()
		r.delivered(25)
		r.want("who got the last place", fmt.Sprint(r.hostsAsked()[24:], r.status().Candidates >= 9_999), "[chosen.test] true")
	})
}

// With one seed, the best candidate and the worst turn up at the same moment.
func TestPoorCandidatesWaitForTheBestOnesFirstVisit(t *testing.T) {
	onBothLists(t, func(r *rig) {
		r.web.Handle("seed.test/", linksTo(append(numbered("blog%d.github.io", 50), "good.test")...))
		r.web.Handle("good.test/", linksTo("better.test"))
		r.web.Handle("*/", crawlertest.Page())
		r.add("seed.test")
		r.cfg.Discover, r.cfg.MaxSites = []string{"all"}, 3
		r.work()
		r.delivered(3)
		r.want("asked", strings.Join(r.hostsAsked(), " "), "seed.test good.test better.test")
	})
}

func TestResultSaysHowFarItsSiteIsTrusted(t *testing.T) {
	onBothLists(t, func(r *rig) {
		r.add("a.test")
		r.web.Handle("a.test/", crawlertest.Once(linksTo("b.test"), crawlertest.Page()))
		r.web.Handle("b.test/", crawlertest.Page())
		r.cfg.Discover = []string{"all"}
		r.work()
		r.delivered(2)
		r.want("at first", fmt.Sprint(r.last("a.test").Trust, r.last("b.test").Trust), "1 0.85")
		for i, site := range []string{"a.test", "b.test"} {
			r.must(r.MakeDue(r.Context(), site))
			r.delivered(3 + i)
		}
		r.want("once nobody links to it", fmt.Sprint(r.last("b.test").Trust), "1e-12")
	})
}
