package revisit

import "slices"

// Hosts returns the hosts that a packed memory has a page of or a link to, each once.
func Hosts(packed string) (hosts []string) {
	m, _ := unpack(packed)
	if m == nil {
		return nil
	}
	for _, p := range m.Pages {
		hosts = append(hosts, p.URL.Host())
		if p.Original != "" {
			hosts = append(hosts, p.Original.Host())
		}
		for _, alias := range p.Aliases {
			hosts = append(hosts, alias.Host())
		}
	}
	for _, l := range m.Links {
		hosts = append(hosts, l.To.Host())
	}
	slices.Sort(hosts)
	return slices.Compact(hosts)
}
