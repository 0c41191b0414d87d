//go:build linux

package main

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/lohisoft/lohibot/crawler/crawlertest"
)

// BenchmarkListLength crawls sites of one page, 100 at a time, in a process of its own.
func BenchmarkListLength(b *testing.B) {
	for _, sites := range []int{20_000, 200_000} {
		b.Run(fmt.Sprint(sites), func(b *testing.B) {
			web := newWeb(b)
			web.Handle("*/*", crawlertest.Page())
			var seeds strings.Builder
			for i := range sites {
				fmt.Fprintf(&seeds, "http://s%d.test/\n", i)
			}
			write(b, "seeds", seeds.String())
			for b.Loop() {
				cmd := command(b, web, ":", "-seeds seeds")
				var summary strings.Builder
				cmd.Stderr = &summary
				if err := cmd.Start(); err != nil {
					b.Fatal(err)
				}
				peak := peakMiB(cmd.Process.Pid)
				if err := cmd.Wait(); err != nil || !strings.Contains(summary.String(), fmt.Sprint(sites, " completed")) {
					b.Fatal(err, &summary)
				}
				b.ReportMetric(peak, "peak-MiB")
				b.ReportMetric(float64((cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime()).Microseconds())/float64(sites), "cpu-µs/site")
			}
			b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(sites*b.N), "µs/site")
		})
	}
}

// peakMiB watches a process until it ends. Its rusage would include this one's memory.
func peakMiB(pid int) (peak float64) {
	for ; ; time.Sleep(20 * time.Millisecond) {
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
		_, rest, running := strings.Cut(string(status), "VmHWM:")
		if !running {
			return peak / 1024
		}
		_, _ = fmt.Sscan(rest, &peak) // the kernel's own format
	}
}
