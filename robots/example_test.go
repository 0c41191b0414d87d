package robots_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"

	"github.com/lohisoft/lohibot/robots"
)

func ExampleParse() {
	rules := robots.Parse([]byte(`User-agent: *
Disallow: /shop/
Allow: /shop/*.html$
Crawl-delay: 2.5
`), "MyBot")

	for _, path := range []string{"/", "/shop/cart", "/shop/beans.html"} {
		fmt.Printf("%s %+v\n", path, rules.Verdict(&url.URL{Path: path}))
	}
	fmt.Println(rules.CrawlDelay())
	// Output:
	// / {Allowed:true Line:0 Text:}
	// /shop/cart {Allowed:false Line:2 Text:Disallow: /shop/}
	// /shop/beans.html {Allowed:true Line:3 Text:Allow: /shop/*.html$}
	// 2.5s
}

func ExampleGate() {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, "User-agent: MyBot\nDisallow: /private")
	}))
	defer site.Close()

	gate := &robots.Gate{
		Token: "MyBot",
		Fetch: func(ctx context.Context, u *url.URL) (*http.Response, error) {
			req, err := http.NewRequestWithContext(ctx, http.MethodGet, u.String(), nil)
			if err != nil {
				return nil, err
			}
			req.Header.Set("User-Agent", "MyBot/1.0 (+https://example.com/bot)")
			return site.Client().Transport.RoundTrip(req)
		},
	}

	page, _ := url.Parse(site.URL + "/private/diary")
	err := gate.Check(context.Background(), page)
	if later, ok := errors.AsType[*robots.UnavailableError](err); ok {
		fmt.Println("try again after", later.NotBefore)
	} else if errors.Is(err, robots.ErrForbidden) {
		fmt.Println(err)
	}
	// Output: forbidden by robots.txt, line 2: "Disallow: /private"
}

func ExampleGate_Transport() {
	mux := http.NewServeMux()
	mux.HandleFunc("/robots.txt", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "User-agent: MyBot\nDisallow: /private") })
	mux.Handle("/news", http.RedirectHandler("/private/news", http.StatusFound))
	site := httptest.NewServer(mux)
	defer site.Close()

	gate := &robots.Gate{Token: "MyBot"}
	client := &http.Client{Transport: gate.Transport(nil)}

	resp, err := client.Get(site.URL + "/news")
	if forbidden, ok := errors.AsType[*robots.ForbiddenError](err); ok {
		fmt.Println("the redirect is not followed, because of", forbidden.Text)
	} else if err == nil {
		resp.Body.Close()
	}
	// Output: the redirect is not followed, because of Disallow: /private
}
