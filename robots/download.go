package robots

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"
	"time"

	"github.com/lohisoft/lohibot/internal/httpheader"
	"github.com/lohisoft/lohibot/internal/wall"
	"github.com/lohisoft/lohibot/internal/weburl"
)

const maxRedirects = 5 // section 2.3.1.2

// download follows section 2.3.1. It returns the rules and where it found
// them, or an error and the wait that the server asked for.
func (g *Gate) download(ctx context.Context, file weburl.URL, fetch fetchFunc) (_ *Rules, source weburl.URL, wait time.Duration, _ error) {
	ctx = context.WithValue(ctx, downloading{}, true)
	var asked []weburl.URL
	for len(asked) <= maxRedirects && !slices.Contains(asked, file) {
		asked = append(asked, file)
		resp, err := fetch(ctx, file.Std())
		if err != nil {
			return nil, "", 0, err
		}
		resp.Header = httpheader.Tidy(resp.Header)
		rules, next, err := g.read(resp, file)
		resp.Body.Close()
		if next == "" {
			return rules, file, httpheader.RetryAfter(resp.Header), err
		}
		file = next
	}
	return nil, "", 0, fmt.Errorf("a loop, or more than %d redirects", maxRedirects)
}

// read returns the rules that resp stands for, or where it redirects to.
func (g *Gate) read(resp *http.Response, file weburl.URL) (_ *Rules, next weburl.URL, _ error) {
	if vendor := (wall.Evidence{Status: resp.StatusCode, Header: resp.Header}).Challenge(); vendor != "" {
		return nil, "", fmt.Errorf("a challenge by %s", vendor)
	}
	switch class, location := resp.StatusCode/100, resp.Header.Get("Location"); {
	case class == 2:
		rules, err := g.parse(resp)
		return rules, "", err
	case class == 3 && location != "":
		next, err := file.Follow(location)
		if err != nil {
			return nil, "", fmt.Errorf("redirect to %.100q: %w", location, err)
		}
		return nil, next, nil
	case class == 4 && resp.StatusCode != http.StatusTooManyRequests:
		return &Rules{status: resp.StatusCode}, "", nil
	}
	return nil, "", statusError(resp.StatusCode)
}

type statusError int

func (e statusError) Error() string { return fmt.Sprint("status ", int(e)) }

func (g *Gate) parse(resp *http.Response) (*Rules, error) {
	text, err := io.ReadAll(io.LimitReader(resp.Body, maxFileSize+1))
	if err != nil {
		return nil, err
	}
	coding := httpheader.UnreadableEncoding(resp.Header, text)
	if inflated := httpheader.Inflate(resp.Header, text); inflated != nil {
		text, err = io.ReadAll(io.LimitReader(inflated, maxFileSize+1))
		if err != nil {
			return nil, fmt.Errorf("%w: %w", errEncoding, err)
		}
	} else if coding != "" {
		return nil, fmt.Errorf("%w: %.20q", errEncoding, coding)
	}
	rules, err := parse(text, g.Token)
	if err != nil {
		return nil, err
	}
	if rules.status = resp.StatusCode; g.Use != "" {
		rules.onUse = rules.rulesOn(g.Use)
	}
	return rules, nil
}
