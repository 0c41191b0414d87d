package seen

import (
	"encoding/binary"
	"maps"
	"slices"
	"time"

	"github.com/lohisoft/lohibot/crawler/internal/fate"
	"github.com/lohisoft/lohibot/internal/weburl"
)

const (
	maxNotes = 2000
	maxHosts = 20

	// maxOld is how many notes on tried URLs survive a whole visit that does not meet those URLs. So an
	// owner still learns why a deleted page is gone.
	maxOld = 200
)

// A Log gathers the notes of one visit. The zero value is ready, and a nil Log notes nothing.
type Log struct {
	byWeight   [tried + 1][]hostNote
	overflowed bool
}

// Note takes what became of u. Of two tries, the later one counts.
func (l *Log) Note(u weburl.URL, f fate.Fate) {
	if l == nil || noteFor[f] == Unknown {
		return
	}
	notes := &l.byWeight[noteFor[f].weight()]
	if len(*notes) == maxNotes {
		l.overflowed = true
		return
	}
	*notes = append(*notes, hostNote{hostOf(u), noteOf(u, noteFor[f])})
}

// A Visit is what the notes need to know besides the fates of URLs.
type Visit struct {
	Robots []RobotsFile // that it asked for
	Gone   []weburl.URL // the pages that leave the sink

	// Whole is the visit's start if it chose all its pages afresh, and otherwise zero. Such a visit
	// forgets the links that only earlier visits met.
	Whole  time.Time
	Budget int // of such a visit
}

// AddTo returns the notes after the visit.
func (l *Log) AddTo(old Notes, v Visit) Notes {
	n := old
	if !v.Whole.IsZero() {
		n.Since, n.Complete, n.Budget = v.Whole.UTC().Truncate(time.Second), true, v.Budget
	}
	n.Robots = mergeRobots(v.Robots, old.Robots, !v.Whole.IsZero())

	fresh := l.byWeight
	fresh[tried] = slices.Clone(fresh[tried])
	slices.Reverse(fresh[tried])
	for _, u := range v.Gone {
		fresh[tried] = append(fresh[tried], hostNote{hostOf(u), noteOf(u, Dropped)})
	}
	var earlier [tried + 1][]hostNote
	for _, host := range slices.Sorted(maps.Keys(old.ByHost)) {
		for _, note := range old.of(host) {
			earlier[note.fate().weight()] = append(earlier[note.fate().weight()], note)
		}
	}

	var fits bool
	if v.Whole.IsZero() {
		n.ByHost, fits = pack(fresh[tried], earlier[tried], fresh[linked], earlier[linked], fresh[linkedNoFollow], earlier[linkedNoFollow])
	} else {
		n.ByHost, fits = pack(fresh[tried], fresh[linked], fresh[linkedNoFollow], earlier[tried][:min(len(earlier[tried]), maxOld)])
	}
	n.Complete = n.Complete && fits && !l.overflowed
	return n
}

// pack keeps the first note on each URL, and reports whether there was room for all of those.
func pack(lists ...[]hostNote) (byHost map[string][]byte, fits bool) {
	all := slices.Concat(lists...)
	byHost, fits = map[string][]byte{}, true
	kept := make(map[note]bool, min(len(all), maxNotes))
	for _, n := range all {
		switch packed := byHost[n.host]; {
		case kept[n.hash()]:
		case len(kept) == maxNotes, packed == nil && len(byHost) == maxHosts:
			fits = false
		default:
			kept[n.hash()], byHost[n.host] = true, binary.BigEndian.AppendUint32(packed, uint32(n.note))
		}
	}
	return byHost, fits
}
