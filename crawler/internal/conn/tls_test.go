package conn

import (
	"bufio"
	"crypto/rand"
	"crypto/rsa"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/lohisoft/lohibot/internal/weburl"
)

var keys = sync.OnceValue(func() (k [3]*rsa.PrivateKey) {
	for i := range k {
		k[i], _ = rsa.GenerateKey(rand.Reader, 2048)
	}
	return k
})

// An authority is a root, and an intermediate that signs for servers.
type authority struct{ root, intermediate *x509.Certificate }

func sign(c, parent *x509.Certificate, level int) *x509.Certificate {
	c.NotBefore = time.Now().Add(-2 * time.Hour)
	der, err := x509.CreateCertificate(rand.Reader, c, parent, keys()[level].Public(), keys()[max(level-1, 0)])
	if err == nil {
		c, err = x509.ParseCertificate(der)
	}
	if err != nil {
		panic(err)
	}
	return c
}

func newAuthority(name string) (a authority) {
	ca := func(name string) *x509.Certificate {
		return &x509.Certificate{
			Subject: pkix.Name{CommonName: name}, NotAfter: time.Now().Add(time.Hour), IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign,
		}
	}
	root := ca(name)
	a.root = sign(root, root, 0)
	a.intermediate = sign(ca(name+" intermediate"), a.root, 1)
	return a
}

func (a authority) issue(host string, lifetime time.Duration) *x509.Certificate {
	return sign(&x509.Certificate{DNSNames: []string{host}, NotAfter: time.Now().Add(lifetime)}, a.intermediate, 2)
}

func (a authority) client() *Client {
	roots := x509.NewCertPool()
	roots.AddCert(a.root)
	client, _ := NewClient(Options{RootCAs: roots})
	return client
}

func getTLS(t *testing.T, client *Client, server string) error {
	const u = weburl.URL("https://a.test/")
	session := client.NewSession()
	defer session.Close()
	if err := session.Connect(t.Context(), u, netip.MustParseAddrPort(server), time.Minute); err != nil {
		return err
	}
	reply, err := session.Send(t.Context(), u, &http.Request{URL: u.Std()}, time.Minute, all)
	reply.Release()
	return err
}

func TestTLS(t *testing.T) {
	trusted, stranger := newAuthority("trusted"), newAuthority("stranger")
	good, client := trusted.issue("a.test", time.Hour), trusted.client()
	type chain = []*x509.Certificate
	for _, c := range []struct { // in order: the client learns
		name  string
		chain chain
		suite uint16
		want  string
	}{
		{"no intermediate", chain{good}, 0, "unknown authority"},
		{"an intermediate in a chain that fails", chain{trusted.issue("b.test", time.Hour), trusted.intermediate}, 0, "not a.test"},
		{"nothing was learned from that", chain{good}, 0, "unknown authority"},
		{"a whole chain", chain{good, trusted.intermediate}, 0, "<nil>"},
		{"no intermediate, now that it is known", chain{good}, 0, "<nil>"},
		{"still expired", chain{trusted.issue("a.test", -time.Hour)}, 0, "expired"},
		{"still for another name", chain{trusted.issue("b.test", time.Hour)}, 0, "not a.test"},
		{"a stranger's chain", chain{stranger.issue("a.test", time.Hour), stranger.intermediate, stranger.root}, 0, "unknown authority"},
		{"only RSA key exchange", chain{good}, tls.TLS_RSA_WITH_AES_256_CBC_SHA, "<nil>"},
		{"only 3DES", chain{good}, tls.TLS_RSA_WITH_3DES_EDE_CBC_SHA, "handshake failure"},
	} {
		cert := tls.Certificate{PrivateKey: keys()[2]}
		for _, link := range c.chain {
			cert.Certificate = append(cert.Certificate, link.Raw)
		}
		server := httptest.NewUnstartedServer(http.NotFoundHandler())
		server.Config.ErrorLog, server.TLS = log.New(io.Discard, "", 0), &tls.Config{Certificates: []tls.Certificate{cert}}
		if c.suite != 0 {
			server.TLS.MaxVersion, server.TLS.CipherSuites = tls.VersionTLS12, []uint16{c.suite}
		}
		server.StartTLS()
		if err := getTLS(t, client, server.Listener.Addr().String()); !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%s: got %v, want %s", c.name, err, c.want)
		}
		server.Close()
	}
}

// Go's servers never renegotiate. OpenSSL's does when "r" is typed at it.
func TestServerThatRenegotiatesOnce(t *testing.T) {
	if _, err := exec.LookPath("openssl"); err != nil {
		t.Skip(err)
	}
	ca, file := newAuthority("trusted"), filepath.Join(t.TempDir(), "server.pem")
	var pems []byte
	for _, block := range []*pem.Block{
		{Type: "CERTIFICATE", Bytes: ca.issue("a.test", time.Hour).Raw}, {Type: "CERTIFICATE", Bytes: ca.intermediate.Raw},
		{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(keys()[2])},
	} {
		pems = append(pems, pem.EncodeToMemory(block)...)
	}
	if err := os.WriteFile(file, pems, 0o600); err != nil {
		t.Fatal(err)
	}
	server := exec.CommandContext(t.Context(), "openssl", "s_server", "-accept", "127.0.0.1:0", "-tls1_2", "-msg", "-cert", file, "-cert_chain", file)
	typed, _ := server.StdinPipe()
	shown, _ := server.StdoutPipe()
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Wait() }) // killed when the test ends
	lines := bufio.NewScanner(shown)
	await := func(parts ...string) string {
		for lines.Scan() {
			if line := lines.Text(); strings.Contains(line, parts[0]) && strings.Contains(line, parts[len(parts)-1]) {
				return line
			}
		}
		return ""
	}
	address, listening := strings.CutPrefix(await("ACCEPT"), "ACCEPT ")
	if !listening {
		t.Skip("this openssl does not say where it listens")
	}
	result := make(chan error)
	go func() { result <- getTLS(t, ca.client(), address) }()
	go func() {
		await("GET /")
		fmt.Fprint(typed, "r\n")
		await(">>>", "Finished")
		fmt.Fprint(typed, ok)
	}()
	if err := <-result; err != nil {
		t.Error(err)
	}
}
