package extract

import (
	"cmp"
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
			var t time.Time
			if t, list = cutDate(list); forUs && !t.IsZero() && (p.UnavailableAfter.IsZero() || t.Before(p.UnavailableAfter)) {
				p.UnavailableAfter = t
			}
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

// datePattern splits a date, which may itself hold commas and colons, into day, time and zone.
var datePattern = regexp.MustCompile(`^(?:[A-Za-z]{3,9},? )?(\d{4}-\d\d-\d\d|\d\d?[ -][A-Za-z]{3,9}[ -]\d{2,4})` +
	`(?:[Tt ](\d\d?:\d\d(?::\d\d(?:\.\d+)?)?)(?: ?([+-]\d\d:?\d\d|(?i:[ecmp][sd]t|gmt|utc?|z)\b))?)?`)

// cutDate reads the date that s starts with, in the forms of ISO 8601, RFC 822
// and RFC 850. The time is zero if there is none. An unknown zone counts as UTC.
func cutDate(s string) (_ time.Time, rest string) {
	m := datePattern.FindStringSubmatch(s)
	if m == nil {
		return time.Time{}, s
	}
	clock := cmp.Or(m[2], "0:00")
	if strings.Count(clock, ":") == 1 {
		clock += ":00"
	}
	zone := strings.ToUpper(strings.ReplaceAll(m[3], ":", ""))
	if !strings.ContainsAny(zone, "+-") {
		zone = cmp.Or(americanZones[zone], "+0000")
	}
	date := strings.ReplaceAll(m[1], " ", "-") + " " + clock + " " + zone
	for _, day := range []string{"2006-01-02", "2-Jan-2006", "2-January-2006", "2-Jan-06"} {
		if t, err := time.Parse(day+" 15:04:05 -0700", date); err == nil {
			return t, s[len(m[0]):]
		}
	}
	return time.Time{}, s[len(m[0]):]
}

// americanZones are those that RFC 822 names.
var americanZones = map[string]string{
	"EDT": "-0400", "EST": "-0500", "CDT": "-0500", "CST": "-0600", "MDT": "-0600", "MST": "-0700", "PDT": "-0700", "PST": "-0800",
}
