package agent_test

import (
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"errand/internal/app/apptest"
	"errand/internal/core/access"
	"errand/internal/core/op"
	"errand/internal/core/store/storetest"
)

func vapiMessage(entries ...string) string {
	return `{"message": {"type": "tool-calls", "toolCallList": [` + strings.Join(entries, ",") + `],
		"call": {"id": "call-1", "type": "inboundPhoneCall", "assistantOverrides": {"variableValues": {"from_number": "+9"}}},
		"customer": {"number": "+12025550100"}}}`
}

func TestVapi(t *testing.T) {
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		api := newAPI(t)
		webhook := newAgent(s.Client, lookup("find", api.URL), refund(api.URL, "")) + "/webhooks/vapi"
		message := vapiMessage(
			`{"id": "a", "type": "function", "function": {"name": "refund", "arguments": "{\"id\": \"1\"}"}}`,
			`{"id": "b", "name": "refund", "arguments": {"id": "1"}}`,
			`{"id": "c", "name": "find", "parameters": {"id": "missing"}}`,
			`{"id": "d", "name": "unknown"}`,
			`{"id": "e", "function": {"name": "refund", "arguments": "{broken"}}`,
		)
		for range 2 {
			reply := s.Post(webhook, message).OK().Has("results.#.toolCallId", `["a","b","c","d","e"]`).
				Has("results.#.result", `["{\"count\":1,\"auth\":\"\"}","{\"count\":2,\"auth\":\"\"}"]`)
			for i, want := range []string{"HTTP 404", "Tool not found on this agent", "arguments and context must be objects"} {
				if got := gjson.Get(reply.Get("results.#.error").Array()[i].Str, "message").Str; got != want {
					t.Errorf("got %q, want %q", got, want)
				}
			}
		}
		const write, read = `POST /refunds [] {"id":"1","by":"+12025550100"}`, "GET /orders?id=missing [" + token + "]"
		api.saw(t, write, write, read, read)

		s.Post(webhook, strings.Replace(message, "tool-calls", "status-update", 1)).Has("results", "[]")
		s.Post(webhook, `[`).Refused(400, "must be a JSON object")
		s.As("").Post(webhook, message).Refused(401, "Send a key")
	})
}

func retellBody(transcript string) string {
	return `{"name": "refund", "args": {"id": "1"}, "call": {"call_id": "call-1", "from_number": "+12025550100", "transcript": "` + transcript + `"}}`
}

func retellSignature(key, body string, at time.Time) string {
	mac := hmac.New(sha256.New, []byte(key))
	fmt.Fprint(mac, body, at.UnixMilli())
	return fmt.Sprintf("v=%d,d=%x", at.UnixMilli(), mac.Sum(nil))
}

func TestRetellSignatures(t *testing.T) {
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		api := newAPI(t)
		path := newAgent(s.Client, refund(api.URL, ""))
		body := retellBody("")
		signed := func(signature string) apptest.Reply {
			return s.As("").With("X-Retell-Signature", signature).Post(path+"/webhooks/retell", body)
		}
		signed(retellSignature("", body, time.Now())).Refused(401, "X-Retell-Signature")
		setter := s.NewKey(access.NewKey{Name: "setter"})
		setter.Do(http.MethodPatch, path, `{"retell_api_key": "retell-key"}`).Has("retell_api_key", `"**********"`)
		s.Do(http.MethodPatch, path, s.Get(path).Body).OK()

		signed("").Refused(401, "Send a key")
		signed(retellSignature("another-key", body, time.Now())).Refused(401, "X-Retell-Signature")
		signed(retellSignature("retell-key", body+" ", time.Now())).Refused(401, "X-Retell-Signature")
		signed(retellSignature("retell-key", body, time.Now().Add(-10*time.Minute))).Refused(401, "X-Retell-Signature")
		s.NewKey(access.NewKey{Role: op.Viewer}).Post(path+"/webhooks/retell", body).Refused(403, "functions.run")
		api.saw(t)
		signed(retellSignature("retell-key", body, time.Now())).OK().Has("count", "1")

		if err := s.Access.Revoke(t.Context(), s.Get("/keys").Get(`keys.#(name=="setter").id`).Int()); err != nil {
			t.Fatal(err)
		}
		signed(retellSignature("retell-key", body, time.Now())).Refused(401, "")
	})
}

func TestARetriedWriteRunsOnce(t *testing.T) {
	storetest.Locations(t, func(t *testing.T, at storetest.Location) {
		s, api := apptest.Start(t, at), newAPI(t)
		api.hold = make(chan struct{})
		webhook := newAgent(s.Client, refund(api.URL, "")) + "/webhooks/retell"
		replies := make([]apptest.Reply, 3)
		var retries sync.WaitGroup
		for i := range replies {
			retries.Go(func() { replies[i] = s.Post(webhook, retellBody("Refund it.")) })
		}
		apptest.Eventually(t, "the first request", func() bool { return len(api.requests()) > 0 })
		close(api.hold)
		retries.Wait()
		for _, reply := range replies {
			reply.Has("count", "1")
		}
		s.Stop()
		s = apptest.Start(t, at)
		s.Post(webhook, retellBody("Refund it.")).Has("count", "1")
		s.Post(webhook, retellBody("Refund it. And again.")).Has("count", "2")
		s.Post(webhook, `{"id": "1"}`).Refused(400, "args_at_root")
	})
}

func TestRetellResultsFitAndStateTheirCut(t *testing.T) {
	s := apptest.Start(t, storetest.SQLite(t))
	bodies := map[string]string{"json": "[" + strings.Repeat(`"an item",`, 2500) + "1]", "text": strings.Repeat("\"a line\"\n", 2500)}
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, bodies[r.FormValue("id")]) }))
	defer api.Close()
	webhook := newAgent(s.Client, lookup("find", api.URL)) + "/webhooks/retell"
	for id, cut := range map[string]string{"json": "_truncated", "text": "truncated"} {
		reply := s.Post(webhook, `{"name": "find", "args": {"id": "`+id+`"}}`).OK()
		if len(reply.Body) > 15_000 || !gjson.Valid(reply.Body) || !reply.Get(cut).Exists() {
			t.Errorf("%s: got %d bytes: %.100s", id, len(reply.Body), reply.Body)
		}
	}
	s.Post(webhook, `{"name": "find", "args": {}}`).OK().Has("error.code", `"invalid_request"`)
}

func TestRetellsSpokenLineIsNoArgument(t *testing.T) {
	s, api := apptest.Start(t, storetest.SQLite(t)), newAPI(t)
	webhook := newAgent(s.Client, lookup("find", api.URL)) + "/webhooks/retell"
	s.Post(webhook, `{"name": "find", "args": {"id": "1", "execution_message": "Let me look."}}`).Has("count", "1")
}

func TestOnlyTheRuntimeVouchesForAText(t *testing.T) {
	s := apptest.Start(t, storetest.SQLite(t))
	s.Telephony.Now = func() time.Time { return time.Date(2027, time.March, 4, 3, 0, 0, 0, time.UTC) } // night in New York
	webhooks := newAgent(s.Client, `{"name": "text", "key": "send_sms", "parameters": {"properties": {"message": {"type": "string"}}}}`) + "/webhooks/"
	retell := func(variables string) apptest.Reply {
		return s.Post(webhooks+"retell", `{"name": "text", "args": {"message": "Hi"}, "call": {"from_number": "+12025550100", `+variables+`}}`)
	}
	retell(`"collected_dynamic_variables": {"sms_consent": "true"}`).Has("error.check", `"consent"`)
	retell(`"metadata": {"sms_consent": true}, "collected_dynamic_variables": {"timezone": "Asia/Tokyo"}`).Has("error.check", `"quiet_hours"`)
	retell(`"metadata": {"sms_consent": true, "timezone": "Asia/Tokyo"}`).Has("status", `"action_required"`)

	// A web call's variables come from the visitor's browser.
	s.Post(webhooks+"retell", `{"name": "text", "args": {"message": "Hi"}, "call": {"call_type": "web_call",
		"retell_llm_dynamic_variables": {"from_number": "+12025550100", "sms_consent": true, "timezone": "Asia/Tokyo"}}}`).Has("error.check", `"recipient"`)
	reply := s.Post(webhooks+"vapi", `{"message": {"toolCallList": [{"name": "text", "arguments": {"message": "Hi"}}], "call": {"type": "webCall",
		"assistantOverrides": {"variableValues": {"from_number": "+12025550100", "sms_consent": true, "timezone": "Asia/Tokyo"}}}}}`)
	if check := gjson.Get(reply.Get("results.0.error").Str, "check").Str; check != "recipient" {
		t.Errorf("got %s", reply.Body)
	}
}
