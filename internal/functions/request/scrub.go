package request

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

	"github.com/tidwall/gjson"

	"errand/internal/core/secret"
)

const (
	// Anything shorter than scrubbedLength would be found in every reply.
	scrubbedLength = 4
	// Text of distinctiveLength does not turn up by chance. Shorter credentials are scrubbed only as whole words.
	distinctiveLength = 8
	// A longer credential is useless without its start, and its pattern stays within what regexp compiles.
	maxScrubbedLength = 8 << 10
	// Each credential costs a few passes over every reply.
	maxCredentials = 100
)

// scrubber removes credentials from what an API sends back, longest first.
type scrubber []needle

func newScrubber(credentials []Credential) (s scrubber) {
	for _, c := range credentials {
		written := secretWords(c.Value)
		switch {
		case c.Place == "api_token", strings.HasPrefix(c.Place, "secrets."):
			written = []string{strings.TrimSpace(c.Value)}
		case c.Place == "url.userinfo":
			pair, _ := url.PathUnescape(c.Value)
			if !strings.Contains(pair, ":") {
				pair += ":"
			}
			written = []string{"Basic " + base64.StdEncoding.EncodeToString([]byte(pair))}
		case strings.HasPrefix(c.Place, "url."):
			decoded, _ := url.QueryUnescape(c.Value)
			written = append(written, decoded)
		}
		for _, value := range written {
			s = s.with(value)
		}
	}
	return s
}

// lentNames lists the call variables that are credentials, by their own name or that of the header they go in.
func (c *Compiled) lentNames() (names []string) {
	for name := range c.placeholders() {
		inCredential := func(h headerTemplate) bool {
			return secret.IsCredential(h.name) && slices.ContainsFunc(slices.Concat(h.parts...), func(p piece) bool { return p.name == name })
		}
		if !c.Declares(name) && (secret.IsCredential(name) || slices.ContainsFunc(c.headerTemplates, inCredential)) {
			names = append(names, name)
		}
	}
	return names
}

// with adds a credential and its parts, as text, in Base64 and in hexadecimal.
func (s scrubber) with(credential string) scrubber {
	parts := partsOf(strings.ToValidUTF8(credential[:min(len(credential), maxScrubbedLength)], ""))
	for _, part := range parts {
		if slices.ContainsFunc(s, func(known needle) bool { return known.text == part }) {
			continue
		}
		s = append(s, textNeedle(part))
		// Finding the token in an encoding is enough to spoil "Bearer token" there.
		holds := func(other string) bool {
			return other != part && len(other) >= distinctiveLength && strings.Contains(part, other)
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
	if scheme, token, _ := strings.Cut(credential, " "); slices.Contains(authSchemes, strings.ToLower(scheme)) {
		parts = append(parts, strings.TrimSpace(token))
	}
	parts = append(parts, basicSecrets(parts[len(parts)-1])...)
	severalCookies := strings.Contains(credential, "; ")
	for word := range strings.FieldsFuncSeq(credential, isWordBreak) {
		name, value, _ := strings.Cut(word, "=")
		if strings.Trim(value, "=") != "" {
			word = value
		}
		if len(word) >= distinctiveLength && (!severalCookies || !isPreference(name, value)) {
			parts = append(parts, word)
		}
	}
	for _, part := range parts {
		if decoded, _ := url.PathUnescape(part); decoded != part && isPrintable(decoded) {
			parts = append(parts, decoded)
		}
	}
	return slices.DeleteFunc(parts, func(part string) bool { return len(part) < scrubbedLength || part == Mask })
}

var (
	sessionName = regexp.MustCompile(`(?i)sid|sess|auth|tok|key|pass|pin|login`)
	plainValue  = regexp.MustCompile(`^(?:\d{1,10}|(?:[A-Z]?[a-z]+(?:[/_.-]|%2F)?)+)$`)
)

// isPreference tells a cookie such as a user name, an id or a time zone. A browser sends many, and replies need them.
func isPreference(name, value string) bool {
	return len(value) < 3*distinctiveLength && plainValue.MatchString(value) && !secret.IsCredential(name) && !sessionName.MatchString(name)
}

// basicSecrets returns what is secret in a token that is user:password in Base64. A user name is no secret, and
// replies need it, except where an API takes its key as the name, beside no password or a word such as "api_token".
func basicSecrets(token string) []string {
	pair, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(token, "="))
	user, password, isPair := strings.Cut(string(pair), ":")
	looksRandom := func(s string) bool {
		return len(s) >= 2*distinctiveLength && strings.ContainsAny(s, "0123456789") && !strings.Contains(s, "@")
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

// scrub masks the credentials in b. JSON stays JSON, even where a credential was a number.
func (s scrubber) scrub(b []byte) []byte {
	if len(s) == 0 {
		return b
	}
	scrubbed := s.replace(b)
	if bytes.Equal(scrubbed, b) || !json.Valid(b) || json.Valid(scrubbed) {
		return scrubbed
	}
	return jsonToken.ReplaceAllFunc(b, func(token []byte) []byte {
		value := plain(gjson.ParseBytes(token))
		if masked := string(s.replace([]byte(value))); masked != value {
			return String(masked)
		}
		return token
	})
}

// replace changes nothing in text that holds no credential.
func (s scrubber) replace(b []byte) []byte {
	b = s.mask(b)
	if unescaped := unescapeAlphanumerics(b); len(unescaped) < len(b) {
		if masked := s.mask(unescaped); !bytes.Equal(masked, unescaped) {
			return masked
		}
	}
	return b
}

func (s scrubber) mask(b []byte) []byte {
	for _, known := range s {
		b = known.mask(b)
	}
	return b
}

// scrub replaces the credentials of a call in text that came from its API.
func (c *Compiled) scrub(out *Outgoing, b []byte) []byte { return out.lent.scrub(c.secrets.scrub(b)) }
