//go:build linux

package wholeway

import (
	"encoding/json"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// until's two minutes are only a guard against hanging.
func until(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for start := time.Now(); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Since(start) > 2*time.Minute {
			t.Fatal("waited in vain for", what)
		}
	}
}

// A machine has the two commands, built as a user would, and a folder to run them in.
type machine struct {
	t        *testing.T
	folder   string
	database string
}

func newMachine(t *testing.T, database string) machine {
	m := machine{t, t.TempDir(), database}
	if out, err := exec.CommandContext(t.Context(), "go", "build", "-buildvcs=false", "-o", m.folder, "../../search", "../../fleet").CombinedOutput(); err != nil {
		t.Fatalf("go build: %v\n%s", err, out)
	}
	return m
}

func (m machine) command(line string) *exec.Cmd {
	words := strings.Fields(line)
	cmd := exec.Command(filepath.Join(m.folder, words[0]), words[1:]...)
	cmd.Dir, cmd.Env = m.folder, append(os.Environ(), "DATABASE_URL="+m.database)
	return cmd
}

func (m machine) run(line string) {
	m.t.Helper()
	if out, err := m.command(line).CombinedOutput(); err != nil {
		m.t.Fatalf("%s: %v\n%s", line, err, out)
	}
}

// lock makes all who use a table wait until release is called.
func (m machine) lock(table string) (release func()) {
	m.t.Helper()
	conn, err := pgx.Connect(m.t.Context(), m.database)
	must(m.t, err)
	_, err = conn.Exec(m.t.Context(), "BEGIN; LOCK "+table)
	must(m.t, err)
	return func() { must(m.t, conn.Close(m.t.Context())) }
}

type process struct {
	t   *testing.T
	cmd *exec.Cmd
	log string // its file
}

func (m machine) start(line string) process {
	m.t.Helper()
	log, err := os.CreateTemp(m.folder, "log")
	must(m.t, err)
	defer log.Close()
	p := process{m.t, m.command(line), log.Name()}
	p.cmd.Stdout, p.cmd.Stderr = log, log
	must(m.t, p.cmd.Start())
	m.t.Cleanup(func() {
		if p.kill(); m.t.Failed() {
			m.t.Logf("%s\n%s", line, p.logged())
		}
	})
	return p
}

func (p process) kill() {
	_ = p.cmd.Process.Kill() // it may have ended
	_ = p.cmd.Wait()
}

func (p process) logged() string {
	text, err := os.ReadFile(p.log)
	must(p.t, err)
	return string(text)
}

// A search is a process that serves.
type search struct {
	process
	url string
}

func (m machine) startSearch(flags string) search {
	m.t.Helper()
	s := search{process: m.start("search -listen 127.0.0.1:0 " + flags)}
	until(m.t, "the search to serve", func() bool {
		s.url = strings.TrimPrefix(regexp.MustCompile(`Serving http://[\d.:]+`).FindString(s.logged()), "Serving ")
		return s.url != ""
	})
	return s
}

func (s search) get(path string) string {
	s.t.Helper()
	response, err := http.Get(s.url + path)
	must(s.t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	must(s.t, err)
	return string(body)
}

// finds reports whether a search for a site's word leads there.
func (s search) finds(site *site) bool {
	s.t.Helper()
	var answer struct{ Results []struct{ URL string } }
	must(s.t, json.Unmarshal([]byte(s.get("/api/search?q="+site.word)), &answer))
	return slices.ContainsFunc(answer.Results, func(hit struct{ URL string }) bool { return strings.HasPrefix(hit.URL, site.url) })
}
