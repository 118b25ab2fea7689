package telephony_test

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"errand/internal/app"
	"errand/internal/app/apptest"
	"errand/internal/core/access"
	"errand/internal/core/store/storetest"
)

const dialled = " map[Twiml:[<Response><Dial>+12025550199</Dial></Response>]]"

func onCall(sid string) string { return `{"call_sid": "` + sid + `"}` }

func TestACallIsTransferredOnce(t *testing.T) {
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		twilio := newTwilio(t)
		twilio.connect(s.Client)
		agent := voiceAgent(s.Client, "")
		call := during(agent, `"call_sid": "`+inboundCall+`"`)

		twilio.next(&twilio.overloaded)
		call.CallFails("transfer_call", `{}`).Has("message", `"Twilio: HTTP 429, error 20429: Too Many Requests"`)
		var repeats sync.WaitGroup
		for range 4 { // the runtime's call_sid outranks the model's
			repeats.Go(func() {
				call.RPC("tools/call", json.RawMessage(`{"name": "transfer_call", "arguments": `+onCall(outboundCall)+`}`))
			})
		}
		repeats.Wait()
		call.Call("transfer_call", `{}`).Has("status", `"already_transferred"`).Has("to", `"+12025550199"`)
		call.Call("end_call", `{"reason": "transferred"}`).Has("status", `"already_transferred"`).Has("done", "false")
		twilio.did(t, "Calls/"+inboundCall+".json"+dialled)

		// With no answer, it may have happened.
		twilio.next(&twilio.drop)
		for range 2 {
			if reply := agent.CallFails("transfer_call", onCall(outboundCall)); !strings.Contains(reply.Body, "may have been transferred") {
				t.Errorf("got %s", reply.Body)
			}
		}
		twilio.did(t, "Calls/"+outboundCall+".json"+dialled)

		agent.CallFails("transfer_call", onCall(endedCall)).Has("message", `"The call has already ended, so it was not transferred"`)
		agent.CallFails("transfer_call", onCall("../Messages")).Has("code", `"invalid_request"`)
	})
}

func TestEndingACall(t *testing.T) {
	s, twilio := apptest.Start(t, storetest.SQLite(t)), newTwilio(t)
	twilio.connect(s.Client)
	agent := voiceAgent(s.Client, "")
	agent.Call("end_call", `{"reason": "done", "call_sid": "`+inboundCall+`"}`).Has("status", `"ended"`).Has("done", "true")
	agent.Call("end_call", `{"reason": "done", "call_sid": "`+endedCall+`"}`).Has("status", `"already_ended"`)
	agent.Call("end_call", `{"reason": "a web call"}`).Has("status", `"action_required"`).Has("done", "false")

	s.Post(strings.TrimSuffix(agent.MCPPath, "mcp")+"functions",
		`{"functions": [{"name": "bye", "key": "end_call", "parameters": {"properties": {"goodbye": {"type": "string"}}}}]}`).OK()
	during(agent, `"call_sid": "`+outboundCall+`"`).Call("bye", `{"goodbye": "Bye</Say><Dial>+1900</Dial> 100%(x)s"}`)
	twilio.did(t, "Calls/"+inboundCall+".json map[Status:[completed]]",
		"Calls/"+outboundCall+".json map[Twiml:[<Response><Say>Bye&lt;/Say&gt;&lt;Dial&gt;+1900&lt;/Dial&gt; 100%(x)s</Say><Hangup/></Response>]]")
}

func TestWithNoCarrierNothingIsClaimed(t *testing.T) {
	s := apptest.Start(t, storetest.SQLite(t))
	setClock(s)
	call := during(voiceAgent(s.Client, ""), agreed+`"from_number": "`+caller+`"`)
	call.Call("transfer_call", onCall("any")).Has("status", `"action_required"`).Has("done", "false").Has("to", `"+12025550199"`)
	call.Call("end_call", `{"reason": "done", "call_sid": "any"}`).Has("action", `"end_call"`).Has("done", "false")
	call.Call("send_sms", hello).Has("done", "false").Has("to", `"`+caller+`"`).Has("text", `"Hello"`)
	s.Get("/whoami").Has("balance_usd", "10")
}

func TestAToolsOwnURLComesFirst(t *testing.T) {
	s, twilio := apptest.Start(t, storetest.SQLite(t)), newTwilio(t)
	setClock(s)
	twilio.connect(s.Client)
	runtime := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		_, _ = w.Write(body)
	}))
	defer runtime.Close()
	call := during(voiceAgent(s.Client, runtime.URL), agreed+`"call_id": "c1", "from_number": "`+caller+`"`)
	call.Call("send_sms", hello).Has("status", `"sent"`).Has("reply.to", `"`+caller+`"`).Has("reply.message", `"Hello"`)
	call.Call("transfer_call", onCall("x")).Has("status", `"transferred"`).
		Has("reply", `{"call_sid":"x","call_transfer_number":"+1 (202) 555-0199","call_id":"c1","from_number":"`+caller+`","action":"transfer_call"}`)
	call.Call("transfer_call", onCall("y")).Has("status", `"already_transferred"`)
	s.Get("/whoami").Has("balance_usd", "9.9917")
	twilio.did(t)
}

func TestSettings(t *testing.T) {
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		twilio := newTwilio(t)
		change := func(body string) apptest.Reply { return s.Do(http.MethodPatch, "/telephony", body) }
		s.Get("/telephony").Has("uses", `"none"`).Has("quiet_from", `"21:00"`)
		change(`{"account_sid": "`+accountSID+`"}`).Refused(400, "go together")
		twilio.connect(s.Client).Has("auth_token", `"**********"`).Has("uses", `"workspace"`)
		change(`{"base_url": "http://127.0.0.1:1"}`).Refused(400, "auth_token must be sent again")
		change(`{"from": "555"}`).Refused(400, "from must be")
		change(`{"quiet_from": "9pm"}`).Refused(400, "times such as 21:00")
		change(`{"auth_token": "**********", "quiet_until": "7:30"}`).Has("quiet_until", `"07:30"`)
		voiceAgent(s.Client, "").Call("transfer_call", onCall(inboundCall)).Has("done", "true")
		s.NewKey(access.NewKey{}).Do(http.MethodPatch, "/telephony", `{}`).Refused(403, "keys.manage")
		s.TestMode().Get("/telephony").Has("uses", `"none"`)
		change(`{"account_sid": ""}`).Has("uses", `"none"`).Has("auth_token", `""`)
	})
}

func TestTheServersAccountServesLiveModeOnly(t *testing.T) {
	twilio := newTwilio(t)
	s := apptest.Start(t, storetest.SQLite(t), func(c *app.Config) {
		c.Telephony.TwilioAccountSID, c.Telephony.TwilioAuthToken, c.Telephony.TwilioURL = accountSID, authToken, twilio.URL
	})
	setClock(s)
	s.Get("/telephony").Has("uses", `"server"`).Has("auth_token", `""`)
	voiceAgent(s.TestMode(), "").Call("transfer_call", onCall(inboundCall)).Has("done", "false")
	voiceAgent(s.Client, "").Call("transfer_call", onCall(inboundCall)).Has("done", "true")
	twilio.did(t, "Calls/"+inboundCall+".json"+dialled)

	// Workspaces that share a sender share its opt-outs.
	textFrom(s, authToken, caller, "STOP").OK()
	during(voiceAgent(s.Stranger(), ""), agreed+onInboundCall).CallFails("send_sms", hello).Has("check", `"opt_out"`)
}

func TestAnActionThatMayHaveHappenedIsNotRepeated(t *testing.T) {
	s := apptest.Start(t, storetest.SQLite(t))
	setClock(s)
	var requests atomic.Int64
	runtime := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		if r.URL.Path == "/slow" {
			w.WriteHeader(http.StatusGatewayTimeout)
			return
		}
		w.Header().Set("Content-Length", "100") // and the body breaks off
	}))
	defer runtime.Close()
	accepted := during(voiceAgent(s.Client, runtime.URL), agreed+`"call_sid": "a", `+from(caller))
	accepted.Call("send_sms", hello).Has("status", `"sent"`)
	accepted.Call("transfer_call", `{}`).Has("status", `"transferred"`)
	accepted.Call("transfer_call", `{}`).Has("status", `"already_transferred"`)

	unanswered := during(voiceAgent(s.Client, runtime.URL+"/slow"), agreed+`"call_sid": "b", `+from(caller))
	unanswered.CallFails("send_sms", hello)
	unanswered.CallFails("transfer_call", `{}`)
	unanswered.CallFails("transfer_call", `{}`)
	unanswered.Call("end_call", `{"reason": "done"}`).Has("message", `"This call may have been transferred, so it was left connected."`)
	s.Get("/telephony/texts").Has("texts.#.status", `["unknown","sent"]`)
	if got := requests.Load(); got != 4 {
		t.Errorf("got %d requests, want 4", got)
	}
}
