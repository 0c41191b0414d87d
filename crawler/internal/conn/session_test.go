package conn

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"log"
	"net"
	"net/http"
	"net/netip"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lohisoft/lohibot/internal/weburl"
)

const page = weburl.URL("http://a.test/")

// rawServer returns a session whose connections lead to serve, and their count.
func rawServer(t *testing.T, serve func(net.Conn, *bufio.Reader)) (*Session, *int) {
	dials := 0
	client, err := NewClient(Options{Dial: func(context.Context, netip.Addr, netip.AddrPort) (net.Conn, error) {
		dials++
		ours, theirs := net.Pipe()
		go func() {
			defer theirs.Close()
			serve(theirs, bufio.NewReader(theirs))
		}()
		return ours, nil
	}})
	if err != nil {
		t.Fatal(err)
	}
	session := client.NewSession()
	t.Cleanup(session.Close)
	return session, &dials
}

func answering(response string) func(net.Conn, *bufio.Reader) {
	return func(c net.Conn, in *bufio.Reader) {
		for _, err := http.ReadRequest(in); err == nil; _, err = http.ReadRequest(in) {
			fmt.Fprint(c, response)
		}
	}
}

func get(ctx context.Context, s *Session, limit func(*Reply) int) (body string, err error) {
	if !s.IsConnected(page) {
		if err := s.Connect(ctx, page, netip.AddrPort{}, time.Minute); err != nil {
			return "", err
		}
	}
	reply, err := s.Send(ctx, page, &http.Request{URL: page.Std()}, time.Minute, limit)
	defer reply.Release()
	if err == nil {
		err = reply.Decode(func(b []byte) { body = string(b) })
	}
	return body, err
}

func all(*Reply) int { return MaxBody }

const ok = "HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok"

func TestResponses(t *testing.T) {
	var logged bytes.Buffer
	log.SetOutput(&logged)
	defer log.SetOutput(os.Stderr)
	withHeader := func(lines string) string { return strings.Replace(ok, "\r\n", "\r\n"+lines+"\r\n", 1) }
	for response, want := range map[string]string{
		ok:                     "ok on 1",
		ok + "\r\nstray bytes": "ok on 2",
		"HTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\n" + ok:                          "ok on 1",
		"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nok\r\n0\r\n\r\n":    "ok on 1",
		withHeader("Connection: close"):                                                "ok on 2",
		withHeader("Content-Encoding: UTF-8"):                                          "ok on 1",
		withHeader("Content-Encoding: gzip\r\nContent-Encoding: compress"):             "unsupported Content-Encoding",
		strings.Replace(withHeader("Content-Encoding: gzip"), "\nok", "\n\x78\x01", 1): "unsupported Content-Encoding",
		withHeader("Content-Encoding: ascii"):                                          "ok on 1",
		strings.Replace(withHeader("Content-Encoding: lzma"), "\nok", "\n\x5d\x00", 1): "unsupported Content-Encoding",
		withHeader("No colon"):                                                         "malformed MIME header",
		withHeader("X: " + strings.Repeat("x", maxHeaderBytes)):                        "longer than 256 KiB",
		strings.Repeat("HTTP/1.1 100 Continue\r\n\r\n", 20_000):                        "longer than 256 KiB",
	} {
		synctest.Test(t, func(t *testing.T) {
			session, dials := rawServer(t, answering(response))
			_, _ = get(t.Context(), session, all) // the second shows what became of the connection
			synctest.Wait()
			body, err := get(t.Context(), session, all)
			if got := fmt.Sprint(body, " on ", *dials, ": ", err); !strings.Contains(got, want) {
				t.Errorf("%.80q: got %s, want %s", response, got, want)
			}
		})
	}
	if logged.Len() > 0 {
		t.Errorf("the process's log got %q", &logged)
	}
}

func TestAnswerThatEndsAfterItsContextIsAFailure(t *testing.T) {
	session, _ := rawServer(t, answering("HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n"))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := get(ctx, session, func(*Reply) int {
		cancel() // the empty 200 is already in
		return MaxBody
	})
	if !errors.Is(err, context.Canceled) || StageOf(err) != Exchange {
		t.Errorf("got %v", err)
	}
}

func TestConnectionIsNotUsedWhenItIsAboutToBeClosed(t *testing.T) {
	const roundTrip = 40 * time.Millisecond
	for name, c := range map[string]struct {
		keepAlive, pause time.Duration
		announced        bool
		lost, dials      int
	}{
		"Apache":                    {5 * time.Second, 5 * time.Second, true, 0, 20},
		"uvicorn":                   {5 * time.Second, 5 * time.Second, false, 0, 20},
		"gunicorn":                  {2 * time.Second, 2 * time.Second, false, 0, 20},
		"one second, announced":     {time.Second, time.Second, true, 0, 20},
		"one second, learned":       {time.Second, time.Second, false, 1, 19},
		"the usual pause":           {5 * time.Second, time.Second, false, 0, 1},
		"a long one that is unsafe": {75 * time.Second, 75 * time.Second, false, 0, 20},
		"a long one that is safe":   {75 * time.Second, 10 * time.Second, true, 0, 1},
	} {
		synctest.Test(t, func(t *testing.T) {
			response := ok
			if c.announced {
				response = strings.Replace(ok, "\r\n", fmt.Sprintf("\r\nKeep-Alive: timeout=%.0f, max=100\r\n", c.keepAlive.Seconds()), 1)
			}
			// The request leaves before the server's goodbye arrives, and comes too late.
			session, dials := rawServer(t, func(conn net.Conn, in *bufio.Reader) {
				for idleSince := time.Now(); ; idleSince = time.Now() {
					if _, err := http.ReadRequest(in); err != nil || time.Since(idleSince)+roundTrip > c.keepAlive {
						return
					}
					fmt.Fprint(conn, response)
				}
			})
			lost := 0
			for range 20 {
				if _, err := get(t.Context(), session, all); err != nil {
					lost++
				}
				session.ExpectPause(c.pause)
				time.Sleep(c.pause)
			}
			if lost != c.lost || *dials != c.dials {
				t.Errorf("%s: %d requests lost on %d connections, want %d on %d", name, lost, *dials, c.lost, c.dials)
			}
		})
	}
}

// A busy process comes late to its connections, and must not then redo every handshake.
func TestUnplannedIdleTime(t *testing.T) {
	for idle, want := range map[time.Duration]bool{3 * time.Second: true, 4900 * time.Millisecond: false, 5100 * time.Millisecond: false, 8 * time.Second: true} {
		if got := new(keepAlive).outlasts(idle); got != want {
			t.Errorf("after %v: reused is %t", idle, got)
		}
	}
}
