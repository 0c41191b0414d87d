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

const defaultLease = 2 * time.Minute

// A Config sets up [List.Work]. All workers of a fleet should use the same settings,
// except for their names and source addresses. It is an alias of an unnamed struct,
// so that it can also be passed as a solo.Config or a fleet.Config.
type Config = struct {
	// Crawler is how sites are visited, and its Concurrency how many at once.
	// Its Guard is asked before the list makes its own checks of a request. A site that
	// its Admit refuses waits for the next interval, or until it is added again. Each
	// domain on its OptOut list is opted out in the database too, and stays so if it is
	// taken off that list.
	Crawler crawler.Config

	// Interval is how long after a visit the next one is due, and so how long
	// a site's budget must last. With package solo, a new value also applies to
	// the sites that have been visited. The default is 7 days.
	Interval time.Duration

	// Lease is how long after a worker's death another takes over its sites. It also
	// limits the wait for a database that is down, the retries of a commit that the
	// database refuses, and each Put of the sink. A failed visit or Put is first tried
	// again after about this long. The default is 2 minutes, and the least is 1 second.
	Lease time.Duration

	// Grace is how long open visits may go on once Work's context has ended.
	// The default is 30 seconds.
	Grace time.Duration

	// Puts is how many results the sink may be given at once, when several are waiting.
	// The default is 1. An index stores a site at less cost when it gets 16.
	Puts int

	// Name is the worker's name in the sites' histories. The default is the host name.
	Name string

	// Adaptive makes a site that has changed due after half an Interval, and one that stays
	// unchanged after up to four Intervals. The budget still lasts a whole Interval.
	Adaptive bool

	// Discover lists domain suffixes such as "sk", or "all". When crawled pages link to
	// a site under one of them, that site may join the list. Such sites are added
	// whenever a worker has nothing due, those with most [List.Trust] first. The default
	// is no discovery.
	Discover []string

	// MaxSites is the size of the list, seeds included, at which discovery
	// stops. The default is 10,000.
	MaxSites int
}

// Validate returns a [*crawler.ConfigError] if Work would refuse one of the
// list's own settings. It leaves the rest of Crawler to [crawler.New].
func Validate(c Config) error {
	_, err := withDefaults(c)
	return err
}

// withDefaults returns c with its defaults filled in and its suffixes in
// lower-case ASCII, or an error that names the field at fault.
func withDefaults(c Config) (Config, error) {
	switch {
	case c.Interval < 0:
		return c, invalid("Interval", errNegative)
	case c.Lease != 0 && c.Lease < time.Second:
		return c, invalid("Lease", errors.New("must be at least 1s"))
	case c.Grace < 0:
		return c, invalid("Grace", errNegative)
	case c.Puts < 0:
		return c, invalid("Puts", errNegative)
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
	c.Lease = cmp.Or(c.Lease, defaultLease)
	c.Grace = cmp.Or(c.Grace, 30*time.Second)
	c.Puts = cmp.Or(c.Puts, 1)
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
