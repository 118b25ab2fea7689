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
		"only the caller's own key given": {
			options:   openapi.Options{Credentials: map[string]string{"api_key": "hush-3"}},
			arguments: `{"auth_user":"u"}`, context: `{"password":"p"}`, shown: `["session_id","auth_user","guests"]`,
			sent: `{"password":"p","auth":{"api_key":"hush-3","user":"u"}}`, warns: "call variable password",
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

func TestASchemeWithNoValueGetsAStoredCredential(t *testing.T) {
	const oauth = `"token_url":"https://api.example.test/token"`
	for scheme, want := range map[string]string{
		`{type: http, scheme: bearer}`:           `{"type":"token"}`,
		`{type: http, scheme: basic}`:            `{"type":"basic"}`,
		`{type: http, scheme: token}`:            `{"type":"token","prefix":"Token "}`,
		`{type: apiKey, in: header, name: X-Id}`: `{"type":"token","header":"X-Id"}`,
		`{type: apiKey, in: query, name: k}`:     `{"type":"token","query":"k"}`,
		`{type: apiKey, in: header, name: Authorization, x-amazon-apigateway-authtype: awsSigv4}`: `{"type":"aws_sigv4"}`,
		`{type: oauth2, flows: {clientCredentials: {tokenUrl: /token}}}`:                          `{"type":"oauth2_client",` + oauth + `,"scopes":["read","write"]}`,
		`{type: oauth2, flow: accessCode, tokenUrl: /token, authorizationUrl: /in}`: `{"type":"oauth2_user",` + oauth +
			`,"authorization_url":"https://api.example.test/in","scopes":["read","write"]}`,
	} {
		functions, result := imported(t, header+"paths: {/a: {get: {security: [{in: [read]}]}, put: {security: [{in: [read, write]}]}}}\n"+
			"components: {securitySchemes: {in: "+scheme+"}}", openapi.Options{})
		made, _ := json.Marshal(result.ToStore[0].Definition)
		if got := string(request.Members(made).Without("name", "origins").JSON()); got != want || len(result.ToStore) != 1 || result.ToStore[0].Missing == nil {
			t.Errorf("got  %s\nwant %s", got, want)
		}
		if value := functions["put_a"].Value; value.Credential != "api.example.test-in" || value.Credentials() != nil {
			t.Errorf("%s gave %+v", scheme, value)
		}
	}
}

func TestAKeyThatNoCredentialCanCarryIsLeftEmpty(t *testing.T) {
	functions, _ := imported(t, header+"paths: {/a: {get: {security: [{in: []}]}}}\ncomponents: {securitySchemes: {in: {type: apiKey, in: cookie, name: sid}}}", openapi.Options{})
	compiled, _ := request.Compile(functions["get_a"])
	if _, err := compiled.Build(nil, nil); err == nil || !strings.Contains(err.Error(), "secrets.sid of this function is empty") {
		t.Errorf("got %v", err)
	}
}
