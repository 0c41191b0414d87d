package keyfile

import (
	"crypto"
	"crypto/ecdh"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func armor(kind string, der []byte) string {
	return string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}))
}

var (
	key        = ed25519.NewKeyFromSeed([]byte("thirty-two bytes for a test key."))
	keyDER     = must(x509.MarshalPKCS8PrivateKey(key))
	keyPEM     = armor("PRIVATE KEY", keyDER)
	keyBase64  = strings.Split(keyPEM, "\n")[1]
	publicPEM  = armor("PUBLIC KEY", must(x509.MarshalPKIXPublicKey(key.Public())))
	keySecrets = []string{keyBase64[24:40], "for a test"}
)

func readText(t *testing.T, text string) (crypto.Signer, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "key.pem")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return Read(path)
}

func wantRefusal(t *testing.T, name string, err error, advice string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), advice) {
		t.Fatalf("%s: the error is %v, want one that says %q", name, err, advice)
	}
	for _, secret := range keySecrets {
		if strings.Contains(err.Error(), secret) {
			t.Errorf("%s: the error quotes the key: %v", name, err)
		}
	}
}

func TestReadsAKeyAsPeopleSaveIt(t *testing.T) {
	for name, text := range map[string]string{
		"clean":               keyPEM,
		"no final newline":    strings.TrimSpace(keyPEM),
		"BOM and CRLF":        "\uFEFF" + strings.ReplaceAll(keyPEM, "\n", "\r\n"),
		"UTF-16":              "\xff\xfe" + strings.Join(strings.Split(keyPEM, ""), "\x00") + "\x00",
		"indented and spaced": "\n  " + strings.ReplaceAll(keyPEM, "\n", " \n\n  "),
		"with a comment":      "Made for the crawler\n" + keyPEM,
		"with its public key": publicPEM + keyPEM,
	} {
		if got, err := readText(t, text); err != nil || !key.Equal(got) {
			t.Errorf("%s: got another key, or the error %v", name, err)
		}
	}
}

func TestRefusesOtherFilesWithAdvice(t *testing.T) {
	p256 := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	x25519 := must(ecdh.X25519().GenerateKey(rand.Reader))
	for name, test := range map[string]struct{ text, advice string }{
		"empty":     {"", "no private key in PEM form; make one with: openssl genpkey"},
		"DER":       {string(keyDER), "no private key in PEM form"},
		"no armor":  {keyBase64, "no private key in PEM form"},
		"public":    {publicPEM, "only a public key"},
		"encrypted": {armor("ENCRYPTED PRIVATE KEY", keyDER), "openssl pkey -in"},
		"SSH":       {armor("OPENSSH PRIVATE KEY", keyDER), "SSH key"},
		"ECDSA":     {armor("PRIVATE KEY", must(x509.MarshalPKCS8PrivateKey(p256))), "not an Ed25519 key; make one"},
		"SEC 1":     {armor("EC PRIVATE KEY", must(x509.MarshalECPrivateKey(p256))), "not an Ed25519 key; make one"},
		"X25519":    {armor("PRIVATE KEY", must(x509.MarshalPKCS8PrivateKey(x25519))), "not an Ed25519 key; make one"},
		"cut short": {armor("PRIVATE KEY", keyDER[:40]), "damaged"},
		"two keys":  {keyPEM + keyPEM, "several private keys"},
		"huge":      {keyPEM + strings.Repeat("\n", maxSize), "larger than 64 KiB"},
	} {
		_, err := readText(t, test.text)
		wantRefusal(t, name, err, test.advice)
		if _, out, ok := strings.Cut(fmt.Sprint(err), " -out "); ok && out != "NEW-FILE" {
			t.Errorf("%s: the advice would overwrite %s", name, out)
		}
	}
}

func TestRefusesAKeyGivenAsItsFileName(t *testing.T) {
	for _, path := range []string{keyPEM, keyBase64} {
		_, err := Read(path)
		wantRefusal(t, "a key for a name", err, "not the key itself")
	}
	_, err := Read("missing.pem")
	wantRefusal(t, "missing", err, "missing.pem")
}

func TestKeysThatOpenSSLWrites(t *testing.T) {
	if _, err := exec.LookPath("openssl"); err != nil {
		t.Skip("needs openssl")
	}
	generate := func(args string) error {
		text, err := exec.Command("openssl", strings.Fields("genpkey -algorithm "+args)...).Output()
		if err != nil {
			t.Skipf("this openssl cannot make the key %q: %v", args, err)
		}
		_, err = readText(t, string(text))
		return err
	}
	if err := generate("ed25519"); err != nil {
		t.Error(err)
	}
	wantRefusal(t, "Ed448", generate("ed448"), "not an Ed25519 key")
	wantRefusal(t, "encrypted", generate("ed25519 -aes256 -pass pass:test"), "encrypted")
}
