package fleet

import (
	"fmt"
	"time"

	"github.com/riverqueue/river"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/internal/list"
)

// A Config sets up one worker. All workers of a fleet should have the same,
// but for their names and source addresses.
type Config struct {
	// Crawler is how sites are visited, and its Concurrency how many at once,
	// up to 10,000. Its Guard is asked before the fleet's own. A site that its
	// Admit refuses waits for the next interval, or until it is added again.
	// Each domain on its OptOut list is opted out for the whole fleet, until OptIn.
	Crawler crawler.Config

	// Interval is how long after a visit the next one is due, and so how long
	// a site's budget must last. The default is 7 days.
	Interval time.Duration

	// Lease is how long the sites of a dead worker wait for another, and how
	// long a visit waits for a database that is down. It also bounds a Put, and
	// is the first delay before a visit or a delivery that failed is tried
	// again. The default is 2 minutes, and the least is 1 second.
	Lease time.Duration

	// Grace is how long open visits may go on once Work's context has ended.
	// The default is 30 seconds.
	Grace time.Duration

	// Name is the worker's name in the sites' histories. The default is the host name.
	Name string

	// Adaptive visits sites that change after half an Interval, and those that
	// do not after up to four. The budget still lasts a whole Interval.
	Adaptive bool

	// Discover lists domain suffixes such as "sk", or "all". Sites under them
	// that crawled pages link to join the list, the most trusted first, whenever
	// a worker has nothing due. The default is no discovery.
	Discover []string

	// MaxSites is the size of the list, seeds included, at which discovery
	// stops. The default is 10,000.
	MaxSites int
}

// Validate returns a [*crawler.ConfigError] if Work would refuse one of the
// fleet's own settings. It leaves the rest of Crawler to [crawler.New].
func (c Config) Validate() error {
	if c.Crawler.Concurrency > river.QueueNumWorkersMax {
		return &crawler.ConfigError{Field: "Crawler.Concurrency", Err: fmt.Errorf("must be at most %d", river.QueueNumWorkersMax)}
	}
	_, err := list.Config(c).WithDefaults()
	return err
}
