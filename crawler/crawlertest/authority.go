package crawlertest

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"time"
)

// An authority signs the certificates of one Web.
type authority struct {
	key  ed25519.PrivateKey
	root *x509.Certificate
}

func newAuthority() *authority {
	_, key, err := ed25519.GenerateKey(nil)
	check(err)
	root := certificateFor("crawlertest")
	root.IsCA, root.BasicConstraintsValid, root.KeyUsage = true, true, x509.KeyUsageCertSign
	der, err := x509.CreateCertificate(rand.Reader, root, root, key.Public(), key)
	check(err)
	root, err = x509.ParseCertificate(der)
	check(err)
	return &authority{key, root}
}

func (a *authority) issue(host string) (*tls.Certificate, error) {
	leaf := certificateFor("")
	leaf.DNSNames = []string{host}
	der, err := x509.CreateCertificate(rand.Reader, leaf, a.root, a.key.Public(), a.key)
	return &tls.Certificate{Certificate: [][]byte{der}, PrivateKey: a.key}, err
}

// certificateFor returns a template whose dates are also valid on the clock of
// testing/synctest, which starts in 2000.
func certificateFor(name string) *x509.Certificate {
	return &x509.Certificate{Subject: pkix.Name{CommonName: name}, NotBefore: time.Unix(0, 0), NotAfter: time.Now().AddDate(200, 0, 0)}
}

// check panics as httptest does: a test cannot go on without its server.
func check(err error) {
	if err != nil {
		panic("crawlertest: " + err.Error())
	}
}
