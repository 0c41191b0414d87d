package fetch

import (
	"fmt"
	"runtime"
	"testing"
)

// BenchmarkLedger measures all that a Run keeps of a finished site.
func BenchmarkLedger(b *testing.B) {
	for _, sites := range []int{20_000, 200_000, 2_000_000} {
		b.Run(fmt.Sprint(sites), func(b *testing.B) {
			for b.Loop() {
				var before, after runtime.MemStats
				runtime.GC()
				runtime.ReadMemStats(&before)
				l := NewLedger(20)
				for i := range sites {
					l.Claim(fmt.Sprintf("s%d.test", i))
				}
				runtime.GC()
				runtime.ReadMemStats(&after)
				b.ReportMetric(float64(after.HeapAlloc-before.HeapAlloc)/float64(len(l.accounts)), "B/site")
			}
		})
	}
}
