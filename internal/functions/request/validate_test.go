package request_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"errand/internal/core/secret"
	"errand/internal/functions/request"
)

func sameJSON(tb testing.TB, want string, value any) {
	tb.Helper()
	got, err := json.Marshal(value)
	if err != nil {
		tb.Fatal(err)
	}
	decode := func(text string) (v any) {
		decoder := json.NewDecoder(strings.NewReader(text))
		decoder.UseNumber()
		if err := decoder.Decode(&v); err != nil {
			tb.Fatal(err, text)
		}
		return v
	}
	if diff := cmp.Diff(decode(want), decode(string(got))); diff != "" {
		tb.Error(diff)
	}
}

func TestValidateSaysWhatAndWhere(t *testing.T) {
	value := func(value string) string { return `{"name": "f", "value": ` + value + `}` }
	tool := func(members string) string { return `{` + members + `, "value": ` + at("") + `}` }
	property := func(schema string) string {
		return tool(`"name": "f", "parameters": {"properties": {"a": ` + schema + `}}`)
	}
	for written, want := range map[string]string{
		`[]`:                                  "function must be an object",
		`{"name": "f"}`:                       "function.value must be an object",
		tool(`"name": 3`):                     "function.name must be a string, not number",
		tool(`"key": "custom_task"`):          "function.name is required",
		tool(`"name": "check order"`):         `function.name "check order" is not usable`,
		tool(`"name": "f", "key": "other"`):   "function.key must be one of custom_task, ",
		tool(`"name": "f", "parameters": []`): "function.parameters must be an object",
		tool(`"name": "f", "pre_call_message": {"en": 1}`):              "function.pre_call_message must be a string",
		tool(`"name": "f", "parameters": {"type": "array"}`):            `function.parameters.type must be "object"`,
		tool(`"name": "f", "parameters": {"required": ["a"]}`):          `function.parameters.required names "a"`,
		tool(`"name": "f", "parameters": {"properties": {"a[0]": {}}}`): `function.parameters.properties has the unusable name "a[0]"`,
		property(`"string"`):                                                           "function.parameters.properties.a must be a schema",
		property(`{"items": {"type": "text"}}`):                                        "function.parameters.properties.a.items.type must be one of string, ",
		property(`{"minimum": "1"}`):                                                   "function.parameters.properties.a.minimum must be a number",
		property(`{"$ref": "https://b.test/s"}`):                                       "function.parameters.properties.a.$ref must point inside",
		value(`{"url": "https://a.test"}`):                                             "function.value.method is required: one of GET, POST, PUT, PATCH, DELETE",
		value(`{"method": "TRACE"}`):                                                   "function.value.method must be one of GET, POST, PUT, PATCH, DELETE, not TRACE",
		value(`{"method": "GET", "url": null}`):                                        "function.value.url is required",
		value(`{"method": "GET", "url": "a.test/x"}`):                                  "function.value.url must be an http or https URL",
		value(`{"method": "GET", "url": "file:///etc/hosts"}`):                         "function.value.url must be an http or https URL",
		value(`{"method": "GET", "url": "%(base)s/x"}`):                                "function.value.url has a placeholder in its host",
		value(at(`%(rest)s`)):                                                          "function.value.url has a placeholder in its host",
		value(at(`:%(port)i/`)):                                                        "function.value.url has a placeholder in its host",
		value(get(`"headers": {"host": "%(h)s"}`)):                                     "function.value.headers.host cannot hold a placeholder",
		value(get(`"headers": {"a b": "c"}`)):                                          "function.value.headers.a b is not a valid header name",
		value(get(`"headers": ["a"]`)):                                                 "function.value.headers must be an object",
		value(get(`"api_token": "a\nb"`)):                                              "function.value.api_token cannot hold a line break",
		value(get(`"param": [1]`)):                                                     "function.value.param must be an object",
		value(post(`"param": 3`)):                                                      "function.value.param must be an object",
		value(post(`"param": "{'a': 1}"`)):                                             "function.value.param is a string that holds no valid JSON",
		value(post(`"param": {"a": [0, "%(b)"]}`)):                                     "function.value.param.a[1] has a broken placeholder",
		value(post(`"param": {"%(k)s": 1}`)):                                           "function.value.param.%(k)s has a placeholder in its name",
		value(post(`"in_query": ["a"]`)):                                               `function.value.in_query names "a"`,
		value(post(`"body_type": "yaml"`)):                                             "function.value.body_type must be one of",
		value(post(`"styles": {"a": "csv"}`)):                                          "function.value.styles.a must be one of",
		value(post(`"timeout_s": 121`)):                                                "function.value.timeout_s must be above 0 and at most 120",
		value(post(`"timeout_s": "5"`)):                                                "function.value.timeout_s must be a number",
		value(post(`"response_filter": ".a |"`)):                                       "function.value.response_filter is not a jq program",
		value(post(`"param": ` + strings.Repeat("[", 100) + strings.Repeat("]", 100))): "function.value.param[0]",
		`{"name": "end_call", "value": {"needs_approval": true}}`:                      "function.value.needs_approval cannot be set on end_call",
	} {
		f, err := request.Parse(json.RawMessage(written), "function")
		if err == nil {
			err = f.Validate("function")
		}
		if err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%.200s:\n got %v\nwant %s", written, err, want)
		}
	}
}

func TestSetSaysWhatAndWhere(t *testing.T) {
	for written, want := range map[string]string{
		`{"tools": {}}`:               "api_tools.tools must be a list",
		`{"tool": []}`:                "api_tools.tool is unknown",
		`{"tools": [{}]}`:             "api_tools.tools[0].name is required",
		`{"tools": [{"name": "f"}]}`:  "api_tools.tools_params.f is required: the tool f has no request",
		`{"tools_params": {"f": {}}}`: "api_tools.tools_params.f belongs to no tool",
		`{"tools": [{"name": "f"}], "tools_params": {"f": {}}}`:   "api_tools.tools_params.f.method is required",
		`{"tools": [{"name": "end_call"}, {"name": "end_call"}]}`: "api_tools.tools[1].name is a duplicate: tools[0] is also named end_call",
	} {
		set, err := request.ParseSet(json.RawMessage(written), "api_tools")
		if err == nil {
			_, err = set.Validate("api_tools")
		}
		if err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%s:\n got %v\nwant %s", written, err, want)
		}
	}
}

func TestStoredToolsComeBackUnchanged(t *testing.T) {
	const written = `{
		"tools": [
			{"name": "f", "description": "", "strict": true, "pre_call_message": {"hi": "एक क्षण", "en": "One moment"}},
			{"name": "transfer_call_sales"}, {"name": "end_call"}],
		"tools_params": {
			"f": {"method": "POST", "url": "https://a.test?a=1&b=2", "api_token": null, "headers": "{}", "param": "{\"n\": %(n)d}", "scope": "node"},
			"transfer_call_sales": {"url": null, "param": {"id": 12345678901234567890}, "pre_call_message": "Hold on"}}}`
	set, err := request.ParseSet(json.RawMessage(written), "api_tools")
	if err != nil {
		t.Fatal(err)
	}
	warnings, err := set.Validate("api_tools")
	if err != nil || !slices.Contains(warnings, "f: the request's field scope is kept but has no effect") {
		t.Errorf("got %q, %v", warnings, err)
	}
	sameJSON(t, written, set)
	got := []string{set[0].Message("hi-IN"), set[0].Message("fr"), set[1].Message("en"), string(set[1].Kind())}
	if want := []string{"एक क्षण", "One moment", "Hold on", "transfer_call"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestToolsAsTextAndInOpenAIsShape(t *testing.T) {
	set, err := request.ParseSet(json.RawMessage(`{"tools": "[{\"type\": \"function\", \"function\": {\"name\": \"f\"}}]", "tools_params": {"f": `+at("")+`}}`), "api_tools")
	if err != nil {
		t.Fatal(err)
	}
	sameJSON(t, `{"tools": [{"name": "f"}], "tools_params": {"f": `+at("")+`}}`, set)
}

func TestCatalogTemplatesAreValid(t *testing.T) {
	for _, key := range request.Keys {
		if err := request.TemplateFor(key).Validate("template"); err != nil {
			t.Error(key, err)
		}
	}
}

func TestIsCredential(t *testing.T) {
	for want, names := range map[bool]string{
		true:  "Authorization X-API-Key apikey apiKey key token access_token X-Auth-Token client_secret password Cookie Ocp-Apim-Subscription-Key auth",
		false: "page_token nextPageToken Idempotency-Key max_tokens author keyword monkey sort_key passenger secretary Content-Type",
	} {
		for name := range strings.FieldsSeq(names) {
			if secret.IsCredential(name) != want {
				t.Errorf("secret.IsCredential(%q) is not %v", name, want)
			}
		}
	}
}

func TestAMisspeltFieldIsRefused(t *testing.T) {
	for written, meant := range map[string]string{
		"need_approval": "needs_approval", "needsApproval": "needs_approval", "header": "headers", "params": "param", "timeout_ms": "timeout_s", "URI": "url",
		"scope": "", "nodes": "", "pre_call_message": "", "pre_call_webhook_url": "", "id": "",
	} {
		err := parse(t, post(`"`+written+`": "1"`)).Validate("function")
		if (err == nil) != (meant == "") || err != nil && !strings.HasSuffix(err.Error(), "spelt "+meant) {
			t.Errorf("%s: got %v", written, err)
		}
	}
}
