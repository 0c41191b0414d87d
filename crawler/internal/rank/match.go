package rank

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// An index maps each word in one column of conventions to its row, counted from 1.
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
	byType    = indexOf(func(c *convention) string { return c.types })
	byStem    = indexOf(func(c *convention) string { return c.stems })
	byParam   = indexOf(func(c *convention) string { return c.params })
	byNumber  = indexOf(func(c *convention) string { return c.numbers })
	byHost    = indexOf(func(c *convention) string { return c.hosts })

	patterns = func() (compiled []pattern) {
		for i, c := range conventions {
			if c.pattern != "" {
				compiled = append(compiled, pattern{i + 1, strings.Fields(c.clues), regexp.MustCompile(`^(?:` + c.pattern + `)$`)})
			}
		}
		return compiled
	}()
)

type pattern struct {
	row   int
	clues []string
	whole *regexp.Regexp
}

func (p pattern) fits(path string) bool {
	return slices.ContainsFunc(p.clues, func(clue string) bool { return strings.Contains(path, clue) }) && p.whole.MatchString(path)
}

// firstRow is the earliest row of conventions that has matched so far, counted from
// 1. It is 0 if none has.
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
		first.consider(byStem[cutAtAny(name, "_.-%[")])
		if head, _, found := strings.Cut(pair, ";"); found { // some forums join parameters so
			first.consider(byParam[head])
		}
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
	mayBeWiki := strings.Contains(path, ":") || strings.Contains(path, "%3a")
	for rest := folder; rest != ""; {
		var parent string
		parent, rest, _ = strings.Cut(rest, "/")
		first.consider(byFolder[parent])
		if mayBeWiki {
			first.considerWikiName(parent)
		}
	}
	if mayBeWiki {
		first.considerWikiName(name)
	}
	byName := bySubName
	if folder == "" {
		byName = byTopName
	}
	first.consider(byName[name])
	if file := path[strings.LastIndexByte(path, '/')+1:]; file != name {
		first.consider(byName[file])
		first.consider(byType[file[len(name)+len("."):]])
	}
	if mayFitPattern(name) || strings.HasSuffix(path, "%7d") {
		whole := strings.TrimPrefix(folder+"/"+name, "/")
		for _, p := range patterns {
			if p.fits(whole) {
				first.consider(p.row)
			}
		}
	}
}

var isPatternEnd = indexOf(func(*convention) string { return patternEnds })

// mayFitPattern reports whether a path's last segment ends in a number, a single
// letter or one of patternEnds. If not, the regular expressions need not be tried.
func mayFitPattern(name string) bool {
	end := len(name)
	for end > 0 && !isLetter(name[end-1]) {
		end--
	}
	start := end
	for start > 0 && isLetter(name[start-1]) {
		start--
	}
	switch word := name[start:end]; {
	case word == "":
		return len(name) <= len("2024") || !isNumber(name)
	case len(word) == 1: // but not the end of an escape, which most paths in other alphabets have
		return !strings.Contains(name, "%")
	default:
		return isPatternEnd[word] != 0
	}
}

func cutAtAny(s, signs string) string {
	if i := strings.IndexAny(s, signs); i >= 0 {
		return s[:i]
	}
	return s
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
