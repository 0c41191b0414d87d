// Package seen keeps what became of the URLs that a site's visits came across,
// so that an owner can ask why a page is not stored. The notes travel in the
// site's memory. They hold a short hash of each URL, so they cannot be listed.
package seen

import (
	"encoding/binary"
	"hash/fnv"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/lohisoft/lohibot/crawler/internal/frontier"
	"github.com/lohisoft/lohibot/internal/weburl"
)

// Notes are what is known of a site besides its stored pages. The zero value knows nothing.
type Notes struct {
	Since    time.Time `json:"since,omitzero"`    // the start of the last whole visit
	Complete bool      `json:"complete,omitzero"` // each URL that was met since then has a note
	Budget   int       `json:"budget,omitzero"`

	ByHost  map[string][]byte `json:"by_host,omitzero"` // four bytes a note; by host, so that an opt-out can erase one host's
	Robots  []RobotsFile      `json:"robots,omitzero"`
	MovedTo weburl.URL        `json:"moved_to,omitzero"`
}

// A note is 27 bits of a URL's hash, and then its Fate. On a site with the most
// notes, one URL in 67,000 that was never seen is taken for another.
type note uint32

const (
	noteSize = 4
	fateBits = 1<<5 - 1
)

func noteOf(u weburl.URL, f Fate) note {
	h := fnv.New64a()
	h.Write([]byte(Key(u)))
	return note(h.Sum64()^h.Sum64()>>32)&^fateBits | note(f)
}

func (n note) hash() note { return n &^ fateBits }

func (n note) fate() Fate {
	if f := Fate(n & fateBits); f < Count {
		return f
	}
	return Unknown // of a later release
}

// Key is the same for all the ways in which people write one page's address.
func Key(u weburl.URL) string {
	key := u.TwinKey()
	if plain, err := url.PathUnescape(key); err == nil {
		return plain
	}
	return key
}

func hostOf(u weburl.URL) string { return strings.TrimPrefix(u.Host(), "www.") }

type hostNote struct {
	host string
	note
}

func (n *Notes) of(host string) (notes []hostNote) {
	for packed := n.ByHost[host]; len(packed) >= noteSize; packed = packed[noteSize:] {
		notes = append(notes, hostNote{host, note(binary.BigEndian.Uint32(packed))})
	}
	return notes
}

// An Answer is what became of a URL.
type Answer struct {
	Fate Fate
	Page weburl.URL // the stored page that it is, repeats or redirects to, if that is known

	// The line that forbids it, if that is known.
	Robots weburl.URL
	Line   int
	Text   string
}

// Answer says why u is not stored.
func (n *Notes) Answer(u weburl.URL) Answer {
	noted, hash := Unknown, noteOf(u, Unknown)
	for _, other := range n.of(hostOf(u)) {
		if other.hash() == hash {
			noted = other.fate()
		}
	}
	files := n.RobotsOf(u)
	if a := forbiddingLine(files, u, noted == Forbidden); a.Fate == Forbidden {
		return a
	}
	_, isUnwanted := frontier.Unwanted(u)
	switch {
	case noted == Forbidden && len(files) > 0 && !slices.ContainsFunc(files, RobotsFile.lacksLines):
		return Answer{Fate: NotChosen} // robots.txt has allowed it since that note
	case noted == NoRobots && len(files) > 0 && !slices.ContainsFunc(files, RobotsFile.hasFailed):
		return Answer{Fate: NotChosen}
	case noted != Unknown:
		return Answer{Fate: noted}
	case frontier.IsFile(u):
		return Answer{Fate: File}
	case isUnwanted:
		return Answer{Fate: Action}
	case len(files) > 0 && files[0].Failed:
		return Answer{Fate: NoRobots}
	case n.Complete:
		return Answer{Fate: NeverSeen}
	}
	return Answer{}
}

// Hosts returns the hosts that the notes tell of, some more than once.
func (n *Notes) Hosts() []string {
	hosts := slices.Collect(maps.Keys(n.ByHost))
	for _, u := range n.URLs() {
		hosts = append(hosts, u.Host())
	}
	return hosts
}

// URLs returns the URLs that the notes hold as text, not as a hash. All are home pages.
func (n *Notes) URLs() (urls []weburl.URL) {
	for _, file := range n.Robots {
		urls = append(urls, file.Root)
	}
	if n.MovedTo != "" {
		urls = append(urls, n.MovedTo)
	}
	return urls
}

// Knows reports whether the notes tell of a host, with or without its "www.".
func (n *Notes) Knows(host string) bool {
	return n.ByHost[host] != nil || slices.ContainsFunc(n.Robots, func(f RobotsFile) bool { return hostOf(f.Root) == host })
}

// RobotsOf returns the files of u's host, whatever the scheme and with or without "www.". Its own origin's comes first.
func (n *Notes) RobotsOf(u weburl.URL) []RobotsFile {
	files := slices.DeleteFunc(slices.Clone(n.Robots), func(f RobotsFile) bool { return f.Root.TwinKey() != u.Root().TwinKey() })
	if i := slices.IndexFunc(files, func(f RobotsFile) bool { return f.Root == u.Root() }); i > 0 {
		files[0], files[i] = files[i], files[0]
	}
	return files
}

// Erase deletes all that the notes have of the hosts that drop reports true for.
func (n *Notes) Erase(drop func(host string) bool) {
	maps.DeleteFunc(n.ByHost, func(host string, _ []byte) bool { return drop(host) })
	n.Robots = slices.DeleteFunc(n.Robots, func(f RobotsFile) bool { return drop(f.Root.Host()) })
	if n.MovedTo != "" && drop(n.MovedTo.Host()) {
		n.MovedTo = ""
	}
}
