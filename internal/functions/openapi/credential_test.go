package openapi_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"errand/internal/functions/openapi"
	"errand/internal/functions/request"
)

const signIn = header + `
paths:
  /in:
    post:
      requestBody:
        content:
          application/json:
            schema:
              required: [password, auth]
              properties:
                password: {type: string}
                token: {type: string}
                session_id: {type: string}
                auth: {required: [api_key], properties: {api_key: {type: string}, user: {type: string}}}
                guests: {type: array, items: {properties: {name: {type: string}, secret: {type: string}}}}
`

func TestCredentialsInABody(t *testing.T) {
	for name, c := range map[string]struct {
		options                                openapi.Options
		arguments, context, shown, sent, warns string
	}{
		"none given": {
			arguments: `{"auth_user":"u"}`, context: `{"password":"p"}`, shown: `["session_id","auth_user","guests"]`,
			sent: `{"password":"p","auth":{"api_key":"YOUR_API_KEY","user":"u"}}`, warns: "call variable password",
		},
		"given": {
			options: openapi.Options{Credentials: map[string]string{"password": "hush-1%", "token": "hush-2", "api_key": "hush-3"}},
			shown:   `["session_id","auth_user","guests"]`,
			sent:    `{"password":"hush-1%","token":"hush-2","auth":{"api_key":"hush-3"}}`, warns: "secret is a credential",
		},
		"named as arguments": {
			options:   openapi.Options{Arguments: []string{"password", "api_key"}},
			arguments: `{"password":"p","auth":{"api_key":"k"}}`, shown: `["password","session_id","auth","guests"]`,
			sent: `{"password":"p","auth":{"api_key":"k"}}`, warns: "token is a credential and was left out",
		},
	} {
		t.Run(name, func(t *testing.T) {
			functions, result := imported(t, signIn, c.options)
			f := functions["post_in"]
			if got := gjson.GetBytes(f.Parameters, "properties.@keys").Raw; got != c.shown || strings.Contains(string(f.Parameters), "secret") {
				t.Errorf("a model sees %s", f.Parameters)
			}
			if masked, _ := json.Marshal(f.Masked()); strings.Contains(string(masked), "hush") {
				t.Errorf("a credential is not masked: %s", masked)
			}
			if !strings.Contains(strings.Join(result.Warnings, "\n"), c.warns) {
				t.Errorf("no warning with %q in %q", c.warns, result.Warnings)
			}
			compiled, err := request.Compile(f)
			if err != nil {
				t.Fatal(err)
			}
			out, err := compiled.Build([]byte(c.arguments), []byte(c.context))
			if err != nil {
				t.Fatal(err)
			}
			if string(out.Body) != c.sent {
				t.Errorf("sent %s, want %s", out.Body, c.sent)
			}
		})
	}
}
