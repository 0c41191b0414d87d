package revisit

import (
	"hash/fnv"
	"slices"
	"strings"
	"unicode"

	"github.com/lohisoft/lohibot/crawler/internal/content"
	"github.com/lohisoft/lohibot/crawler/internal/frontier"
	"github.com/lohisoft/lohibot/internal/weburl"
)

// The links of an inner page with over manyLinks are not compared. New links matter only on a site
// with budget to spare, and such a site has fewer.
const manyLinks = 64

func (old *page) hasRecordOf(p *content.Page) bool {
	return old.Title == p.Title && old.Description == p.Description && slices.Equal(old.Headings, p.Headings)
}

// linkDigest sums up the links that could lead to a page of the site, in any
// order. It leaves out their queries and the digits of their texts, which is
// where tokens and counters are.
func linkDigest(p *content.Page, isHome bool) uint64 {
	sum := uint64(1) // 0 means that no page was read
	if len(p.Links) > manyLinks && !isHome {
		return sum
	}
	for i := range p.Links {
		l := &p.Links[i]
		u := weburl.URL(l.URL)
		if _, unwanted := frontier.Unwanted(u); !unwanted && !l.NoFollow {
			sum += digestOf(string(u.WithoutQuery()), strings.Map(withoutDigit, l.Text))
		}
	}
	for _, frame := range p.Frames {
		if p.NearEmpty { // then the frames are the content, and not advertisements
			sum += digestOf(string(weburl.URL(frame).WithoutQuery()))
		}
	}
	return sum
}

func withoutDigit(r rune) rune {
	if unicode.IsDigit(r) {
		return -1
	}
	return r
}

// digestOf is the same in every process.
func digestOf(parts ...string) uint64 {
	h := fnv.New64a()
	for _, part := range parts {
		h.Write([]byte(part))
	}
	return h.Sum64()
}
