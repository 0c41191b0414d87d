package extract

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf8"
)

var pageURL = &url.URL{Scheme: "https", Host: "a.test", Path: "/dir/page"}

func parse(tb testing.TB, markup string, header http.Header) *Page {
	tb.Helper()
	page, err := Parse(strings.NewReader(markup), Options{URL: pageURL, Header: header, Token: "MyBot"})
	if err != nil {
		tb.Fatal(err)
	}
	return page
}

// texts lists all the text that a page keeps: title, headings, links.
func texts(p *Page) string {
	s := p.Title + "|"
	for _, h := range p.Headings {
		s += fmt.Sprintf("h%d:%s;", h.Level, h.Text)
	}
	for _, l := range p.Links {
		s += "a:" + l.Text + ";"
	}
	return s
}

var textCases = []struct{ name, markup, want string }{
	{"white space", "<title>\n A&nbsp; &amp;\tB\x1b\x00 </title><h1>O<em>n</em>e<br>two</h1><h2> </h2><h4>4</h4>", "A & B\ufffd|h1:One two;"},
	{"first title", "<svg><title>icon</title></svg><title>The <p> tag</title><title>late</title>", "The <p> tag|"},
	{"not text", "<h1>A<script>PROSE</script><style>PROSE</style><noscript>PROSE</noscript><svg><text>PROSE</text></svg><template><h2>PROSE</h2></template>B</h1>", "|h1:AB;"},
	{"unclosed style in an svg", "<svg><style>.a{}</svg><a href=a>A</a><svg><script>x<h1>B</h1><style>p{}</style>", "|h1:B;a:A;"},
	{"quoted script in an svg", "<svg><script>//<![CDATA[\nx='<p><h1>PROSE</h1>']]></script></svg><h2>A</h2>", "|h2:A;"},
	{"blocks in a closed heading", "<h1><div>A</div><div>B</div></h1>", "|h1:A B;"},
	{"unclosed title", "<title>T<meta name=x><p>PROSE<h1>H</h1>", "T|h1:H;"},
	{"unclosed title before an icon", "<title>T<body><p>PROSE<svg><title>icon</title></svg>", "T|"},
	{"unclosed heading", "<h1>A<p>PROSE<h2>B<br>PROSE", "|h1:A;h2:B;"},
	{"heading closed by another", "<h1>A<p>PROSE</p></h2>", "|h1:A;"},
	{"heading outlived by a stray end", "<div><h1>A</div><p>PROSE</p></h1>", "|h1:A;"},
	{"empty unclosed heading", "<div><h1></div><p>PROSE", "|"},
	{"end tag without its slash", "<h1>A<h1><div>PROSE</div><h2>B<h2>C</h2>", "|h1:A;h2:B;h2:C;"},
	{"unclosed heading without text", "<h1><img alt=Logo><div>PROSE</div><h2/><div>PROSE</div><h3><p>PROSE", "|"},
	{"unclosed heading around a block", "<h1><div>A</div><div>PROSE</div>", "|h1:A;"},
	{"paragraphs in a heading", "<h2>A<p>PROSE</p></h2><h2><p>B</p></h2>", "|h2:A;h2:B;"},
	{"heading cut by its link", "<a href=a><h3>A</a> PROSE<p>", "|h3:A;a:A;"},
	{"unclosed link without text", "<a href=a><img><p>PROSE</p><a href='b'/><p>PROSE", "|a:;a:;"},
	{"unclosed quote", `<a href=a><img alt="Logo></a><p>PROSE</p><a class="x"></a>`, "|a:Logo;"},
	{"unclosed title before a script", `<title>T<body><p>PROSE<script>write("</title>")</script>`, "T|"},
	{"frames", "<frameset><frame src=menu.html><noframes>PROSE</noframes>", "|a:;"},
	{"unclosed link", "<a href=a>A<p>PROSE<h2>H</h2><a href=b>B<hr>PROSE", "|h2:H;a:A;a:B;"},
	{"unclosed link in a heading", "<h2><a href=a>A</h2><p>PROSE</p></a>", "|h2:A;a:A;"},
	{"unclosed image link", "<a href=a><img alt=Logo><p>PROSE", "|a:Logo;"},
	{"card", "<a href=a><span>PROSE</span><h4>H</h4><p>PROSE</p></a>", "|a:H;"},
	{"card without a heading", "<a href=a><div><img alt=x></div><div>A<br>B</div><p>PROSE</p></a>", "|a:A B;"},
	{"images", "<a href=a><img><img alt=Team></a><a href=b><img alt=x> Home</a><area href=c alt=Map>", "|a:Team;a:Home;a:Map;"},
	{"unclosed svg", "<svg><path><h1>H</h1><svg/><h2>I</h2>", "|h1:H;h2:I;"},
	{"HTML in svg", "<svg><foreignObject><h1>PROSE</h1></foreignObject><style/></svg><h1>H</h1>", "|h1:H;"},
	{"XHTML", `<script src="x"/><title>T</title>`, "T|"},
	{"comments", "<!-- <h1>PROSE</h1> --><h1>A<!--PROSE--></h1>", "|h1:A;"},
	{"deep", strings.Repeat("<div>", 2000) + "<h3>H</h3>", "|h3:H;"},
}

func TestOnlyMetadataIsKept(t *testing.T) {
	// Some shortcuts begin only once a page is known not to be empty.
	for _, lead := range []string{"", "<p>" + strings.Repeat("PROSE ", 200) + "</p>"} {
		for _, c := range textCases {
			if got := texts(parse(t, lead+c.markup, nil)); got != c.want {
				t.Errorf("%s: got %q, want %q", c.name, got, c.want)
			}
		}
	}
}

func TestLinks(t *testing.T) {
	var got string
	for _, l := range parse(t, `<a href="a#b">1</a><base href="/base/"><base href="/late/"><a name=x>2</a><a href="mailto:a@a.test">3</a>
		<A HREF=" \c d?e&amp;f&copy=1" REL="noopener UGC">4</A><a href rel=me>5</a><a href="//b.test" rel=sponsored>6</a>`, nil).Links {
		got += fmt.Sprintf("{%s %s %t}", l.URL, l.Text, l.NoFollow)
	}
	want := "{https://a.test/base/a#b 1 false}{https://a.test/c%20d?e&f&copy=1 4 true}{https://a.test/base/ 5 false}{https://b.test/ 6 true}"
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	legacy := parse(t, "<meta charset=windows-1250><a href='/\xe8?q=\xe8#\xe8'>", nil).Links[0].URL
	if want := "https://a.test/%C4%8D?q=%E8#%C4%8D"; legacy != want {
		t.Errorf("got %s, want %s", legacy, want)
	}
}

func TestRefresh(t *testing.T) {
	for content, want := range map[string]string{
		"0;url=/a": "https://a.test/a", "0 , URL = 'b' x": "https://a.test/dir/b", "0.5; //b.test": "https://b.test/",
		"5;url=/a": "", "0": "", "0;url=javascript:go()": "",
	} {
		if got := parse(t, `<meta http-equiv=Refresh content="`+content+`">`, nil).Refresh; got != want {
			t.Errorf("%q: got %q, want %q", content, got, want)
		}
	}
}

func TestCharset(t *testing.T) {
	late := "<!--" + strings.Repeat("x", 2000) + "-->"
	for _, c := range []struct{ name, contentType, markup string }{
		{"header beats meta", "text/html; charset=windows-1250", "<meta charset=utf-8><title>\x8elt\xfd</title>"},
		{"BOM beats header", "text/html; charset=windows-1250", "\ufeff<title>Žltý</title>"},
		{"UTF-16", "", "\xff\xfe<\x00t\x00i\x00t\x00l\x00e\x00>\x00\x7d\x01l\x00t\x00\xfd\x00"},
		{"late meta", "text/html", "<title>\xaelt\xfd</title>" + late + "<meta charset=bogus><meta charset=ISO-8859-2>"},
		{"pragma", "", `<meta content="text/html; charset='iso-8859-2'" http-equiv=Content-Type>` + "<title>\xaelt\xfd"},
		{"charset twice", "text/html; charset=windows-1250; charset=utf-8", "<title>\x8elt\xfd</title>"},
		{"type twice", `text/html; charset=koi8-r, text/html;;charset="iso-8859-2", text/html`, "<title>\xaelt\xfd</title>"},
		{"unknown charset", "text/html; charset=none", "<meta charset=iso-8859-2><title>\xaelt\xfd</title>"},
		{"XML declaration", "text/html", "<?xml version='1.0' encoding='ISO-8859-2'?><title>\xaelt\xfd</title>"},
		{"meta beats XML", "", `<?xml version="1.0" encoding="utf-8"?><meta charset=iso-8859-2>` + "<title>\xaelt\xfd</title>"},
		{"meta in a comment", "", "<!--<meta charset=koi8-r>--><title>Žltý</title>"},
		{"meta that says UTF-16", "", "<meta charset=utf-16><title>Žltý</title>"},
		{"undeclared UTF-8", "", late + "<title>Žltý</title>"},
		{"undeclared UTF-8, cut at the limit", "", "<title>Žltý</title>" + strings.Repeat("ž", maxPageBytes)},
		{"undeclared legacy", "", "<title>\x8elt\xfd</title>"},
	} {
		if got := parse(t, c.markup, http.Header{"Content-Type": {c.contentType}}).Title; got != "Žltý" {
			t.Errorf("%s: got %q", c.name, got)
		}
	}
}

func TestWalls(t *testing.T) {
	article := "<p>" + strings.Repeat("An article on anubis_challenge and /_Incapsula_Resource. ", 20)
	for markup, want := range map[string]string{
		`<form><input type=PASSWORD></form>`:                                                                   "true false ",
		`<input type=password>` + article:                                                                      "false false ",
		article + `<script id="anubis_challenge">{}</script>`:                                                  "false false Anubis",
		`<div id="sec-if-cpt-container"></div>`:                                                                "false false Akamai",
		`<iframe src="/_Incapsula_Resource?x"></iframe>`:                                                       "false false Imperva",
		`<script src="/_Incapsula_Resource?x"></script>` + article:                                             "false false ",
		`<h2 id="anubis_challenge">sec-if-cpt-container</h2>`:                                                  "false false ",
		`<script src="/cdn-cgi/challenge-platform/main.js"></script>`:                                          "false false ",
		article + `<script type="application/ld+json">{"isAccessibleForFree" : "False"}`:                       "false true ",
		`<script type="application/ld+json">{"isAccessibleForFree":true}`:                                      "false false ",
		`<script src="/_Incapsula_Resource?x"></script>`:                                                       "false false Imperva",
		`<title>Shop</title><div id=app></div><script src="/_Incapsula_Resource?x"></script>`:                  "false false ",
		`<iframe src="/_Incapsula_Resource?x"></iframe>` + article:                                             "false false ",
		`<title>Client Challenge</title><script src="/_fs-ch-1/script.js"></script>`:                           "false false Fastly",
		`<title>Shop</title><script src="/_fs-ch-1/script.js"></script>`:                                       "false false ",
		`<title>Client Challenge</title><script src="/_fs-ch-1/script.js"></script>` + article:                 "false false ",
		`<title>Request Rejected</title>The requested URL was rejected.<br>Your support ID is: 1`:              "false false F5",
		`<script src="/TSPD/08"></script><noscript>Please enable JavaScript. Your support ID is: 1</noscript>`: "false false F5",
		`<title>Request Rejected</title>Your support ID is what F5 calls it.` + article:                        "false false ",
		`<title>Pardon Our Interruption</title>Something about your browser made us think you were a bot.`:     "false false Imperva",
		`<title>Pardon Our Interruption</title>The library is being painted.`:                                  "false false ",
		`<title>Bank</title><script src="/TSPD/08"></script><div id=app></div>`:                                "false false ",
		`<title>Just a moment...</title><script>window._cf_chl_opt={}</script>`:                                "false false Cloudflare",
		`<meta itemprop="isAccessibleForFree" content="false">`:                                                "false true ",
	} {
		p := parse(t, markup, nil)
		if got := fmt.Sprintf("%t %t %s", p.SignIn, p.Paywalled, p.Challenge); got != want {
			t.Errorf("%q: got %q, want %q", markup[max(0, len(markup)-70):], got, want)
		}
	}
	if p, _ := Parse(strings.NewReader(`<script src="/_Incapsula_Resource">`), Options{Status: 404}); p.Challenge != "" {
		t.Error("a plain 404 behind Imperva is taken for a challenge")
	}
}

func TestBlockPageWithAnErrorStatus(t *testing.T) {
	if p, _ := Parse(strings.NewReader(`<iframe src="/_Incapsula_Resource?x">Incident 1</iframe>`), Options{Status: 403}); p.Challenge != "Imperva" {
		t.Errorf("got %q", p.Challenge)
	}
}

func TestLimits(t *testing.T) {
	long := strings.Repeat("ž", 1000)
	p := parse(t, "<title>"+long+"</title><meta name=description content="+long+"><h1><a href=/"+long+">x</a><a href=a>"+long+"</a></h1>"+
		strings.Repeat("<h2>h</h2><a href=b>b</a>", 6000)+strings.Repeat(" ", maxPageBytes)+"<meta name=robots content=noindex>", nil)
	count := utf8.RuneCountInString
	got := fmt.Sprint(count(p.Title), count(p.Description), count(p.Headings[0].Text), count(p.Links[0].Text), len(p.Headings), len(p.Links), p.NoIndex)
	if want := "300 500 300 200 200 5000 false"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestReadError(t *testing.T) {
	if _, err := Parse(iotest.ErrReader(io.ErrClosedPipe), Options{}); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("got %v", err)
	}
}

func FuzzParse(f *testing.F) {
	for _, c := range textCases {
		f.Add(c.markup[:min(len(c.markup), 200)])
	}
	f.Fuzz(func(t *testing.T, markup string) { wantTidy(t, parse(t, markup, nil)) })
}

func wantTidy(t *testing.T, p *Page) {
	t.Helper()
	check := func(s string, limit int) {
		if !utf8.ValidString(s) || utf8.RuneCountInString(s) > limit || s != strings.Join(strings.Fields(s), " ") || strings.ContainsAny(s, "\x00\x1b\u009b") {
			t.Errorf("%q is not tidy", s)
		}
	}
	check(p.Title, maxTitle)
	check(p.Description, maxDescription)
	for _, h := range p.Headings {
		check(h.Text, maxTitle)
	}
	for _, l := range p.Links {
		check(l.Text, maxLinkText)
		check(l.URL, 2048)
	}
}

func TestURLsOfAPageAreBoundedTogether(t *testing.T) {
	for base, want := range map[int]int{100: 5000, 2000: 520} {
		page := parse(t, "<base href=https://a.test/"+strings.Repeat("x", base)+"/>"+strings.Repeat("<a href=a>A</a>", 5000), nil)
		if len(page.Links) != want {
			t.Errorf("a base of %d bytes: %d links, want %d", base, len(page.Links), want)
		}
	}
}
