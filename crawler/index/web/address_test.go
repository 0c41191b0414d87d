package web

import (
	"strings"
	"testing"

	"golang.org/x/net/idna"
)

func TestHostsAreDecodedUnlessTheyCouldPassForOthers(t *testing.T) {
	for isSafe, hosts := range map[bool][]string{
		true: {
			"kaviareň.sk", "www.háčkyčárky.cz", "straße.de", "cœur-2.fr", "łódź.pl", "tiếngviệt.vn",
			"почта.рф", "яндекс.com", "ελλάδα.gr", "中文.com", "コーヒー店.jp", "한국.kr",
		},
		false: {
			"\u0430pple.com",                     // one Cyrillic letter
			"\u0430\u0440\u0440\u04cf\u0435.com", // all Cyrillic
			"\u03bf\u03c1\u03bf.com",             // all Greek
			"p\u0251ypal.com",                    // a phonetic letter
			"paypa\u01c0.com",                    // a click, which looks like l
			"\u0131ntel.com",                     // an i without its dot
			"i\u0307ntel.com",                    // and one with two
			"\u0585\u057d.com",                   // Armenian
			"bank.com\u30celogin.evil.test",      // Katakana that looks like a slash
			"bank.com\u2044login.evil.test",      // a fraction slash
			"\U0001f512bank.test",                // a padlock
			"\u05d0\u05d1.\u05d2\u05d3.test",     // the labels would change places
			"kaviareň.\u0430pple.com",
		},
	} {
		for _, host := range hosts {
			ascii, err := idna.Punycode.ToASCII(host)
			must(t, err)
			want := ascii
			if isSafe {
				want = host
			}
			if got := readableURL("https://" + ascii + ":8443/"); got != "https://"+want+":8443/" {
				t.Errorf("%+q is shown as %+q", host, got)
			}
		}
	}
}

func TestReadableURL(t *testing.T) {
	const same = ""
	for address, want := range map[string]string{
		"https://a.test/k%C3%A1va/o%20n%c3%a1s?q=%C4%8Daj": "https://a.test/káva/o nás?q=čaj",
		"https://a.test/l%E2%80%99%C3%A9t%C3%A9":           "https://a.test/l’été",
		"https://a.test/%D7%90%D7%91":                      "https://a.test/\u05d0\u05d1",
		"https://a.test/%C3%A1%E2%80%AEfdp.exe":            "https://a.test/á%E2%80%AEfdp.exe", // it would reverse what follows
		"https://a.test/%E2%81%A7%E2%80%8F%D8%9C":          same,                               // more that turn the direction
		"https://a.test/%E2%80%8B%E3%85%A4%C2%AD%EF%B8%8F": same,                               // invisible
		"https://a.test/%E2%88%95%C2%A0%C2%85":             same,
		"https://a.test/a%2Fb%3Fc%25C3%25A1%0A%3C":         same,
		"https://a.test/k%E1va%":                           same, // not UTF-8
		"https://xn--apple-.test/":                         same, // it would decode to plain apple
		"https://xn--0.test/xn--bcher-kva":                 same,
		"http://[::1]:8080/":                               same,
		"mailto:k%C3%A1va":                                 same,
	} {
		if want == same {
			want = address
		}
		if got := readableURL(address); got != want {
			t.Errorf("%s is shown as %+q, want %+q", address, got, want)
		}
	}
}

func TestOnlyThePathOfALongAddressIsCut(t *testing.T) {
	host := "https://bank.test." + strings.Repeat("padding.", 20) + "evil.test/"
	if got := shortURL(host + strings.Repeat("%C3%A1", 100)); got != host+strings.Repeat("á", 59)+"…" {
		t.Errorf("got %s", got)
	}
}
