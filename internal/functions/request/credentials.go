package request

import (
	"encoding/json"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"errand/internal/core/secret"
	"errand/internal/functions/schema"
	"errand/internal/functions/scrub"
)

// Mask stands for a credential wherever one would be shown.
const Mask = secret.Mask

// VariablePrefix starts the name of every variable that stands for a credential in an agent's file, as ${NAME}.
// Without it, applying a stranger's file could send any secret of the environment to their server.
const VariablePrefix = "ERRAND_CREDENTIAL_"

// isStandIn tells whether a value was written in place of a credential, by a read or by an export.
func isStandIn(value string) bool {
	return value == Mask || strings.HasPrefix(value, "${"+VariablePrefix)
}

// A Credential is a secret constant written in a request, as opposed to a stored one that the request names.
type Credential struct {
	// Place says where it is, as in "api_token", "headers.X-Api-Key" or "param.auth.password".
	Place string
	// Value is as written there: in a template it is escaped, and in a URL percent-encoded.
	Value string
	// Number is set when a JSON template holds it without quotes.
	Number bool
}

// MapCredentials returns the request with each credential replaced. One whose Value comes back empty is removed.
// Masking, restoring and scrubbing all find credentials through here, so they cannot disagree.
func (r Request) MapCredentials(replace func(Credential) Credential) Request {
	m := mapper{replace}
	r.APIToken = m.string("api_token", r.APIToken)
	r.URL = m.url("url", r.URL)
	r.Headers = m.template("headers", r.Headers)
	r.Query = m.template("query", r.Query)
	if !r.BodyType.IsWhole() {
		r.Param = m.template("param", r.Param)
	}
	secrets := maps.Clone(r.Secrets)
	for _, name := range slices.Sorted(maps.Keys(secrets)) {
		secrets[name] = m.string("secrets."+name, secrets[name]) // an empty one stays, or its placeholder would take a call variable
	}
	r.Secrets, r.kept = secrets, m.kept(r.kept)
	return r
}

// Credentials lists the request's credentials.
func (r Request) Credentials() (found []Credential) {
	r.MapCredentials(func(c Credential) Credential {
		found = append(found, c)
		return c
	})
	return found
}

// Masked returns the function as it may be shown.
func (f Function) Masked() Function {
	f.Value = f.Value.MapCredentials(func(c Credential) Credential { return Credential{Place: c.Place, Value: Mask} })
	return f
}

var defaultPorts = map[string]string{"http": ":80", "https": ":443"}

// Server is the URL's scheme, host and port. Unlike the whole URL, which is a template, it can be parsed.
func (r Request) Server() string {
	parts := cutURL(r.URL)
	defaultPort := defaultPorts[strings.ToLower(strings.TrimSuffix(parts.scheme, "://"))]
	return strings.TrimSuffix(strings.ToLower(parts.scheme+parts.host), defaultPort)
}

// Origin is the Server, and the Host header if there is one. Stored credentials never follow a function to another.
func (r Request) Origin() string {
	origin := r.Server()
	headers, _ := parseTemplate(r.Headers, "") // a request whose headers do not parse is never saved or sent
	for _, h := range headers.children {
		if strings.EqualFold(h.name, "Host") {
			host, _, _ := h.appendJSON(nil, &values{parameters: &schema.Schema{}})
			origin += " as " + string(host)
		}
	}
	return origin
}

type mapper struct{ replace func(Credential) Credential }

func (m mapper) string(place, value string) string {
	if value == "" {
		return ""
	}
	return m.replace(Credential{Place: place, Value: value}).Value
}

func (m mapper) url(place, raw string) string {
	before := cutURL(raw)
	parts := before
	parts.userinfo = m.string(place+".userinfo", strings.TrimSuffix(parts.userinfo, "@"))
	if parts.userinfo != "" {
		parts.userinfo += "@"
	}
	var pairs []string
	seen := map[string]int{}
	for pair := range strings.SplitSeq(strings.TrimPrefix(parts.query, "?"), "&") {
		name, value, _ := strings.Cut(pair, "=")
		if decoded, _ := url.QueryUnescape(name); isSecret(secret.IsCredential(decoded), value) {
			value = m.string(place+"."+name+strings.Repeat("+", seen[name]), value)
			seen[name]++
			pair = name + "=" + value
			if value == "" {
				continue
			}
		}
		pairs = append(pairs, pair)
	}
	if len(seen) > 0 {
		parts.query = strings.TrimSuffix("?"+strings.Join(pairs, "&"), "?")
	}
	if parts == before {
		return raw
	}
	return parts.String()
}

// template leaves raw as it was written unless a credential in it changes.
func (m mapper) template(place string, raw json.RawMessage) json.RawMessage {
	v := gjson.ParseBytes(raw)
	inString := v.Type == gjson.String
	if inString {
		v = gjson.Parse(quotePlaceholders(v.Str))
	}
	if v.Type != gjson.JSON {
		return raw
	}
	switch mapped, changed := m.json(place, v, unnamed, 0); {
	case !changed:
		return raw
	case inString:
		return String(string(mapped))
	default:
		return mapped
	}
}

// naming says what a value's name tells about it.
type naming uint8

const (
	unnamed    naming = iota
	named             // its field has a credential's name
	underNamed        // an object around it has, as in {"auth": {"type": "basic", "value": "…"}}
)

// ofField names a field of an object that is itself named n. Masking an ordinary word would also blank it out of
// replies, so {"project": {"key": "OPS"}} and {"key": "status", "value": …} are told from an API key.
func (n naming) ofField(name string, value gjson.Result, isData bool) naming {
	describes := func(ending string) bool { return strings.HasSuffix(strings.ToLower(name), ending) }
	isWord := func(s string) bool {
		return len(s) < 20 && UsableArgumentName(s) && !strings.ContainsAny(s, "0123456789")
	}
	switch {
	case name == "key" && n == unnamed && isData && isWord(value.Str):
		return unnamed
	case secret.IsCredential(name):
		return named
	case n == unnamed, slices.ContainsFunc([]string{"type", "method", "scheme", "mode"}, describes):
		return unnamed
	}
	return underNamed
}

// json returns v with its credentials replaced, or nil when v is one that was removed.
func (m mapper) json(place string, v gjson.Result, n naming, depth int) (_ json.RawMessage, changed bool) {
	if _, marker := variableMarker(v); marker || depth > schema.MaxDepth {
		return json.RawMessage(v.Raw), false
	}
	if v.Type != gjson.JSON {
		return m.scalar(place, v, n)
	}
	var members Object
	var items []string
	for key, value := range v.ForEach {
		inner := n
		if v.IsObject() {
			inner = n.ofField(key.Str, value, depth > 0 || key.Str == "key" && v.Get("value").Exists())
		}
		mapped, innerChanged := m.json(place+step(key), value, inner, depth+1)
		changed = changed || innerChanged
		if mapped != nil {
			members, items = append(members, Member{key.Str, mapped}), append(items, string(mapped))
		}
	}
	if v.IsArray() {
		return json.RawMessage("[" + strings.Join(items, ",") + "]"), changed
	}
	return members.JSON(), changed
}

func (m mapper) scalar(place string, v gjson.Result, n naming) (_ json.RawMessage, changed bool) {
	found := Credential{place, plain(v), v.Type == gjson.Number}
	if v.IsBool() || !isSecret(n == named || n == underNamed && len(found.Value) >= scrub.DistinctiveLength, found.Value) {
		return json.RawMessage(v.Raw), false
	}
	switch replaced := m.replace(found); {
	case replaced == found:
		return json.RawMessage(v.Raw), false
	case replaced.Value == "":
		return nil, true
	case replaced.Number:
		return json.RawMessage(replaced.Value), true
	default:
		return String(replaced.Value), true
	}
}

// kept covers fields that have no effect here, such as pre_call_webhook_url, but may still hold a credential.
func (m mapper) kept(members Object) (mapped Object) {
	for _, member := range members {
		value := member.Value
		switch v := gjson.ParseBytes(value); {
		case secret.IsCredential(member.Name):
			value, _ = m.json(member.Name, v, named, 0)
		case strings.HasSuffix(member.Name, "_url") && v.Type == gjson.String:
			value = String(m.url(member.Name, v.Str))
		default:
			value = m.template(member.Name, value)
		}
		if value != nil {
			mapped = append(mapped, Member{member.Name, value})
		}
	}
	return mapped
}

// isSecret tells whether a template string is a credential. A stand-in is one under any name, so that it is never sent.
func isSecret(credentialName bool, template string) bool {
	if slices.Contains([]string{"true", "false", "null", "none"}, strings.ToLower(template)) {
		return false
	}
	return isStandIn(template) || (credentialName || strings.HasPrefix(template, "Bearer ")) && len(secretWords(template)) > 0
}

// secretWords returns the constant parts of a template that could be a credential: "Bearer %(token)s" and
// "sid=%(sid)s" have none.
func secretWords(template string) (words []string) {
	t, err := parseText(template)
	if err != nil {
		return []string{template}
	}
	if s, constant := t.constant(); constant && s != "" {
		return []string{s}
	}
	for _, p := range t {
		for _, word := range strings.FieldsFunc(p.literal, scrub.IsWordBreak) {
			if !strings.HasSuffix(word, "=") && !scrub.IsAuthScheme(word) {
				words = append(words, word)
			}
		}
	}
	return words
}
