// Package hosts says which domains and folders a page is under, for opt-outs and for site: filters.
package hosts

import (
	"iter"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/publicsuffix"

	"github.com/lohisoft/lohibot/politeness"
)

// Of returns the host of a URL as the crawler spells it.
func Of(url string) string {
	_, rest, _ := strings.Cut(url, "://")
	authority, _, _ := strings.Cut(rest, "/")
	name, _, _ := strings.Cut(authority, ":")
	return name
}

// Domains yields a host and each domain above it.
func Domains(host string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for more := true; more && yield(host); {
			_, host, more = strings.Cut(host, ".")
		}
	}
}

// Covers reports whether a host is at or under one of some sorted domains.
func Covers(sorted []string, host string) bool {
	for domain := range Domains(host) {
		if _, isListed := slices.BinarySearch(sorted, domain); isListed {
			return true
		}
	}
	return false
}

// Purgeable returns the domains without the registries' suffixes, such as co.uk: nobody can opt out for a country.
func Purgeable(domains []string) []string {
	return slices.DeleteFunc(slices.Clone(domains), func(domain string) bool {
		suffix, _ := publicsuffix.PublicSuffix(domain)
		return suffix == domain && new(politeness.OptOut).Add(domain) != nil
	})
}

// Filters returns, in lower case, each domain that a page is under and each folder that it is in.
func Filters(pageURL string) []string {
	name := Of(pageURL)
	filters := slices.Collect(Domains(name))
	u, err := url.Parse(pageURL)
	if err != nil {
		return filters
	}
	folders := []string{strings.TrimPrefix(name, "www.")}
	for segment := range strings.FieldsFuncSeq(u.EscapedPath(), func(r rune) bool { return r == '/' }) {
		folders = append(folders, strings.ToLower(segment))
		filters = append(filters, strings.Join(folders, "/"))
	}
	return filters
}
