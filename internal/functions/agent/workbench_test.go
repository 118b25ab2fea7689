package agent_test

import (
	"strings"
	"testing"

	"errand/internal/app"
	"errand/internal/app/apptest"
	"errand/internal/core/access"
	"errand/internal/core/op"
	"errand/internal/core/store/storetest"
)

func TestValidateTakesThreeShapes(t *testing.T) {
	s := apptest.Start(t, storetest.SQLite(t))
	const tool, request = `{"name":"f","key":"custom_task","description":"Finds."}`, `{"method":"GET","url":"https://a.test","api_token":null}`
	const editorForm = `{"name":"f","description":"Finds.","value":` + request + `}`
	for _, body := range []string{`{"function":` + editorForm + `}`, `{"tool":` + tool + `,"tool_params":` + request + `}`} {
		s.Post("/tools/validate", body).Has("valid", "true").Has("tool", tool).Has("tool_params", request).Has("function.value", request)
	}
	s.Post("/tools/validate", `{"api_tools":{"tools":[`+tool+`],"tools_params":{"f":`+request+`}}}`).Has("@this", `{"valid":true}`)
	for body, want := range map[string]string{
		`{}`:                                     "Send the function under 'function' (with its request under 'value')",
		editorForm:                               "Send the function under 'function' (with its request under 'value')",
		`{"function": "f"}`:                      "function must be an object",
		`{"function": {}, "api_tools": {}}`:      "Send exactly one of",
		`{"tool":` + tool + `}`:                  "tool_params must be an object",
		`{"api_tools":{"tools":[` + tool + `]}}`: "api_tools.tools_params.f is required",
	} {
		s.Post("/tools/validate", body).Refused(400, want)
	}
	viewer := s.NewKey(access.NewKey{Role: op.Viewer})
	viewer.Get("/tools/catalog").Has("tools.#.key", `["check_availability_of_slots","book_appointment","transfer_call","end_call","custom_task"]`)
	viewer.Post("/tools/validate", `{}`).Refused(403, "functions.run")
}

func TestATestShowsWhatWasSent(t *testing.T) {
	s, api := apptest.Start(t, storetest.SQLite(t)), newAPI(t)
	saved := `{"agent_id": "` + idOf(newAgent(s.Client, lookup("find", api.URL), `{"name": "end_call"}`)) + `", `
	s.Post("/tools/test", saved+`"name": "find", "arguments": {"id": "1"}}`).Has("ok", "true").Has("error", "null").
		Has("request", `{"method":"GET","url":"`+api.URL+`/orders?id=1","headers":{"Authorization":"**********","Content-Type":"application/json"},"body":null}`)
	s.Post("/tools/test", `{"function": `+refund(api.URL, "")+`, "arguments": {"id": "1"}, "context": {"id": "loses", "from_number": "+1"}}`).
		Has("request.body", `{"id":"1","by":"+1"}`)
	s.Post("/tools/test", saved+`"name": "end_call"}`).Refused(400, "Only tools that call an API can be tested; end_call does not make a request")
	s.Post("/tools/test", saved+`"name": "other"}`).Refused(404, "Tool not found on this agent")
	s.Post("/tools/test", `{"agent_id": "other", "name": "find"}`).Refused(404, "Agent not found")
	api.saw(t, "GET /orders?id=1 ["+token+"]", `POST /refunds [] {"id":"1","by":"+1"}`)
}

func TestTheGuardHoldsForTestsAndCalls(t *testing.T) {
	s, api := apptest.Start(t, storetest.SQLite(t), func(c *app.Config) { c.Egress.AllowNet = nil }), newAPI(t)
	const refusal = "The function's url is not allowed: "
	s.Post("/tools/test", `{"function": `+lookup("find", api.URL)+`, "arguments": {"id": "1"}}`).Refused(400, refusal)
	failure := s.At(newAgent(s.Client, lookup("find", api.URL))+"/mcp").CallFails("find", `{"id": "1"}`)
	if api.saw(t); !strings.HasPrefix(failure.Get("message").Str, refusal) {
		t.Errorf("got %s", failure.Body)
	}
}
