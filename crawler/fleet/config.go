package fleet

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/riverqueue/river"

	"github.com/lohisoft/lohibot/crawler"
)

// A Config sets up one worker. All workers of a fleet should have the same,
// but for their names and source addresses.
type Config struct {
	// Crawler is how sites are visited, and its Concurrency how many at once,
	// up to 10,000. Its Guard is asked before the fleet's own. A site that its
	// Admit refuses waits for the next interval. Each domain on its OptOut list
	// is opted out for the whole fleet, until OptIn.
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
}

func (c Config) withDefaults() (Config, error) {
	switch {
	case c.Interval < 0:
		return c, errors.New("fleet: Config.Interval must be zero or more")
	case c.Lease != 0 && c.Lease < time.Second:
		return c, errors.New("fleet: Config.Lease must be at least 1s")
	case c.Grace < 0:
		return c, errors.New("fleet: Config.Grace must be zero or more")
	case c.Crawler.Concurrency > river.QueueNumWorkersMax:
		return c, fmt.Errorf("fleet: Config.Crawler.Concurrency must be at most %d", river.QueueNumWorkersMax)
	}
	host, _ := os.Hostname() // only a label
	c.Name = cmp.Or(c.Name, host)
	c.Interval = cmp.Or(c.Interval, 7*24*time.Hour)
	c.Lease = cmp.Or(c.Lease, 2*time.Minute)
	c.Grace = cmp.Or(c.Grace, 30*time.Second)
	return c, nil
}
