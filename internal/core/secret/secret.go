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
	"slices"
)

// Mask stands for a credential wherever one is shown.
const Mask = "**********"

// MinKeyLength is the shortest secret key that is accepted.
const MinKeyLength = 16

// ErrWrongKey means that a sealed value was changed, or sealed under another key or label.
var ErrWrongKey = errors.New("a stored credential cannot be decrypted with this secret key")

// Box seals values with AES-256-GCM, under the newest of its random keys. It is itself stored locked with the
// operator's secret key, so changing that key rewrites one value, however many others have been sealed.
type Box struct {
	keys  []byte        // newest first
	aeads []cipher.AEAD // one for each
}

const (
	keySize   = 32
	lockLabel = "keys"
)

func boxOf(keys []byte) *Box {
	b := &Box{keys: keys}
	for key := range slices.Chunk(keys, keySize) {
		block, _ := aes.NewCipher(key)                 // the size is right
		aead, _ := cipher.NewGCMWithRandomNonce(block) // and the block is AES
		b.aeads = append(b.aeads, aead)
	}
	return b
}

// NewBox makes a box with one new key.
func NewBox() *Box { return new(Box).Renewed() }

// Renewed returns a box that opens all that b does, and seals what b cannot open.
func (b *Box) Renewed() *Box {
	key := make([]byte, keySize)
	_, _ = rand.Read(key) // never fails
	return boxOf(append(key, b.keys...))
}

// Lock returns the box as text that only the secret key unlocks.
func (b *Box) Lock(secretKey string) (string, error) {
	lock, err := lockOf(secretKey)
	if err != nil {
		return "", err
	}
	return lock.Seal(b.keys, lockLabel), nil
}

// Unlock reverses Lock.
func Unlock(locked, secretKey string) (*Box, error) {
	lock, err := lockOf(secretKey)
	if err != nil {
		return nil, err
	}
	keys, err := lock.Open(locked, lockLabel)
	if err != nil {
		return nil, err
	}
	return boxOf(keys), nil
}

func lockOf(secretKey string) (*Box, error) {
	if len(secretKey) < MinKeyLength {
		return nil, fmt.Errorf("the secret key must have at least %d characters", MinKeyLength)
	}
	key, err := hkdf.Key(sha256.New, []byte(secretKey), nil, "errand stored credentials", keySize)
	return boxOf(key), err
}

// Seal encrypts a value as text. The label says where the value belongs (a row's
// id, say), so that it cannot be opened anywhere else.
func (b *Box) Seal(value []byte, label string) string {
	return base64.RawStdEncoding.EncodeToString(b.aeads[0].Seal(nil, nil, value, []byte(label)))
}

// Open reverses Seal.
func (b *Box) Open(sealed, label string) ([]byte, error) {
	data, err := base64.RawStdEncoding.DecodeString(sealed)
	if err != nil {
		return nil, ErrWrongKey
	}
	for _, aead := range b.aeads {
		if value, err := aead.Open(nil, nil, data, []byte(label)); err == nil {
			return value, nil
		}
	}
	return nil, ErrWrongKey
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
