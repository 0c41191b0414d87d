package extract

import (
	"net/mail"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// directive matches a word, and the colon that makes it a key or a robot's name.
var directive = regexp.MustCompile(`([A-Za-z*][\w*-]*)(\s*:\s*)?`)

// addDirectives adds one robots meta tag or X-Robots-Tag header to p. In
// "noarchive, otherbot: noindex, nofollow", a name applies to all that follows.
func (p *Page) addDirectives(list, token string) {
	for forUs := true; ; {
		m := directive.FindStringSubmatchIndex(list)
		if m == nil {
			return
		}
		word, hasColon := strings.ToLower(list[m[2]:m[3]]), m[4] >= 0
		list = list[m[1]:]
		switch {
		case !hasColon:
			if forUs {
				p.addFlag(word)
			}
		case word == "max-snippet":
			if n, err := strconv.Atoi(firstWord(list)); err == nil && forUs {
				p.limitSnippet(n)
			}
		case word == "unavailable_after":
			date := datePattern.FindString(list)
			if t, ok := parseDate(date); ok && forUs && (p.UnavailableAfter.IsZero() || t.Before(p.UnavailableAfter)) {
				p.UnavailableAfter = t
			}
			list = list[len(date):]
		case strings.HasPrefix(word, "max-"): // the "none" of max-image-preview is not ours
			list = list[len(firstWord(list)):]
		default:
			forUs = strings.EqualFold(word, token) || word == "robots" || word == "*" || word == "all"
		}
	}
}

func (p *Page) addFlag(word string) {
	p.NoIndex = p.NoIndex || word == "noindex" || word == "none"
	p.NoFollow = p.NoFollow || word == "nofollow" || word == "none"
	p.NoSnippet = p.NoSnippet || word == "nosnippet"
}

func (p *Page) limitSnippet(n int) {
	if n == 0 {
		p.NoSnippet = true
	} else if n > 0 && (p.MaxSnippet == 0 || n < p.MaxSnippet) {
		p.MaxSnippet = n
	}
}

func isSeparator(r rune) bool { return r == ',' || r == ';' || unicode.IsSpace(r) }

// firstWord looks at no more than a value can be, to keep a long list linear.
func firstWord(s string) string {
	s = s[:min(len(s), 18)]
	if end := strings.IndexFunc(s, isSeparator); end >= 0 {
		return s[:end]
	}
	return s
}

// datePattern finds the end of a date, which may itself hold commas and colons.
var datePattern = regexp.MustCompile(`^(?:\d{4}-\d\d-\d\d|(?:[A-Za-z]{3,9},? )?\d\d?[ -][A-Za-z]{3,9}[ -]\d{2,4})` +
	`(?:[Tt ]\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?(?:[+-]\d\d:?\d\d|[A-Z]{1,4}\b|(?i:gmt|utc|z)\b))?)?`)

func parseDate(s string) (time.Time, bool) {
	if t, err := mail.ParseDate(s); err == nil {
		return t, true
	}
	s = strings.ToUpper(s)
	if weekday, rest, found := strings.Cut(s, " "); found && weekday != "" && weekday[0] > '9' {
		s = rest
	}
	for _, day := range []string{"2006-01-02", "2 Jan 2006", "2 January 2006", "2-Jan-2006", "2-Jan-06"} {
		for _, clock := range []string{"", "T15:04:05", "T15:04", " 15:04:05", " 15:04"} {
			for _, zone := range []string{"", "Z07:00", "Z0700", " MST", " Z0700", " Z07:00"} {
				if t, err := time.Parse(day+clock+zone, s); err == nil {
					return t, true
				}
			}
		}
	}
	return time.Time{}, false
}
