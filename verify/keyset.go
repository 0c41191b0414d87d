package verify

import (
	"context"
	"crypto/ed25519"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"
)

const (
	maxKeys          = 32
	maxDirectorySize = 64 << 10

	defaultKeyTTL = time.Hour
	maxKeyTTL     = 24 * time.Hour
)

// directoryFile is a key directory as it is written: a JWK set (RFC 7517).
type directoryFile struct {
	Keys []jwk `json:"keys"`
}

type jwk struct {
	Type      string  `json:"kty"`
	Curve     string  `json:"crv"`
	ID        string  `json:"kid"`
	X         string  `json:"x"`
	Use       string  `json:"use"`
	NotBefore float64 `json:"nbf,omitempty"` // in seconds since 1970, as is Expires
	Expires   float64 `json:"exp,omitempty"`
}

// A keySet is the Ed25519 keys of a directory, by thumbprint.
type keySet map[string]publishedKey

type publishedKey struct {
	public             ed25519.PublicKey
	notBefore, expires float64 // zero for no limit
}

func (k publishedKey) validAt(t time.Time) bool {
	now := float64(t.Unix())
	return k.notBefore <= now && (k.expires == 0 || now < k.expires)
}

// parseKeySet passes over keys of other kinds and malformed ones. A directory
// with no keys is valid: that is how a bot withdraws its last key.
func parseKeySet(data []byte) (keySet, error) {
	var file struct {
		Keys []json.RawMessage `json:"keys"`
	}
	switch err := json.Unmarshal(data, &file); {
	case len(data) > maxDirectorySize:
		return nil, errors.New("larger than the limit of 64 KiB")
	case err != nil || file.Keys == nil:
		return nil, errors.New(`not a key set such as {"keys":[…]}`)
	case len(file.Keys) > maxKeys:
		return nil, fmt.Errorf("more than the limit of %d keys", maxKeys)
	}
	keys := keySet{}
	for _, entry := range file.Keys {
		var key jwk
		if json.Unmarshal(entry, &key) != nil || key.Type != "OKP" || key.Curve != "Ed25519" || key.Use != "" && key.Use != "sig" {
			continue
		}
		public, err := base64.RawURLEncoding.DecodeString(key.X)
		if err == nil && len(public) == ed25519.PublicKeySize {
			keys[thumbprint(public)] = publishedKey{public, key.NotBefore, key.Expires}
		}
	}
	return keys, nil
}

// fetchKeySet returns the keys at url, and the header that came with them.
func fetchKeySet(ctx context.Context, client *http.Client, url string) (keySet, http.Header, error) {
	data, header, err := download(ctx, client, url, directoryType, maxDirectorySize)
	if err != nil {
		return nil, nil, err
	}
	keys, err := parseKeySet(data)
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", url, err)
	}
	return keys, header, nil
}

// keyTTL returns how long the keys that came with a header may be kept.
func keyTTL(h http.Header) time.Duration {
	ttl := defaultKeyTTL
	for directive := range strings.SplitSeq(strings.ToLower(strings.Join(h.Values("Cache-Control"), ",")), ",") {
		switch name, value, _ := strings.Cut(strings.TrimSpace(directive), "="); name {
		case "no-store", "no-cache":
			return 0
		case "max-age":
			ttl = seconds(value)
		}
	}
	return min(max(ttl-seconds(h.Get("Age")), 0), maxKeyTTL)
}

func seconds(s string) time.Duration {
	n, _ := strconv.ParseUint(s, 10, 32) // zero if malformed, and the largest value if too large
	return time.Duration(n) * time.Second
}
