// Botpage serves what LohiSoft publishes about its crawler: the page /bot, in
// English, German and French, and the address list /bot/ips.json. Both are made
// from the value that the crawler runs by.
package main

import (
	"flag"
	"fmt"
	"net"
	"net/http"
	"os"
	"time"

	"github.com/lohisoft/lohibot/verify"
)

func main() {
	addr := flag.String("listen", "127.0.0.1:8080", "`address` to serve on")
	flag.Parse()
	if flag.NArg() > 0 {
		fmt.Fprintf(os.Stderr, "botpage: unexpected argument %+q\n", flag.Arg(0))
		flag.Usage()
		os.Exit(2)
	}
	if err := serve(*addr); err != nil {
		fmt.Fprintln(os.Stderr, "botpage:", err)
		os.Exit(1)
	}
}

func serve(addr string) error {
	site, err := newSite(verify.LohiSoftBot())
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", addr)
	if err != nil {
		return err
	}
	fmt.Printf("Serving http://%s/bot\n", listener.Addr())
	server := http.Server{Handler: site, ReadTimeout: 10 * time.Second, WriteTimeout: 30 * time.Second}
	return server.Serve(listener)
}

func newSite(bot verify.Bot) (http.Handler, error) {
	list, err := verify.ListHandler(bot)
	if err != nil {
		return nil, err
	}
	page, err := newPage(bot)
	if err != nil {
		return nil, err
	}
	mux := http.NewServeMux()
	mux.Handle("GET /bot", page)
	mux.Handle("GET /bot/{$}", page)
	mux.Handle("GET /bot/ips.json", list)
	mux.Handle("GET /{$}", http.RedirectHandler("/bot", http.StatusFound))
	return mux, nil
}
