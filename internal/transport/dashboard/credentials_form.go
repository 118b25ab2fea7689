package dashboard

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"errand/internal/functions/credential"
	"errand/internal/functions/request"
)

// A credentialType is one of the types, as a person chooses it.
type credentialType struct {
	Type           credential.Type
	Title, Summary string
	// open are the optional fields that most people need. The others are folded away.
	open []string
}

var credentialTypes = []credentialType{
	{credential.Token, "API key or token", "A fixed secret, sent in a header or in the query.", []string{"header"}},
	{credential.Basic, "User name and password", "HTTP Basic authentication.", []string{"username", "password"}},
	{credential.OAuth2User, "OAuth, as a person", "Someone signs in once in the browser. Also for MCP servers.", []string{"resource", "client_secret", "scopes"}},
	{credential.OAuth2Client, "OAuth, as an application", "Client credentials. Tokens are fetched and renewed for you.", []string{"scopes"}},
	{credential.JWTBearer, "Service account", "A private key signs a JWT for a token, as at Google or Salesforce.", []string{"subject", "scopes"}},
	{credential.AWSSigV4, "AWS", "Each request is signed with Signature Version 4.", nil},
	{credential.HMAC, "HMAC signature", "Each request is signed with a shared secret.", []string{"message", "header"}},
}

// typeOfCredential gives the zero credentialType for a name that is none.
func typeOfCredential(name credential.Type) credentialType {
	if i := slices.IndexFunc(credentialTypes, func(t credentialType) bool { return t.Type == name }); i >= 0 {
		return credentialTypes[i]
	}
	return credentialType{}
}

// A credentialInput is one field of a credential in a form.
type credentialInput struct {
	Label, Example, Hint string
	Choices              []string
	// Lines marks a field that takes several.
	Lines bool

	// name is the field's in JSON, and Field the input's in its form.
	name, Field, Value string
	Secret, Optional   bool
	// Kept marks a secret that stays as it is stored if nothing is typed.
	Kept bool
}

var credentialInputs = map[string]credentialInput{
	"origins":           {Label: "Servers that it may be sent to", Example: "https://api.example.com", Hint: "One a line. It is sent nowhere else.", Lines: true},
	"header":            {Example: "X-Api-Key", Hint: "Left empty, a token goes as “Authorization: Bearer”, and a signature as X-Signature."},
	"query":             {Label: "Query field", Hint: "For an API that takes it in the address, in place of a header."},
	"prefix":            {Hint: "Text that goes before it, with any space, as in “Token ”."},
	"token_url":         {Example: "https://auth.example.com/oauth/token"},
	"authorization_url": {Example: "https://auth.example.com/oauth/authorize"},
	"resource":          {Label: "MCP server's URL", Example: "https://mcp.example.com/mcp", Hint: "For an MCP server this is usually enough: the fields below are found from it."},
	"client_auth":       {Label: "Where the client secret goes", Choices: []string{"header", "body"}},
	"scopes":            {Hint: "With spaces between them."},
	"params":            {Label: "Further fields", Example: "audience=https://api.example.com", Hint: "One NAME=value a line.", Lines: true},
	"issuer":            {Hint: "The service account's email address, or the application's client ID."},
	"subject":           {Hint: "The user to act as."},
	"private_key":       {Example: "-----BEGIN PRIVATE KEY-----", Lines: true},
	"refresh_token":     {Hint: "If you have one already, nobody has to sign in."},
	"username":          {Label: "User name"},
	"region":            {Example: "eu-west-1"},
	"service":           {Example: "execute-api"},
	"message":           {Label: "What is signed", Example: "{body}", Hint: "Text with {method} {url} {host} {target} {path} {query} {body} {body_sha256} {timestamp} {timestamp_ms}.", Lines: true},
	"algorithm":         {Choices: []string{"sha256", "sha512", "sha1"}},
	"encoding":          {Label: "Encoding of the signature", Choices: []string{"hex", "base64"}},
	"secret_encoding":   {Label: "Encoding of the secret", Choices: []string{"text", "hex", "base64"}},
}

func inputFor(name string) credentialInput {
	input := credentialInputs[name]
	if input.Label == "" {
		input.Label = label(name)
	}
	input.name, input.Field, input.Secret = name, name, new(credential.Secrets).Fields()[name] != nil
	return input
}

// read gives the field's JSON for what was typed. The operation trims those fields in which a space cannot be meant.
func (input credentialInput) read(typed string) json.RawMessage {
	typed = withPlainNewlines(typed)
	switch {
	case input.name == "origins", input.name == "scopes":
		return asJSON(text(strings.Fields(typed)))
	case input.Secret, input.name == "prefix", input.name == "message":
		return request.String(typed)
	}
	return request.String(strings.TrimSpace(typed))
}

// shown is the text of a stored setting.
func (input credentialInput) shown(setting gjson.Result) string {
	if setting.Type != gjson.JSON {
		return setting.Str
	}
	var items []string
	for name, item := range setting.ForEach {
		if setting.IsObject() {
			item.Str = name.Str + "=" + item.Str
		}
		items = append(items, item.Str)
	}
	if input.Lines {
		return strings.Join(items, "\n")
	}
	return strings.Join(items, " ")
}

// A credentialForm adds a credential, or edits a stored one.
type credentialForm struct {
	credential.Credential
	Kind         credentialType
	Open, Folded []credentialInput
}

func formOfCredential(c credential.Credential) credentialForm {
	form := credentialForm{Credential: c, Kind: typeOfCredential(c.Type)}
	required, optional := c.Type.Fields()
	names := slices.Concat([]string{"origins"}, required, optional)
	if i := slices.Index(names, "resource"); i >= 0 { // it can stand in for all the others
		names = slices.Insert(slices.Delete(names, i, i+1), 0, "resource")
	}
	settings := gjson.Parse(text(c.Settings))
	for _, name := range names {
		input := inputFor(name)
		input.Value, input.Optional, input.Kept = input.shown(settings.Get(name)), slices.Contains(optional, name), input.Secret && c.ID != ""
		isOpen := slices.Contains(form.Kind.open, name) && (name != "resource" || c.ID == "") // only a new one is found from it
		if input.Optional && input.Value == "" && !isOpen {
			form.Folded = append(form.Folded, input)
		} else {
			form.Open = append(form.Open, input)
		}
	}
	return form
}

// read gives the fields that were filled in, and the optional ones that are to be removed.
func (form credentialForm) read(v *visit) (fields request.Object, cleared []string, err error) {
	for _, input := range slices.Concat(form.Open, form.Folded) {
		switch isFilled := v.Value(input.name) != ""; {
		case isFilled && input.name == "params":
			params, err := v.lines(input.name)
			if err != nil {
				return nil, nil, err
			}
			fields.Set(input.name, asJSON(text(params)))
		case isFilled:
			fields.Set(input.name, input.read(v.Posted(input.name)))
		case input.Value != "" && !input.Optional:
			return nil, nil, errRequired(input.name)
		case input.Value != "", slices.Contains(v.r.PostForm["clear"], input.name):
			cleared = append(cleared, input.name)
		}
	}
	return fields, cleared, nil
}
