package robots

import (
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/text/encoding/charmap"
)

const shut = "User-agent: *\nDisallow: /"

type answer struct {
	status int
	header http.Header
	body   string
}

func redirectTo(location string) answer {
	return answer{status: 301, header: http.Header{"Location": {location}}}
}

// A fakeFetch takes a second to answer, and fails for a URL that it lacks.
type fakeFetch struct {
	answers map[string]answer
	mu      sync.Mutex
	calls   int
}

func (f *fakeFetch) fetch(ctx context.Context, u *url.URL) (*http.Response, error) {
	f.mu.Lock()
	f.calls++
	f.mu.Unlock()
	select {
	case <-time.After(time.Second):
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	a, ok := f.answers[u.String()]
	if !ok {
		return nil, errors.New("connection refused")
	}
	return &http.Response{StatusCode: a.status, Header: a.header, Body: io.NopCloser(strings.NewReader(a.body))}, nil
}

func newGate(answers map[string]answer) (*Gate, *fakeFetch) {
	f := &fakeFetch{answers: answers}
	return &Gate{Token: "MyBot", Fetch: f.fetch}, f
}

func check(t *testing.T, g *Gate, page string) string {
	t.Helper()
	err := g.Check(t.Context(), mustURL(t, page))
	if _, later := errors.AsType[*UnavailableError](err); later {
		return "later"
	} else if errors.Is(err, ErrForbidden) {
		return "forbidden"
	} else if err != nil {
		return err.Error()
	}
	return "allowed"
}

func TestGateReadsTheStatus(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for _, c := range []struct {
			answer
			want string
		}{
			{answer{200, nil, shut}, "forbidden"},
			{answer{404, nil, shut}, "allowed"},
			{answer{403, nil, shut}, "allowed"},
			{answer{403, http.Header{"Cf-Mitigated": {"challenge"}}, ""}, "later"},
			{answer{202, http.Header{"X-Amzn-Waf-Action": {"challenge"}}, ""}, "later"},
			{answer{429, nil, ""}, "later"},
			{answer{503, nil, ""}, "later"},
			{answer{302, nil, ""}, "later"},
			{redirectTo("/robots.txt"), "later"},
			{redirectTo("ftp://a.test/robots.txt"), "later"},
			{redirectTo("https://down.test/robots.txt"), "later"},
		} {
			g, _ := newGate(map[string]answer{"https://a.test/robots.txt": c.answer})
			if got := check(t, g, "https://a.test/page"); got != c.want {
				t.Errorf("%+v: got %s, want %s", c.answer, got, c.want)
			}
		}
	})
}

func TestUnreadableEncodingAllowsNothing(t *testing.T) {
	const file = "User-agent: *\nDisallow: /private\n"
	var zipped strings.Builder
	z, _ := gzip.NewWriterLevel(&zipped, gzip.NoCompression) // the level is valid
	fmt.Fprint(z, "\n"+file)
	z.Close()
	widened := func(zeros int) string {
		padding := strings.Repeat("\x00", zeros)
		return strings.Join(strings.Split(file, ""), padding) + padding
	}
	ebcdic, _ := charmap.CodePage037.NewEncoder().String(strings.ReplaceAll(file, "\n", "\u0085")) // it has these characters

	synctest.Test(t, func(t *testing.T) {
		for _, c := range []struct{ name, coding, body, want string }{
			{"brotli", "br", "\x0b\x10\x80" + file + "\x03", "later"},
			{"two codings", "gzip, ZSTD", file, "later"},
			{"gzip that Fetch left", "gzip", zipped.String(), "later"},
			{"gzip without its header", "", zipped.String(), "later"},
			{"UTF-16 without its mark", "", widened(1), "later"},
			{"UTF-32", "", "\xff\xfe\x00\x00" + widened(3), "later"},
			{"EBCDIC", "", ebcdic, "later"},

			{"gzip that Fetch undid", "gzip", file, "allowed"},
			{"a charset in the wrong header", "UTF-8", file, "allowed"},
			{"empty", "br", "", "allowed"},
			{"UTF-16", "", "\xff\xfe" + widened(1), "allowed"},
			{"Latin-1", "", "# caf\xe9", "allowed"},
			{"stray control characters", "", "#\x00\x01\n" + file + "\x1a", "allowed"},
			{"a page", "", "<!DOCTYPE html>\x01<title>Home</title>", "allowed"},
			{"a picture", "", "GIF89a\x01\x00\x01\x00", "allowed"},
		} {
			g, _ := newGate(map[string]answer{"https://a.test/robots.txt": {200, http.Header{"Content-Encoding": {c.coding}}, c.body}})
			if got := check(t, g, "https://a.test/page"); got != c.want {
				t.Errorf("%s: got %s, want %s", c.name, got, c.want)
			}
			if c.coding == "" && Parse([]byte(c.body), "MyBot").ForbidsAll() != (c.want == "later") {
				t.Errorf("%s: Parse disagrees with the Gate", c.name)
			}
		}
	})
}

func TestGateFollowsFiveRedirects(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		answers := map[string]answer{"https://h6.test/robots.txt": {200, nil, shut}}
		for i := range 6 {
			answers[fmt.Sprintf("https://h%d.test/robots.txt", i)] = redirectTo(fmt.Sprintf("//h%d.test/robots.txt", i+1))
		}
		g, f := newGate(answers)
		got := []string{check(t, g, "https://h0.test/"), check(t, g, "https://h1.test/"), check(t, g, "https://h6.test/")}
		if fmt.Sprint(got, f.calls) != "[later forbidden forbidden] 12" {
			t.Errorf("got %v after %d fetches", got, f.calls)
		}
	})
}

func TestGateCache(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, f := newGate(map[string]answer{
			"https://a.test/robots.txt":    {status: 404},
			"http://a.test/robots.txt":     {status: 404},
			"https://busy.test/robots.txt": {status: 503, header: http.Header{"Retry-After": {"3600"}}},
		})
		g.MaxOrigins = 2
		for i, step := range []struct {
			after time.Duration
			page  string
			calls int
		}{
			{0, "https://a.test/", 1},
			{23 * time.Hour, "https://A.TEST.:443/x", 1},
			{time.Hour, "https://a.test/", 2},
			{0, "http://a.test/", 3}, // another origin
			{0, "https://busy.test/", 4},
			{59 * time.Minute, "https://busy.test/", 4},
			{time.Minute, "https://busy.test/", 5},
			{0, "https://a.test/", 6}, // evicted
		} {
			time.Sleep(step.after)
			check(t, g, step.page)
			if f.calls != step.calls {
				t.Fatalf("step %d: %d fetches, want %d", i, f.calls, step.calls)
			}
		}
	})
}

func TestGateFetchesOnceAndOutlivesTheFirstCaller(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, f := newGate(map[string]answer{"https://a.test/robots.txt": {200, nil, shut}})
		var callers sync.WaitGroup
		callers.Go(func() {
			ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
			defer cancel()
			if err := g.Check(ctx, mustURL(t, "https://a.test/")); !errors.Is(err, context.DeadlineExceeded) {
				t.Errorf("the impatient caller got %v", err)
			}
		})
		synctest.Wait()
		for range 50 {
			callers.Go(func() {
				if got := check(t, g, "https://a.test/"); got != "forbidden" {
					t.Errorf("got %s", got)
				}
			})
		}
		callers.Wait()
		if f.calls != 2 {
			t.Errorf("%d fetches, want the cancelled one and one more", f.calls)
		}
	})
}

func TestTheStatusAndTheLinesAreTold(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const file = "User-agent: other\nDisallow: /a\nUser-agent: *\nAllow: /b # why\nContent-Signal: ai-train=no\nContent-Signal: search=no"
		for status, want := range map[int]string{200: "200 map[4:Allow: /b 6:Content-Signal: search=no]", 403: "403 map[]", 503: "unavailable 503"} {
			g, _ := newGate(map[string]answer{"https://a.test/robots.txt": {status: status, body: file}})
			g.Use = "search"
			var got string
			rules, err := g.Rules(t.Context(), &url.URL{Scheme: "https", Host: "a.test"})
			if unavailable, ok := errors.AsType[*UnavailableError](err); ok {
				got = fmt.Sprint("unavailable ", unavailable.Status)
			} else {
				got = fmt.Sprint(rules.Status(), maps.Collect(rules.Lines()))
			}
			if got != want {
				t.Errorf("got %s, want %s", got, want)
			}
		}
	})
}
