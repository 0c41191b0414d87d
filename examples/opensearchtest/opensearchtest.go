//go:build unix

// Package opensearchtest gives tests a real OpenSearch. The tests of examples/search
// and of the library both use it, so it can be internal to neither.
package opensearchtest

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

var shared struct {
	once     sync.Once
	url, dir string
	input    io.Closer // of the node
	ended    chan struct{}
	err      error
}

// Main runs a package's tests and stops the node that they shared.
func Main(m interface{ Run() int }) int {
	defer func() {
		if shared.ended != nil {
			shared.input.Close()
			<-shared.ended
		}
		os.RemoveAll(shared.dir)
	}()
	return m.Run()
}

// Index returns the URL of an index that is not there yet, and is deleted after the test:
// in the cluster at $OPENSEARCH_URL, or else on a node of the opensearch on $PATH, which
// the package's tests share. With neither, and under -short, it skips the test.
func Index(tb testing.TB) string {
	tb.Helper()
	if testing.Short() {
		tb.Skip("OpenSearch takes many seconds to start")
	}
	root := strings.TrimRight(os.Getenv("OPENSEARCH_URL"), "/")
	if root == "" {
		program, err := exec.LookPath("opensearch")
		if err != nil {
			tb.Skip("set OPENSEARCH_URL, or put opensearch on PATH, to run this test")
		}
		if shared.once.Do(func() { shared.err = start(program) }); shared.err != nil {
			tb.Fatal("starting OpenSearch: ", shared.err)
		}
		root = shared.url
	}
	url := root + "/lohibot_test_" + strings.ToLower(rand.Text())
	tb.Cleanup(func() {
		if err := request(http.MethodDelete, url+"*"); err != nil {
			tb.Error(err)
		}
	})
	return url
}

func request(method, url string) error {
	req, err := http.NewRequest(method, url, nil)
	if err != nil {
		return errors.New("OPENSEARCH_URL is not a URL")
	}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return fmt.Errorf("%s %s: %s", method, req.URL.Path, resp.Status)
	}
	return nil
}

// start runs a small node on free ports of loopback.
func start(program string) (err error) {
	if program, err = filepath.EvalSymlinks(program); err != nil {
		return err
	}
	if shared.dir, err = os.MkdirTemp("", "lohibot-opensearch"); err != nil {
		return err
	}
	installed, home := filepath.Dir(filepath.Dir(program)), shared.dir
	owner, err := makeHome(installed, home)
	if err != nil {
		return err
	}
	// The shell kills the node when its input ends, so also after tests that have panicked or timed out.
	node := exec.Command("sh", "-c", `exec 3<&0; { read -r _ <&3; kill -9 0; } >/dev/null 2>&1 & exec "$@" </dev/null`, "sh",
		filepath.Join(home, "bin", "opensearch"), "-Ediscovery.type=single-node", "-Enetwork.host=127.0.0.1", "-Ehttp.port=0",
		"-Etransport.port=0", "-Enode.portsfile=true", "-Ecluster.routing.allocation.disk.threshold_enabled=false")
	node.Env = append(os.Environ(), "OPENSEARCH_JAVA_OPTS=-Xms512m -Xmx512m -XX:TieredStopAtLevel=1",
		"OPENSEARCH_PATH_CONF="+filepath.Join(home, "config"), "OPENSEARCH_TMPDIR="+filepath.Join(home, "tmp"))
	for _, java := range []string{"jdk", "../../lib/jvm"} { // in the makers' archive, and in a conda prefix
		if _, err := os.Stat(filepath.Join(installed, java)); err == nil {
			node.Env = append(node.Env, "OPENSEARCH_JAVA_HOME="+filepath.Join(installed, java))
		}
	}
	var output strings.Builder
	node.Dir, node.Stdout, node.Stderr, node.SysProcAttr = home, &output, &output, &syscall.SysProcAttr{Credential: owner, Setpgid: true}
	if shared.input, err = node.StdinPipe(); err != nil {
		return err
	}
	if err := node.Start(); err != nil {
		return err
	}
	shared.ended = make(chan struct{})
	go func() {
		_ = node.Wait() // its output says more
		close(shared.ended)
	}()
	for deadline := time.After(5 * time.Minute); ; {
		select {
		case <-shared.ended:
			return errors.New("it ended with:\n" + output.String())
		case <-deadline:
			return errors.New("it has not started in five minutes")
		case <-time.After(200 * time.Millisecond):
		}
		address, err := os.ReadFile(filepath.Join(home, "logs", "http.ports"))
		shared.url = "http://" + strings.TrimSpace(string(address))
		if err == nil && request(http.MethodGet, shared.url+"/_cluster/health?wait_for_status=yellow") == nil {
			return nil
		}
	}
}

// makeHome lays out an installation without plugins that the node may write to, and returns whom it should run as.
func makeHome(installed, home string) (*syscall.Credential, error) {
	var errs []error
	for _, name := range []string{"bin", "config"} {
		errs = append(errs, os.CopyFS(filepath.Join(home, name), os.DirFS(filepath.Join(installed, name))))
	}
	for _, name := range []string{"lib", "modules", "agent"} {
		errs = append(errs, os.Symlink(filepath.Join(installed, name), filepath.Join(home, name)))
	}
	for _, name := range []string{"plugins", "logs", "tmp"} {
		errs = append(errs, os.Mkdir(filepath.Join(home, name), 0o700))
	}
	if err := errors.Join(errs...); err != nil || os.Geteuid() != 0 {
		return nil, err
	}
	nobody, err := user.Lookup("nobody") // OpenSearch refuses to run as root
	if err != nil {
		return nil, err
	}
	uid, _ := strconv.Atoi(nobody.Uid)
	gid, _ := strconv.Atoi(nobody.Gid)
	return &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}, filepath.WalkDir(home, func(path string, _ fs.DirEntry, err error) error {
		return errors.Join(err, os.Lchown(path, uid, gid))
	})
}
