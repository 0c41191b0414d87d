package conn

import (
	"context"
	"errors"
	"io"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/lohisoft/lohibot/crawler/internal/quota"
)

// MaxBody is the most that is read of a body, both on the wire and unzipped.
const MaxBody = 2 << 20

// minRate is the bytes a second at which a large body must arrive while other bodies wait for memory.
const minRate = 32 << 10

var errDrip = errors.New("a large body came too slowly while other sites waited for its memory")

// A Reply is a response that has ended. Its body stays as it came, usually
// zipped, until a processor is free to work on it. So only as many bodies are
// unzipped at a time as there are processors.
type Reply struct {
	Status int
	Header http.Header
	Size   int           // of the body as it came
	Waited time.Duration // for memory and for a processor, which is not the site's slowness

	client   *Client
	chunks   []*chunk
	borrowed int  // from the client's pool
	cut      bool // the body may go on beyond what was read
}

// A body is held in chunks, because pooled buffers would all grow to the size of the largest.
type chunk [2 << 10]byte

var chunks = sync.Pool{New: func() any { return new(chunk) }}

// read takes in up to limit bytes. Beyond its allowance it first waits for memory.
func (r *Reply) read(ctx context.Context, resp *http.Response, limit int, clock *clock) error {
	if resp.ContentLength == 0 {
		return nil
	}
	if err := r.fill(resp.Body, min(limit, quota.Allowance)); err != nil || !r.cut || r.Size == limit {
		return err
	}
	need := limit - r.Size
	if resp.ContentLength > 0 {
		need = int(min(int64(need), resp.ContentLength-int64(r.Size)))
	}
	var err error
	r.Waited += clock.pauseFor(func() { err = r.client.bodies.Borrow(ctx, need) })
	if err != nil {
		return err
	}
	r.borrowed = need

	body := &countingReader{Reader: resp.Body}
	defer r.abortIfDripping(body, clock)()
	return r.fill(body, limit)
}

func (r *Reply) fill(body io.Reader, limit int) error {
	r.cut = false
	for r.Size < limit {
		used := r.Size % len(chunk{})
		if r.Size == len(r.chunks)*len(chunk{}) {
			r.chunks = append(r.chunks, chunks.Get().(*chunk))
		}
		n, err := body.Read(r.chunks[len(r.chunks)-1][used:min(len(chunk{}), used+limit-r.Size)])
		r.Size += n
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
	r.cut = true
	return nil
}

// abortIfDripping keeps slow servers from holding all the shared memory until
// their timeouts. It watches body until stop is called.
func (r *Reply) abortIfDripping(body *countingReader, clock *clock) (stop func()) {
	done := make(chan struct{})
	var watching sync.WaitGroup
	watching.Go(func() {
		for tick := time.Tick(time.Second); ; {
			select {
			case <-done:
				return
			case <-tick:
				lastSecond := body.count.Swap(0)
				if lastSecond < minRate && body.blocked.Load() && r.client.bodies.HasWaiters() {
					clock.abort(errDrip)
				}
			}
		}
	})
	return func() {
		close(done)
		watching.Wait()
	}
}

type countingReader struct {
	io.Reader
	count   atomic.Int64
	blocked atomic.Bool // waiting in Read, so the slowness is the server's and not ours
}

func (c *countingReader) Read(p []byte) (int, error) {
	c.blocked.Store(true)
	n, err := c.Reader.Read(p)
	c.blocked.Store(false)
	c.count.Add(int64(n))
	return n, err
}

// Release gives up the body. It does nothing on a nil Reply, or a second time.
func (r *Reply) Release() {
	if r == nil {
		return
	}
	for _, c := range r.chunks {
		chunks.Put(c)
	}
	if r.borrowed > 0 {
		r.client.bodies.Return(r.borrowed)
	}
	r.chunks, r.borrowed = nil, 0
}
