package harvest

import (
	"cmp"
	"encoding/binary"
	"hash/maphash"
	"regexp"
	"slices"
	"strings"

	"github.com/lohisoft/lohibot/internal/weburl"
)

// A urlKey is the hash of a URL's TwinKey.
type urlKey [8]byte

func keyOf(u weburl.URL) (key urlKey) {
	binary.LittleEndian.PutUint64(key[:], maphash.String(hashSeed, u.TwinKey()))
	return key
}

// A twinIndex finds the stored page that a new one repeats.
type twinIndex struct {
	byContent   map[uint64]*page // under both its digest and its body's hash
	byAddress   map[urlKey]*page
	byCanonical map[weburl.URL]*page // the first page that named each
}

func newTwinIndex() twinIndex {
	return twinIndex{map[uint64]*page{}, map[urlKey]*page{}, map[weburl.URL]*page{}}
}

func (x twinIndex) add(p *page, canonical weburl.URL) {
	x.byContent[p.digest], x.byContent[p.bodyHash], x.byAddress[keyOf(p.url)] = p, p, p
	delete(x.byContent, 0)
	if canonical != "" && x.byCanonical[canonical] == nil {
		x.byCanonical[canonical] = p
	}
}

// find returns p's twin, or nil, and whether the twin names p as the URL to keep.
//
// The same text makes a twin. If the text differs, perhaps only by a date or a
// counter, the record must be the same and the addresses must say so too.
func (x twinIndex) find(p *page, canonical weburl.URL) (twin *page, pIsCanonical bool) {
	namesP := x.byCanonical[p.url]
	if twin = cmp.Or(x.byContent[p.bodyHash], x.byContent[p.digest]); twin != nil {
		return twin, twin == namesP
	}
	if twin = x.byAddress[keyOf(p.url)]; twin != nil && hasSameRecord(p, twin) {
		return twin, twin == namesP
	}
	if namesP != nil && bearsOut(p.url, namesP, p) {
		return namesP, true
	}
	if canonical != "" {
		for _, twin := range []*page{x.byAddress[keyOf(canonical)], x.byCanonical[canonical]} {
			if twin != nil && bearsOut(canonical, p, twin) {
				return twin, false
			}
		}
	}
	return nil, false
}

func hasSameRecord(a, b *page) bool {
	return a.title != "" && a.title == b.title && a.description == b.description && slices.Equal(a.headings, b.headings)
}

// bearsOut reports whether a and b are alike enough to believe a's canonical link. Many sites give
// every page the same title and the home page as canonical, so a twin of the home page must also
// have a URL like a home page's.
func bearsOut(canonical weburl.URL, a, b *page) bool {
	if keyOf(b.url) == keyOf(canonical) && isViewOf(a, b) {
		return true
	}
	namesHome := keyOf(canonical) == keyOf(canonical.Root())
	return len(a.headings) > 0 && hasSameRecord(a, b) && (!namesHome || looksLikeHome(a.url) && looksLikeHome(b.url))
}

var printWord = regexp.MustCompile(`(?i)(^|\PL)(print(able|view|page|version|er.?friendly)?|druck(en|ansicht|version)?|tla[cč]|vytla[cč]i[tť]|tisk|vytisknout|imprimer|impression)(\PL|$)`)

// isViewOf reports whether view is the print version of original, which has the same headings and
// often another title. Equal headings alone would not do: on some sites every page has only the
// site's name as a heading, and the same wrong canonical.
func isViewOf(view, original *page) bool {
	if len(view.headings) == 0 || !slices.Equal(view.headings, original.headings) {
		return false
	}
	saysPrint := func(p *page) bool { return printWord.MatchString(p.url.Path() + "?" + p.url.Query() + " " + p.title) }
	hasPlainerTitle := view.title == "" || view.title == view.headings[0].Text || view.title == original.title && view.description == ""
	return saysPrint(view) && !saysPrint(original) || hasPlainerTitle && !looksLikeHome(original.url)
}

func looksLikeHome(u weburl.URL) bool {
	_, path, _ := strings.Cut(strings.ToLower(u.TwinKey()), "/")
	name, _, _ := strings.Cut(path, ".")
	return u.Query() == "" && slices.Contains([]string{"", "index", "home", "homepage", "start", "startseite", "accueil", "uvod", "domov"}, name)
}
