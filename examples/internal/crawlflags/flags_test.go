package crawlflags

import (
	"crypto/ed25519"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lohisoft/lohibot/crawler"
)

// configure returns what a command makes of its flags, and what it has printed.
func configure(t *testing.T, args ...string) (_ crawler.Config, stderr string, _ error) {
	t.Helper()
	var printed strings.Builder
	set := NewSet("", &printed)
	flags := Register(set)
	if _, err := Parse(set, append([]string{"-user-agent", "MyBot/1.0"}, args...)); err != nil {
		t.Fatal(err)
	}
	cfg, err := flags.Config()
	return cfg, printed.String(), err
}

func save(t *testing.T, content string) (path string) {
	t.Helper()
	path = filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func saveKey(t *testing.T) (path string) {
	t.Helper()
	der, err := x509.MarshalPKCS8PrivateKey(ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize)))
	if err != nil {
		t.Fatal(err)
	}
	return save(t, string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der})))
}

func TestLanguagesAndSigning(t *testing.T) {
	cfg, _, err := configure(t)
	if err != nil || cfg.Signer != nil || len(cfg.Languages) > 0 {
		t.Fatalf("without flags: %+v, %v", cfg, err)
	}
	cfg, _, err = configure(t, "-languages", "SK, cs,en", "-key", saveKey(t), "-signature-agent", "https://bot.test", "-signature-dictionary")
	if err != nil || fmt.Sprint(cfg.Languages) != "[sk cs en]" {
		t.Fatalf("%q, %v", cfg.Languages, err)
	}
	req := httptest.NewRequest(http.MethodGet, "https://a.test/", nil)
	if err := cfg.Signer.Sign(req); err != nil || !strings.HasPrefix(req.Header.Get("Signature-Agent"), `sig1="https://bot.test`) {
		t.Errorf("%q, %v", req.Header, err)
	}
}

func TestErrorsSpeakOfFlags(t *testing.T) {
	for _, c := range []struct {
		args, says string
		code       int
	}{
		{"-user-agent LohiSoftBot", "set -source-ip", 1},
		{"-user-agent lohisoftbot/9", "-user-agent names LohiSoftBot", 2},
		{"-user-agent 9", "-user-agent must start with", 2},
		{"-languages sk,slovenčina", `-languages holds "slovenčina"`, 2},
		{"-key key.pem", "both -key and -signature-agent", 2},
		{"-signature-agent https://bot.test", "both -key and -signature-agent", 2},
		{"-signature-dictionary", "both -key and -signature-agent", 2},
		{"-signature-agent https://bot.test -key " + save(t, "notes"), "openssl genpkey", 1},
		{"-signature-agent http://bot.test -key " + saveKey(t), "-signature-agent: ", 2},
		{"-source-ip ::1", "-source-ip is ::1", 1},
	} {
		_, _, err := configure(t, strings.Fields(c.args)...)
		if text := fmt.Sprint(err); ExitCode(err) != c.code || !strings.Contains(text, c.says) || strings.Contains(text, "Config.") {
			t.Errorf("%s: exit %d, %v", c.args, ExitCode(err), err)
		}
	}
}

func TestPublicSuffixInTheExcludeFileIsPointedOut(t *testing.T) {
	_, stderr, err := configure(t, "-exclude", save(t, "a.test\nco.uk\n"))
	if err != nil || !strings.HasPrefix(stderr, "warning: ") || !strings.Contains(stderr, "line 2: co.uk is a public suffix") {
		t.Errorf("printed %q, %v", stderr, err)
	}
}

func TestDiscovery(t *testing.T) {
	for args, want := range map[string]string{
		"":                              "[] 0 false",
		"-discover SK,cz, -max-sites 9": "[sk cz] 9 false",
		"-discover all -max-sites 9":    "[all] 9 false",
		"-discover sk":                  "[] 0 true",
		"-discover , -max-sites 9":      "[] 0 true",
		"-max-sites 9":                  "[] 0 true",
		"-discover sk -max-sites -1":    "[] 0 true",
	} {
		set := NewSet("", io.Discard)
		discovery := RegisterDiscovery(set)
		if _, err := Parse(set, strings.Fields(args)); err != nil {
			t.Fatal(err)
		}
		suffixes, maxSites, err := discovery.Config()
		if got := fmt.Sprint(suffixes, maxSites, errors.Is(err, ErrUsage)); got != want {
			t.Errorf("%q: got %s, want %s", args, got, want)
		}
	}
}
