package crawlflags

import (
	"flag"
	"fmt"
	"strings"
)

// Discovery says whether a crawl list grows by the sites that its pages link to.
type Discovery struct {
	suffixes string
	maxSites int
}

// RegisterDiscovery defines -discover and -max-sites on set.
func RegisterDiscovery(set *flag.FlagSet) *Discovery {
	d := new(Discovery)
	set.StringVar(&d.suffixes, "discover", "", "add the linked sites under these domain `suffixes`, such as sk,cz, or all; needs -max-sites")
	set.IntVar(&d.maxSites, "max-sites", 0, "stop discovering when the list has this `number` of sites")
	return d
}

// Config returns the values for a list's Discover and MaxSites, which are zero
// without -discover. The list checks the suffixes.
func (d *Discovery) Config() (suffixes []string, maxSites int, err error) {
	suffixes = splitList(d.suffixes)
	switch {
	case d.suffixes == "" && d.maxSites == 0:
		return nil, 0, nil
	case len(suffixes) == 0:
		return nil, 0, fmt.Errorf("%w: -discover needs domain suffixes, such as sk,cz, or all", ErrUsage)
	case d.maxSites <= 0:
		return nil, 0, fmt.Errorf("%w: -discover needs a -max-sites of more than zero", ErrUsage)
	}
	return suffixes, d.maxSites, nil
}

// splitList reads "sk,cz" and "SK, CZ" alike.
func splitList(list string) []string {
	return strings.Fields(strings.ToLower(strings.ReplaceAll(list, ",", " ")))
}
