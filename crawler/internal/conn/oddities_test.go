package conn

import (
	"bytes"
	"compress/flate"
	"compress/zlib"
	"fmt"
	"io"
	"strings"
	"testing"
)

func TestTrailers(t *testing.T) {
	for trailers, wantDials := range map[string]int{
		"": 1, "Server-Timing: " + strings.Repeat("a", 20<<10) + "\r\n": 1,
		"no colon\r\n": 2, "X: " + strings.Repeat("a", 2*maxHeaderBytes) + "\r\n": 2,
	} {
		session, dials := rawServer(t, answering("HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nok\r\n0\r\n"+trailers+"\r\n"))
		for range 2 {
			if body, err := get(t.Context(), session, all); body != "ok" || err != nil {
				t.Errorf("%.20q: got %q, %v", trailers, body, err)
			}
		}
		if *dials != wantDials {
			t.Errorf("%.20q: %d connections, want %d", trailers, *dials, wantDials)
		}
	}
}

func TestDeflate(t *testing.T) {
	deflated := func(text string, wrapped bool) string {
		var b bytes.Buffer
		var w io.WriteCloser = zlib.NewWriter(&b)
		if !wrapped {
			w, _ = flate.NewWriter(&b, flate.BestSpeed)
		}
		fmt.Fprint(w, text)
		w.Close()
		return b.String()
	}
	huge := strings.Repeat("a", 2*MaxBody)
	for body, want := range map[string]string{
		deflated("tea", true): "tea", deflated("tea", false): "tea", deflated(huge, true): huge[:MaxBody],
		deflated("tea", true)[:5]: "",
	} {
		session, _ := rawServer(t, answering(fmt.Sprintf("HTTP/1.1 200 OK\r\nContent-Encoding: Deflate\r\nContent-Length: %d\r\n\r\n%s", len(body), body)))
		if got, err := get(t.Context(), session, all); got != want || (err != nil) != (want == "") {
			t.Errorf("%.20q: got %.20q, %v", body, got, err)
		}
	}
}

func TestSpaceBeforeTheColon(t *testing.T) {
	session, _ := rawServer(t, answering("HTTP/1.1 200 OK\r\nx-robots-tag : noindex\r\nX-Robots-Tag: nofollow\r\nContent-Length: 2\r\n\r\nok"))
	var got string
	_, err := get(t.Context(), session, func(r *Reply) int {
		got = fmt.Sprint(r.Header.Values("X-Robots-Tag"))
		return MaxBody
	})
	if got != "[nofollow noindex]" || err != nil {
		t.Errorf("got %s, %v", got, err)
	}
}
