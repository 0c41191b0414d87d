//go:build unix

package pgtest

import (
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Copy starts another server from a backup of the files of s. A replica goes on to follow s.
func (s *Server) Copy(tb testing.TB, isReplica bool) *Server {
	tb.Helper()
	c := *s
	dir, err := os.MkdirTemp("", "lohibot-pg") //nolint:usetesting // tb.TempDir is closed to other users
	if err != nil {
		tb.Fatal(err)
	}
	c.dir, c.options = dir, strings.Replace(s.options, s.dir, dir, 1)
	c.URL = strings.Replace(s.URL, url.QueryEscape(s.dir), url.QueryEscape(dir), 1)
	tb.Cleanup(c.stop)
	if s.owner != nil {
		err = os.Chown(dir, int(s.owner.Uid), int(s.owner.Gid))
	}
	args := []string{"-d", s.URL, "-D", "data", "--checkpoint=fast", "--no-sync"}
	if isReplica {
		args = append(args, "--write-recovery-conf")
	}
	if err == nil {
		err = c.runClient("pg_basebackup", args...)
	}
	if err != nil {
		tb.Fatal(err)
	}
	c.Up(tb)
	return &c
}

// runClient looks beside the real initdb, as only that may have a link on PATH.
func (s *Server) runClient(program string, args ...string) error {
	initdb, err := filepath.EvalSymlinks(filepath.Join(s.bin, "initdb"))
	if err != nil {
		return err
	}
	beside := *s
	beside.bin = filepath.Dir(initdb)
	return beside.run(program, args...)
}

// Dump returns what pg_dump writes for the database at s.URL, as a script for [Exec].
func (s *Server) Dump(tb testing.TB) string {
	tb.Helper()
	err := s.runClient("pg_dump", "-d", s.URL, "--inserts", "-f", "dump")
	if err != nil {
		tb.Fatal(err)
	}
	text, err := os.ReadFile(filepath.Join(s.dir, "dump"))
	if err != nil {
		tb.Fatal(err)
	}
	var script strings.Builder
	for line := range strings.Lines(string(text)) {
		if !strings.HasPrefix(line, `\`) { // for psql alone
			script.WriteString(line)
		}
	}
	return script.String()
}
