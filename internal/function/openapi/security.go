package openapi

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"maps"
	"slices"
	"strings"

	"errand/internal/function"
	"errand/internal/function/draft"
)

const authorization = "Authorization"

func (d document) securitySchemes() *node {
	return cmp.Or(d.get("components").get("securitySchemes"), d.get("securityDefinitions"))
}

// addSecurity meets one of the operation's alternative requirements: one with given credentials if possible, else
// one that needs none, else the first that a function can meet.
func (b *builder) addSecurity() error {
	im := b.importer
	b.value.APIToken = im.Credentials[authorization]
	alternatives := cmp.Or(b.operation.get("security"), im.get("security")).list()
	if alternatives == nil {
		return nil
	}
	chosen := slices.MaxFunc(alternatives, func(x, y *node) int { return im.preference(x) - im.preference(y) })
	for _, requirement := range chosen.list() {
		scheme, err := im.resolve(im.securitySchemes().get(requirement.name))
		switch {
		case err != nil:
			return err
		case scheme == nil:
			im.warn("The security scheme %.60s is not defined: give the whole header as credentials.Authorization.", requirement.name)
		case !isSupported(scheme):
			return fmt.Errorf("it signs in by %.40s, and a function sends only a fixed credential", cmp.Or(scheme.get("scheme").text(), scheme.get("type").text()))
		case scheme.get("type").text() == "apiKey":
			b.placeCredential(scheme.get("in").text(), scheme.get("name").text(), requirement.name)
		case b.value.APIToken == "":
			b.value.APIToken = authorizationHeader(scheme, im.credential(requirement.name))
		}
	}
	return nil
}

func (im *importer) preference(alternative *node) int {
	if len(alternative.list()) == 0 {
		return 2
	}
	preference := 3
	for _, requirement := range alternative.list() {
		if scheme, _ := im.resolve(im.securitySchemes().get(requirement.name)); !isSupported(scheme) {
			return 0
		}
		if _, given := im.Credentials[requirement.name]; !given {
			preference = 1
		}
	}
	return preference
}

func isSupported(scheme *node) bool {
	switch scheme.get("type").text() {
	case "apiKey":
		return scheme.get("name").text() != "" && slices.Contains([]string{"header", "query", "cookie"}, scheme.get("in").text())
	case "http":
		return !slices.Contains([]string{"digest", "negotiate", "ntlm", "oauth"}, strings.ToLower(scheme.get("scheme").text()))
	case "basic", "oauth2", "openIdConnect":
		return true
	}
	return false
}

func authorizationHeader(scheme *node, credential string) string {
	word := cmp.Or(scheme.get("scheme").text(), "bearer")
	if scheme.get("type").text() == "basic" {
		word = "basic"
	}
	word = strings.ToUpper(word[:1]) + strings.ToLower(word[1:]) + " "
	if word == "Basic " && strings.Contains(credential, ":") {
		credential = base64.StdEncoding.EncodeToString([]byte(credential))
	}
	return word + strings.TrimPrefix(credential, word)
}

// credential returns the value given for a name or, with a warning, a stand-in for it.
func (im *importer) credential(name string) string {
	im.credentialUsed[name] = true
	if value, given := im.Credentials[name]; given {
		return value
	}
	standIn := "YOUR_" + strings.ToUpper(strings.ReplaceAll(draft.Words(name), " ", "_"))
	im.warn("No value was given for credentials.%.60s, so functions hold %.80s in its place.", name, standIn)
	return standIn
}

func (b *builder) placeCredential(in, name, source string) {
	switch {
	case in == "header" && strings.EqualFold(name, authorization):
		if b.value.APIToken == "" {
			b.value.APIToken = b.importer.credential(source)
		}
	case in == "cookie" || in != "path" && function.IsCredential(name):
		b.place(in, name, function.Escape(b.importer.credential(source)))
	default:
		b.place(in, name, b.parameters.AddSecret(name, b.importer.credential(source)))
	}
}

// addCredential fills an input that no model may supply. An optional one is left out unless a value was given.
func (b *builder) addCredential(in input) {
	if _, given := b.importer.Credentials[in.name]; given || in.required {
		b.placeCredential(in.in, in.name, in.name)
	}
}

// isCredential tells the caller's credentials from an API's data. The key of a cache entry and a new user's password
// are data, so outside headers and cookies a name must be unmistakable, or be one that the importer was told of.
func (b *builder) isCredential(in input) bool {
	if _, given := b.importer.Credentials[in.name]; given {
		return true
	}
	switch joined := strings.ReplaceAll(draft.Words(in.name), " ", ""); in.in {
	case "path":
		return false
	case "header", "cookie":
		return function.IsCredential(in.name)
	case "query":
		return function.IsCredential(in.name) && in.shape.is("string") && joined != "key" && joined != "appid"
	default:
		return joined == "apikey" || joined == "apisecret" || joined == "clientsecret"
	}
}

// carries tells whether a security scheme has already filled a parameter.
func (b *builder) carries(in, name string) bool {
	named := func(m function.Member) bool {
		return m.Name == name || in == "header" && strings.EqualFold(m.Name, name)
	}
	switch in {
	case "query":
		return slices.ContainsFunc(b.query, named)
	case "header":
		return slices.ContainsFunc(b.headers, named)
	}
	return in == "cookie" && slices.ContainsFunc(b.cookies, func(cookie string) bool { return strings.HasPrefix(cookie, name+"=") })
}

// checkCredentials refuses a credential that fits nothing, which is a slip of the pen.
func (im *importer) checkCredentials() error {
	valid := []string{authorization}
	for _, scheme := range im.securitySchemes().list() {
		valid = append(valid, scheme.name)
	}
	for _, name := range slices.Sorted(maps.Keys(im.Credentials)) {
		if !im.credentialUsed[name] && !slices.Contains(valid, name) {
			return fmt.Errorf("credentials.%.60s is no security scheme or parameter of these operations: use %s", name, strings.Join(valid, ", "))
		}
	}
	return nil
}
