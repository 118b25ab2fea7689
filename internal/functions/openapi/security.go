package openapi

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"

	"errand/internal/functions/credential"
	"errand/internal/functions/draft"
)

const authorization = "Authorization"

// The names under which Options.Credentials holds an OAuth client.
const clientID, clientSecret = "client_id", "client_secret"

func (d document) securitySchemes() *node {
	return cmp.Or(d.get("components").get("securitySchemes"), d.get("securityDefinitions"))
}

// addSecurity meets the best of the operation's alternative requirements.
func (b *builder) addSecurity() error {
	im := b.importer
	b.value.APIToken = im.Credentials[authorization]
	chosen := im.bestAlternative(cmp.Or(b.operation.get("security"), im.get("security")))
	for _, requirement := range chosen.list() {
		scheme, err := im.resolve(im.securitySchemes().get(requirement.name))
		switch {
		case err != nil:
			return err
		case scheme == nil:
			im.Warnings.Addf("The security scheme %.60s is not defined: give the whole header as credentials.Authorization.", requirement.name)
		case !isSupported(scheme):
			return fmt.Errorf("it signs in by %.40s, which errand does not support", cmp.Or(scheme.get("scheme").text(), scheme.get("type").text()))
		case isAWS(scheme) && !im.isGiven(requirement.name):
			region, service := credential.AWSScope(b.server.Hostname())
			b.useCredential(requirement.name, credential.Definition{Type: credential.AWSSigV4, Settings: credential.Settings{Region: region, Service: service}})
		case scheme.get("type").text() == "apiKey":
			b.placeCredential(scheme.get("in").text(), scheme.get("name").text(), requirement.name)
		case b.value.APIToken == "":
			b.addAuthorization(scheme, requirement)
		}
	}
	return nil
}

// addAuthorization meets a scheme that uses the Authorization header.
func (b *builder) addAuthorization(scheme, requirement *node) {
	given, word := b.importer.given(requirement.name), schemeWord(scheme)
	d := b.oauthDefinition(scheme, requirement)
	id, secret, isPair := strings.Cut(given, ":")
	switch {
	case isPair && d.Type == credential.OAuth2Client:
		d.ClientID, d.ClientSecret = id, secret
	case isPair && word == "Basic ":
		b.value.APIToken = word + base64.StdEncoding.EncodeToString([]byte(given))
		return
	case given != "":
		b.value.APIToken = word + strings.TrimPrefix(given, word)
		if d.Type != "" {
			b.importer.Warnings.Addf("credentials.%.60s is sent as a fixed access token, which will expire: give client_id and client_secret instead, and errand renews it.", requirement.name)
		}
		return
	case word == "Basic ":
		d.Type = credential.Basic
	case d.Type == "" && word == "Bearer ":
		d.Type = credential.Token
	case d.Type == "":
		d.Type, d.Prefix = credential.Token, word
	}
	b.useCredential(requirement.name, d)
}

// oauthDefinition describes the scheme's flow that needs no person, or else the one that needs one once. It has no
// Type if the scheme has neither. Version 2.0 gives one flow in the scheme itself, under another name.
func (b *builder) oauthDefinition(scheme, requirement *node) (d credential.Definition) {
	flow := func(name, swaggerName string) *node {
		if scheme.get("flow").text() == swaggerName {
			return scheme
		}
		return scheme.get("flows").get(name)
	}
	address := func(n *node) string {
		if resolved, err := b.server.Parse(n.text()); err == nil && n.text() != "" {
			return resolved.String()
		}
		return ""
	}
	switch client, user := flow("clientCredentials", "application"), flow("authorizationCode", "accessCode"); {
	case client != nil:
		d.Type, d.TokenURL = credential.OAuth2Client, address(client.get("tokenUrl"))
	case user != nil:
		d.Type, d.TokenURL, d.AuthorizationURL = credential.OAuth2User, address(user.get("tokenUrl")), address(user.get("authorizationUrl"))
	default:
		return d
	}
	d.ClientID, d.ClientSecret, d.Scopes = b.importer.given(clientID), b.importer.given(clientSecret), requirement.texts()
	return d
}

// useCredential makes the function name a stored credential, and tells whether it could: a function names only one.
func (b *builder) useCredential(purpose string, d credential.Definition) bool {
	if b.signed != nil {
		return false
	}
	b.signed = new(draft.NewCredential(d, b.server, purpose))
	return true
}

// noteCredential lists the credential of a function that was imported, with the scopes of all that name it.
func (im *importer) noteCredential(c draft.Credential) {
	name := c.Definition.Name
	if im.drafts[name] == nil {
		im.drafts[name] = &c
		return
	}
	known := &im.drafts[name].Definition
	for _, scope := range c.Definition.Scopes {
		if len(known.Scopes) < maxScopes && !slices.Contains(known.Scopes, scope) {
			known.Scopes = append(known.Scopes, scope)
		}
	}
}

// maxScopes is the most that a credential takes.
const maxScopes = 200

// How well an alternative can be met, from worst to best.
const (
	unsupported = iota
	needsCredential
	needsNothing
	allGiven
)

// bestAlternative may return nil. Many operations share one list, so the answer is kept.
func (im *importer) bestAlternative(alternatives *node) *node {
	if im.chosen[alternatives] == nil && alternatives.list() != nil {
		im.chosen[alternatives] = slices.MaxFunc(alternatives.list(), func(x, y *node) int { return im.preference(x) - im.preference(y) })
	}
	return im.chosen[alternatives]
}

func (im *importer) preference(alternative *node) int {
	if len(alternative.list()) == 0 {
		return needsNothing
	}
	preference := allGiven
	for _, requirement := range alternative.list() {
		scheme, _ := im.resolve(im.securitySchemes().get(requirement.name))
		if !isSupported(scheme) {
			return unsupported
		}
		hasClient := scheme.get("type").text() == "oauth2" && im.isGiven(clientID)
		if !im.isGiven(requirement.name) && !hasClient {
			preference = needsCredential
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

// isAWS reads the extension with which API Gateway marks a scheme as Signature Version 4.
func isAWS(scheme *node) bool {
	return strings.EqualFold(scheme.get("x-amazon-apigateway-authtype").text(), "awsSigv4")
}

// schemeWord is what stands before the credential in the Authorization header, with its space.
func schemeWord(scheme *node) string {
	word := cmp.Or(scheme.get("scheme").text(), "bearer")
	if scheme.get("type").text() == "basic" {
		word = "basic"
	}
	return strings.ToUpper(word[:1]) + strings.ToLower(word[1:]) + " "
}

// slot is where a parameter travels. Headers go by their names in lower case.
type slot struct{ in, name string }

func slotOf(in, name string) slot {
	if in == "header" {
		name = strings.ToLower(name)
	}
	return slot{in, name}
}

// carries tells whether a parameter has already been filled, as by a security scheme.
func (b *builder) carries(in, name string) bool {
	signsInHeader := b.signed != nil && b.signed.Definition.Header+b.signed.Definition.Query == ""
	return b.filled[slotOf(in, name)] || signsInHeader && slotOf(in, name) == slotOf("header", authorization)
}
