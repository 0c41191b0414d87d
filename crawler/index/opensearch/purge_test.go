//go:build unix

package opensearch

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/index/find"
	"github.com/lohisoft/lohibot/politeness"
)

func TestObeyDropsListedDomainsAtTheStartAndLater(t *testing.T) {
	x := open(t, Config{})
	x.put(
		visit(1, record("a.test/", "coffee")), linking(visit(1, record("b.test/", "coffee")), "c.co.uk/", "roasters"),
		linking(visit(1, record("c.co.uk/", "coffee")), "b.test/", "friends"))
	var long strings.Builder
	for n := range mostTerms {
		fmt.Fprintf(&long, "%d.test\n", n)
	}
	file := filepath.Join(t.TempDir(), "exclude.txt")
	must(t, os.WriteFile(file, []byte(long.String()+"a.test\nco.uk\n"), 0o600))
	list, err := politeness.OpenOptOut(file)
	must(t, err)
	must(t, x.Obey(t.Context(), list))
	x.put(visit(2, record("a.test/", "coffee again")))
	x.wantPages("b.test/ coffee friends", "c.co.uk/ coffee roasters")
	if _, err := x.Pages(t.Context(), "www.a.test"); !errors.Is(err, find.ErrOptedOut) {
		t.Errorf("Pages gave %v", err)
	}

	x.fillDisks(true)
	must(t, list.Add("b.test"))
	eventually(t, "the purge has begun", func() bool { return x.leaving.now() != nil })
	links, err := x.Links(t.Context(), "c.co.uk")
	if got := slices.Concat(x.urls("coffee"), x.urls("roasters")); !slices.Equal(got, []string{"c.co.uk/"}) || links != nil || err != nil {
		t.Errorf("while the purge waits, searches give %v, and Links gives %v, %v", got, links, err)
	}
	x.fillDisks(false)
	eventually(t, "the purge is done", func() bool { return x.leaving.now() == nil })
	x.wantPages("c.co.uk/ coffee")
	if log := x.logged(); !strings.Contains(log, "domain=a.test pages_removed=1") || !strings.Contains(log, "domain=b.test pages_removed=1") {
		t.Errorf("the log says %s", log)
	}
}

func TestPurgesAndRemovalsShowAtOnceAndARegistrysSuffixIsSpared(t *testing.T) {
	x := open(t, Config{})
	x.put(visit(1, record("a.co.uk/", "espresso")), visit(1, record("b.co.uk/", "tea")))
	must(t, x.Put(t.Context(), optOut(2, "a.co.uk")))
	must(t, x.Put(t.Context(), optOut(2, "co.uk")))
	for _, text := range []string{"espresso", "espreso"} {
		if found, urls := x.find(find.Query{Text: text}); urls != nil || found.Corrected != "" {
			t.Errorf("%s gives %+v", text, found)
		}
	}
	x.wantPages("b.co.uk/ tea")

	x.do(http.MethodPut, "/_settings", `{"refresh_interval": -1}`)
	must(t, x.Put(t.Context(), &crawler.Result{Site: "b.co.uk", Started: second(3), Replace: true}))
	if urls := x.urls("tea"); urls != nil {
		t.Errorf("after a removal it finds %v", urls)
	}
}

// This is what docs/opensearch.md says of the disks.
func TestPurgedPagesStayInTheSegmentsUntilThoseAreMerged(t *testing.T) {
	x := open(t, Config{})
	t.Parallel() // it waits for the engine to stop keeping deleted documents for its replicas
	// Among many others, a few deleted documents are no reason for the engine to merge.
	large := visit(1, record("large.test/", "large"))
	for n := range 300 {
		large.Records = append(large.Records, record(fmt.Sprint("large.test/", n), "large"))
	}
	x.put(large, visit(1, record("a.test/", "espresso")))
	x.do(http.MethodPost, "/_forcemerge?max_num_segments=1", "")
	x.put(optOut(2, "a.test"))
	hasWord := func() bool {
		var vectors struct {
			Fields map[string]struct {
				Terms map[string]struct {
					Pages int `json:"doc_freq"` // deleted ones too
				}
			} `json:"term_vectors"`
		}
		must(t, x.call(t.Context(), http.MethodPost, x.name+"/_termvectors?term_statistics=true",
			object{"doc": object{"words": object{"title": "espresso"}}}, &vectors))
		return vectors.Fields["words.title"].Terms["espresso"].Pages > 0
	}
	if !hasWord() {
		t.Fatal("the word has left the segments at once, so the manual is too cautious")
	}
	eventually(t, "the word has left the segments", func() bool {
		for _, step := range []string{"/_flush?force=true", "/_forcemerge?only_expunge_deletes=true", "/_refresh"} {
			x.do(http.MethodPost, step, "")
		}
		return !hasWord()
	})
}
