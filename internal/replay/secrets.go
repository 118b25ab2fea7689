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

// secretScrubber blanks the secrets of u wherever they recur. Short values are left: they would match ordinary text.
func secretScrubber(u *url.URL) *strings.Replacer {
	const shortest = 8
	var pairs []string
	for name, values := range u.Query() {
		for _, value := range values {
			if secretParameter(name) && len(value) >= shortest {
				pairs = append(pairs, value, redacted, url.QueryEscape(value), redacted)
			}
		}
	}
	return strings.NewReplacer(pairs...)
}
