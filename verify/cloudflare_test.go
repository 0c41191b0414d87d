package verify

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"testing"
)

// These tests hold the package against Cloudflare's. To run them:
//
//	npm install --prefix DIR web-bot-auth@0.1.3
//	WEB_BOT_AUTH_DIR=DIR go test -run Cloudflare ./verify

// cloudflare runs one action of testdata/cloudflare.mjs, with testKey.
func cloudflare(t *testing.T, action, url string, header http.Header) ([]byte, error) {
	t.Helper()
	if _, err := exec.LookPath("node"); err != nil || os.Getenv("WEB_BOT_AUTH_DIR") == "" {
		t.Skip("needs node, and the npm package web-bot-auth installed in $WEB_BOT_AUTH_DIR")
	}
	headers := map[string]string{}
	for name := range header {
		headers[name] = header.Get(name)
	}
	job := fmt.Sprintf(`{"action":%q,"url":%q,"headers":%s,"key":{%s,"d":%q}}`,
		action, url, must(json.Marshal(headers)), testJWK, base64.RawURLEncoding.EncodeToString(testKey.Seed()))
	out, err := exec.CommandContext(t.Context(), "node", "--no-warnings", "testdata/cloudflare.mjs", job).CombinedOutput()
	if err != nil {
		return nil, fmt.Errorf("%w: %s", err, out)
	}
	return out, nil
}

// Only the bare form: version 0.1.3 cannot cover one member of a dictionary.
func TestCloudflareVerifiesOurRequests(t *testing.T) {
	for _, url := range []string{"https://a.test/robots.txt", "http://A.test:8080/?q", "https://káva.test:443/"} {
		req := must(http.NewRequest(http.MethodGet, url, nil))
		if err := testSigner.Sign(req); err != nil {
			t.Fatal(err)
		}
		if _, err := cloudflare(t, "verify", url, req.Header); err != nil {
			t.Errorf("%s: %v", url, err)
		}
	}
	_, err := cloudflare(t, "verify", "https://other.test/", signedRequest(testSigner, "https://a.test/").Header)
	wantError(t, err, "invalid signature")
}

func TestCloudflareVerifiesOurDirectory(t *testing.T) {
	header := askDirectory(publishing(testKey), http.MethodGet, "signature-agent.test").Header()
	if _, err := cloudflare(t, "verify-directory", agentOrigin+DirectoryPath, header); err != nil {
		t.Error(err)
	}
	_, err := cloudflare(t, "verify-directory", "https://other.test"+DirectoryPath, header)
	wantError(t, err, "invalid signature")
}

func TestWeVerifyCloudflaresRequests(t *testing.T) {
	v := must(New(newKeyServer(t, testKey).config()))
	for _, agent := range []string{`"` + agentOrigin + `"`, `sig1="` + agentOrigin + `"`} {
		r := httptest.NewRequest(http.MethodGet, "https://a.test:8443/", nil)
		r.Header.Set("Signature-Agent", agent)
		out, err := cloudflare(t, "sign", r.URL.String(), r.Header)
		if err != nil {
			t.Fatal(err)
		}
		var signed map[string]string
		if err := json.Unmarshal(out, &signed); err != nil {
			t.Fatal(err)
		}
		for name, value := range signed {
			r.Header.Set(name, value)
		}
		wantVerdict(t, judge(v, r), Genuine, "signed")
		r.Host = "a.test"
		wantVerdict(t, judge(v, r), Impostor, "does not match")
	}
}
