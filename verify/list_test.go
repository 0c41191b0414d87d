package verify

import (
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode"
)

const cleanList = `{
  "creationTime": "2026-01-31T12:00:00Z",
  "prefixes": [{"ipv4Prefix": "192.0.2.0/28"}, {"ipv6Prefix": "2001:db8::/64"}]
}`

func editedList(oldNew ...string) string { return strings.NewReplacer(oldNew...).Replace(cleanList) }

var sameLists = map[string]string{
	"clean":                cleanList,
	"no zone":              editedList("00Z", "00.000000"),
	"offset":               editedList("12:00:00Z", "13:00:00+01:00"),
	"space in time":        editedList("T12:00:00Z", " 12:00:00"),
	"unknown fields":       editedList(`"prefixes"`, `"syncToken": 1, "prefixes"`, `/28"`, `/28", "scope": {"a": []}`),
	"BOM and CRLF":         "\uFEFF\r\n" + editedList("\n", "\r\n\r\n"),
	"UTF-16":               "\xff\xfe" + strings.Join(strings.Split(cleanList, ""), "\x00") + "\x00",
	"upper case":           strings.ToUpper(cleanList),
	"padded values":        editedList(`"192`, `" 192`, `/64`, `/64 `),
	"host bits":            editedList("2.0/28", "2.5/28"),
	"an entry with both":   editedList("}, {", `}, {"ipv4Prefix": "198.51.100.0/24", "ipv6Prefix": "2001:db8:1::/64"}, {`),
	"entries with neither": editedList("}, {", `}, {"cidr": "198.51.100.0/24"}, {}, null, {`),
	"mapped prefix":        editedList(`"ipv4Prefix": "192.0.2.0/28"`, `"ipv6Prefix": "::ffff:192.0.2.0/124"`),
	"null for absent":      editedList(`/28"`, `/28", "ipv6Prefix": null`),
	"at the limit":         cleanList + strings.Repeat(" ", maxListSize-len(cleanList)),
}

func TestParseListReadsEveryFormAlike(t *testing.T) {
	created := time.Date(2026, 1, 31, 12, 0, 0, 0, time.UTC)
	for name, file := range sameLists {
		list, err := ParseList([]byte(file))
		if err != nil || !list.Created.Equal(created) || !slices.Equal(list.Prefixes, networks("192.0.2.0/28", "2001:db8::/64")) {
			t.Errorf("%s: got %v, %v", name, list, err)
		}
	}
}

var badLists = map[string]string{
	``:                                "not JSON",
	`<html>Sign in</html>`:            "not JSON at byte 1",
	cleanList + cleanList:             "not JSON",
	`null`:                            `"prefixes" is missing or empty`,
	`{"ips": ["192.0.2.1"]}`:          `"prefixes" is missing or empty`,
	`{"prefixes": []}`:                `"prefixes" is missing or empty`,
	`["192.0.2.1"]`:                   "unexpected array",
	`{"prefixes": ["192.0.2.1/32"]}`:  "unexpected string",
	`{"prefixes": [null]}`:            "no entry",
	editedList("}, {", ", "):          "exactly one",
	editedList("/28", ""):             `ipv4Prefix "192.0.2.0" is not a prefix`,
	editedList("/28", "/33"):          "is not a prefix",
	editedList("/28", `\u001b[2J`):    `"192.0.2.0\x1b[2J"`,
	editedList("ipv6", "ipv4"):        `prefixes[1]: ipv4Prefix "2001:db8::/64"`,
	editedList("2026-01-31", "1/2/3"): "creationTime",
}

func TestParseListRefusesOtherShapes(t *testing.T) {
	for file, cause := range badLists {
		_, err := ParseList([]byte(file))
		wantError(t, err, cause)
	}
	_, err := ParseList([]byte(sameLists["at the limit"] + " "))
	wantError(t, err, "1 MiB")
}

func TestListContains(t *testing.T) {
	list := List{Prefixes: networks("192.0.2.0/28", "2001:db8::/64")}
	for addr, want := range map[string]bool{
		"192.0.2.15":       true,
		"192.0.2.16":       false,
		"::ffff:192.0.2.1": true,
		"2001:db8::1%eth0": true,
		"2001:db8:0:1::":   false,
	} {
		if got := list.Contains(ip(addr)); got != want {
			t.Errorf("Contains(%s) = %v", addr, got)
		}
	}
	if list.Contains(netip.Addr{}) {
		t.Error("the list contains the zero Addr")
	}
}

func FuzzParseList(f *testing.F) {
	for _, file := range sameLists {
		if len(file) < maxListSize {
			f.Add([]byte(file))
		}
	}
	for file := range badLists {
		f.Add([]byte(file))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		list, err := ParseList(data)
		if err != nil {
			if len(err.Error()) > 1000 || strings.ContainsFunc(err.Error(), unicode.IsControl) {
				t.Fatalf("the error is unfit for a terminal: %q", err)
			}
			return
		}
		if len(list.Prefixes) == 0 {
			t.Fatal("an empty list without an error")
		}
		for _, prefix := range list.Prefixes {
			if prefix != prefix.Masked() || !list.Contains(prefix.Addr()) {
				t.Fatalf("%v is not masked, or the list lacks its first address", prefix)
			}
		}
	})
}
