package openapi

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"

	"errand/internal/functions/request"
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
			im.Warnings.Addf("The security scheme %.60s is not defined: give the whole header as credentials.Authorization.", requirement.name)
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
		if !im.isGiven(requirement.name) {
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

// carries tells whether a security scheme has already filled a parameter.
func (b *builder) carries(in, name string) bool {
	named := func(m request.Member) bool {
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
