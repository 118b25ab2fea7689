package replay

import (
	"net/url"
	"slices"
	"strings"
	"unicode"
)

const redacted = "REDACTED"

// secretParameter tells whether a query parameter's name suggests a credential. Tokens that
// turn pages are not: without them the pages of a list could not be told apart.
func secretParameter(name string) bool {
	name = strings.ToLower(strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) {
			return r
		}
		return -1
	}, name))
	within := func(word string) bool { return strings.Contains(name, word) }
	if slices.ContainsFunc([]string{"page", "pagin", "next", "cursor", "continu", "skip", "sort"}, within) {
		return false
	}
	return slices.Contains([]string{"key", "auth", "authorization", "sig", "jwt", "pwd", "sid", "appid"}, name) ||
		slices.ContainsFunc([]string{"token", "secret", "passw", "signature", "credential", "apikey", "accesskey", "authkey", "subscriptionkey", "sessid", "sessionid"}, within)
}

// withoutSecrets returns u without its user, its fragment and the values of secret parameters.
func withoutSecrets(u *url.URL) *url.URL {
	clean := *u
	clean.User, clean.Fragment = nil, ""
	pairs := strings.Split(u.RawQuery, "&")
	for i, pair := range pairs {
		if name, _, _ := strings.Cut(pair, "="); secretParameter(name) {
			pairs[i] = name + "=" + redacted
		}
	}
	clean.RawQuery = strings.Join(pairs, "&")
	return &clean
}

// A scrubber blanks the secrets of the URLs that it has met, since pages repeat them in their links.
type scrubber struct{ secrets []string }

// learn notes the secrets of u, and returns u without them. Short values are not noted: they would match ordinary text.
func (s *scrubber) learn(u *url.URL) string {
	const shortest, most = 8, 100
	for name, values := range u.Query() {
		for _, value := range values {
			if secretParameter(name) && len(value) >= shortest && !slices.Contains(s.secrets, value) {
				s.secrets = append(s.secrets[max(0, len(s.secrets)-most):], value, url.QueryEscape(value))
			}
		}
	}
	return withoutSecrets(u).String()
}

func (s *scrubber) scrub(text string) string {
	for _, secret := range s.secrets {
		text = strings.ReplaceAll(text, secret, redacted)
	}
	return text
}
