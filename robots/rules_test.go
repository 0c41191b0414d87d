package robots

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/temoto/robotstxt"

	"github.com/lohisoft/lohibot/internal/outside"
)

func mustURL(tb testing.TB, raw string) *url.URL {
	tb.Helper()
	u, err := url.Parse(raw)
	if err != nil {
		tb.Fatal(err)
	}
	return u
}

func TestRFC9309(t *testing.T) {
	const all = "User-agent: *\n"
	padding := "#" + strings.Repeat("x", maxFileSize-len(all+"Disallow: /\n#\nAllow: /p")) + "\n"
	for _, c := range []struct{ name, file, allowed, forbidden string }{
		{"2.1 groups merge", "User-agent: MyBot\nDisallow: /a\nUser-agent: x\nDisallow: /b\nUser-agent: MYBOT/2\nDisallow: /c", "/b", "/a /c"},
		{"2.2 line ends and BOM", "\ufeffUser-agent: *\rDisallow: /a\r\nDisallow: /b # why", "/c", "/a /b"},
		{"UTF-16", "\xff\xfe" + strings.Join(strings.Split(all+"Disallow: /a\n", ""), "\x00") + "\x00", "/b", "/a"},
		{"2.2.1 own group alone", all + "Disallow: /\nUser-agent: MyBot\nDisallow:", "/a", ""},
		{"2.2.1 whole token", "User-agent: My\nUser-agent: MyBot-News\nDisallow: /", "/a", ""},
		{"2.2.2 longest", all + "Allow: /*.js\nDisallow: /admin\nAllow: /admin/open", "/a.js /admin/open", "/admin/a.js"},
		{"2.2.2 tie", all + "Disallow: /a\nAllow: /a", "/a", ""},
		{"2.2.2 escapes", all + "Disallow: /čaj\nDisallow: /%7ejo\nDisallow: /a%2Fb\nDisallow: /x y(", "/a/b", "/%c4%8daj /~jo /a%2fb|c /x%20y%28"},
		{"2.2.2 robots.txt", all + "Disallow: /", "/robots.txt", "/robots.txt.bak"},
		{"2.2.3 anchors", all + "Disallow: /\nAllow: /$\nAllow: /a*b$", "/ /abb", "/secret/ /x/ab /abc /?q"},
		{"2.2.3 literals", all + "Disallow: /a%2A\nDisallow: /b$c", "/ax /b", "/a* /b$c"},
		{"2.3.1.5 bad lines", "Disallow: /a\n<html>\n" + all + "Crawl-delay: soon\nDissallow: /b", "/a", "/b"},
		{"2.5 no half line", all + "Disallow: /\n" + padding + "Allow: /public", "", "/private /public"},
	} {
		rules := Parse([]byte(c.file), "MyBot")
		for want, paths := range map[bool]string{true: c.allowed, false: c.forbidden} {
			for path := range strings.FieldsSeq(paths) {
				if got := rules.Verdict(mustURL(t, path)); got.Allowed != want {
					t.Errorf("%s: %s gets %+v", c.name, path, got)
				}
			}
		}
	}
}

func TestTokensBeyondTheRFC(t *testing.T) {
	for _, c := range []struct {
		line, token string
		applies     bool
	}{
		{"K9bot", "K9bot", true},
		{"mj12BOT/v1.4", "MJ12bot", true},
		{"360Spider", "360Spider/1.0", true},
		{"archive.org_bot", "archive.org_bot", true},
		{"K9bot", "K9bot (+https://example.com/bot)", true},
		{"MyBot2.1", "MyBot", true},
		{"K8bot", "K9bot", false},
		{"K9bot-News", "K9bot", false},
		{"K", "K9bot", false},
		{"Bot12", "Bot1", false},
		{"", "", false},
	} {
		if got := Parse([]byte("User-agent: "+c.line+"\nDisallow: /"), c.token).ForbidsAll(); got != c.applies {
			t.Errorf("the group of %q applies to %q: %t", c.line, c.token, got)
		}
	}
}

func TestCrawlDelay(t *testing.T) {
	for file, want := range map[string]time.Duration{
		"User-agent: *\nCrawl-delay: 0,5":                                   500 * time.Millisecond,
		"User-agent: *\nCrawl-delay: 5s\nCrawl-delay: 2":                    5 * time.Second,
		"User-agent: *\nCrawl-delay: -1\nCrawl-delay: NaN":                  0,
		"User-agent: *\nCrawl-delay: 2\nUser-agent: Slurp\nCrawl-delay: 99": 2 * time.Second,
		"User-agent: *\nCrawl-delay: 1e99":                                  100 * 365 * 24 * time.Hour,
		"User-agent: Other\nCrawl-delay: 9\nUser-agent: MyBot\nDisallow:":   0,
		"User-agent: *\nDisallow:\nCrawl-delay: 9\nUser-agent: MyBot\n":     0,
		"User-agent: MyBot\nUser-agent: Other\nDisallow: /\nCrawl-delay:3":  3 * time.Second,
	} {
		if got := Parse([]byte(file), "MyBot").CrawlDelay(); got != want {
			t.Errorf("%q: got %v, want %v", file, got, want)
		}
	}
}

func TestSitemapsBelongToNoGroup(t *testing.T) {
	got := Parse([]byte("Sitemap: https://a.test/1.xml\nUser-agent: x\nSITEMAP : /2.xml\nSitemap:"), "MyBot").Sitemaps()
	if want := []string{"https://a.test/1.xml", "/2.xml"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestForbidsAll(t *testing.T) {
	for lines, want := range map[string]bool{
		"Disallow: /": true, "Disallow: *": true, "Disallow: /*\nAllow: /": true, "Disallow: /a\nDisallow: /": true,
		"": false, "Disallow: /$": false, "Disallow: /\nAllow: /a": false, "Disallow: /\nAllow: /": false,
	} {
		if got := Parse([]byte("User-agent: *\n"+lines), "MyBot").ForbidsAll(); got != want {
			t.Errorf("%q: got %t", lines, got)
		}
	}
}

func TestOutsideVerdicts(t *testing.T) {
	type verdict struct {
		ID, Agent, URL string
		File           []byte `json:"robots_b64"`
		Allowed        bool
	}
	for _, name := range []string{"google-spec-test", "crawler-commons", "lohisoftbot"} {
		cases := outside.Cases[verdict](t, outside.Read(t, "robots/"+name+".jsonl"))
		for _, c := range cases {
			// Google lets AB42bot pass over the group that names it, because the
			// RFC has no digits in a token. We side with the site's owner.
			if c.ID == "spec/stress/369883/1.7" || c.ID == "spec/stress/369883/1.8" {
				c.Allowed = false
			}
			if got := Parse(c.File, c.Agent).Verdict(mustURL(t, c.URL)); got.Allowed != c.Allowed {
				t.Errorf("%s: %s at %s gets %+v from %.200q", c.ID, c.Agent, c.URL, got, c.File)
			}
		}
		t.Logf("%s: %d cases", name, len(cases))
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte("\ufeffUser-agent: *\r\nDisallow: /a*b$ # c\rAllow /%zz\nCrawl-delay: 1"), "/a/b")
	f.Add([]byte("user-agent: mybot\ndisallow: /"), "/%")
	f.Fuzz(func(t *testing.T, file []byte, path string) {
		rules := Parse(file, "MyBot")
		u := &url.URL{Path: path}
		v := rules.Verdict(u)
		if !v.Allowed && v.Text != errEncoding.Error() && (v.Line == 0 || !strings.Contains(readable(file), v.Text)) {
			t.Errorf("%+v names no line of the file", v)
		}
		if v.Allowed && rules.ForbidsAll() && normalPath(u) != "/robots.txt" {
			t.Errorf("%q is allowed by rules that forbid all", path)
		}
		if rules.CrawlDelay() < 0 {
			t.Error("negative Crawl-delay")
		}
	})
}

// If the screen refused a match, a rule would be ignored. If it passed many
// that fail, a file could make each check compile thousands of expressions.
func FuzzLiteralScreenAgreesWithTemoto(f *testing.F) {
	for _, p := range []string{"/a", "*", "/a*b$", "*.js$", "/$", "$", "a", "/**b*", "/a*ab*b$", "/a$b", "/a*$"} {
		f.Add(p, "/ab")
		f.Add(p, "/x/a.js")
	}
	f.Fuzz(func(t *testing.T, value, path string) {
		p, path := newPattern(value), normalPath(&url.URL{Path: path})
		if screen, temoto := p.literalsFit(path), p.temotoMatches(path); screen != temoto {
			t.Errorf("%q on %q: the screen says %t, temoto %t", p, path, screen, temoto)
		}
	})
}

func wildcardFile(size int) []byte {
	file := []byte("User-agent: *\n")
	for i := 0; len(file) < size-40; i++ {
		file = fmt.Appendf(file, "Disallow: /*/s%d/*.html$\n", i)
	}
	return file
}

// BenchmarkWildcards parses a file and checks the 20 URLs of one visit.
func BenchmarkWildcards(b *testing.B) {
	var urls []*url.URL
	for i := range 20 {
		urls = append(urls, mustURL(b, fmt.Sprintf("/news/s%d/a-story-of-ordinary-length.%s", i*50, []string{"html", "php"}[i%2])))
	}
	for _, size := range []int{50 << 10, 500 << 10} {
		file := wildcardFile(size)
		b.Run(fmt.Sprintf("lohibot/%dKiB", size>>10), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				rules := Parse(file, "MyBot")
				for _, u := range urls {
					rules.Allowed(u)
				}
			}
		})
		b.Run(fmt.Sprintf("temoto/%dKiB", size>>10), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				rules, err := robotstxt.FromBytes(file)
				if err != nil {
					b.Fatal(err)
				}
				for _, u := range urls {
					rules.TestAgent(u.Path, "MyBot")
				}
			}
		})
	}
}
