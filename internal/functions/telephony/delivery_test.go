package telephony_test

import (
	"crypto/hmac"
	"crypto/sha1"
	"encoding/base64"
	"fmt"
	"net/url"
	"strings"
	"testing"

	"errand/internal/app/apptest"
)

// report tells errand what became of the last text, as Twilio's status callback does.
func (t *twilio) report(s *apptest.Server, token, status, code string) apptest.Reply {
	t.mu.Lock()
	defer t.mu.Unlock()
	mac := hmac.New(sha1.New, []byte(token))
	fmt.Fprint(mac, t.statusCallback+"AccountSid"+accountSID+"ErrorCode"+code+"MessageStatus"+status)
	form := url.Values{"AccountSid": {accountSID}, "ErrorCode": {code}, "MessageStatus": {status}}
	return s.As("").With("X-Twilio-Signature", base64.StdEncoding.EncodeToString(mac.Sum(nil))).Post(strings.TrimPrefix(t.statusCallback, s.URL), form.Encode())
}

func TestDeliveryIsFollowed(t *testing.T) {
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		twilio, agent, _ := texting(t, s)
		call := during(agent, from(caller))
		call.Call("send_sms", hello)
		twilio.report(s, "another token", "failed", "21610").Refused(401, "X-Twilio-Signature")
		twilio.report(s, authToken, "delivered", "").OK()
		twilio.report(s, authToken, "sent", "").OK()

		call.Call("send_sms", hello)
		twilio.report(s, authToken, "failed", "21610").OK()
		s.Get("/telephony/texts").Has("texts.#.status", `["failed","delivered"]`).Has("texts.0.error_code", "21610")
		call.CallFails("send_sms", hello).Has("check", `"opt_out"`)

		textFrom(s, authToken, caller, "START").OK()
		twilio.report(s, authToken, "failed", "21610").OK()
		call.Call("send_sms", hello)
	})
}
