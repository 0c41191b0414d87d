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
	"time"

	"github.com/dunglas/httpsfv"
)

// Sign returns the value of the Signature header for m. The input says what to
// cover, and is the value of the Signature-Input header:
//
//	sig1=("@authority" "date");created=1618884473;keyid="a"
func Sign(m Message, key crypto.Signer, input string) (signature string, err error) {
	inputs, err := httpsfv.UnmarshalDictionary([]string{input})
	if err != nil {
		return "", err
	}
	if len(inputs.Names()) != 1 {
		return "", errors.New("the input must describe one signature")
	}
	label := inputs.Names()[0]
	member, _ := inputs.Get(label)
	list, ok := member.(httpsfv.InnerList)
	if !ok {
		return "", errors.New("the input lists no components")
	}
	base, err := m.base(list)
	if err != nil {
		return "", err
	}
	value, err := key.Sign(rand.Reader, base, crypto.Hash(0)) // Ed25519 takes the message, not a digest
	if err != nil {
		return "", err
	}
	if len(value) != ed25519.SignatureSize {
		return "", fmt.Errorf("the key gave %d bytes, which is no Ed25519 signature", len(value))
	}
	return label + "=:" + base64.StdEncoding.EncodeToString(value) + ":", nil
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
	base, err := m.base(s.input)
	if err != nil {
		return err
	}
	if !ed25519.Verify(key, base, s.value) {
		return errors.New("it does not match the message")
	}
	return nil
}
