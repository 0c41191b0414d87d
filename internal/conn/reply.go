package conn

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"

	"github.com/klauspost/compress/gzip"
)

// MaxBody is the most that is read of a body, both on the wire and unzipped.
const MaxBody = 2 << 20

// A Reply is a response that has ended. Its body stays as it came, usually
// zipped, until a processor is free to work on it: so memory follows the number
// of processors, not of open sites.
type Reply struct {
	Status int
	Header http.Header

	client *Client
	chunks []*chunk
	size   int
	cut    bool // the body may go on beyond what was read
}

// A body is held in chunks, because pooled buffers would all grow to the size of the largest.
type chunk [2 << 10]byte

var chunks = sync.Pool{New: func() any { return new(chunk) }}

func (r *Reply) read(body io.Reader, limit int) error {
	for r.size < limit {
		used := r.size % len(chunk{})
		if r.size == len(r.chunks)*len(chunk{}) {
			r.chunks = append(r.chunks, chunks.Get().(*chunk))
		}
		n, err := body.Read(r.chunks[len(r.chunks)-1][used:min(len(chunk{}), used+limit-r.size)])
		if r.size += n; errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
	r.cut = true
	return nil
}

// Release gives up the body. It does nothing on a nil Reply.
func (r *Reply) Release() {
	if r == nil {
		return
	}
	for _, c := range r.chunks {
		chunks.Put(c)
	}
	r.chunks, r.size = nil, 0
}

// ErrEncoding is wrapped by the error for a Content-Encoding that was not asked for.
var ErrEncoding = errors.New("unsupported Content-Encoding")

// Decode calls use with the unzipped body, which is valid only during the call.
// A body that is itself a gzip file, as a sitemap may be, is unzipped too.
func (r *Reply) Decode(use func(body []byte)) error {
	encoding := strings.ToLower(r.Header.Get("Content-Encoding"))
	for _, unsupported := range []string{"br", "zstd", "deflate", "compress"} {
		if strings.Contains(encoding, unsupported) {
			return fmt.Errorf("%w %.20q", ErrEncoding, encoding)
		}
	}
	z := <-r.client.unzippers
	defer func() { r.client.unzippers <- z.withoutLargeBuffers() }()
	z.wire = z.wire[:0]
	for _, c := range r.chunks {
		z.wire = append(z.wire, c[:]...)
	}
	body, cut := z.wire[:r.size], r.cut
	for i := 0; i < len(z.out) && bytes.HasPrefix(body, []byte("\x1f\x8b")); i++ {
		err := z.unzip(&z.out[i], body)
		if err != nil && (!cut || !errors.Is(err, io.ErrUnexpectedEOF)) {
			return fmt.Errorf("unzipping the body: %w", err)
		}
		body = z.out[i].Bytes()
		cut = cut || len(body) == MaxBody
	}
	use(body)
	return nil
}

type unzipper struct {
	wire []byte
	in   bytes.Reader
	gzip gzip.Reader
	out  [2]bytes.Buffer
}

// withoutLargeBuffers keeps one huge page from costing its memory for good.
func (z *unzipper) withoutLargeBuffers() *unzipper {
	const large = 1 << 20
	if max(cap(z.wire), z.out[0].Cap(), z.out[1].Cap()) > large {
		z.in.Reset(nil)
		z.wire, z.out = nil, [2]bytes.Buffer{}
	}
	return z
}

func (z *unzipper) unzip(out *bytes.Buffer, zipped []byte) error {
	out.Reset()
	z.in.Reset(zipped)
	if err := z.gzip.Reset(&z.in); err != nil {
		return err
	}
	// A gzip file ends with its unzipped size, which saves growing by doubles.
	if size := binary.LittleEndian.Uint32(zipped[len(zipped)-4:]); int(min(size, MaxBody))+bytes.MinRead > out.Cap() {
		*out = *bytes.NewBuffer(make([]byte, 0, min(size, MaxBody)+bytes.MinRead))
	}
	_, err := out.ReadFrom(io.LimitReader(&z.gzip, MaxBody))
	if errors.Is(err, gzip.ErrHeader) { // bytes after the end, which browsers ignore
		return nil
	}
	return err
}
