package crawler_test

import (
	"context"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/crawlertest"
	"github.com/lohisoft/lohibot/politeness"
	"github.com/lohisoft/lohibot/verify"
)

func TestRefusedUses(t *testing.T) {
	site := func(robots string, headers ...string) routes {
		return routes{"/robots.txt": rules(robots), "/": page("/a", "/b"), "/a": html("<title>A</title>", headers...), "/b": page()}
	}
	trains := func(w *world) {
		w.cfg.Bot, w.cfg.Use = verify.Bot{Token: "MyBot", UserAgents: []string{"MyBot/1.0"}}, "ai-train"
	}
	tell(t, []story{
		{name: "the whole site", routes: site("Content-Signal: search=no\nAllow: /"), asked: "/R", result: "forbidden replace gone:/"},
		{name: "a path", routes: site("Content-Usage: /a search=n"), asked: "/R / /b", result: "completed replace / /b gone:/a"},
		{name: "a header", routes: site("", "Content-Usage: search=n"), asked: "/R / /a /b", result: "completed replace / /b gone:/a"},
		{name: "another use", routes: site("Content-Signal: ai-train=no", "Content-Usage: train-ai=n"), asked: "/R / /a /b", result: "completed replace / /a /b"},
		{name: "a bot's own use", routes: site("Content-Signal: search=yes, ai-train=no"), setUp: trains, asked: "/R", result: "forbidden replace gone:/"},
		{
			name: "a bot's own use in a header", routes: site("Content-Signal: search=no", "Content-Usage: train-ai=n"), setUp: trains,
			asked: "/R / /a /b", result: "completed replace / /b gone:/a",
		},
	})
}

func TestUseRefusedInA304(t *testing.T) {
	refuses := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("If-None-Match") == "" {
			html("<title>Tea</title>", `ETag: "1"`).ServeHTTP(w, r)
		} else {
			reply(304, "", "Content-Usage: search=n").ServeHTTP(w, r)
		}
	})
	inWorld(t, routes{"/": refuses}, func(w *world) {
		c, err := crawler.New(w.cfg)
		if err != nil {
			w.Fatal(err)
		}
		seed := crawler.Seed{URL: "https://a.test/"}
		for _, want := range []string{"/", "gone:/"} {
			r, err := c.Visit(w.Context(), seed)
			if err != nil || !strings.HasSuffix(summary(r), " "+want) {
				w.Fatalf("got %+v, %v; want %s", r, err, want)
			}
			seed.Memory = r.Memory
			time.Sleep(24 * time.Hour)
		}
	})
}

func TestP3NoShortPauseTowardsAPublicAddress(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		web := crawlertest.NewMemoryWeb()
		defer web.Close()
		web.Handle("*/*", page("/a"))
		for _, host := range []string{"a.test", "b.test"} {
			web.SetHost(host, crawlertest.Host{Addrs: []netip.Addr{netip.MustParseAddr("11.0.0.1")}})
		}
		var logged strings.Builder
		cfg := crawler.Config{
			UserAgent: "MyBot", Limits: politeness.Limits{Delay: 1}, Network: web.Network(),
			Logger: slog.New(slog.NewTextHandler(&logged, &slog.HandlerOptions{Level: slog.LevelWarn})),
		}
		cfg.Network.Dial = func(ctx context.Context, from netip.Addr, to netip.AddrPort) (net.Conn, error) {
			return web.Network().Dial(ctx, from, netip.AddrPortFrom(netip.MustParseAddr("127.0.0.2"), to.Port())) // a pipe in memory
		}
		err := crawler.Run(t.Context(), cfg, crawler.Seeds("a.test", "b.test", "private.test"), crawler.SinkFunc(func(_ context.Context, r *crawler.Result) error {
			if len(r.Records) != 2 || !r.NotBefore.IsZero() {
				t.Errorf("%s: %s", r.Site, summary(r))
			}
			return nil
		}))
		if err != nil || strings.Count(logged.String(), "\n") != 1 {
			t.Errorf("got %v, and the warnings %q", err, &logged)
		}
		ends := map[string]time.Time{}
		for _, r := range web.Requests() {
			if end, ok := ends[r.Host]; ok && (r.Start.Sub(end) >= 250*time.Millisecond) == (r.Host == "private.test") {
				t.Errorf("%s came after a pause of %v", r.URL, r.Start.Sub(end))
			}
			ends[r.Host] = r.End
		}
	})
}

func TestP7RegistrySuffixStopsRequestsAndPurgesNothing(t *testing.T) {
	excluding := func(lines string) func(*world) {
		return func(w *world) {
			file := filepath.Join(w.TempDir(), "exclude.txt")
			err := os.WriteFile(file, []byte(lines), 0o600)
			if err == nil {
				w.cfg.OptOut, err = politeness.OpenOptOut(file)
			}
			if err != nil {
				w.Fatal(err)
			}
		}
	}
	site := routes{"a.co.uk/": page()}
	tell(t, []story{
		{name: "alone", routes: site, seed: "a.co.uk", setUp: excluding("co.uk"), result: "opted-out"},
		{name: "beside the site's own line", routes: site, seed: "a.co.uk", setUp: excluding("co.uk\na.co.uk"), result: "opted-out purge:a.co.uk"},
	})
}

func TestPagesThatStandInForOthers(t *testing.T) {
	const question = "<h1>Are you 18?</h1><a href=/yes>Yes, enter</a>"
	tell(t, []story{
		{name: "a question of age", routes: routes{"/*": html(question)}, asked: "/R /", result: "walled gone:/"},
		{
			name: "one behind redirects is asked for once", routes: routes{"/": page("/a", "/b"), "/a": found("/wait?a"), "/b": found("/wait?b"), "/wait": html(question)},
			asked: "/R / /a /wait?a /b", result: "completed replace / gone:/a gone:/b gone:/wait?a",
		},
		{name: "one that is known by its address", routes: routes{"/*": found("/age-gate?to=%2F")}, asked: "/R /", result: "walled gone:/"},
		{name: "one over a real page is not answered", routes: routes{"/": html("<h1>Wines</h1>" + longText + question)}, asked: "/R /", result: "completed replace /"},
		{name: "not found", routes: routes{"/": page("/a"), "/a": html("<h1>Page not found</h1><a href=/b>B</a>")}, asked: "/R / /a", result: "completed replace / gone:/a"},
		{name: "a share button of the site's own", routes: routes{"/": page("/?share=email")}, asked: "/R /", result: "completed replace /"},
	})
}
