package request_test

import (
	"encoding/json"
	"strings"
	"testing"

	"errand/internal/functions/request"
)

const everywhere = `{
	"method": "POST", "url": "https://ann:hush-1@a.test/bot%(bot)s?q=1&apiKey=hush-2&token=%(t)s", "api_token": "Bearer hush-3",
	"headers": {"X-Api-Key": "hush-4", "Cookie": "a=%(t)s; sid=hush-5", "X-Team": "ops", "X-Auth-Token": "Bearer %(user_token)s"},
	"query": "{\"key\": \"hush-6\", \"n\": %(n)i}",
	"param": {"auth": {"type": "basic", "value": "hush-7777"}, "users": [{"password": 87654321}], "page_token": "abc"},
	"secrets": {"bot": "hush-8"}, "pre_call_webhook_url": "https://b.test/?token=hush-9"}`

func TestMasked(t *testing.T) {
	sameJSON(t, strings.ReplaceAll(`{
		"method": "POST", "url": "https://MASK@a.test/bot%(bot)s?q=1&apiKey=MASK&token=%(t)s", "api_token": "MASK",
		"headers": {"X-Api-Key": "MASK", "Cookie": "MASK", "X-Team": "ops", "X-Auth-Token": "Bearer %(user_token)s"},
		"query": "{\"key\":\"MASK\",\"n\":\"%(n)i\"}",
		"param": {"auth": {"type": "basic", "value": "MASK"}, "users": [{"password": "MASK"}], "page_token": "abc"},
		"secrets": {"bot": "MASK"}, "pre_call_webhook_url": "https://b.test/?token=MASK"}`, "MASK", request.Mask), parse(t, everywhere).Masked().Value)
}

func TestOrdinaryWordsAreNoCredentials(t *testing.T) {
	f := parse(t, post(`"headers": {"Acme-Key": "abc", "X-Upstream": "Bearer abc"}, "query": {"key": "abc"}, "param": {
		"key": "status", "value": 1, "project": {"key": "OPS"}, "maps": {"key": "AIza-1"}, "use_auth": "true", "auth": {"grant_type": "password"}}`))
	var places []string
	for _, c := range f.Value.Credentials() {
		places = append(places, c.Place)
	}
	if got := strings.Join(places, " "); got != "headers.Acme-Key headers.X-Upstream query.key param.maps.key" {
		t.Errorf("got %s", got)
	}
}

func TestShowHoldsNoCredential(t *testing.T) {
	shown, err := compile(t, strings.Replace(everywhere, "q=1", "q=%(user_token)s", 1)).Show(json.RawMessage(`{"t": "plain"}`), json.RawMessage(`{"user_token": "hush-10"}`))
	if err != nil {
		t.Fatal(err)
	}
	text, _ := json.Marshal(shown)
	if strings.Contains(string(text), "hush") || strings.Contains(string(text), "87654321") || !strings.Contains(shown.URL, "token=plain") {
		t.Errorf("got %s", text)
	}
}

func TestRestore(t *testing.T) {
	stored := request.Set{parse(t, everywhere)}
	edited := func(edit func(*request.Function)) request.Set {
		f := stored[0].Masked()
		edit(&f)
		return request.Set{f}
	}
	for name, edit := range map[string]func(*request.Function){
		"unchanged":   func(*request.Function) {},
		"renamed":     func(f *request.Function) { f.Name = "g" },
		"same origin": func(f *request.Function) { f.Value.URL = strings.Replace(f.Value.URL, "a.test/", "A.test:443/v2/", 1) },
	} {
		restored, warnings, err := edited(edit).Restore(stored)
		if err != nil || warnings != nil {
			t.Fatal(name, warnings, err)
		}
		want, _ := json.Marshal(stored[0].Value.Credentials())
		sameJSON(t, string(want), restored[0].Value.Credentials())
	}
	for name, edit := range map[string]func(*request.Function){
		"host":        func(f *request.Function) { f.Value.URL = strings.Replace(f.Value.URL, "a.test", "b.test", 1) },
		"port":        func(f *request.Function) { f.Value.URL = strings.Replace(f.Value.URL, "a.test", "a.test:8443", 1) },
		"scheme":      func(f *request.Function) { f.Value.URL = strings.Replace(f.Value.URL, "https", "http", 1) },
		"Host header": func(f *request.Function) { f.Value.Headers = json.RawMessage(`{"host": "b.test"}`) },
	} {
		restored, warnings, err := edited(edit).Restore(stored)
		if err != nil || len(warnings) == 0 || restored[0].Value.Credentials() != nil || restored[0].Validate("f") != nil {
			t.Errorf("another %s: kept %v, with %q, %v", name, restored[0].Value.Credentials(), warnings, err)
		}
	}
	moved := edited(func(f *request.Function) { f.Name, f.Value.URL = "g", "https://b.test" })
	if _, _, err := moved.Restore(stored); err == nil || !strings.Contains(err.Error(), "api_token of g is masked") {
		t.Errorf("got %v", err)
	}
}

func TestARestoredCredentialStaysMasked(t *testing.T) {
	stored := request.Set{parse(t, `{"method": "POST", "url": "https://ann:hush@a.test", "param": {"key": "hushed", "auth": {"value": "hush-7777"}}}`)}
	for _, value := range []string{
		at("?userinfo=MASK"),
		post(`"param": {"auth.value": "MASK"}`),
		post(`"param": {"auth": {"value": "MASK"}, "auth.value": "MASK"}`),
		post(`"param": {"key": "MASK", "value": 1}`),
		post(`"param.auth": {"value": "MASK"}`),
	} {
		restored, _, err := request.Set{parse(t, strings.ReplaceAll(value, "MASK", request.Mask))}.Restore(stored)
		if err != nil {
			continue
		}
		if shown, _ := json.Marshal(restored[0].Masked()); strings.Contains(string(shown), "hush") {
			t.Errorf("%s reads back as %s", value, shown)
		}
	}
}

func TestAToolHoldsNoCredential(t *testing.T) {
	const value = `{"method": "GET", "url": "https://a.test", "api_token": "hush"}`
	set, err := request.ParseSet([]byte(`{"tools": [{"name": "f", "value": `+value+`}, {"name": "end_call", "value": {"url": "https://b.test"}}],
		"tools_params": {"f": `+value+`}}`), "api_tools")
	if err != nil {
		t.Fatal(err)
	}
	if shown, _ := json.Marshal(request.Set{set[0].Masked()}); strings.Contains(string(shown), "hush") || set[1].Value.URL != "https://b.test" {
		t.Errorf("got %s, and the url %q", shown, set[1].Value.URL)
	}
	for _, misplaced := range []string{`"api_token": "hush"`, `"headers": {"X-Api-Key": "hush"}`, `"apiKey": "hush"`, `"needs_approval": true`} {
		f, err := request.Parse([]byte(`{"name": "f", `+misplaced+`, "value": `+value+`}`), "function")
		if err == nil {
			err = f.Validate("function")
		}
		if err == nil || !strings.Contains(err.Error(), "belongs in the request") {
			t.Errorf("%s: got %v", misplaced, err)
		}
	}
}
