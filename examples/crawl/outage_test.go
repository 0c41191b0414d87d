package main

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/netip"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/crawlertest"
)

type resolver interface {
	LookupNetIP(ctx context.Context, network, host string) ([]netip.Addr, error)
}

// A brokenDNS answers SERVFAIL for the names that contain some text, until a given time.
type brokenDNS struct {
	resolver
	text  string
	until time.Time
}

func (d brokenDNS) LookupNetIP(ctx context.Context, network, host string) ([]netip.Addr, error) {
	if strings.Contains(host, d.text) && time.Now().Before(d.until) {
		return nil, &net.DNSError{Err: "server misbehaving", Name: host, IsTemporary: true}
	}
	return d.resolver.LookupNetIP(ctx, network, host)
}

// withBrokenDNS returns the way to a web in which every site has a page.
func withBrokenDNS(t *testing.T, text string, lasts time.Duration) crawler.Network {
	web := crawlertest.NewMemoryWeb()
	t.Cleanup(web.Close)
	web.Handle("*/*", crawlertest.Page())
	network := web.Network()
	network.Resolver = brokenDNS{network.Resolver, text, time.Now().Add(lasts)}
	return network
}

func TestOutageOfOursIsSaidAndBlamesNoSite(t *testing.T) {
	const sites = 40
	for _, c := range []struct {
		lasts          time.Duration
		code, reported int
		says           []string
	}{
		{2 * time.Minute, 0, sites, []string{"seems to be down", "is back", "(40 completed)"}},
		{time.Hour, 1, 0, []string{"seems to be down", "Check its DNS servers", "run it again with -resume"}},
	} {
		t.Chdir(t.TempDir())
		synctest.Test(t, func(t *testing.T) {
			network := withBrokenDNS(t, ".test", c.lasts)
			args := strings.Fields(resume + "-concurrency 30")
			for i := range sites {
				args = append(args, fmt.Sprintf("s%d.test", i))
			}
			var stderr strings.Builder
			code := runUntil(t.Context(), t.Context(), args, network, io.Discard, &stderr)
			if reported := strings.Count(read(t, "r"), "\n"); code != c.code || reported != c.reported {
				t.Errorf("after an outage of %v: exit %d, and %d sites reported", c.lasts, code, reported)
			}
			wantText(t, stderr.String(), c.says...)
		})
	}
}

func TestResumeOfNothingButDeadSitesIsNoOutage(t *testing.T) {
	t.Chdir(t.TempDir())
	synctest.Test(t, func(t *testing.T) {
		network := withBrokenDNS(t, "lame", 24*time.Hour)
		args := strings.Fields(resume + "live.test")
		for i := range 30 {
			args = append(args, fmt.Sprintf("lame%d.test", i))
		}
		for range 2 {
			var stderr strings.Builder
			start := time.Now()
			if code := runUntil(t.Context(), t.Context(), args, network, io.Discard, &stderr); code != 0 || time.Since(start) > time.Minute {
				t.Errorf("exit %d after %v", code, time.Since(start))
			}
			wantText(t, stderr.String(), "30 unreachable")
			time.Sleep(time.Hour)
		}
	})
}
