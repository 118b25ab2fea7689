package secret

import (
	"maps"
	"net/url"
	"slices"
	"strings"
	"unicode"
)

var (
	// credentialEndings end the name of a credential, however it is divided into words.
	credentialEndings = []string{
		"authorization", "authentication", "cookie", "secret", "password", "passwd", "passphrase", "credential", "credentials",
		"passcode", "authcode", "secrets", "passwords", "apikeys", "apikey", "accesskey", "accesskeyid", "secretkey", "privatekey", "authkey", "appkey", "applicationkey", "licensekey",
		"subscriptionkey", "consumerkey", "clientkey", "masterkey", "functionskey", "servicekey", "sessionkey", "writekey",
		"adminkey", "userkey", "routingkey", "integrationkey", "signingkey", "accesscode", "sessionid", "sessid", "signature", "clientassertion", "appid",
	}
	// credentialWords mark a credential only as the last word of a name: "auth" does, "oauth_provider" does not.
	credentialWords = []string{"auth", "pw", "pwd", "pass", "jwt", "bearer", "sig", "csrf", "xsrf", "hmac"}
	// plainQualifiers make a token or key an ordinary value, as in page_token and Idempotency-Key.
	plainQualifiers = []string{
		"page", "next", "prev", "previous", "continuation", "pagination", "cursor", "skip", "delta", "sync", "scroll", "resume", "max", "min",
		"idempotency", "sort", "partition", "cache", "routing", "device", "from", "to", "stop", "websocket",
	}
)

// IsCredential tells whether a header, cookie, query or body field of this name holds a credential.
// A constant under such a name is masked when read back and scrubbed from replies; it must never become a parameter.
func IsCredential(name string) bool {
	words := NameWords(name)
	if len(words) == 0 {
		return false
	}
	joined, last := strings.Join(words, ""), words[len(words)-1]
	endsWith := func(ending string) bool { return strings.HasSuffix(joined, ending) }
	qualifies := func(qualifier string) bool { return endsWith(qualifier+"token") || endsWith(qualifier+"key") }
	switch {
	case slices.ContainsFunc(credentialEndings, endsWith), slices.Contains(credentialWords, last):
		return true
	case endsWith("token"), last == "key" && (len(words) == 1 || words[0] == "x" || strings.Contains(name, "-")):
		return !slices.ContainsFunc(plainQualifiers, qualifies)
	}
	return false
}

// InQuery tells whether a URL's query has a field that holds a credential.
func InQuery(u *url.URL) bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(u.Query())), IsCredential)
}

// NameWords divides snake_case, kebab-case and camelCase into lower-case words.
func NameWords(name string) []string {
	return strings.FieldsFunc(SplitCamelCase(name), func(r rune) bool { return !unicode.IsLetter(r) })
}

// SplitCamelCase writes patientName as "patient name".
func SplitCamelCase(name string) string {
	var spaced strings.Builder
	var previous rune
	for _, r := range name {
		if unicode.IsUpper(r) && unicode.IsLower(previous) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		previous = r
	}
	return spaced.String()
}
