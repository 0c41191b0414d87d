package verify

import (
	"crypto"
	"crypto/ed25519"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/lohisoft/lohibot/verify/internal/httpsig"
)

// DirectoryPath is where, on its origin, a bot publishes the keys that it signs with.
const DirectoryPath = "/.well-known/http-message-signatures-directory"

// Names that draft-ietf-webbotauth-httpsig-protocol-01 fixes.
const (
	directoryType = "application/http-message-signatures-directory+json"
	directoryTag  = "http-message-signatures-directory"
	requestTag    = "web-bot-auth"
)

// parseAgent returns the authority of a key directory, given its origin or its URL.
func parseAgent(agent string) (string, error) {
	u, err := url.Parse(agent)
	if err == nil && u.Scheme == "https" && u.Hostname() != "" && u.User == nil && u.RawQuery == "" && u.Fragment == "" &&
		(u.Path == "" || u.Path == "/" || u.Path == DirectoryPath) {
		return authority(u.Scheme, u.Host)
	}
	// The value is not quoted: it may be a key that was passed in the wrong place.
	return "", errors.New(`want an https origin with no path, such as "https://bot.example.com"`)
}

// authority returns a host and port as signatures cover them: in ASCII and
// lower case, and without the scheme's default port.
func authority(scheme, hostPort string) (string, error) {
	ascii, err := httpguts.PunycodeHostPort(hostPort)
	if err != nil || ascii == "" || !httpguts.ValidHostHeader(ascii) {
		return "", fmt.Errorf("%+.64q is not a valid host", hostPort)
	}
	defaultPort := ":443"
	if scheme == "http" {
		defaultPort = ":80"
	}
	return strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(ascii), defaultPort), ":"), nil
}

// A signingKey is an Ed25519 key to sign with.
type signingKey struct {
	public ed25519.PublicKey
	id     string

	// sign holds the private key in a closure, so that printing cannot show it.
	sign func(label, params string, components ...httpsig.Component) (input, signature string, err error)
}

func newSigningKey(key crypto.Signer) (signingKey, error) {
	if private, ok := key.(ed25519.PrivateKey); key == nil || ok && len(private) != ed25519.PrivateKeySize {
		return signingKey{}, errors.New("the key is missing or cut short")
	}
	public, ok := key.Public().(ed25519.PublicKey)
	if !ok || len(public) != ed25519.PublicKeySize {
		return signingKey{}, fmt.Errorf("the key is a %T, not an Ed25519 key; make one with: openssl genpkey -algorithm ed25519", key)
	}
	sign := func(label, params string, components ...httpsig.Component) (string, string, error) {
		return httpsig.Sign(key, label, params, components...)
	}
	return signingKey{public, thumbprint(public), sign}, nil
}

// thumbprint returns a key's id: its JWK thumbprint (RFC 7638 and RFC 8037).
func thumbprint(key ed25519.PublicKey) string {
	sum := sha256.Sum256([]byte(`{"crv":"Ed25519","kty":"OKP","x":"` + base64.RawURLEncoding.EncodeToString(key) + `"}`))
	return base64.RawURLEncoding.EncodeToString(sum[:])
}
