package replay

import (
	"crypto/sha256"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"errand/internal/core/secret"
)

const redacted = "REDACTED"

// parameter matches name=value in an address, also as HTML and JSON spell one.
var parameter = regexp.MustCompile(`([?&;]|\\u0026)([\w.$-]{1,64})=([^?&;#"'<>\\\s]+)`)

// replaceSecrets rewrites the value of each parameter in text whose name suggests a credential.
// Tokens that turn pages do not: without them the pages of a list could not be told apart.
func replaceSecrets(text string, with func(name, value string) string) string {
	return parameter.ReplaceAllStringFunc(text, func(pair string) string {
		part := parameter.FindStringSubmatch(pair)
		name, lower := part[2], strings.ToLower(part[2])
		if lower != "sid" && !secret.IsCredential(name) || strings.HasSuffix(lower, "skiptoken") {
			return pair
		}
		return part[1] + name + "=" + with(lower, part[3])
	})
}

// standIn replaces a secret. A value that may be an id instead gets a stand-in of its own, so that
// links which differ still do. A short secret gets none, since it could be guessed from it.
func standIn(name, value string) string {
	const unguessable = 20
	switch {
	case strings.HasPrefix(value, redacted):
		return value
	case len(value) < unguessable && !slices.Contains([]string{"key", "sid", "appid"}, name):
		return redacted
	}
	sum := sha256.Sum256([]byte(value))
	return fmt.Sprintf("%s-%x", redacted, sum[:4])
}

// A scrubber also blanks the secrets of the URLs that it has met wherever else a page repeats them.
type scrubber struct{ secrets []string }

// learn notes the secrets of u, and returns u without them, its user or its fragment.
func (s *scrubber) learn(u *url.URL) string {
	const shortest, most = 8, 100 // a shorter value would match ordinary text
	bare := *u
	bare.User, bare.Fragment = nil, ""
	return replaceSecrets(bare.String(), func(name, value string) string {
		if plain, err := url.QueryUnescape(value); err == nil && len(plain) >= shortest && !slices.Contains(s.secrets, plain) {
			s.secrets = append(s.secrets[max(0, len(s.secrets)-most):], plain, value)
		}
		return standIn(name, value)
	})
}

func (s *scrubber) scrub(text string) string {
	text = replaceSecrets(text, standIn)
	for _, secret := range s.secrets {
		text = strings.ReplaceAll(text, secret, redacted)
	}
	return text
}
