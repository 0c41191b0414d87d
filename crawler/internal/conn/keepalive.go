package conn

import (
	"net/http"
	"strconv"
	"strings"
	"time"
)

// A server closes a connection that has been idle for some time. A request sent just as it does so
// is lost, and costs a pause and budget all the same. So a connection is not used close to the time
// at which it may be closed.
const (
	safetyMargin   = time.Second     // for the way there and back
	usualKeepAlive = 5 * time.Second // Apache, Node and uvicorn; most others wait longer
	shortKeepAlive = 2 * time.Second // gunicorn, which does not announce it
)

// A keepAlive is what is known of how long an origin keeps idle connections.
// The zero value knows nothing.
type keepAlive struct {
	known   bool
	maxIdle time.Duration
}

// noteHeader reads a header such as "Keep-Alive: timeout=5, max=100".
func (k *keepAlive) noteHeader(header http.Header) {
	for param := range strings.SplitSeq(header.Get("Keep-Alive"), ",") {
		value, found := strings.CutPrefix(strings.ToLower(strings.TrimSpace(param)), "timeout=")
		if seconds, err := strconv.ParseUint(value, 10, 16); found && err == nil {
			k.noteTimeout(time.Duration(seconds) * time.Second)
		}
	}
}

func (k *keepAlive) noteTimeout(timeout time.Duration) {
	maxIdle := timeout - min(safetyMargin, timeout/4)
	if !k.known || maxIdle < k.maxIdle {
		k.known, k.maxIdle = true, maxIdle
	}
}

// outlasts reports whether a connection is safe to use after so much idle time.
func (k keepAlive) outlasts(idle time.Duration) bool {
	if k.known {
		return idle < k.maxIdle
	}
	// Well past the usual timeout, a server that has not hung up evidently has a longer one.
	return (idle - usualKeepAlive).Abs() > safetyMargin/2
}

// outlastsPause is stricter than outlasts. Pauses and timeouts are both round
// numbers, so a pause that equals the timeout would hit it every time.
func (k keepAlive) outlastsPause(pause time.Duration) bool {
	return k.outlasts(pause) && (k.known || pause < shortKeepAlive*3/4)
}
