package access

import (
	"crypto/rand"
	"crypto/subtle"
	"encoding/base64"
	"strings"

	"golang.org/x/crypto/argon2"
)

// The parameters are OWASP's for Argon2id, and a stored hash names them.
const hashScheme = "$argon2id$v=19$m=19456,t=2,p=1$"

// hashing bounds the memory that a flood of sign-ins can take.
var hashing = make(chan struct{}, 2)

func hashPassword(password string) string { return hashWithSalt(password, rand.Text()[:24]) }

func hashWithSalt(password, encodedSalt string) string {
	hashing <- struct{}{}
	defer func() { <-hashing }()
	salt, _ := base64.RawStdEncoding.DecodeString(encodedSalt) // a damaged salt just fails to match
	return hashScheme + encodedSalt + "$" + base64.RawStdEncoding.EncodeToString(argon2.IDKey([]byte(password), salt, 2, 19456, 1, 32))
}

// passwordMatches takes as long for an empty hash, so that timing does not tell who is a member.
func passwordMatches(password, hash string) bool {
	salt, _, _ := strings.Cut(strings.TrimPrefix(hash, hashScheme), "$")
	return subtle.ConstantTimeCompare([]byte(hashWithSalt(password, salt)), []byte(hash)) == 1
}
