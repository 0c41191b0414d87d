package seen

import (
	"maps"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/lohisoft/lohibot/internal/weburl"
	"github.com/lohisoft/lohibot/robots"
)

const (
	maxFiles     = 5
	maxLineBytes = 8 << 10 // of all the lines of one file
)

// A RobotsFile is what an origin's robots.txt answered.
type RobotsFile struct {
	Root   weburl.URL `json:"root"`
	Asked  time.Time  `json:"asked"`
	Status int        `json:"status,omitzero"` // 0 if it failed for another reason
	Failed bool       `json:"failed,omitzero"` // so nothing was allowed

	Lines map[int]string `json:"lines,omitzero"` // that apply to the crawler, by number
	Use   string         `json:"use,omitzero"`   // the crawler's Config.Use when the file was read

	// Omitted counts the lines that there was no room for. If it is not 0, Lines
	// has only some of those that have forbidden a URL.
	Omitted int `json:"omitted,omitzero"`

	// Barring has the texts of the lines that forbade a URL in this visit.
	Barring map[string]bool `json:"-"`
}

func (f RobotsFile) hasFailed() bool  { return f.Failed }
func (f RobotsFile) lacksLines() bool { return f.Failed || f.Omitted > 0 }

func mergeRobots(fresh, old []RobotsFile, forgetsOld bool) (files []RobotsFile) {
	for _, f := range fresh {
		var before RobotsFile
		if i := slices.IndexFunc(old, func(o RobotsFile) bool { return o.Root == f.Root }); i >= 0 {
			before = old[i]
		}
		f.shorten(before)
		files = append(files, f)
	}
	for _, o := range old {
		// A bare domain that only redirects to www. is not read again, and its old lines would be taken for today's.
		if !forgetsOld && !slices.ContainsFunc(fresh, func(f RobotsFile) bool { return f.Root.TwinKey() == o.Root.TwinKey() }) {
			files = append(files, o)
		}
	}
	return files[:min(len(files), maxFiles)]
}

// AllowsMore reports whether a robots.txt may have let a URL in since the earlier notes.
func (n *Notes) AllowsMore(earlier Notes) bool {
	return slices.ContainsFunc(n.Robots, func(f RobotsFile) bool {
		return !f.Failed && slices.ContainsFunc(earlier.Robots, func(old RobotsFile) bool {
			return old.Root == f.Root && !old.Failed && (old.hasLineNotIn(f, false) || f.hasLineNotIn(old, true))
		})
	})
}

// hasLineNotIn reports whether f has a line that other lacks: an Allow line if isAllow, else any other kind.
func (f RobotsFile) hasLineNotIn(other RobotsFile, isAllow bool) bool {
	texts := slices.Sorted(maps.Values(other.Lines))
	for _, text := range f.Lines {
		if _, found := slices.BinarySearch(texts, text); !found && strings.HasPrefix(strings.ToLower(text), "allow") == isAllow {
			return true
		}
	}
	return false
}

var printable = weburl.NewByteSet(weburl.Unreserved + " \t!\"$%&'()*+,/:;<=>?@[\\]^`{|}")

// shorten makes f fit to be stored. Of a long file it keeps the lines that have forbidden a URL, in
// this visit or in earlier ones.
func (f *RobotsFile) shorten(before RobotsFile) {
	size := 0
	for _, text := range f.Lines {
		size += len(text)
	}
	keptBefore := map[string]bool{}
	for _, text := range before.Lines {
		keptBefore[text] = before.Omitted > 0
	}
	all, room := f.Lines, maxLineBytes
	f.Lines = nil
	for _, number := range slices.Sorted(maps.Keys(all)) {
		text := all[number]
		if !utf8.ValidString(text) { // JSON cannot hold it, and its escapes match the same URLs
			text = weburl.NormalizeEscapes(text, printable, new(weburl.ByteSet))
		}
		if size > maxLineBytes && (len(text) > room || !f.Barring[all[number]] && !keptBefore[text]) {
			f.Omitted++
			continue
		}
		if f.Lines == nil {
			f.Lines = map[int]string{}
		}
		f.Lines[number], room = text, room-len(text)
	}
}

// forbiddingLine looks for the line that forbids u. With wasForbidden it also tries the host's
// other origins, and u with and without a final slash, since one note stands for all those
// spellings.
func forbiddingLine(files []RobotsFile, u weburl.URL, wasForbidden bool) Answer {
	spellings := []weburl.URL{u}
	switch {
	case wasForbidden:
		path := u.WithoutQuery()
		bare, query := weburl.URL(strings.TrimSuffix(string(path), "/")), u[len(path):]
		spellings = append(spellings, bare+"/"+query)
		if u.Path() != "/" {
			spellings = append(spellings, bare+query)
		}
	case len(files) > 0 && files[0].Omitted == 0:
		files = files[:1]
	default: // a line that was left out may allow it
		return Answer{}
	}
	for _, f := range files {
		for _, spelling := range spellings {
			if number := f.lineAgainst(spelling); number > 0 {
				return Answer{Fate: Forbidden, Robots: f.Root + "robots.txt", Line: number, Text: f.Lines[number]}
			}
		}
	}
	return Answer{}
}

// lineAgainst returns the number of the line that forbids u, or 0.
func (f RobotsFile) lineAgainst(u weburl.URL) int {
	numbers, text := slices.Sorted(maps.Keys(f.Lines)), []string{"User-agent: *"}
	for _, number := range numbers {
		text = append(text, f.Lines[number])
	}
	rules := robots.Parse([]byte(strings.Join(text, "\n")), "")
	verdict := rules.Verdict(u.Std())
	if verdict.Allowed {
		verdict = rules.Preference(u.Std(), f.Use)
	}
	if i := verdict.Line - 2; !verdict.Allowed && i >= 0 && i < len(numbers) {
		return numbers[i]
	}
	return 0
}
