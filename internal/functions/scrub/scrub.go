// Package scrub masks credentials in what a server sends back, however JSON, a URL, HTML or Base64 has escaped them.
//
// [Scrubber.With] works out the parts of a credential that a server might quote, and needle.go finds each of them.
package scrub

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"errand/internal/core/secret"
)

const (
	// Anything shorter than scrubbedLength would be found in every reply.
	scrubbedLength = 4
	// DistinctiveLength is that of text which does not turn up by chance. Shorter credentials are scrubbed only as whole words.
	DistinctiveLength = 8
	// A longer credential is useless without its start, and its pattern stays within what regexp compiles.
	maxScrubbedLength = 8 << 10
)

// Scrubber masks credentials, longest first. The zero value masks nothing. It is safe for concurrent use.
type Scrubber []needle

var authSchemes = []string{"bearer", "basic", "token", "bot", "key", "apikey", "api-key", "digest", "oauth"}

// IsAuthScheme tells whether a word is one that stands before a credential, such as Bearer.
func IsAuthScheme(word string) bool { return slices.Contains(authSchemes, strings.ToLower(word)) }

// IsWordBreak tells whether r separates the parts of a header's value.
func IsWordBreak(r rune) bool { return strings.ContainsRune(` ;,"`, r) }

// With returns a Scrubber that also finds a credential and its parts: as text, in Base64 and in hexadecimal.
func (s Scrubber) With(credential string) Scrubber {
	s = slices.Clone(s) // others may be using it
	parts := partsOf(strings.ToValidUTF8(credential[:min(len(credential), maxScrubbedLength)], ""))
	for _, part := range parts {
		if slices.ContainsFunc(s, func(known needle) bool { return known.text == part }) {
			continue
		}
		s = append(s, textNeedle(part))
		// Finding the token in an encoding is enough to spoil "Bearer token" there.
		holds := func(other string) bool {
			return other != part && len(other) >= DistinctiveLength && strings.Contains(part, other)
		}
		if !slices.ContainsFunc(parts, holds) {
			s = append(s, base64Needles(part)...)
			s = append(s, textNeedle(fmt.Sprintf("%x", part)), textNeedle(fmt.Sprintf("%X", part)))
		}
	}
	slices.SortStableFunc(s, func(a, b needle) int { return cmp.Compare(len(b.text), len(a.text)) })
	return s
}

// partsOf lists a credential and what an API might quote of it alone: the token after "Bearer",
// the value of one cookie, the password inside Basic, and any of those without its percent-encoding.
func partsOf(credential string) []string {
	parts := []string{credential}
	if scheme, token, _ := strings.Cut(credential, " "); IsAuthScheme(scheme) {
		parts = append(parts, strings.TrimSpace(token))
	}
	parts = append(parts, basicSecrets(parts[len(parts)-1])...)
	severalCookies := strings.Contains(credential, "; ")
	for word := range strings.FieldsFuncSeq(credential, IsWordBreak) {
		name, value, _ := strings.Cut(word, "=")
		if strings.Trim(value, "=") != "" {
			word = value
		}
		if len(word) >= DistinctiveLength && (!severalCookies || !isPreference(name, value)) {
			parts = append(parts, word)
		}
	}
	for _, part := range parts {
		if decoded, _ := url.PathUnescape(part); decoded != part && isPrintable(decoded) {
			parts = append(parts, decoded)
		}
	}
	return slices.DeleteFunc(parts, func(part string) bool { return len(part) < scrubbedLength || part == secret.Mask })
}

var (
	sessionName = regexp.MustCompile(`(?i)sid|sess|auth|tok|key|pass|pin|login`)
	plainValue  = regexp.MustCompile(`^(?:\d{1,10}|(?:[A-Z]?[a-z]+(?:[/_.-]|%2F)?)+)$`)
)

// isPreference tells a cookie such as a user name, an id or a time zone. A browser sends many, and replies need them.
func isPreference(name, value string) bool {
	return len(value) < 3*DistinctiveLength && plainValue.MatchString(value) && !secret.IsCredential(name) && !sessionName.MatchString(name)
}

// basicSecrets returns what is secret in a token that is user:password in Base64. A user name is no secret, and
// replies need it, except where an API takes its key as the name, beside no password or a word such as "api_token".
func basicSecrets(token string) []string {
	pair, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(token, "="))
	user, password, isPair := strings.Cut(string(pair), ":")
	looksRandom := func(s string) bool {
		return len(s) >= 2*DistinctiveLength && strings.ContainsAny(s, "0123456789") && !strings.Contains(s, "@")
	}
	switch {
	case err != nil || !isPair || !isPrintable(string(pair)):
		return nil
	case len(password) < scrubbedLength || looksRandom(user) && !strings.ContainsAny(password, "0123456789"):
		return []string{user, password}
	}
	return []string{password}
}

func isPrintable(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return r == unicode.ReplacementChar || unicode.IsControl(r) })
}

// jsonToken matches a string, or a number or word outside one.
var jsonToken = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|[^\s,:\[\]{}"]+`)

// Scrub masks the credentials in b. JSON stays JSON, even where a credential was a number.
func (s Scrubber) Scrub(b []byte) []byte {
	if len(s) == 0 {
		return b
	}
	scrubbed := s.replace(b)
	if bytes.Equal(scrubbed, b) || !json.Valid(b) || json.Valid(scrubbed) {
		return scrubbed
	}
	return jsonToken.ReplaceAllFunc(b, func(token []byte) []byte {
		value := token
		if token[0] == '"' {
			value = []byte(gjson.ParseBytes(token).Str)
		}
		masked := s.replace(value)
		if bytes.Equal(masked, value) {
			return token
		}
		quoted, _ := jsontext.AppendQuote(nil, masked) // invalid UTF-8 is replaced
		return quoted
	})
}

// replace changes nothing in text that holds no credential.
func (s Scrubber) replace(b []byte) []byte {
	b = s.mask(b)
	if unescaped := unescapeAlphanumerics(b); len(unescaped) < len(b) {
		if masked := s.mask(unescaped); !bytes.Equal(masked, unescaped) {
			return masked
		}
	}
	return b
}

func (s Scrubber) mask(b []byte) []byte {
	for _, known := range s {
		b = known.mask(b)
	}
	return b
}
