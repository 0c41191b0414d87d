package index

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/lohisoft/lohibot/crawler/index/internal/query"
	"github.com/lohisoft/lohibot/crawler/index/internal/show"
	"github.com/lohisoft/lohibot/crawler/index/internal/words"
)

func (s *search) hits(results []result) []Hit {
	wanted := show.Wanted{}
	for _, t := range s.required() {
		for word := range t.Forms {
			wanted[word] = true
		}
	}
	return each(results, func(r result) Hit {
		hit := s.shown(r.place).Hit(wanted)
		hit.NextBest, hit.MoreOn = r.isNextBest, r.moreOn
		return hit
	})
}

func (t *txn) shown(at place) show.Page {
	p := show.Page{IsHome: at.isHome()}
	for row := range t.rows(`
		SELECT url, title, description, headings, anchors, repeated FROM pages JOIN sites USING (site) WHERE id = ?`, at.page()) {
		var headings, anchors []byte
		if t.check(row.Scan(&p.URL, &p.Title, &p.Description, &headings, &anchors, (*[]byte)(&p.Repeated))) {
			t.check(json.Unmarshal(headings, &p.Headings))
			t.check(json.Unmarshal(anchors, &p.Anchors))
		}
	}
	return p
}

// asPagesWriteIt returns the corrected query, with the accents that the best pages give its new words.
func (s *search) asPagesWriteIt(results []result) string {
	meant := strings.Fields(strings.Join(slices.Collect(maps.Values(s.corrected)), " "))
	spellings := map[string]string{}
	for _, r := range results[:min(len(results), perSite)] {
		p := s.shown(r.place)
		texts := append([]string{p.Title, p.Description}, p.Anchors...)
		for _, h := range p.Headings {
			texts = append(texts, h.Text)
		}
		text := strings.Join(texts, " ")
		for start, end := range words.Runs(text) {
			written := strings.ToLower(text[start:end])
			if word := words.Split(written); len(word) == 1 && slices.Contains(meant, word[0]) && spellings[word[0]] == "" {
				spellings[word[0]] = written
			}
		}
	}
	return query.Reword(s.text, spellings, false)
}
