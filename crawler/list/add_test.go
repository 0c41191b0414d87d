//go:build unix

package list_test

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/list"
)

func TestAdd(t *testing.T) {
	skipIfShort(t)
	onBothLists(t, func(r *rig) {
		r.add("known.test")
		seeds := "domain\nwww.KNOWN.test\nhttp://Müller.test/a\x00\xff\nmüller.test\nno site\n"
		for i := range 10_000 {
			seeds += fmt.Sprintf("s%d.test\n", i%5001)
		}
		added, err := r.Add(r.Context(), crawler.ReadSeeds(io.MultiReader(strings.NewReader(seeds), iotest.ErrReader(io.ErrClosedPipe))))
		if !errors.Is(err, io.ErrClosedPipe) {
			r.Errorf("Add returned %v", err)
		}
		r.want("added", fmt.Sprint(added.New, added.Known, added.Bad, added.FirstBad[0].Line), "5002 5001 1 5")
		r.want("seed", r.history("müller.test").Seed, "http://xn--mller-kva.test/a%00%EF%BF%BD")
		status, err := r.Status(r.Context())
		r.must(err)
		r.want("status", fmt.Sprintf("%+v", status), fmt.Sprintf("%+v", list.Status{Sites: 5003, Due: 5003, Unvisited: 5003, OldestDue: status.OldestDue}))
	})
}

func TestAddMendsASeedThatLeadsNowhere(t *testing.T) {
	onBothLists(t, func(r *rig) {
		r.add("shop.moved.test", "wrong.test:81", "shop.fine.test")
		r.sql(`UPDATE lohibot.sites SET moves = 3 WHERE site = 'moved.test';
		UPDATE lohibot.sites SET outcome = CASE site WHEN 'wrong.test' THEN 'unreachable' ELSE 'completed' END`)
		r.add("moved.test", "wrong.test", "fine.test")
		r.want("seeds", r.history("moved.test").Seed+" "+r.history("wrong.test").Seed+" "+r.history("fine.test").Seed, "moved.test/ wrong.test/ shop.fine.test/")
	})
}

func TestInvalidConfigNamesTheField(t *testing.T) {
	onBothLists(t, func(r *rig) {
		own := crawler.Config{UserAgent: "MyBot"}
		for _, c := range []struct {
			field string
			cfg   list.Config
		}{
			{"Interval", list.Config{Crawler: own, Interval: -1}},
			{"Lease", list.Config{Crawler: own, Lease: time.Millisecond}},
			{"Grace", list.Config{Crawler: own, Grace: -1}},
			{"MaxSites", list.Config{Crawler: own, MaxSites: -1}},
			{"Puts", list.Config{Crawler: own, Puts: -1}},
			{"Discover", list.Config{Crawler: own, Discover: []string{"sk,cz"}}},
			{"Discover", list.Config{Crawler: own, Discover: []string{"sk cz"}}},
			{"Discover", list.Config{Crawler: own, Discover: []string{"sk;cz"}}},
			{"Discover", list.Config{Crawler: own, Discover: []string{"co..uk"}}},
			{"Discover", list.Config{Crawler: own, Discover: []string{"sk", ""}}},
			{"Discover", list.Config{Crawler: own, Discover: []string{"https://sk/"}}},
			{"UserAgent", list.Config{}},
		} {
			err := r.Work(r.Context(), c.cfg, r)
			if bad, ok := errors.AsType[*crawler.ConfigError](err); !ok || bad.Field != c.field {
				r.Errorf("%s: got %v", c.field, err)
			}
		}
	})
}
