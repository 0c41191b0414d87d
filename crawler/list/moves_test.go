//go:build unix

package list_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/lohisoft/lohibot/crawler/crawlertest"
)

func (r *rig) listed() string {
	var names []string
	for site, err := range r.Sites(r.Context()) {
		r.must(err)
		names = append(names, strings.TrimSuffix(site.Name, ".test"))
	}
	return strings.Join(names, " ")
}

func (r *rig) move(moves map[string]string) {
	r.web.Handle("*/*", crawlertest.Page())
	for from, to := range moves {
		r.web.Handle(from+".test/", redirect("https://"+to+".test/"))
	}
}

func TestRemoveTakesTheTargetsOfAMoveAlong(t *testing.T) {
	onBothLists(t, func(r *rig) {
		r.move(map[string]string{"a": "via", "via": "far", "b": "shared", "c": "shared", "d": "seed"})
		r.add("a.test", "b.test", "d.test", "seed.test")
		r.work()
		r.delivered(7)
		r.add("c.test")
		r.delivered(8)
		for _, site := range []string{"a.test", "b.test", "d.test"} {
			r.must(r.Remove(r.Context(), site))
		}
		r.delivered(8 + 5)
		r.want("sites, and the last result of a target", fmt.Sprint(r.listed(), ": ", r.last("far.test").Outcome), "c seed shared: removed")
	})
}

func TestSeedThatIsBackWithoutRecordsLetsItsTargetGo(t *testing.T) {
	skipIfShort(t)
	onBothLists(t, func(r *rig) {
		r.move(map[string]string{"a": "noindex", "b": "missing", "c": "walled", "d": "outage"})
		r.add("a.test", "https://b.test/", "c.test", "https://d.test/") // so that a 404 does not lead to www.
		r.work()
		r.delivered(8)
		r.web.Handle("a.test/", titled("A", `<meta name="robots" content="noindex">`))
		r.web.Handle("b.test/", http.NotFoundHandler())
		r.web.Handle("c.test/", crawlertest.Reply(http.StatusUnauthorized, ""))
		r.web.Handle("d.test/", crawlertest.Once(http.NotFoundHandler(), redirect("https://outage.test/")))
		r.passWeeks(1)
		r.want("sites after one visit", r.listed(), "a b c d missing outage walled")
		r.passWeeks(1)
		r.want("sites after two", r.listed(), "a b c d outage")
		r.want("sites with a vote that are not listed", fmt.Sprint(r.status().Candidates), "0")
	})
}
