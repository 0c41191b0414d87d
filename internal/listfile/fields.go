package listfile

import (
	"encoding/csv"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"github.com/lohisoft/lohibot/internal/weburl"
)

var (
	pageName     = regexp.MustCompile(`(?i)\.(html?|php|aspx?|jsp)$|^[^.]*[/=]`)
	rankAndSpace = regexp.MustCompile(`^\d+[.)]? +`)
	errorCell    = regexp.MustCompile(`#(N/A|[A-Z/0]{3,}[!?])("?[,;\t])`) // a spreadsheet's #N/A or #REF!, which starts no comment
	comment      = regexp.MustCompile(`(^"?|\s)#.*`)
)

func withoutComment(line string) string {
	if !strings.Contains(line, "#") {
		return line
	}
	return comment.ReplaceAllString(errorCell.ReplaceAllString(line, "?$2"), "")
}

// split cuts a line into fields. It uses the header's separator if the line contains
// it, and otherwise the first separator in the line.
func split(line string, ofHeader rune) []string {
	fields := []string{line}
	if i := strings.IndexAny(line, ",;\t\""); i >= 0 && !isOneURL(line, i) {
		row := csv.NewReader(strings.NewReader(trim(line)))
		row.Comma, row.LazyQuotes = separator(line), true
		if ofHeader != 0 && strings.ContainsRune(trim(line), ofHeader) {
			row.Comma = ofHeader
		}
		if parsed, err := row.Read(); err == nil {
			fields = parsed
		}
	}
	for i, f := range fields {
		fields[i] = strings.Trim(trim(f), `"'`)
		if strings.Contains(f, " ") {
			fields[i] = rankAndSpace.ReplaceAllString(fields[i], "")
		}
	}
	return fields
}

// isOneURL reports whether the comma or semicolon at i is part of a URL's path.
func isOneURL(line string, i int) bool {
	_, rest, isURL := strings.Cut(line[:i], "://")
	_, path, _ := strings.Cut(rest, "/")
	tail := line[strings.LastIndexAny(line, ",;\t\"")+1:]
	isAnother := isSite(tail) && !pageName.MatchString(tail)
	return isURL && path != "" && !isAnother && !strings.ContainsAny(line[i:], " \t\"") && !strings.Contains(line[i:], "://")
}

// separator returns the first comma, semicolon or tab that stands outside quotes.
func separator(line string) rune {
	quoted := false
	for _, r := range trim(line) {
		if r == '"' {
			quoted = !quoted
		} else if !quoted && strings.ContainsRune(",;\t", r) {
			return r
		}
	}
	return ','
}

// isSite tells what is meant as a site, even if mistyped, from the ranks,
// dates, email addresses and notes beside it.
func isSite(field string) bool {
	switch {
	case strings.ContainsFunc(field, unicode.IsSpace):
		return false
	case strings.Contains(field, "://"):
		return true
	case !strings.ContainsFunc(field, unicode.IsLetter):
		host, _, _ := strings.Cut(field, ":")
		return weburl.IsAddr(host)
	case isNumber(field):
		return false
	}
	return strings.Contains(strings.TrimSuffix(field, "."), ".") && !strings.Contains(field, "@")
}

// isNumber recognizes a score such as 3.1E7, which has a dot and a letter as a domain does.
func isNumber(field string) bool {
	if field[0] < '0' || field[0] > '9' { // spares ParseFloat making an error
		return false
	}
	_, err := strconv.ParseFloat(field, 64)
	return err == nil
}

// trim also removes the invisible characters that pasting and joining files leave.
func trim(s string) string {
	return strings.TrimFunc(s, func(r rune) bool { return unicode.IsSpace(r) || r == '\ufeff' || r == '\u200b' || r == '\x1a' })
}
