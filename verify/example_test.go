package verify_test

import (
	"context"
	"crypto/ed25519"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"

	"github.com/lohisoft/lohibot/internal/dnstest"
	"github.com/lohisoft/lohibot/verify"
)

// exampleDNS stands in for the Internet's DNS. A real program leaves
// Config.Resolver unset.
func exampleDNS() (resolver *net.Resolver, stop func()) {
	zone := dnstest.Zone{
		"66.2.0.192.in-addr.arpa": {Names: []string{"crawler1.bot.lohisoft.com"}},
	}
	for _, source := range verify.LohiSoftBot().Sources {
		zone.AddHost(source.Host, source.Addr)
	}
	server, err := dnstest.Start(zone.Answer)
	if err != nil {
		panic(err)
	}
	return dnstest.Resolver(server.Addr()), server.Close
}

func ExampleVerifier_Verify() {
	resolver, stop := exampleDNS()
	defer stop()

	v, err := verify.New(verify.Config{Bot: verify.LohiSoftBot(), Resolver: resolver})
	if err != nil {
		panic(err)
	}
	for _, addr := range []string{"79.139.58.98", "192.0.2.66"} {
		fmt.Println(v.Verify(context.Background(), netip.MustParseAddr(addr)))
	}
	// Output:
	// genuine: crawler1.bot.lohisoft.com resolves back to 79.139.58.98
	// impostor: crawler1.bot.lohisoft.com does not resolve back to 192.0.2.66
}

// A site behind a reverse proxy turns impostors away and knows the real bot.
func ExampleVerifier_Middleware() {
	resolver, stop := exampleDNS()
	defer stop()

	v, err := verify.New(verify.Config{
		Bot:             verify.LohiSoftBot(),
		Resolver:        resolver,
		TrustedProxies:  []netip.Prefix{netip.MustParsePrefix("10.0.0.0/8")},
		RejectImpostors: true,
	})
	if err != nil {
		panic(err)
	}
	site := v.Middleware(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if verdict, ok := verify.FromContext(r.Context()); ok && verdict.Status == verify.Genuine {
			fmt.Fprintln(w, "Hello,", verdict.Host)
		}
	}))

	for _, client := range []string{"79.139.58.121", "192.0.2.66"} {
		r := httptest.NewRequest(http.MethodGet, "/", nil)
		r.RemoteAddr = "10.0.0.1:50000"
		r.Header.Set("X-Forwarded-For", client)
		r.Header.Set("User-Agent", "LohiSoftBot/1.0 (+https://lohisoft.com/bot)")
		w := httptest.NewRecorder()
		site.ServeHTTP(w, r)
		fmt.Print(w.Code, " ", w.Body)
	}
	// Output:
	// 200 Hello, crawler2.bot.lohisoft.com
	// 403 This request claims to be LohiSoftBot, but its address is not that bot's.
}

// The operator publishes the list, and checks it and DNS before a crawl.
func ExampleVerifier_SelfCheck() {
	resolver, stop := exampleDNS()
	defer stop()

	bot := verify.LohiSoftBot()
	list, err := verify.ListHandler(bot)
	if err != nil {
		panic(err)
	}
	site := httptest.NewTLSServer(list)
	defer site.Close()
	bot.ListURL = site.URL + "/bot/ips.json"

	// A new machine that nobody has told DNS or the web site about.
	bot.Sources = append(bot.Sources, verify.Source{Addr: netip.MustParseAddr("192.0.2.3")})

	v, err := verify.New(verify.Config{Bot: bot, Resolver: resolver})
	if err != nil {
		panic(err)
	}
	fmt.Println(v.SelfCheck(context.Background(), site.Client()))
	// Output:
	// verify: DNS does not confirm 192.0.2.3: 192.0.2.3 has no reverse DNS name
	// verify: the list lacks 192.0.2.3
}

// A bot publishes its key and signs its requests, and a site knows it by that.
func ExampleSigner() {
	_, key, _ := ed25519.GenerateKey(nil)

	// The operator's own site.
	mux := http.NewServeMux()
	operator := httptest.NewTLSServer(mux)
	defer operator.Close()
	directory, err := verify.DirectoryHandler(operator.URL, key)
	if err != nil {
		panic(err)
	}
	mux.Handle(verify.DirectoryPath, directory)

	// A site that the bot visits.
	v, err := verify.New(verify.Config{
		Bot:    verify.Bot{Token: "ExampleBot", SignatureAgent: operator.URL},
		Hosts:  []string{"127.0.0.1"},
		Client: operator.Client(), // only because this example's certificate is self-made
	})
	if err != nil {
		panic(err)
	}
	site := httptest.NewServer(v.Middleware(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if verdict, ok := verify.FromContext(r.Context()); ok {
			fmt.Fprintln(w, verdict.Token, "is", verdict.Status, "by", verdict.Proof)
		}
	})))
	defer site.Close()

	// The bot.
	signer, err := verify.NewSigner(key, operator.URL)
	if err != nil {
		panic(err)
	}
	client := &http.Client{Transport: signer.Transport(nil)}
	resp, err := client.Get(site.URL)
	if err != nil {
		panic(err)
	}
	defer resp.Body.Close()
	_, _ = io.Copy(os.Stdout, resp.Body)
	// Output:
	// ExampleBot is genuine by signature
}

func ExampleParseList() {
	list, err := verify.ParseList([]byte(`{
		"creationTime": "2026-01-31T12:00:00.000000",
		"prefixes": [{"ipv4Prefix": "192.0.2.0/28"}, {"ipv6Prefix": "2001:db8::/64"}]
	}`))
	if err != nil {
		panic(err)
	}
	fmt.Println(list.Contains(netip.MustParseAddr("192.0.2.15")))
	fmt.Println(list.Contains(netip.MustParseAddr("192.0.2.16")))
	// Output:
	// true
	// false
}

func ExampleBot_ClaimedBy() {
	bot := verify.Bot{Token: "ExampleBot"}
	fmt.Println(bot.ClaimedBy("Mozilla/5.0 (compatible; examplebot/2.1)"))
	fmt.Println(bot.ClaimedBy("CounterexampleBot/1.0"))
	// Output:
	// true
	// false
}
