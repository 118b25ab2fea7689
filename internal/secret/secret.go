// Package secret encrypts the credentials that errand has to keep, and hashes
// those that it only has to recognise.
package secret

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
)

// Mask stands for a credential wherever one is shown.
const Mask = "**********"

// MinKeyLength is the shortest secret key that is accepted.
const MinKeyLength = 16

// ErrWrongKey means that a sealed value was changed, or sealed under another key or label.
var ErrWrongKey = errors.New("a stored credential cannot be decrypted with this secret key")

// Box seals values with AES-256-GCM.
type Box struct{ aead cipher.AEAD }

// NewBox derives the encryption key from the operator's secret key.
func NewBox(secretKey string) (*Box, error) {
	if len(secretKey) < MinKeyLength {
		return nil, fmt.Errorf("the secret key must have at least %d characters", MinKeyLength)
	}
	key, err := hkdf.Key(sha256.New, []byte(secretKey), nil, "errand stored credentials", 32)
	if err != nil {
		return nil, err
	}
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, err
	}
	aead, err := cipher.NewGCMWithRandomNonce(block)
	return &Box{aead}, err
}

// Seal encrypts a value as text. The label says where the value belongs (a row's
// id, say), so that it cannot be opened anywhere else.
func (b *Box) Seal(value []byte, label string) string {
	return base64.RawStdEncoding.EncodeToString(b.aead.Seal(nil, nil, value, []byte(label)))
}

// Open reverses Seal.
func (b *Box) Open(sealed, label string) ([]byte, error) {
	data, err := base64.RawStdEncoding.DecodeString(sealed)
	if err == nil {
		data, err = b.aead.Open(nil, nil, data, []byte(label))
	}
	if err != nil {
		return nil, ErrWrongKey
	}
	return data, nil
}

// Token makes a credential of 192 random bits that starts with prefix.
func Token(prefix string) string {
	var random [24]byte
	_, _ = rand.Read(random[:]) // never fails
	return prefix + hex.EncodeToString(random[:])
}

// Hash is what is stored of a Token. Tokens are random, so a fast hash is enough.
func Hash(token string) string {
	sum := sha256.Sum256([]byte(token))
	return hex.EncodeToString(sum[:])
}
