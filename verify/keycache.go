package verify

import (
	"context"
	"crypto/ed25519"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"
)

const (
	// refetchPause is the least time between two fetches of the directory,
	// however many requests name a key that it lacks.
	refetchPause = time.Minute

	// outageGrace is how long keys stay in use after their time is up, if the
	// directory is down. An outage must not withdraw a bot's keys.
	outageGrace = 24 * time.Hour
)

// errNoDirectory means that a signature could not be checked, and so may be valid.
var errNoDirectory = errors.New("the key directory could not be read")

// A keyCache holds the keys of one directory, and fetches them when needed.
type keyCache struct {
	url     string
	client  *http.Client
	timeout time.Duration

	mu       sync.Mutex
	keys     keySet
	staleAt  time.Time
	fetched  time.Time     // when the latest fetch ended
	err      error         // why it failed
	fetching chan struct{} // closed when the fetch under way ends; nil if there is none
}

// get returns the key with the given thumbprint.
func (c *keyCache) get(ctx context.Context, id string) (ed25519.PublicKey, error) {
	if done := c.fetchIfNeeded(ctx, id); done != nil {
		select {
		case <-done:
		case <-ctx.Done():
			return nil, fmt.Errorf("%w: %w", errNoDirectory, ctx.Err())
		}
	}

	c.mu.Lock()
	defer c.mu.Unlock()
	key, known := c.keys[id]
	switch {
	case c.err != nil && (!known || time.Since(c.staleAt) > outageGrace):
		return nil, fmt.Errorf("%w: %w", errNoDirectory, c.err)
	case !known:
		return nil, fmt.Errorf("the bot's directory has no key %+.64q", id)
	case !key.validAt(time.Now()):
		return nil, errors.New("its key has expired or is not valid yet")
	}
	return key.public, nil
}

// fetchIfNeeded starts a fetch if the key is unknown or stale, once in refetchPause
// at most. It returns a channel that closes when the fetch ends, or nil if there is
// none to wait for.
func (c *keyCache) fetchIfNeeded(ctx context.Context, id string) <-chan struct{} {
	c.mu.Lock()
	defer c.mu.Unlock()
	if _, known := c.keys[id]; known && time.Now().Before(c.staleAt) {
		return nil
	}
	if c.fetching == nil && time.Since(c.fetched) >= refetchPause {
		c.fetching = make(chan struct{})
		go c.fetch(context.WithoutCancel(ctx)) // others may wait for it after this caller has gone
	}
	return c.fetching
}

func (c *keyCache) fetch(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	keys, header, err := fetchKeySet(ctx, c.client, c.url)

	c.mu.Lock()
	defer c.mu.Unlock()
	c.fetched, c.err = time.Now(), err
	if err == nil {
		c.keys, c.staleAt = keys, c.fetched.Add(keyTTL(header))
	}
	close(c.fetching)
	c.fetching = nil
}
