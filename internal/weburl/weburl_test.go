package weburl

import (
	"net/url"
	"strings"
	"testing"

	"github.com/lohisoft/lohibot/internal/outside"
)

func TestFollow(t *testing.T) {
	const base = URL("https://a.test/dir/page?x=1")
	for ref, want := range map[string]URL{
		"":                                 base,
		"#top":                             base,
		"b":                                "https://a.test/dir/b",
		" \n../b ":                         "https://a.test/b",
		`\c`:                               "https://a.test/c",
		"/d e|f":                           "https://a.test/d%20e%7Cf",
		"/100%":                            "https://a.test/100%25",
		"/%7ejo/%c3%a4%2f":                 "https://a.test/~jo/%C3%A4%2F",
		"HTTP://u:p@A.TEST.:80":            "http://a.test/",
		"//kaviareň.test:8443/?":           "https://xn--kaviare-6kb.test:8443/",
		"/p?utm_source=x&id=1&FBCLID":      "https://a.test/p?id=1",
		"/p;jsessionid=AB?PHPSESSID=":      "https://a.test/p",
		"/a/..;jsessionid=1":               "https://a.test/a/..;jsessionid=1",
		"/p?sid=7":                         "https://a.test/p?sid=7",
		"/p?sid=0123456789abcdef":          "https://a.test/p",
		"/p?AspxAutoDetectCookieSupport=1": "https://a.test/p",
		"/app/(X(1)S(lit3py55t21z5v55vlm25s55))/p.aspx": "https://a.test/app/p.aspx",
		"/wiki/(A(b))/c": "https://a.test/wiki/(A(b))/c",
		"/t?s=0123456789abcdef0123456789abcdef&t=5":          "https://a.test/t?t=5",
		"/t?s=bread&newsid=0123456789abcdef0123456789abcdef": "https://a.test/t?s=bread&newsid=0123456789abcdef0123456789abcdef",
		"/caf\xe9?q=\xe8":           "https://a.test/caf%E9?q=%E8",
		"/café":                     "https://a.test/caf%C3%A9",
		"mailto:a@a.test":           "",
		"ftp://a.test/":             "",
		"http://[::1]/":             "",
		"http://a..test/":           "",
		strings.Repeat("x", MaxLen): "",
	} {
		if got, err := base.Follow(ref); got != want || (err == nil) != (want != "") {
			t.Errorf("Follow(%.40q) = %q, %v; want %q", ref, got, err, want)
		}
	}
}

func TestFollowWithSession(t *testing.T) {
	const home = URL("https://a.test/")
	for ref, want := range map[string]URL{
		"/?PHPSESSID=1&utm_source=x#top":  home + "?PHPSESSID=1",
		"/;jsessionid=A1.node7":           home + ";jsessionid=A1.node7",
		"/(S(lit3py55t21z5v55vlm25s55))/": home + "(S(lit3py55t21z5v55vlm25s55))/",
	} {
		sent, err := home.FollowWithSession(ref)
		if stored, _ := Clean(string(sent)); err != nil || sent != want || stored != home {
			t.Errorf("%s is sent as %s and stored as %s, %v", ref, sent, stored, err)
		}
	}
}

func TestTyped(t *testing.T) {
	for text, want := range map[string]URL{
		" Example.SK. ":          "https://example.sk/",
		"a.test/go?to=http://b":  "https://a.test/go?to=http://b",
		"HTTP://intranet/":       "http://intranet/",
		"127.0.0.1:8080":         "https://127.0.0.1:8080/",
		"müller.de":              "https://xn--mller-kva.de/",
		"42":                     "",
		"1.5":                    "",
		"word":                   "",
		"exa mple.com":           "",
		"jo@example.com":         "",
		"ftp://example.com":      "",
		"https://":               "",
		"/path/only.html":        "",
		"https://example.com:x/": "",
	} {
		if got, _, err := Typed(text); got != want || (err == nil) != (want != "") {
			t.Errorf("Typed(%q) = %q, %v; want %q", text, got, err, want)
		}
	}
}

func TestSite(t *testing.T) {
	for host, want := range map[string]string{
		"WWW.Example.co.uk.": "example.co.uk",
		"a.b.github.io":      "b.github.io",
		"github.io":          "github.io",
		"www.müller.de":      "xn--mller-kva.de",
		"192.0.2.1":          "192.0.2.1",
		"2001:db8::a":        "2001:db8::a",
	} {
		if got := Site(CanonicalHost(host)); got != want {
			t.Errorf("site of %q is %q, want %q", host, got, want)
		}
	}
}

func FuzzResolveFastPath(f *testing.F) {
	for _, ref := range []string{"", "#a#b", "?q", "a/b", "/a?b/../c", "//b.test", "http://b.test?x", "http://1.2/", "http://a.0x1",
		"a:b", "./a", "/%2e%2E/a", "https://xn--a.test/", "/a%zz[1]", "http://a_b..test/", "tel:1", "///a",
		"../../../a", ".././a", "..//a", " /č d?č#č\n", "//č.test", "a/%2e", "tel"} {
		f.Add("https://u@a.test:8/dir/page?x=/1#f", ref)
	}
	f.Fuzz(func(t *testing.T, base, ref string) {
		b := NewBase(base)
		if fast, decided := b.resolvePlain(ref); decided {
			if full, _ := b.resolveFully(ref); fast != full {
				t.Errorf("%q against %q: the fast path gives %q, the parser %q", ref, base, fast, full)
			}
		}
	})
}

func FuzzCleanFastPath(f *testing.F) {
	for _, ref := range []string{"/a/b.html", "/a;jsessionid=1", "/(S(lit3py55t21z5v55vlm25s55))/a", "/%7e", "/a|b", "/a?", "/a#", "//a.test./",
		"//u@a.test/", "//a.test:8/", "//a..test/", "//[::1]/", "http://1.2.3.4/", "/" + strings.Repeat("a", MaxLen)} {
		f.Add(ref)
	}
	f.Fuzz(func(t *testing.T, ref string) {
		href, ok := NewBase("https://a.test/").Resolve(ref)
		if !ok || !isPlainlyClean(href) {
			return
		}
		if full, err := clean(href, false); string(full) != href {
			t.Errorf("%q is taken to be clean, but cleaning gives %q and %v", href, full, err)
		}
	})
}

func TestDNSName(t *testing.T) {
	label := strings.Repeat("a", 63)
	longest := strings.Repeat(label+".", 3) + label[:61]
	for host, want := range map[string]bool{
		"a": true, "a-1._b.test": true, label + ".test": true, "a." + label: true, longest: true,
		"": false, ".": false, ".test": false, "a.": false, "a..test": false, "a b.test": false, "A.test": false,
		label + "a.test": false, "a.a" + label: false, longest + "a": false,
	} {
		if got := isDNSName(host); got != want {
			t.Errorf("isDNSName(%q) = %t, want %t", host, got, want)
		}
	}
}

// What is sent must be the URL that was checked and is stored.
func FuzzClean(f *testing.F) {
	for _, ref := range []string{"/a%2fb|^", "/%%32e", "/a;sid=1?utm_a&b=%", "//A.test.:1/ä?ä#ä", "/a??"} {
		f.Add(ref)
	}
	f.Fuzz(func(t *testing.T, ref string) {
		u, err := URL("https://a.test/").Follow(ref)
		if err != nil {
			return
		}
		if sent := u.Std().String(); sent != string(u) {
			t.Errorf("%q is sent as %q", u, sent)
		}
		if _, err := url.Parse(string(u)); err != nil {
			t.Error(err)
		}
	})
}

func TestOutsideURLs(t *testing.T) {
	cases := outside.Cases[struct{ Input, Base, Href string }](t, outside.Read(t, "urls.jsonl"))
	right := 0
	for _, c := range cases {
		if got, _ := NewBase(c.Base).Resolve(c.Input); got == c.Href {
			right++
		} else {
			t.Logf("%q against %q = %q, want %q", c.Input, c.Base, got, c.Href)
		}
	}
	t.Logf("%d of %d right", right, len(cases))
	if right < 495 {
		t.Error("want 495 or more")
	}
}
