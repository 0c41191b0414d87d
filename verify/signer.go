package verify

import (
	"cmp"
	"crypto"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/lohisoft/lohibot/verify/internal/httpsig"
)

const (
	// signatureLife is how long a request's signature is valid, and so how long
	// someone who has seen it can use it on the same site.
	signatureLife = time.Minute

	// backdating is how far in the past a new signature is dated. Some verifiers refuse
	// one that is even a second ahead of their clock.
	backdating = 5 * time.Second

	// nonceSize is the size, in bytes, that Cloudflare's library asks for.
	nonceSize = 64
)

// A Signer signs requests as Web Bot Auth describes, so that a site can tell
// who sent them, whatever their address. Make one with [NewSigner]. It is safe
// for concurrent use if its key is, as an ed25519.PrivateKey is.
type Signer struct {
	key        signingKey
	origin     string
	dictionary bool
}

// NewSigner returns a Signer for an Ed25519 key, which may live in a key store.
// The origin, such as "https://bot.example.com", is where sites find the public
// key: [DirectoryHandler] must serve it there, at [DirectoryPath].
func NewSigner(key crypto.Signer, origin string) (*Signer, error) {
	signing, err := newSigningKey(key)
	if err != nil {
		return nil, fmt.Errorf("verify: %w", err)
	}
	host, err := parseAgent(origin)
	if err != nil {
		return nil, fmt.Errorf("verify: the signature agent: %w", err)
	}
	return &Signer{key: signing, origin: "https://" + host}, nil
}

// WithDictionary returns a copy of s that sends the Signature-Agent header as
// the IETF's draft has it, a dictionary that holds the directory's URL:
//
//	Signature-Agent: sig1="https://bot.example.com/.well-known/http-message-signatures-directory"
//
// The default is the older form, which is the one that Cloudflare documents:
//
//	Signature-Agent: "https://bot.example.com"
func (s *Signer) WithDictionary() *Signer {
	c := *s
	c.dictionary = true
	return &c
}

// Sign sets the headers Signature-Agent, Signature-Input and Signature of req,
// in place of any that it has. After an error, req is as it was.
//
// The signature covers the host (req.Host, or else that of req.URL) and is valid
// for a minute. So sign just before sending, and sign each redirect anew. Its
// keyid is the key's JWK thumbprint, and it is dated 5 seconds back, as some
// verifiers allow no clock skew.
func (s *Signer) Sign(req *http.Request) error {
	if s == nil || s.key.sign == nil {
		return errors.New("verify: the Signer was not made by NewSigner")
	}
	if req.URL == nil {
		return errors.New("verify: signing: the request has no URL")
	}
	host, err := authority(req.URL.Scheme, cmp.Or(req.Host, req.URL.Host))
	if err != nil {
		return fmt.Errorf("verify: signing: %w", err)
	}
	agent := httpsig.Component{ID: `"signature-agent"`, Value: `"` + s.origin + `"`}
	agentHeader := agent.Value
	if s.dictionary {
		agent = httpsig.Component{ID: `"signature-agent";key="sig1"`, Value: `"` + s.origin + DirectoryPath + `"`}
		agentHeader = "sig1=" + agent.Value
	}
	now := time.Now()
	params := fmt.Sprintf(`;created=%d;keyid="%s";alg="ed25519";expires=%d;nonce="%s";tag="%s"`,
		now.Add(-backdating).Unix(), s.key.id, now.Add(signatureLife).Unix(), newNonce(), requestTag)
	input, signature, err := s.key.sign("sig1", params, httpsig.Component{ID: `"@authority"`, Value: host}, agent)
	if err != nil {
		return fmt.Errorf("verify: signing: %w", err)
	}

	if req.Header == nil {
		req.Header = http.Header{}
	}
	req.Header.Set("Signature-Agent", agentHeader)
	req.Header.Set("Signature-Input", input)
	req.Header.Set("Signature", signature)
	return nil
}

func newNonce() string {
	var nonce [nonceSize]byte
	rand.Read(nonce[:])
	return base64.StdEncoding.EncodeToString(nonce[:])
}

// Transport returns a RoundTripper that signs each request, and so each hop of
// a redirect, and hands it to base. A nil base means [http.DefaultTransport].
//
// A signature can expire while its request waits. So if other RoundTrippers
// make requests wait, as a rate limiter does, let them wrap this one.
func (s *Signer) Transport(base http.RoundTripper) http.RoundTripper {
	if base == nil {
		base = http.DefaultTransport
	}
	return &signingTransport{s, base}
}

type signingTransport struct {
	signer *Signer
	base   http.RoundTripper
}

func (t *signingTransport) RoundTrip(req *http.Request) (*http.Response, error) {
	signed := req.Clone(req.Context()) // a RoundTripper must not change the caller's request
	if err := t.signer.Sign(signed); err != nil {
		if req.Body != nil {
			req.Body.Close()
		}
		return nil, err
	}
	return t.base.RoundTrip(signed)
}

// CloseIdleConnections lets [http.Client.CloseIdleConnections] reach the base.
func (t *signingTransport) CloseIdleConnections() {
	(&http.Client{Transport: t.base}).CloseIdleConnections()
}
