package revisit

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/klauspost/compress/gzip"

	"github.com/lohisoft/lohibot/crawler/internal/seen"
	"github.com/lohisoft/lohibot/internal/weburl"
)

// A packed memory is its version, a dot, and two lines of JSON, zipped and in base64: its
// head, and the rest. The zip's checksum shows any damage. Users store these, so each
// version stays readable. Version 1 had no head.
const (
	version   = "2"
	maxPacked = 128 << 10

	// MaxUnpacked is the most bytes that a memory takes while it is in use.
	MaxUnpacked = 1 << 20
)

// A head is what a list and an owner's page need of a memory. To decode the rest takes many times as long.
type head struct {
	Hosts []string   `json:"hosts"`
	Seen  seen.Notes `json:"seen,omitzero"`
}

// pack gives up the owner's notes, and then makes pages brief, until the memory
// fits. It returns "" if even their URLs do not, which takes a budget of thousands.
func (m *memory) pack() string {
	if packed := m.encode(); packed != "" {
		return packed
	}
	m.Seen = seen.Notes{}
	for whole := len(m.Pages); ; m.shorten(whole) {
		if packed := m.encode(); packed != "" || whole == 0 {
			return packed
		}
		whole = whole * 2 / 3
	}
}

var zippers = sync.Pool{New: func() any {
	z, _ := gzip.NewWriterLevel(nil, gzip.BestSpeed) // the level is valid
	return z
}}

func (m *memory) encode() string {
	var text bytes.Buffer
	lines := json.NewEncoder(&text)
	if lines.Encode(m.head()) != nil || lines.Encode(m) != nil || text.Len() > MaxUnpacked {
		return ""
	}
	var zipped bytes.Buffer
	z := zippers.Get().(*gzip.Writer)
	defer zippers.Put(z)
	z.Reset(&zipped)
	_, _ = z.Write(text.Bytes()) // writing to memory cannot fail
	z.Close()
	if packed := version + "." + base64.RawURLEncoding.EncodeToString(zipped.Bytes()); len(packed) <= maxPacked {
		return packed
	}
	return ""
}

// unzip returns no text for a damaged memory, or one of an unknown version.
func unzip(packed string) (text []byte, hasHead bool) {
	itsVersion, encoded, _ := strings.Cut(packed, ".")
	if itsVersion != version && itsVersion != "1" || len(packed) > maxPacked {
		return nil, false
	}
	z, err := gzip.NewReader(base64.NewDecoder(base64.RawURLEncoding, strings.NewReader(encoded)))
	if err == nil {
		text, err = io.ReadAll(io.LimitReader(z, MaxUnpacked+1))
	}
	if err != nil || len(text) > MaxUnpacked {
		return nil, false
	}
	return text, itsVersion == version
}

// unpack returns nil for anything but a whole memory. It also returns its size.
func unpack(packed string) (_ *memory, size int) {
	text, hasHead := unzip(packed)
	m, rest := new(memory), text
	if hasHead {
		var h head
		h, rest = cutHead(text)
		m.Seen = h.Seen
	}
	if json.Unmarshal(rest, m) != nil || !m.isSound() {
		return nil, 0
	}
	if !hasHead {
		m.upgrade()
	}
	return m, len(text)
}

// headOf returns the zero head for a damaged memory.
func headOf(packed string) (h head) {
	if text, hasHead := unzip(packed); hasHead {
		h, _ = cutHead(text)
	} else if m, _ := unpack(packed); m != nil {
		h = m.head()
	}
	return h
}

// cutHead returns nothing if the head is not sound.
func cutHead(text []byte) (h head, rest []byte) {
	line, rest, _ := bytes.Cut(text, []byte("\n"))
	if json.Unmarshal(line, &h) != nil || slices.ContainsFunc(h.Seen.URLs(), isBad) {
		return head{}, nil
	}
	return h, rest
}

// upgrade dates the pages of version 1 to its last whole visit. That version
// took seven samples between two of those, and could lose track of stored pages.
func (m *memory) upgrade() {
	m.SamplesLeft, m.Unaccounted = max(m.SamplesLeft-(7-samplesPerWhole), 0), 1
	for i := range m.Pages {
		m.Pages[i].ReadIn = m.Visits - (samplesPerWhole - m.SamplesLeft)
	}
}

// isSound checks what the rest of the package takes for granted.
func (m *memory) isSound() bool {
	return !slices.ContainsFunc(m.Links, func(l link) bool { return isBad(l.To) }) &&
		!slices.ContainsFunc(m.Pages, func(p page) bool {
			return isBad(p.URL) || p.Original != "" && isBad(p.Original) || slices.ContainsFunc(p.Aliases, isBad) ||
				slices.ContainsFunc(p.Links, func(i int) bool { return i < 0 || i >= len(m.Links) })
		})
}

func isBad(u weburl.URL) bool {
	clean, _, err := weburl.Typed(string(u))
	return err != nil || clean != u
}
