package list

import (
	"fmt"
	"net/netip"
	"testing"
	"time"

	"github.com/lohisoft/lohibot/crawler"
)

// A write whose commit was not confirmed may have been stored or not, and is then tried again or given up.
func TestRecordReadsTheSameIfAWriteIsRepeated(t *testing.T) {
	ours, a, b := netip.MustParseAddr("127.0.0.1"), netip.MustParseAddr("127.0.0.2"), netip.MustParseAddr("127.0.0.3")
	first, rec := recorder{}.announce(crawler.Request{URL: "https://a.test/robots.txt", Server: a}, time.Second)
	rec = rec.answered(crawler.Event{Status: 200, Bytes: 7, Elapsed: time.Second, Source: ours}, 2*time.Second)
	givenUp, _ := rec.announce(crawler.Request{URL: "https://shop.a.test/x", Source: ours, Server: b}, 4*time.Second)
	second, rec := rec.announce(crawler.Request{URL: "https://a.test/y", Source: ours, Server: a}, 5*time.Second)
	last := rec.lastLine()

	const want = "2s 1s 127.0.0.1 127.0.0.2 https://a.test/robots.txt 200 7 \n5s 0s 127.0.0.1 127.0.0.2 https://a.test/y 0 0 not sent\n"
	for _, record := range []string{first + second + last, first + first + givenUp + second + second + last + last} {
		var got string
		for _, r := range readRecord(erasure{"shop.a.test": true}.fromRecord(record), Request{}) {
			got += fmt.Sprintln(r.Started.Sub(r.Visit), r.Elapsed, r.Source, r.Server, r.URL, r.Status, r.Bytes, r.Failure)
		}
		if got != want {
			t.Errorf("%q reads as\n%s", record, got)
		}
	}
}
