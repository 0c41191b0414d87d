package listfile

import (
	"cmp"
	"encoding/csv"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/lohisoft/lohibot/internal/weburl"
)

var (
	siteColumn = regexp.MustCompile(`(?i)^((root|seed|start|excluded?|opt(ed)?.?out|web).?)?` +
		`(dom(ain|aine|äne|én[ay]|en[ay])|url|site|seite|str[aá]nk[ay]|host|home.?page|origin|seed|web|ad+res+[ae]?)s?(.?(name|url))?$`)
	pageName     = regexp.MustCompile(`(?i)\.(html?|php|aspx?|jsp)$|^[^.]*[/=]`)
	rankAndSpace = regexp.MustCompile(`^\d+[.)]? +`)
	errorCell    = regexp.MustCompile(`#(N/A|[A-Z/0]{3,}[!?])("?[,;\t])`) // a spreadsheet's, and no comment
	comment      = regexp.MustCompile(`(^"?|\s)#.*`)
)

// A table finds the sites in the rows of one file.
type table struct {
	started bool
	column  int // of the sites, from 1, if a header named it
	width   int // of that header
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
	}
	if !slices.ContainsFunc(fields, isSite) && t.isHeader(fields) {
		return nil
	}
	var sites []string
	for i, f := range fields {
		words := strings.Fields(f)
		switch isNamed := i+1 == t.column; {
		case t.column > 0 && len(fields) >= t.column && !isNamed && i < t.width: // another column of the table
		case len(words) > 0 && !slices.ContainsFunc(words, func(w string) bool { return !isSite(w) }):
			sites = append(sites, words...)
		case isNamed:
			return []string{cmp.Or(f, trim(line))}
		}
	}
	if len(sites) == 0 {
		return []string{trim(line)}
	}
	t.started = true
	return slices.Compact(sites)
}

// isHeader takes a row for the header if it names the column of sites, or if
// it comes first and is several words without a dot or a digit.
func (t *table) isHeader(fields []string) bool {
	column := slices.IndexFunc(fields, siteColumn.MatchString)
	if column < 0 && (t.started || len(fields) < 2 || strings.ContainsAny(strings.Join(fields, ""), ".0123456789")) {
		return false
	}
	t.started, t.column, t.width = true, column+1, len(fields)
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
	tail := line[strings.LastIndexAny(line, ",;\t\"")+1:]
	isAnother := isSite(tail) && !pageName.MatchString(tail)
	return isURL && path != "" && !isAnother && !strings.ContainsAny(line[i:], " \t\"") && !strings.Contains(line[i:], "://")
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
