package classify

import (
	"errors"
	"net/http"
	"strings"
	"testing"

	"github.com/lohisoft/lohibot/crawler/internal/content"
	"github.com/lohisoft/lohibot/crawler/internal/fate"
	"github.com/lohisoft/lohibot/extract"
	"github.com/lohisoft/lohibot/internal/weburl"
)

func reply(status int, markup string, header ...string) *content.Reply {
	const u = weburl.URL("https://a.test/a")
	r := &content.Reply{URL: u, Status: status, Header: http.Header{}}
	for i := 0; i < len(header); i += 2 {
		r.Header.Set(header[i], header[i+1])
	}
	if markup != "" {
		page, _ := extract.Parse(strings.NewReader(markup), extract.Options{URL: u.Std(), Header: r.Header, Status: status})
		r.Page = content.NewPage(u, "a.test", page)
	}
	return r
}

func TestReply(t *testing.T) {
	const page, form = "<title>Tea</title>", "<input type=password>"
	prose := strings.Repeat("<p>Some words about tea.", 50)
	unreadable, sitemap := reply(200, ""), reply(200, "<title>Welcome to nginx!</title>")
	unreadable.Err, sitemap.Kind = errors.New("broken"), content.ForSitemap
	for name, c := range map[string]struct {
		reply *content.Reply
		asked Asked
		want  fate.Fate
	}{
		"a page":                     {reply(200, page), Asked{}, fate.Stored},
		"noindex":                    {reply(200, page, "X-Robots-Tag", "noindex"), Asked{}, fate.NoIndex},
		"not HTML":                   {reply(200, ""), Asked{}, fate.NotHTML},
		"unreadable":                 {unreadable, Asked{}, fate.Failed},
		"a sitemap":                  {sitemap, Asked{}, fate.SitemapRead},
		"304":                        {reply(304, ""), Asked{Conditional: true}, fate.Unchanged},
		"304 that was not asked for": {reply(304, ""), Asked{}, fate.TryLater},
		"301":                        {reply(301, "", "Location", "/b"), Asked{}, fate.MovedForGood},
		"307":                        {reply(307, "", "Location", "/b"), Asked{}, fate.MovedForNow},
		"301 to nowhere":             {reply(301, ""), Asked{}, fate.OtherStatus},
		"a refresh":                  {reply(200, `<meta http-equiv=refresh content="0;/b">`), Asked{}, fate.MovedForNow},
		"a refresh to itself":        {reply(200, `<meta http-equiv=refresh content="0;/a">`), Asked{}, fate.Stored},
		"a slow one on a bare page":  {reply(200, `<meta http-equiv=refresh content="3;/b">`), Asked{}, fate.MovedForNow},
		"a slow one on a full page":  {reply(200, `<meta http-equiv=refresh content="3;/b">`+prose), Asked{}, fate.Stored},
		"404":                        {reply(404, page), Asked{}, fate.Missing},
		"408":                        {reply(408, ""), Asked{}, fate.TryLater},
		"418":                        {reply(418, page), Asked{}, fate.OtherStatus},
		"429":                        {reply(429, ""), Asked{}, fate.Failed},
		"503":                        {reply(503, page), Asked{}, fate.Failed},
		"402":                        {reply(402, page), Asked{}, fate.Wall},
		"a form behind a redirect":   {reply(200, form), Asked{Redirected: true}, fate.Wall},
		"a form behind a link":       {reply(200, form), Asked{}, fate.Stored},
		"a challenge by header":      {reply(429, "", "Cf-Mitigated", "challenge"), Asked{}, fate.Challenge},
		"a challenge by markup":      {reply(503, `<script id=anubis_challenge></script>`), Asked{}, fate.Challenge},
		"a default page":             {reply(200, "<title>Welcome to nginx!</title>"), Asked{}, fate.Placeholder},
		"a parked domain":            {reply(200, "<title>a.test is for sale</title>"), Asked{}, fate.Placeholder},
		"maintenance":                {reply(200, "<title>Down for maintenance</title>", "X-Robots-Tag", "noindex"), Asked{}, fate.Maintenance},
	} {
		got := Reply(c.reply, c.asked)
		if isRedirect := c.want == fate.MovedForGood || c.want == fate.MovedForNow; got.Fate != c.want || isRedirect != (got.Location != "") {
			t.Errorf("%s: got %+v, want fate %d", name, got, c.want)
		}
	}
}
