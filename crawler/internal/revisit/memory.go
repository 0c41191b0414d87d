package revisit

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/klauspost/compress/gzip"

	"github.com/lohisoft/lohibot/crawler/internal/content"
	"github.com/lohisoft/lohibot/extract"
	"github.com/lohisoft/lohibot/internal/weburl"
)

const (
	// version starts each packed memory. Users store these, so a later format
	// gets a new number and this one stays readable.
	version = "1."

	maxPacked = 128 << 10

	// MaxUnpacked is the most bytes that a memory takes while it is in use.
	MaxUnpacked = 1 << 20
)

// A memory is what one visit leaves for the next. It is stored as JSON, zipped,
// in base64. The zip's checksum shows any damage.
type memory struct {
	Settings uint64 `json:"settings"` // a digest of all that decides which pages are chosen
	Visits   int    `json:"visits"`

	LastWhole   time.Time `json:"last_whole,omitzero"`
	SamplesLeft int       `json:"samples_left,omitzero"` // before the next whole visit
	Small       bool      `json:"small,omitzero"`        // the last whole visit had budget to spare
	HadGaps     bool      `json:"had_gaps,omitzero"`     // the last whole visit met failures
	Collapsed   bool      `json:"collapsed,omitzero"`    // the last visit found far fewer pages
	HomeLinks   uint64    `json:"home_links,omitzero"`   // a digest

	Pages []page `json:"pages"`
	Links []link `json:"links,omitzero"`
}

type page struct {
	URL         weburl.URL        `json:"url"`
	Title       string            `json:"title,omitzero"`
	Description string            `json:"description,omitzero"`
	Headings    []extract.Heading `json:"headings,omitzero"`
	Original    weburl.URL        `json:"original,omitzero"`
	Aliases     []weburl.URL      `json:"aliases,omitzero"` // URLs that redirect to it or repeat it, whose link texts are its own
	Links       []int             `json:"links,omitzero"`   // in the memory's Links

	// TextsOnly marks the link texts that a host's noindex pages gave to other
	// pages. Nothing else of those is kept, so URL is just the host's root.
	TextsOnly bool `json:"texts_only,omitzero"`

	Digest uint64 `json:"digest,omitzero"`
	check
}

// A check is what was learned when a page was last asked for.
type check struct {
	Visit      int       `json:"visit,omitzero"` // the number of that visit
	LinkDigest uint64    `json:"link_digest,omitzero"`
	Expires    time.Time `json:"expires,omitzero"` // its unavailable_after
	validators
}

type link struct {
	To   weburl.URL `json:"to"`
	Text string     `json:"text,omitzero"`
}

var zippers = sync.Pool{New: func() any {
	z, _ := gzip.NewWriterLevel(nil, gzip.BestSpeed) // the level is valid
	return z
}}

// pack returns "" for a memory that is empty or too large.
func (m *memory) pack() string {
	text, err := json.Marshal(m)
	if len(m.Pages) == 0 || err != nil || len(text) > MaxUnpacked {
		return ""
	}
	var zipped bytes.Buffer
	z := zippers.Get().(*gzip.Writer)
	defer zippers.Put(z)
	z.Reset(&zipped)
	_, _ = z.Write(text) // writing to memory cannot fail
	z.Close()
	if packed := version + base64.RawURLEncoding.EncodeToString(zipped.Bytes()); len(packed) <= maxPacked {
		return packed
	}
	return ""
}

// unpack returns nil for anything but a whole memory. It also returns its size.
func unpack(packed string) (_ *memory, size int) {
	encoded, isKnown := strings.CutPrefix(packed, version)
	if !isKnown || len(packed) > maxPacked {
		return nil, 0
	}
	z, err := gzip.NewReader(base64.NewDecoder(base64.RawURLEncoding, strings.NewReader(encoded)))
	if err != nil {
		return nil, 0
	}
	text, err := io.ReadAll(io.LimitReader(z, MaxUnpacked+1))
	m := new(memory)
	if err != nil || len(text) > MaxUnpacked || json.Unmarshal(text, m) != nil || !m.isSound() {
		return nil, 0
	}
	return m, len(text)
}

// isSound checks what the rest of the package takes for granted.
func (m *memory) isSound() bool {
	isBad := func(u weburl.URL) bool {
		clean, _, err := weburl.Typed(string(u))
		return err != nil || clean != u
	}
	return !slices.ContainsFunc(m.Links, func(l link) bool { return isBad(l.To) }) &&
		!slices.ContainsFunc(m.Pages, func(p page) bool {
			return isBad(p.URL) || p.Original != "" && isBad(p.Original) || slices.ContainsFunc(p.Aliases, isBad) || slices.ContainsFunc(p.Links, func(i int) bool { return i < 0 || i >= len(m.Links) })
		})
}

func (m *memory) isOf(site string) bool {
	return !slices.ContainsFunc(m.Pages, func(p page) bool { return !content.IsOnSite(p.URL.Host(), site) })
}

// isHub reports whether hub links to a later page that no earlier page links to.
func (m *memory) isHub(hub *page) bool {
	reached := map[weburl.URL]bool{}
	for i := range m.Pages {
		p := &m.Pages[i]
		reached[p.URL] = true
		for _, number := range p.Links {
			to := m.Links[number].To
			if p == hub && !reached[to] && slices.ContainsFunc(m.Pages, func(p page) bool { return p.URL == to }) {
				return true
			}
			reached[to] = true
		}
		if p == hub {
			break
		}
	}
	return false
}

// A linkNumbers lists each distinct link of a memory once.
type linkNumbers map[link]int

func (n linkNumbers) add(m *memory, p *page, l link) {
	if _, known := n[l]; !known {
		n[l], m.Links = len(m.Links), append(m.Links, l)
	}
	p.Links = append(p.Links, n[l])
}

// WithoutHosts returns a packed memory with no page of, and no link to, the
// hosts that drop reports true for.
func WithoutHosts(packed string, drop func(host string) bool) string {
	m, _ := unpack(packed)
	if m == nil {
		return ""
	}
	links, numbers := m.Links, linkNumbers{}
	m.Links = nil
	m.Pages = slices.DeleteFunc(m.Pages, func(p page) bool { return drop(p.URL.Host()) })
	for i := range m.Pages {
		p := &m.Pages[i]
		p.Aliases = slices.DeleteFunc(p.Aliases, func(u weburl.URL) bool { return drop(u.Host()) })
		if p.Original != "" && drop(p.Original.Host()) {
			p.Original = ""
		}
		old := p.Links
		p.Links = nil
		for _, number := range old {
			if l := links[number]; !drop(l.To.Host()) {
				numbers.add(m, p, l)
			}
		}
	}
	return m.pack()
}
