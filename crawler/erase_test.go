package crawler_test

import (
	"context"
	"net/http"
	"net/netip"
	"strings"
	"syscall"
	"testing"

	"github.com/lohisoft/lohibot/crawler/crawlertest"
)

// TestPartialViewNeverErasesASite checks what a sink would act on, whatever was asked.
func TestPartialViewNeverErasesASite(t *testing.T) {
	bareFails := func(w *world) { w.servFail(func(host string) bool { return host == "a.test" }) }
	bareIsDown := func(how func(context.Context) error) func(*world) {
		return func(w *world) {
			w.SetHost("a.test", at("127.0.0.9"))
			w.failDials(func(ctx context.Context, to netip.AddrPort) error {
				if to.Addr().String() == "127.0.0.9" {
					return how(ctx)
				}
				return nil
			})
		}
	}
	www := routes{"www.a.test/": page()}
	for name, c := range map[string]struct {
		routes routes
		setUp  func(*world)
		seed   string
		want   string
	}{
		"SERVFAIL, and www. stands in":           {www, bareFails, "a.test", "completed www.a.test/"},
		"SERVFAIL, and www. is empty":            {routes{"www.a.test/": http.NotFoundHandler()}, bareFails, "a.test", "unreachable gone:www.a.test/"},
		"SERVFAIL, and www. forbids":             {routes{"www.a.test/robots.txt": rules("Disallow: /")}, bareFails, "a.test", "forbidden gone:www.a.test/"},
		"silence, and www. stands in":            {www, bareIsDown(silence), "a.test", "completed www.a.test/"},
		"a refusal, and www. stands in":          {www, bareIsDown(func(context.Context) error { return syscall.ECONNREFUSED }), "a.test", "completed www.a.test/"},
		"a 404, and www. stands in":              {routes{"/": http.NotFoundHandler(), "www.a.test/": page()}, nil, "a.test", "completed www.a.test/ gone:/"},
		"a loop, and www. stands in":             {routes{"/": found("/"), "www.a.test/": page()}, nil, "a.test", "completed www.a.test/"},
		"a default page, and www. stands in":     {routes{"/": html("<title>Welcome to nginx!</title>"), "www.a.test/": page()}, nil, "a.test", "completed www.a.test/"},
		"a default page, and www. is empty":      {routes{"/": html("<title>Welcome to nginx!</title>"), "www.a.test/": http.NotFoundHandler()}, nil, "a.test", "unavailable gone:www.a.test/"},
		"a 404, and www. challenges":             {routes{"/": http.NotFoundHandler(), "www.a.test/robots.txt": html(anubis)}, nil, "a.test", "challenged"},
		"a subdomain":                            {routes{"club.a.test/": page()}, nil, "https://club.a.test/", "completed club.a.test/"},
		"a subdomain that forbids all":           {routes{"club.a.test/robots.txt": rules("Disallow: /")}, nil, "club.a.test", "forbidden gone:club.a.test/"},
		"a subdomain that has moved":             {routes{"club.a.test/": moved("//b.test/")}, nil, "club.a.test", "moved gone:club.a.test/ to:b.test/"},
		"a maintenance notice":                   {routes{"/": html("<title>Down for maintenance</title>")}, nil, "a.test", "unavailable"},
		"one on an inner page":                   {routes{"/": page("/a"), "/a": html("<title>Down for maintenance</title>")}, nil, "a.test", "completed /"},
		"a detour to one bare page":              {routes{"/": found("/x"), "/x": html("<title>Moment</title>")}, nil, "a.test", "completed /x"},
		"an empty body":                          {routes{"/": html("")}, nil, "a.test", "completed /"},
		"a home page in false gzip":              {routes{"/": html("\x78\x9c\x03\x00", "Content-Encoding: gzip")}, nil, "a.test", "unavailable"},
		"a server's default page":                {routes{"/": html("<title>Welcome to nginx!</title>")}, nil, "a.test", "unavailable"},
		"a home page in brotli":                  {routes{"/": html("?", "Content-Encoding: br")}, nil, "a.test", "unavailable"},
		"an inner page in brotli":                {routes{"/": page("/a"), "/a": html("?", "Content-Encoding: br")}, nil, "a.test", "completed /"},
		"a detour to a noindex page":             {routes{"/": found("/x"), "/x": html("<title>Moment</title>", "X-Robots-Tag: noindex")}, nil, "a.test", "completed gone:/x"},
		"a detour to another host":               {routes{"/": found("//status.a.test/"), "status.a.test/*": page("/a")}, nil, "a.test", "completed status.a.test/ status.a.test/a"},
		"a cached home page over a dead backend": {routes{"/": page(numbered("/p%d", 9)...), "/*": found("/")}, nil, "a.test", "completed /"},
		"detours to one notice": {
			routes{"/": page("/a", "/b", "/c"), "/a": page(), "/*": found("/x"), "/x": html("<title>Down for maintenance</title>")}, nil, "a.test", "completed / /a",
		},
		"a budget that is spent in one folder": {routes{"/*": page("/about", "/~ann/cv")}, budget(3), "a.test/~ann/", "completed / /~ann/ /~ann/cv"},

		// What looks like those, and is whole.
		"a site that is only on www.": {www, nil, "a.test", "completed replace www.a.test/"},
		"a bare name without HTTPS": {
			routes{"www.a.test/*": page("/a")}, func(w *world) { w.SetHost("a.test", crawlertest.Host{NoHTTPS: true}) },
			"a.test", "completed replace www.a.test/ www.a.test/a",
		},
		"one page under construction":    {routes{"/": page("/a", "/b"), "/a": html("<title>Under construction</title>"), "/b": page()}, nil, "a.test", "completed replace / /b"},
		"a seed on www.":                 {www, nil, "www.a.test", "completed replace www.a.test/"},
		"a site that lives on a subhost": {routes{"/": moved("//sk.a.test/"), "sk.a.test/": page()}, nil, "a.test", "completed replace sk.a.test/ gone:/"},
		"a detour to a real home page":   {routes{"/": found("/sk/"), "/sk/": page("a"), "/sk/a": page()}, nil, "a.test", "completed replace /sk/ /sk/a"},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, c.routes, func(w *world) {
				if c.setUp != nil {
					c.setUp(w)
				}
				got, _, _ := strings.Cut(summary(w.run(c.seed)[0]), " until:")
				w.want("result", got, c.want)
			})
		})
	}
}
