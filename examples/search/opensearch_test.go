//go:build unix

package main

import (
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/lohisoft/lohibot/crawler/crawlertest"
	"github.com/lohisoft/lohibot/examples/opensearchtest"
	"github.com/lohisoft/lohibot/examples/pgtest"
)

const password = "hunter2"

func (p program) expectNoPassword() {
	p.t.Helper()
	var shown string
	for _, path := range []string{"/?q=page", "/api/search?q=page", "/site?domain=a.test", "/healthz", "/metrics"} {
		shown += p.get(path).body
	}
	if shown += p.String(); strings.Contains(shown, password) {
		p.t.Errorf("the password is in\n%s", shown)
	}
}

func TestNoErrorShowsAPassword(t *testing.T) {
	t.Chdir(t.TempDir())
	refusing := httptest.NewServer(crawlertest.Reply(http.StatusUnauthorized, ""))
	defer refusing.Close()
	host := strings.TrimPrefix(refusing.URL, "http://")
	for _, args := range []string{
		"-opensearch http://me:PASSWORD@" + host, "-opensearch http://me:PASSWORD%@" + host, "-opensearch me:PASSWORD@" + host,
		"-opensearch http://me:PASSWORD,PASSWORD@" + host, "-opensearch http://me:PASSWORD@" + host + " -backup copy",
		"-fleet postgres://me:PASSWORD%@" + host, "-fleet postgres://" + host + "/db?password=PASSWORD&sslmode=nonsense",
		"-fleet postgres://" + host + " http://me:PASSWORD@" + host,
	} {
		code, said := once(t, strings.Fields("-listen 127.0.0.1:0 "+strings.ReplaceAll(args, "PASSWORD", password))...)
		if code == 0 || said == "" || strings.Contains(said, password) {
			t.Errorf("%s: exit status %d after\n%s", args, code, said)
		}
	}
}

func TestACrawlIntoOpenSearchBehindTLSAndAPassword(t *testing.T) {
	node, err := url.Parse(opensearchtest.Index(t))
	must(t, err)
	var isDown atomic.Bool
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: node.Scheme, Host: node.Host})
	front := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, given, _ := r.BasicAuth(); given != password || isDown.Load() {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		proxy.ServeHTTP(w, r)
	}))
	defer front.Close()
	web, dir := emptyWeb(t), t.TempDir()
	writeFile(t, dir+"/ca", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: front.Certificate().Raw})))
	t.Setenv("OPENSEARCH_PASSWORD", password)
	address := "https://me@" + front.Listener.Addr().String() + node.Path
	cluster := []string{"-opensearch", address + "," + address + " " + address, "-opensearch-ca", dir + "/ca"}

	web.Handle("*/", crawlertest.Reply(http.StatusOK, "<title>page</title>"))
	before := start(t, web.Network(), "-db", dir+"/db", "old.test")
	before.await(t, crawled)
	before.stop()

	writeFile(t, dir+"/list", "")
	p := start(t, web.Network(), append(cluster, "-db", dir+"/db", "-exclude", dir+"/list", "a.test", "b.test")...)
	p.awaitPages(2)
	writeFile(t, dir+"/list", "old.test\nb.test\n")
	p.awaitPages(1)
	p.await(t, "domain=old.test pages_removed=1") // from the file
	p.expectHealth(http.StatusOK, "ok")

	second := start(t, web.Network(), append(cluster, "-db", dir+"/second")...)
	second.expect("page", "https://a.test/")
	if second.stop(); strings.Contains(second.String(), "demo") {
		t.Errorf("a second search of the cluster printed\n%s", second)
	}

	isDown.Store(true)
	p.expectHealth(http.StatusServiceUnavailable, "the index does not answer")
	p.expectNoPassword()
	isDown.Store(false)
	p.stop()
}

func TestAFollowerFillsOpenSearch(t *testing.T) {
	t.Parallel()
	cluster, database := opensearchtest.Index(t), pgtest.Database(t)
	f := crawledFleet(t, database, "a.test", "b.test")
	p := start(t, emptyWeb(t).Network(), "-db", t.TempDir()+"/db", "-fleet", database, "-opensearch", cluster)
	p.awaitPages(2)
	must(t, f.OptOut(t.Context(), "b.test"))
	p.awaitPages(1)
	p.expectHealth(http.StatusOK, "ok")

	must(t, f.Remove(t.Context(), "a.test"))
	p.awaitPages(0)
	second := start(t, emptyWeb(t).Network(), "-db", t.TempDir()+"/db", "-opensearch", cluster)
	if second.stop(); strings.Contains(second.String(), "demo") {
		t.Errorf("a search that only serves the follower's empty index printed\n%s", second)
	}
}
