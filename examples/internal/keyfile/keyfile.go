// Package keyfile reads the private key that a crawler signs its requests with.
package keyfile

import (
	"bytes"
	"crypto"
	"crypto/ed25519"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	maxSize = 64 << 10

	// Advice names no real file, because openssl overwrites without asking, and
	// the refused file may be a server's TLS key.
	howToMake = "make one with: openssl genpkey -algorithm ed25519 -out NEW-FILE"

	// base64Prefix is how every Ed25519 key in PKCS #8 starts.
	base64Prefix = "MC4CAQAwBQYDK2Vw"
)

// Read returns the Ed25519 key in a PKCS #8 PEM file, as
// "openssl genpkey -algorithm ed25519" writes it. For any other file the error
// says what to do. No error holds a part of the key.
func Read(path string) (crypto.Signer, error) {
	if strings.Contains(path, "-----BEGIN") || strings.Contains(path, base64Prefix) {
		return nil, errors.New("want the name of the key's file, not the key itself")
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(f, unicode.BOMOverride(transform.Nop)), maxSize+1))
	if err != nil {
		return nil, err
	}
	key, err := parse(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return key, nil
}

func parse(text []byte) (crypto.Signer, error) {
	if len(text) > maxSize {
		return nil, errors.New("larger than 64 KiB, so not a key; " + howToMake)
	}
	// Pasting indents lines, and package pem would pass over them.
	var trimmed []byte
	for line := range bytes.Lines(text) {
		trimmed = fmt.Appendf(trimmed, "%s\n", bytes.TrimSpace(line))
	}

	var keys []*pem.Block
	hasPublic := false
	for block, rest := pem.Decode(trimmed); block != nil; block, rest = pem.Decode(rest) {
		if strings.HasSuffix(block.Type, "PRIVATE KEY") {
			keys = append(keys, block)
		}
		hasPublic = hasPublic || strings.HasSuffix(block.Type, "PUBLIC KEY") || block.Type == "CERTIFICATE"
	}
	switch {
	case len(keys) == 1:
		return parseBlock(keys[0])
	case len(keys) > 1:
		return nil, errors.New("holds several private keys; keep each in a file of its own")
	case hasPublic:
		return nil, errors.New(`holds only a public key; signing needs the file with "BEGIN PRIVATE KEY"`)
	}
	return nil, errors.New("holds no private key in PEM form; " + howToMake)
}

func parseBlock(block *pem.Block) (crypto.Signer, error) {
	switch {
	case block.Type == "ENCRYPTED PRIVATE KEY" || block.Headers["DEK-Info"] != "":
		return nil, errors.New("the key is encrypted; write a plain copy with: openssl pkey -in FILE -out NEW-FILE")
	case block.Type == "OPENSSH PRIVATE KEY":
		return nil, errors.New("this is an SSH key, and signing needs a key of its own; " + howToMake)
	}
	// The parser's error is dropped, because it can quote bytes of the key.
	parsed, err := x509.ParsePKCS8PrivateKey(block.Bytes)
	if err != nil && block.Type == "PRIVATE KEY" {
		return nil, errors.New("the key is damaged, or not an Ed25519 key; " + howToMake)
	}
	key, ok := parsed.(ed25519.PrivateKey)
	if !ok {
		return nil, errors.New("not an Ed25519 key; " + howToMake)
	}
	return key, nil
}
