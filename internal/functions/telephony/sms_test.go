package telephony_test

import (
	"crypto/hmac"
	"crypto/sha1"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"errand/internal/app/apptest"
	"errand/internal/base/money"
	"errand/internal/core/access"
	"errand/internal/core/op"
	"errand/internal/core/store"
	"errand/internal/core/store/storetest"
)

const (
	hello         = `{"message": "Hello", "consent": true}`
	agreed        = `"sms_consent": true, `
	onInboundCall = `"call_sid": "` + inboundCall + `"`
	helloSent     = "Messages.json map[Body:[Hello] From:[" + ourNumber + "] To:[" + caller + "]]"
)

func from(number string) string {
	return `"from_number": "` + number + `", "to_number": "` + ourNumber + `"`
}

// texting is a server at noon with a Twilio account that takes spoken consent, and a client of its voice agent.
func texting(t *testing.T, s *apptest.Server) (*twilio, *apptest.Client, func(time.Duration)) {
	twilio, advance := newTwilio(t), setClock(s)
	twilio.connect(s.Client)
	s.Do(http.MethodPatch, "/telephony", `{"consent": "spoken"}`).OK()
	return twilio, voiceAgent(s.Client, ""), advance
}

// textFrom is Twilio's signed webhook about an incoming text.
func textFrom(s *apptest.Server, token, number, body string) apptest.Reply {
	const path = "/telephony/twilio/inbound"
	mac := hmac.New(sha1.New, []byte(token))
	fmt.Fprint(mac, s.URL+path+"AccountSid"+accountSID+"Body"+body+"From"+number+"To"+ourNumber)
	form := url.Values{"To": {ourNumber}, "From": {number}, "Body": {body}, "AccountSid": {accountSID}}
	return s.As("").With("X-Twilio-Signature", base64.StdEncoding.EncodeToString(mac.Sum(nil))).Post(path, form.Encode())
}

func TestOnlyThePersonOnTheCallIsTexted(t *testing.T) {
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		twilio, agent, _ := texting(t, s)
		during(agent, onInboundCall).Call("send_sms", hello).Has("status", `"sent"`).Has("message_sid", `"SM00000000000000000000000000000001"`)
		agent.Call("send_sms", `{"message": "Hello", "consent": true, "call_sid": "`+outboundCall+`"}`)
		during(agent, `"direction": "outbound", "from_number": "`+ourNumber+`", "to_number": "`+caller+`", "sms_consent": "true"`).Call("send_sms", `{"message": "Hello"}`)
		twilio.did(t, helloSent, helloSent, helloSent)
		s.Get("/telephony/texts").Has("texts.#.consent", `["call_variable","spoken","spoken"]`).Has("texts.0.cost_usd", "0.0083")
		s.Get("/whoami").Has("balance_usd", "9.9751").Has("open_reserves_usd", "0")

		agent.CallFails("send_sms", `{"message": "Hello", "consent": true, "to": "+12025550177"}`).Has("code", `"invalid_request"`)
		agent.CallFails("send_sms", `{"message": "`+strings.Repeat("é", 1601)+`"}`).Has("code", `"invalid_request"`)
		for _, c := range []struct{ variables, arguments, check string }{
			{``, hello, "recipient"},
			{`"call_sid": "` + endedCall + `"`, hello, "recipient"},
			{from("anonymous"), hello, "recipient"},
			{from("+12025550177"), `{"message": "Hello"}`, "consent"},
			{from("+12025550177") + `, "sms_consent": false`, hello, "consent"},
			{from("+919876543210"), hello, "quiet_hours"},
			{from("+12025550177") + `, "timezone": "Asia/Tokyo"`, hello, "quiet_hours"},
			{from("+9991234567"), hello, "quiet_hours"},
			{from(caller), hello, "rate_cap"},
			{from(stopped), hello, "opt_out"},
		} {
			during(agent, c.variables).CallFails("send_sms", c.arguments).Has("check", `"`+c.check+`"`)
		}
		during(agent, from(landline)).CallFails("send_sms", hello).Has("status_code", "400")
		twilio.did(t)
		s.Get("/telephony/opt-outs").Has("opt_outs.#.number", `["`+stopped+`"]`)
		s.Get("/whoami").Has("balance_usd", "9.9751").Has("open_reserves_usd", "0")
	})
}

func TestTheRateCapHoldsUnderARush(t *testing.T) {
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		twilio, agent, advance := texting(t, s)
		s.Do(http.MethodPatch, "/telephony", `{"texts_per_day": 4}`).OK()
		call := during(agent, from(caller))
		rush := func() {
			var texts sync.WaitGroup
			for range 8 {
				texts.Go(func() { call.RPC("tools/call", json.RawMessage(`{"name": "send_sms", "arguments": `+hello+`}`)) })
			}
			texts.Wait()
		}
		rush()
		twilio.did(t, slices.Repeat([]string{helloSent}, 3)...)
		call.CallFails("send_sms", hello).Has("retry_after_s", "3600")
		advance(time.Hour)
		rush()
		twilio.did(t, helloSent)
	})
}

func TestQuietHoursAreTheRecipients(t *testing.T) {
	s := apptest.Start(t, storetest.SQLite(t))
	_, agent, advance := texting(t, s)
	newYork := during(agent, from(caller))
	advance(9*time.Hour - time.Minute)
	newYork.Call("send_sms", hello)
	advance(time.Minute) // 21:00
	newYork.CallFails("send_sms", hello).Has("check", `"quiet_hours"`)
	during(agent, from("+13105550100")).Call("send_sms", hello)
	advance(11 * time.Hour) // 08:00
	newYork.Call("send_sms", hello)
	during(agent, from("+13105550100")).CallFails("send_sms", hello).Has("check", `"quiet_hours"`)
	s.Do(http.MethodPatch, "/telephony", `{"quiet_from": "08:00"}`).OK()
	during(agent, from("+13105550100")).Call("send_sms", hello)
}

func TestStopAndStart(t *testing.T) {
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		twilio, agent, _ := texting(t, s)
		call := during(agent, from(caller))
		refused := func() { call.CallFails("send_sms", hello).Has("check", `"opt_out"`) }
		textFrom(s, "another token", caller, "STOP").Refused(401, "X-Twilio-Signature")
		textFrom(s, authToken, caller, "Please don't stop").OK()
		call.Call("send_sms", hello)

		textFrom(s, authToken, caller, " stop\n").OK()
		refused()
		s.Do(http.MethodDelete, "/telephony/opt-outs/"+caller, nil).Refused(404, "must text START")
		s.Post("/telephony/opt-outs", `{"number": "+1 202 555 0100"}`).Has("by", `"both"`)
		textFrom(s, authToken, caller, "Start").OK()
		refused()
		s.Do(http.MethodDelete, "/telephony/opt-outs/"+caller, nil).OK()
		call.Call("send_sms", hello)
		twilio.did(t, helloSent, helloSent)
	})
}

func TestTextsArePaidBySegment(t *testing.T) {
	s := apptest.Start(t, storetest.SQLite(t))
	twilio, agent, _ := texting(t, s)
	poor := s.NewKey(access.NewKey{Caps: &op.Caps{Day: new(money.Micro)}}).At(agent.MCPPath)
	during(poor, from(caller)).CallFails("send_sms", hello).Has("code", `"cap_exceeded"`)
	twilio.did(t)
	for i, c := range []struct{ text, cost string }{
		{strings.Repeat("é", 160), "0.0083"}, {strings.Repeat("a", 161), "0.0166"}, {strings.Repeat("€", 81), "0.0166"},
		{"a" + strings.Repeat("ж", 68) + "a", "0.0083"}, {strings.Repeat("😀", 67), "0.0249"},
	} {
		during(agent, from(fmt.Sprint("+1202555011", i))).Call("send_sms", map[string]any{"message": c.text, "consent": true})
		s.Get("/ledger?kind=charge").Has("entries.0.amount_usd", c.cost)
	}
}

func TestAnAbandonedTextFreesItsMoney(t *testing.T) {
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		operator := s.Operator(access.DefaultWorkspace)
		// What a server leaves when it is killed while sending.
		err := s.DB.Tx(t.Context(), func(tx *store.Tx) error {
			_, err := tx.Exec(t.Context(), `INSERT INTO texts (ref, space, number, call_id, consent, status, created_at)
				VALUES ('sms_1', $1, $2, '', 'spoken', 'sending', $3)`, operator.Space, caller, store.In(-time.Hour))
			if err != nil {
				return err
			}
			return s.Ledger.Reserve(t.Context(), tx, operator, "sms_1", money.Cent, "send_sms")
		})
		if err == nil {
			err = s.Telephony.SettleAbandoned(t.Context())
		}
		if err != nil {
			t.Fatal(err)
		}
		s.Get("/whoami").Has("balance_usd", "10").Has("open_reserves_usd", "0")
		s.Get("/telephony/texts").Has("texts.0.status", `"unknown"`)
	})
}

func TestAModelsWordIsConsentOnlyByTheWorkspacesChoice(t *testing.T) {
	s := apptest.Start(t, storetest.SQLite(t))
	twilio := newTwilio(t)
	setClock(s)
	twilio.connect(s.Client).Has("consent", `"call_variable"`)
	agent := voiceAgent(s.Client, "")
	call, onRecord := during(agent, from(caller)), during(agent, agreed+from(caller))
	call.CallFails("send_sms", hello).Has("check", `"consent"`)
	onRecord.CallFails("send_sms", `{"message": "Hello", "consent": "false"}`).Has("check", `"consent"`)
	twilio.did(t)
	onRecord.Call("send_sms", `{"message": "Hello"}`)

	s.Do(http.MethodPatch, "/telephony", `{"consent": "spoken"}`).OK()
	call.Call("send_sms", `{"message": "Hello", "consent": "true"}`)
	s.Post(strings.TrimSuffix(agent.MCPPath, "mcp")+"functions", `{"functions": [
		{"name": "text", "key": "send_sms", "parameters": {"properties": {"message": {"type": "string"}}, "additionalProperties": true}}]}`).OK()
	call.CallFails("text", hello).Has("check", `"consent"`)
	during(agent, `"direction": "Outbound", "from_number": "`+ourNumber+`", "to_number": "`+caller+`", "sms_consent": true`).Call("text", hello)
	twilio.did(t, helloSent, helloSent, helloSent)
}
