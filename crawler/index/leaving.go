package index

import (
	"maps"
	"sync"

	"github.com/lohisoft/lohibot/crawler/index/internal/hosts"
)

// leaving counts the purges of each domain that are not committed yet. The
// file may be locked or full for a while, and a search must not show them meanwhile.
type leaving struct {
	mu      sync.Mutex
	domains map[string]int
}

func (l *leaving) add(domains []string)    { l.count(domains, +1) }
func (l *leaving) remove(domains []string) { l.count(domains, -1) }

func (l *leaving) count(domains []string, change int) {
	if len(domains) == 0 {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	// Copy the map, as running searches still read the old one.
	next := map[string]int{}
	maps.Copy(next, l.domains)
	for _, domain := range domains {
		if next[domain] += change; next[domain] == 0 {
			delete(next, domain)
		}
	}
	l.domains = next
}

// now returns the domains that are leaving. Call it before a read begins.
func (l *leaving) now() hidden {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.domains
}

type hidden map[string]int

func (h hidden) hasPage(url string) bool {
	if len(h) == 0 {
		return false
	}
	for domain := range hosts.Domains(hosts.Of(url)) {
		if h[domain] > 0 {
			return true
		}
	}
	return false
}
