package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lohisoft/lohibot/crawler/crawlertest"
)

func replaceSync(t *testing.T, with func(*os.File) error) {
	original := syncFile
	syncFile = with
	t.Cleanup(func() { syncFile = original })
}

// A disk knows what is sure to outlast a power cut: each file as it was when its last sync began.
type disk struct {
	mu     sync.Mutex
	synced map[string]string
}

func (d *disk) sync(file *os.File) error {
	content, err := os.ReadFile(file.Name())
	time.Sleep(time.Millisecond) // so that other writes come in between
	d.mu.Lock()
	defer d.mu.Unlock()
	d.synced[filepath.Base(file.Name())] = string(content)
	return err
}

func (d *disk) read(name string) string {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.synced[name]
}

// lines returns the lines of a report or a ledger, whose fields have the same names.
func lines(text string) (all []reportLine) {
	for text := range strings.Lines(text) {
		var line reportLine
		if json.Unmarshal([]byte(text), &line) == nil { // the last may be half written
			all = append(all, line)
		}
	}
	return all
}

func TestPowerCutLeavesNoLineWithoutRecordsAndNoRequestUncounted(t *testing.T) {
	web, d := newWeb(t), &disk{synced: map[string]string{}}
	var mu sync.Mutex
	sent := map[string]int{}
	check := func(site string) {
		mu.Lock()
		defer mu.Unlock()
		if site != "" {
			sent[site]++
		}
		report, _ := os.ReadFile("r") // any of it may have reached the disk
		for _, line := range lines(string(report)) {
			if size := len(d.read("o")); line.OutSize > int64(size) {
				t.Errorf("the report needs %d bytes of records, and %d are safe", line.OutSize, size)
			}
		}
		counted := map[string]int{}
		for _, line := range lines(d.read("r"+ledgerSuffix) + d.read("r")) {
			counted[line.Site] = max(counted[line.Site], line.Spent)
		}
		for site, n := range sent {
			if counted[site] < n {
				t.Errorf("%s has had %d requests, and %d are safely counted", site, n, counted[site])
			}
		}
	}
	replaceSync(t, func(file *os.File) error {
		check("")
		return d.sync(file)
	})
	web.Handle("*/*", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		check(r.Host)
		crawlertest.Page("/a", "/b").ServeHTTP(w, r)
	}))
	args := resume + "-concurrency 8"
	for i := range 30 {
		args += fmt.Sprintf(" s%d.test", i)
	}
	crawlWith(t, web, 0, args)
	if len(sent) != 30 || d.read("r") != read(t, "r") || d.read("o") != read(t, "o") {
		t.Errorf("%d sites were asked, or the end of a file was not synced", len(sent))
	}
}

func TestOpenSitesShareTheirSyncs(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var syncs atomic.Int64
		replaceSync(t, func(*os.File) error {
			syncs.Add(1)
			time.Sleep(10 * time.Millisecond)
			return nil
		})
		shared := newSharedSync(nil)
		var sites sync.WaitGroup
		for range 1000 {
			sites.Go(func() {
				if err := shared.wait(); err != nil {
					t.Error(err)
				}
			})
		}
		sites.Wait()
		if syncs.Load() > 2 {
			t.Errorf("%d syncs", syncs.Load())
		}
	})
}

func TestWithoutAReportNothingIsSynced(t *testing.T) {
	web := newWeb(t)
	web.Handle("*/*", crawlertest.Page())
	replaceSync(t, func(*os.File) error { return errors.New("a sync") })
	crawlWith(t, web, 0, "-out o a.test")
	if files, _ := os.ReadDir("."); len(files) != 1 {
		t.Errorf("the folder holds %v", files)
	}
}

func TestFailedSyncStopsTheCrawl(t *testing.T) {
	for name, mayAsk := range map[string]int{"o": 2, "r": 2, "r" + ledgerSuffix: 0} {
		t.Run(name, func(t *testing.T) {
			web := newWeb(t)
			web.Handle("*/*", crawlertest.Page())
			replaceSync(t, func(file *os.File) error {
				if filepath.Base(file.Name()) == name {
					return errors.New("the disk is broken")
				}
				return nil
			})
			_, stderr := crawlWith(t, web, 1, "-out o -report r a.test")
			wantText(t, stderr, "the disk is broken", "-resume")
			if asked := hostsAsked(web, 0)["a.test"]; asked != mayAsk || name != "r" && read(t, "o")+read(t, "r") != "" {
				t.Errorf("%d requests, and the files hold:\n%s%s", asked, read(t, "o"), read(t, "r"))
			}
		})
	}
}
