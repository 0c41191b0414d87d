package lohibot

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/lohisoft/lohibot/"

func TestCorePackagesStandAloneAndLinkNoDatabase(t *testing.T) {
	parts := []string{"robots", "politeness", "extract", "verify"}
	for _, name := range append(parts, "crawler") {
		out, err := exec.Command("go", "list", "-deps", module+name).Output()
		if err != nil {
			t.Fatal(err)
		}
		for dep := range strings.FieldsSeq(string(out)) {
			if part := strings.TrimPrefix(dep, module); name != "crawler" && part != name && slices.Contains(parts, part) {
				t.Errorf("%s imports %s", name, part)
			}
			if strings.HasPrefix(dep, "database/") || strings.Contains(dep, "pgx") || strings.Contains(dep, "sqlite") {
				t.Errorf("%s links %s", name, dep)
			}
		}
	}
}

func TestTopLevelInternalLiesBelowEveryPublicPackage(t *testing.T) {
	out, err := exec.Command("go", "list", "-deps", module+"internal/...").Output()
	if err != nil {
		t.Fatal(err)
	}
	for dep := range strings.FieldsSeq(string(out)) {
		if name, isOurs := strings.CutPrefix(dep, module); isOurs && !strings.HasPrefix(name, "internal/") {
			t.Errorf("a package under internal/ imports %s", name)
		}
	}
}
