//go:build unix

// Package pgtest gives tests a real PostgreSQL. The tests of examples/fleet and
// of the library both use it, so it can be internal to neither. A test that
// asks for one is skipped under -short.
package pgtest

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"
)

var shared struct {
	sync.Mutex
	server *Server
}

// Main runs a package's tests and stops the server that they shared.
func Main(m *testing.M) int {
	defer func() {
		if shared.server != nil {
			shared.server.stop()
		}
	}()
	return m.Run()
}

// Database returns the URL of a new, empty database: on the server at
// $DATABASE_URL, or else on one that the package's tests share.
func Database(tb testing.TB) string {
	tb.Helper()
	skipIfShort(tb)
	admin := os.Getenv("DATABASE_URL")
	outlivesTests := admin != ""
	if !outlivesTests {
		admin = sharedServer(tb).URL
	}
	u, err := url.Parse(admin)
	if err != nil {
		tb.Fatal("DATABASE_URL is not a URL")
	}
	name := "lohibot_test_" + strings.ToLower(rand.Text())
	Exec(tb, admin, "CREATE DATABASE "+name)
	if outlivesTests {
		tb.Cleanup(func() { Exec(tb, admin, "DROP DATABASE "+name+" WITH (FORCE)") })
	}
	u.Path = "/" + name
	return u.String()
}

// WithSetting returns a database's URL with one more "name=value".
func WithSetting(url, setting string) string {
	if strings.Contains(url, "?") {
		return url + "&" + setting
	}
	return url + "?" + setting
}

func sharedServer(tb testing.TB) *Server {
	tb.Helper()
	shared.Lock()
	defer shared.Unlock()
	if shared.server == nil {
		shared.server = start(tb, "-c fsync=off")
	}
	return shared.server
}

// Exec runs a script on a connection of its own.
func Exec(tb testing.TB, url, script string) {
	tb.Helper()
	with(tb, url, func(ctx context.Context, conn *pgx.Conn) error {
		_, err := conn.Exec(ctx, script)
		return err
	})
}

// Query returns the one value that a query selects.
func Query[T any](tb testing.TB, url, query string) (value T) {
	tb.Helper()
	with(tb, url, func(ctx context.Context, conn *pgx.Conn) error { return conn.QueryRow(ctx, query).Scan(&value) })
	return value
}

func with(tb testing.TB, url string, use func(context.Context, *pgx.Conn) error) {
	tb.Helper()
	ctx := context.Background() // the test's has ended by the time of a cleanup
	conn, err := pgx.Connect(ctx, url)
	if err != nil {
		tb.Fatal(err)
	}
	defer conn.Close(ctx)
	if err := use(ctx, conn); err != nil {
		tb.Fatal(err)
	}
}

// A Server is a PostgreSQL in a temporary folder. It listens on a Unix socket
// there, as another test could take a TCP port while the server is not running.
type Server struct {
	URL string

	bin, dir, options string
	owner             *syscall.Credential
}

// Start gives one test a server of its own, with options for postgres.
func Start(tb testing.TB, options string) *Server {
	tb.Helper()
	skipIfShort(tb)
	s := start(tb, options)
	tb.Cleanup(s.stop)
	return s
}

func skipIfShort(tb testing.TB) {
	tb.Helper()
	if testing.Short() {
		tb.Skip("PostgreSQL takes seconds to start")
	}
}

func start(tb testing.TB, options string) *Server {
	tb.Helper()
	must := func(err error) {
		tb.Helper()
		if err != nil {
			tb.Fatal(err)
		}
	}
	s := &Server{bin: binaries(tb)}
	var err error
	s.dir, err = os.MkdirTemp("", "lohibot-pg") //nolint:usetesting // tb.TempDir is closed to other users, and ends with one test
	must(err)
	if os.Geteuid() == 0 { // PostgreSQL refuses to run as root
		nobody, err := user.Lookup("nobody")
		must(err)
		uid, _ := strconv.Atoi(nobody.Uid)
		gid, _ := strconv.Atoi(nobody.Gid)
		s.owner = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
		must(os.Chown(s.dir, uid, gid))
	}
	s.URL = "postgres://postgres@/postgres?host=" + url.QueryEscape(s.dir)
	s.options = fmt.Sprintf("-h '' -k '%s' -c max_connections=200 %s", s.dir, options)
	must(s.run("initdb", "-D", "data", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--locale=C", "--no-sync"))
	s.Up(tb)
	return s
}

func binaries(tb testing.TB) string {
	tb.Helper()
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb") // Debian keeps them off PATH
	if path, err := exec.LookPath("initdb"); err == nil {
		found = []string{path}
	}
	if len(found) == 0 && os.Getenv("CI") == "true" {
		tb.Fatal("PostgreSQL is not installed")
	} else if len(found) == 0 {
		tb.Skip("install PostgreSQL to run this test")
	}
	return filepath.Dir(slices.Max(found))
}

// Up starts the server again after Crash.
func (s *Server) Up(tb testing.TB) {
	tb.Helper()
	if err := s.run("pg_ctl", "start", "-w", "-D", "data", "-l", "log", "-o", s.options); err != nil {
		tb.Fatal(err)
	}
}

// Crash stops the server without a checkpoint or a goodbye to its clients.
func (s *Server) Crash(tb testing.TB) {
	tb.Helper()
	if err := s.halt(); err != nil {
		tb.Fatal(err)
	}
}

func (s *Server) halt() error { return s.run("pg_ctl", "stop", "-w", "-D", "data", "-m", "immediate") }

func (s *Server) stop() {
	_ = s.halt() // it may be down already
	os.RemoveAll(s.dir)
}

func (s *Server) run(program string, args ...string) error {
	cmd := exec.Command(filepath.Join(s.bin, program), args...)
	cmd.Dir, cmd.SysProcAttr = s.dir, &syscall.SysProcAttr{Credential: s.owner}
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", program, err, output)
	}
	return nil
}
