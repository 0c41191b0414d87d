package crawler_test

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/crawlertest"
)

var orchards = flag.Int("orchards", 20, "how many random sites TestEveryStoredPageHasADate plays")

const week = 7 * 24 * time.Hour

var fruits = strings.Fields("apples pears plums cherries figs grapes melons peaches apricots quinces limes dates")

// An orchard is a site that is played over many weeks, and the sink that it is crawled into.
type orchard struct {
	*world
	seed crawler.Seed

	mu       sync.Mutex
	week     int
	origin   string                  // the others redirect there
	titles   map[string]string       // by path; the home page links to them all
	answers  map[string]http.Handler // by path, in place of the page
	headers  map[string]string       // by path: an X-Robots-Tag, which a 304 leaves out
	first    []string                // links that stand before the others
	news     int                     // articles a week; the home page links to the latest
	padding  int                     // headings of each page
	robots   string
	stuck    bool         // any conditional request gets a 304
	down     http.Handler // answers everything
	limit    int          // requests of a visit, after which it asks for a wait
	stopAt   int          // the request at which the crawl is stopped
	stop     func()
	asked    []string        // by the last visit, but for robots.txt
	readFull map[string]bool // the URLs whose page the last visit was sent

	held map[string]crawler.Record
}

func inOrchard(t *testing.T, test func(*orchard)) {
	inWorld(t, nil, func(w *world) {
		o := &orchard{
			world: w, seed: crawler.Seed{URL: "a.test"}, origin: "https://a.test",
			titles: map[string]string{}, answers: map[string]http.Handler{}, headers: map[string]string{}, held: map[string]crawler.Record{},
		}
		for _, fruit := range fruits {
			o.titles["/"+fruit] = "All about " + fruit
		}
		w.Handle("a.test/*", o)
		w.Handle("www.a.test/*", o)
		w.Handle("shop.a.test/*", page())
		w.SetHost("shop.a.test", crawlertest.Host{BadCert: true})
		test(o)
	})
}

func (o *orchard) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	o.mu.Lock()
	defer o.mu.Unlock()
	path := r.URL.Path
	if path != "/robots.txt" {
		o.asked = append(o.asked, path)
	}
	body, exists := o.page(path)
	switch {
	case o.down != nil:
		o.down.ServeHTTP(w, r)
	case path == "/robots.txt":
		rules(o.robots).ServeHTTP(w, r)
	case len(o.asked) == o.stopAt:
		o.stop()
		<-r.Context().Done()
	case o.limit > 0 && len(o.asked) > o.limit:
		reply(429, "", "Retry-After: 3600").ServeHTTP(w, r)
	case "https://"+r.Host != o.origin:
		moved(o.origin+path).ServeHTTP(w, r)
	case o.answers[path] != nil:
		o.answers[path].ServeHTTP(w, r)
	case !exists:
		http.NotFound(w, r)
	case r.Header.Get("If-None-Match") == etagOf(body), o.stuck && r.Header.Get("If-None-Match") != "":
		w.WriteHeader(http.StatusNotModified)
	default:
		o.readFull[o.origin+path] = true
		html(body, "ETag: "+etagOf(body), "X-Robots-Tag: "+o.headers[path]).ServeHTTP(w, r)
	}
}

func (o *orchard) page(path string) (body string, exists bool) {
	title := o.titles[path]
	if path == "/" || strings.HasPrefix(path, "/story-") {
		title = "Orchard " + path
	}
	body = fmt.Sprintf("<title>%s</title><h1>%[1]s</h1>", title)
	noise := rand.New(rand.NewPCG(uint64(len(path)), uint64(path[len(path)-1])))
	for range o.padding {
		body += fmt.Sprintf("<h2>%s %x%x%x%x%x%x%x%x</h2>", path, noise.Uint64(), noise.Uint64(), noise.Uint64(), noise.Uint64(), noise.Uint64(), noise.Uint64(), noise.Uint64(), noise.Uint64())
	}
	if path != "/" {
		return body, title != ""
	}
	body += "<nav>"
	for _, to := range slices.Concat(o.first, slices.Sorted(maps.Keys(o.titles))) {
		body += fmt.Sprintf("<a href=%s>%s</a> ", to, strings.Trim(to, "/"))
	}
	body += "</nav>"
	for i := range o.news {
		name := fmt.Sprintf("story-%c%c", 'a'+o.week%26, 'a'+i)
		body += fmt.Sprintf("<a href=/%s>Read %[1]s</a>", name)
	}
	return body, true
}

// visit waits, visits the site and applies the result as a sink must.
func (o *orchard) visit(after time.Duration) *crawler.Result {
	o.Helper()
	time.Sleep(after)
	ctx, stop := context.WithCancel(o.Context())
	defer stop()
	o.mu.Lock()
	o.week += int(after / week)
	o.asked, o.readFull, o.stop = nil, map[string]bool{}, stop
	o.mu.Unlock()

	r, err := o.newCrawler().Visit(ctx, o.seed)
	if r == nil || r.Outcome == crawler.Panicked {
		o.Fatal(r, err)
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	o.seed.Memory, o.stopAt = r.Memory, 0
	maps.DeleteFunc(o.held, func(url string, _ crawler.Record) bool { return r.Replace || slices.Contains(r.Gone, url) })
	for _, record := range r.Records {
		o.held[record.URL] = record
	}
	return r
}

func (o *orchard) weeks(n int) {
	o.Helper()
	for range n {
		o.visit(week)
	}
}

// lacks returns the paths of the site's sound pages that the sink does not hold.
func (o *orchard) lacks() (paths []string) {
	for _, path := range slices.Sorted(maps.Keys(o.titles)) {
		if _, isHeld := o.held[o.origin+path]; !isHeld && o.answers[path] == nil && o.headers[path] == "" && !strings.Contains(o.robots, path) {
			paths = append(paths, path)
		}
	}
	return paths
}

func (o *orchard) linkFirst(answer http.Handler, paths ...string) {
	for _, path := range paths {
		o.first, o.answers[path] = append(o.first, path), answer
	}
}

var challenge = reply(403, "", "cf-mitigated: challenge")

// flaws are what a site may have wrong with it for good.
var flaws = map[string]func(*orchard){
	"a link that fails":      func(o *orchard) { o.linkFirst(reply(500, ""), "/contact") },
	"four links that fail":   func(o *orchard) { o.linkFirst(reply(500, ""), "/about", "/services", "/team", "/prices") },
	"three walls":            func(o *orchard) { o.linkFirst(reply(403, ""), "/members", "/staff", "/board") },
	"three sign-ins":         func(o *orchard) { o.linkFirst(found("/login?next=x"), "/orders", "/library", "/forum") },
	"a challenge":            func(o *orchard) { o.linkFirst(challenge, "/booking") },
	"a long wait":            func(o *orchard) { o.linkFirst(reply(503, "", "Retry-After: 3600"), "/gallery") },
	"a bad certificate":      func(o *orchard) { o.first = append(o.first, "https://shop.a.test/") },
	"a long Crawl-delay":     func(o *orchard) { o.robots += "Crawl-delay: 60\n" },
	"a limit of 8 requests":  func(o *orchard) { o.limit = 8 },
	"a cache that is stuck":  func(o *orchard) { o.stuck = true },
	"too much for a memory":  func(o *orchard) { o.padding = 150 },
	"new stories every week": func(o *orchard) { o.news = 15 },
}

// changes are what an owner may do to the page at path.
var changes = []func(o *orchard, path string){
	func(o *orchard, path string) { o.answers[path] = reply(410, "") },
	func(o *orchard, path string) { o.answers[path] = reply(500, "") },
	func(o *orchard, path string) { o.answers[path] = found("/") },
	func(o *orchard, path string) { o.headers[path] = "noindex" },
	func(o *orchard, path string) { o.robots += "Disallow: " + path + "\n" },
	func(o *orchard, path string) { o.titles[path] = fmt.Sprint(path, " in week ", o.week) },
	func(o *orchard, path string) { delete(o.titles, path) },
	func(o *orchard, _ string) { o.origin = "https://www.a.test" },
}

var downAnswers = []http.Handler{reply(503, ""), hangUp, html("<title>Down for maintenance</title>")}

// TestEveryStoredPageHasADate plays half a year of random flaws, changes,
// outages, stops and lost memories, and judges the sink from the server's side.
func TestEveryStoredPageHasADate(t *testing.T) {
	skipIfShort(t)
	for seed := range uint64(*orchards) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			inOrchard(t, func(o *orchard) { playHalfAYear(o, rand.New(rand.NewPCG(seed, 17))) })
		})
	}
}

func playHalfAYear(o *orchard, rnd *rand.Rand) {
	names := slices.Sorted(maps.Keys(flaws))
	rnd.Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })
	names = names[:3]
	answered, lostAt, lastRead := 0, -10, map[string]int{}
	for o.week < 26 && !o.Failed() {
		o.down = nil
		switch event := rnd.IntN(20); {
		case event < 4 && len(names) > 0:
			o.Log("flaw:", names[0])
			flaws[names[0]](o)
			names = names[1:]
		case event < 9:
			changes[rnd.IntN(len(changes))](o, "/"+fruits[rnd.IntN(len(fruits))])
		case event < 11:
			o.down = downAnswers[rnd.IntN(len(downAnswers))]
		case event < 13:
			o.stopAt = 3 + rnd.IntN(10)
		case event < 14 && answered >= lostAt+3:
			o.Log("the memory is lost")
			o.seed.Memory, lostAt = "", answered
		}

		before := maps.Clone(o.held)
		r := o.visit(week)
		o.Logf("week %d: %s, replace %t, holds %d; asked %s", o.week, r.Outcome, r.Replace, len(o.held), o.asked)
		if o.down != nil {
			o.want("pages after an outage", fmt.Sprint(slices.Sorted(maps.Keys(o.held))), fmt.Sprint(slices.Sorted(maps.Keys(before))))
			continue
		}
		answered++
		for url := range o.readFull {
			lastRead[url] = answered
		}
		isMadeGood := answered >= lostAt+3
		for url := range o.held {
			if isMadeGood && (answered-lastRead[url] >= 7 || lastRead[url] <= lostAt) {
				o.Errorf("%s is held, %d visits after it was read", url, answered-lastRead[url])
			}
		}
		if len(o.asked) > 20 || len(o.held) > 40 {
			o.Errorf("%d requests, %d pages held", len(o.asked), len(o.held))
		}
	}
}

// TestSoundPagesStayWhateverElseIsWrong starts each flaw at the first visit, at a
// sample, and at the whole visit that the pages' dates depend on.
func TestSoundPagesStayWhateverElseIsWrong(t *testing.T) {
	skipIfShort(t)
	for name, flaw := range flaws {
		for _, start := range []int{0, 3, 5} {
			t.Run(fmt.Sprint(name, " after ", start), func(t *testing.T) {
				inOrchard(t, func(o *orchard) {
					o.weeks(start)
					flaw(o)
					for visit := range 9 {
						o.visit(week)
						if lacks := o.lacks(); len(lacks) > 0 && (start > 0 || visit >= 2) {
							o.Fatalf("week %d lacks %s; it asked %s", o.week, lacks, o.asked)
						}
					}
				})
			})
		}
	}
}

func TestPagesStayBehindANewChallengeEachWeek(t *testing.T) {
	inOrchard(t, func(o *orchard) {
		o.weeks(1)
		for o.week < 15 {
			o.first = nil
			o.linkFirst(challenge, fmt.Sprintf("/contact-%c", 'a'+o.week))
			o.visit(week)
			o.want(fmt.Sprint("lacking in week ", o.week), fmt.Sprint(o.lacks()), "[]")
		}
	})
}

func TestNextVisitGoesOnAndAsksForWhatEndedTheLastOneLast(t *testing.T) {
	inOrchard(t, func(o *orchard) {
		o.titles = map[string]string{"/figs": "Figs", "/plums": "Plums"}
		o.first = []string{"/figs"}
		o.linkFirst(challenge, "/pears")
		o.weeks(1)
		o.want("first", fmt.Sprint(o.asked), "[/ /figs /pears]")
		o.weeks(1)
		o.want("second", fmt.Sprint(o.asked), "[/ /plums /sitemap.xml /pears]")
		o.weeks(1)
		r := o.visit(week)
		o.want("a sample", fmt.Sprint(o.asked, r.Outcome), "[/ /figs]completed")
	})
}

func TestStoppedVisitGoesOnWithWhatIsLeftOfItsBudget(t *testing.T) {
	web := routes{"/": page(numbered("/part%d/", 4)...), "/*": page()}
	for _, part := range numbered("/part%d/", 4) {
		web[part] = page(part+"a", part+"b", part+"c")
	}
	var unstopped string
	for stopAt := range 17 {
		inWorld(t, web, func(w *world) {
			ctx, stop := context.WithCancel(w.Context())
			defer stop()
			sent := 0
			w.cfg.Guard = func(_ context.Context, _ crawler.Request) error {
				if sent++; sent == stopAt+2 && stopAt > 0 {
					stop()
				}
				return nil
			}
			c := w.newCrawler()
			r, _ := c.Visit(ctx, crawler.Seed{URL: "a.test"})
			if stopAt == 0 {
				unstopped = held(r)
				return
			}
			r, _ = c.Visit(w.Context(), crawler.Seed{URL: "a.test", Spent: r.Spent, Memory: r.Memory})
			w.want(fmt.Sprint("after a stop at ", stopAt), fmt.Sprint(r.Replace, held(r)), fmt.Sprint(true, unstopped))
		})
	}
}

func TestRetriesOfOneOutageCountAsOneVisit(t *testing.T) {
	inOrchard(t, func(o *orchard) {
		o.weeks(5)
		for path := range o.titles {
			o.answers[path] = reply(503, "") // the home page comes from a cache
		}
		for after := week; o.seed.Spent < 20; after = time.Hour {
			o.seed.Spent += o.visit(after).Spent
		}
		o.want("pages", fmt.Sprint(len(o.held)), "13")
	})
}

func TestPagesBehindAHomePageThatStaysShutLeave(t *testing.T) {
	for name, home := range map[string]http.Handler{"a wall": reply(401, ""), "a challenge": challenge, "a detour to another site": found("//b.test/")} {
		t.Run(name, func(t *testing.T) {
			inOrchard(t, func(o *orchard) {
				o.weeks(1)
				o.answers["/"] = home
				o.weeks(6)
				o.want("lacking after six visits", fmt.Sprint(o.lacks()), "[]")
				o.weeks(1)
				o.want("pages after seven, and asked", fmt.Sprint(len(o.held), o.asked), "0 [/]")
			})
		})
	}
}

func TestLongOutageErasesNothing(t *testing.T) {
	skipIfShort(t)
	for _, outage := range downAnswers {
		inOrchard(t, func(o *orchard) {
			o.weeks(5)
			o.down = outage
			o.weeks(10)
			o.down, o.stopAt = nil, 2
			o.weeks(1)
			o.want("pages", fmt.Sprint(len(o.held)), "13")
		})
	}
}

// TestBadWeeksLoseNoSoundPage has the home page come from a cache while the rest of the site is broken.
func TestBadWeeksLoseNoSoundPage(t *testing.T) {
	skipIfShort(t)
	maintenance, notice := html("<title>Down for maintenance</title>"), html("<title>Moment</title><h1>Words that no table knows</h1>")
	for name, c := range map[string]struct {
		answer     http.Handler
		weeks      int
		spared     int // pages that go on working
		flaw       string
		loseMemory bool
	}{
		"two weeks of 500":                 {answer: reply(500, ""), weeks: 2},
		"two weeks of maintenance":         {answer: maintenance, weeks: 2},
		"404 beside a lasting challenge":   {answer: http.NotFoundHandler(), weeks: 1, flaw: "a challenge"},
		"404 beside lasting walls":         {answer: http.NotFoundHandler(), weeks: 1, flaw: "three walls"},
		"maintenance as the memory's lost": {answer: maintenance, weeks: 1, loseMemory: true},
		"a notice in place of some pages":  {answer: notice, weeks: 1, spared: 5},
	} {
		for start := 4; start < 7; start++ {
			t.Run(fmt.Sprint(name, " after ", start), func(t *testing.T) {
				inOrchard(t, func(o *orchard) {
					if c.flaw != "" {
						flaws[c.flaw](o)
					}
					o.weeks(start)
					sound := maps.Clone(o.answers)
					for _, path := range slices.Sorted(maps.Keys(o.titles))[c.spared:] {
						o.answers[path] = c.answer
					}
					if c.loseMemory {
						o.seed.Memory = ""
					}
					o.weeks(c.weeks)
					o.answers = sound
					for range 4 {
						if lacks := o.lacks(); len(lacks) > 0 {
							o.Fatalf("week %d lacks %s; it asked %s", o.week, lacks, o.asked)
						}
						o.weeks(1)
					}
				})
			})
		}
	}
}

func TestPagesComeBackAsSoonAsTheyAnswerAgain(t *testing.T) {
	inOrchard(t, func(o *orchard) {
		o.weeks(1)
		for path := range o.titles {
			o.answers[path] = reply(500, "")
		}
		o.weeks(8)
		o.want("pages while all but one fail", fmt.Sprint(len(o.held)), "1")
		clear(o.answers)
		o.weeks(1)
		o.want("lacking", fmt.Sprint(o.lacks()), "[]")
	})
}

func TestMoveToWWWBesideAFlawDoublesNoPage(t *testing.T) {
	inOrchard(t, func(o *orchard) {
		flaws["a link that fails"](o)
		o.weeks(1)
		o.origin = "https://www.a.test"
		o.weeks(1)
		o.want("pages, and lacking", fmt.Sprint(len(o.held), o.lacks()), "13 []")
	})
}

func TestUnavailableAfterThatMovesOnKeepsThePage(t *testing.T) {
	inLivingSite(t, func(s *livingSite) {
		s.Handle("a.test/j", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("X-Robots-Tag", "unavailable_after: "+time.Now().Add(36*time.Hour).Format(time.RFC3339))
			s.ServeHTTP(w, r)
		}))
		for range 8 {
			r, _ := s.visit()
			s.want("records, gone", fmt.Sprint(len(r.Records), r.Gone), "11 []")
		}
	})
}

func TestUnavailableAfterOfA304Counts(t *testing.T) {
	inLivingSite(t, func(s *livingSite) {
		s.visit()
		end := time.Now().Add(36 * time.Hour).Format(time.RFC3339)
		s.Handle("a.test/a", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("X-Robots-Tag", "unavailable_after: "+end)
			s.ServeHTTP(w, r)
		}))
		before, _ := s.visit()
		after, _ := s.visit()
		s.want("gone before and after", fmt.Sprint(before.Gone, after.Gone), "[] [https://a.test/a]")
	})
}

func TestSeedInAFolderOfAHostThatLeadsAway(t *testing.T) {
	const seed = "https://home.a.test/bob/"
	away := moved("https://b.test/")
	tell(t, []story{
		{
			name: "its pages are there", seed: seed,
			routes: routes{"home.a.test/": away, "home.a.test/*": page("/bob/cv"), "b.test/": page()},
			asked:  "home.a.test/R home.a.test/ home.a.test/bob/ home.a.test/bob/cv", result: "completed home.a.test/bob/ home.a.test/bob/cv gone:home.a.test/",
		},
		{
			name: "they have moved too", seed: seed,
			routes: routes{"home.a.test/": away, "home.a.test/bob/": moved("https://bob.test/"), "bob.test/": page()},
			asked:  "home.a.test/R home.a.test/ home.a.test/bob/ bob.test/R bob.test/",
			result: "moved gone:home.a.test/ gone:home.a.test/bob/ to:bob.test/ | completed replace bob.test/",
		},
	})
}
