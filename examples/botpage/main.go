// Botpage serves what LohiSoft publishes about its crawler: the page /bot, in five languages, the
// address list /bot/ips.json and, given keys, their directory. All are made from the verify.Bot
// that configures the crawler.
//
// This links the page to the owner's page of a running examples/search:
//
//	go run ./examples/botpage -listen 127.0.0.1:8081 -site-page http://127.0.0.1:8080/site
package main

import (
	"crypto"
	"errors"
	"flag"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"time"

	"github.com/lohisoft/lohibot/examples/internal/keyfile"
	"github.com/lohisoft/lohibot/verify"
)

// settings are what the operator says of one deployment.
type settings struct {
	bot      verify.Bot
	keys     []crypto.Signer
	sitePage string        // where an owner sees what is held of a site; may be empty
	revisit  time.Duration // the longest time between two visits; zero if not stated
}

func main() {
	addr, site, err := parseFlags(flag.CommandLine, os.Args[1:])
	if err != nil {
		fmt.Fprintln(os.Stderr, "botpage:", err)
		os.Exit(2)
	}
	if err := serve(addr, site); err != nil {
		fmt.Fprintln(os.Stderr, "botpage:", err)
		os.Exit(1)
	}
}

// parseFlags returns the address to listen on, and the site that the flags describe.
func parseFlags(flags *flag.FlagSet, args []string) (addr string, site http.Handler, err error) {
	s := settings{bot: verify.LohiSoftBot()}
	var keyFiles []string
	flags.StringVar(&addr, "listen", "127.0.0.1:8080", "`address` to serve on")
	flags.StringVar(&s.sitePage, "site-page", "", "link to the `URL` where owners see what is held, such as https://search.example.com/site")
	flags.DurationVar(&s.revisit, "revisit", 0, "tell owners that a site is visited again within this `time`, such as 168h")
	flags.StringVar(&s.bot.SignatureAgent, "signature-agent", "", "the https `URL` of this site's origin, as the crawler is given it (default: the host of each request)")
	flags.Func("key", "publish the Ed25519 key in `FILE`; repeat it while changing keys", func(path string) error {
		keyFiles = append(keyFiles, path) // read later, since package flag would quote a pasted key in an error
		return nil
	})
	if err := flags.Parse(args); err != nil {
		return "", nil, err
	}
	for _, path := range keyFiles {
		key, err := keyfile.Read(path)
		if err != nil {
			return "", nil, fmt.Errorf("-key: %w", err)
		}
		s.keys = append(s.keys, key)
	}
	switch {
	case flags.NArg() > 0:
		return "", nil, fmt.Errorf("unexpected argument %+q; see -h", flags.Arg(0))
	case s.bot.SignatureAgent != "" && len(s.keys) == 0:
		return "", nil, errors.New("-signature-agent needs -key")
	case s.sitePage != "" && !isWebURL(s.sitePage):
		return "", nil, fmt.Errorf("-site-page is %+q, want a URL such as https://search.example.com/site", s.sitePage)
	case s.revisit < 0:
		return "", nil, errors.New("-revisit is negative")
	}
	site, err = newSite(s)
	return addr, site, err
}

func isWebURL(s string) bool {
	u, err := url.Parse(s)
	return err == nil && (u.Scheme == "https" || u.Scheme == "http") && u.Host != "" && u.User == nil
}

func serve(addr string, site http.Handler) error {
	listener, err := net.Listen("tcp", addr)
	if err != nil {
		return err
	}
	fmt.Printf("Serving http://%s/bot\n", listener.Addr())
	server := http.Server{Handler: site, ReadTimeout: 10 * time.Second, WriteTimeout: 30 * time.Second}
	return server.Serve(listener)
}

func newSite(s settings) (http.Handler, error) {
	mux := http.NewServeMux()
	if len(s.keys) > 0 {
		directory, err := verify.DirectoryHandler(s.bot.SignatureAgent, s.keys...)
		if err != nil {
			return nil, err
		}
		mux.Handle("GET "+verify.DirectoryPath, directory)
	}
	list, err := verify.ListHandler(s.bot)
	if err != nil {
		return nil, err
	}
	page, err := newPage(s)
	if err != nil {
		return nil, err
	}
	mux.Handle("GET /bot", page)
	mux.Handle("GET /bot/{$}", page)
	mux.Handle("GET /bot/ips.json", list)
	mux.Handle("GET /{$}", http.RedirectHandler("/bot", http.StatusFound))
	return mux, nil
}
