package rank

import (
	"net/url"
	"regexp"
	"strings"
)

// An index maps each word of the table to its row, counted from 1.
type index map[string]int

func indexOf(list func(*convention) string) index {
	rows := index{}
	for i := len(conventions) - 1; i >= 0; i-- {
		for word := range strings.FieldsSeq(list(&conventions[i])) {
			rows[word] = i + 1
		}
	}
	return rows
}

var (
	byFolder  = indexOf(func(c *convention) string { return c.folders })
	byTopName = indexOf(func(c *convention) string { return c.names + " " + c.topNames })
	bySubName = indexOf(func(c *convention) string { return c.names + " " + c.subNames })
	byPrefix  = indexOf(func(c *convention) string { return c.prefixes })
	byParam   = indexOf(func(c *convention) string { return c.params })
	byNumber  = indexOf(func(c *convention) string { return c.numbers })
	byHost    = indexOf(func(c *convention) string { return c.hosts })

	patterns = func() map[int]*regexp.Regexp {
		compiled := map[int]*regexp.Regexp{}
		for i, c := range conventions {
			if c.pattern != "" {
				compiled[i+1] = regexp.MustCompile(`^(?:` + c.pattern + `)$`)
			}
		}
		return compiled
	}()
)

// firstRow keeps the first of the rows that it is shown. 0 is none.
type firstRow int

func (first *firstRow) consider(row int) {
	if row != 0 && (*first == 0 || row < int(*first)) {
		*first = firstRow(row)
	}
}

// conventionOf returns the convention that an address follows, or nil. Its path
// must start at the site's home folder, and its host be empty unless it is a subdomain.
func conventionOf(a address) *convention {
	var first firstRow
	if label, _, found := strings.Cut(a.host, "."); found {
		first.consider(byHost[label])
	}
	first.considerPath(a.path)
	for rest := a.query; rest != ""; {
		var pair string
		pair, rest, _ = strings.Cut(rest, "&")
		name, value, _ := strings.Cut(pair, "=")
		first.consider(byParam[name])
		first.consider(byParam[pair])
		first.considerWikiName(value)
		if isNumber(value) {
			first.consider(byNumber[name])
		}
	}
	if first == 0 {
		return nil
	}
	return &conventions[first-1]
}

func (first *firstRow) considerPath(path string) {
	folder, name := split(path)
	for rest := folder; rest != ""; {
		var parent string
		parent, rest, _ = strings.Cut(rest, "/")
		first.consider(byFolder[parent])
		first.considerWikiName(parent)
	}
	first.considerWikiName(name)
	if folder == "" {
		first.consider(byTopName[name])
		first.consider(byTopName[path])
	} else {
		first.consider(bySubName[name])
	}
	if mayFitPattern(name) {
		whole := strings.TrimPrefix(folder+"/"+name, "/")
		for row, pattern := range patterns {
			if pattern.MatchString(whole) {
				first.consider(row)
			}
		}
	}
}

// mayFitPattern spares nearly all pages the regular expressions. It knows how
// the last segments of their paths can look.
func mayFitPattern(name string) bool {
	switch word := strings.TrimRight(name, "0123456789-_"); word {
	case "":
		return len(name) <= len("2024") || !isNumber(name)
	case "page", "seite", "strana", "stranka", "pagina", "strona", "comment-page", "ix":
		return word != name
	}
	return len(name) == 1 || strings.HasPrefix(name, "genindex") || strings.HasSuffix(name, "_archive")
}

func (first *firstRow) considerWikiName(name string) {
	if strings.Contains(name, "%") {
		if decoded, err := url.PathUnescape(name); err == nil {
			name = strings.ToLower(decoded)
		}
	}
	if prefix, _, found := strings.Cut(name, ":"); found {
		first.consider(byPrefix[prefix])
	}
}
