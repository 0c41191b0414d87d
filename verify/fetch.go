package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"
)

const fetchTimeout = 30 * time.Second

// FetchList downloads an ips.json and reads it as [ParseList] does. A list
// decides who is trusted, so the URL must be HTTPS and must itself answer 200:
// a redirect is an error, whatever client's policy. No credentials or cookies
// are sent, and the download ends after 30 seconds.
//
// A nil client means [http.DefaultClient].
func FetchList(ctx context.Context, client *http.Client, url string) (List, error) {
	list, _, err := fetchList(ctx, client, url)
	if err != nil {
		return List{}, fmt.Errorf("verify: fetching ips.json: %w", err)
	}
	return list, nil
}

func fetchList(ctx context.Context, client *http.Client, url string) (list List, contentType string, err error) {
	ctx, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	switch {
	case err != nil:
		return List{}, "", err
	case req.URL.Scheme != "https":
		return List{}, "", fmt.Errorf("%q is not an https URL", req.URL.Redacted())
	case req.URL.User != nil:
		return List{}, "", errors.New("the URL holds a login, but the list must be public")
	}
	req.Header.Set("Accept", "application/json")

	direct := *cmp.Or(client, http.DefaultClient)
	direct.Jar = nil
	direct.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	resp, err := direct.Do(req)
	if err != nil {
		return List{}, "", err
	}
	defer resp.Body.Close()
	if list, err = readList(resp); err != nil {
		return List{}, "", fmt.Errorf("%s: %w", url, err)
	}
	return list, resp.Header.Get("Content-Type"), nil
}

func readList(resp *http.Response) (List, error) {
	if location := resp.Header.Get("Location"); location != "" && resp.StatusCode/100 == 3 {
		return List{}, fmt.Errorf("redirects to %+.200q, and redirects are not followed", location)
	}
	if resp.StatusCode != http.StatusOK {
		return List{}, fmt.Errorf("status %d, want 200", resp.StatusCode)
	}
	data, err := io.ReadAll(io.LimitReader(resp.Body, maxListSize+1))
	if err != nil {
		return List{}, err
	}
	return parseList(data)
}
