package politeness

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestDomain(t *testing.T) {
	for typed, want := range map[string]string{
		"Example.COM.": "example.com", "www.example.com": "example.com", "*.example.com": "example.com",
		".example.com": "example.com", "http://*.example.com:8080/a?b": "example.com", "shop.example.com": "shop.example.com",
		"WWW.Kaviareň.sk": "xn--kaviare-6kb.sk", "www.gov.uk": "www.gov.uk", "192.0.2.1": "192.0.2.1",
		"": "", "com": "", "*.sk": "", "jo@gmail.com": "", "exa mple.com": "", "ex*.com": "",
	} {
		if got, err := Domain(typed); got != want || (err == nil) != (want != "") {
			t.Errorf("Domain(%q) = %q, %v; want %q", typed, got, err, want)
		}
	}
}

// save stamps the file with the test's clock.
func save(tb testing.TB, path, text string) {
	tb.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		tb.Fatal(err)
	}
	if err := os.Chtimes(path, time.Now(), time.Now()); err != nil {
		tb.Fatal(err)
	}
}

func open(t *testing.T, text string) (list *OptOut, path string) {
	t.Helper()
	path = filepath.Join(t.TempDir(), "exclude.txt")
	save(t, path, text)
	list, err := OpenOptOut(path)
	if err != nil {
		t.Fatal(err)
	}
	return list, path
}

func TestOptOutCoversSubdomains(t *testing.T) {
	list, _ := open(t, "\ufeffDomain\r\n# asked by mail\r\nWWW.A.TEST\r\n\r\nx.a.test\r\nshop.b.test\r\nmüller.test")
	for host, want := range map[string]string{
		"a.test": "a.test", "Y.x.A.test.": "a.test", "aa.test": "", "b.test": "", "m.shop.b.test": "shop.b.test",
		"www.MÜLLER.test": "xn--mller-kva.test", "a.test.c.test": "",
	} {
		if got, err := list.Match(host); got != want || err != nil {
			t.Errorf("Match(%q) = %q, %v; want %q", host, got, err, want)
		}
	}
}

func TestOptOutFollowsItsFile(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		list, path := open(t, "a.test\n")
		for _, step := range []struct {
			name, text string
			after      time.Duration
			host, want string
		}{
			{"same size and time", "b.test\n", statEvery, "b.test", "b.test"},
			{"half written", "", statEvery, "b.test", "b.test"},
			{"removed", "c.test\n", time.Second, "b.test", ""},
			{"broken", "c.test\nnot a domain\n", time.Second, "z.test", "line 2"},
			{"mended", "z.test\n", time.Second, "z.test", "z.test"},
		} {
			save(t, path, step.text)
			time.Sleep(step.after)
			if got, err := list.Match(step.host); got != step.want && (err == nil || !strings.Contains(err.Error(), step.want)) {
				t.Errorf("%s: got %q, %v; want %q", step.name, got, err, step.want)
			}
		}
		os.Remove(path)
		time.Sleep(time.Second)
		if _, err := list.Match("a.test"); err == nil {
			t.Error("a missing file reads as a list")
		}
	})
}

func TestAddRefusesARegistrysSuffix(t *testing.T) {
	for typed, refused := range map[string]bool{
		"sk": true, "http://sk/": true, "https://np": true, "co.uk": true, "*.CO.UK.": true, "com.np": true, "http://рф": true,
		"example.co.uk": false, "www.gov.uk": false, "github.io": false, "blogspot.com": false, "localhost": false, "192.0.2.1": false,
	} {
		var list OptOut
		if err := list.Add(typed); (err != nil) != refused || refused && len(list.added) > 0 {
			t.Errorf("Add(%q) = %v", typed, err)
		}
	}
}

func TestSuffixInAFileIsObeyedOnlyIfItWasThere(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const inUse = "a.test\nco.uk\ngithub.io\n192.0.2.1\nlocalhost\n"
		list, path := open(t, inUse)
		if got, err := list.Match("shop.co.uk"); got != "co.uk" || err != nil {
			t.Errorf("Match = %q, %v", got, err)
		}
		if got := list.Warnings(); len(got) != 2 || !strings.Contains(got[0], "line 2: co.uk") || !strings.Contains(got[1], "line 3: github.io") {
			t.Errorf("the warnings are %q", got)
		}

		save(t, path, inUse+"com.au\nb.test\n")
		time.Sleep(time.Second)
		for domains, err := range list.Watch(t.Context()) {
			if err == nil || !strings.Contains(err.Error(), "line 6: com.au is a public suffix") ||
				slices.Contains(domains, "com.au") || !slices.Contains(domains, "b.test") {
				t.Errorf("after a typo: %q, %v", domains, err)
			}
			break
		}

		save(t, path, inUse+"shop.com.au\n")
		time.Sleep(time.Second)
		if got, err := list.Match("shop.co.uk"); got != "co.uk" || err != nil {
			t.Errorf("once it is mended, Match = %q, %v", got, err)
		}
	})
}

func TestWatch(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		list, path := open(t, "b.test\n")
		ctx, cancel := context.WithCancel(t.Context())
		go func() {
			defer cancel()
			time.Sleep(statEvery / 2) // save between two looks at the file
			for _, text := range []string{"b.test\na.test", "?\nc.test", "a.test"} {
				time.Sleep(time.Second)
				save(t, path, text)
			}
			time.Sleep(time.Second)
		}()
		var got []string
		for domains, err := range list.Watch(ctx) {
			got = append(got, fmt.Sprint(domains, err != nil))
		}
		want := []string{"[b.test] false", "[a.test b.test] false", "[a.test b.test c.test] true", "[a.test b.test c.test] false", "[a.test] false"}
		if !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}

func BenchmarkOpenOptOut(b *testing.B) {
	for _, n := range []int{100_000, 1_000_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			var text strings.Builder
			for i := range n {
				fmt.Fprintf(&text, "some-domain-%d.com\n", i)
			}
			path := filepath.Join(b.TempDir(), "exclude.txt")
			save(b, path, text.String())
			b.ReportAllocs()
			for b.Loop() {
				if _, err := OpenOptOut(path); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
