package credential

import (
	"encoding/json"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"errand/internal/core/op"
	"errand/internal/core/secret"
)

const idPrefix = "cred"

var (
	namePattern = regexp.MustCompile(`^[A-Za-z0-9][\w.-]{0,63}$`)
	// pastedPrivateKey is loose, since x/oauth2 has the last word when it signs.
	pastedPrivateKey = regexp.MustCompile(`(?s)-----BEGIN (?:RSA )?PRIVATE KEY-----\r?\n.+-----END `)
)

// UsableName tells whether a credential can be called name.
func UsableName(name string) bool { return namePattern.MatchString(name) }

// membersOf gives the fields of a struct that are set, by their names in JSON.
func membersOf[T Definition | Settings | Secrets](v T) (members map[string]json.RawMessage) {
	encoded, _ := json.Marshal(v) // strings, lists and maps always encode
	_ = json.Unmarshal(encoded, &members)
	return members
}

// settle tidies what was typed, and refuses a definition that could not sign a request.
func (d *Definition) settle() error {
	if !UsableName(d.Name) {
		return op.Invalid("name must have up to 64 letters, digits, _, . and -, starting with a letter or digit").With("field", "name")
	}
	for _, step := range []func() error{d.checkFields, d.settleSecrets, d.settleOrigins, d.checkURLs, d.checkPlacement, d.checkHMAC} {
		if err := step(); err != nil {
			return err
		}
	}
	d.Scopes = strings.Fields(strings.Join(d.Scopes, " "))
	return nil
}

func (d *Definition) checkFields() error {
	known := slices.Concat([]string{"name", "type", "origins"}, fields[d.Type].required, fields[d.Type].optional)
	for _, name := range slices.Sorted(maps.Keys(membersOf(*d))) {
		if !slices.Contains(known, name) {
			return op.Invalid("%s is not for a credential of type %s, which takes %s", name, d.Type, strings.Join(known[2:], ", ")).With("field", name)
		}
	}
	if missing := d.Missing(); missing != nil {
		return op.Invalid("A credential of type %s needs %s", d.Type, strings.Join(missing, ", ")).With("field", missing[0])
	}
	for name := range d.Params {
		if secret.IsCredential(name) {
			return op.Invalid("params.%.60s looks like a secret, and params are shown to whoever may view agents", name).With("field", "params")
		}
	}
	return nil
}

func (d *Definition) settleSecrets() error {
	for _, name := range d.names() {
		value := d.Fields()[name]
		if name != "password" && name != "secret" { // only these can mean a space at their end
			*value = strings.TrimSpace(*value)
		}
		if name == "private_key" { // as it is copied from a service account's JSON file
			*value = strings.ReplaceAll(*value, `\n`, "\n")
		}
		switch {
		case *value == "":
			return op.Invalid("%s must not be blank", name).With("field", name)
		case strings.Contains(*value, secret.Mask), secret.IsPlaceholder(*value):
			return op.Invalid("%s holds a mask or a placeholder: send its real value, and nothing else", name).With("field", name)
		case name == "private_key" && !pastedPrivateKey.MatchString(*value):
			return op.Invalid("private_key must be an unencrypted RSA key in PEM, from its BEGIN line to its END line").With("field", name)
		case name != "private_key" && !httpguts.ValidHeaderFieldValue(*value):
			return op.Invalid("%s cannot hold a line break or another control character", name).With("field", name)
		}
	}
	return nil
}

var defaultPorts = map[string]string{"http": ":80", "https": ":443"}

// Origin is a URL's scheme, host and port, spelt so that equal origins are equal strings.
func Origin(u *url.URL) string {
	return strings.TrimSuffix(strings.ToLower(u.Scheme+"://"+u.Host), defaultPorts[u.Scheme])
}

func parseHTTP(text string) (*url.URL, bool) {
	u, err := url.Parse(strings.TrimSpace(text))
	return u, err == nil && defaultPorts[u.Scheme] != "" && u.Hostname() != "" && u.User == nil && !strings.Contains(u.Host, "*")
}

func (d *Definition) settleOrigins() error {
	origins := make([]string, len(d.Origins))
	for i, written := range d.Origins {
		u, ok := parseHTTP(written)
		if !ok {
			return op.Invalid("origins[%d] must be one http or https server, such as https://api.example.com", i).With("field", "origins")
		}
		origins[i] = Origin(u)
		if strings.Trim(u.Path, "/") != "" || u.RawQuery != "" {
			return op.Invalid("origins[%d] has a path, but a credential reaches the whole of a server: write %s", i, origins[i]).With("field", "origins")
		}
	}
	d.Origins = slices.Compact(slices.Sorted(slices.Values(origins)))
	return nil
}

func (d *Definition) checkURLs() error {
	for name, written := range map[string]*string{"token_url": &d.TokenURL, "authorization_url": &d.AuthorizationURL, "resource": &d.Resource} {
		*written = strings.TrimSpace(*written)
		switch u, ok := parseHTTP(*written); {
		case *written == "":
		case !ok:
			return op.Invalid("%s must be an http or https URL with no password in it", name).With("field", name)
		case secret.InQuery(u):
			return op.Invalid("%s holds a secret in its query, and is shown to whoever may view agents", name).With("field", name)
		}
	}
	return nil
}

func (d *Definition) checkPlacement() error {
	for name, header := range map[string]string{"header": d.Header, "timestamp_header": d.TimestampHeader} {
		if header != "" && !httpguts.ValidHeaderFieldName(header) {
			return op.Invalid("%s must be a header's name alone, such as X-Api-Key", name).With("field", name)
		}
	}
	switch {
	case d.Header != "" && d.Query != "":
		return op.Invalid("Give header or query, not both").With("field", "query")
	case !httpguts.ValidHeaderFieldValue(d.Prefix):
		return op.Invalid("prefix cannot hold a line break or another control character").With("field", "prefix")
	}
	return nil
}
