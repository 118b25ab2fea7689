package telephony

import (
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"html"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"

	"errand/internal/core/egress"
	"errand/internal/core/op"
	"errand/internal/functions/request"
)

// Twilio's error codes that mean more than a failure.
const (
	codeCallEnded = 21220
	codeOptedOut  = 21610
)

// twilio calls the REST API for one account.
type twilio struct {
	Account
	client *http.Client
	// owner holds the account's opt-outs: the workspace, or NoSpace for the server's account.
	owner op.Space
}

func (s *Service) twilioFor(space op.Space, settings Settings) *twilio {
	switch {
	case settings.SID != "":
		return &twilio{settings.Account, s.Egress.Client(space, egress.Function), space}
	case s.Server.TwilioAccountSID != "" && !space.Test():
		return &twilio{s.Server.account(), s.Egress.Client(space, egress.Trusted), op.NoSpace}
	}
	return nil
}

func (t *twilio) call(ctx context.Context, method, path string, fields map[string]string) (request.Reply, error) {
	var form request.Object
	for name, value := range fields {
		form.Set(name, request.String(request.Escape(value)))
	}
	base := strings.TrimSuffix(strings.TrimRight(cmp.Or(t.BaseURL, twilioURL), "/"), "/2010-04-01")
	value := request.Request{
		Method: method, URL: request.Escape(base + "/2010-04-01/Accounts/" + t.SID + path), BodyType: request.BodyForm, Param: form.JSON(),
		APIToken: "Basic " + base64.StdEncoding.EncodeToString([]byte(t.SID+":"+t.AuthToken)),
	}
	if method == http.MethodGet {
		value.BodyType = request.BodyNone
	}
	reply, err := sendAsFunction(ctx, t.client, value)
	if reply.Problem != "" {
		reply.Problem = "Twilio: " + reply.Problem
		if message := gjson.GetBytes(reply.Body, "message").Str; message != "" {
			reply.Problem += fmt.Sprintf(", error %d: %.300s", twilioCode(reply), message)
		}
	}
	return reply, err
}

// onCall fetches a call, or with fields changes it.
func (t *twilio) onCall(ctx context.Context, sid string, fields map[string]string) (request.Reply, error) {
	if !isSID(sid, "CA") {
		return request.Reply{}, op.Invalid("call_sid must be Twilio's id of the call, CA and 32 hexadecimal digits; it is %.40q", sid)
	}
	if fields == nil {
		return t.call(ctx, http.MethodGet, "/Calls/"+sid+".json", nil)
	}
	return byStatus(t.call(ctx, http.MethodPost, "/Calls/"+sid+".json", fields))
}

// twilioCall controls a call that Twilio carries.
type twilioCall struct {
	*twilio
	sid string
}

func (c twilioCall) transfer(ctx context.Context, to string) (request.Reply, error) {
	target := html.EscapeString(to)
	if isSIP(to) {
		target = "<Sip>" + target + "</Sip>"
	}
	return c.onCall(ctx, c.sid, map[string]string{"Twiml": "<Response><Dial>" + target + "</Dial></Response>"})
}

func (c twilioCall) hangUp(ctx context.Context, goodbye string) (request.Reply, error) {
	if goodbye == "" {
		return c.onCall(ctx, c.sid, map[string]string{"Status": "completed"})
	}
	return c.onCall(ctx, c.sid, map[string]string{"Twiml": "<Response><Say>" + html.EscapeString(goodbye) + "</Say><Hangup/></Response>"})
}

func (t *twilio) sendText(ctx context.Context, from, to, body, statusCallback string) (request.Reply, error) {
	fields := map[string]string{"To": to, "Body": body}
	if statusCallback != "" {
		fields["StatusCallback"] = statusCallback
	}
	if number, ok := e164(from); ok {
		fields["From"] = number
	} else {
		fields["MessagingServiceSid"] = from
	}
	return byStatus(t.call(ctx, http.MethodPost, "/Messages.json", fields))
}

func twilioCode(reply request.Reply) int64 {
	if reply.Problem == "" {
		return 0
	}
	return gjson.GetBytes(reply.Body, "code").Int()
}
