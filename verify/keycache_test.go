package verify

import (
	"context"
	"crypto/ed25519"
	"encoding/base64"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

func visit(v *Verifier, key ed25519.PrivateKey) Verdict {
	return judge(v, signedRequest(must(NewSigner(key, agentOrigin)), "https://a.test/"))
}

// slow answers as h does, but late.
func slow(delay time.Duration, h http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		select {
		case <-time.After(delay):
			h.ServeHTTP(w, r)
		case <-r.Context().Done():
		}
	})
}

func TestAFloodOfUnknownKeysCostsOneFetchAMinute(t *testing.T) {
	for want, directory := range map[Status]http.Handler{Impostor: publishing(testKey), Unknown: directoryDown} {
		synctest.Test(t, func(t *testing.T) {
			server := &keyServer{t: t, handler: slow(time.Second, directory)}
			v := must(New(server.config()))
			var flood sync.WaitGroup
			for i := range 600 { // for two and a half minutes
				r := signedRequest(testSigner, "https://a.test/")
				r.Header.Set("Signature-Input", strings.Replace(r.Header.Get("Signature-Input"), testKeyID, fmt.Sprint(i), 1))
				flood.Go(func() { wantVerdict(t, judge(v, r), want, "proves nothing") })
				time.Sleep(time.Second / 4)
			}
			flood.Wait()
			server.wantFetches(3)
		})
	}
}

func TestRotation(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := newKeyServer(t, testKey)
		v := must(New(server.config()))
		wantVerdict(t, visit(v, testKey), Genuine, "")

		server.serve(publishing(testKey, otherKey))
		time.Sleep(time.Minute)
		wantVerdict(t, visit(v, otherKey), Genuine, "")
		server.wantFetches(2)

		server.serve(publishing(otherKey))
		time.Sleep(time.Hour - time.Second)
		wantVerdict(t, visit(v, testKey), Genuine, "")
		server.wantFetches(2)
		time.Sleep(time.Second)
		wantVerdict(t, visit(v, testKey), Impostor, "has no key")

		server.serve(serveText(directoryType, `{"keys":[]}`))
		time.Sleep(time.Hour)
		wantVerdict(t, visit(v, otherKey), Impostor, "has no key")
	})
}

func TestAnOutageWithdrawsNoKeyForADay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := newKeyServer(t, testKey)
		v := must(New(server.config()))
		wantVerdict(t, visit(v, testKey), Genuine, "")

		server.serve(directoryDown)
		time.Sleep(25 * time.Hour)
		wantVerdict(t, visit(v, testKey), Genuine, "")
		wantVerdict(t, visit(v, otherKey), Unknown, "status 502")
		time.Sleep(time.Second)
		wantVerdict(t, visit(v, testKey), Unknown, "status 502")

		server.serve(publishing(testKey))
		time.Sleep(time.Minute)
		wantVerdict(t, visit(v, testKey), Genuine, "")
	})
}

func TestADirectoryThatCannotBeReadGivesUnknown(t *testing.T) {
	for reason, directory := range map[string]http.Handler{
		"status 404":        http.NotFoundHandler(),
		"not followed":      http.RedirectHandler("https://other.test/", http.StatusFound),
		"not a key set":     serveText("text/html", "<form>"),
		`such as {"keys"`:   serveText(jsonType, `{"error":"down"}`),
		"64 KiB":            serveText(directoryType, `{"keys":[]}`+strings.Repeat(" ", maxDirectorySize)),
		"limit of 32 keys":  serveText(directoryType, `{"keys":[{}`+strings.Repeat(",{}", maxKeys)+`]}`),
		"deadline exceeded": slow(6*time.Second, publishing(testKey)),
	} {
		synctest.Test(t, func(t *testing.T) {
			wantVerdict(t, visit(must(New((&keyServer{t: t, handler: directory}).config())), testKey), Unknown, reason)
		})
	}
}

func TestAFetchOutlivesTheRequestThatStartedIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := &keyServer{t: t, handler: slow(2*time.Second, publishing(testKey))}
		v := must(New(server.config()))
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		wantVerdict(t, judge(v, signedRequest(testSigner, "https://a.test/").WithContext(ctx)), Unknown, "deadline exceeded")
		wantVerdict(t, visit(v, testKey), Genuine, "")
		server.wantFetches(1)
	})
}

var testJWK = `"kty":"OKP","crv":"Ed25519","x":"` + base64.RawURLEncoding.EncodeToString(testSigner.key.public) + `"`

func TestWhichKeysOfADirectoryCount(t *testing.T) {
	for entries, want := range map[string]Status{
		`{` + testJWK + `}`: Genuine,
		`{` + testJWK + `,"kid":"a label","nbf":946684800,"exp":946684801}`:                             Genuine,
		`{"kty":"RSA"},7,{"x":7},{"kty":"OKP","crv":"Ed25519","x":"AA"},{` + testJWK + `}`:              Genuine,
		`{` + testJWK + `,"nbf":946684801}`:                                                             Impostor,
		`{` + testJWK + `,"exp":946684800}`:                                                             Impostor,
		`{` + testJWK + `,"use":"enc"}`:                                                                 Impostor,
		`{` + strings.Replace(testJWK, "Ed25519", "X25519", 1) + `}`:                                    Impostor,
		`{"kty":"OKP","crv":"Ed25519","kid":"` + testKeyID + `","x":"` + strings.Repeat("A", 43) + `"}`: Impostor,
	} {
		synctest.Test(t, func(t *testing.T) {
			server := &keyServer{t: t, handler: serveText(jsonType, `{"keys":[`+entries+`]}`)}
			if got := visit(must(New(server.config())), testKey); got.Status != want {
				t.Errorf("%s: got %v, want %v", entries, got, want)
			}
		})
	}
}

func TestKeyTTL(t *testing.T) {
	for _, test := range []struct {
		cacheControl, age string
		want              time.Duration
	}{
		{"", "", time.Hour},
		{"public, Max-Age=600", "", 10 * time.Minute},
		{"max-age=600", "540", time.Minute},
		{"max-age=600", "9999", 0},
		{"max-age=99999999999999999999", "", 24 * time.Hour},
		{"max-age=soon", "", 0},
		{"no-store, max-age=600", "", 0},
	} {
		if got := keyTTL(http.Header{"Cache-Control": {test.cacheControl}, "Age": {test.age}}); got != test.want {
			t.Errorf("%+v: got %v", test, got)
		}
	}
}

// FuzzParseKeySet checks that no directory yields a key that would make Ed25519
// panic, or one that stands under another key's id.
func FuzzParseKeySet(f *testing.F) {
	f.Add([]byte(`{"keys":[{` + testJWK + `,"exp":1e9},null]}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		keys, _ := parseKeySet(data)
		for id, key := range keys {
			if len(key.public) != ed25519.PublicKeySize || id != thumbprint(key.public) {
				t.Errorf("got %x as %s", key.public, id)
			}
		}
	})
}
