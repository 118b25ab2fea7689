// Package telephony carries out the tools that act on a phone call: transfer_call, end_call and send_sms.
//
// Each goes to the tool's own url if it has one, and otherwise to Twilio or Vapi. With none of them, the result tells the calling
// runtime what to do, and says that nothing has been done.
package telephony

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"errand/internal/core/egress"
	"errand/internal/core/ledger"
	"errand/internal/core/once"
	"errand/internal/core/op"
	"errand/internal/core/secret"
	"errand/internal/core/store"
	"errand/internal/functions/request"
)

// Service acts on calls. Set its fields before the first one.
type Service struct {
	DB        *store.DB
	Box       *secret.Box
	Egress    *egress.Egress
	Ledger    *ledger.Ledger
	Effects   once.Effects
	Server    ServerSettings
	PublicURL string
	// Now is the clock that quiet hours and the rate cap go by.
	Now func() time.Time
}

// Ops declares the operations on settings, texts and opt-outs.
func (s *Service) Ops() []*op.Op {
	return []*op.Op{
		op.Declare(GetTelephonyOp, op.Spec{
			Route: "GET /telephony", Scopes: op.AgentsView, ReadOnly: true,
			Description: "Read the workspace's Twilio account, with its token masked, and its rules for texts.",
		}, s.getSettings),
		op.Declare(UpdateTelephonyOp, op.Spec{
			Route: "PATCH /telephony", Scopes: op.KeysManage,
			Description: "Change the given telephony settings. An empty string removes one.",
		}, s.updateSettings),
		op.Declare(ListTextsOp, op.Spec{
			Route: "GET /telephony/texts", Scopes: op.AgentsManage, ReadOnly: true,
			Description: "List the texts that passed the checks, newest first, each with the source of its consent.",
		}, s.listTexts),
		op.Declare(ListOptOutsOp, op.Spec{
			Route: "GET /telephony/opt-outs", Scopes: op.AgentsManage, ReadOnly: true,
			Description: "List the workspace's numbers that must not be texted.",
		}, s.listOptOuts),
		op.Declare(AddOptOutOp, op.Spec{
			Route: "POST /telephony/opt-outs", Scopes: op.AgentsManage, Idempotent: true,
			Description: "Stop texts to a number.",
		}, s.addOptOut),
		op.Declare(RemoveOptOutOp, op.Spec{
			Route: "DELETE /telephony/opt-outs/{number}", Status: 204, Scopes: op.KeysManage, Destructive: true,
			Description: "Allow texts to a number that add_opt_out stopped. Someone who texted STOP must text START.",
		}, s.removeOptOut),
		op.Declare("twilio_inbound", op.Spec{
			Route: "POST " + inboundPath, Public: true, MaxBody: 64 << 10,
			Description: "Twilio's webhook for incoming texts, checked by its signature. STOP opts the sender out, and START back in.",
		}, s.inbound),
		op.Declare("twilio_status", op.Spec{
			Route: "POST " + statusPath + "/{ref}", Status: http.StatusNoContent, Public: true, MaxBody: 64 << 10,
			Description: "Twilio's report on a text's delivery, checked by its signature. errand names this address with each text.",
		}, s.statusReport),
	}
}

// forwardedVariables describe the call to a tool's own url.
var forwardedVariables = []string{"call_id", "from_number", "to_number", "direction", "provider", "stream_sid", "execution_id"}

// TrustedVariables say who is on the call, control it, or answer the checks before a text. Only a runtime may set them.
var TrustedVariables = append([]string{"call_sid", "sms_consent", "timezone", controlURLVariable, carrierVariable}, forwardedVariables...)

// action is one call of a tool, with what is known of the phone call.
type action struct {
	caller   *op.Caller
	function *request.Compiled
	request  *request.Outgoing
	// variables come from the runtime and are trusted. Arguments come from a model; param is filled from both.
	variables, arguments, param gjson.Result
	settings                    Settings
	// twilio is nil when no account applies.
	twilio *twilio
}

// Outcome is what a model is told.
type Outcome struct {
	// Status is transferred, ended, sent, already_transferred, already_ended or action_required.
	Status string `json:"status"`
	// Done tells whether the action has been carried out.
	Done       bool        `json:"done"`
	Action     request.Key `json:"action"`
	To         string      `json:"to,omitempty"`
	CallSID    string      `json:"call_sid,omitempty"`
	Text       string      `json:"text,omitempty"`
	MessageSID string      `json:"message_sid,omitempty"`
	Message    string      `json:"message,omitempty"`
	// Reply is what the tool's own url answered.
	Reply json.RawMessage `json:"reply,omitempty"`
}

// Run carries out a tool whose request has been built.
func (s *Service) Run(ctx context.Context, r *op.Request, f *request.Compiled, out *request.Outgoing) (reply request.Reply, err error) {
	started := time.Now()
	a := &action{
		caller: r.Caller, function: f, request: out,
		variables: gjson.ParseBytes(r.Variables), arguments: gjson.ParseBytes(out.Arguments().JSON()), param: gjson.ParseBytes(out.Body),
	}
	if a.settings, err = s.settings(ctx, s.DB, r.Caller.Space, ""); err != nil {
		return reply, err
	}
	a.twilio = s.twilioFor(r.Caller.Space, a.settings)
	var outcome Outcome
	switch f.Kind() {
	case request.TransferCall:
		outcome, err = s.transfer(ctx, a)
	case request.EndCall:
		outcome, err = s.end(ctx, a)
	default:
		outcome, err = s.text(ctx, a)
	}
	if err != nil {
		return reply, err
	}
	outcome.Action = f.Kind()
	reply.Body, err = op.Marshal(outcome)
	reply.Took = time.Since(started)
	return reply, err
}

// field is a value from param, or else from the arguments.
func (a *action) field(name string) string {
	return cmp.Or(a.param.Get(name).String(), a.arguments.Get(name).String())
}

// callSID prefers the runtime's word: a model can mistype an id, or be talked into naming another call.
func (a *action) callSID() string {
	return cmp.Or(a.variables.Get("call_sid").String(), strings.TrimSpace(a.field("call_sid")))
}

// callID names the call, whoever carries it.
func (a *action) callID() string {
	return cmp.Or(a.variables.Get("call_sid").String(), a.variables.Get("call_id").String(), a.callSID())
}

func (a *action) hasOwnURL() bool { return a.function.Value.URL != "" }

// post sends the action to the tool's own url: the arguments, then param, then the facts, which win.
func (s *Service) post(ctx context.Context, a *action, facts map[string]string) (request.Reply, error) {
	body := request.Members([]byte(a.arguments.Raw))
	for _, m := range request.Members(a.request.Body) {
		body.Set(m.Name, m.Value)
	}
	set := func(name, value string) {
		if value != "" {
			body.Set(name, request.String(value))
		}
	}
	for _, name := range forwardedVariables {
		set(name, a.variables.Get(name).String())
	}
	set("call_sid", a.callSID())
	set("action", string(a.function.Kind()))
	for name, value := range facts {
		set(name, value)
	}
	a.request.Body = body.JSON()
	return byStatus(a.function.Send(ctx, request.Unsigned{RoundTripper: s.Egress.Client(a.caller.Space, egress.Function).Transport}, a.request))
}

// sendAsFunction brings a function's timeout and single attempt, and keeps a token out of replies.
func sendAsFunction(ctx context.Context, client *http.Client, value request.Request) (request.Reply, error) {
	f, err := request.Compile(request.Function{Tool: request.Tool{Name: "telephony"}, Value: value})
	if err != nil {
		return request.Reply{}, err
	}
	out, err := f.Build(nil, nil)
	if err != nil {
		return request.Reply{}, err
	}
	return f.Send(ctx, request.Unsigned{RoundTripper: client.Transport}, out)
}

// byStatus judges an action by its reply's status, so that one that happened is never offered for another try.
// A success holds although its body broke off or failed a filter, and a gateway that gave up waiting knows nothing.
func byStatus(reply request.Reply, err error) (request.Reply, error) {
	if reply.Status/100 == 2 {
		reply.Problem = ""
	}
	reply.Unknown = reply.Unknown || reply.Status == http.StatusGatewayTimeout
	return reply, err
}

// done describes an action that a reply confirmed.
func (a *action) done(status string, reply request.Reply) Outcome {
	outcome := Outcome{Status: status, Done: true}
	if a.hasOwnURL() && len(reply.Body) > 0 {
		outcome.Reply, _ = reply.Value(8000, request.MaxTextCharacters)
	}
	return outcome
}

// leftToRuntime describes an action that errand has no way to carry out.
func (a *action) leftToRuntime(instruction string) Outcome {
	why := "no Twilio account is set"
	if a.twilio != nil {
		why = "there is no call_sid for Twilio"
	}
	return Outcome{
		Status: "action_required", CallSID: a.callSID(),
		Message: "Nothing has been done: this tool has no url and " + why + ". The calling runtime must " + instruction + ".",
	}
}

// e164 reads a phone number with its country code, as people write one.
func e164(written string) (number string, ok bool) {
	number = strings.Map(func(r rune) rune {
		if strings.ContainsRune(" \u00a0-.()", r) {
			return -1
		}
		return r
	}, strings.Replace(written, "(0)", "", 1))
	digits, plus := strings.CutPrefix(number, "+")
	return number, plus && len(digits) >= 7 && len(digits) <= 15 && digits[0] != '0' && strings.Trim(digits, "0123456789") == ""
}
