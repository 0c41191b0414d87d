package politeness

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"time"

	"github.com/lohisoft/lohibot/internal/listfile"
)

const (
	statEvery = 100 * time.Millisecond
	settling  = 500 * time.Millisecond // a file changed this recently may be half written
)

// A listFile is an opt-out file. Calls such as Match reread it when it has changed,
// so it needs no goroutine and no Close.
type listFile struct {
	path     string
	domains  domainSet // nil until the file has been read
	warnings []string
	err      error

	checked time.Time
	read    os.FileInfo // as it was when last read; nil if it must be read again
}

// refresh reports whether domains or err changed.
func (f *listFile) refresh() (changed bool) {
	if !f.checked.IsZero() && time.Since(f.checked) < statEvery {
		return false
	}
	defer func() { f.checked = time.Now() }()
	info, err := os.Stat(f.path)
	if err == nil && f.read != nil && sameVersion(info, f.read) {
		return false
	}
	f.read = nil
	if err == nil && !info.Mode().IsRegular() && f.path != os.DevNull { // a pipe would be empty when read again
		err = fmt.Errorf("%s is not a regular file", f.path)
	}
	var domains domainSet
	if err == nil {
		domains, f.warnings, err = f.readDomains()
	}
	if err != nil {
		err = fmt.Errorf("opt-out list: %w", err)
		known := len(f.domains)
		if domains != nil { // one bad line must not delay the purge of the others
			maps.Copy(domains, f.domains)
			f.domains = domains
		}
		changed = f.err == nil || f.err.Error() != err.Error() || len(f.domains) > known
		f.err = err
		return changed
	}
	// An editor empties a file before it writes it. No domain may slip through
	// then, so removals count only once the file has settled.
	if after, err := os.Stat(f.path); err == nil && sameVersion(info, after) && time.Since(info.ModTime()).Abs() > settling {
		f.read = info
	} else {
		maps.Copy(domains, f.domains)
	}
	changed = f.err != nil || !maps.Equal(domains, f.domains)
	f.domains, f.err = domains, nil
	return changed
}

func sameVersion(a, b os.FileInfo) bool {
	return os.SameFile(a, b) && a.Size() == b.Size() && a.ModTime().Equal(b.ModTime()) && a.Mode() == b.Mode()
}

// readDomains returns the good lines along with the first bad one.
func (f *listFile) readDomains() (domains domainSet, warnings []string, bad error) {
	file, err := os.Open(f.path)
	if err != nil {
		return nil, nil, err
	}
	defer file.Close()
	domains = domainSet{}
	for entry, err := range listfile.Read(file) {
		if err != nil {
			return nil, nil, fmt.Errorf("%s, %w", f.path, err)
		}
		domain, err := Domain(entry.Text)
		isSuffix := err == nil && isRegistrySuffix(domain)
		if isSuffix && f.domains != nil && !f.domains.has(domain) { // added while the list is in use
			err = errSuffix(domain)
		}
		if err != nil {
			bad = cmp.Or(bad, fmt.Errorf("%s, line %d: %w", f.path, entry.Line, err))
			continue
		}
		domains[domain] = struct{}{}
		if isSuffix || isHostingSuffix(domain) {
			warnings = append(warnings, fmt.Sprintf("%s, line %d: %s is a public suffix, so every site under it is excluded", f.path, entry.Line, domain))
		}
	}
	return domains, warnings, bad
}
