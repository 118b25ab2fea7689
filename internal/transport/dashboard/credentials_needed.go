package dashboard

import (
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strings"

	"errand/internal/core/op"
	"errand/internal/functions/credential"
	imported "errand/internal/functions/draft"
	"errand/internal/functions/request"
)

// A neededCredential is one that imported functions name. The import's form asks for what it lacks, and stores it.
type neededCredential struct {
	imported.Credential
	// Stored marks one that was there before the import. Other functions may use it, so it is left as it is.
	Stored bool
}

// field names an input by the credential's type, since its name follows the base URL.
func (n neededCredential) field(name string) string {
	return "needed:" + string(n.Definition.Type) + ":" + n.Definition.Header + n.Definition.Query + ":" + name
}

// Inputs are the fields that it lacks.
func (n neededCredential) Inputs() (inputs []credentialInput) {
	for _, name := range n.Missing {
		input := inputFor(name)
		input.Field = n.field(name)
		inputs = append(inputs, input)
	}
	return inputs
}

// neededFor also gives an importer's warnings without its advice on these credentials, which is for callers of the API.
func neededFor(v *visit, credentials []imported.Credential, warnings []string) (needed []neededCredential, others []string) {
	stored, carried := storedCredentials(v), neededIn(v)
	for _, c := range credentials {
		name := c.Definition.Name
		exists := slices.ContainsFunc(stored, func(s credential.Credential) bool { return s.Name == name })
		isOurs := slices.ContainsFunc(carried, func(n neededCredential) bool { return n.Definition.Name == name && !n.Stored })
		needed = append(needed, neededCredential{c, exists && !isOurs})
		warnings = slices.DeleteFunc(warnings, func(warning string) bool { return warning == c.Advice() })
	}
	return needed, warnings
}

// neededIn reads the credentials that a form carries.
func neededIn(v *visit) (needed []neededCredential) {
	for _, carried := range v.r.Form["needed"] {
		var n neededCredential
		if v.r.Method == http.MethodPost && json.Unmarshal([]byte(carried), &n) == nil {
			needed = append(needed, n)
		}
	}
	return needed
}

// storeNeeded stores the credentials that the functions name, and warns of what is left to do.
func storeNeeded(v *visit, needed []neededCredential, functions request.Set) (warnings []string, err error) {
	for _, n := range needed {
		name := n.Definition.Name
		isNamed := slices.ContainsFunc(functions, func(f request.Function) bool { return f.Value.Credential == name })
		isTyped := slices.ContainsFunc(n.Missing, func(field string) bool { return v.Value(n.field(field)) != "" })
		switch {
		case !isNamed:
		case n.Stored && (isTyped || n.Definition.Secrets != credential.Secrets{}):
			warnings = append(warnings, "The credential "+name+" was stored already, and keeps its secret. Change it under Credentials.")
		case n.Stored:
		case len(n.Missing) > 0 && !isTyped && v.Test(): // recordings need no secret
		default:
			if err := n.store(v); err != nil {
				return nil, n.atField(err)
			}
			if n.Definition.Type == credential.OAuth2User && !v.Test() {
				warnings = append(warnings, "Someone has yet to sign in for the credential "+name+". Do that under Credentials.")
			}
		}
	}
	return warnings, nil
}

func (n neededCredential) atField(err error) error {
	refusal, ok := errors.AsType[*op.Error](atCredentialField(err))
	if !ok || !slices.Contains(n.Missing, fieldOf(refusal)) {
		return err
	}
	name := fieldOf(refusal)
	return op.Invalid("%s", strings.Replace(refusal.Message, name, inputFor(name).Label, 1)).With("field", n.field(name))
}

func (n neededCredential) store(v *visit) error {
	fields := request.Members([]byte(text(n.Definition)))
	for _, name := range n.Missing {
		if typed := v.Posted(n.field(name)); typed != "" {
			fields.Set(name, inputFor(name).read(typed))
		}
	}
	_, err := call(v, credential.CreateCredentialOp, fields.JSON())
	if op.CodeOf(err) == op.CodeConflict { // an earlier test of this form made it
		fields = append(fields.Without("name", "type"), request.Member{Name: "credential_id", Value: request.String(n.Definition.Name)})
		_, err = call(v, credential.UpdateCredentialOp, fields.JSON())
	}
	return err
}
