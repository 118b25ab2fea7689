package openapi

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"errand/internal/core/secret"
	"errand/internal/functions/credential"
	"errand/internal/functions/draft"
	"errand/internal/functions/request"
)

var (
	// Names that mark a credential in a header, and are more often data in a query or a body.
	dataInQuery = []string{"key", "appid"}
	dataInBody  = []string{"key", "appid", "sessionid", "signature"}
	// callersOwn are the body fields that sign a caller in, so that they are the same for every call.
	callersOwn = []string{"apikey", "apisecret", "clientsecret", "accesstoken"}
)

func (in input) bareName() string { return strings.ReplaceAll(draft.Words(in.name), " ", "") }

func (im *importer) isGiven(name string) bool {
	_, given := im.Credentials[name]
	return given
}

// isCredential tells whether no model may supply an input.
func (im *importer) isCredential(in input) bool {
	switch {
	case im.isGiven(in.name):
		return true
	case in.in == "path" || !secret.IsCredential(in.name) || slices.Contains(im.Arguments, in.name):
		return false
	case in.in == "header" || in.in == "cookie":
		return true
	case in.in == "query":
		return in.shape.is("string") && !slices.Contains(dataInQuery, in.bareName())
	}
	isText := in.shape.is("string") || in.shape.types() == nil && !slices.ContainsFunc(in.shape.sources, holdsSchemas)
	return isText && in.shape.get("enum") == nil && !slices.Contains(dataInBody, in.bareName())
}

// isNestedCredential goes by the name alone: a value given for an account's id is not meant for every id in a body.
func (im *importer) isNestedCredential(in input) bool {
	return secret.IsCredential(in.name) && im.isCredential(in)
}

// addCredential fills an input that no model may supply.
func (b *builder) addCredential(in input) {
	switch {
	case !b.importer.sends(in):
	case in.in == "body":
		b.place(in.in, in.name, b.bodyCredential(in))
	default:
		b.placeCredential(in.in, in.name, in.name)
	}
}

// sends tells whether a credential goes into the request. An optional one is left out unless a value was given.
func (im *importer) sends(in input) bool {
	if !in.required && !im.isGiven(in.name) {
		im.Warnings.Addf("%.60s is a credential and was left out: give it in credentials or, if a model should supply it, name it in arguments.", in.name)
		return false
	}
	return true
}

// withholds tells whether a property is kept out of an argument's schema.
func (im *importer) withholds(name string, property shape) bool {
	if !im.isNestedCredential(input{name: name, in: "body", shape: property}) {
		return false
	}
	im.Warnings.Addf("%.60s is a credential and was left out of a nested argument: if a model should supply it, name it in arguments.", name)
	return true
}

// bodyCredential returns the template for a credential in the body. Such a field may set a password as well as check
// one, so unless it is known to be the caller's own, the function asks for a call variable.
func (b *builder) bodyCredential(in input) string {
	if b.importer.isGiven(in.name) || slices.Contains(callersOwn, in.bareName()) {
		return b.constantCredential(in.name, in.name)
	}
	variable := b.parameters.Reserve(in.name)
	b.importer.Warnings.Addf("%.60s is a credential and is taken from the call variable %s: give it in credentials or, if a model should supply it, name it in arguments.",
		in.name, variable)
	return draft.Placeholder(variable, "string")
}

// maxOpened is how deep in a JSON body a credential can be filled.
const maxOpened = 3

// needsCredential tells whether an object holds a credential that must be sent.
func (b *builder) needsCredential(in input, levels int) bool {
	if levels == 0 || !in.required && len(b.importer.Credentials) == 0 || !b.hasFixedFields(in.shape) {
		return false
	}
	fields, _ := b.fieldsOf(in) // A fault in them is reported when the schema is written.
	return slices.ContainsFunc(fields, func(field input) bool {
		if b.importer.isNestedCredential(field) {
			return field.required || b.importer.isGiven(field.name)
		}
		return b.needsCredential(field, levels-1)
	})
}

// opened returns the template for a field of a JSON body: one argument or, for an object that needs a credential, an
// argument for each of its other fields.
func (b *builder) opened(in input, levels int) (json.RawMessage, error) {
	if !b.needsCredential(in, levels) {
		_, placeholder, err := b.argument(in)
		return request.String(placeholder), err
	}
	fields, err := b.fieldsOf(in)
	if err != nil {
		return nil, err
	}
	var object request.Object
	for _, field := range fields {
		member := request.Member{Name: request.Escape(field.name)}
		switch {
		case !b.importer.isNestedCredential(field):
			field.name = in.name + "_" + field.name
			if member.Value, err = b.opened(field, levels-1); err != nil {
				return nil, err
			}
		case b.importer.sends(field):
			member.Value = request.String(b.bodyCredential(field))
		default:
			continue
		}
		object = append(object, member)
	}
	return object.JSON(), nil
}

// given returns the value given for a name, or "".
func (im *importer) given(name string) string {
	im.credentialUsed[name] = true
	return im.Credentials[name]
}

// placeCredential fills a parameter with the value given for source. Without one, a stored credential fills it, or
// where none can, a secret that is left empty.
func (b *builder) placeCredential(in, name, source string) {
	value, isAuthorization := b.importer.given(source), slotOf(in, name) == slotOf("header", authorization)
	inSlot := map[string]credential.Settings{"header": {Header: name}, "query": {Query: name}}
	settings, storable := inSlot[in]
	switch {
	case isAuthorization && cmp.Or(b.value.APIToken, value) != "":
		b.value.APIToken = cmp.Or(b.value.APIToken, value)
	case value == "" && storable && b.useCredential(source, credential.Definition{Type: credential.Token, Settings: settings}):
		b.filled[slotOf(in, name)] = true
	case in == "cookie" && value != "":
		b.place(in, name, request.Escape(value))
	case in == "path":
		b.place(in, name, b.parameters.AddSecret(name, value))
	default:
		b.place(in, name, b.constantCredential(name, source))
	}
}

// constantCredential returns the template for a field's credential, which is masked by its name or else as a secret.
func (b *builder) constantCredential(name, source string) string {
	value := b.importer.given(source)
	if value == "" {
		b.importer.Warnings.Addf("No value was given for credentials.%.60s, so its functions have an empty secret, and send nothing until it is filled in.", source)
	} else if secret.IsCredential(name) {
		return request.Escape(value)
	}
	return b.parameters.AddSecret(name, value)
}

// checkCredentials refuses a credential that fits nothing, which is a slip of the pen.
func (im *importer) checkCredentials() error {
	valid := []string{authorization}
	for _, scheme := range im.securitySchemes().list() {
		valid = append(valid, scheme.name)
	}
	for _, name := range slices.Sorted(maps.Keys(im.Credentials)) {
		if !im.credentialUsed[name] && !slices.Contains(valid, name) {
			return OptionError{"credentials", fmt.Sprintf("credentials.%.60s is no security scheme or parameter of these operations: use %s", name, strings.Join(valid, ", "))}
		}
	}
	return nil
}
