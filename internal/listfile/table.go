package listfile

import (
	"encoding/csv"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/lohisoft/lohibot/internal/weburl"
)

var (
	siteColumn = regexp.MustCompile(`(?i)^((root|seed|start|excluded?|opt(ed)?.?out|web).?)?` +
		`(dom(ain|aine|äne|én[ay]|en[ay])|url|site|seite|str[aá]nk[ay]|host|origin|seed|web|ad+res+[ae]?)s?(.?(name|url))?$`)
	rankAndSpace = regexp.MustCompile(`^\d+[.)]? +`)
	errorCell    = regexp.MustCompile(`#(N/A|[A-Z/0]{3,}[!?])("?[,;\t])`) // a spreadsheet's, and no comment
	comment      = regexp.MustCompile(`(^"?|\s)#.*`)
)

// A table finds the sites in the rows of one file.
type table struct {
	started bool
	column  int // of the sites, from 1, if a header named it
}

func (t *table) sites(line string) []string {
	if strings.Contains(line, "#") {
		line = comment.ReplaceAllString(errorCell.ReplaceAllString(line, "?$2"), "")
	}
	fields := split(line)
	switch {
	case !slices.ContainsFunc(fields, func(f string) bool { return f != "" }):
		return nil
	case len(line) >= maxLine:
		return []string{line}
	case strings.HasPrefix(line, "sep=") && !t.started: // Excel's hint
		return nil
	case t.column > 0 && t.column <= len(fields) && isSite(fields[t.column-1]):
		return fields[t.column-1 : t.column]
	}
	var sites []string
	for _, f := range fields {
		if isSite(f) && !slices.Contains(sites, f) {
			sites = append(sites, f)
		}
	}
	if len(sites) == 0 && t.isHeader(fields) {
		return nil
	}
	if len(sites) == 0 {
		return []string{trim(line)}
	}
	t.started = true
	return sites
}

// isHeader takes a row for the header if it names the column of sites, or if
// it comes first and is several words without a dot or a digit.
func (t *table) isHeader(fields []string) bool {
	column := slices.IndexFunc(fields, siteColumn.MatchString)
	if column < 0 && (t.started || len(fields) < 2 || strings.ContainsAny(strings.Join(fields, ""), ".0123456789")) {
		return false
	}
	t.started, t.column = true, column+1
	return true
}

func split(line string) []string {
	fields := []string{line}
	if i := strings.IndexAny(line, ",;\t\""); i >= 0 && !isOneURL(line, i) {
		row := csv.NewReader(strings.NewReader(trim(line)))
		row.Comma, row.LazyQuotes = separator(line), true
		if parsed, err := row.Read(); err == nil {
			fields = parsed
		}
	}
	for i, f := range fields {
		if fields[i] = strings.Trim(trim(f), `"'`); strings.Contains(f, " ") {
			fields[i] = rankAndSpace.ReplaceAllString(fields[i], "")
		}
	}
	return fields
}

// isOneURL reports whether the comma or semicolon at i is part of a URL's path.
func isOneURL(line string, i int) bool {
	_, rest, isURL := strings.Cut(line[:i], "://")
	_, path, _ := strings.Cut(rest, "/")
	return isURL && path != "" && !strings.ContainsAny(line[i:], " \t\"") && !strings.Contains(line[i:], "://")
}

// separator returns the first one that stands outside quotes.
func separator(line string) rune {
	quoted := false
	for _, r := range trim(line) {
		if quoted = quoted != (r == '"'); !quoted && strings.ContainsRune(",;\t", r) {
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
	}
	return strings.Contains(strings.TrimSuffix(field, "."), ".") && !strings.Contains(field, "@")
}

// trim also removes the invisible characters that pasting and joining files leave.
func trim(s string) string {
	return strings.TrimFunc(s, func(r rune) bool { return unicode.IsSpace(r) || r == '\ufeff' || r == '\u200b' || r == '\x1a' })
}
