package verify

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
)

const (
	agentOrigin = "https://signature-agent.test"
	testKeyID   = "poqkLGiymh_W0uP6PZFw-dvez3QJT5SolqXBCW38r0U"
)

var (
	// testKey is the public test key of RFC 9421, appendix B.1.4.
	testKey  = ed25519.NewKeyFromSeed(must(base64.RawURLEncoding.DecodeString("n4Ni-HpISpVObnQMW0wOhCKROaIKqKtW_2ZYb2p9KcU")))
	otherKey = ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))

	testSigner = must(NewSigner(testKey, agentOrigin))
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// A keyStore keeps a key behind crypto.Signer, and calls before ahead of each signature.
type keyStore struct {
	crypto.Signer
	before func() error
}

func (k keyStore) Sign(random io.Reader, message []byte, opts crypto.SignerOpts) ([]byte, error) {
	if err := k.before(); err != nil {
		return nil, err
	}
	return k.Signer.Sign(random, message, opts)
}

var errLocked = errors.New("the key store is locked")

var lockedKey = keyStore{testKey, func() error { return errLocked }}

// signatureHolds checks the signature in h without the code under test.
func signatureHolds(h http.Header, coveredLines string) bool {
	_, params, _ := strings.Cut(h.Get("Signature-Input"), "=")
	_, value, _ := strings.Cut(h.Get("Signature"), "=")
	signature, _ := base64.StdEncoding.DecodeString(strings.Trim(value, ":"))
	return ed25519.Verify(testKey.Public().(ed25519.PublicKey), []byte(coveredLines+"\n\"@signature-params\": "+params), signature)
}

func signedFor(h http.Header, authority string) bool {
	return signatureHolds(h, `"@authority": `+authority+"\n"+`"signature-agent": "`+agentOrigin+`"`)
}

func TestSignSendsWhatTheDraftAsksFor(t *testing.T) {
	for _, test := range []struct {
		signer                  *Signer
		header, component, item string
	}{
		{testSigner.WithDictionary(), `sig1="` + agentOrigin + DirectoryPath + `"`, `"signature-agent";key="sig1"`, agentOrigin + DirectoryPath},
		{testSigner, `"` + agentOrigin + `"`, `"signature-agent"`, agentOrigin},
	} {
		synctest.Test(t, func(t *testing.T) {
			want := regexp.MustCompile(`^sig1=\("@authority" ` + test.component + `\);created=946684795;keyid="` + testKeyID +
				`";alg="ed25519";expires=946684860;nonce="[\w+/]{86}==";tag="web-bot-auth"$`)
			req := &http.Request{URL: httptest.NewRequest(http.MethodGet, "https://a.test/x", nil).URL}
			previous := ""
			for range 2 { // the second signature replaces the first
				err := test.signer.Sign(req)
				input := strings.Join(req.Header.Values("Signature-Input"), ", ")
				if err != nil || !want.MatchString(input) || input == previous || req.Header.Get("Signature-Agent") != test.header ||
					!signatureHolds(req.Header, fmt.Sprintf("\"@authority\": a.test\n%s: %q", test.component, test.item)) {
					t.Errorf("got %v, %v", req.Header, err)
				}
				previous = input
			}
		})
	}
}

func TestSignCoversTheAuthorityThatTheSiteSees(t *testing.T) {
	for _, test := range []struct{ url, host, want string }{
		{"https://A.Test:443/", "", "a.test"},
		{"http://a.test:80/", "", "a.test"},
		{"http://a.test:443/", "", "a.test:443"},
		{"https://user@a.test:8443/", "", "a.test:8443"},
		{"https://[2001:DB8::443]:443/", "", "[2001:db8::443]"},
		{"https://káva.test/", "", "xn--kva-ela.test"},
		{"https://192.0.2.1/", "a.test", "a.test"},
	} {
		req := must(http.NewRequest(http.MethodGet, test.url, nil))
		req.Host = test.host
		if err := testSigner.Sign(req); err != nil || !signedFor(req.Header, test.want) {
			t.Errorf("%+v: got %v, %v", test, req.Header, err)
		}
	}
}

func TestNewSignerChecksKeyAndOrigin(t *testing.T) {
	for _, origin := range []string{agentOrigin + "/", "HTTPS://Signature-Agent.test:443", agentOrigin + DirectoryPath} {
		if s, err := NewSigner(testKey, origin); err != nil || s.origin != agentOrigin {
			t.Errorf("%s: got %v, %v", origin, s, err)
		}
	}
	for _, origin := range []string{"", "a.test", "http://a.test", "https://", "https://a.test/bot", "https://u@a.test", "https://a.test?x", "https://a.test\n"} {
		_, err := NewSigner(testKey, origin)
		wantError(t, err, "want an https origin")
	}
	_, err := NewSigner(testKey, `https://a"b.test`)
	wantError(t, err, "not a valid host")
	_, err = NewSigner(must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader)), agentOrigin)
	wantError(t, err, "ecdsa", "openssl genpkey -algorithm ed25519")
	for _, key := range []crypto.Signer{nil, ed25519.PrivateKey(nil), ed25519.PrivateKey(testKey.Seed())} {
		_, err = NewSigner(key, agentOrigin)
		wantError(t, err, "missing or cut short")
	}
}

func TestPrintingASignerShowsNoKey(t *testing.T) {
	secret := strings.Trim(fmt.Sprintf("%d", testKey.Seed()), "[]")
	if text := fmt.Sprintf("%v %+v", testSigner, *testSigner); strings.Contains(text, secret) {
		t.Errorf("printed %s", text)
	}
}

func TestTransportSignsEachHopForItsOwnHost(t *testing.T) {
	hop := func(next http.Handler) *httptest.Server {
		s := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if !signedFor(r.Header, r.Host) {
				t.Errorf("%s got %v", r.Host, r.Header)
			}
			next.ServeHTTP(w, r)
		}))
		t.Cleanup(s.Close)
		return s
	}
	first := hop(http.RedirectHandler(hop(http.NotFoundHandler()).URL, http.StatusFound))
	client := &http.Client{Transport: testSigner.Transport(nil)}
	defer client.CloseIdleConnections()
	req := must(http.NewRequest(http.MethodGet, first.URL, nil))
	resp, err := client.Do(req)
	if err != nil {
		t.Fatal(err)
	}
	resp.Body.Close()
	if resp.StatusCode != http.StatusNotFound || len(req.Header) != 0 {
		t.Errorf("got %s, and the caller's request has the headers %v", resp.Status, req.Header)
	}
}

type transportFunc func(*http.Request) (*http.Response, error)

func (f transportFunc) RoundTrip(req *http.Request) (*http.Response, error) { return f(req) }

func TestARequestThatCannotBeSignedIsNotSent(t *testing.T) {
	body, writer := io.Pipe()
	req := must(http.NewRequest(http.MethodPost, "https://a.test/", body))
	locked := must(NewSigner(lockedKey, agentOrigin))
	base := transportFunc(func(*http.Request) (*http.Response, error) { return nil, errors.New("it was sent") })
	_, err := locked.Transport(base).RoundTrip(req) //nolint:bodyclose // there is no response
	if !errors.Is(err, errLocked) {
		t.Errorf("got %v", err)
	}
	if _, err := writer.Write([]byte("x")); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("the body was not closed: %v", err)
	}
	if err := locked.Sign(req); err == nil || len(req.Header) != 0 {
		t.Errorf("got %v and the headers %v", err, req.Header)
	}
	wantError(t, new(Signer).Sign(req), "NewSigner")
	wantError(t, testSigner.Sign(&http.Request{}), "no URL")
}

func BenchmarkSign(b *testing.B) {
	req := httptest.NewRequest(http.MethodGet, "https://a.test/", nil)
	for b.Loop() {
		if err := testSigner.Sign(req); err != nil {
			b.Fatal(err)
		}
	}
}
