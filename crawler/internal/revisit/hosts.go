package revisit

import (
	"slices"

	"github.com/lohisoft/lohibot/internal/weburl"
)

// Hosts returns the hosts that a packed memory has a page of, a link to or a note on, each once.
func Hosts(packed string) []string { return headOf(packed).Hosts }

func (m *memory) head() head {
	hosts := m.Seen.Hosts()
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
	return head{slices.Compact(hosts), m.Seen}
}

// WithoutHosts returns a packed memory with no page of, link to or note on the
// hosts that drop reports true for.
func WithoutHosts(packed string, drop func(host string) bool) string {
	m, _ := unpack(packed)
	if m == nil {
		return ""
	}
	m.Pages = slices.DeleteFunc(m.Pages, func(p page) bool { return drop(p.URL.Host()) })
	for i := range m.Pages {
		p := &m.Pages[i]
		p.Aliases = slices.DeleteFunc(p.Aliases, func(u weburl.URL) bool { return drop(u.Host()) })
		if p.Original != "" && drop(p.Original.Host()) {
			p.Original = ""
		}
	}
	m.Seen.Erase(drop)
	m.keepLinks(func(l link) bool { return !drop(l.To.Host()) })
	return m.pack()
}
