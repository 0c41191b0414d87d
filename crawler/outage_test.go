package crawler_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/lohisoft/lohibot/crawler"
)

type resolverFunc func(ctx context.Context, network, host string) ([]netip.Addr, error)

func (f resolverFunc) LookupNetIP(ctx context.Context, network, host string) ([]netip.Addr, error) {
	return f(ctx, network, host)
}

// servFail makes DNS fail for the hosts that fails reports true for.
func (w *world) servFail(fails func(host string) bool) {
	working := w.cfg.Network.Resolver
	w.cfg.Network.Resolver = resolverFunc(func(ctx context.Context, network, host string) ([]netip.Addr, error) {
		if fails(strings.TrimSuffix(host, ".")) {
			return nil, &net.DNSError{Err: "server misbehaving", Name: host, IsTemporary: true}
		}
		return working.LookupNetIP(ctx, network, host)
	})
}

// failDials makes a dial fail with what fails returns, unless that is nil.
func (w *world) failDials(fails func(ctx context.Context, to netip.AddrPort) error) {
	working := w.cfg.Network.Dial
	w.cfg.Network.Dial = func(ctx context.Context, from netip.Addr, to netip.AddrPort) (net.Conn, error) {
		if err := fails(ctx, to); err != nil {
			return nil, &net.OpError{Op: "dial", Net: "tcp", Err: err}
		}
		return working(ctx, from, to)
	}
}

func (w *world) during(from, to time.Duration) bool {
	return time.Since(w.start) >= from && time.Since(w.start) < to
}

func silence(ctx context.Context) error {
	<-ctx.Done()
	return ctx.Err()
}

// outages break the network while down reports true.
var outages = map[string]func(w *world, down func() bool){
	"SERVFAIL": func(w *world, down func() bool) { w.servFail(func(string) bool { return down() }) },
	"no route": func(w *world, down func() bool) {
		w.failDials(func(context.Context, netip.AddrPort) error {
			return map[bool]error{true: os.NewSyscallError("connect", syscall.ENETUNREACH)}[down()]
		})
	},
	"our firewall": func(w *world, down func() bool) {
		w.failDials(func(context.Context, netip.AddrPort) error {
			return map[bool]error{true: os.NewSyscallError("connect", syscall.EPERM)}[down()]
		})
	},
	"SERVFAIL behind a cache": func(w *world, down func() bool) {
		var cached sync.Map
		upstream := w.cfg.Network.Resolver
		w.cfg.Network.Resolver = resolverFunc(func(ctx context.Context, family, host string) ([]netip.Addr, error) {
			if _, isCached := cached.Load(family + host); !isCached && down() {
				return nil, &net.DNSError{Err: "server misbehaving", Name: host, IsTemporary: true}
			}
			cached.Store(family+host, true)
			return upstream.LookupNetIP(ctx, family, host)
		})
	},
	"silence": func(w *world, down func() bool) {
		w.failDials(func(ctx context.Context, _ netip.AddrPort) error {
			if down() {
				return silence(ctx)
			}
			return nil
		})
	},
}

type lockedLog struct {
	sync.Mutex
	strings.Builder
}

func (l *lockedLog) Write(line []byte) (int, error) {
	l.Lock()
	defer l.Unlock()
	return l.Builder.Write(line)
}

func countOutcomes(results []*crawler.Result) string {
	counts := map[string]int{}
	for _, r := range results {
		counts[fmt.Sprint(r.Outcome, "/", len(r.Records), "/", r.Replace)]++
	}
	return strings.TrimPrefix(fmt.Sprint(counts), "map")
}

func TestOurOutageIsWaitedOutAndNoSiteIsBlamed(t *testing.T) {
	skipIfShort(t)
	for name, breakNetwork := range outages {
		for _, from := range []time.Duration{0, 1500 * time.Millisecond} {
			t.Run(fmt.Sprint(name, " from ", from), func(t *testing.T) {
				inWorld(t, routes{"*/": page()}, func(w *world) {
					var log lockedLog
					w.cfg.Concurrency, w.cfg.SiteTimeout = 10, time.Minute
					w.cfg.Logger = slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelWarn}))
					breakNetwork(w, func() bool { return w.during(from, 3*time.Minute) })
					w.want("outcomes", countOutcomes(w.run(numbered("s%d.test", 40)...)), "[completed/1/true:40]")
					w.want("warnings", fmt.Sprint(strings.Count(log.String(), "seems to be down"), strings.Count(log.String(), "is back")), "1 1")
				})
			})
		}
	}
}

func TestLastingOutageEndsTheRunAndTakesNoSeeds(t *testing.T) {
	for name, breakNetwork := range outages {
		t.Run(name, func(t *testing.T) {
			inWorld(t, routes{"*/": page()}, func(w *world) {
				w.cfg.Concurrency = 10
				breakNetwork(w, func() bool { return w.during(500*time.Millisecond, time.Hour) })
				var results []*crawler.Result
				err := crawler.Run(w.Context(), w.cfg, endlessSeeds(new(int)), crawler.SinkFunc(func(_ context.Context, r *crawler.Result) error {
					results = append(results, r)
					return nil
				}))
				w.want("outcomes", countOutcomes(results), "[canceled/0/false:10 completed/1/true:10]")
				if took := time.Since(w.start); !errors.Is(err, crawler.ErrNetworkDown) || took < 15*time.Minute || took > 18*time.Minute {
					w.Errorf("after %v: %v", took, err)
				}
			})
		})
	}
}

func TestDeadSitesRunAtFullSpeedAndOnlyTheListIsLookedUp(t *testing.T) {
	inWorld(t, routes{"good.test/": page()}, func(w *world) {
		w.servFail(func(host string) bool {
			if !strings.Contains(host, "good") && !strings.Contains(host, "lame") && !strings.Contains(host, "gone") {
				w.Errorf("%s was looked up", host)
			}
			return strings.Contains(host, "lame")
		})
		w.cfg.Concurrency = 10
		seeds := append(append([]string{"good.test"}, numbered("lame%d.test", 500)...), numbered("gone%d.test", 500)...)
		w.want("outcomes", countOutcomes(w.run(seeds...)), "[completed/1/true:1 unreachable/0/false:1000]")
		if took := time.Since(w.start); took > 5*time.Second { // on the fake clock, so only waiting counts
			w.Errorf("it waited %v", took)
		}
	})
}

func TestListThatStartsWithDeadSitesIsNotTakenForAnOutageForLong(t *testing.T) {
	inWorld(t, routes{"good.test/": page()}, func(w *world) {
		w.servFail(func(host string) bool { return strings.Contains(host, "lame") })
		w.cfg.Concurrency = 10
		w.want("outcomes", countOutcomes(w.run(append(numbered("lame%d.test", 12), "good.test")...)), "[completed/1/true:1 unreachable/0/false:12]")
	})
}

func TestManySitesOnOneSilentServerAreNoOutage(t *testing.T) {
	inWorld(t, routes{"*/": page()}, func(w *world) {
		w.SetHost("*", at("127.0.0.9"))
		w.failDials(func(ctx context.Context, _ netip.AddrPort) error { return silence(ctx) })
		w.want("outcomes", countOutcomes(w.run(numbered("https://s%d.test", 20)...)), "[unreachable/0/false:20]")
	})
}

func TestGuardIsChargedOnlyForRequestsThatAreSent(t *testing.T) {
	for name, cause := range map[string]syscall.Errno{"no file descriptors": syscall.EMFILE, "no route": syscall.ENETUNREACH} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, routes{"/": html("<a href=/a>a</a>", "Connection: close"), "/a": page()}, func(w *world) {
				w.failDials(func(context.Context, netip.AddrPort) error {
					return map[bool]error{true: os.NewSyscallError("socket", cause)}[w.during(1500*time.Millisecond, time.Minute)]
				})
				charged := 0
				w.cfg.Guard = func(_ context.Context, r crawler.Request) error {
					if r.Spends {
						charged++
					}
					return nil
				}
				r := w.run("a.test")[0]
				w.want("result", summary(r), "completed replace / /a")
				if sent := len(w.Requests()) - 1; charged != sent || r.Spent != sent {
					w.Errorf("%d charged and %d spent for %d requests", charged, r.Spent, sent)
				}
			})
		})
	}
}

func TestRobotsRequestThatAnOutageSwallowsIsMadeAgain(t *testing.T) {
	inWorld(t, routes{"*/": page()}, func(w *world) {
		down := func() bool { return w.during(100*time.Millisecond, 2*time.Minute) }
		outages["silence"](w, down)
		w.Handle("*/robots.txt", slow(time.Second, http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
			if down() {
				stall(out, r)
			}
		})))
		w.want("outcomes", countOutcomes(w.run(numbered("s%d.test", 20)...)), "[completed/1/true:20]")
	})
}

func TestListOfNothingButSilentSitesComesToAnEnd(t *testing.T) {
	inWorld(t, routes{"*/": page()}, func(w *world) {
		outages["silence"](w, func() bool { return true })
		w.want("outcomes", countOutcomes(w.run(numbered("https://s%d.test", 300)...)), "[unreachable/0/false:300]")
		if took := time.Since(w.start); took > 6*time.Minute {
			w.Errorf("it took %v", took)
		}
	})
}

// silenceAllBut lets only one host be reached, and counts the connections to it.
func (w *world) silenceAllBut(host string) *atomic.Int32 {
	w.SetHost(host, at("127.0.0.9"))
	var dials atomic.Int32
	w.failDials(func(ctx context.Context, to netip.AddrPort) error {
		if to.Addr().String() != "127.0.0.9" {
			return silence(ctx)
		}
		dials.Add(1)
		return nil
	})
	return &dials
}

func TestSiteThatWantsToBeLeftAloneIsNotProbed(t *testing.T) {
	inWorld(t, routes{"*/": page(), "/": reply(429, "", "Retry-After: 3600")}, func(w *world) {
		dials := w.silenceAllBut("a.test")
		w.run(append(numbered("https://s%d.test", 30), "a.test")...)
		w.want("connections", fmt.Sprint(dials.Load()), "1")
	})
}

func TestSiteThatAGuardHasSinceOptedOutIsNotProbed(t *testing.T) {
	inWorld(t, routes{"/": page()}, func(w *world) {
		dials := w.silenceAllBut("a.test")
		w.cfg.Guard = func(_ context.Context, r crawler.Request) error {
			if r.Site == "a.test" && time.Since(w.start) > time.Hour {
				return &crawler.OptOutError{Domain: r.Site}
			}
			return nil
		}
		c := w.newCrawler()
		for _, seeds := range [][]string{{"a.test"}, {"a.test"}, numbered("https://s%d.test", 30)} {
			if err := c.Run(w.Context(), crawler.Seeds(seeds...), crawler.JSONLines(io.Discard)); err != nil {
				w.Fatal(err)
			}
			time.Sleep(2 * time.Hour)
		}
		w.want("connections", fmt.Sprint(dials.Load()), "1")
	})
}

func TestSitesThatWereUnreachableShowAnOutageOnlyIfOthersHaveAnswered(t *testing.T) {
	for name, c := range map[string]struct {
		downFrom time.Duration
		want     string
	}{
		"all fail again":             {0, "[unreachable/0/false:40]"},
		"the first ones are back up": {500 * time.Millisecond, "[completed/1/true:40]"},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, routes{"*/": page()}, func(w *world) {
				w.cfg.Concurrency = 10
				w.servFail(func(string) bool { return w.during(c.downFrom, 3*time.Minute) })
				seeds := func(yield func(crawler.Seed, error) bool) {
					for _, site := range numbered("s%d.test", 40) {
						if !yield(crawler.Seed{URL: site, WasUnreachable: true}, nil) {
							return
						}
					}
				}
				var results []*crawler.Result
				err := crawler.Run(w.Context(), w.cfg, seeds, crawler.SinkFunc(func(_ context.Context, r *crawler.Result) error {
					results = append(results, r)
					return nil
				}))
				w.want("outcomes", fmt.Sprint(countOutcomes(results), err), c.want+"<nil>")
			})
		})
	}
}
