package verify

import (
	"bytes"
	"cmp"
	"crypto"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/lohisoft/lohibot/verify/internal/httpsig"
)

const (
	// bindingLife is how long the signatures on a directory are valid. It is
	// long because others may copy the directory into lists that they renew rarely.
	bindingLife = 7 * 24 * time.Hour

	// bindingReuse is how long those signatures are served before new ones are
	// made, so that a flood of requests does not reach the key store.
	bindingReuse = time.Hour

	// bindingRetry is how soon signing is tried again after the key store has failed.
	bindingRetry = time.Minute

	// directoryMaxAge is how long caches may keep a directory.
	directoryMaxAge = time.Hour
)

// DirectoryHandler returns a handler that publishes the public halves of a
// bot's Ed25519 keys. Serve it over HTTPS at [DirectoryPath] of the origin that
// was given to [NewSigner]. It answers GET and HEAD, and lets caches keep the
// answer for an hour.
//
// Each key signs the answer, to show that its holder published it on that
// origin. If origin is empty, the keys sign for whatever host a request names.
// The signatures are renewed hourly. While a key store fails to do that, the
// last ones are served, for nearly 7 days.
//
// To change keys, publish both, wait an hour, sign requests with the new one,
// and then drop the old one.
func DirectoryHandler(origin string, keys ...crypto.Signer) (http.Handler, error) {
	d := &directory{}
	var err error
	if origin != "" {
		d.host, err = parseAgent(origin)
		if err != nil {
			return nil, fmt.Errorf("verify: the signature agent: %w", err)
		}
	}
	if len(keys) == 0 || len(keys) > maxKeys {
		return nil, fmt.Errorf("verify: a directory needs 1 to %d keys, not %d", maxKeys, len(keys))
	}
	var file directoryFile
	for i, private := range keys {
		key, err := newSigningKey(private)
		if err != nil {
			return nil, fmt.Errorf("verify: key %d: %w", i+1, err)
		}
		if slices.ContainsFunc(d.keys, func(k signingKey) bool { return k.id == key.id }) {
			return nil, fmt.Errorf("verify: key %d is the same as an earlier one", i+1)
		}
		d.keys = append(d.keys, key)
		file.Keys = append(file.Keys, jwk{Type: "OKP", Curve: "Ed25519", ID: key.id, X: base64.RawURLEncoding.EncodeToString(key.public), Use: "sig"})
	}
	d.body, err = json.Marshal(file)
	if err != nil {
		return nil, fmt.Errorf("verify: %w", err)
	}
	sum := sha256.Sum256(d.body)
	d.digest = "sha-256=:" + base64.StdEncoding.EncodeToString(sum[:]) + ":"
	return readOnly(d), nil
}

// A directory serves a bot's public keys.
type directory struct {
	host   string // empty for the host of each request
	keys   []signingKey
	body   []byte
	digest string // of body, as Content-Digest has it

	mu      sync.Mutex
	latest  binding
	renewAt time.Time
}

// A binding is the signatures that tie a directory to a host.
type binding struct {
	host               string
	expires            time.Time
	inputs, signatures string
}

func (d *directory) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	b, err := d.bindingFor(cmp.Or(d.host, requestAuthority(r)))
	if err != nil { // a key store's message is not for the public
		http.Error(w, "The directory could not be signed.", http.StatusServiceUnavailable)
		return
	}
	h := w.Header()
	h.Set("Content-Type", directoryType)
	h.Set("Cache-Control", fmt.Sprintf("public, max-age=%.0f, no-transform", directoryMaxAge.Seconds())) // compression would falsify the digest
	h.Set("Content-Digest", d.digest)
	h.Set("Signature-Input", b.inputs)
	h.Set("Signature", b.signatures)

	// The digest is of the whole body, so answer no request with a part of it.
	whole := &http.Request{Method: r.Method}
	http.ServeContent(w, whole, "", time.Time{}, bytes.NewReader(d.body))
}

// bindingFor returns the signatures to serve on host, and renews them when that is due.
func (d *directory) bindingFor(host string) (binding, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	usable := host == d.latest.host && time.Until(d.latest.expires) > directoryMaxAge
	if usable && time.Now().Before(d.renewAt) {
		return d.latest, nil
	}
	renewed, err := d.sign(host)
	switch {
	case err == nil:
		d.latest, d.renewAt = renewed, time.Now().Add(bindingReuse)
	case usable:
		d.renewAt = time.Now().Add(bindingRetry)
	default:
		return binding{}, err
	}
	return d.latest, nil
}

func (d *directory) sign(host string) (binding, error) {
	now := time.Now()
	expires := now.Add(bindingLife)
	covered := []httpsig.Component{{ID: `"@authority";req`, Value: host}, {ID: `"content-digest"`, Value: d.digest}}
	var inputs, signatures []string
	for i, key := range d.keys {
		params := fmt.Sprintf(`;created=%d;keyid="%s";alg="ed25519";expires=%d;tag="%s"`, now.Add(-backdating).Unix(), key.id, expires.Unix(), directoryTag)
		input, signature, err := key.sign(fmt.Sprint("binding", i), params, covered...)
		if err != nil {
			return binding{}, err
		}
		inputs, signatures = append(inputs, input), append(signatures, signature)
	}
	return binding{host, expires, strings.Join(inputs, ", "), strings.Join(signatures, ", ")}, nil
}
