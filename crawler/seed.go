package crawler

import (
	"fmt"
	"io"
	"iter"

	"github.com/lohisoft/lohibot/internal/listfile"
	"github.com/lohisoft/lohibot/internal/weburl"
)

// MaxMoves is how many times in a row a crawl follows a site that has moved.
const MaxMoves = 3

// A Seed names a site to visit.
type Seed struct {
	// URL is a bare domain or an HTTP or HTTPS URL. The visit asks for the site's home
	// page first, and then for the URL itself. For a bare domain the crawler tries
	// HTTPS, then HTTPS on www., then HTTP if port 443 cannot be reached. It also tries
	// www. if the home page is missing, loops or is a placeholder. If the URL has a
	// path, such as /~ann/, the pages in that folder come first.
	URL string

	// Spent is the part of the budget that is already used, as by a visit that
	// was cut short. With that visit's Memory, the next goes on where it stopped.
	Spent int

	// Moves is how many redirects from site to site led to this seed: 1 if a.example has
	// moved to this site. Run drops a seed with more than MaxMoves.
	Moves int

	// Memory is the [Result.Memory] of the site's last visit. It may be empty.
	Memory Memory

	// WasUnreachable says that the site's last visit ended as Unreachable. Set it
	// when you try such sites again. Otherwise, if they all fail again, the crawler
	// concludes that its own network is down, and waits.
	WasUnreachable bool
}

// Site returns the registrable domain that the seed belongs to, in lower-case
// ASCII, or a [*SeedError].
func (s Seed) Site() (string, error) {
	parsed, bad := s.parse()
	if bad != nil {
		return "", bad
	}
	return parsed.site, nil
}

type parsedSeed struct {
	Seed
	site string
	url  weburl.URL
	bare bool // it named no scheme
}

func (s Seed) parse() (parsedSeed, *SeedError) {
	u, bare, err := weburl.Typed(s.URL)
	if err != nil {
		return parsedSeed{}, &SeedError{Text: s.URL, Err: err}
	}
	return parsedSeed{s, weburl.Site(u.Host()), u, bare}, nil
}

// A SeedError is a seed that names no site. [Run] reports it and goes on.
type SeedError struct {
	Line int // from 1; 0 if the seed is not from a file
	Text string
	Err  error
}

func (e *SeedError) Error() string {
	if e.Line > 0 {
		return fmt.Sprintf("line %d: bad seed %.100q: %v", e.Line, e.Text, e.Err)
	}
	return fmt.Sprintf("bad seed %.100q: %v", e.Text, e.Err)
}

func (e *SeedError) Unwrap() error { return e.Err }

// Seeds yields a seed for each domain or URL, or a [*SeedError].
func Seeds(sites ...string) iter.Seq2[Seed, error] {
	return func(yield func(Seed, error) bool) {
		for _, site := range sites {
			if !yield(checkedSeed(site, 0)) {
				return
			}
		}
	}
}

// ReadSeeds yields the seeds of a list, reading it only as they are needed.
//
// The list has a domain or URL on each line. It may have a byte order mark, any
// line ends, blank lines, # comments, a header row, and further CSV columns as
// in "rank,domain". A line that names no site yields a [*SeedError]; an error of
// r ends the sequence.
func ReadSeeds(r io.Reader) iter.Seq2[Seed, error] {
	return func(yield func(Seed, error) bool) {
		for entry, err := range listfile.Read(r) {
			if err != nil {
				yield(Seed{}, err)
				return
			}
			if !yield(checkedSeed(entry.Text, entry.Line)) {
				return
			}
		}
	}
}

func checkedSeed(text string, line int) (Seed, error) {
	seed := Seed{URL: text}
	if _, bad := seed.parse(); bad != nil {
		bad.Line = line
		return Seed{}, bad
	}
	return seed, nil
}
