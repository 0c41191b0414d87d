package verify

import (
	"crypto"
	"crypto/ed25519"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lohisoft/lohibot/verify/internal/httpsig"
)

// signingBot has no reverse DNS, so that tests of it can run on a fake clock.
var signingBot = Bot{Token: "ExampleBot", SignatureAgent: agentOrigin}

// A keyServer is the bot's origin, in memory. It fails the test if another URL is fetched.
type keyServer struct {
	t       testing.TB
	mu      sync.Mutex
	handler http.Handler
	fetches int
}

func newKeyServer(t testing.TB, keys ...crypto.Signer) *keyServer {
	return &keyServer{t: t, handler: publishing(keys...)}
}

func publishing(keys ...crypto.Signer) http.Handler {
	return must(DirectoryHandler(agentOrigin, keys...))
}

var directoryDown = http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) })

func (s *keyServer) serve(h http.Handler) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.handler = h
}

func (s *keyServer) RoundTrip(req *http.Request) (*http.Response, error) {
	if req.URL.String() != agentOrigin+DirectoryPath {
		s.t.Errorf("fetched %s", req.URL)
	}
	s.mu.Lock()
	s.fetches++
	h := s.handler
	s.mu.Unlock()
	w := httptest.NewRecorder()
	h.ServeHTTP(w, req)
	return w.Result(), req.Context().Err()
}

func (s *keyServer) wantFetches(want int) {
	s.t.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.fetches != want {
		s.t.Errorf("the directory was fetched %d times, want %d", s.fetches, want)
	}
}

// config is that of a site at a.test which knows signingBot.
func (s *keyServer) config() Config {
	return Config{Bot: signingBot, Hosts: []string{"a.test"}, Client: &http.Client{Transport: s}}
}

// signedRequest returns a request from a stranger's address, as a server gets it.
func signedRequest(s *Signer, url string) *http.Request {
	r := httptest.NewRequest(http.MethodGet, url, nil)
	r.RemoteAddr = client + ":1"
	r.Header.Set("User-Agent", "ExampleBot/1.0")
	if err := s.Sign(r); err != nil {
		panic(err)
	}
	return r
}

// signAs signs m with testKey, as input describes under the label "s".
func signAs(m httpsig.Message, input string) {
	m.Header.Set("Signature-Input", input)
	text := must(must(httpsig.Parse(m.Header))[0].Base(m))
	m.Header.Set("Signature", "s=:"+base64.StdEncoding.EncodeToString(ed25519.Sign(testKey, text))+":")
}

// judge returns the middleware's verdict, with an empty Token if it reached none.
func judge(v *Verifier, r *http.Request) (verdict Verdict) {
	v.Middleware(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		verdict, _ = FromContext(r.Context())
	})).ServeHTTP(httptest.NewRecorder(), r)
	return verdict
}

// wantVerdict checks the status, and a part of the reason.
func wantVerdict(t *testing.T, got Verdict, status Status, reason string) {
	t.Helper()
	if got.Status != status || got.Token == "" || !strings.Contains(got.Reason, reason) || (got.Proof != "") != (status == Genuine) {
		t.Errorf("got %v (proof %q), want %v and %q", got, got.Proof, status, reason)
	}
}

func TestBothFormsProveTheBot(t *testing.T) {
	v := must(New(newKeyServer(t, otherKey, testKey).config()))
	for _, signer := range []*Signer{testSigner, testSigner.WithDictionary()} {
		want := Verdict{Status: Genuine, Proof: Signature, Token: "ExampleBot", Addr: ip(client), Reason: "signed with the key " + testKeyID + " of signature-agent.test"}
		if got := judge(v, signedRequest(signer, "https://a.test/")); got != want {
			t.Errorf("got %#v", got)
		}
		if got, claimed := v.VerifyRequest(signedRequest(signer, "https://a.test/")); got != want || !claimed {
			t.Errorf("without the middleware: got %#v, %t", got, claimed)
		}
	}
	if got, claimed := v.VerifyRequest(httptest.NewRequest(http.MethodGet, "https://a.test/", nil)); claimed {
		t.Errorf("an ordinary visitor got the verdict %v", got)
	}
}

func TestTheRefusalOfABotWithoutASuffixNamesTheSignature(t *testing.T) {
	cfg := newKeyServer(t, otherKey).config()
	cfg.RejectImpostors = true
	w := httptest.NewRecorder()
	must(New(cfg)).Middleware(http.NotFoundHandler()).ServeHTTP(w, signedRequest(testSigner, "https://a.test/"))
	if w.Code != http.StatusForbidden || !strings.Contains(w.Body.String(), "no valid signature") {
		t.Errorf("got %d %s", w.Code, w.Body)
	}
}

// The request is a test vector of draft-ietf-webbotauth-httpsig-protocol-01.
func TestTheDraftsRequestIsGenuineWhileItIsValid(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cfg := newKeyServer(t, testKey).config()
		cfg.Hosts = []string{"example.com"}
		v := must(New(cfg))
		r := httptest.NewRequest(http.MethodPost, "https://example.com/foo?param=Value&Pet=dog", nil)
		r.Header.Set("Signature-Agent", `"https://signature-agent.test"`)
		r.Header.Set("Signature-Input", `sig2=("@authority" "signature-agent");created=1735689600;keyid="`+testKeyID+`";alg="ed25519";expires=1735693200`+
			`;nonce="e8N7S2MFd/qrd6T2R3tdfAuuANngKI7LFtKYI/vowzk4lAZYadIX6wW25MwG7DCT9RUKAJ0qVkU0mEeLElW1qg==";tag="web-bot-auth"`)
		r.Header.Set("Signature", `sig2=:jdq0SqOwHdyHr9+r5jw3iYZH6aNGKijYp/EstF4RQTQdi5N5YYKrD+mCT1HA1nZDsi6nJKuHxUi/5Syp3rLWBA==:`)
		for _, step := range []struct {
			at     int64
			status Status
			reason string
		}{
			{1735689600 - 6, Impostor, "dated in the future"},
			{1735689600 - 5, Genuine, "signed"},
			{1735693200, Genuine, "signed"},
			{1735693200 + 1, Impostor, "it has expired"},
		} {
			time.Sleep(time.Until(time.Unix(step.at, 0)))
			wantVerdict(t, judge(v, r), step.status, step.reason)
		}
	})
}

func TestAlteredRequestsProveNothing(t *testing.T) {
	replace := func(name, old, with string) func(*http.Request) {
		return func(r *http.Request) { r.Header.Set(name, strings.Replace(r.Header.Get(name), old, with, 1)) }
	}
	for name, test := range map[string]struct {
		alter  func(*http.Request)
		reason string
	}{
		"another of our hosts": {func(r *http.Request) { r.Host = "b.test" }, "does not match"},
		"another port":         {func(r *http.Request) { r.Host = "a.test:8443" }, "does not match"},
		"nonce":                {replace("Signature-Input", `nonce="`, `nonce="x`), "does not match"},
		"agent's spelling":     {replace("Signature-Agent", `.test`, `.test/`), "does not match"},
		"short signature":      {func(r *http.Request) { r.Header.Set("Signature", "sig1=:AAAA:") }, "does not match"},
		"no signature":         {func(r *http.Request) { r.Header.Del("Signature") }, "does not match"},
		"no input":             {func(r *http.Request) { r.Header.Del("Signature-Input") }, "none has the tag"},
		"malformed":            {replace("Signature-Input", `(`, `((`), "malformed"},
		"huge":                 {replace("Signature-Input", `nonce="`, `nonce="`+strings.Repeat("x", 9000)), "longer than 8 KiB"},
		"another directory":    {replace("Signature-Agent", "signature-agent", "other"), "only a signature"},
	} {
		t.Run(name, func(t *testing.T) {
			cfg := newKeyServer(t, testKey).config()
			cfg.Hosts = []string{"a.test", "b.test"}
			r := signedRequest(testSigner, "https://a.test/")
			test.alter(r)
			wantVerdict(t, judge(must(New(cfg)), r), Impostor, test.reason)
		})
	}
}

// Each of these is really signed with the bot's key.
func TestWhatASignatureMustSay(t *testing.T) {
	const (
		bare  = `"` + agentOrigin + `"`
		usual = `s=("@authority" "signature-agent");created=946684800;expires=946684860;keyid="` + testKeyID + `";tag="web-bot-auth"`
	)
	edited := func(old, with string) string { return strings.Replace(usual, old, with, 1) }
	covering := func(key string) string { return edited(`"signature-agent"`, `"signature-agent";key="`+key+`"`) }
	for name, test := range map[string]struct{ agent, input, refusal string }{
		"the least":               {bare, usual, ""},
		"more components":         {bare, edited(`"@authority"`, `"@authority" "@method" "@path" "@query" "user-agent"`), ""},
		"the whole URL":           {bare, edited("@authority", "@target-uri"), ""},
		"an origin in a member":   {`s=` + bare, covering("s"), ""},
		"a member of other name":  {`x="https://other.test", y=` + bare, covering("y"), ""},
		"the whole dictionary":    {`s=` + bare, usual, ""},
		"another bot's member":    {`x="https://other.test", y=` + bare, covering("x"), "none has the tag"},
		"a member with a type":    {`s=` + bare + `;type=cimd`, covering("s"), "only a signature"},
		"another path":            {`"` + agentOrigin + `/keys.json"`, usual, "only a signature"},
		"no agent":                {bare, edited(` "signature-agent"`, ""), "none has the tag"},
		"no host":                 {bare, edited(`"@authority" `, ""), "does not cover the host"},
		"another tag":             {bare, edited("web-bot-auth", directoryTag), "none has the tag"},
		"no start":                {bare, edited(";created=946684800", ""), "lacks created"},
		"no end":                  {bare, edited(";expires=946684860", ""), "lacks created"},
		"an end that is a string": {bare, edited("946684860", `"946684860"`), "lacks created"},
		"a distant end":           {bare, edited("946684860", "999999999999999"), "more than 24 hours"},
		"another algorithm":       {bare, usual + `;alg="hmac-sha256"`, "algorithm"},
		"another key's id":        {bare, edited(testKeyID, "x"), `no key "x"`},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				r := signedRequest(testSigner, "https://a.test/a%2Fb?c")
				r.Header.Set("Signature-Agent", test.agent)
				m := httpsig.Message{Method: "GET", Scheme: "https", Authority: "a.test", Target: "/a%2Fb?c", Header: r.Header}
				signAs(m, test.input)
				want := Impostor
				if test.refusal == "" {
					want = Genuine
				}
				wantVerdict(t, judge(must(New(newKeyServer(t, testKey).config())), r), want, test.refusal)
			})
		})
	}
}

func TestASignatureOfTheURLHoldsBehindAProxyAndARouter(t *testing.T) {
	cfg := newKeyServer(t, testKey).config()
	cfg.TrustedProxies = networks("10.0.0.0/8")
	v := must(New(cfg))
	r := httptest.NewRequest(http.MethodGet, "/shop/a", nil)
	r.Host, r.URL.Path = "A.test:443", "/a"
	r.Header.Set("X-Forwarded-Proto", "https")
	r.Header.Set("Signature-Agent", `"`+agentOrigin+`"`)
	now := time.Now().Unix()
	input := fmt.Sprintf(`s=("@target-uri" "host" "signature-agent");created=%d;expires=%d;keyid=%q;tag=%q`, now, now+3600, testKeyID, requestTag)
	signAs(httpsig.Message{Scheme: "https", Authority: "a.test", Host: "A.test:443", Target: "/shop/a", Header: r.Header}, input)

	wantVerdict(t, judge(v, r), Impostor, "does not match")
	r.RemoteAddr = "10.0.0.1:1"
	wantVerdict(t, judge(v, r), Genuine, "signed")
}

func TestOneValidSignatureAmongOthersIsEnough(t *testing.T) {
	r := signedRequest(testSigner.WithDictionary(), "https://a.test/")
	r.Header.Add("Signature-Agent", `proxy="https://other.test"`)
	r.Header["Signature-Input"] = []string{
		`proxy=("@authority" "signature-agent";key="proxy");tag="web-bot-auth", old=("signature-agent");tag="web-bot-auth"`,
		r.Header.Get("Signature-Input"),
	}
	wantVerdict(t, judge(must(New(newKeyServer(t, testKey).config())), r), Genuine, "signed")
}

// A site that the bot has visited holds a valid signature for its own name, and
// can send it to any server, with that name as the Host.
func TestASignatureForAnotherSiteProvesNothing(t *testing.T) {
	for _, test := range []struct {
		hosts, url string
		want       Status
	}{
		{"a.test", "https://other.test/", Impostor},
		{"a.test", "https://www.a.test/", Impostor},
		{"*.a.test", "https://nota.test/", Impostor},
		{"*.a.test", "https://a.test/", Impostor},
		{"a.test *.a.test", "https://x.y.a.test:8443/", Genuine},
		{"A.test.", "http://a.test./", Genuine},
		{"a.test", "https://a.test:/", Genuine},
		{"Káva.test", "https://xn--kva-ela.test/", Genuine},
		{"2001:DB8::1", "https://[2001:db8::1]:8443/", Genuine},
		{"*", "https://other.test/", Genuine},
	} {
		cfg := newKeyServer(t, testKey).config()
		cfg.Hosts = strings.Fields(test.hosts)
		if got := judge(must(New(cfg)), signedRequest(testSigner, test.url)); got.Status != test.want {
			t.Errorf("%+v: got %v", test, got)
		}
	}
}

func TestSignatureAndReverseDNSTogether(t *testing.T) {
	const confirmed, stranger, dnsDown = "79.139.58.98", "192.0.2.8", client
	zone := publishedZone()
	zone[clientReverse] = servfail
	forger := must(NewSigner(otherKey, agentOrigin))
	for _, test := range []struct {
		signer    *Signer
		directory http.Handler
		peer      string
		want      string
	}{
		{testSigner, publishing(testKey), stranger, "200 genuine signature"},
		{testSigner, publishing(testKey), dnsDown, "200 genuine signature"},
		{testSigner, publishing(testKey), confirmed, "200 genuine signature"},
		{testSigner, publishing(testKey), "@", "200 genuine signature"},
		{forger, publishing(testKey), confirmed, "200 genuine reverse DNS"},
		{forger, publishing(testKey), dnsDown, "200 unknown "},
		{forger, publishing(testKey), stranger, "403 "},
		{testSigner, directoryDown, confirmed, "200 genuine reverse DNS"},
		{testSigner, directoryDown, stranger, "200 unknown "},
		{must(NewSigner(testKey, "https://other.test")), directoryDown, stranger, "403 "},
	} {
		cfg := (&keyServer{t: t, handler: test.directory}).config()
		cfg.Bot.Suffix, cfg.RejectImpostors = LohiSoftBot().Suffix, true
		r := signedRequest(test.signer, "https://a.test/")
		r.RemoteAddr = test.peer + ":1"
		w, seen := httptest.NewRecorder(), ""
		newVerifier(t, cfg, zone.Answer).Middleware(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
			verdict, _ := FromContext(r.Context())
			seen = fmt.Sprint(verdict.Status, " ", verdict.Proof)
		})).ServeHTTP(w, r)
		if got := fmt.Sprint(w.Code, " ", seen); got != test.want {
			t.Errorf("from %s, signed by %s: got %q, want %q", test.peer, test.signer.key.id, got, test.want)
		}
	}
}

func TestWhoClaimsToBeASigningBot(t *testing.T) {
	server := newKeyServer(t, testKey)
	v := must(New(server.config()))
	r := signedRequest(must(NewSigner(testKey, "https://other.test")), "https://a.test/")
	r.Header.Set("User-Agent", "OtherBot")
	if got := judge(v, r); got != (Verdict{}) {
		t.Errorf("another bot got the verdict %v", got)
	}
	server.wantFetches(0)

	r = signedRequest(testSigner, "https://a.test/")
	r.Header.Set("User-Agent", "Mozilla/5.0")
	wantVerdict(t, judge(v, r), Genuine, "signed")
	wantVerdict(t, v.Verify(t.Context(), netip.IPv6Loopback()), Unknown, "no Suffix")
}

func TestABotWithoutADirectoryIsJudgedByItsAddressAlone(t *testing.T) {
	server := newKeyServer(t, testKey)
	cfg := server.config()
	cfg.Bot.SignatureAgent, cfg.Bot.Suffix = "", ".bot.test"
	wantVerdict(t, judge(newVerifier(t, cfg, publishedZone().Answer), signedRequest(testSigner, "https://a.test/")), Impostor, "no reverse DNS name")
	server.wantFetches(0)
}

// FuzzMiddleware checks that no header makes the verifier fetch another URL,
// accept a request without the bot's key, or give a reason unfit to log.
func FuzzMiddleware(f *testing.F) {
	for _, signer := range []*Signer{testSigner, testSigner.WithDictionary()} {
		h := signedRequest(signer, "https://a.test/").Header
		f.Add("a.test", h.Get("Signature-Agent"), h.Get("Signature-Input"), h.Get("Signature"))
	}
	f.Fuzz(func(t *testing.T, host, agent, input, signature string) {
		r := httptest.NewRequest(http.MethodGet, "/", nil)
		r.Host, r.Header = host, http.Header{"Signature-Agent": {agent}, "Signature-Input": {input}, "Signature": {signature}}
		got := judge(must(New(newKeyServer(t, otherKey).config())), r)
		if got.Status == Genuine || strings.ContainsFunc(got.Reason, func(r rune) bool { return r < ' ' || r > '~' }) {
			t.Errorf("got %q", got)
		}
	})
}

func BenchmarkCheckSignature(b *testing.B) {
	v := must(New(newKeyServer(b, testKey).config()))
	r := signedRequest(testSigner, "https://a.test/")
	for b.Loop() {
		if verdict, _ := v.VerifyRequest(r); verdict.Status != Genuine {
			b.Fatal(verdict)
		}
	}
}
