package conn

import (
	"bytes"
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
	wire   *bytes.Buffer
	cut    bool // the body may go on beyond what was read
}

var wireBuffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

func (r *Reply) read(body io.Reader, limit int64) error {
	r.wire = wireBuffers.Get().(*bytes.Buffer)
	r.wire.Reset()
	n, err := r.wire.ReadFrom(io.LimitReader(body, limit))
	r.cut = n == limit
	return err
}

// Release gives up the body. It does nothing on a nil Reply.
func (r *Reply) Release() {
	if r != nil && r.wire != nil {
		wireBuffers.Put(r.wire)
		r.wire = nil
	}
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
	defer func() { r.client.unzippers <- z }()
	var body []byte
	if r.wire != nil {
		body = r.wire.Bytes()
	}
	cut := r.cut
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
	in   bytes.Reader
	gzip gzip.Reader
	out  [2]bytes.Buffer
}

func (z *unzipper) unzip(out *bytes.Buffer, zipped []byte) error {
	out.Reset()
	z.in.Reset(zipped)
	if err := z.gzip.Reset(&z.in); err != nil {
		return err
	}
	_, err := out.ReadFrom(io.LimitReader(&z.gzip, MaxBody))
	if errors.Is(err, gzip.ErrHeader) { // bytes after the end, which browsers ignore
		return nil
	}
	return err
}
