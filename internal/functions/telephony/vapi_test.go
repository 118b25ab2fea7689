package telephony_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"errand/internal/app/apptest"
	"errand/internal/core/op"
	"errand/internal/core/store/storetest"
)

// recorder answers 200, and hands over each request's query and body.
func recorder(t *testing.T) (url string, seen chan string) {
	seen = make(chan string, 10)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		seen <- r.URL.RawQuery + string(body)
		fmt.Fprint(w, `{"status": "ok"}`)
	}))
	t.Cleanup(server.Close)
	return server.URL, seen
}

func vapiMessage(call, tool, arguments, more string) string {
	return fmt.Sprintf(`{"message": {"type": "tool-calls", "call": {"id": %q, %s}, %s
		"toolCallList": [{"id": "t1", "function": {"name": %q, "arguments": %s}}]}}`, op.NewID("call"), call, more, tool, arguments)
}

func TestVapiControlsACallThatTwilioDoesNotCarry(t *testing.T) {
	s := apptest.Start(t, storetest.SQLite(t))
	twilio := newTwilio(t)
	twilio.connect(s.Client)
	hook := strings.TrimSuffix(voiceAgent(s.Client, "").MCPPath, "mcp") + "webhooks/vapi"
	control, commands := recorder(t)
	over := func(provider, sid string) string {
		return fmt.Sprintf(`"transport": {"provider": %q, "callSid": %q}, "monitor": {"controlUrl": %q}`, provider, sid, control+"/control")
	}
	arguments := map[string]string{"transfer_call": `{}`, "end_call": `{"reason": "done"}`}
	for tool, want := range map[string]string{
		"transfer_call": `{"type":"transfer","destination":{"type":"number","number":"+12025550199"}}`,
		"end_call":      `{"type":"end-call"}`,
	} {
		result := s.Post(hook, vapiMessage(over("vapi.sip", tool), tool, arguments[tool], "")).OK().Get("results.0")
		if !strings.Contains(result.Get("result").Str, `"done":true`) {
			t.Fatalf("%s answered %s", tool, result.Raw)
		}
		if got := <-commands; got != want {
			t.Errorf("%s sent %s", tool, got)
		}
	}
	twilio.did(t)

	onAnotherAccount := map[string]string{"transfer_call": "CA" + strings.Repeat("8", 32), "end_call": "CA" + strings.Repeat("9", 32)}
	for tool, sid := range onAnotherAccount {
		result := s.Post(hook, vapiMessage(over("twilio", sid), tool, arguments[tool], "")).OK()
		if len(commands) != 1 {
			t.Fatalf("%s answered %s", tool, result.Body)
		}
		<-commands
	}

	s.Post(hook, vapiMessage(over("twilio", inboundCall), "end_call", arguments["end_call"], "")).OK()
	twilio.did(t, "Calls/"+inboundCall+".json map[Status:[completed]]")
	s.Post(hook, vapiMessage(`"type": "inboundPhoneCall"`, "end_call", arguments["end_call"], fmt.Sprintf(`"artifact": {"variableValues": {"vapi_control_url": %q}},`, control))).OK()
	if len(commands) > 0 {
		t.Errorf("Vapi was also sent %s", <-commands)
	}
}

func TestVapisVariablesAreTrustedByTheirSource(t *testing.T) {
	s := apptest.Start(t, storetest.SQLite(t))
	api, sent := recorder(t)
	agent := s.Post("/agents", fmt.Sprintf(`{"name": "a", "tools_config": {"api_tools": {
		"tools": [{"name": "look", "description": "Look.", "parameters": {"type": "object", "properties": {}}}],
		"tools_params": {"look": {"method": "GET", "url": %q, "param": {"account": "%%(account)s", "consent": "%%(sms_consent)s"}}}}}}`, api)).OK()
	hook := "/agents/" + agent.Get("id").Str + "/webhooks/vapi"
	const squad = `"squadOverrides": {"variableValues": {"account": "squad", "sms_consent": "no"}}`
	static := func(account, consent string) string {
		return fmt.Sprintf(`"toolWithToolCallList": [{"toolCall": {"id": "t1"}, "parameters": [{"key": "account", "value": %q}, {"key": "sms_consent", "value": %q}]}],`, account, consent)
	}
	const merged = `{"account": "merged", "sms_consent": "yes"}`
	client := during(s.Client, `"sms_consent": "header"`)
	for _, tc := range []struct{ call, arguments, more, want string }{
		{squad, `{}`, `"artifact": {"variableValues": {"account": "model"}},`, "account=squad&consent=no"},
		{squad, merged, static("merged", "yes"), "account=merged&consent=yes"},
		{`"type": "inboundPhoneCall"`, merged, static("{{ looked_up }}", "{{ heard }}"), "account=merged&consent=header"},
		{`"type": "webCall", ` + squad, `{}`, "", "account=squad&consent=header"},
	} {
		if result := client.Post(hook, vapiMessage(tc.call, "look", tc.arguments, tc.more)).OK().Get("results.0"); result.Get("error").Exists() {
			t.Fatalf("%+v answered %s", tc, result.Raw)
		}
		if got := <-sent; got != tc.want {
			t.Errorf("%+v sent %s", tc, got)
		}
	}
	if result := client.Post(hook, vapiMessage(squad, "look", merged, "")).OK(); !result.Get("results.0.error").Exists() {
		t.Errorf("a model's own argument passed as a variable: %s", result.Body)
	}
}
