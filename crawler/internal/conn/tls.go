package conn

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"sync"

	"github.com/lohisoft/lohibot/internal/lru"
)

const (
	maxIntermediates = 2000 // about as many as the public web uses
	maxChainLength   = 5
)

// cipherSuites are Go's, and those with RSA key exchange that browsers still
// accept. Some old servers have no others.
var cipherSuites = func() (ids []uint16) {
	for _, suite := range tls.CipherSuites() {
		ids = append(ids, suite.ID)
	}
	return append(ids, tls.TLS_RSA_WITH_AES_128_GCM_SHA256, tls.TLS_RSA_WITH_AES_256_GCM_SHA384,
		tls.TLS_RSA_WITH_AES_128_CBC_SHA, tls.TLS_RSA_WITH_AES_256_CBC_SHA)
}()

func (c *Client) tlsConfig(host string) *tls.Config {
	return &tls.Config{
		ServerName:    host,
		CipherSuites:  cipherSuites,
		Renegotiation: tls.RenegotiateOnceAsClient,

		// This only replaces crypto/tls's call of x509.Verify with our own,
		// because it has no other way to offer more intermediates.
		InsecureSkipVerify: true,
		VerifyConnection: func(state tls.ConnectionState) error {
			return c.chains.verify(host, state.PeerCertificates)
		},
	}
}

// A chainVerifier verifies certificates as crypto/tls does. Like a browser, it
// remembers the intermediates of verified chains, for servers that leave theirs
// out. They are never trusted by themselves: each chain must still end at a root.
type chainVerifier struct {
	roots *x509.CertPool

	mu   sync.Mutex
	seen *lru.Cache[issuer, *x509.Certificate]
}

type issuer struct{ name, keyID string }

func newChainVerifier(roots *x509.CertPool) *chainVerifier {
	return &chainVerifier{roots: roots, seen: lru.New[issuer, *x509.Certificate](maxIntermediates)}
}

func (v *chainVerifier) verify(host string, sent []*x509.Certificate) error {
	if len(sent) == 0 {
		return errors.New("tls: the server sent no certificate")
	}
	opts := x509.VerifyOptions{DNSName: host, Roots: v.roots, Intermediates: x509.NewCertPool()}
	for _, cert := range sent[1:] {
		opts.Intermediates.AddCert(cert)
	}
	chains, err := sent[0].Verify(opts)
	if err != nil {
		for _, cert := range v.knownIssuers(sent) {
			opts.Intermediates.AddCert(cert)
		}
		chains, err = sent[0].Verify(opts)
	}
	if err != nil {
		return &tls.CertificateVerificationError{UnverifiedCertificates: sent, Err: err}
	}
	v.remember(chains[0])
	return nil
}

func (v *chainVerifier) remember(chain []*x509.Certificate) {
	v.mu.Lock()
	defer v.mu.Unlock()
	for i := 1; i < len(chain)-1; i++ { // neither the server's own nor the root
		v.seen.Put(issuer{string(chain[i].RawSubject), string(chain[i].SubjectKeyId)}, chain[i])
	}
}

// knownIssuers returns the remembered certificates above each of certs.
func (v *chainVerifier) knownIssuers(certs []*x509.Certificate) (issuers []*x509.Certificate) {
	v.mu.Lock()
	defer v.mu.Unlock()
	for _, cert := range certs {
		for range maxChainLength {
			parent, known := v.seen.Get(issuer{string(cert.RawIssuer), string(cert.AuthorityKeyId)})
			if !known {
				break
			}
			cert, issuers = parent, append(issuers, parent)
		}
	}
	return issuers
}
