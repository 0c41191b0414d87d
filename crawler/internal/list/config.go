package list

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"
	"time"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/internal/weburl"
)

// A Config sets up a worker.
type Config struct {
	Crawler  crawler.Config
	Interval time.Duration
	Lease    time.Duration
	Grace    time.Duration
	Name     string
	Adaptive bool
	Discover []string
	MaxSites int
}

// WithDefaults returns c with its defaults filled in and its suffixes in
// lower-case ASCII, or an error that names the field at fault.
func (c Config) WithDefaults() (Config, error) {
	switch {
	case c.Interval < 0:
		return c, invalid("Interval", errNegative)
	case c.Lease != 0 && c.Lease < time.Second:
		return c, invalid("Lease", errors.New("must be at least 1s"))
	case c.Grace < 0:
		return c, invalid("Grace", errNegative)
	case c.MaxSites < 0:
		return c, invalid("MaxSites", errNegative)
	}
	var suffixes []string
	for _, typed := range c.Discover {
		suffix, err := parseSuffix(typed)
		if err != nil {
			return c, invalid("Discover", err)
		}
		suffixes = append(suffixes, suffix)
	}
	host, _ := os.Hostname() // only a label
	c.Name = cmp.Or(c.Name, host)
	c.Interval = cmp.Or(c.Interval, 7*24*time.Hour)
	c.Lease = cmp.Or(c.Lease, 2*time.Minute)
	c.Grace = cmp.Or(c.Grace, 30*time.Second)
	c.Discover, c.MaxSites = suffixes, cmp.Or(c.MaxSites, 10_000)
	return c, nil
}

var errNegative = errors.New("must be zero or more")

func invalid(field string, err error) error { return &crawler.ConfigError{Field: field, Err: err} }

// suffixPattern is stricter than a URL's host, in which "sk cz" is one label that no site would ever match.
var suffixPattern = regexp.MustCompile(`^([\pL\pM\pN-]+\.?)+$`)

// parseSuffix reads "sk", ".SK" and "*.sk" alike.
func parseSuffix(typed string) (string, error) {
	text := strings.TrimLeft(strings.TrimSpace(typed), "*.")
	u, _, err := weburl.Typed("site." + text)
	if err != nil || !suffixPattern.MatchString(text) {
		return "", fmt.Errorf(`has %.100q, which is neither a domain suffix such as "sk" nor "all"`, typed)
	}
	return strings.TrimPrefix(u.Host(), "site."), nil
}
