package httpsig

import (
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/dunglas/httpsfv"
)

// maxField is the size of the longest structured header that is parsed.
const maxField = 8 << 10

// A String is a string in a structured header (RFC 9651).
type String struct {
	Key   string // its key in a dictionary; empty if the string is the whole header
	Value string
}

// Strings reads a header that is one string or a dictionary of strings. It
// leaves out what is malformed, is of another type, or has parameters.
func Strings(h http.Header, name string) (all []String) {
	add := func(key string, member httpsfv.Member) {
		item, _ := member.(httpsfv.Item)
		if value, ok := item.Value.(string); ok && len(item.Params.Names()) == 0 {
			all = append(all, String{key, value})
		}
	}
	if text := field(h, name); strings.HasPrefix(text, `"`) && len(text) <= maxField {
		if item, err := httpsfv.UnmarshalItem([]string{text}); err == nil {
			add("", item)
		}
	} else if members, err := dictionary(h, name); err == nil {
		for _, key := range members.Names() {
			member, _ := members.Get(key)
			add(key, member)
		}
	}
	return all
}

// field joins the lines of a header into one value (RFC 9421, section 2.1).
func field(h http.Header, name string) string {
	var lines []string
	for _, line := range h.Values(name) {
		lines = append(lines, strings.Trim(line, " \t"))
	}
	return strings.Join(lines, ", ")
}

func dictionary(h http.Header, name string) (*httpsfv.Dictionary, error) {
	text := field(h, name)
	if len(text) > maxField {
		return nil, fmt.Errorf("the header %+.64q is longer than 8 KiB", name)
	}
	members, err := httpsfv.UnmarshalDictionary([]string{text})
	if err != nil {
		return nil, fmt.Errorf("the header %+.64q is malformed: %w", name, err)
	}
	return members, nil
}

func param[T string | bool](params *httpsfv.Params, name string) T {
	value, _ := params.Get(name)
	typed, _ := value.(T)
	return typed
}

func timeParam(params *httpsfv.Params, name string) time.Time {
	value, _ := params.Get(name)
	if seconds, ok := value.(int64); ok {
		return time.Unix(seconds, 0)
	}
	return time.Time{}
}
