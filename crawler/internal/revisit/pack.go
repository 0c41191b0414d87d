package revisit

import (
	"bufio"
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/klauspost/compress/gzip"

	"github.com/lohisoft/lohibot/crawler/internal/seen"
	"github.com/lohisoft/lohibot/internal/weburl"
)

// A packed memory is its version, a dot, and two zipped parts of JSON in base64: its
// head, and the rest. The zips' checksums show any damage. Users store these, so each
// version stays readable. Version 1 had no head.
const (
	version   = "2"
	maxPacked = 128 << 10

	// MaxUnpacked is the most bytes that a memory takes while it is in use.
	MaxUnpacked = 1 << 20
)

// A head is the part of a memory that a list and an owner's page need. It is packed separately, as
// decoding the rest takes many times as long.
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
	var zipped bytes.Buffer
	z := zippers.Get().(*gzip.Writer)
	defer zippers.Put(z)
	size := 0
	for _, part := range []any{m.head(), m} {
		text, err := json.Marshal(part)
		if size += len(text); err != nil || size > MaxUnpacked {
			return ""
		}
		z.Reset(&zipped)
		_, _ = z.Write(text) // writing to memory cannot fail
		z.Close()
	}
	if packed := version + "." + base64.RawURLEncoding.EncodeToString(zipped.Bytes()); len(packed) <= maxPacked {
		return packed
	}
	return ""
}

// unpack returns nil for anything but a whole memory. It also returns its size.
func unpack(packed string) (_ *memory, size int) {
	parts, m := partsOf(packed), new(memory)
	if parts.hasHead {
		m.Seen = parts.head().Seen
	}
	if !parts.next(m) || !parts.isAtEnd() || !m.isSound() {
		return nil, 0
	}
	if !parts.hasHead {
		m.upgrade()
	}
	return m, parts.size
}

// headOf returns the head of a packed memory, or the zero head if that is damaged.
func headOf(packed string) head {
	if parts := partsOf(packed); parts.hasHead {
		return parts.head()
	}
	if m, _ := unpack(packed); m != nil {
		return m.head()
	}
	return head{}
}

// A partReader decodes one zipped part of a packed memory after another.
type partReader struct {
	zipped  *bufio.Reader // nil after any fault
	hasHead bool
	size    int // of the JSON so far
}

func partsOf(packed string) *partReader {
	itsVersion, encoded, _ := strings.Cut(packed, ".")
	if itsVersion != version && itsVersion != "1" || len(packed) > maxPacked {
		return &partReader{}
	}
	return &partReader{zipped: bufio.NewReader(base64.NewDecoder(base64.RawURLEncoding, strings.NewReader(encoded))), hasHead: itsVersion == version}
}

func (r *partReader) next(part any) (ok bool) {
	if r.zipped == nil {
		return false
	}
	var text []byte
	z, err := gzip.NewReader(r.zipped)
	if err == nil {
		z.Multistream(false)
		text, err = io.ReadAll(io.LimitReader(z, MaxUnpacked+1))
	}
	if r.size += len(text); err != nil || r.size > MaxUnpacked || json.Unmarshal(text, part) != nil {
		r.zipped = nil
	}
	return r.zipped != nil
}

func (r *partReader) isAtEnd() bool {
	_, err := r.zipped.ReadByte()
	return errors.Is(err, io.EOF)
}

func (r *partReader) head() (h head) {
	if !r.next(&h) || slices.ContainsFunc(h.Seen.URLs(), isBad) {
		r.zipped = nil
		return head{}
	}
	return h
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
