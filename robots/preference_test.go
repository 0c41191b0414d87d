package robots

import (
	"bytes"
	"compress/zlib"
	"fmt"
	"net/http"
	"testing"
	"testing/synctest"
)

func TestPreference(t *testing.T) {
	const all = "User-agent: *\n"
	for _, c := range []struct{ name, file, path, use, want string }{ // want is Allowed and Line
		{"silence", all + "Allow: /", "/", "search", "true 0"},
		{"a no", all + "Content-Signal: search=no, ai-train=no", "/a", "search", "false 2"},
		{"a yes", all + "Content-Signal: search=yes,ai-train=no", "/a", "search", "true 2"},
		{"another use", all + "Content-Signal: ai-train=no, ai-search=no", "/", "search", "true 0"},
		{"a use of one's own", all + "Content-Usage: archive=n", "/", "archive", "false 2"},
		{"the draft's name for training", all + "Content-Usage: train-ai=n", "/", "ai-train", "false 2"},
		{"Cloudflare's name for training", all + "Content-Signal: ai-train=no", "/", "train-ai", "false 2"},
		{"as people type it", "\ufeffuser-agent:*\r\n CONTENT-SIGNAL : AI-Train = Yes  Search = No # why\r\n", "/", "search", "false 2"},
		{"a comment", all + "# Content-Signal: search=no", "/", "search", "true 0"},
		{"parameters", all + "Content-Usage: search=n;until=2030", "/", "search", "false 2"},
		{"a parameter is no use", all + "Content-Usage: train-ai=y;search=n", "/", "search", "true 0"},
		{"an unknown answer", all + "Content-Usage: search=never", "/", "search", "true 0"},
		{"the last of one line", all + "Content-Usage: search=n, search=y", "/", "search", "true 2"},
		{"inside a path", all + "Content-Usage: /diary/\tsearch=n\nContent-Usage: search=y", "/diary/1", "search", "false 2"},
		{"outside a path", all + "Content-Usage: /diary/ search=n\nContent-Usage: search=y", "/news", "search", "true 3"},
		{"a longer yes", all + "Content-Signal: search=no\nContent-Signal: /pub search=yes", "/pub/1", "search", "true 3"},
		{"a longer line on another use", all + "Content-Usage: search=n\nContent-Usage: /a train-ai=y", "/a", "search", "false 2"},
		{"wildcards and escapes", all + "Content-Usage: /*/denník$ search=n", "/a/denn%C3%ADk", "search", "false 2"},
		{"a tie", all + "Content-Usage: /a search=y\nContent-Usage: /a search=n", "/a", "search", "false 3"},
		{"the two kinds disagree", all + "Content-Signal: search=no\nContent-Usage: /a search=y", "/a", "search", "false 2"},
		{"another bot's group", "User-agent: Other\nContent-Signal: search=no\n\n" + all + "Allow: /", "/", "search", "true 0"},
		{"our own group comes first", all + "Content-Signal: search=no\nAllow: /\nUser-agent: MyBot\nAllow: /", "/", "search", "true 0"},
		{"groups of one name add up", all + "Allow: /\n" + all + "Content-Signal: search=no", "/", "search", "false 4"},
	} {
		rules, u := Parse([]byte(c.file), "MyBot"), mustURL(t, "https://a.test"+c.path)
		if v := rules.Preference(u, c.use); fmt.Sprint(v.Allowed, v.Line) != c.want {
			t.Errorf("%s: got %+v, want %s", c.name, v, c.want)
		}
		if !rules.Allowed(u) || rules.ForbidsAll() {
			t.Errorf("%s: a preference forbids the fetch", c.name)
		}
	}
}

func TestPreferenceEndsNoGroup(t *testing.T) {
	for _, line := range []string{"Content-Signal: search=yes", "Content-Usage: search=y"} {
		if !Parse([]byte("User-agent: MyBot\n"+line+"\nUser-agent: Other\nDisallow: /"), "MyBot").ForbidsAll() {
			t.Errorf("%s has ended the group", line)
		}
	}
}

func TestGateObeysItsUse(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const file = "User-agent: *\nDisallow: /b\nContent-Signal: search=yes, ai-train=no\nContent-Usage: /diary search=n"
		for use, want := range map[string]string{
			"":         "allowed forbidden allowed false",
			"search":   "allowed forbidden forbidden false",
			"ai-train": "forbidden forbidden forbidden true",
		} {
			g, _ := newGate(map[string]answer{"https://a.test/robots.txt": {status: 200, body: file}})
			g.Use = use
			rules, err := g.Rules(t.Context(), mustURL(t, "https://a.test/"))
			if err != nil {
				t.Fatal(err)
			}
			got := fmt.Sprintf("%s %s %s %t", check(t, g, "https://a.test/a"), check(t, g, "https://a.test/b"), check(t, g, "https://a.test/diary"), rules.ForbidsAll())
			if got != want {
				t.Errorf("%q: got %s, want %s", use, got, want)
			}
		}
	})
}

func TestGateInflates(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var b bytes.Buffer
		z := zlib.NewWriter(&b)
		fmt.Fprint(z, shut)
		z.Close()
		for body, want := range map[string]string{b.String(): "forbidden", b.String()[:10]: "later"} {
			g, _ := newGate(map[string]answer{"https://a.test/robots.txt": {200, http.Header{"Content-Encoding": {"deflate"}}, body}})
			if got := check(t, g, "https://a.test/"); got != want {
				t.Errorf("%q: got %s, want %s", body, got, want)
			}
		}
	})
}
