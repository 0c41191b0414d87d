package index

import (
	"iter"
	"slices"
	"strings"
)

// host returns the host of a URL as the crawler spells it.
func host(url string) string {
	_, rest, _ := strings.Cut(url, "://")
	authority, _, _ := strings.Cut(rest, "/")
	name, _, _ := strings.Cut(authority, ":")
	return name
}

// domains yields a host and each domain above it.
func domains(host string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for more := true; more && yield(host); {
			_, host, more = strings.Cut(host, ".")
		}
	}
}

// backwards turns www.example.com into "com.example.www.".
func backwards(host string) string {
	labels := strings.Split(host, ".")
	slices.Reverse(labels)
	return strings.Join(labels, ".") + "."
}
