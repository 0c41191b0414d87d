package politeness_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"time"

	"github.com/lohisoft/lohibot/politeness"
)

func ExampleLimiter() {
	limiter, err := politeness.NewLimiter(politeness.Limits{})
	if err != nil {
		log.Fatal(err)
	}
	ctx := context.Background()

	turn, err := limiter.Wait(ctx, "www.example.com", netip.Addr{}, time.Minute)
	if err != nil {
		log.Fatal(err)
	}
	// Send the request and read the response. Say it was this:
	turn.Done(http.StatusTooManyRequests, http.Header{"Retry-After": {"3600"}})

	// The wait holds for the whole site.
	fmt.Println(time.Until(limiter.NotBefore("shop.example.com")).Round(time.Minute))
	// Output: 1h0m0s
}

func ExampleLimiter_Transport() {
	limiter, err := politeness.NewLimiter(politeness.Limits{Delay: 50 * time.Millisecond})
	if err != nil {
		log.Fatal(err)
	}
	client := &http.Client{Transport: limiter.Transport(nil)}

	site := httptest.NewServer(http.NotFoundHandler())
	defer site.Close()
	start := time.Now()
	for range 3 {
		resp, err := client.Get(site.URL)
		if err != nil {
			log.Print(err)
			return
		}
		resp.Body.Close() // the pause starts here
	}
	fmt.Println("paused twice:", time.Since(start) >= 100*time.Millisecond)
	// Output: paused twice: true
}

func ExampleOptOut() {
	var list politeness.OptOut
	if err := list.Add("https://WWW.Example.com/contact"); err != nil {
		log.Fatal(err)
	}
	for _, host := range []string{"shop.example.com", "notexample.com"} {
		domain, _ := list.Match(host) // only a file-backed list can fail
		fmt.Printf("%s: %q\n", host, domain)
	}
	// Output:
	// shop.example.com: "example.com"
	// notexample.com: ""
}
