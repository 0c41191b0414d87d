package httpsig

import (
	"crypto/ed25519"
	"encoding/base64"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/dunglas/httpsfv"
)

// testKey is the public test key of RFC 9421, appendix B.1.4.
var testKey = func() ed25519.PrivateKey {
	seed, _ := base64.RawURLEncoding.DecodeString("n4Ni-HpISpVObnQMW0wOhCKROaIKqKtW_2ZYb2p9KcU")
	return ed25519.NewKeyFromSeed(seed)
}()

var testPublic = testKey.Public().(ed25519.PublicKey)

// testRequest is the request of RFC 9421, appendix B.2, with further headers.
func testRequest(nameValue ...string) Message {
	m := Message{Method: "POST", Scheme: "https", Authority: "example.com", Target: "/foo?param=Value&Pet=dog", Header: http.Header{
		"Date":           {"Tue, 20 Apr 2021 02:07:55 GMT"},
		"Content-Type":   {"application/json"},
		"Content-Length": {"18"},
	}}
	for pair := range slices.Chunk(nameValue, 2) {
		m.Header.Add(pair[0], pair[1])
	}
	return m
}

// The vectors are those of RFC 9421, appendix B.2.6, and the Ed25519 ones of
// draft-ietf-webbotauth-httpsig-protocol-01 (T. Meunier and S. Major).
func TestPublishedVectors(t *testing.T) {
	const keyID = `keyid="poqkLGiymh_W0uP6PZFw-dvez3QJT5SolqXBCW38r0U"`
	for name, test := range map[string]struct {
		message          Message
		input, signature string
	}{
		"RFC 9421": {
			testRequest(),
			`sig-b26=("date" "@method" "@path" "@authority" "content-type" "content-length");created=1618884473;keyid="test-key-ed25519"`,
			`sig-b26=:wqcAqbmYJ2ji2glfAMaRy4gruYYnx2nEFN2HN6jrnDnQCK1u02Gb04v9EDgwUPiu4A0w6vuQv5lIp5WPpBKRCw==:`,
		},
		"dictionary": {
			testRequest("Signature-Agent", `sig2="https://signature-agent.test"`),
			`sig2=("@authority" "signature-agent";key="sig2");created=1735689600;` + keyID + `;alg="ed25519";expires=4889289600` +
				`;nonce="n9p433xm+NJ3ph3upfBIGmsuwHw387YV7Q/F+6BSpGCVjYCqQw6rznNA8PVVLySrAWsv0hQtFioQb6E1YsauiA==";tag="web-bot-auth"`,
			`sig2=:CGokAoY/FrPpyuzTe1Fb2kLTAH9Idw6qSFd1+D77r1firsMRCxeuLu5e6O+ek3zQgDMAzjiXtLVfqE00xnABCQ==:`,
		},
		"bare string": {
			testRequest("Signature-Agent", `"https://signature-agent.test"`),
			`sig2=("@authority" "signature-agent");created=1735689600;` + keyID + `;alg="ed25519";expires=1735693200` +
				`;nonce="e8N7S2MFd/qrd6T2R3tdfAuuANngKI7LFtKYI/vowzk4lAZYadIX6wW25MwG7DCT9RUKAJ0qVkU0mEeLElW1qg==";tag="web-bot-auth"`,
			`sig2=:jdq0SqOwHdyHr9+r5jw3iYZH6aNGKijYp/EstF4RQTQdi5N5YYKrD+mCT1HA1nZDsi6nJKuHxUi/5Syp3rLWBA==:`,
		},
		"directory": {
			Message{Response: true, Authority: "signature-agent.test", Header: http.Header{
				"Content-Digest": {"sha-256=:CADMT2aBdV/rqQr/NIru64ERQkCobVvllA4V0fLFDu0=:"},
			}},
			`binding=("@authority";req "content-digest");created=1735689600;expires=4889289600;` + keyID + `;tag="http-message-signatures-directory"`,
			`binding=:l6P8R67tm3kujAxbHWio7ll01qrEZ0dKD/WWlGhNYEmTnFZM8Wt0VQ9zqGfvo7T/UMkBxsigzChM1Gpz7gOVBg==:`,
		},
	} {
		m := test.message
		signatures, err := Parse(http.Header{"Signature-Input": {test.input}, "Signature": {test.signature}})
		if err != nil || len(signatures) != 1 {
			t.Fatalf("%s: parsed as %v, %v", name, signatures, err)
		}
		if err := signatures[0].Verify(m, testPublic); err != nil {
			t.Errorf("%s: %v", name, err)
		}
		text, _ := signatures[0].Base(m)
		lines := strings.Split(string(text), "\n")
		var components []Component
		for _, line := range lines[:len(lines)-1] {
			id, value, _ := strings.Cut(line, ": ")
			components = append(components, Component{id, value})
		}
		label, _, _ := strings.Cut(test.input, "=")
		_, params, _ := strings.Cut(test.input, ")")
		if input, signature, err := Sign(testKey, label, params, components...); input != test.input || signature != test.signature {
			t.Errorf("%s: signed as %s and %s, %v", name, input, signature, err)
		}
		m.Authority = "other.test"
		if signatures[0].Verify(m, testPublic) == nil {
			t.Errorf("%s: holds for another authority", name)
		}
	}
}

func baseOf(t *testing.T, m Message, components string) (string, error) {
	t.Helper()
	list, err := httpsfv.UnmarshalList([]string{"(" + components + ")"})
	if err != nil {
		t.Fatal(err)
	}
	text, err := Signature{input: list[0].(httpsfv.InnerList)}.Base(m)
	return string(text), err
}

func TestSection2ComponentValues(t *testing.T) {
	m := testRequest("Two", " a ", "Two", "b,  c", "Empty", "", "Dict", ` a=1, b=2;x=1;y=2, c=(a   b    c), d`)
	m.Host = "Example.com:443"
	m.Target = "/a%2Fb?q=with+plus%0A~*&fa%C3%A7ade=&n=1&n=2"
	for component, want := range map[string]string{
		`"two"`:                             "a, b,  c",
		`"empty"`:                           "",
		`"host"`:                            "Example.com:443",
		`"@authority"`:                      "example.com",
		`"dict";key="b"`:                    "2;x=1;y=2",
		`"dict";key="c"`:                    "(a b c)",
		`"dict";key="d"`:                    "?1",
		`"@scheme"`:                         "https",
		`"@target-uri"`:                     "https://example.com" + m.Target,
		`"@request-target"`:                 m.Target,
		`"@path"`:                           "/a%2Fb",
		`"@query"`:                          strings.TrimPrefix(m.Target, "/a%2Fb"),
		`"@query-param";name="q"`:           "with%20plus%0A%7E*",
		`"@query-param";name="fa%C3%A7ade"`: "",
	} {
		if got, err := baseOf(t, m, component); !strings.HasPrefix(got, component+": "+want+"\n") {
			t.Errorf("%s: got %q, %v; want the value %q", component, got, err, want)
		}
	}
}

func TestSection25RefusesWhatItCannotCover(t *testing.T) {
	m := testRequest("Dict", "a=1", "Broken", "a\nb", "Latin", "caf\xe9", "Long", "a="+strings.Repeat("b", maxField))
	m.Target = "/?n=1&n=2"
	for components, want := range map[string]string{
		`"date" "date"`:               "twice",
		`"absent"`:                    "lacks",
		`"dict";key="b"`:              "lacks",
		`"date";key="a"`:              "malformed",
		`"long";key="a"`:              "longer than 8 KiB",
		`"latin"`:                     "not ASCII",
		`"broken"`:                    "line break",
		`"@query-param";name="n"`:     "exactly once",
		`"Date"`:                      "not supported",
		`date`:                        "not supported",
		`"date";bs`:                   "not supported",
		`"@authority";req`:            "not supported",
		`"@status"`:                   "not supported",
		`"@signature-params"`:         "not supported",
		strings.Repeat(`"date" `, 33): "more than 32",
	} {
		if _, err := baseOf(t, m, components); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: the error is %v, want one that says %q", components, err, want)
		}
	}
}

// Parsers tend to fail at the end of the text, so cut one of each type at every byte.
func TestHeadersThatAreCutShort(t *testing.T) {
	const whole = `a=("b\"" c;d=?1 -1.5 :AA==: @-1 %"%c3%a9");e=%"f";g=@2, h="i"`
	for end := range len(whole) {
		for start := range end {
			for _, prefix := range []string{"", "a=", `"";a=`} {
				text := prefix + whole[start:end]
				if got := Strings(http.Header{"A": {text}}, "A"); len(got) > 0 && strings.Count(text, `"`) < 2 {
					t.Errorf("%s: got %v", text, got)
				}
			}
		}
	}
}

// FuzzVerify checks that no header causes a panic or an error unfit to log, and
// that a signature holds only for the components and parameters that were signed.
func FuzzVerify(f *testing.F) {
	signedInput, signed, err := Sign(testKey, "a", `;created=1;tag="t"`, Component{`"@authority"`, "example.com"}, Component{`"agent";key="a"`, `"x"`})
	if err != nil {
		f.Fatal(err)
	}
	f.Add(signedInput, signed, `a="x"`)
	f.Add(`b=(:AA==: @1 %"%c3%a9" 1.5);alg=:AA==:, `+signedInput, `b=(1), `+signed, `"x";y`)
	f.Fuzz(func(t *testing.T, input, signature, agent string) {
		m := testRequest("Signature-Input", input, "Signature", signature, "Agent", agent)
		signatures, err := Parse(m.Header)
		errs := []error{err}
		for _, s := range signatures {
			covered := s.Covered("agent", Strings(m.Header, "agent"))
			err := s.Verify(m, testPublic)
			if err == nil && (!s.Covers("@authority") || s.Tag != "t" || s.Created.Unix() != 1 || !slices.Equal(covered, []String{{"a", "x"}})) {
				t.Errorf("accepted %+v, which covers %v", s, covered)
			}
			errs = append(errs, err)
		}
		if text := fmt.Sprint(errs); strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' }) {
			t.Errorf("the errors are %q", text)
		}
	})
}
