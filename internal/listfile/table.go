package listfile

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

var (
	siteColumn = regexp.MustCompile(`(?i)^((root|seed|start|excluded?|opt(ed)?.?out|web).?)?` +
		`(dom(ain|aine|äne|én[ay]|en[ay])|url|site|seite|str[aá]nk[ay]|host|home.?page|origin|seed|web|ad+res+[ae]?)s?(.?(name|url))?$`)
	reversedColumn = regexp.MustCompile(`(?i)^#?(host|domain)_rev$`) // Common Crawl's
)

// A table finds the sites in the rows of one file.
type table struct {
	header   header
	doubtful *row // either a header or a mistyped site; the next row will show which
	started  bool // a header or a site has been read
	sawSite  bool
}

// A header says where the sites are. The zero value says nothing.
type header struct {
	column    int // of the sites, counted from 1; 0 if the header does not name it
	width     int
	separator rune // 0 if there is only one column
	reversed  bool // the column has com.example for example.com
}

type row struct {
	line   int
	text   string
	fields []string
}

func (r row) whole() Entry { return Entry{r.line, trim(r.text)} }

// read takes the next line and returns the entries that are now certain.
func (t *table) read(line int, text string) ([]Entry, error) {
	if h, ok := reversedHeader(text); ok {
		t.header, t.started = h, true
		return nil, nil
	}
	text = withoutComment(text)
	r := row{line, text, split(text, t.separator())}
	isBlank := !slices.ContainsFunc(r.fields, func(f string) bool { return f != "" })
	if isBlank || strings.HasPrefix(text, "sep=") && !t.started { // Excel's hint
		return nil, nil
	}
	entries := t.decide(r)
	if len(text) >= maxLine {
		return append(entries, Entry{line, text}), nil
	}
	if t.mayBeHeader(r) {
		t.doubtful = &r
		return entries, nil
	}
	sites := t.header.sites(r.fields)
	if len(sites) == 0 {
		return append(entries, r.whole()), nil
	}
	// Further down, one odd name among many is no reason to refuse the file.
	if !t.sawSite && !t.header.reversed && looksReversed(sites[0]) {
		return entries, fmt.Errorf("%.100q looks like a name written backwards, as in Common Crawl's rankings; "+
			"keep their header line with #host_rev, or turn the names round. If it is a real name, put https:// before it", sites[0])
	}
	t.started, t.sawSite = true, true
	for _, site := range sites {
		entries = append(entries, Entry{line, site})
	}
	return entries, nil
}

// separator returns the header's separator, or the doubtful row's while that may be
// the header.
func (t *table) separator() rune {
	if t.doubtful != nil && len(t.doubtful.fields) > 1 {
		return separator(t.doubtful.text)
	}
	return t.header.separator
}

// reversedHeader reads Common Crawl's header, whose "#host_rev" would otherwise pass
// for a comment.
func reversedHeader(text string) (_ header, ok bool) {
	if !strings.Contains(strings.ToLower(text), "_rev") {
		return header{}, false
	}
	fields := split(text, 0)
	column := slices.IndexFunc(fields, reversedColumn.MatchString) + 1
	return header{column, len(fields), separator(text), true}, column > 0
}

// mayBeHeader is true for a row without a site that names the column of sites,
// or that comes first and is several words without a dot or a digit.
func (t *table) mayBeHeader(r row) bool {
	if slices.ContainsFunc(r.fields, isSite) {
		return false
	}
	return slices.ContainsFunc(r.fields, siteColumn.MatchString) ||
		!t.started && len(r.fields) > 1 && !strings.ContainsAny(strings.Join(r.fields, ""), ".0123456789")
}

// decide takes the doubtful row for the header, or else returns it as an entry.
// At the end of the file, next is the zero row.
func (t *table) decide(next row) []Entry {
	if t.doubtful == nil {
		return nil
	}
	r := *t.doubtful
	t.doubtful = nil
	h := header{column: slices.IndexFunc(r.fields, siteColumn.MatchString) + 1, width: len(r.fields)}
	if h.width > 1 {
		h.separator = separator(r.text)
	}
	if h.isMistypedSite(r.fields, next.fields) {
		return []Entry{r.whole()}
	}
	t.header, t.started = h, true
	return nil
}

// isMistypedSite tells "luna,sk" and "web,de", with a comma typed for the dot,
// from headers such as "nr,name" and "domain,id".
func (h header) isMistypedSite(fields, next []string) bool {
	usual := slices.ContainsFunc(fields[1:], isUsualEnding)
	hasEnding := slices.ContainsFunc(fields[1:], isEnding)
	switch {
	case len(next) == h.width:
		return usual && h.column == 0 && isSite(next[0])
	case len(next) == 0: // a header alone often starts with a word that is an ending too, as in "name,date"
		return usual || hasEnding && h.column == 0 && !isEnding(fields[0])
	case h.column == 0 || h.column > len(next): // the next row has no site where this one says
		return hasEnding
	}
	return usual
}

// sites returns the fields that are meant as sites, or none if the row is bad as a whole.
func (h header) sites(fields []string) (sites []string) {
	for i, f := range fields {
		words := strings.Fields(f)
		switch isNamed := i+1 == h.column; {
		case h.column > 0 && len(fields) >= h.column && !isNamed && i < h.width: // another column of the table
		case i+1 < len(fields) && isCutName(f, fields[i+1]):
			return nil
		case h.reversed && isSite(f):
			sites = append(sites, reversed(f))
		case len(words) > 0 && !slices.ContainsFunc(words, func(w string) bool { return !isSite(w) }):
			sites = append(sites, words...)
		case isNamed && f == "":
			return nil
		case isNamed:
			return []string{f}
		}
	}
	return slices.Compact(sites)
}
