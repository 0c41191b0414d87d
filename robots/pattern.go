package robots

import (
	"net/url"
	"strings"

	"github.com/temoto/robotstxt"

	"github.com/lohisoft/lohibot/internal/weburl"
)

// Section 2.2.2 compares paths and patterns in one spelling. Browsers and
// net/url disagree on escaping the characters added here, so their escaped and plain
// forms count as equal.
const interchangeable = weburl.Unreserved + "!'()[]"

var (
	decoded       = weburl.NewByteSet(interchangeable)
	keptInPath    = weburl.NewByteSet(interchangeable + "/?:@&+,;=")
	keptInPattern = weburl.NewByteSet(interchangeable + "/?:@&+,;=*")
)

func normalPath(u *url.URL) string {
	// If RawPath has even one character that should be escaped, EscapedPath ignores it
	// and each %2F becomes a slash. So use RawPath whenever it matches Path.
	path := u.EscapedPath()
	if unescaped, err := url.PathUnescape(u.RawPath); err == nil && unescaped == u.Path {
		path = u.RawPath
	}
	if !strings.HasPrefix(path, "/") {
		path = "/" + path
	}
	if u.RawQuery != "" || u.ForceQuery {
		path += "?" + u.RawQuery
	}
	return weburl.NormalizeEscapes(path, keptInPath, decoded)
}

// A pattern is in normal spelling: each * is a wildcard, and a $ can only be
// the anchor at its end.
type pattern string

func newPattern(value string) pattern {
	body, anchored := strings.CutSuffix(value, "$")
	body = weburl.NormalizeEscapes(body, keptInPattern, decoded)
	if anchored {
		body += "$"
	}
	return pattern(body)
}

// matches first checks that the path holds the pattern's literal text, because the
// library that does the matching, temoto/robotstxt, compiles a regular expression
// for each rule that it is shown.
func (p pattern) matches(path string) bool {
	return p.literalsFit(path) && p.temotoMatches(path)
}

func (p pattern) literalsFit(path string) bool {
	rest, anchored := strings.CutSuffix(string(p), "$")
	literal, rest, wild := strings.Cut(rest, "*")
	path, found := strings.CutPrefix(path, literal)
	if !wild {
		return found && (!anchored || path == "")
	}
	for found && wild {
		literal, rest, wild = strings.Cut(rest, "*")
		if !wild && anchored {
			return strings.HasSuffix(path, literal)
		}
		_, path, found = strings.Cut(path, literal)
	}
	return found
}

// start goes before both pattern and path, as temoto's wildcard rules are not
// anchored there. No normal path holds a ^.
const start = "/^"

func (p pattern) temotoMatches(path string) bool {
	short := string(p)
	for strings.Contains(short, "**") {
		short = strings.ReplaceAll(short, "**", "*")
	}
	file, err := robotstxt.FromString("User-agent: *\nDisallow: " + start + short + "\n")
	return err == nil && !file.TestAgent(start+path, "*")
}
