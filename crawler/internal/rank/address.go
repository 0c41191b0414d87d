package rank

import (
	"strings"

	"github.com/lohisoft/lohibot/internal/weburl"
)

// An address is a URL taken apart, in lower case, for the rules that judge it by its looks.
type address struct {
	host  string // without www.
	path  string // without its first and last slash, and without an index file
	query string
}

// addressOf takes a TwinKey apart.
func addressOf(key string) address {
	key, query, _ := strings.Cut(strings.ToLower(key), "?")
	host, path, _ := strings.Cut(key, "/")
	return address{host, path, query}
}

// split returns a path's folder, and its last segment without an extension.
func split(path string) (folder, name string) {
	slash := strings.LastIndexByte(path, '/')
	folder, name = path[:max(slash, 0)], path[slash+1:]
	if dot := strings.LastIndexByte(name, '.'); dot > 0 && dot+1 < len(name) && !isDigit(name[dot+1]) {
		name = name[:dot]
	}
	return folder, name
}

// below returns the part of path inside folder, and whether it is inside.
func below(path, folder string) (rest string, ok bool) {
	rest, ok = strings.CutPrefix(path, folder)
	switch {
	case folder == "":
		return path, true
	case ok && (rest == "" || rest[0] == '/'):
		return strings.TrimPrefix(rest, "/"), true
	}
	return path, false
}

// folderOf returns the folder that a visitor who opens u is in.
func folderOf(u weburl.URL) string {
	path := strings.ToLower(u.Path())
	return strings.Trim(path[:strings.LastIndexByte(path, '/')], "/")
}

// depth counts the folders of a path. Numbers, as in a post's date, do not count.
func depth(path string) (n int) {
	folder, _ := split(path)
	for segment := range strings.SplitSeq(folder, "/") {
		if segment != "" && !isNumber(segment) {
			n++
		}
	}
	return n
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isLetter(c byte) bool { return 'a' <= c && c <= 'z' } // of an address, which is in lower case

func hasDigit(s string) bool {
	for i := range len(s) {
		if isDigit(s[i]) {
			return true
		}
	}
	return false
}

func isNumber(s string) bool {
	for i := range len(s) {
		if !isDigit(s[i]) {
			return false
		}
	}
	return s != ""
}

// A shape is a hash that ignores the values of numbers, so /post/7 and /post/123
// have the same shape.
type shape uint32

// shapeOf is FNV-1a. It needs no random seed: a collision only changes a rank.
func shapeOf(parts ...string) shape {
	const offset, prime = 2166136261, 16777619
	hash := shape(offset)
	for _, part := range parts {
		for i := 0; i < len(part); i++ {
			c := part[i]
			switch {
			case c == '%' && i+2 < len(part): // the digits of an escape such as %20 are kept
				hash = (hash ^ shape(part[i+1])) * prime
				c = part[i+2]
				i += 2
			case isDigit(c) && i+1 < len(part) && isDigit(part[i+1]):
				continue
			case isDigit(c):
				c = '0'
			}
			hash = (hash ^ shape(c)) * prime
		}
		hash *= prime
	}
	return hash
}
