package telephony

import (
	"context"
	"encoding/json"
	"errors"
	"strings"

	"github.com/tidwall/gjson"

	"errand/internal/base/fit"
	"errand/internal/core/egress"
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

// callControl acts on a call in progress.
type callControl interface {
	transfer(ctx context.Context, to string) (request.Reply, error)
	// hangUp has the goodbye, if any, spoken first, so that hanging up cannot cut it short.
	hangUp(ctx context.Context, goodbye string) (request.Reply, error)
}

// controlOf is nil if errand has no way to reach the call.
func (s *Service) controlOf(a *action) callControl {
	twilio := twilioCall{a.twilio, a.callSID()}
	vapi := vapiCall{a.variables.Get(controlURLVariable).Str, s.Egress.Client(a.caller.Space, egress.Function)}
	switch {
	case a.onTwilio() && vapi.url != "":
		return twilioOrVapi{twilio, vapi}
	case a.onTwilio():
		return twilio
	case vapi.url != "":
		return vapi
	}
	return nil
}

func (a *action) transferKey() once.Key { return once.KeyOf(a.caller.Space, "transfer", a.callID()) }

func (s *Service) transfer(ctx context.Context, a *action) (Outcome, error) {
	to, err := destination(a.param.Get(request.TransferNumberField).String())
	switch {
	case a.hasOwnURL(): // it may choose the destination itself
	case err != nil:
		return Outcome{}, err
	case s.controlOf(a) == nil:
		outcome := a.leftToRuntime("transfer the call to " + to)
		outcome.To = to
		return outcome, nil
	}
	attempt := func(ctx context.Context) ([]byte, error) { return s.attemptTransfer(ctx, a, to) }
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
func (s *Service) attemptTransfer(ctx context.Context, a *action, to string) (_ []byte, err error) {
	var reply request.Reply
	if a.hasOwnURL() {
		reply, err = s.post(ctx, a, nil)
	} else {
		reply, err = s.controlOf(a).transfer(ctx, to)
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

func isSIP(address string) bool { return strings.HasPrefix(address, "sip:") }

const maxSIPAddress = 255

// destination gives a number or a SIP address in its plain form.
func destination(written string) (string, error) {
	const field = "param." + request.TransferNumberField
	number, isNumber := e164(written)
	switch {
	case isSIP(written) && len(written) <= maxSIPAddress:
		return written, nil
	case written == "":
		return "", op.Invalid("This tool has nowhere to transfer the call to: its %s is empty", field)
	case !isNumber:
		return "", op.Invalid("%s must be a number with its country code, such as +12025550100, or a sip: address; it is %.40q", field, written).With("field", field)
	}
	return number, nil
}

// CheckDestination refuses a transfer tool whose fixed destination could never be dialled.
// An empty one passes, since the catalog's template has that.
func CheckDestination(f request.Function) error {
	written := gjson.Parse(gjson.ParseBytes(f.Value.Param).String()).Get(request.TransferNumberField).String()
	isFixed := written != "" && !strings.Contains(written, "%(") && !strings.Contains(written, "$var")
	if f.Kind() != request.TransferCall || f.Value.URL != "" || !isFixed {
		return nil
	}
	_, err := destination(written)
	return err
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
	case s.controlOf(a) == nil:
		return a.leftToRuntime("hang up once the goodbye has been spoken"), nil
	default:
		reply, err = s.controlOf(a).hangUp(ctx, speakable(a.field("goodbye")))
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

func speakable(text string) string {
	text, _ = fit.Text(strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r <= ' ' }), " "), maxGoodbye)
	return text
}
