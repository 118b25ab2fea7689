package curl

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"errand/internal/core/secret"
	"errand/internal/functions/request"
)

const (
	// A credential of minSecret bytes is recognised as a field's whole value, and one of minEmbedded inside other text.
	// Anything shorter would recur by chance.
	minSecret   = 4
	minEmbedded = 8
)

var secretVariable = regexp.MustCompile(`(?i)(?:^|_)(?:pat|tok)$|^(?:KEY|[A-Z\d_]+_KEY)$`)

// knownSecrets returns the credentials that a command names as such, in headers and variables.
func knownSecrets(r transfer, variables map[string]string) []string {
	var known []string
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		if secret.IsCredential(name) || secretVariable.MatchString(name) {
			known = append(known, variables[name])
		}
	}
	for _, h := range r.headers {
		if secret.IsCredential(h.name) && !strings.EqualFold(h.name, "Cookie") {
			known = append(known, h.value[strings.LastIndexByte(h.value, ' ')+1:])
		}
	}
	return slices.DeleteFunc(known, func(secret string) bool { return len(secret) < minSecret })
}

// What a field's name says.
var (
	// repeated ends the name of a field that confirms another.
	repeated = regexp.MustCompile(`(?i)[_-]?(?:confirm(?:ation)?|repeat|again)(\]?)$`)
	// grantField is a field of a request for an OAuth token that a model could not know.
	grantField = regexp.MustCompile(`^(?:code|code_verifier|device_code|assertion|client_id)$`)
	// maybeSecret holds a credential in some APIs and plain data in others.
	maybeSecret = regexp.MustCompile(`(?i)^(?:code|sid|session|ticket|pat|sign|tokens|k|p)$|key$`)
	// mayBeCoin mostly holds a credential, but in an exchange's API names a currency.
	mayBeCoin = regexp.MustCompile(`(?i)^(?:\w*token|key)$`)
)

// What its value says.
var (
	// standsFor is how a document names what should be put in its place: YOUR_API_KEY, <token>, my-secret, test-key-1.
	standsFor = regexp.MustCompile(`^(?:[A-Z]+(?:[_-][A-Z]+)+|[<[{]+[\w -]+[]>}]+|(?i:your|my)(?:[_-]\w+)+|[A-Za-z]+(?:[_-][A-Za-z]+)+[_-]?\d+)$`)
	here      = regexp.MustCompile(`(?i)[_ -](?:goes[_ -])?here\W*$`)
	// coin is a ticker, or a contract's address. X, Y and Z start stand-ins.
	coin       = regexp.MustCompile(`^(?:[A-W][A-Z]{1,4}|0x[[:xdigit:]]{40})$`)
	prose      = regexp.MustCompile(`^\pL+[,.]?(?:\s+\pL+[,.!]?)+$`)
	secretLike = regexp.MustCompile(`(?i)(?:^|[\W_])(?:api)?(?:key|secret|token|session|pass(?:word)?)(?:$|[\W\d_])|^[\w+/=.~-]{20,}$`)
)

// isSecret tells whether a field holds a credential, by its name or by its value.
func (b *builder) isSecret(name, value string) bool {
	named := secret.IsCredential(repeated.ReplaceAllString(name, "$1"))
	switch {
	case slices.Contains(b.known, value), b.secretSpans(value) != nil, isStandIn(value) && !strings.HasSuffix(name, "type"):
		return true
	case grantField.MatchString(name) && b.asksForGrant:
		return true
	case name == "key" && (b.value.BodyType == request.BodyJSON || b.setsValue), // More often that of a project or a setting.
		!named && maybeSecret.MatchString(name) && !strings.Contains(strings.ToLower(name), "idempotency"):
		return secretLike.MatchString(value)
	case mayBeCoin.MatchString(name) && coin.MatchString(value), name == "signature" && prose.MatchString(value):
		return secret.IsCredential(value)
	}
	return named && value != "true" && value != "false"
}

func isStandIn(value string) bool {
	return standsFor.MatchString(value) && secret.IsCredential(here.ReplaceAllString(value, ""))
}

func (b *builder) warnOfCredential(name string) {
	b.warnings.Addf("The field %.60s was taken for a credential, so it is no parameter: the function always sends this value.", name)
}

var (
	// issuedToken matches what only a credential looks like: a JSON Web Token, a vendor's prefix, a URL with a password.
	issuedToken = regexp.MustCompile(`\b(?:eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*|[sr]k_(?:live|test)_\w{6,}|sk-[\w-]{16,}|xox[a-z]-[\w-]{8,}|gh[opsur]_\w{16,}|` +
		`github_pat_\w+|glpat-[\w-]{8,}|AIza[\w-]{20,}|AKIA[A-Z0-9]{16}|SG\.[\w-]{16,}\.[\w-]+|whsec_\w+|Bearer [\w.~+/-]*\d[\w.~+/=-]{6,})|` +
		`://[^\s/:@]+:[^\s/@]+@|-----BEGIN [A-Z ]*PRIVATE KEY`)
	// assignment is name=value or "name": "value" inside text.
	assignment = regexp.MustCompile(`([A-Za-z][\w.-]{0,60})(?:=|["']\s*:\s*|:\s*["'])["']?([^\s"'&,;<>{}]+)`)
	// bareMember is a member of a JSON object that has lost its quotes.
	bareMember = regexp.MustCompile(`[{,]\s*([A-Za-z][\w.-]{0,60})\s*:\s*([^\s"'$,[{}][^\s,}]*)`)
	// settingLine is a line of YAML or of headers whose value is one word.
	settingLine = regexp.MustCompile(`(?m)^[ \t-]*([A-Za-z][\w.-]{0,60}):[ \t]+(\S+)[ \t\r]*$`)
)

// secretSpans returns where the credentials inside a text start and end, in order.
func (b *builder) secretSpans(text string) [][]int {
	if len(text) < minEmbedded {
		return nil
	}
	spans := issuedToken.FindAllStringIndex(text, -1)
	named := append(assignment.FindAllStringSubmatchIndex(text, -1), settingLine.FindAllStringSubmatchIndex(text, -1)...)
	if jsonStart.MatchString(text) {
		named = append(named, bareMember.FindAllStringSubmatchIndex(text, -1)...)
	}
	for _, at := range named {
		if name := text[at[2]:at[3]]; secret.IsCredential(name) && (name != "key" || text[at[3]] == '=' || secretLike.MatchString(text[at[4]:at[5]])) {
			spans = append(spans, at[4:6])
		}
	}
	for _, secret := range b.known {
		for end := 0; len(secret) >= minEmbedded && strings.Contains(text[end:], secret); {
			end += strings.Index(text[end:], secret) + len(secret)
			spans = append(spans, []int{end - len(secret), end})
		}
	}
	slices.SortStableFunc(spans, func(a, b []int) int { return a[0] - b[0] })
	return spans
}

// constantText returns the template for constant text, with the credentials in it moved to the function's secrets.
func (b *builder) constantText(text string) string {
	var template strings.Builder
	end := 0
	for _, at := range b.secretSpans(text) {
		if at[0] >= end {
			template.WriteString(request.Escape(text[end:at[0]]) + b.parameters.AddSecret("secret", text[at[0]:at[1]]))
			end = at[1]
		}
	}
	return template.String() + request.Escape(text[end:])
}

// secretBody returns the template for a body that has credentials and no fields. All of it is one secret, since a
// placeholder within it would be escaped anew. The credentials are stored too, so that replies are scrubbed of each.
func (b *builder) secretBody(body string) string {
	b.constantText(body)
	return b.parameters.AddSecret("body", body)
}
