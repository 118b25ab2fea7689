package curl_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"errand/internal/functions/curl"
)

func TestWhatMustNotBeFrozen(t *testing.T) {
	for _, c := range []struct{ command, path, want, warning string }{
		{`https://a.test -H 'Idempotency-Key: my-key-1' -d a=1`, "Function.value.headers", `{"Idempotency-Key":"%($uuid)s"}`, "new value for each call"},
		{`https://a.test -H 'X-Id: {{$guid}}'`, "Function.value.headers", `{"X-Id":"%($uuid)s"}`, ""},
		{`https://a.test --json '{"idempotency_key": "7b1e", "n": 1}'`, "Function.parameters.required", `["n"]`, ""},
		{`https://a.test -H 'X-Timestamp: 1700000000'`, "Function.value.headers", `{"X-Timestamp":"1700000000"}`, "same value in every call"},
		{`'https://a.test?signature=9f86d081884c7d659a2f'`, "Function.parameters.required", `[]`, "holds a signature"},
		{
			`--aws-sigv4 aws:amz -u AKID:hush -H 'x-amz-security-token: brief' https://id.execute-api.eu-west-1.amazonaws.com/prod`,
			"[Credentials.0.definition.[region,service,access_key_id,secret_access_key,session_token],Function.value.[credential,api_token,headers]]",
			`[["eu-west-1","execute-api","AKID","hush","brief"],["id.execute-api.eu-west-1.amazonaws.com-aws-4b0b59"]]`, "",
		},
	} {
		result, err := curl.Import("curl "+c.command, nil)
		encoded, _ := json.Marshal(result)
		warnings := strings.Join(result.Warnings, " ")
		if got := gjson.GetBytes(encoded, c.path).Raw; err != nil || got != c.want || !strings.Contains(warnings, c.warning) || c.warning == "" && warnings != "" {
			t.Errorf("%s: got %s, %q, %v", c.command, got, warnings, err)
		}
	}
}
