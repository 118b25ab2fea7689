package agent_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"runtime/debug"
	"strings"
	"testing"

	"errand/internal/app/apptest"
	"errand/internal/core/access"
	"errand/internal/core/op"
	"errand/internal/core/store/storetest"
	"errand/internal/functions/agent"
	"errand/internal/functions/request"
)

func TestCallVariablesArriveOnEveryPath(t *testing.T) {
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		api := newAPI(t)
		path := newAgent(s.Client, refund(api.URL, ""))
		mcp := s.At(path + "/mcp")
		mcp.CallFails("refund", `{"id": "0"}`).Has("code", `"invalid_request"`)
		mcp.CallFails("refund", `{"id": "0", "from_number": "+9"}`).Has("code", `"invalid_request"`)
		mcp.With("Errand-Context", `{"from_number": "header"}`).RPC("tools/call", json.RawMessage(`{"name": "refund", "arguments": {"id": "1"}, "_meta": {"errand/context": {"from_number": "meta"}}}`)).OK()
		mcp.With("Errand-Context", `{"from_number": "header"}`).RPC("tools/call", json.RawMessage(`{"name": "refund", "arguments": {"id": "2"}, "_meta": {"errand/context": {"other": 1}}}`)).OK()
		s.With("Errand-Context", `{"from_number": "header"}`).Post(path+"/tools/refund", `{"arguments": {"id": "3"}, "context": {"from_number": "body"}}`).OK()
		api.saw(t, `POST /refunds [] {"id":"1","by":"meta"}`, `POST /refunds [] {"id":"2","by":"header"}`, `POST /refunds [] {"id":"3","by":"body"}`)
	})
}

func TestEndlessNestingIsOnlyBadJSON(t *testing.T) {
	// A low limit, so that a parser with none of its own dies of a small input too.
	defer debug.SetMaxStack(debug.SetMaxStack(32 << 20))
	brackets := strings.Repeat("[", 900_000)
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, brackets) }))
	defer api.Close()
	s := apptest.Start(t, storetest.SQLite(t))
	path := newAgent(s.Client, lookup("find", api.URL))
	if reply := s.At(path+"/mcp").RPC("tools/call", json.RawMessage(`{"name": "find", "arguments": {"id": "1"}}`)); !strings.Contains(reply.Body, "[Cut") {
		t.Errorf("got %.200s", reply.Body)
	}
	s.Post("/tools/validate", `{"function": {"name": "f", "value": {"method": "POST", "url": "https://a.test", "param": "`+brackets+`"}}}`).Refused(400, "no valid JSON")
	s.Post("/tools/validate", `{"api_tools": {"tools": "`+brackets+`"}}`).Refused(400, "must be a list")
	reply := s.Post(path+"/webhooks/vapi", `{"message": {"toolCallList": [{"name": "find", "arguments": "{\"id\":`+brackets+`"}]}}`)
	if !strings.Contains(reply.Get("results.0.error").Str, "must be objects") {
		t.Errorf("got %.200s", reply.Body)
	}
}

func TestResultsAndFailures(t *testing.T) {
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		api := newAPI(t)
		path := newAgent(s.Client, lookup("find", api.URL), lookup("closed", "http://127.0.0.1:1"))
		s.Do(http.MethodPatch, path, `{"tools_config": {"builtin_tools": ["whoami"]}}`).OK()
		mcp := s.At(path + "/mcp")
		mcp.RPC("tools/list", nil).Has("result.tools.#.name", `["find","closed","whoami"]`).Has("result.tools.0.annotations.readOnlyHint", "true")
		mcp.Call("find", `{"id": "1"}`).Has("count", "1").Has("auth", `"**********"`)
		mcp.CallFails("find", `{"id": "missing"}`).Has("code", `"upstream_error"`).Has("message", `"HTTP 404"`).Has("status_code", "404").Has("body.count", "2")
		mcp.CallFails("find", `{}`).Has("message", `"arguments.id is required by this function"`)

		s.Post(path+"/tools/find", `{"arguments": {"id": "missing"}}`).OK().Has("ok", "false").Has("error", `"HTTP 404"`).Has("body.count", "3")
		s.Post(path+"/tools/find", `{"arguments": {"id": [1]}}`).Refused(400, "arguments.id must be a string")
		s.Post(path+"/tools/find", `{"context": 1}`).Refused(400, "arguments and context must be objects")
		s.Post(path+"/tools/whoami", `{}`).Has("ok", "true").Has("body.mode", `"live"`)
		closed := s.Post(path+"/tools/closed", orderOne).OK().Has("status_code", "null")
		if !strings.HasPrefix(closed.Get("error").Str, "Connection error") {
			t.Errorf("got %s", closed.Body)
		}

		limited := s.NewKey(access.NewKey{RatePerMinute: 1})
		limited.Post(path+"/tools/find", orderOne).Has("ok", "true")
		limited.Post(path+"/tools/find", orderOne).Refused(429, "1 calls a minute")
	})
}

func TestDefinitions(t *testing.T) {
	s := apptest.Start(t, storetest.SQLite(t))
	path := newAgent(s.Client, lookup("find", "https://a.test"), `{"name": "end_call", "value": {}}`,
		`{"name": "free", "parameters": {"properties": {"filter": {"type": "object"}}}, "value": {"method": "GET", "url": "https://a.test"}}`)
	const schema = `{"type":"object","properties":{"id":{"type":"string"}},"required":["id"],"additionalProperties":false}`
	s.Get(path+"/tools?format=openai&language=de-AT").
		Has("tools.0", `{"type":"function","function":{"name":"find","description":"Finds an order.","parameters":`+schema+`}}`).
		Has("tools.1.function.parameters", `{"type":"object","properties":{}}`).Has("pre_call_messages", `{"find":"Moment"}`)
	s.Get(path+"/tools?format=openai-responses").Has("tools.0.name", `"find"`).Has("tools.0.strict", "false")
	s.Get(path+"/tools?format=anthropic").Has("tools.0", `{"name":"find","description":"Finds an order.","input_schema":`+schema+`}`)
	s.Get(path+"/tools?format=gemini").Has("tools", `[{"functionDeclarations":[
		{"name":"find","description":"Finds an order.","parameters":{"properties":{"id":{"type":"string"}},"required":["id"],"type":"object"}},
		{"name":"end_call"},
		{"name":"free","parametersJsonSchema":{"properties":{"filter":{"type":"object"}},"type":"object"}}]}]`)
	s.Get(path+"/tools?format=other").Refused(400, "format must be one of")
}

func TestAMarkedFunctionWaitsForAPerson(t *testing.T) {
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		api := newAPI(t)
		const marked = `, "needs_approval": true, "api_token": "` + token + `"`
		path := newAgent(s.Client, refund(api.URL, marked))
		key := s.NewKey(access.NewKey{Scopes: new(op.ForAgents)}).With("Errand-Context", `{"from_number": "+1"}`)
		propose := func() string {
			return "/approvals/" + key.At(path+"/mcp").Call("refund", `{"id": "1"}`).Has("status", `"pending"`).Get("approval_id").Raw
		}
		card := propose()
		key.Post("/tools/test", `{"agent_id": "`+idOf(path)+`", "name": "refund", "arguments": {"id": "1"}}`).Refused(403, "agents.manage")
		key.Get(card).Has("changes.0.after.body", `{"by":"+1","id":"1"}`).Has("changes.0.after.headers.Authorization", `"**********"`)
		api.saw(t)

		admin := s.SignIn(op.Admin)
		admin.Post(card+"/approve", `{}`).OK()
		admin.Post(card+"/approve", `{}`).Refused(409, "already approved")
		key.Get(card).Has("status", `"approved"`).Has("result.body.count", "1")

		outdated := propose()
		s.Post(path+"/functions", `{"replace": true, "functions": [`+refund(api.URL+"/v2", marked)+`]}`).OK()
		key.Get(outdated).Has("status", `"stale"`)
		admin.Post(outdated+"/approve", `{}`).Refused(409, "has changed since this call was proposed")
		api.saw(t, `POST /refunds [`+token+`] {"id":"1","by":"+1"}`)
	})
}

func TestTheSampleAgentAnswersFromRecordings(t *testing.T) {
	test := apptest.Start(t, storetest.SQLite(t)).TestMode()
	path := "/agents/" + test.Get("/agents").Has("agents.#.name", `["`+agent.SampleName+`"]`).Get("agents.0.id").Str
	test.At(path+"/mcp").Call("check_order_status", `{"order_id": "ORD-1001"}`).Has("status", `"shipped"`)
	api := newAPI(t)
	missed := test.Post("/tools/test", `{"function": `+lookup("find", api.URL)+`, "arguments": {"id": "1"}}`)
	if api.saw(t); !strings.HasPrefix(missed.Get("error").Str, "no_recording") {
		t.Errorf("got %s", missed.Body)
	}
}

// calCom answers as Cal.com's API v2 documents: each endpoint has a version of its own, and eventTypeId is a number.
func calCom(w http.ResponseWriter, r *http.Request) {
	var booking struct {
		EventTypeID int    `json:"eventTypeId"`
		Start       string `json:"start"`
		Attendee    struct{ Name, Email, TimeZone string }
	}
	query := r.URL.Query()
	switch request := r.Method + " " + r.URL.Path + " " + r.Header.Get("cal-api-version") + " " + r.Header.Get("Authorization"); {
	case request == "GET /v2/slots 2024-09-04 Bearer cal_key" && query.Get("eventTypeId") == "42" && query.Has("start") && query.Has("end"):
		fmt.Fprint(w, `{"status": "success", "data": {"2027-03-04": [{"start": "2027-03-04T09:00:00.000Z"}]}}`)
	case request == "POST /v2/bookings 2024-08-13 Bearer cal_key" && json.NewDecoder(r.Body).Decode(&booking) == nil &&
		booking.EventTypeID == 42 && booking.Attendee.Name != "" && booking.Attendee.TimeZone != "":
		w.WriteHeader(http.StatusCreated)
		fmt.Fprintf(w, `{"status": "success", "data": {"uid": "b1", "status": "accepted", "start": %q}}`, booking.Start)
	default:
		http.Error(w, `{"status": "error", "error": {"code": "BadRequestException", "message": "Bad Request"}}`, http.StatusBadRequest)
	}
}

func TestCalendarTemplates(t *testing.T) {
	s := apptest.Start(t, storetest.SQLite(t))
	cal := httptest.NewServer(http.HandlerFunc(calCom))
	defer cal.Close()
	fillIn := strings.NewReplacer("https://api.cal.com", cal.URL, `"eventTypeId":0`, `"eventTypeId":42`, `"api_token":null`, `"api_token":"Bearer cal_key"`).Replace
	catalog := s.Get("/tools/catalog")
	mcp := s.At(newAgent(s.Client, fillIn(catalog.Get("tools.0.template").Raw), fillIn(catalog.Get("tools.1.template").Raw)) + "/mcp")
	slot := mcp.Call(string(request.CheckAvailability), `{"start": "2027-03-04", "end": "2027-03-05"}`).Get("data.2027-03-04.0.start").Raw
	mcp.Call(string(request.BookAppointment), `{"start": `+slot+`, "name": "Ann", "email": "ann@a.test", "time_zone": "Europe/Berlin"}`).
		Has("data.status", `"accepted"`).Has("data.start", slot)
}
