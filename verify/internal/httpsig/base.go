package httpsig

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"github.com/dunglas/httpsfv"
	"golang.org/x/net/http/httpguts"
)

// maxComponents bounds the work that one signature can ask for.
const maxComponents = 32

// A Message is what a signature can cover.
type Message struct {
	Method    string
	Scheme    string
	Authority string // in lower case, without the scheme's default port
	Host      string // the Host header, which net/http keeps apart from the others
	Target    string // the path and the query, as they are sent
	Header    http.Header

	// Response says that Header is a response's. The other fields then describe
	// its request, and a component names them with the parameter "req".
	Response bool
}

// Base returns the text that s claims to sign, with the components as they are in m.
func (s Signature) Base(m Message) ([]byte, error) {
	if len(s.input.Items) > maxComponents {
		return nil, fmt.Errorf("it covers more than %d components", maxComponents)
	}
	var components []Component
	for _, item := range s.input.Items {
		id, err := httpsfv.Marshal(item)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(components, func(c Component) bool { return c.ID == id }) {
			return nil, fmt.Errorf("it covers %.64s twice", id)
		}
		value, err := m.value(item)
		if err != nil {
			return nil, fmt.Errorf("it covers %.64s: %w", id, err)
		}
		components = append(components, Component{id, value})
	}
	input, err := httpsfv.Marshal(s.input)
	if err != nil {
		return nil, err
	}
	return base(components, input)
}

// base returns the text that is signed (section 2.5).
func base(components []Component, input string) ([]byte, error) {
	text := make([]byte, 0, 512)
	for _, c := range components {
		if strings.ContainsAny(c.Value, "\r\n") { // a line break would let the value forge further components
			return nil, fmt.Errorf("it covers %.64s, which holds a line break", c.ID)
		}
		if strings.ContainsFunc(c.Value, func(r rune) bool { return r > unicode.MaxASCII }) {
			return nil, fmt.Errorf("it covers %.64s, which is not ASCII", c.ID)
		}
		text = fmt.Appendf(text, "%s: %s\n", c.ID, c.Value)
	}
	return fmt.Appendf(text, `"@signature-params": %s`, input), nil
}

var (
	errUnsupported = errors.New("that is not supported")
	errMissing     = errors.New("the message lacks it")
)

func (m Message) value(component httpsfv.Item) (string, error) {
	name, _ := component.Value.(string)
	derived := strings.HasPrefix(name, "@")
	params := strings.Join(component.Params.Names(), ";")
	switch {
	case derived && !m.Response && params == "":
		return m.derived(name)
	case derived && m.Response && params == "req" && param[bool](component.Params, "req"):
		return m.derived(name)
	case name == "@query-param" && !m.Response && params == "name":
		return m.queryParam(param[string](component.Params, "name"))
	case !httpguts.ValidHeaderFieldName(name) || name != strings.ToLower(name):
		return "", errUnsupported
	case name == "host" && !m.Response && params == "":
		return m.Host, nil
	case len(m.Header.Values(name)) == 0:
		return "", errMissing
	case params == "":
		return field(m.Header, name), nil
	case params == "key":
		return m.member(name, param[string](component.Params, "key"))
	}
	return "", errUnsupported
}

// derived returns a component that is not a header (section 2.2).
func (m Message) derived(name string) (string, error) {
	path, query, _ := strings.Cut(m.Target, "?")
	switch name {
	case "@method":
		return m.Method, nil
	case "@scheme":
		return m.Scheme, nil
	case "@authority":
		return m.Authority, nil
	case "@target-uri":
		return m.Scheme + "://" + m.Authority + m.Target, nil
	case "@request-target":
		return m.Target, nil
	case "@path":
		return path, nil
	case "@query":
		return "?" + query, nil
	}
	return "", errUnsupported
}

// queryEscapes turns url.QueryEscape's encoding into that of section 2.2.8.
var queryEscapes = strings.NewReplacer("+", "%20", "%2A", "*", "~", "%7E")

func (m Message) queryParam(escapedName string) (string, error) {
	_, query, _ := strings.Cut(m.Target, "?")
	params, _ := url.ParseQuery(query) // a malformed parameter counts as missing
	name, _ := url.QueryUnescape(escapedName)
	if len(params[name]) != 1 {
		return "", errors.New("the query must hold it exactly once")
	}
	return queryEscapes.Replace(url.QueryEscape(params[name][0])), nil
}

// member returns one member of a header that is a dictionary (section 2.1.2).
func (m Message) member(name, key string) (string, error) {
	members, err := dictionary(m.Header, name)
	if err != nil {
		return "", err
	}
	member, ok := members.Get(key)
	if !ok {
		return "", errMissing
	}
	return httpsfv.Marshal(member)
}
