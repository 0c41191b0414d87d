// Package httpsig makes and checks HTTP message signatures (RFC 9421) with
// Ed25519 keys. Which keys, times and components to accept is up to the caller.
package httpsig

import (
	"crypto"
	"crypto/ed25519"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/dunglas/httpsfv"
)

// A Component is one thing to sign.
type Component struct {
	ID    string // as it stands in Signature-Input, such as `"@authority";req`
	Value string
}

// Sign returns the values of the Signature-Input and Signature headers. The
// params, such as `;created=1618884473;keyid="a"`, and the components must be in
// their canonical form. Sign does not check that, because parsing them would make it
// 50% slower.
func Sign(key crypto.Signer, label, params string, components ...Component) (input, signature string, err error) {
	ids := make([]string, len(components))
	for i, c := range components {
		ids[i] = c.ID
	}
	input = "(" + strings.Join(ids, " ") + ")" + params
	text, err := base(components, input)
	if err != nil {
		return "", "", err
	}
	value, err := key.Sign(rand.Reader, text, crypto.Hash(0)) // Ed25519 takes the message, not a digest
	if err != nil {
		return "", "", err
	}
	if len(value) != ed25519.SignatureSize {
		return "", "", fmt.Errorf("the key gave %d bytes, which is no Ed25519 signature", len(value))
	}
	return label + "=" + input, label + "=:" + base64.StdEncoding.EncodeToString(value) + ":", nil
}

// A Signature is one signature of a message, not yet checked. A parameter that
// is missing, or of the wrong type, is the zero value.
type Signature struct {
	Created, Expires time.Time
	KeyID, Tag       string

	input httpsfv.InnerList
	value []byte
}

// Parse returns the signatures in a header, in the order of Signature-Input.
func Parse(h http.Header) ([]Signature, error) {
	inputs, err := dictionary(h, "Signature-Input")
	if err != nil {
		return nil, err
	}
	values, err := dictionary(h, "Signature")
	if err != nil {
		return nil, err
	}
	var signatures []Signature
	for _, label := range inputs.Names() {
		member, _ := inputs.Get(label)
		input, ok := member.(httpsfv.InnerList)
		if !ok {
			continue
		}
		member, _ = values.Get(label)
		item, _ := member.(httpsfv.Item)
		value, _ := item.Value.([]byte) // without one, Verify fails
		signatures = append(signatures, Signature{
			Created: timeParam(input.Params, "created"),
			Expires: timeParam(input.Params, "expires"),
			KeyID:   param[string](input.Params, "keyid"),
			Tag:     param[string](input.Params, "tag"),
			input:   input,
			value:   value,
		})
	}
	return signatures, nil
}

// Covers reports whether s covers a component, such as "@authority".
func (s Signature) Covers(name string) bool {
	return slices.ContainsFunc(s.input.Items, func(c httpsfv.Item) bool { return c.Value == name })
}

// Covered returns those of a header's [Strings] that s covers. The header's
// name must be in lower case.
func (s Signature) Covered(name string, all []String) (covered []String) {
	for _, str := range all {
		if slices.ContainsFunc(s.input.Items, func(c httpsfv.Item) bool {
			key := param[string](c.Params, "key")
			return c.Value == name && (key == "" || key == str.Key)
		}) {
			covered = append(covered, str)
		}
	}
	return covered
}

// Verify returns nil if key made s, over the components as they are in m.
func (s Signature) Verify(m Message, key ed25519.PublicKey) error {
	if alg, ok := s.input.Params.Get("alg"); ok && alg != "ed25519" {
		return errors.New("its algorithm is not ed25519")
	}
	text, err := s.Base(m)
	if err != nil {
		return err
	}
	if !ed25519.Verify(key, text, s.value) {
		return errors.New("it does not match the message")
	}
	return nil
}
