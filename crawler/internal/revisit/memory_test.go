package revisit

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/lohisoft/lohibot/crawler/internal/coverage"
	"github.com/lohisoft/lohibot/crawler/internal/harvest"
	"github.com/lohisoft/lohibot/crawler/internal/quota"
	"github.com/lohisoft/lohibot/crawler/internal/seen"
	"github.com/lohisoft/lohibot/internal/weburl"
)

// version1 is the format as users have stored it. It must stay readable.
const version1 = `{"settings":14695981039346656037,"visits":3,"last_whole":"2026-12-01T00:00:00Z","samples_left":5,"small":true,"home_links":7,
"pages":[{"url":"https://a.test/","title":"Home","description":"Teas","headings":[{"level":1,"text":"Tea"}],"links":[0,1,2],"digest":9,"visit":3,"link_digest":7,"etag":"\"x\""},
{"url":"https://shop.a.test/","title":"Shop","visit":2,"modified":"Tue, 01 Dec 2026 00:00:00 GMT","date_only":true},{"url":"https://a.test/","texts_only":true,"links":[0]}],
"links":[{"to":"https://shop.a.test/","text":"Buy"},{"to":"https://b.test/","text":"B"},{"to":"https://c.test/","text":"C"}]}`

func packed(text string) string {
	var zipped bytes.Buffer
	z := gzip.NewWriter(&zipped)
	fmt.Fprint(z, text)
	z.Close()
	return "1." + base64.RawURLEncoding.EncodeToString(zipped.Bytes())
}

func planFor(memory string) *Plan {
	return NewPlan(Options{Site: "a.test", Memory: memory, Account: quota.NewPool(MaxUnpacked).Open(MaxUnpacked)})
}

func TestVersion1IsRead(t *testing.T) {
	p := planFor(packed(version1))
	home := p.Recall("https://a.test/")
	got := fmt.Sprint(p.Unseen(), home.Title, home.Description, home.Headings, len(home.Links), len(home.Outbound), len(p.RecallTexts()),
		p.known["https://a.test/"].header(), p.known["https://shop.a.test/"].header())
	if want := `[https://a.test/ https://shop.a.test/]HomeTeas[{1 Tea}] 1 2 1 map[If-None-Match:["x"]] map[If-Modified-Since:[Tue, 01 Dec 2026 00:00:00 GMT]]`; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	// Two samples have been taken since the whole visit, and this would be the third.
	if past := p.Past(); past.Remembered[1].Age != 3 || past.Unaccounted != 1 || p.old.SamplesLeft != 2 {
		t.Errorf("got %+v and %d samples left", past, p.old.SamplesLeft)
	}
}

func textOf(t *testing.T, memory string) string {
	z, err := gzip.NewReader(base64.NewDecoder(base64.RawURLEncoding, strings.NewReader(memory[len(version+"."):])))
	if err != nil {
		t.Fatal(err)
	}
	text, _ := io.ReadAll(z)
	return string(text)
}

func TestWithoutHostsLeavesNoTrace(t *testing.T) {
	text := textOf(t, WithoutHosts(packed(version1), func(host string) bool { return host == "b.test" || host == "shop.a.test" }))
	if strings.Contains(text, "b.test") || strings.Contains(strings.ToLower(text), "shop") || !strings.Contains(text, `"links":[{"to":"https://c.test/","text":"C"}]`) {
		t.Error(text)
	}
}

var answered = Ending{Verdict: coverage.Verdict{Answered: true}, Finished: true}

func TestNoIndexPageLeavesOnlyItsLinkTexts(t *testing.T) {
	text := textOf(t, planFor("").Remember([]harvest.Page{
		{URL: "https://a.test/", Indexed: true},
		{URL: "https://a.test/secret", Internal: []harvest.Link{{To: "https://a.test/", Text: "Start"}}},
	}, answered))
	if strings.Contains(text, "secret") || !strings.Contains(text, "Start") {
		t.Error(text)
	}
}

func TestMemoryGivesUpDetailBeforeAnyPage(t *testing.T) {
	memory := planFor("").Remember([]harvest.Page{
		{URL: "https://a.test/", Indexed: true, Title: "Home"},
		{URL: "https://a.test/big", Indexed: true, Title: strings.Repeat("x", MaxUnpacked), Outbound: []harvest.Link{{To: "https://b.test/"}}},
	}, answered)
	p := planFor(memory)
	got := fmt.Sprint(p.Unseen(), p.Recall("https://a.test/").Title, p.Recall("https://a.test/big") == nil, Hosts(memory))
	if want := "[https://a.test/ https://a.test/big]Hometrue [a.test]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestMemoryGivesUpTheOwnersNotesBeforeAnyDetail(t *testing.T) {
	end := answered
	end.Seen = seen.Notes{Complete: true, ByHost: map[string][]byte{"a.test": make([]byte, 8000)}}
	title := strings.Repeat("x", MaxUnpacked-8000)
	memory := planFor("").Remember([]harvest.Page{{URL: "https://a.test/", Indexed: true, Title: title}}, end)
	if page := planFor(memory).Recall("https://a.test/"); page == nil || AccountOf(memory).Answer("https://a.test/x").Fate != seen.Unknown {
		t.Errorf("the page is brief, or the notes are called complete: %.100s", textOf(t, memory))
	}
}

// FuzzMemory passes the checksum, as only someone who edits a memory would.
func FuzzMemory(f *testing.F) {
	f.Add(version1)
	f.Add(`{"pages":[{"url":"https://a.test/","links":[4],"etag":"a\r\nCookie: b"},{"url":"https://b.test/"},{"url":"a"}]}`)
	f.Add(`{"seen":{"by_host":{"a.test":"/////w8="},"robots":[{"root":"https://a.test/","lines":{"-1":"x\nDisallow: /"}}]}}`)
	f.Fuzz(func(t *testing.T, text string) {
		_ = AccountOf(packed(text)).Answer("https://a.test/x").Fate.String()
		p := planFor(packed(text))
		p.RecallTexts()
		for _, u := range p.Unseen() {
			p.Recall(u)
			if header := fmt.Sprint(p.known[u].header()); weburl.Site(u.Host()) != "a.test" || strings.ContainsAny(header, "\r\n") {
				t.Errorf("%s would be asked for with %q", u, header)
			}
		}
		WithoutHosts(packed(text), func(string) bool { return false })
	})
}
