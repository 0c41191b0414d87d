package harvest

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/lohisoft/lohibot/crawler/internal/content"
	"github.com/lohisoft/lohibot/crawler/internal/quota"
	"github.com/lohisoft/lohibot/extract"
	"github.com/lohisoft/lohibot/internal/weburl"
)

func newHarvest(limit int) *Harvest {
	pool := quota.NewPool(1 << 30)
	return New(pool.Open(limit), pool.Open(limit))
}

// gather takes a path or URL and its markup in turn.
func gather(h *Harvest, pages ...string) []Page {
	for i := 0; i < len(pages); i += 2 {
		u, _ := weburl.URL("https://a.test/").Follow(pages[i])
		parsed, _ := extract.Parse(strings.NewReader(pages[i+1]), extract.Options{URL: u.Std()})
		h.Add(content.NewPage(u, "a.test", parsed))
	}
	return h.Collect(func(host string) bool { return strings.HasPrefix(host, "out.") })
}

func TestOnePageOneRecord(t *testing.T) {
	const mug, jug = "<title>Mug</title><h1>Mug</h1>", "<title>Jug</title><h1>Jug</h1>"
	names := func(path string) string { return "<link rel=canonical href=" + path + ">" }
	for name, c := range map[string]struct {
		pages []string
		want  string
	}{
		"a hidden token differs":           {[]string{"/a", mug + "<input type=hidden value=1>", "/b", mug + "<input type=hidden value=2>"}, "/a"},
		"an index file with a clock":       {[]string{"/", mug + "<p>10:00", "/index.php", mug + "<p>10:01"}, "/"},
		"www. with a clock":                {[]string{"/a", mug + "<p>10:00", "//www.a.test/a/", mug + "<p>10:01"}, "/a"},
		"a variant after its canonical":    {[]string{"/mug", mug, "/sale/mug", mug + names("/mug") + "<p>Sale"}, "/mug"},
		"a variant before its canonical":   {[]string{"/sale/mug", mug + names("/mug") + "<p>Sale", "/mug", mug}, "/mug"},
		"two variants, canonical unread":   {[]string{"/a", mug + names("/mug") + "<p>A", "/b", mug + names("/mug") + "<p>B"}, "/a"},
		"a second home page with a clock":  {[]string{"/", mug + "<p>10:00", "/home", mug + names("/") + "<p>10:01"}, "/"},
		"a home that is another page":      {[]string{"/", mug, "/home", jug + names("/")}, "/ /home"},
		"an index file that is another":    {[]string{"/", mug, "/index.php", jug}, "/ /index.php"},
		"a print view":                     {[]string{"/mug", mug, "/mug?print=1", "<title>Tea shop</title><h1>Mug</h1>" + names("/mug")}, "/mug"},
		"a print view that comes first":    {[]string{"/p/7", "<title>Tlač: Mug</title><h1>Mug</h1>" + names("/mug"), "/mug", mug}, "/mug"},
		"a view with a plainer title":      {[]string{"/mug", "<title>Mug | Shop</title><h1>Mug</h1>", "/v/7", mug + names("/mug")}, "/mug"},
		"one heading, a wrong canonical":   {[]string{"/mug", mug, "/sprint", "<title>Sprint | Mug</title><h1>Mug</h1>" + names("/mug")}, "/mug /sprint"},
		"a wrong canonical":                {[]string{"/mug", mug, "/jug", jug + names("/mug")}, "/mug /jug"},
		"all name the home page":           {[]string{"/", mug + "<p>Hello", "/a", mug + names("/") + "<p>Prices", "/b", mug + names("/") + "<p>Hours"}, "/ /a /b"},
		"one title, different texts":       {[]string{"/a", mug + "<p>Prices", "/b", mug + "<p>Hours"}, "/a /b"},
		"one title, different pictures":    {[]string{"/a", "<title>Photo</title><img src=1>", "/b", "<title>Photo</title><img src=2>"}, "/a /b"},
		"a canonical that is not for us":   {[]string{"/mug", mug + "<meta name=robots content=noindex>", "/a", mug + names("/mug")}, "/a"},
		"a canonical on some other domain": {[]string{"/a", mug + names("//b.test/a")}, "/a"},
	} {
		var got []string
		for _, p := range gather(newHarvest(1<<20), c.pages...) {
			if p.Indexed {
				got = append(got, p.URL.Path())
			}
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s: got %q, want %s", name, got, c.want)
		}
	}
}

func TestLinkTextsReachTheirPage(t *testing.T) {
	h := newHarvest(1 << 20)
	h.Alias("https://a.test/old", "https://a.test/older")
	h.Alias("https://a.test/older", "https://a.test/tea/")
	h.Alias("https://a.test/x", "https://a.test/y")
	h.Alias("https://a.test/y", "https://a.test/x")
	pages := gather(h,
		"/", `<a href=/tea>Slash</a><a href=http://www.a.test/tea/index.html>Index</a><a href=/old>Moved</a><a href=/x>Loop</a><a href=/tea/ rel=nofollow>No</a>`,
		"//out.a.test/", `<a href=//a.test/tea/>Opted out</a>`,
		"/tea/", `<title>Tea</title><a href=/old>Itself</a><a href=//out.b.test/>Opted out</a><a href=//b.test/>Friend</a>`)
	if got := fmt.Sprint(len(pages), pages[1].Anchors, len(pages[0].Internal), pages[1].Outbound); got != "2 [Slash Index Moved] 3 [{https://b.test/ Friend false}]" {
		t.Error(got)
	}
}

func TestTellingTextsComeFirstWhenThereAreTooMany(t *testing.T) {
	var links strings.Builder
	for i := range 60 {
		fmt.Fprintf(&links, "<a href=/a>4.%d</a><a href=/a>Table %[1]d</a>", i)
	}
	pages := gather(newHarvest(1<<20), "/a", "", "/", links.String()+"<a href=/a>Rare words</a><a href=/a>Common words</a>", "/b", "<a href=/a>Common words</a>")
	if got := pages[0].Anchors; len(got) != 50 || !slices.Equal(got[:3], []string{"Common words", "Rare words", "Table 0"}) || got[49] != "Table 47" {
		t.Errorf("%q", got)
	}
}

func TestOutboundLinksAreSharedBetweenSites(t *testing.T) {
	var links strings.Builder
	for i := range 600 {
		fmt.Fprintf(&links, "<a href=//tracker.test/%d>Bug</a><a href=//user%[1]d.forum.test/>User</a>", i)
	}
	perSite := map[string]int{}
	for _, p := range gather(newHarvest(1<<20), "/", links.String(), "/friends", "<a href=//friend.test/>Friend</a><a href=//friend.test/cv>CV</a>") {
		for _, link := range p.Outbound {
			perSite[weburl.Site(link.To.Host())]++
		}
	}
	if got := fmt.Sprint(perSite); got != "map[forum.test:249 friend.test:2 tracker.test:249]" {
		t.Error(got)
	}
}

func TestRecordIsKeptWhenMemoryRunsOut(t *testing.T) {
	p := gather(newHarvest(100), "/", "<title>T</title>"+strings.Repeat("<h2>Heading</h2>", 9)+"<a href=//b.test/1>One</a><a href=//b.test/2>Two</a>")[0]
	if p.Title != "T" || len(p.Headings) != 2 || len(p.Outbound) != 1 {
		t.Errorf("%+v", p)
	}
}

func TestLinkTextsThatSayNothing(t *testing.T) {
	for want, texts := range map[int]string{
		0: "Comments: 0|3 comments|No Comments|Comments (12)|Leave a reply|Keine Kommentare|Komentáre: 2|5 komentářů|1 commentaire|" +
			"2024-03-12|12. 3. 2024|3/12/24|March 3rd, 2024|Monday, 4 Mar 2024 at 10:15 am|3. März 2024|12. marca 2024|5. října 2023|1er août 2024|May 2024|2 days ago",
		1: "1984|May|3.11.2|Comments on the 2024 budget|Comments|Concert on 3 March 2024|Windows 11|10 marathons|Top 10 replies to spam|Marketing 2024",
	} {
		for text := range strings.SplitSeq(texts, "|") {
			pages := gather(newHarvest(1<<20), "/", fmt.Sprintf("<a href=/a>%s</a><a href=//b.test>%[1]s</a>", text), "/a", "<title>A</title>")
			if len(pages[1].Anchors) != want || min(len(pages[0].Outbound[0].Text), 1) != want {
				t.Errorf("%q: got %q and %v", text, pages[1].Anchors, pages[0].Outbound)
			}
		}
	}
}

// With fewer than four digits, only its words bring a date to the pattern.
func TestShortDatesAndCountsSayNothing(t *testing.T) {
	texts := strings.Split("1 day ago|vor 2 Tagen|pred 3 dňami|před 4 dny|il y a 5 jours|No responses|2 Antworten|1 réponse", "|")
	for month := range strings.FieldsSeq(`Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec Jänner März Mai Oktober Dezember fevrier février avril juin juillet août décembre
		mája júna júla ledna února března dubna května června července srpna září října listopadu prosince`) {
		texts = append(texts, "3. "+month)
	}
	for _, text := range texts {
		if !saysNothing(text) {
			t.Errorf("%q is kept", text)
		}
	}
}

func TestShareButtonsAreNoLinks(t *testing.T) {
	for want, hrefs := range map[int]string{
		0: "sharer/sharer.php?u= sharer.php intent/tweet?text=Tea pin/create/button/?url=x share?url=https://short.test/1 " +
			"?text=Look+https%3A%2F%2Fwww.a.test%2Frye add?linkurl=https://a.test/rye",
		1: "about ?ref=https://a.test/ search?q=a.test share?id=7 submit shares/price?url=x go?url=https://pizza.test/ our-page",
	} {
		for href := range strings.FieldsSeq(hrefs) {
			if got := gather(newHarvest(1<<20), "/", `<a href="//b.test/`+href+`">Go</a>`)[0].Outbound; len(got) != want {
				t.Errorf("%s: got %v", href, got)
			}
		}
	}
}
