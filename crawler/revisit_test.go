package crawler_test

import (
	"context"
	"fmt"
	"hash/crc32"
	"maps"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/verify"
)

// A livingSite has a home page and ten more, which a test may edit between visits.
type livingSite struct {
	*world
	crawler *crawler.Crawler
	seed    crawler.Seed

	// validate sets the validators, and says whether the request's own match.
	validate func(reply, request http.Header, body string) bool

	mu    sync.Mutex
	pages map[string]string
	log   []string // of the last visit; a 304 has a = after its path
}

func etagOf(body string) string { return fmt.Sprintf(`"%x"`, crc32.ChecksumIEEE([]byte(body))) }
func dateOf(body string) string {
	return time.Unix(int64(crc32.ChecksumIEEE([]byte(body))>>3), 0).UTC().Format(time.RFC850)
}

func byETag(reply, request http.Header, body string) bool {
	reply.Set("ETag", etagOf(body))
	return request.Get("If-None-Match") == etagOf(body)
}

func inLivingSite(t *testing.T, test func(*livingSite)) {
	inWorld(t, nil, func(w *world) {
		s := &livingSite{world: w, seed: crawler.Seed{URL: "a.test"}, validate: byETag, pages: map[string]string{"/": "<title>Home</title>"}}
		for name := range strings.FieldsSeq("a b c d e f g h i j") {
			s.pages["/"] += fmt.Sprintf(`<a href=/%s>Part %[1]s</a>`, name)
			s.pages["/"+name] = fmt.Sprintf(`<title>Page %s</title><a href=/>Home from %[1]s</a><a href=//%[1]s.example/>Friend</a><a href=//all.example/>Host</a>`, name)
		}
		w.Handle("a.test/*", s)
		s.crawler = w.newCrawler()
		test(s)
	})
}

func (s *livingSite) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	body, exists := s.pages[r.URL.Path]
	switch {
	case !exists && r.URL.Path == "/sitemap.xml":
		http.NotFound(w, r)
	case !exists:
		s.log = append(s.log, r.URL.Path)
		http.NotFound(w, r)
	case s.validate(w.Header(), r.Header, body):
		s.log = append(s.log, r.URL.Path+"=")
		w.WriteHeader(http.StatusNotModified)
	default:
		s.log = append(s.log, r.URL.Path)
		html(fmt.Sprintf(`%s<a href="/cart?token=%d"></a><input type=hidden value=%[2]d>`, body, time.Now().Unix())).ServeHTTP(w, r)
	}
}

func (s *livingSite) visit() (r *crawler.Result, asked string) {
	s.Helper()
	time.Sleep(24 * time.Hour)
	s.log = nil
	r, err := s.crawler.Visit(s.Context(), s.seed)
	if err != nil || r.Outcome == crawler.Panicked {
		s.Fatal(err, r.Err)
	}
	s.seed.Memory = r.Memory
	return r, strings.Join(s.log, " ")
}

// held lists all that a result gives a sink to store, in a fixed order.
func held(r *crawler.Result) string {
	var lines []string
	for _, record := range r.Records {
		lines = append(lines, fmt.Sprint(record.URL, record.Title, record.Description, record.Headings, slices.Sorted(slices.Values(record.Anchors))))
	}
	for _, link := range r.Links {
		lines = append(lines, link.To+" "+link.Text)
	}
	slices.Sort(lines)
	return strings.Join(lines, "\n")
}

// wantAsFirstVisit holds a revisit's result against that of a visit without a memory.
func (s *livingSite) wantAsFirstVisit(r *crawler.Result) {
	s.Helper()
	memory := s.seed.Memory
	s.seed.Memory = ""
	first, _ := s.visit()
	s.seed.Memory = memory
	s.want("what is held", held(r), held(first))
}

const everyPage = "/ /a /b /c /d /e /f /g /h /i /j"

func TestUnchangedSiteIsSampledInRotationAndKeepsAll(t *testing.T) {
	inLivingSite(t, func(s *livingSite) {
		first, _ := s.visit()
		for i, want := range []string{"/= /a= /b=", "/= /c= /d=", "/= /e= /f=", "/= /g= /h=", everyPage, "/= /a= /b="} {
			r, asked := s.visit()
			s.want(fmt.Sprint("visit ", i+2), asked, want)
			s.want("what is held", held(r), held(first))
			s.want("unchanged, replace, first record", fmt.Sprint(r.Unchanged, r.Replace, " ", r.Records[0].URL), fmt.Sprint(true, want == everyPage, " https://a.test/"))
			if want != everyPage && r.Spent != 3 {
				s.Errorf("three 304s spent %d", r.Spent)
			}
		}
		if first.Unchanged || first.Seed.Memory != "" {
			s.Errorf("the first visit gave %+v", first)
		}
	})
}

func TestRealServersValidators(t *testing.T) {
	requests := 0
	for name, c := range map[string]struct {
		validate func(reply, request http.Header, body string) bool
		want     string // of the second visit and the third
	}{
		"nginx wants the date as it sent it": {func(reply, request http.Header, body string) bool {
			reply.Set("Last-Modified", dateOf(body))
			return request.Get("If-Modified-Since") == dateOf(body)
		}, "/= /a= /b=, /= /c= /d="},
		"Apache's zipped ETag overrules the date": {func(reply, request http.Header, body string) bool {
			reply.Set("Last-Modified", dateOf(body))
			reply.Set("ETag", `"1-gzip"`)
			return request.Get("If-None-Match") == "" && request.Get("If-Modified-Since") == dateOf(body)
		}, "/= /a= /b=, /= /c= /d="},
		"Apache without a date": {func(reply, request http.Header, _ string) bool {
			reply.Set("ETag", `"1-gzip"`)
			return slices.Contains(strings.Split(request.Get("If-None-Match"), ", "), `"1"`)
		}, "/= /a= /b=, /= /c= /d="},
		"each server of a farm has its own ETag": {func(reply, request http.Header, body string) bool {
			requests++
			reply.Set("Last-Modified", dateOf(body))
			reply.Set("ETag", fmt.Sprintf(`"%d"`, requests))
			return request.Get("If-None-Match") == "" && request.Get("If-Modified-Since") == dateOf(body)
		}, "/ /a /b, /= /c /d"},
		"none, and a token in each body": {func(_, _ http.Header, _ string) bool { return false }, "/ /a /b, / /c /d"},
	} {
		t.Run(name, func(t *testing.T) {
			inLivingSite(t, func(s *livingSite) {
				s.validate = c.validate
				s.pages["/"] += "<h1>Welcome</h1>"
				s.visit()
				_, second := s.visit()
				r, third := s.visit()
				s.want("asked", second+", "+third, c.want)
				s.want("unchanged", fmt.Sprint(r.Unchanged), "true")
			})
		})
	}
}

func TestChangesReachTheResult(t *testing.T) {
	const rest = " /c= /d= /e= /f= /g= /h= /i= /j="
	for name, c := range map[string]struct {
		edit        func(*livingSite)
		asked, gone string
	}{
		"the home page's title": {func(s *livingSite) { s.pages["/"] = "<title>New</title>" + s.pages["/"] }, "/ /a= /b=" + rest, ""},
		"a sampled page":        {func(s *livingSite) { s.pages["/b"] += "<h1>News</h1>" }, "/= /a= /b" + rest, ""},
		"a page is removed":     {func(s *livingSite) { delete(s.pages, "/a") }, "/= /a /b=" + rest, "https://a.test/a"},
		"a page leads home now": {func(s *livingSite) { s.Handle("a.test/a", found("/")) }, "/= /b=" + rest, "https://a.test/a"},
		"a page says noindex":   {func(s *livingSite) { s.pages["/a"] += "<meta name=robots content=noindex>" }, "/= /a /b=" + rest, "https://a.test/a"},
		"a new section": {func(s *livingSite) {
			s.pages["/"], s.pages["/k"] = s.pages["/"]+"<a href=/k>Part k</a>", "<title>Page k</title>"
		}, "/ /a= /b=" + rest + " /k", ""},
		"a new link on an inner page": {func(s *livingSite) {
			s.pages["/a"], s.pages["/k"] = s.pages["/a"]+"<a href=/k>Part k</a>", "<title>Page k</title>"
		}, "/= /a /b=" + rest + " /k", ""},
		"robots.txt forbids a page outside the sample": {func(s *livingSite) { s.Handle("a.test/robots.txt", rules("Disallow: /j")) }, "/= /a= /b=", "https://a.test/j"},
		"only a header says noindex": {func(s *livingSite) {
			s.Handle("a.test/a", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				w.Header().Set("X-Robots-Tag", "noindex")
				s.ServeHTTP(w, r)
			}))
		}, "/= /a= /b=" + rest, "https://a.test/a"},
	} {
		t.Run(name, func(t *testing.T) {
			inLivingSite(t, func(s *livingSite) {
				s.visit()
				c.edit(s)
				r, asked := s.visit()
				s.want("asked", asked, c.asked)
				s.want("gone", strings.Join(r.Gone, " "), c.gone)
				s.want("unchanged", fmt.Sprint(r.Unchanged), "false")
				s.wantAsFirstVisit(r)
				r, _ = s.visit()
				s.want("unchanged after that", fmt.Sprint(r.Unchanged), "true")
				s.wantAsFirstVisit(r)
			})
		})
	}
}

func TestValidatorsExpire(t *testing.T) {
	for name, c := range map[string]struct {
		wait   time.Duration
		visits int
	}{"by visits": {0, 5}, "by time": {100 * 24 * time.Hour, 1}} {
		t.Run(name, func(t *testing.T) {
			inLivingSite(t, func(s *livingSite) {
				s.validate = func(reply, request http.Header, _ string) bool { // a cache that is stuck
					reply.Set("ETag", `"1"`)
					return request.Get("If-None-Match") != ""
				}
				r, _ := s.visit()
				s.pages["/"] = "<title>New</title>" + s.pages["/"]
				time.Sleep(c.wait)
				visits := 0
				for ; r.Records[0].Title != "New" && visits < 20; visits++ {
					r, _ = s.visit()
				}
				s.want("visits", fmt.Sprint(visits), fmt.Sprint(c.visits))
			})
		})
	}
}

func TestRememberedPageExpires(t *testing.T) {
	inLivingSite(t, func(s *livingSite) {
		s.pages["/j"] += fmt.Sprintf(`<meta name=robots content="unavailable_after: %s">`, time.Now().Add(36*time.Hour).Format(time.RFC3339))
		first, _ := s.visit()
		r, asked := s.visit()
		s.want("records, asked, gone", fmt.Sprint(len(first.Records), len(r.Records), " ", asked, r.Gone), "11 10 /= /j /a= /b= /c= /d= /e= /f= /g= /h= /i=[https://a.test/j]")
	})
}

func TestFailedRevisitKeepsTheMemoryAndAsksForNoRememberedPage(t *testing.T) {
	for name, home := range map[string]http.Handler{"down": reply(503, ""), "maintenance": html("<title>Down for maintenance</title>")} {
		t.Run(name, func(t *testing.T) {
			inLivingSite(t, func(s *livingSite) {
				first, _ := s.visit()
				s.Handle("a.test/", home)
				r, asked := s.visit()
				s.want("result", fmt.Sprint(r.Outcome, r.Replace, r.Records, r.Gone, r.Unchanged, " ", asked), "unavailablefalse [] [] false ")
				s.Handle("a.test/", s)
				r, asked = s.visit()
				s.want("asked next", asked, "/= /a= /b=")
				s.want("what is held", held(r), held(first))
			})
		})
	}
}

func TestP5MemoryIsNoWayRoundAWalledHomePage(t *testing.T) {
	inLivingSite(t, func(s *livingSite) {
		s.visit()
		s.Handle("a.test/", reply(401, ""))
		r, asked := s.visit()
		s.want("result", summary(r)+asked, "walled gone:/")
	})
}

func TestSuddenLossOfMostPagesIsBelievedTheSecondTime(t *testing.T) {
	const notice = "<title>Moment</title><h1>Words that no table knows</h1>"
	for name, c := range map[string]struct {
		answer    http.Handler
		homeStays bool
	}{
		"a notice":                     {html(notice), false},
		"404":                          {http.NotFoundHandler(), false},
		"a detour to a notice":         {found("/wait"), false},
		"a detour to a noindex notice": {found("/unlisted"), false},
		"a detour to a status page":    {found("//status.a.test/"), false},
		"inner pages are blank":        {html(""), true},
		"inner pages are missing":      {http.NotFoundHandler(), true},
		"inner pages lead home":        {found("/"), true},
		"inner pages lead away":        {found("//status.test/"), true},
		"inner pages give odd errors":  {reply(421, ""), true},
	} {
		t.Run(name, func(t *testing.T) {
			inLivingSite(t, func(s *livingSite) {
				s.visit()
				s.Handle("a.test/*", c.answer)
				s.Handle("a.test/wait", html(notice))
				s.Handle("a.test/unlisted", html("<meta name=robots content=noindex>"+notice))
				s.Handle("status.a.test/*", page("/history"))
				if c.homeStays {
					s.Handle("a.test/", s)
				}
				dropsAPage := func(r *crawler.Result) bool { return r.Replace || slices.Contains(r.Gone, "https://a.test/j") }
				first, _ := s.visit()
				second, _ := s.visit()
				s.want("the first visit drops it, and the second", fmt.Sprint(dropsAPage(first), dropsAPage(second)), "false true")
			})
		})
	}
}

func TestWhatTheOwnerBarsLeavesAtOnceHoweverMuchItIs(t *testing.T) {
	for name, bar := range map[string]func(*livingSite){
		"robots.txt": func(s *livingSite) { s.Handle("a.test/robots.txt", rules("Disallow: /\nAllow: /$")) },
		"noindex":    func(s *livingSite) { s.Handle("a.test/*", html("<title>Page</title>", "X-Robots-Tag: noindex")) },
		"301":        func(s *livingSite) { s.Handle("a.test/*", moved("/")) },
	} {
		t.Run(name, func(t *testing.T) {
			inLivingSite(t, func(s *livingSite) {
				s.visit()
				s.Handle("a.test/", s)
				bar(s)
				r, _ := s.visit()
				s.want("records, gone", fmt.Sprint(len(r.Records), len(r.Gone)), "1 10")
			})
		})
	}
}

func TestSubdomainSeedDropsItsOwnOldPagesByName(t *testing.T) {
	inLivingSite(t, func(s *livingSite) {
		s.Handle("club.a.test/*", s)
		s.seed.URL = "https://club.a.test/"
		s.visit()
		s.Handle("club.a.test/robots.txt", rules("Disallow: /"))
		r, _ := s.visit()
		s.want("outcome, replace, gone, remembered", fmt.Sprint(r.Outcome, " ", r.Replace, len(r.Gone), " ", told(r.Memory, "club.a.test/a")), "forbidden false 11 robots 2 Disallow: /")
	})
}

func TestUnusableMemoryMeansAWholeVisit(t *testing.T) {
	inLivingSite(t, func(s *livingSite) {
		s.Handle("b.test/*", s)
		s.seed.URL = "b.test"
		other, _ := s.visit()
		s.seed = crawler.Seed{URL: "a.test"}
		first, _ := s.visit()
		good := first.Memory
		for name, memory := range map[string]crawler.Memory{
			"cut": good[:len(good)-9], "altered": good[:40] + "AAAA" + good[44:], "a later version": "3" + good[1:], "another site's": other.Memory, "noise": "\x00\xff",
		} {
			s.seed.Memory = memory
			r, asked := s.visit()
			s.want(name, fmt.Sprint(asked, r.Replace), everyPage+"true")
		}
	})
}

func TestP7OptOutErasesTheMemory(t *testing.T) {
	inLivingSite(t, func(s *livingSite) {
		optOutAt(36*time.Hour, "a.example")(s.world)
		s.crawler = s.newCrawler()
		s.visit()
		r, _ := s.visit()
		s.cfg.OptOut = nil
		s.crawler = s.newCrawler() // a link that was only filtered would come back now
		again, _ := s.visit()
		if strings.Contains(held(r)+held(again), "a.example") || !strings.Contains(held(again), "b.example") {
			s.Errorf("held:\n%s", held(again))
		}
		optOutAt(0, "a.test")(s.world)
		s.crawler = s.newCrawler()
		r, _ = s.visit()
		s.want("result and memory", summary(r)+string(r.Memory), "opted-out purge:a.test")
	})
}

func TestPagesOfAnEmptiedSiteGoAlsoWhenTheVisitIsWhole(t *testing.T) {
	inLivingSite(t, func(s *livingSite) {
		s.visit()
		clear(s.pages)
		time.Sleep(100 * 24 * time.Hour)
		doubted, _ := s.visit()
		r, _ := s.visit()
		s.want("gone at first, then gone and remembered", fmt.Sprint(len(doubted.Gone), len(r.Gone), " ", told(r.Memory, "/"), " ", told(r.Memory, "/a")), "0 11 gone gone")
	})
}

// TestSinkCatchesUpWithRandomEdits applies each result as a sink must. No page
// that is still there may ever be missing, and within seven visits of the last
// edit the sink must hold what a first visit would find.
func TestSinkCatchesUpWithRandomEdits(t *testing.T) {
	skipIfShort(t)
	for seed := range uint64(10) {
		inLivingSite(t, func(s *livingSite) {
			rnd, stored := rand.New(rand.NewPCG(seed, 0)), map[string]crawler.Record{}
			var last *crawler.Result
			for visit := range 16 {
				if path := "/" + string(rune('a'+rnd.IntN(10))); visit > 0 && visit < 8 {
					s.edit(rnd, path, fmt.Sprint("/new", visit))
				}
				last, _ = s.visit()
				before := maps.Clone(stored)
				maps.DeleteFunc(stored, func(url string, _ crawler.Record) bool { return last.Replace || slices.Contains(last.Gone, url) })
				for _, record := range last.Records {
					stored[record.URL] = record
				}
				for url := range before {
					if _, isKept := stored[url]; !isKept && s.pages[short(url)] != "" && !strings.Contains(url, "new") {
						s.Errorf("seed %d: visit %d lost %s", seed, visit+1, url)
					}
				}
			}
			s.wantAsFirstVisit(&crawler.Result{Records: slices.Collect(maps.Values(stored)), Links: last.Links})
		})
	}
}

func (s *livingSite) edit(rnd *rand.Rand, path, newPath string) {
	switch kind := rnd.IntN(5); {
	case s.pages[path] == "":
		s.pages[path] = "<title>Back at " + path + "</title>"
	case kind == 0:
		delete(s.pages, path)
	case kind == 1:
		s.pages[path] += "<h2>" + newPath + "</h2>"
	case kind == 2:
		s.pages[path] += "<a href=/a>Text " + newPath + "</a><a href=//more.example" + newPath + ">More</a>"
	default:
		from := []string{"/", path}[kind-3]
		s.pages[from], s.pages[newPath] = s.pages[from]+"<a href="+newPath+">New</a>", "<title>"+newPath+"</title>"
	}
}

func TestChoosingAnewReadsTheHubsWhole(t *testing.T) {
	inLivingSite(t, func(s *livingSite) {
		s.pages["/a"], s.pages["/a/deep"] = s.pages["/a"]+"<a href=/a/deep>Deep</a>", "<title>Deep</title>"
		s.visit()
		s.pages["/"] += "<a href=/b>Another text</a>"
		r, asked := s.visit()
		s.want("asked", asked, "/ /a /b= /c= /d= /e= /f= /g= /h= /i= /j= /a/deep=")
		s.wantAsFirstVisit(r)
	})
}

func TestLinkTextThatCameThroughARedirectIsKept(t *testing.T) {
	inLivingSite(t, func(s *livingSite) {
		s.validate = func(_, _ http.Header, _ string) bool { return false }
		s.pages["/"] += "<a href=/old>Price list</a>"
		s.Handle("a.test/old", moved("/j"))
		first, _ := s.visit()
		r, _ := s.visit()
		s.want("what is held", held(r), held(first))
		s.want("the text is there", fmt.Sprint(strings.Contains(held(r), "Price list")), "true")
	})
}

func TestCountersAndTokensInLinksAreNoChange(t *testing.T) {
	inLivingSite(t, func(s *livingSite) {
		home := s.pages["/"]
		s.pages["/"] = home + "<a href=/a>Comments (1)</a><a href=/cart/add/a1>Buy</a>"
		s.visit()
		s.pages["/"] = home + "<a href=/a>Comments (12)</a><a href=/cart/add/b2>Buy</a>"
		_, asked := s.visit()
		s.want("asked", asked, "/ /a= /b=")
	})
}

func TestSubdomainSeedLeavesTheRememberedPagesOfOtherHosts(t *testing.T) {
	inLivingSite(t, func(s *livingSite) {
		s.Handle("club.a.test/*", page("/1", "/2", "/3"))
		s.visit()
		s.seed.URL = "club.a.test"
		r, _ := s.visit()
		s.want("replace, gone, records", fmt.Sprint(r.Replace, r.Gone, len(r.Records)), "false [] 15")
	})
}

func TestRevisitDoesNotAskForWhatRankSkips(t *testing.T) {
	inLivingSite(t, func(s *livingSite) {
		s.visit()
		s.cfg.Rank = func(c crawler.Candidate) (int, bool) { return c.Rank, c.URL != "https://a.test/a" }
		s.crawler = s.newCrawler()
		_, asked := s.visit()
		s.want("asked", asked, "/= /b= /c=")
	})
}

func TestCancelledRevisitObeysTheRulesThatItHasRead(t *testing.T) {
	inLivingSite(t, func(s *livingSite) {
		s.visit()
		s.Handle("a.test/robots.txt", rules("Disallow: /j"))
		time.Sleep(time.Hour)
		ctx, cancel := context.WithTimeout(s.Context(), 1500*time.Millisecond)
		defer cancel()
		r, _ := s.crawler.Visit(ctx, s.seed)
		s.want("outcome, records, gone", fmt.Sprint(r.Outcome, " ", len(r.Records), r.Gone), "canceled 10 [https://a.test/j]")
	})
}

func TestNoMemory(t *testing.T) {
	inLivingSite(t, func(s *livingSite) {
		first, _ := s.visit()
		s.cfg.NoMemory, s.seed.Memory = true, ""
		s.crawler = s.newCrawler()
		r, _ := s.visit()
		s.want("what is held, and the memory", held(r)+string(r.Memory), held(first))
	})
}

func TestCanonicalOnAnotherSiteIsReportedAndRemembered(t *testing.T) {
	inLivingSite(t, func(s *livingSite) {
		s.pages["/i"] += `<link rel=canonical href="https://www.a.test/i">`
		s.pages["/j"] += `<link rel=canonical href="https://b.test/j?utm_source=a">`
		first, _ := s.visit()
		sample, _ := s.visit()
		optOutAt(0, "b.test")(s.world)
		s.crawler = s.newCrawler()
		last, _ := s.visit()
		const named = "map[https://a.test/j:https://b.test/j]"
		s.want("at first, remembered, opted out", fmt.Sprint(first.Originals, sample.Originals, last.Originals), named+" "+named+" map[]")
	})
}

func TestAnotherUseMeansAWholeVisit(t *testing.T) {
	inLivingSite(t, func(s *livingSite) {
		s.cfg.Bot = verify.Bot{Token: "MyBot", UserAgents: []string{"MyBot/1.0"}}
		s.crawler = s.newCrawler()
		s.visit()
		s.cfg.Use = "ai-input"
		s.crawler = s.newCrawler()
		_, asked := s.visit()
		s.want("asked", asked, everyPage)
	})
}
