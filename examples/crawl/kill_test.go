//go:build unix

package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/crawlertest"
)

// command runs the crawl as a process of its own, after a shell command.
func command(t testing.TB, web *crawlertest.Web, shell, args string) *exec.Cmd {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), "sh", "-c", shell+`; exec "$0" -delay 1ms `+args, self)
	cmd.Env = append(os.Environ(), "CRAWL_TEST_WEB="+web.Locator())
	return cmd
}

// manySites writes seeds for n sites, of which every tenth has moved.
func manySites(t *testing.T, web *crawlertest.Web, n int) {
	web.Handle("*/*", crawlertest.Page("/a", "/b", "/c"))
	var seeds strings.Builder
	for i := range n {
		fmt.Fprintf(&seeds, "s%d.test\n", i)
		if i%10 == 0 {
			web.Handle(fmt.Sprintf("s%d.test/", i), http.RedirectHandler(fmt.Sprintf("https://new%d.test/", i/20), http.StatusMovedPermanently))
		}
	}
	write(t, "seeds", seeds.String())
}

func wantSameAsOneCleanRun(t *testing.T, web *crawlertest.Web) {
	t.Helper()
	crawlWith(t, web, 0, resume+"-seeds seeds")
	crawlWith(t, web, 0, "-seeds seeds -out clean-o -report clean-r")
	// A site that was open at many kills has used up its budget, and rightly lacks pages.
	usedUp := map[string]bool{}
	for text := range strings.Lines(read(t, "r")) {
		var line reportLine
		if err := json.Unmarshal([]byte(text), &line); err != nil {
			t.Fatal(err)
		}
		usedUp[line.Site] = line.SpentBefore+line.Spent == 20
	}
	records := func(file string) []string {
		return slices.DeleteFunc(slices.Sorted(strings.Lines(read(t, file))), func(record string) bool {
			return usedUp[crawler.SiteOf(field(t, record, "url"))]
		})
	}
	if got, want := records("o"), records("clean-o"); !slices.Equal(got, want) || len(want) == 0 {
		t.Errorf("%d records, which differ from the %d of a clean run", len(got), len(want))
	}
	if got, want := field(t, read(t, "r"), "site"), field(t, read(t, "clean-r"), "site"); got != want {
		t.Errorf("reported %s\nwant %s", got, want)
	}
}

func TestTwentyKillsGiveTheRecordsOfOneCleanRun(t *testing.T) {
	skipIfShort(t)
	web := newWeb(t)
	manySites(t, web, 300)
	rnd := rand.New(rand.NewPCG(1, 2))
	for range 20 {
		before, finished := len(web.Requests()), ""
		if report, err := os.ReadFile("r"); err == nil {
			finished = string(report[:strings.LastIndexByte(string(report), '\n')+1])
		}
		cmd := command(t, web, ":", resume+"-seeds seeds -concurrency 8")
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		// Counting requests keeps the moment inside the crawl on any machine.
		for moment, limit := before+1+rnd.IntN(110), time.Now().Add(time.Minute); len(web.Requests()) < moment; time.Sleep(time.Millisecond) {
			if time.Now().After(limit) {
				t.Fatal("the crawl does not get on")
			}
		}
		if err := cmd.Process.Kill(); err != nil || cmd.Wait() == nil {
			t.Fatal("the crawl ended before the kill")
		}
		for host := range hostsAsked(web, before) {
			if strings.Contains(finished, `"site":"`+host+`"`) {
				t.Errorf("%s was finished, and is asked again", host)
			}
		}
	}
	wantSameAsOneCleanRun(t, web)
}

func TestFullDiskEndsWithExit1AndCanBeResumed(t *testing.T) {
	skipIfShort(t)
	web := newWeb(t)
	manySites(t, web, 60)
	cmd := command(t, web, "ulimit -f 8", resume+"-seeds seeds")
	output, _ := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != 1 || field(t, read(t, "o"), "url") == "" || field(t, read(t, "r"), "site") == "" {
		t.Fatalf("%v\n%s", cmd.ProcessState, output)
	}
	wantText(t, string(output), "file too large", "-resume")
	wantSameAsOneCleanRun(t, web)
}

func wantWithinBudget(t *testing.T, web *crawlertest.Web) {
	t.Helper()
	for host, n := range hostsAsked(web, 0) {
		if n > 20 {
			t.Errorf("%s got %d requests", host, n)
		}
	}
}

// largeSite has more pages than the budget, and records of over 1 KB.
func largeSite() http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, "<html><title>%s</title>%s", r.URL.Path, strings.Repeat("<h1>"+strings.Repeat("word ", 50)+"</h1>", 4))
		for i := range 40 {
			fmt.Fprintf(w, `<a href="/page-%c%c">A page</a>`, 'a'+i/26, 'a'+i%26)
		}
	})
}

func TestRestartsOnAFullDiskSendNothing(t *testing.T) {
	skipIfShort(t)
	web := newWeb(t)
	web.Handle("*/*", largeSite())
	const args = resume + "-concurrency 1 a.test b.test c.test"
	var afterFirst int
	for i := range 4 {
		cmd := command(t, web, "ulimit -f 8", args)
		output, _ := cmd.CombinedOutput() // the exit code is checked
		if cmd.ProcessState.ExitCode() != 1 {
			t.Fatalf("%v\n%s", cmd.ProcessState, output)
		}
		if i == 0 {
			afterFirst = len(web.Requests())
		}
	}
	if n := len(web.Requests()) - afterFirst; n > 0 {
		t.Errorf("the restarts sent %d requests", n)
	}

	_, summary := crawlWith(t, web, 0, args)
	wantText(t, summary, "2 completed, 1 canceled", "a.test: canceled")
	wantText(t, read(t, "r"), `"spent":0,"spent_before":20,`)
	report := read(t, "r")
	crawlWith(t, web, 0, args)
	wantWithinBudget(t, web)
	if _, err := os.Stat("r" + ledgerSuffix); err == nil || read(t, "r") != report || field(t, report, "site") != "a.test b.test c.test" {
		t.Errorf("the ledger is still there, or the report is wrong:\n%s", read(t, "r"))
	}
}

// killAt runs a crawl until the web has had n more requests, and reports
// whether it got that far. The last of them gets no answer.
func killAt(t *testing.T, web *crawlertest.Web, trap *trap, n int64, args string) (killed bool) {
	t.Helper()
	trap.left.Store(n)
	cmd := command(t, web, ":", args)
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	ended := make(chan error)
	go func() { ended <- cmd.Wait() }()
	select {
	case <-trap.sprung:
		_ = cmd.Process.Kill() // Wait tells
		return <-ended != nil
	case err := <-ended:
		if err != nil {
			t.Fatal(err)
		}
		return false
	}
}

// A trap holds the request at which a crawl is to be killed.
type trap struct {
	left   atomic.Int64
	sprung chan struct{}
}

func newTrap() *trap { return &trap{sprung: make(chan struct{})} }

func (t *trap) before(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if t.left.Add(-1) != 0 {
			next.ServeHTTP(w, r)
			return
		}
		t.sprung <- struct{}{}
		<-r.Context().Done()
	})
}

func TestRestartLoopEndsWithinTheBudget(t *testing.T) {
	skipIfShort(t)
	for name, c := range map[string]struct {
		route, to, seeds string
	}{
		"a seed":                          {"unused.test/", "/", "b.test"},
		"the target of a move":            {"a.test/", "https://b.test/", "a.test"},
		"the target of a later move":      {"a.test/", "https://b.test/", "-concurrency 1 a.test b.test"},
		"the target of a robots.txt move": {"a.test/robots.txt", "https://b.test/rules", "-concurrency 1 a.test b.test"},
	} {
		t.Run(name, func(t *testing.T) {
			web, trap := newWeb(t), newTrap()
			web.Handle("a.test/*", crawlertest.Page())
			web.Handle(c.route, http.RedirectHandler(c.to, http.StatusMovedPermanently))
			web.Handle("b.test/*", trap.before(largeSite()))
			web.Handle("b.test/rules", trap.before(crawlertest.Reply(http.StatusOK, "User-agent: *")))
			kills := 0
			for n := int64(1); killAt(t, web, trap, n, resume+c.seeds); n++ {
				kills++
			}
			if asked := hostsAsked(web, 0)["b.test"]; asked != 20 || kills < 4 {
				t.Errorf("b.test got %d requests, over %d kills", asked, kills)
			}
			wantText(t, field(t, read(t, "r"), "site"), "b.test")
		})
	}
}

func TestMoveIntoASiteWithADiscardedVisit(t *testing.T) {
	skipIfShort(t)
	web, trap := newWeb(t), newTrap()
	web.Handle("a.test/", http.RedirectHandler("https://b.test/", http.StatusMovedPermanently))
	web.Handle("b.test/*", trap.before(largeSite()))
	killAt(t, web, trap, 15, resume+"b.test")
	crawlWith(t, web, 0, resume+"a.test")
	if asked := hostsAsked(web, 0)["b.test"]; asked != 20 {
		t.Errorf("b.test got %d requests", asked)
	}
	wantText(t, read(t, "r"), `"spent":5,"spent_before":15,`)
}

func TestWaitSurvivesAKill(t *testing.T) {
	skipIfShort(t)
	web := newWeb(t)
	noAnswer := http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	web.Handle("a.test/", crawlertest.Once(crawlertest.Reply(http.StatusTooManyRequests, "", "Retry-After: 3"), noAnswer))
	web.Handle("b.test/", crawlertest.Page())
	cmd := command(t, web, ":", resume+"a.test")
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	for isNoted := false; !isNoted; time.Sleep(time.Millisecond) {
		tallies, _ := readTallies("r" + ledgerSuffix) // it may be half written
		requests := web.Requests()
		isNoted = len(tallies) > 0 && len(requests) > 1 && tallies[0].NotBefore.Sub(requests[1].Start) >= 3*time.Second
	}
	if err := cmd.Process.Kill(); err != nil || cmd.Wait() == nil {
		t.Fatal("the crawl ended before the kill")
	}

	web.Handle("a.test/", crawlertest.Page())
	crawlWith(t, web, 0, resume+"-concurrency 1 a.test b.test")
	requests := slices.DeleteFunc(web.Requests(), func(r crawlertest.Request) bool { return r.Host != "a.test" })
	if gap := requests[2].Start.Sub(requests[1].Start); gap < 3*time.Second || field(t, read(t, "o"), "url") != "https://a.test/ https://b.test/" {
		t.Errorf("asked again after %v, and stored:\n%s", gap, read(t, "o"))
	}
}

func TestFewFileDescriptorsSlowTheCrawlAndFailNoSite(t *testing.T) {
	skipIfShort(t)
	web := newWeb(t)
	manySites(t, web, 150)
	if output, err := command(t, web, "ulimit -n 64", resume+"-seeds seeds -concurrency 150").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	wantSameAsOneCleanRun(t, web)
}

func TestInterrupts(t *testing.T) {
	for _, c := range []struct {
		interrupts, code int
		stored           string
	}{
		{1, 0, "https://a.test/ https://a.test/slow"},
		{2, 1, ""},
	} {
		web := newWeb(t)
		arrived, release := make(chan struct{}), make(chan struct{})
		var released atomic.Bool
		web.Handle("*/*", crawlertest.Page("/slow"))
		web.Handle("a.test/slow", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if !released.Swap(true) {
				close(arrived)
				select {
				case <-release:
				case <-r.Context().Done():
				}
			}
			crawlertest.Page().ServeHTTP(w, r)
		}))
		write(t, "seeds", "a.test\nb.test\n")
		cmd := command(t, web, ":", resume+"-seeds seeds -concurrency 1")
		stderr, err := cmd.StderrPipe()
		if err != nil || cmd.Start() != nil {
			t.Fatal("cannot start the crawl")
		}
		<-arrived
		_, refusal := crawlWith(t, web, 1, resume+"-seeds seeds")
		wantText(t, refusal, "another crawl")

		_ = cmd.Process.Signal(os.Interrupt)
		answer, _ := bufio.NewReader(stderr).ReadString('\n')
		wantText(t, answer, "Letting the open visits finish")
		if c.interrupts == 2 {
			_ = cmd.Process.Signal(os.Interrupt)
		} else {
			close(release)
		}
		_ = cmd.Wait()
		if got := field(t, read(t, "o"), "url"); cmd.ProcessState.ExitCode() != c.code || got != c.stored || len(hostsAsked(web, 0)) != 1 {
			t.Errorf("%d interrupts: %v, stored %q, asked %v", c.interrupts, cmd.ProcessState, got, hostsAsked(web, 0))
		}
		wantSameAsOneCleanRun(t, web)
	}
}

func skipIfShort(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("takes seconds")
	}
}
