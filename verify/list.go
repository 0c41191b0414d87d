package verify

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/netip"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const maxListSize = 1 << 20

// A List is the content of an ips.json: the networks that a bot connects from.
type List struct {
	// Created is when the list was made, or zero if it does not say.
	// A time without a zone is taken as UTC.
	Created time.Time

	Prefixes []netip.Prefix
}

// Contains reports whether addr is in the list. An IPv4-mapped address counts
// as its IPv4 address, and a zone is ignored.
func (l List) Contains(addr netip.Addr) bool { return within(l.Prefixes, addr) }

// listFile is the part of an ips.json that is read.
type listFile struct {
	CreationTime string      `json:"creationTime"`
	Prefixes     []listEntry `json:"prefixes"`
}

type listEntry struct {
	IPv4 string `json:"ipv4Prefix,omitempty"`
	IPv6 string `json:"ipv6Prefix,omitempty"`
}

// ParseList reads an ips.json of at most 1 MiB, in the shape that Google and
// Bing publish:
//
//	{
//	  "creationTime": "2026-01-31T12:00:00Z",
//	  "prefixes": [{"ipv4Prefix": "192.0.2.1/32"}, {"ipv6Prefix": "2001:db8::/64"}]
//	}
//
// Unknown fields are ignored, and so is an entry with both kinds of prefix or
// neither. Any other shape is an error, and so is a list with no usable prefix,
// because a firewall that believed it would lock the bot out.
func ParseList(data []byte) (List, error) {
	list, err := parseList(data)
	if err != nil {
		return List{}, fmt.Errorf("verify: ips.json: %w", err)
	}
	return list, nil
}

func parseList(data []byte) (List, error) {
	file, err := decodeListFile(data)
	if err != nil {
		return List{}, err
	}
	if len(file.Prefixes) == 0 {
		return List{}, errors.New(`"prefixes" is missing or empty`)
	}
	var list List
	list.Created, err = parseCreationTime(file.CreationTime)
	if err != nil {
		return List{}, err
	}
	for i, entry := range file.Prefixes {
		if (entry.IPv4 == "") == (entry.IPv6 == "") {
			continue
		}
		prefix, err := entry.parse()
		if err != nil {
			return List{}, fmt.Errorf("prefixes[%d]: %w", i, err)
		}
		list.Prefixes = append(list.Prefixes, prefix)
	}
	if len(list.Prefixes) == 0 {
		return List{}, errors.New(`no entry of "prefixes" has exactly one of "ipv4Prefix" and "ipv6Prefix"`)
	}
	return list, nil
}

func decodeListFile(data []byte) (file listFile, err error) {
	if len(data) > maxListSize {
		return file, errors.New("larger than the limit of 1 MiB")
	}
	data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return file, err
	}
	err = json.Unmarshal(data, &file)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return file, fmt.Errorf("not JSON at byte %d: %w", syntax.Offset, err)
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return file, fmt.Errorf(`unexpected %s at byte %d, want {"creationTime":"…","prefixes":[{"ipv4Prefix":"…"}]}`, wrong.Value, wrong.Offset)
	}
	return file, err
}

func parseCreationTime(s string) (time.Time, error) {
	s = strings.TrimSpace(s)
	if s == "" {
		return time.Time{}, nil
	}
	// Parse takes fractions of a second with any layout.
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05", time.DateTime, time.DateOnly} {
		if t, err := time.Parse(layout, s); err == nil {
			return t, nil
		}
	}
	return time.Time{}, fmt.Errorf(`creationTime %+.64q is not a time such as "2026-01-31T12:00:00Z"`, s)
}

func (e listEntry) parse() (netip.Prefix, error) {
	name, text, example, bits := "ipv4Prefix", e.IPv4, "192.0.2.1/32", 32
	if text == "" {
		name, text, example, bits = "ipv6Prefix", e.IPv6, "2001:db8::/64", 128
	}
	p, err := netip.ParsePrefix(strings.TrimSpace(text))
	if err != nil || p.Addr().BitLen() != bits {
		return p, fmt.Errorf("%s %+.64q is not a prefix such as %q", name, text, example)
	}
	return plainPrefix(p), nil
}
