package conn

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"testing"

	"github.com/lohisoft/lohibot/internal/weburl"
)

func TestAnswerThatEndsAfterItsContextIsAFailure(t *testing.T) {
	site := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer site.Close()
	client, err := NewClient(Options{})
	if err != nil {
		t.Fatal(err)
	}
	session := client.NewSession()
	defer session.Close()

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err = session.Get(ctx, weburl.URL(site.URL+"/robots.txt"), netip.MustParseAddr("127.0.0.1"), func(*Reply) int {
		cancel() // the empty 200 is already in
		return MaxBody
	})
	if !errors.Is(err, context.Canceled) || StageOf(err) != Exchange {
		t.Errorf("got %v", err)
	}
}
