package conn

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/klauspost/compress/gzip"

	"github.com/lohisoft/lohibot/internal/httpheader"
)

var gzipMagic = []byte("\x1f\x8b")

// Decode calls use with the unzipped body, which is valid only during the call.
// A body that is itself a gzip file, as a sitemap may be, is unzipped too.
func (r *Reply) Decode(use func(body []byte)) error {
	start := time.Now()
	z := <-r.client.unzippers
	defer func() { r.client.unzippers <- z.withoutLargeBuffers() }()
	r.Waited += time.Since(start)

	z.wire = withCapacity(z.wire, len(r.chunks)*len(chunk{}))
	for _, c := range r.chunks {
		z.wire = append(z.wire, c[:]...)
	}
	body, cut := z.wire[:r.Size], r.cut
	if inflated := httpheader.Inflate(r.Header, body); inflated != nil {
		var err error
		body, err = io.ReadAll(io.LimitReader(inflated, MaxBody))
		if err != nil && (!cut || !errors.Is(err, io.ErrUnexpectedEOF)) {
			return fmt.Errorf("inflating the body: %w", err)
		}
		cut = cut || len(body) == MaxBody
		r.Header.Del("Content-Encoding")
	}
	for i := 0; i < len(z.out) && bytes.HasPrefix(body, gzipMagic); i++ {
		err := z.unzip(&z.out[i], body)
		if err != nil && (!cut || !errors.Is(err, io.ErrUnexpectedEOF)) {
			return fmt.Errorf("unzipping the body: %w", err)
		}
		body = z.out[i].Bytes()
		cut = cut || len(body) == MaxBody
	}
	// Once gzip has been undone, only a second coding can be left.
	isUnzipped := bytes.HasPrefix(z.wire[:r.Size], gzipMagic) && slices.Equal(r.Header["Content-Encoding"], []string{"gzip"})
	if !isUnzipped {
		if name := httpheader.UnreadableEncoding(r.Header, body); name != "" {
			return fmt.Errorf("unsupported Content-Encoding %.20q", name)
		}
	}
	use(body)
	return nil
}

// withCapacity returns an empty slice that can hold n bytes, in buf if that is large enough.
func withCapacity(buf []byte, n int) []byte {
	if cap(buf) < n {
		return make([]byte, 0, n)
	}
	return buf[:0]
}

type unzipper struct {
	keepsLarge bool
	wire       []byte
	in         bytes.Reader
	gzip       gzip.Reader
	out        [2]bytes.Buffer
}

// withoutLargeBuffers keeps one huge page from costing its memory for good on
// every processor.
func (z *unzipper) withoutLargeBuffers() *unzipper {
	const large = 1 << 20
	if !z.keepsLarge && max(cap(z.wire), z.out[0].Cap(), z.out[1].Cap()) > large {
		z.in.Reset(nil)
		z.wire, z.out = nil, [2]bytes.Buffer{}
	}
	return z
}

// unzip reads one gzip stream after another. Like a browser, it ignores any
// other bytes that follow.
func (z *unzipper) unzip(out *bytes.Buffer, zipped []byte) error {
	out.Reset()
	z.in.Reset(zipped)
	// A gzip file ends with its unzipped size, so the buffer can be allocated once.
	if len(zipped) >= 4 {
		size := int(min(binary.LittleEndian.Uint32(zipped[len(zipped)-4:]), MaxBody))
		*out = *bytes.NewBuffer(withCapacity(out.Bytes(), size+bytes.MinRead))
	}
	for out.Len() < MaxBody && bytes.HasPrefix(zipped[len(zipped)-z.in.Len():], gzipMagic) {
		if err := z.gzip.Reset(&z.in); err != nil {
			return err
		}
		z.gzip.Multistream(false)
		if _, err := out.ReadFrom(io.LimitReader(&z.gzip, int64(MaxBody-out.Len()))); err != nil {
			return err
		}
	}
	return nil
}
