package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"strings"
	"time"
)

const fetchTimeout = 30 * time.Second

// FetchList downloads an ips.json and reads it as [ParseList] does. A list
// decides who is trusted, so the URL must be HTTPS and must itself answer 200:
// a redirect is an error, whatever client's policy. No credentials or cookies
// are sent, and the download ends after 30 seconds. A list that comes as
// application/jafar+json with a major version other than 1 is refused.
//
// A nil client means [http.DefaultClient].
func FetchList(ctx context.Context, client *http.Client, url string) (List, error) {
	list, _, err := fetchList(ctx, client, url)
	if err != nil {
		return List{}, fmt.Errorf("verify: fetching ips.json: %w", err)
	}
	return list, nil
}

func fetchList(ctx context.Context, client *http.Client, url string) (List, http.Header, error) {
	data, header, err := download(ctx, client, url, jsonType+", "+jafarType+";q=0.9", maxListSize)
	if err != nil {
		return List{}, nil, err
	}
	mediaType, params, _ := mime.ParseMediaType(header.Get("Content-Type"))
	if major, _, _ := strings.Cut(params["version"], "."); mediaType == jafarType && major != "" && major != "1" {
		return List{}, nil, fmt.Errorf("%s: the format has version %+.16q, and only 1.x can be read", url, params["version"])
	}
	list, err := parseList(data)
	if err != nil {
		return List{}, nil, fmt.Errorf("%s: %w", url, err)
	}
	return list, header, nil
}

// download gets a file by the rules that FetchList states. It reads at most one
// byte more than limit, so that the caller can tell a file that is too large.
func download(ctx context.Context, client *http.Client, url, accept string, limit int64) ([]byte, http.Header, error) {
	ctx, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	switch {
	case err != nil:
		return nil, nil, err
	case req.URL.Scheme != "https":
		return nil, nil, fmt.Errorf("%q is not an https URL", req.URL.Redacted())
	case req.URL.User != nil:
		return nil, nil, errors.New("the URL holds a login, but the list must be public")
	}
	req.Header.Set("Accept", accept)

	direct := *cmp.Or(client, http.DefaultClient)
	direct.Jar = nil
	direct.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	resp, err := direct.Do(req)
	if err != nil {
		return nil, nil, err
	}
	defer resp.Body.Close()
	data, err := readBody(resp, limit)
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", url, err)
	}
	return data, resp.Header, nil
}

func readBody(resp *http.Response, limit int64) ([]byte, error) {
	if location := resp.Header.Get("Location"); location != "" && resp.StatusCode/100 == 3 {
		return nil, fmt.Errorf("redirects to %+.200q, and redirects are not followed", location)
	}
	if resp.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("status %d, want 200", resp.StatusCode)
	}
	return io.ReadAll(io.LimitReader(resp.Body, limit+1))
}
