package telephony

import (
	"context"
	"encoding/json"
	"errors"
	"html"
	"strings"

	"github.com/tidwall/gjson"

	"errand/internal/base/fit"
	"errand/internal/core/once"
	"errand/internal/core/op"
	"errand/internal/functions/request"
)

// maxGoodbye keeps the TwiML, escapes included, under Twilio's 4,000 characters.
const maxGoodbye = 600

// transferred is what is remembered of a call's transfer.
type transferred struct {
	Outcome Outcome `json:"outcome"`
	// Unknown says why it is not known whether the transfer happened.
	Unknown string `json:"unknown,omitempty"`
}

func (a *action) transferKey() once.Key { return once.KeyOf(a.caller.Space, "transfer", a.callID()) }

func (s *Service) transfer(ctx context.Context, a *action) (Outcome, error) {
	to, twiml, err := dial(a.param.Get(request.TransferNumberField).String())
	switch {
	case a.hasOwnURL(): // it may choose the destination itself
	case err != nil:
		return Outcome{}, err
	case a.twilio == nil || a.callSID() == "":
		outcome := a.leftToRuntime("transfer the call to " + to)
		outcome.To = to
		return outcome, nil
	}
	attempt := func(ctx context.Context) ([]byte, error) { return s.attemptTransfer(ctx, a, to, twiml) }
	var encoded []byte
	first := true
	if a.callID() == "" {
		encoded, err = attempt(ctx)
	} else {
		encoded, first, err = s.Effects.Do(ctx, a.transferKey(), attempt)
	}
	var result transferred
	if err == nil {
		err = json.Unmarshal(encoded, &result)
	}
	if result.Unknown != "" {
		return Outcome{}, op.Errorf(op.CodeUpstream, "%s. The call may have been transferred, so it will not be tried again", result.Unknown)
	}
	if !first {
		result.Outcome.Status, result.Outcome.Message = "already_transferred", "This call was transferred before; nothing more was done."
	}
	return result.Outcome, err
}

// attemptTransfer fails only when the transfer certainly did not happen, and so may be tried again.
func (s *Service) attemptTransfer(ctx context.Context, a *action, to, twiml string) (_ []byte, err error) {
	var reply request.Reply
	if a.hasOwnURL() {
		reply, err = s.post(ctx, a, nil)
	} else {
		reply, err = a.twilio.onCall(ctx, a.callSID(), map[string]string{"Twiml": twiml})
	}
	switch {
	case err != nil:
		return nil, err
	case reply.Unknown:
		return json.Marshal(transferred{Unknown: reply.Problem})
	case twilioCode(reply) == codeCallEnded:
		return nil, op.Conflict("The call has already ended, so it was not transferred")
	case reply.Problem != "":
		return nil, reply.Failure()
	}
	outcome := a.done("transferred", reply)
	outcome.To = to
	return json.Marshal(transferred{Outcome: outcome})
}

// dial returns a destination in its plain form, and the TwiML that connects a call to it.
func dial(destination string) (to, twiml string, err error) {
	const field = "param." + request.TransferNumberField
	if strings.HasPrefix(destination, "sip:") && len(destination) < 256 {
		return destination, "<Response><Dial><Sip>" + html.EscapeString(destination) + "</Sip></Dial></Response>", nil
	}
	number, ok := e164(destination)
	switch {
	case destination == "":
		return "", "", op.Invalid("This tool has nowhere to transfer the call to: its %s is empty", field)
	case !ok:
		return "", "", op.Invalid("%s must be a number with its country code, such as +12025550100, or a sip: address; it is %.40q", field, destination)
	}
	return number, "<Response><Dial>" + number + "</Dial></Response>", nil
}

func (s *Service) end(ctx context.Context, a *action) (Outcome, error) {
	if a.callID() != "" {
		// Models tend to end a call after transferring it, which would cut the caller off from the person they asked for.
		switch transfer, err := s.Effects.Await(ctx, a.transferKey()); {
		case gjson.GetBytes(transfer, "unknown").Exists():
			return Outcome{Status: "already_transferred", Message: "This call may have been transferred, so it was left connected."}, nil
		case err == nil:
			return Outcome{Status: "already_transferred", Message: "This call was transferred, so it was left connected."}, nil
		case !errors.Is(err, once.ErrNotDone):
			return Outcome{}, err
		}
	}
	var reply request.Reply
	var err error
	switch {
	case a.hasOwnURL():
		reply, err = s.post(ctx, a, nil)
	case a.twilio == nil || a.callSID() == "":
		return a.leftToRuntime("hang up once the goodbye has been spoken"), nil
	default:
		reply, err = a.twilio.onCall(ctx, a.callSID(), hangUp(a.field("goodbye")))
	}
	switch {
	case err != nil:
		return Outcome{}, err
	case twilioCode(reply) == codeCallEnded:
		return Outcome{Status: "already_ended", Done: true}, nil
	case reply.Problem != "":
		return Outcome{}, reply.Failure()
	}
	return a.done("ended", reply), nil
}

// hangUp lets Twilio speak a goodbye, if there is one, so that hanging up cannot cut it short.
func hangUp(goodbye string) map[string]string {
	goodbye, _ = fit.Text(strings.Join(strings.FieldsFunc(goodbye, func(r rune) bool { return r <= ' ' }), " "), maxGoodbye)
	if goodbye == "" {
		return map[string]string{"Status": "completed"}
	}
	return map[string]string{"Twiml": "<Response><Say>" + html.EscapeString(goodbye) + "</Say><Hangup/></Response>"}
}
