package dashboard

import (
	"encoding/json"
	"errors"
	"strings"

	"errand/internal/core/op"
	"errand/internal/functions/credential"
	"errand/internal/functions/request"
)

const credentialsPath = "/functions/credentials"

// storedCredentials lists what a menu offers.
func storedCredentials(v *visit) []credential.Credential {
	return loadIfAllowed(v, credential.ListCredentialsOp, nil).Credentials
}

type credentialList struct {
	window[credential.Credential]
}

func (credentialList) TypeOf(c credential.Credential) string { return typeOfCredential(c.Type).Title }

func listCredentials(v *visit) error {
	return v.page("credentials", "Credentials", credentialList{windowOf(v, load(v, credential.ListCredentialsOp, nil).Credentials)})
}

func newCredential(v *visit) error {
	if err := need(v, credential.CreateCredentialOp); err != nil {
		return err
	}
	kind := typeOfCredential(credential.Type(v.Value("type")))
	if kind.Type == "" {
		return v.page("credential-types", "New credential", credentialTypes)
	}
	return v.page("credential", "New credential", formOfCredential(credential.Credential{Type: kind.Type}))
}

func showCredential(v *visit) error {
	c := load(v, credential.GetCredentialOp, v.params("credential_id"))
	return v.page("credential", c.Name, formOfCredential(c))
}

func createCredential(v *visit) error {
	fields, _, err := formOfCredential(credential.Credential{Type: credential.Type(v.Value("type"))}).read(v)
	if err != nil {
		return err
	}
	fields.Set("name", request.String(v.Value("name")))
	fields.Set("type", request.String(v.Value("type")))
	c, err := call(v, credential.CreateCredentialOp, fields.JSON())
	switch {
	case err != nil:
		return atCredentialField(err)
	case c.Status == credential.NeedsPerson:
		return v.done(credentialsPath+"/"+c.ID, "")
	}
	return v.done(credentialsPath, "Credential saved.")
}

func updateCredential(v *visit) error {
	c, err := call(v, credential.GetCredentialOp, v.params("credential_id"))
	if err != nil {
		return err
	}
	if v.Value("updated_at") != text(c.UpdatedAt.UnixMilli()) {
		return op.Conflict("Someone has changed this credential since you opened it. Reload the page to see how it stands")
	}
	fields, cleared, err := formOfCredential(c).read(v)
	if err != nil {
		return err
	}
	fields.Set("credential_id", request.String(c.ID))
	if cleared != nil {
		fields.Set("clear", asJSON(text(cleared)))
	}
	if _, err := call(v, credential.UpdateCredentialOp, fields.JSON()); err != nil {
		return atCredentialField(err)
	}
	return v.done(credentialsPath+"/"+c.ID, "Credential saved.")
}

// connectCredential sends the person to the provider, which sends them back to the credential's page.
func connectCredential(v *visit) error {
	c, err := call(v, credential.ConnectCredentialOp, v.params("credential_id"))
	if err != nil {
		return err
	}
	return v.goTo(c.ConnectURL)
}

func errRequired(field string) error { return op.Invalid("%s is required", field).With("field", field) }

// fieldOf names the argument that a refusal is about, if it says.
func fieldOf(refusal *op.Error) (name string) {
	_ = json.Unmarshal(refusal.Details["field"], &name) // anything else names no field
	return name
}

// atCredentialField leaves the type's name and the list of its fields out of a refusal, since the form shows both.
func atCredentialField(err error) error {
	refusal, ok := errors.AsType[*op.Error](err)
	switch {
	case !ok:
		return err
	case refusal.Code == op.CodeConflict:
		return refusal.With("field", "name")
	case strings.HasPrefix(refusal.Message, "A credential of type "):
		return errRequired(fieldOf(refusal))
	}
	return refusal
}
