package politeness

import (
	"context"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/lohisoft/lohibot/internal/pause"
	"github.com/lohisoft/lohibot/internal/weburl"
)

// An OptOut lists the domains that must not be crawled. A domain covers all
// that is under it. It is safe for concurrent use and runs no goroutine. The
// zero value is an empty list, and so is a nil *OptOut, though Add must not be called on nil.
type OptOut struct {
	mu      sync.Mutex
	added   domainSet
	file    *listFile // nil if there is none
	version int       // counts changes, for Watch
}

type domainSet map[string]struct{}

// OpenOptOut returns a list that follows the file at path, taking up changes
// within a second. So a slow script should write another file and rename that,
// or the domains that it has not yet written may be crawled.
//
// The file has a domain on each line, in any form that [Domain] reads. It may
// have a byte order mark, any line ends, blank lines, # comments, a header row
// and further CSV columns. A line that names no domain is an error, here and
// whenever the file changes.
//
// A public suffix that [OptOut.Add] would refuse, such as co.uk, is an error if it
// is added to the file after OpenOptOut. If it was there before, it is obeyed, and
// [OptOut.Warnings] reports it.
func OpenOptOut(path string) (*OptOut, error) {
	o := &OptOut{file: &listFile{path: path}}
	if err := o.refresh(); err != nil {
		return nil, err
	}
	return o, nil
}

// Domain returns the domain that an opt-out means, in lower-case ASCII. It
// reads any letter case, international names, URLs, and a leading "*." or
// "www.", which stand for the whole domain. It does not refuse public suffixes: to
// learn whether the domain may be opted out, call Add on an empty [OptOut].
func Domain(typed string) (string, error) {
	text := strings.Replace(strings.TrimSpace(typed), "://*.", "://", 1)
	u, _, err := weburl.Typed(strings.TrimPrefix(strings.TrimPrefix(text, "*"), "."))
	if err != nil {
		return "", fmt.Errorf("%.100q: %w", typed, err)
	}
	host := u.Host()
	if rest, found := strings.CutPrefix(host, "www."); found && host != weburl.Site(host) { // in www.gov.uk, www is the owner's name
		return rest, nil
	}
	return host, nil
}

// Add puts a domain on the list at once, without writing to any file.
//
// It refuses a registry's public suffix, such as co.uk, because such a typo would
// purge a whole country's sites. It accepts a company's suffix, such as github.io,
// whose owner may really opt out.
func (o *OptOut) Add(domain string) error {
	domain, err := Domain(domain)
	if err == nil && isRegistrySuffix(domain) {
		err = errSuffix(domain)
	}
	if err != nil {
		return fmt.Errorf("opt-out: %w", err)
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.added == nil {
		o.added = domainSet{}
	}
	o.added[domain] = struct{}{}
	o.version++
	return nil
}

// Warnings describes the lines of the file that are obeyed but may be mistakes:
// public suffixes, which exclude the sites of many owners. Show them to the operator.
func (o *OptOut) Warnings() []string {
	if o == nil || o.file == nil {
		return nil
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	_ = o.refresh() // Match and Watch report the error
	return slices.Clone(o.file.warnings)
}

// Match returns the widest listed domain that covers host, or "" if none does.
// A listed suffix such as co.uk is returned only if no narrower entry covers host.
// An error means that the list cannot be read now: crawl nothing.
func (o *OptOut) Match(host string) (domain string, err error) {
	if o == nil {
		return "", nil
	}
	host = weburl.CanonicalHost(host)
	o.mu.Lock()
	defer o.mu.Unlock()
	if err := o.refresh(); err != nil {
		return "", err
	}
	for more := true; more; _, host, more = strings.Cut(host, ".") {
		isListed := o.added.has(host) || o.file != nil && o.file.domains.has(host)
		if isListed && (domain == "" || !isRegistrySuffix(host)) {
			domain = host
		}
	}
	return domain, nil
}

// Watch yields all the listed domains, sorted, and again within a second of
// each change, until ctx ends. An index uses it to drop a domain without a
// crawl. While the file cannot be read or has a bad line, it yields the error
// along with the domains listed before and those on the good lines.
func (o *OptOut) Watch(ctx context.Context) iter.Seq2[[]string, error] {
	if o == nil {
		o = new(OptOut)
	}
	return func(yield func([]string, error) bool) {
		seen := -1
		for {
			domains, version, err := o.since(seen)
			if version != seen && !yield(domains, err) {
				return
			}
			seen = version
			if pause.For(ctx, statEvery) != nil {
				return
			}
		}
	}
}

// since returns the list's version, and its content unless that version has been seen.
func (o *OptOut) since(seen int) (domains []string, version int, err error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	err = o.refresh()
	if o.version == seen {
		return nil, seen, nil
	}
	domains = slices.Collect(maps.Keys(o.added))
	if o.file != nil {
		domains = slices.AppendSeq(domains, maps.Keys(o.file.domains))
	}
	slices.Sort(domains)
	return slices.Compact(domains), o.version, err
}

func (o *OptOut) refresh() error {
	if o.file == nil {
		return nil
	}
	changed := o.file.refresh()
	if changed {
		o.version++
	}
	return o.file.err
}

func (s domainSet) has(domain string) bool {
	_, ok := s[domain]
	return ok
}
