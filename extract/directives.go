package extract

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"
)

var (
	// directive matches a word, and the sign that makes it a key or a robot's name.
	directive = regexp.MustCompile(`([A-Za-z*][\w*-]*)(?:/[\d.]+)?(\s*[:=]\s*)?`)

	// startsWithDirective tells "otherbot: noindex" from "revisit-after: 7 days".
	startsWithDirective = regexp.MustCompile(`(?i)^(all|index|follow|no[a-z]{2}|max[_-]|unavailable)`)
)

// addDirectives adds one robots meta tag or X-Robots-Tag header to p. In
// "noarchive, otherbot: noindex, nofollow", a name applies to all that follows.
func (p *Page) addDirectives(list, token string) {
	forUs, named := true, false
	for {
		m := directive.FindStringSubmatchIndex(list)
		if m == nil {
			return
		}
		isUs := strings.EqualFold(list[m[2]:m[3]], token)
		word, isKey := strings.ToLower(strings.ReplaceAll(list[m[2]:m[3]], "_", "-")), m[4] >= 0
		list = list[m[1]:]
		switch {
		case !isKey:
			named = named || isUs // as in "mybot, otherbot: noindex"
			if forUs {
				p.addFlag(word)
			}
		case word == "max-snippet":
			if n, err := strconv.Atoi(firstWord(list)); err == nil && forUs {
				p.limitSnippet(n)
			}
		case word == "unavailable-after":
			var t time.Time
			t, list = cutDate(list)
			if forUs && !t.IsZero() && (p.UnavailableAfter.IsZero() || t.Before(p.UnavailableAfter)) {
				p.UnavailableAfter = t
			}
		case strings.HasPrefix(word, "max-"): // skip the value: "max-image-preview: none" is not the directive "none"
			list = list[len(firstWord(list)):]
		case word == "noindex", word == "nofollow", word == "nosnippet": // as in "noindex: true"
			if forUs && !strings.EqualFold(firstWord(list), "false") {
				p.addFlag(word)
			}
		case isUs, startsWithDirective.MatchString(firstWord(list)):
			forUs, named = isUs || named || word == "robots" || word == "*" || word == "all", false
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

// firstWord reads at most 18 bytes, which is enough for any value, so that a long
// list without separators does not take quadratic time.
func firstWord(s string) string {
	s = s[:min(len(s), 18)]
	if end := strings.IndexFunc(s, isSeparator); end >= 0 {
		return s[:end]
	}
	return s
}

// datePattern splits a date, which may itself hold commas and colons, into day, time and zone.
var datePattern = regexp.MustCompile(`^(?:[A-Za-z]{3,9},? )?(\d{4}[/-]\d\d[/-]\d\d|\d\d?[ -][A-Za-z]{3,9}[ -]\d{2,4}|[A-Za-z]{3,9} \d\d?,? \d{4})` +
	`(?:[Tt ](\d\d?:\d\d(?::\d\d(?:\.\d+)?)?)(?: ?([+-]\d\d:?\d\d|(?i:[ecmp][sd]t|gmt|utc?|z)\b))?)?`)

// cutDate reads the date that s starts with, in the forms of ISO 8601, RFC 822,
// RFC 850 and a few more. The time is zero if there is none. An unknown zone counts as UTC.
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
	date := dashes.Replace(m[1]) + " " + clock + " " + zone
	for _, day := range []string{"2006-01-02", "2-Jan-2006", "2-January-2006", "2-Jan-06", "Jan-2-2006", "January-2-2006"} {
		if t, err := time.Parse(day+" 15:04:05 -0700", date); err == nil {
			return t, s[len(m[0]):]
		}
	}
	return time.Time{}, s[len(m[0]):]
}

var dashes = strings.NewReplacer(", ", "-", " ", "-", "/", "-")

// americanZones are those that RFC 822 names.
var americanZones = map[string]string{
	"EDT": "-0400", "EST": "-0500", "CDT": "-0500", "CST": "-0600", "MDT": "-0600", "MST": "-0700", "PDT": "-0700", "PST": "-0800",
}
