package dashboard

import (
	"context"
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
	stored := storedCredentials(v)
	for _, c := range credentials {
		exists := slices.ContainsFunc(stored, func(s credential.Credential) bool { return s.Name == c.Definition.Name })
		needed = append(needed, neededCredential{c, exists})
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

// storeNeeded stores the credentials that the functions name, and warns of what is left to do. It replaces none.
func storeNeeded(v *visit, needed []neededCredential, functions request.Set) (made []credential.Credential, warnings []string, err error) {
	for _, n := range needed {
		name := n.Definition.Name
		isNamed := slices.ContainsFunc(functions, func(f request.Function) bool { return f.Value.Credential == name })
		isTyped := slices.ContainsFunc(n.Missing, func(field string) bool { return v.Value(n.field(field)) != "" })
		hasSecret := isTyped || n.Definition.Secrets != credential.Secrets{}
		needsNoSecret := len(n.Missing) > 0 && !isTyped && v.Test() // recordings answer without one
		if !isNamed || needsNoSecret || n.Stored && !hasSecret {
			continue
		}
		created, err := call(v, credential.CreateCredentialOp, n.filledIn(v))
		switch {
		case op.CodeOf(err) == op.CodeConflict, err != nil && n.Stored:
			warnings = append(warnings, "The credential "+name+" was stored already, and keeps its secret. Change it under Credentials.")
			continue
		case err != nil:
			return made, nil, n.atField(err)
		case n.Definition.Type == credential.OAuth2User && !v.Test():
			warnings = append(warnings, "Someone has yet to sign in for the credential "+name+". Do that under Credentials.")
		}
		made = append(made, created)
	}
	return made, warnings, nil
}

// forget deletes the credentials that were stored for a test, even if the browser has gone meanwhile.
func forget(v *visit, made []credential.Credential) {
	for _, c := range made {
		// One that stays is listed under Credentials, and the next test says that it keeps its secret.
		_, _ = op.Do(context.WithoutCancel(v.r.Context()), v.Gate, v.Caller, op.ViaDashboard, credential.DeleteCredentialOp, map[string]string{"credential_id": c.ID})
	}
}

func (n neededCredential) atField(err error) error {
	refusal, ok := errors.AsType[*op.Error](atCredentialField(err))
	if !ok || !slices.Contains(n.Missing, fieldOf(refusal)) {
		return err
	}
	name := fieldOf(refusal)
	return op.Invalid("%s", strings.Replace(refusal.Message, name, inputFor(name).Label, 1)).With("field", n.field(name))
}

func (n neededCredential) filledIn(v *visit) json.RawMessage {
	fields := request.Members([]byte(text(n.Definition)))
	for _, name := range n.Missing {
		if typed := v.Posted(n.field(name)); typed != "" {
			fields.Set(name, inputFor(name).read(typed))
		}
	}
	return fields.JSON()
}
