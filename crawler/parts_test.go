package crawler_test

import (
	"context"
	"errors"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lohisoft/lohibot/politeness"
	"github.com/lohisoft/lohibot/robots"
)

type transportFunc func(*http.Request) (*http.Response, error)

func (f transportFunc) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

// The test is here because neither package imports the other.
func TestImpatientCallerDoesNotMakeRobotsUnavailable(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		limiter, _ := politeness.NewLimiter(politeness.Limits{})
		limiter.SetCrawlDelay("a.test", 4*time.Second)
		client := http.Client{Transport: new(robots.Gate).Transport(limiter.Transport(transportFunc(func(*http.Request) (*http.Response, error) {
			return &http.Response{StatusCode: http.StatusOK, Body: http.NoBody}, nil
		})))}
		get := func(patience time.Duration) error {
			ctx, cancel := context.WithTimeout(t.Context(), patience)
			defer cancel()
			req, _ := http.NewRequestWithContext(ctx, http.MethodGet, "https://a.test/", nil)
			resp, err := client.Do(req)
			if err == nil {
				resp.Body.Close()
			}
			return err
		}
		if _, ok := errors.AsType[*politeness.TooSoonError](get(time.Second)); !ok {
			t.Error("the first caller was not told of the wait")
		}
		if err := get(time.Hour); err != nil {
			t.Error(err)
		}
	})
}
