package crawler_test

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/crawlertest"
)

func host(h crawlertest.Host) func(*world) {
	return func(w *world) { w.SetHost("a.test", h) }
}

func at(addrs ...string) (h crawlertest.Host) {
	for _, a := range addrs {
		h.Addrs = append(h.Addrs, netip.MustParseAddr(a))
	}
	return h
}

func toHTTPS(w http.ResponseWriter, r *http.Request) {
	if r.TLS == nil {
		moved("https://a.test"+r.URL.Path).ServeHTTP(w, r)
	} else {
		page("http://a.test/a", "http://a.test/b").ServeHTTP(w, r)
	}
}

func TestFindingTheSite(t *testing.T) {
	web := routes{"/*": page()}
	tell(t, []story{
		{name: "www", seed: "a.test", routes: routes{"www.a.test/": page()}, asked: "www.a.test/R www.a.test/", result: "completed replace www.a.test/"},
		{name: "HTTP if 443 is closed", seed: "a.test", routes: web, setUp: host(crawlertest.Host{NoHTTPS: true}), asked: "http://a.test/R http://a.test/", result: "completed replace http://a.test/"},
		{name: "no HTTP unless bare", routes: web, setUp: host(crawlertest.Host{NoHTTPS: true}), result: "unreachable until:10m0s"},
		{name: "no HTTP after a bad certificate", seed: "a.test", routes: web, setUp: host(crawlertest.Host{BadCert: true}), result: "unreachable until:10m0s"},
		{
			name: "www after a bad certificate", seed: "a.test", routes: routes{"*/*": page()}, setUp: host(crawlertest.Host{BadCert: true}),
			asked: "www.a.test/R www.a.test/", result: "completed replace www.a.test/",
		},
		{name: "no other origin round a failing robots.txt", seed: "a.test", routes: routes{"/robots.txt": found("//nowhere.test/robots.txt"), "www.a.test/": page()}, asked: "/R", result: "unreachable until:10m0s"},
		{name: "no such host", seed: "a.test", result: "unreachable until:10m0s"},
		{
			name:   "its own origin before other hosts, of which dead ones use up nothing",
			routes: routes{"/": page(append(numbered("//dead%d.a.test/", 6), "//shop.a.test/", "/a/b")...), "/a/b": page(), "shop.a.test/": page()},
			asked:  "/R / /a/b shop.a.test/R shop.a.test/", result: "completed replace / /a/b shop.a.test/",
		},
		{
			name:   "HTTP links once they are known to lead to HTTPS",
			routes: routes{"/*": http.HandlerFunc(toHTTPS)},
			asked:  "/R / http://a.test/R http://a.test/a /a /b", result: "completed replace / /a /b gone:http://a.test/a",
		},
		{name: "second address", routes: web, setUp: host(at("127.255.0.1", "127.0.0.5")), asked: "/R /", result: "completed replace /"},
		{name: "home page, then the seed", seed: "https://a.test/deep/page", routes: routes{"/*": page("/a")}, asked: "/R / /deep/page /a", result: "completed replace / /deep/page /a"},
	})
}

func TestP9OnlyCheckedIPv4AddressesAreDialled(t *testing.T) {
	inWorld(t, nil, func(w *world) {
		var dialled []string
		w.cfg.Concurrency, w.cfg.Network.AllowPrivate = 1, []netip.Prefix{netip.MustParsePrefix("10.1.0.0/16")}
		w.cfg.Network.Dial = func(_ context.Context, from netip.Addr, to netip.AddrPort) (net.Conn, error) {
			dialled = append(dialled, fmt.Sprint(from, ">", to))
			return nil, errors.New("this test opens no socket")
		}
		w.SetHost("a.test", at("2001:db8::1", "127.0.0.1", "169.254.0.1", "100.64.0.1", "0.0.0.0", "224.0.0.1", "10.2.0.1"))
		w.SetHost("b.test", at("::1", "10.2.0.1", "::ffff:10.1.0.1"))
		results := w.run("https://a.test", "https://b.test", "http://0x7f.1")
		w.want("dialled", fmt.Sprint(dialled), "[127.0.0.1>10.1.0.1:443]")
		w.want("error", results[2].Err.Error(), "robots.txt is unavailable: refused 127.0.0.1 for 127.0.0.1: not a public IPv4 address, and its network is not allowed")
	})
}

func TestMoves(t *testing.T) {
	tell(t, []story{
		{
			name:   "for good, to be visited from the root",
			routes: routes{"/robots.txt": moved("//b.test/"), "/*": moved("//b.test/deep"), "b.test/*": page()},
			asked:  "/R / b.test/R b.test/", result: "moved replace gone:/ to:b.test/ | completed replace b.test/",
		},
		{
			name:   "for now",
			routes: routes{"/": found("/x"), "/x": moved("//b.test/"), "b.test/": page()},
			asked:  "/R / /x b.test/R b.test/", result: "moved to:b.test/ | completed replace b.test/",
		},
		{
			name:   "three at most",
			routes: routes{"/": found("//b.test"), "b.test/": found("//c.test"), "c.test/": found("//d.test"), "d.test/": found("//e.test"), "e.test/": page()},
			asked:  "/R / b.test/R b.test/ c.test/R c.test/ d.test/R d.test/", result: "moved to:b.test/ | moved to:c.test/ | moved to:d.test/ | moved to:e.test/",
		},
		{
			name:   "in a circle",
			routes: routes{"/": html(`<meta http-equiv=refresh content="0;//b.test">`), "b.test/": found("//www.a.test/")},
			asked:  "/R / b.test/R b.test/", result: "moved to:b.test/ | moved to:www.a.test/",
		},
		{name: "not of other pages", routes: routes{"/": page("/out"), "/out": found("//b.test/"), "b.test/": page()}, asked: "/R / /out", result: "completed replace /"},
	})
}

func TestRoughPages(t *testing.T) {
	endless := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for r.Context().Err() == nil {
			fmt.Fprint(w, "<title>endless</title>", strings.Repeat(" ", 1<<16))
		}
	})
	home := page("/a")
	tell(t, []story{
		{name: "endless", routes: routes{"/": home, "/a": endless}, asked: "/R / /a", result: "completed replace / /a"},
		{name: "zip bomb", routes: routes{"/": home, "/a": html(strings.Repeat(zipped(strings.Repeat(" ", 1<<20)), 99), "Content-Encoding: gzip")}, asked: "/R / /a", result: "completed replace / /a"},
		{name: "broken zip", routes: routes{"/": home, "/a": html(zipped("<title>x</title>")[:20], "Content-Encoding: gzip")}, asked: "/R / /a /a", result: "completed /"},
		{name: "no type", routes: routes{"/": html("<!DOCTYPE html><a href=/a>a</a>", "Content-Type:"), "/a": html("%PDF-1.7", "Content-Type:")}, asked: "/R / /a", result: "completed replace /"},
		{name: "sloppy type", routes: routes{"/": html("<title>x", "Content-Type: TEXT/HTML charset=utf-8")}, asked: "/R /", result: "completed replace /"},
		{name: "missing", routes: routes{"/": page("/a", "/b"), "/b": reply(410, "")}, asked: "/R / /a /b", result: "completed replace / gone:/a gone:/b"},
		{name: "no home page", routes: routes{"/a": page()}, asked: "/R /", result: "completed gone:/"},
		{name: "bare percent sign", routes: routes{"/": home, "/a": found("/100%"), "/100%": page()}, asked: "/R / /a /100%25", result: "completed replace / /100%25"},
		{name: "loop", routes: routes{"/": home, "/a": found("/b"), "/b": found("/a?utm_source=b")}, asked: "/R / /a /b", result: "completed replace /"},
		{name: "switching protocols", routes: routes{"/": home, "/a": reply(101, "", "Connection: upgrade", "Upgrade: x")}, asked: "/R / /a", result: "completed replace /"},
		{name: "closing connections", routes: routes{"/": html("<a href=/a>a</a>", "Connection: close"), "/a": page()}, asked: "/R / /a", result: "completed replace / /a"},
		{
			name: "site timeout in a request", routes: routes{"/": home, "/a": stall}, setUp: func(w *world) { w.cfg.SiteTimeout = 5 * time.Second },
			asked: "/R / /a", result: "timed-out / until:7s",
		},
		{
			name: "sitemap index, zipped, on this site only",
			routes: routes{
				"/robots.txt": rules("Sitemap: https://b.test/map\nSitemap: https://a.test/index.xml"), "*/*": page(),
				"/index.xml": html("<sitemap><loc>https://a.test/1.xml.gz</loc></sitemap>", "Content-Type: text/xml"),
				"/1.xml.gz":  html(zipped("<url><loc>https://b.test/</loc></url><url><loc>https://a.test/a</loc></url>"), "Content-Type: application/gzip"),
			},
			asked: "/R / /index.xml /1.xml.gz /a", result: "completed replace / /a",
		},
	})
}

func TestResultIsBounded(t *testing.T) {
	var markup strings.Builder
	for i := range 1200 {
		fmt.Fprintf(&markup, "<a href=/a>text %d</a><a href=/%[1]d.jpg>x</a><a href=//b.test/%[1]d>x</a><a href=/deep/%[1]d>x</a>", i)
	}
	inWorld(t, routes{"/": html(markup.String()), "/*": page()}, func(w *world) {
		skips := 0
		w.cfg.Observe = func(_ context.Context, e crawler.Event) {
			if e.Kind == crawler.Skipped {
				skips++
			}
		}
		r := w.run("a.test")[0]
		w.want("anchors, links, skips, skips observed", fmt.Sprint(len(r.Records[1].Anchors), len(r.Links), len(r.Skips), skips), "50 500 100 2382")
	})
}

func TestGuard(t *testing.T) {
	inWorld(t, routes{"/*": page("/skip", "/a", "/stop", "/b")}, func(w *world) {
		var asked []string
		stop := errors.New("stop")
		w.cfg.Guard = func(_ context.Context, r crawler.Request) error {
			asked = append(asked, fmt.Sprintf("%v:%s:%t", time.Since(w.start), short(r.URL), r.Spends))
			return map[string]error{"/skip": crawler.ErrSkip, "/stop": stop}[short(r.URL)]
		}
		r := w.run("a.test")[0]
		w.want("guard", strings.Join(asked, " "), "0s:/robots.txt:false 1s:/:true 2s:/skip:true 2.02s:/a:true 3.02s:/stop:true")
		w.want("asked", w.asked(), "/R / /a")
		w.want("result", fmt.Sprint(summary(r), " ", r.Spent, errors.Is(r.Err, stop)), "vetoed / /a 2 true")
	})
}

func TestLackOfFileDescriptorsIsNotTheSitesFault(t *testing.T) {
	for lasting, want := range map[time.Duration]string{time.Minute: "completed replace / /a <nil>", time.Hour: "canceled crawler: out of file descriptors"} {
		inWorld(t, routes{"/*": page("/a")}, func(w *world) {
			dial := w.cfg.Network.Dial
			w.cfg.SiteTimeout = 10 * time.Second
			w.cfg.Network.Dial = func(ctx context.Context, from netip.Addr, to netip.AddrPort) (net.Conn, error) {
				if time.Since(w.start) < lasting {
					return nil, os.NewSyscallError("socket", syscall.EMFILE)
				}
				return dial(ctx, from, to)
			}
			c, err := crawler.New(w.cfg)
			if err != nil {
				w.Fatal(err)
			}
			r, err := c.Visit(w.Context(), crawler.Seed{URL: "a.test"})
			if got := fmt.Sprint(summary(r), " ", err); !strings.HasPrefix(got, want) {
				w.Errorf("got %s, want %s", got, want)
			}
		})
	}
}
