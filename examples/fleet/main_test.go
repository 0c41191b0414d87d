//go:build unix

package main

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/lohisoft/lohibot/crawler/crawlertest"
	"github.com/lohisoft/lohibot/examples/pgtest"
)

// TestMain turns the test binary into the command, on a fake web, for the tests that need processes.
func TestMain(m *testing.M) {
	if locator := os.Getenv("FLEET_TEST_WEB"); locator != "" {
		network, err := crawlertest.Attach(locator)
		if err != nil {
			panic(err)
		}
		os.Exit((&app{url: os.Getenv("DATABASE_URL"), network: network, stdout: os.Stdout, stderr: os.Stderr}).main(os.Args[1:]))
	}
	os.Exit(pgtest.Main(m))
}

// A deployment is a database and a web for the command.
type deployment struct {
	testing.TB
	url string
	web *crawlertest.Web
}

func deploy(tb testing.TB, url string) *deployment {
	d := &deployment{tb, url, crawlertest.NewWeb()}
	tb.Cleanup(d.web.Close)
	return d
}

// do runs a command and returns all that it printed, with white space collapsed.
func (d *deployment) do(wantCode int, args string, wants ...string) string {
	d.Helper()
	var out strings.Builder
	code := (&app{url: d.url, network: d.web.Network(), stdout: &out, stderr: &out}).main(strings.Fields(args))
	got := strings.Join(strings.Fields(out.String()), " ")
	if code != wantCode {
		d.Fatalf("fleet %.80s: exit %d, want %d: %s", args, code, wantCode, got)
	}
	for _, want := range wants {
		if !strings.Contains(got, want) {
			d.Errorf("fleet %.80s: %q is not in: %s", args, want, got)
		}
	}
	return got
}

type process struct {
	*exec.Cmd
	log string // its file
}

func (d *deployment) startWorker(args string) process {
	d.Helper()
	return d.start("work " + args)
}

func (d *deployment) start(args string) process {
	d.Helper()
	log, err := os.Create(filepath.Join(d.TempDir(), "log"))
	if err != nil {
		d.Fatal(err)
	}
	defer log.Close()
	cmd := exec.Command(os.Args[0], strings.Fields(args)...)
	cmd.Env, cmd.Stderr = append(os.Environ(), "FLEET_TEST_WEB="+d.web.Locator(), "DATABASE_URL="+d.url), log
	if err := cmd.Start(); err != nil {
		d.Fatal(err)
	}
	p := process{cmd, log.Name()}
	d.Cleanup(p.kill)
	return p
}

func (p process) kill() {
	_ = p.Process.Kill() // it may have ended
	_ = p.Wait()
}

func (p process) logged() string {
	text, _ := os.ReadFile(p.log) // empty fails the caller's check
	return string(text)
}

func (d *deployment) until(what string, holds func() bool) {
	d.Helper()
	for limit := time.Now().Add(5 * time.Minute); !holds(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(limit) {
			d.Fatalf("waited in vain for %s: %s", what, d.do(0, "status"))
		}
	}
}

func (d *deployment) count(from string) int {
	return pgtest.Query[int](d, d.url, "SELECT count(*) FROM "+from)
}

func (d *deployment) addSites(n int) {
	var seeds strings.Builder
	for i := range n {
		fmt.Fprintf(&seeds, "s%d.test\n", i)
	}
	file := filepath.Join(d.TempDir(), "seeds")
	if err := os.WriteFile(file, []byte(seeds.String()), 0o600); err != nil {
		d.Fatal(err)
	}
	d.do(0, "add -seeds "+file, fmt.Sprint(n, " added"))
}

func get(t *testing.T, url string) string {
	t.Helper()
	resp, err := http.Get(url)
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	body, _ := io.ReadAll(resp.Body) // a short one fails the caller's check
	return resp.Status + " " + string(body)
}

func TestCommands(t *testing.T) {
	d := deploy(t, pgtest.Database(t))
	d.web.Handle("*/*", crawlertest.Page("/a"))
	deploy(t, "").do(2, "status", "DATABASE_URL")
	for _, wrong := range []string{"", "dance", "site", "site a.test b.test", "add", "work -lease 1ms", "status -x", "import", "import a b", "import -interval -1h a", "remove", "work -discover sk", "work -discover s/k -max-sites 5"} {
		d.do(2, wrong)
	}
	d.do(1, "add a.test", "run migrate")
	d.do(1, "work", "run migrate")
	d.do(0, "migrate")
	d.do(0, "add a.test b.test www.a.test ftp://x", "2 added, 1 already listed, 1 bad", `bad seed "ftp://x"`)

	pgtest.Exec(t, d.url, `UPDATE lohibot.sites SET due_at = now() - interval '1000 hours' WHERE site = 'b.test'`)
	d.do(0, "status -json", `{"sites":2,"visiting":0,"due":2,"waiting":0,"oldest_due_seconds":3600`, `"outcomes":{},"unvisited":2,"candidates":0,"opted_out":0,"undelivered":0}`)
	d.do(0, "status", "longest wait for a worker 1000h")

	worker := d.startWorker("-delay 1ms -name crawler1 -metrics 127.0.0.1:0")
	d.until("the records", func() bool { return d.count("pages.records") == 4 && d.count("lohibot.outbox") == 0 })
	d.do(0, "status", "sites 2", "waiting 2", "last visit completed 2")
	address := regexp.MustCompile(`http://[\d.:]+`).FindString(worker.logged())
	d.do(0, "status -json", `"oldest_due_seconds":0,"outcomes":{"completed":2}`)
	var served string
	d.until("the list to be counted", func() bool {
		served = get(t, address+"/healthz") + get(t, address+"/metrics")
		return strings.Contains(served, "\nlohibot_sites 2\n")
	})
	for _, want := range []string{
		"200 OK ok\n", "\nlohibot_requests_total{status=\"2xx\"} 6\n", "\nlohibot_records_total 4\n", "\nlohibot_sites_due 0\n",
		"\nlohibot_oldest_due_seconds 0\n", "\nlohibot_undelivered_results 0\n", "\nlohibot_site_outcomes{outcome=\"completed\"} 2\n",
	} {
		if !strings.Contains(served, want) {
			t.Errorf("%q is not in:\n%s", want, served)
		}
	}

	d.do(1, "opt-out nonsense WWW.A.TEST", `"nonsense"`, "a.test is excluded")
	d.until("the purge", func() bool { return d.count("pages.records") == 2 })
	d.do(0, "site a.test", "opted out a.test", "crawler1 3 2 completed")
	d.do(0, "opt-in a.test", "may be crawled again")
	d.do(0, "clear-wait b.test", "has no wait")
	d.do(1, "make-due b.test unknown.test", "b.test is due", "unknown.test is not on the list")
	d.until("a second visit", func() bool { return d.count("lohibot.visits WHERE site = 'b.test' AND outcome <> ''") == 2 })
	d.do(0, "remove b.test", "off the list")
	d.until("its records to go", func() bool { return d.count("pages.records") == 0 })
	d.do(0, "site unknown.test", "not on the list")
	if err := worker.Process.Signal(os.Interrupt); err != nil || worker.Wait() != nil {
		t.Errorf("the worker ended with %v:\n%s", worker.ProcessState, worker.logged())
	}
}

func TestSecondInterruptLeavesAtOnce(t *testing.T) {
	d := deploy(t, pgtest.Database(t))
	d.web.Handle("a.test/robots.txt", http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }))
	d.do(0, "migrate")
	d.do(0, "add a.test")
	worker := d.startWorker("-grace 1h -timeout 1h")
	d.until("a request", func() bool { return len(d.web.Requests()) > 0 })
	_ = worker.Process.Signal(os.Interrupt)
	d.until("an answer", func() bool { return strings.Contains(worker.logged(), "interrupt again") })
	_ = worker.Process.Signal(os.Interrupt)
	_ = worker.Wait()
	if worker.ProcessState.ExitCode() != 1 {
		t.Errorf("the worker ended with %v", worker.ProcessState)
	}
}
