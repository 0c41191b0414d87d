package lohibot

import (
	"bytes"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// TestExamplesBuildInAnotherModule does what a user does: it copies examples/
// into a module of their own, and changes only the folder's own import path.
func TestExamplesBuildInAnotherModule(t *testing.T) {
	if testing.Short() {
		t.Skip("it builds every example")
	}
	here, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	// What follows is offline, so the modules must be in the cache.
	goCommand(t, here, nil, "list", "-deps", "-test", "./examples/...")

	mine := t.TempDir()
	copyExamples(t, mine, "example.test/mine/")
	for _, name := range []string{"go.mod", "go.sum"} {
		copyFile(t, name, filepath.Join(mine, name), "")
	}
	library := strings.TrimSuffix(module, "/")
	offline := []string{"GOPROXY=off", "GOWORK=off", "GOFLAGS=-buildvcs=false"}
	goCommand(t, mine, offline, "mod", "edit", "-module", "example.test/mine", "-require", library+"@v0.0.0", "-replace", library+"="+here)
	goCommand(t, mine, offline, "build", "./...")
	goCommand(t, mine, offline, "vet", "./...")
}

func copyExamples(t *testing.T, to, importPath string) {
	t.Helper()
	err := fs.WalkDir(os.DirFS("examples"), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() {
			return os.MkdirAll(filepath.Join(to, name), 0o700)
		}
		copyFile(t, filepath.Join("examples", name), filepath.Join(to, name), importPath)
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

// copyFile puts importPath in place of that of examples/, in a Go file.
func copyFile(t *testing.T, from, to, importPath string) {
	t.Helper()
	content, err := os.ReadFile(from)
	if err != nil {
		t.Fatal(err)
	}
	if filepath.Ext(from) == ".go" {
		content = bytes.ReplaceAll(content, []byte(`"`+module+"examples/"), []byte(`"`+importPath))
	}
	if err := os.WriteFile(to, content, 0o600); err != nil {
		t.Fatal(err)
	}
}

func goCommand(t *testing.T, folder string, env []string, args ...string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "go", args...)
	cmd.Dir, cmd.Env = folder, append(os.Environ(), env...)
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("go %s: %v\n%s", args[0], err, out)
	}
}
