package main

import (
	"crypto/ed25519"
	"crypto/x509"
	"encoding/pem"
	"flag"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/lohisoft/lohibot/examples/internal/keyfile"
	"github.com/lohisoft/lohibot/verify"
)

func newKeyFile(t *testing.T) string {
	t.Helper()
	_, key, _ := ed25519.GenerateKey(nil)
	der, _ := x509.MarshalPKCS8PrivateKey(key)
	path := filepath.Join(t.TempDir(), "key.pem")
	if err := os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der}), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func everyFlag(t *testing.T) []string {
	return []string{"-key", newKeyFile(t), "-signature-agent", "https://bot.example.org/", "-site-page", "https://search.example.org/site", "-revisit", "150h"}
}

func siteOf(t *testing.T, args []string) http.Handler {
	t.Helper()
	_, site, err := parseFlags(flag.NewFlagSet("botpage", flag.ContinueOnError), args)
	if err != nil {
		t.Fatal(err)
	}
	return site
}

func TestThePageSaysOnlyWhatTheFlagsMakeTrue(t *testing.T) {
	plain, full := siteOf(t, nil), siteOf(t, everyFlag(t))
	for _, lang := range languages {
		without, with := ask(plain, http.MethodGet, "/bot?lang="+lang.Code), ask(full, http.MethodGet, "/bot?lang="+lang.Code)
		for _, fact := range []string{"Web Bot Auth", `href="https://bot.example.org` + verify.DirectoryPath + `"`, `href="https://search.example.org/site?lang=` + lang.Code + `"`, " 7 "} {
			if strings.Contains(without.Body.String(), fact) || !strings.Contains(with.Body.String(), fact) {
				t.Errorf("%s: want %q with the flags, and only then", lang.Code, fact)
			}
		}
	}
	if w := ask(plain, http.MethodGet, verify.DirectoryPath); w.Code != http.StatusNotFound {
		t.Errorf("without a key, the directory answers %d", w.Code)
	}
}

// A revisit reads a fifth of a site's pages, so "when it is next read in full" is not the next visit.
func TestThePageSaysHowSoonANoindexPageLeaves(t *testing.T) {
	h := siteOf(t, nil)
	for code, want := range map[string]string{"en": "seven visits", "sk": "siedmich návštev", "cs": "sedmi návštěv", "de": "sieben Besuchen", "fr": "sept visites"} {
		if !strings.Contains(ask(h, http.MethodGet, "/bot?lang="+code).Body.String(), want) {
			t.Errorf("%s lacks %q", code, want)
		}
	}
}

// A statement that is added to one language must be added to all.
func TestTranslationsHaveTheSameParts(t *testing.T) {
	h := siteOf(t, everyFlag(t))
	parts := func(code string) []string {
		return regexp.MustCompile(`<(p|li|h2|ul|pre)\b[^>]*>|<code>[^<]*`).FindAllString(ask(h, http.MethodGet, "/bot?lang="+code).Body.String(), -1)
	}
	for _, lang := range languages[1:] {
		if got, want := parts(lang.Code), parts("en"); len(want) == 0 || !slices.Equal(got, want) {
			t.Errorf("%s has\n%q\nbut English has\n%q", lang.Name, got, want)
		}
	}
}

func TestASiteAcceptsEachPublishedKey(t *testing.T) {
	files := []string{newKeyFile(t), newKeyFile(t)}
	operator := httptest.NewTLSServer(siteOf(t, []string{"-key", files[0], "-key", files[1]}))
	defer operator.Close()
	v, err := verify.New(verify.Config{
		Bot:   verify.Bot{Token: "ExampleBot", SignatureAgent: operator.URL},
		Hosts: []string{"a.test"}, Client: operator.Client(),
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range files {
		key, _ := keyfile.Read(file)
		signer, _ := verify.NewSigner(key, operator.URL)
		r := httptest.NewRequest(http.MethodGet, "https://a.test/", nil)
		if err := signer.Sign(r); err != nil {
			t.Fatal(err)
		}
		var verdict verify.Verdict
		v.Middleware(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
			verdict, _ = verify.FromContext(r.Context())
		})).ServeHTTP(httptest.NewRecorder(), r)
		if verdict.Proof != verify.Signature {
			t.Errorf("got %v", verdict)
		}
	}
}

func TestWrongFlags(t *testing.T) {
	key := newKeyFile(t)
	for want, args := range map[string][]string{
		"unexpected argument":   {"-key", key, "second.pem"},
		"-key: main.go: holds":  {"-key", "main.go"},
		"same as an earlier":    {"-key", key, "-key", key},
		"needs -key":            {"-signature-agent", "https://bot.example.org"},
		"want an https origin":  {"-key", key, "-signature-agent", "bot.example.org"},
		"want a URL such as":    {"-site-page", "javascript:alert(1)"},
		`"search.example/site"`: {"-site-page", "search.example/site"},
		"negative":              {"-revisit", "-1h"},
	} {
		if _, _, err := parseFlags(flag.NewFlagSet("botpage", flag.ContinueOnError), args); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: the error is %v, want one that says %q", args, err, want)
		}
	}
}
