package conn

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"net/http"
	"net/http/httputil"
	"net/netip"
	"net/textproto"
	"sync"
	"time"

	"github.com/lohisoft/lohibot/internal/httpheader"
	"github.com/lohisoft/lohibot/internal/weburl"
)

const maxHeaderBytes = 256 << 10

var errLongHeader = fmt.Errorf("the response's headers are longer than %d KiB", maxHeaderBytes>>10)

// A connection carries HTTP/1.1 requests to one origin, one at a time.
type connection struct {
	socket  net.Conn
	stream  net.Conn // the socket, or TLS on top of it
	limited io.LimitedReader
	in      *bufio.Reader

	// While the connection is idle, a goroutine waits for the server's next byte
	// or its hang-up, and sends the result here.
	watching  sync.WaitGroup
	heard     chan error
	idleSince time.Time
}

func (c *Client) connect(ctx context.Context, u weburl.URL, to netip.AddrPort) (*connection, error) {
	socket, err := c.opts.Dial(ctx, c.opts.Source, to)
	if err != nil {
		return nil, newError(Dial, err)
	}
	stream := socket
	if u.Scheme() == "https" {
		secure := tls.Client(socket, c.tlsConfig(u.Host()))
		stop := closeWhenDone(ctx, socket)
		err := secure.Handshake()
		stop()
		if err := cmp.Or(ctx.Err(), err); err != nil {
			socket.Close()
			return nil, newError(Handshake, err)
		}
		stream = secure
	}
	conn := &connection{socket: socket, stream: stream, limited: io.LimitedReader{R: stream}, heard: make(chan error, 1)}
	conn.in = bufio.NewReaderSize(&conn.limited, 1<<10) // TLS has buffers of its own
	conn.watch()
	return conn, nil
}

// watch starts the idle time.
func (c *connection) watch() {
	c.idleSince, c.limited.N = time.Now(), maxHeaderBytes
	c.watching.Go(func() {
		_, err := c.in.Peek(1)
		c.heard <- err
	})
}

// isQuiet reports whether the server has neither hung up nor sent stray bytes.
func (c *connection) isQuiet() bool { return len(c.heard) == 0 }

var errHungUp = errors.New("the server closed the connection without an answer")

// roundTrip returns the response with its body unread.
func (c *connection) roundTrip(req *http.Request) (*http.Response, error) {
	wire := bytes.NewBuffer(make([]byte, 0, 512))
	if err := req.Write(wire); err != nil {
		return nil, err
	}
	_, err := c.stream.Write(wire.Bytes())
	if err == nil {
		err = <-c.heard
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errHungUp, err)
	}
	for {
		resp, err := http.ReadResponse(c.in, req)
		switch {
		case err != nil && c.limited.N == 0:
			return nil, errLongHeader
		case err != nil:
			return nil, err
		case resp.StatusCode >= http.StatusOK, resp.StatusCode == http.StatusSwitchingProtocols:
			c.limited.N = math.MaxInt64
			resp.Header = httpheader.Tidy(resp.Header)
			if len(resp.TransferEncoding) > 0 && resp.Body != http.NoBody {
				resp.Body = io.NopCloser(&chunkedBody{httputil.NewChunkedReader(c.in), c, resp})
			}
			return resp, nil
		}
		// The real response follows a hint such as 103, within the same limit.
	}
}

// A chunkedBody takes the place of net/http's, which fails if the trailers do
// not fit the connection's small buffer.
type chunkedBody struct {
	chunks io.Reader
	conn   *connection
	resp   *http.Response
}

func (b *chunkedBody) Read(p []byte) (int, error) {
	n, err := b.chunks.Read(p)
	if errors.Is(err, io.EOF) {
		b.conn.limited.N = maxHeaderBytes
		// The body is whole by now, so bad trailers cost only the connection.
		if _, err := textproto.NewReader(b.conn.in).ReadMIMEHeader(); err != nil {
			b.resp.Close = true
		}
	}
	return n, err
}

func (c *connection) close() {
	c.stream.Close()
	c.watching.Wait()
}
