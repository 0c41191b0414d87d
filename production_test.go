package lohibot

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestSystemdAndTheCommandsAcceptTheUnits(t *testing.T) {
	if _, err := exec.LookPath("systemd-analyze"); err != nil || testing.Short() {
		t.Skip("it builds two commands, and needs systemd-analyze")
	}
	dir := t.TempDir()
	goCommand(t, ".", nil, "build", "-o", dir, "./examples/fleet", "./examples/search")
	for _, name := range []string{"lohibot-crawler.service", "lohibot-search.service"} {
		unit, err := os.ReadFile(filepath.Join("docs", "systemd", name))
		if err != nil {
			t.Fatal(err)
		}
		unit = bytes.ReplaceAll(unit, []byte("/usr/local/bin"), []byte(dir))
		if err := os.WriteFile(filepath.Join(dir, name), unit, 0o600); err != nil {
			t.Fatal(err)
		}
		// It only warns of a misspelt setting, so it must not name the unit at all.
		if out, err := exec.CommandContext(t.Context(), "systemd-analyze", "verify", filepath.Join(dir, name)).CombinedOutput(); err != nil || bytes.Contains(out, []byte(name+":")) {
			t.Errorf("%s: %v\n%s", name, err, out)
		}
		// A command reads the flags before -h, and then does no more.
		line := strings.Fields(strings.Replace(string(regexp.MustCompile(`ExecStart=(.*)`).FindSubmatch(unit)[1]), "$FLAGS", "-h", 1))
		if out, err := exec.CommandContext(t.Context(), line[0], line[1:]...).CombinedOutput(); err != nil {
			t.Errorf("%s: %v\n%s", line, err, out)
		}
	}
}
