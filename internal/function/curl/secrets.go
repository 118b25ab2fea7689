package curl

import (
	"slices"
	"strings"

	"errand/internal/function"
)

// minSecret is the length below which a credential's recurrence elsewhere is taken for chance.
const minSecret = 8

// knownSecrets returns the credentials that a command names as such, in headers and variables.
func knownSecrets(r request, variables map[string]string) []string {
	var known []string
	for name, value := range variables {
		if function.IsCredential(name) || secretVariable().MatchString(name) {
			known = append(known, value)
		}
	}
	for _, h := range r.headers {
		if function.IsCredential(h.name) && !strings.EqualFold(h.name, "Cookie") {
			known = append(known, h.value[strings.LastIndexByte(h.value, ' ')+1:])
		}
	}
	slices.Sort(known)
	return slices.DeleteFunc(known, func(secret string) bool { return len(secret) < minSecret })
}

var (
	// issuedToken matches what only a credential looks like: a JSON Web Token, a vendor's prefix, a URL with a password.
	issuedToken = pattern(`\b(?:eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*|[sr]k_(?:live|test)_\w{6,}|sk-[\w-]{16,}|xox[a-z]-[\w-]{8,}|gh[opsur]_\w{16,}|` +
		`github_pat_\w+|glpat-[\w-]{8,}|AIza[\w-]{20,}|AKIA[A-Z0-9]{16}|SG\.[\w-]{16,}\.[\w-]+|whsec_\w+|Bearer [\w.~+/-]*\d[\w.~+/=-]{6,})|` +
		`://[^\s/:@]+:[^\s/@]+@|-----BEGIN [A-Z ]*PRIVATE KEY`)
	// assignment is name=value or "name": "value" inside text.
	assignment = pattern(`([A-Za-z][\w.-]{0,60})(?:=|["']\s*:\s*|:\s*["'])["']?([^\s"'&,;<>{}]+)`)
	// bareMember is a member of a JSON object that has lost its quotes.
	bareMember = pattern(`[{,]\s*([A-Za-z][\w.-]{0,60})\s*:\s*([^\s"'$,[{}][^\s,}]*)`)
	// settingLine is a line of YAML or of headers whose value is one word.
	settingLine = pattern(`(?m)^[ \t-]*([A-Za-z][\w.-]{0,60}):[ \t]+(\S+)[ \t\r]*$`)
	// repeated ends the name of a field that confirms another.
	repeated = pattern(`(?i)[_-]?(?:confirm(?:ation)?|repeat|again)(\]?)$`)
	// standsFor is a value in a document that names what should be put in its place, as YOUR_API_KEY does.
	standsFor = pattern(`^(?:[A-Z]+(?:[_-][A-Z]+)+|[<[{]+[\w -]+[]>}]+|[A-Za-z]+(?:[_-][A-Za-z]+)+[_-]?\d+)$`)
	// grantField is a field of a request for an OAuth token that a model could not know.
	grantField = pattern(`^(?:code|code_verifier|device_code|assertion|client_id)$`)
	// maybeSecret is a name that holds a credential in some APIs and plain data in others.
	maybeSecret    = pattern(`(?i)^(?:code|sid|session|ticket|pat)$|key$`)
	secretVariable = pattern(`(?i)(?:^|_)(?:key|pat|pw|tok)$`)
	secretLike     = pattern(`(?i)key|secret|token|session|^[\w+/=.~-]{20,}$`)
	webhook        = pattern(`(?i)hook|/trigger/`)
	teamHook       = pattern(`^/services/T[A-Z\d]+/B[A-Z\d]+/[^/]+$`)
	botToken       = pattern(`^bot\d+:[\w-]+$`)
	random         = pattern(`^[\w-]{20,}$`)
)

// isSecret tells whether a field holds a credential, by its name or by its value.
func (b *builder) isSecret(name, value string) bool {
	switch {
	case b.secretSpans(value) != nil, standsFor().MatchString(value) && function.IsCredential(value) && !strings.HasSuffix(name, "type"):
		return true
	case grantField().MatchString(name) && b.body != nil && strings.Contains(*b.body, "grant_type"):
		return true
	case name == "key" && b.value.BodyType == function.BodyJSON, // More often that of a project or a cache entry.
		!function.IsCredential(name) && maybeSecret().MatchString(name) && !strings.Contains(strings.ToLower(name), "idempotency"):
		return secretLike().MatchString(value)
	}
	return function.IsCredential(repeated().ReplaceAllString(name, "$1"))
}

func (b *builder) warnOfCredential(name string) {
	b.warnings.Addf("The field %.60s was taken for a credential, so it is no parameter: the function always sends this value.", name)
}

// secretSpans returns where the credentials inside a text start and end, in order.
func (b *builder) secretSpans(text string) [][]int {
	if len(text) < minSecret {
		return nil
	}
	spans := issuedToken().FindAllStringIndex(text, -1)
	named := append(assignment().FindAllStringSubmatchIndex(text, -1), settingLine().FindAllStringSubmatchIndex(text, -1)...)
	if jsonStart().MatchString(text) {
		named = append(named, bareMember().FindAllStringSubmatchIndex(text, -1)...)
	}
	for _, at := range named {
		if function.IsCredential(text[at[2]:at[3]]) {
			spans = append(spans, at[4:6])
		}
	}
	for _, secret := range b.known {
		for end := 0; strings.Contains(text[end:], secret); {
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
			template.WriteString(function.Escape(text[end:at[0]]) + b.parameters.AddSecret("secret", text[at[0]:at[1]]))
			end = at[1]
		}
	}
	return template.String() + function.Escape(text[end:])
}

// secretBody returns the template for a body that has credentials and no fields. All of it is one secret, since a
// placeholder within it would be escaped anew. The credentials are stored too, so that replies are scrubbed of each.
func (b *builder) secretBody(body string) string {
	b.constantText(body)
	return b.parameters.AddSecret("body", body)
}

// secretIn splits a path's segment where a credential starts, as in a bot's or a webhook's address.
func (b *builder) secretIn(segments []string, i int) (before, secret string) {
	segment := segments[i]
	switch spans := b.secretSpans(segment); {
	case spans != nil:
		return segment[:spans[0][0]], segment[spans[0][0]:]
	case botToken().MatchString(segment):
		return "bot", segment[len("bot"):]
	case i == len(segments)-1 && b.endsInToken(segment):
		return "", segment
	}
	return segment, ""
}

// endsInToken tells whether the path's last segment is a webhook's credential: by its form, its place, or its own words.
func (b *builder) endsInToken(last string) bool {
	if pathTemplates().MatchString(last) {
		return false
	}
	namesOne := strings.ContainsAny(last, "-_") && function.IsCredential(last)
	return teamHook().MatchString(b.address.path) ||
		webhook().MatchString(b.address.host+b.address.path) && (namesOne || random().MatchString(last))
}
