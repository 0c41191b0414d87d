package verify

import (
	"crypto"
	"crypto/ed25519"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lohisoft/lohibot/verify/internal/httpsig"
)

func askDirectory(h http.Handler, method, host string) *httptest.ResponseRecorder {
	r := httptest.NewRequest(method, "http://"+host+DirectoryPath, nil)
	r.Header.Set("Range", "bytes=0-5")
	w := httptest.NewRecorder()
	h.ServeHTTP(w, r)
	return w
}

// The body and its digest are those of the draft's test vector.
func TestDirectoryIsAsTheDraftShows(t *testing.T) {
	const (
		body   = `{"keys":[{"kty":"OKP","crv":"Ed25519","kid":"` + testKeyID + `","x":"JrQLj5P_89iXES9-vFgrIy29clF9CC_oPPsw3c5D0bs","use":"sig"}]}`
		digest = "sha-256=:CADMT2aBdV/rqQr/NIru64ERQkCobVvllA4V0fLFDu0=:"
		input  = `binding0=("@authority";req "content-digest");created=946684795;keyid="` + testKeyID +
			`";alg="ed25519";expires=947289600;tag="http-message-signatures-directory"`
	)
	synctest.Test(t, func(t *testing.T) {
		for origin, signedHost := range map[string]string{agentOrigin: "signature-agent.test", "": "behind-a-proxy.test:8080"} {
			w := askDirectory(must(DirectoryHandler(origin, testKey)), http.MethodGet, "behind-a-proxy.test:8080")
			h := w.Header()
			if w.Code != http.StatusOK || w.Body.String() != body || h.Get("Content-Digest") != digest || h.Get("Signature-Input") != input ||
				h.Get("Content-Type") != "application/http-message-signatures-directory+json" ||
				h.Get("Cache-Control") != "public, max-age=3600, no-transform" ||
				!signatureHolds(h, `"@authority";req: `+signedHost+"\n"+`"content-digest": `+digest) {
				t.Errorf("origin %q: got %d %v %s", origin, w.Code, h, w.Body)
			}
		}
	})
}

func TestEachKeySignsTheDirectory(t *testing.T) {
	w := askDirectory(publishing(testKey, otherKey), http.MethodGet, "a.test")
	keys := must(parseKeySet(w.Body.Bytes()))
	m := httpsig.Message{Response: true, Authority: "signature-agent.test", Header: w.Header()}
	signers := map[string]bool{}
	for _, s := range must(httpsig.Parse(w.Header())) {
		if s.Verify(m, keys[s.KeyID].public) == nil {
			signers[s.KeyID] = true
		}
	}
	if len(keys) != 2 || len(signers) != 2 {
		t.Errorf("got %v %s", w.Header(), w.Body)
	}
}

func TestDirectoryAsksTheKeyStoreOnceAnHour(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		calls := 0
		h := publishing(keyStore{testKey, func() error {
			calls++
			return nil
		}})
		for i := range 150 {
			askDirectory(h, http.MethodGet, strings.Repeat("a", i)+".test")
			time.Sleep(time.Minute)
		}
		if calls != 3 {
			t.Errorf("%d signatures in two and a half hours", calls)
		}
	})
}

func TestDirectoryOutlastsAnOutageOfTheKeyStore(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var outage error
		calls := 0
		h := publishing(keyStore{testKey, func() error {
			calls++
			return outage
		}})
		signature := func() string { return askDirectory(h, http.MethodGet, "a.test").Header().Get("Signature") }
		first := signature()

		outage = errLocked
		time.Sleep(6 * 24 * time.Hour)
		for range 10 {
			if got := signature(); got != first || calls != 2 {
				t.Fatalf("in the outage: got %q after %d calls, want %q after 2", got, calls, first)
			}
		}

		outage = nil
		time.Sleep(time.Minute)
		if got := signature(); got == "" || got == first {
			t.Errorf("after the outage: got %q, want a new signature", got)
		}

		outage = errLocked
		time.Sleep(7*24*time.Hour - time.Hour)
		if w := askDirectory(h, http.MethodGet, "a.test"); w.Code != http.StatusServiceUnavailable {
			t.Errorf("with a signature that would expire in a cache: got %d", w.Code)
		}
	})
}

func TestDirectoryRefusals(t *testing.T) {
	if w := askDirectory(publishing(testKey), http.MethodHead, "a.test"); w.Code != http.StatusOK || w.Body.Len() != 0 {
		t.Errorf("HEAD: got %d %s", w.Code, w.Body)
	}
	if w := askDirectory(publishing(testKey), http.MethodPut, "a.test"); w.Code != http.StatusMethodNotAllowed {
		t.Errorf("PUT: got %d", w.Code)
	}
	if w := askDirectory(publishing(lockedKey), http.MethodGet, "a.test"); w.Code != http.StatusServiceUnavailable || strings.Contains(w.Body.String(), "locked") {
		t.Errorf("with a locked key store: got %d %s", w.Code, w.Body)
	}
	for cause, keys := range map[string][]crypto.Signer{
		"1 to 32 keys":          nil,
		"key 2 is the same":     {testKey, testKey},
		"key 2: the key is mis": {testKey, ed25519.PrivateKey{}},
	} {
		_, err := DirectoryHandler(agentOrigin, keys...)
		wantError(t, err, cause)
	}
	_, err := DirectoryHandler("http://a.test", testKey)
	wantError(t, err, "want an https origin")
}

func TestSelfCheckReadsTheDirectory(t *testing.T) {
	for fault, directory := range map[string]http.Handler{
		"":                        publishing(testKey),
		"status 502":              directoryDown,
		`as "application/json"`:   serveText(jsonType, `{"keys":[{`+testJWK+`}]}`),
		"no Ed25519 key that is ": serveText(directoryType, `{"keys":[{`+testJWK+`,"exp":1}]}`),
	} {
		cfg := (&keyServer{t: t, handler: directory}).config()
		err := must(New(cfg)).SelfCheck(t.Context(), cfg.Client)
		if fault != "" {
			wantError(t, err, fault)
		} else if err != nil {
			t.Error(err)
		}
	}
}
