//go:build unix

package main

import (
	"bufio"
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
	if got, want := slices.Sorted(strings.Lines(read(t, "o"))), slices.Sorted(strings.Lines(read(t, "clean-o"))); !slices.Equal(got, want) || len(want) == 0 {
		t.Errorf("%d records, which differ from the %d of a clean run", len(got), len(want))
	}
	if got, want := field(t, read(t, "r"), "site"), field(t, read(t, "clean-r"), "site"); got != want {
		t.Errorf("reported %s\nwant %s", got, want)
	}
}

func TestTwentyKillsGiveTheRecordsOfOneCleanRun(t *testing.T) {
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

func TestFewFileDescriptorsSlowTheCrawlAndFailNoSite(t *testing.T) {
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
