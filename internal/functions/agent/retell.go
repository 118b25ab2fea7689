package agent

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/tidwall/gjson"

	"errand/internal/base/fit"
	"errand/internal/core/op"
	"errand/internal/core/store"
	"errand/internal/functions/request"
)

const (
	retellTolerance = 5 * time.Minute
	// Retell would cut a longer result itself, mid-value and without saying so.
	retellLimit = 15_000
)

func (s *Service) retell(ctx context.Context, c *op.Caller, in Webhook) (*op.Download, error) {
	signature := in.Upload.Header.Get("X-Retell-Signature")
	if c.Kind == op.Anonymous && signature == "" {
		return nil, op.ErrNoKey
	}
	body, err := in.read()
	if err != nil {
		return nil, err
	}
	if c.Kind == op.Anonymous {
		if c, err = s.retellCaller(ctx, in.ID, signature, body); err != nil {
			return nil, err
		}
		op.Attribute(ctx, c)
	}
	if err := c.Need(op.FunctionsRun); err != nil {
		return nil, err
	}
	set, err := s.load(ctx, c.Space, in.ID)
	if err != nil {
		return nil, err
	}
	call, err := retellCall(ctx, set, gjson.ParseBytes(body))
	if err != nil {
		return nil, err
	}
	result := retellResult(s.answer(ctx, c, set, call))
	return &op.Download{ContentType: "application/json", Write: func(w io.Writer) error {
		_, err := w.Write(result)
		return err
	}}, nil
}

func retellCall(ctx context.Context, set *toolset, body gjson.Result) (platformCall, error) {
	name, call := body.Get("name").Str, body.Get("call")
	if name == "" || !call.Exists() && !body.Get("args").Exists() {
		return platformCall{}, op.Invalid("The body must be Retell's {name, call, args}: turn off args_at_root for this function")
	}
	facts := callFacts{
		CallID: call.Get("call_id").Str, CallSID: call.Get("telephony_identifier.twilio_call_sid").Str,
		From: call.Get("from_number").Str, To: call.Get("to_number").Str, Direction: call.Get("direction").Str,
		fromBrowser: call.Get("call_type").Str == "web_call",
	}
	parsed := platformCall{
		name: name, arguments: retellArguments(set.Tool(name), body.Get("args")),
		variables: facts.variables(ctx,
			[]gjson.Result{call.Get("collected_dynamic_variables")}, []gjson.Result{call.Get("metadata"), call.Get("retell_llm_dynamic_variables")}),
	}
	// The request has no id. What tells a second call from a retry is how far the conversation has come.
	var invocation string
	for _, turn := range call.Get("transcript_with_tool_calls").Array() {
		if turn.Get("role").Str == "tool_call_invocation" && turn.Get("name").Str == name {
			invocation = turn.Get("tool_call_id").Str
		}
	}
	if facts.CallID != "" {
		parsed.identity = []string{"retell", facts.CallID, cmp.Or(invocation, call.Get("transcript").Str)}
	}
	return parsed, nil
}

// retellArguments leaves out the line that Retell adds when it speaks during a call, unless the tool asks for it.
func retellArguments(t *op.Op, args gjson.Result) json.RawMessage {
	const spoken = "execution_message"
	if t == nil || !args.Get(spoken).Exists() || gjson.GetBytes(t.InputSchema(), "properties."+spoken).Exists() {
		return json.RawMessage(args.Raw)
	}
	return request.Members([]byte(args.Raw)).Without(spoken).JSON()
}

// retellResult is the reply's own JSON where it has any.
func retellResult(a answer) json.RawMessage {
	const envelope = len(`{"result":,"truncated":true}`)
	reply := request.Reply{Body: []byte(a.Text)}
	value, cut := reply.Value(retellLimit-envelope, fit.Reply)
	for characters := retellLimit; len(value) > retellLimit-envelope; characters /= 2 { // escapes lengthened a text
		value, cut = reply.Value(retellLimit-envelope, characters)
	}
	switch {
	case a.Failed:
		return request.Object{{Name: "error", Value: value}}.JSON()
	case json.Valid(reply.Body):
		return value
	case cut:
		return request.Object{{Name: "result", Value: value}, {Name: "truncated", Value: json.RawMessage("true")}}.JSON()
	}
	return request.Object{{Name: "result", Value: value}}.JSON()
}

// retellCaller checks a signature, and returns whoever gave the agent its Retell key, confined to the agent.
func (s *Service) retellCaller(ctx context.Context, id, signature string, body []byte) (*op.Caller, error) {
	// One answer for every cause, so that a stranger cannot learn which agents exist.
	refused := op.Errorf(op.CodeUnauthorized, "X-Retell-Signature is too old, or does not match this agent's retell_api_key")
	if uuid.Validate(id) != nil {
		return nil, refused
	}
	space, err := store.Value[op.Space](ctx, s.DB, `SELECT space FROM agents WHERE id = $1`, id)
	if errors.Is(err, store.ErrNoRows) {
		return nil, refused
	}
	if err != nil {
		return nil, err
	}
	set, err := s.load(ctx, space, id)
	if err != nil {
		return nil, err
	}
	if set.Retell.APIKey == "" || !signedByRetell(set.Retell.APIKey, signature, body) {
		return nil, refused
	}
	confined := set.Retell.SetBy
	confined.Agent = id
	return s.Access.Resolve(ctx, confined)
}

// signedByRetell checks v=<milliseconds>,d=<hex HMAC-SHA256 of the body and those milliseconds>.
func signedByRetell(key, signature string, body []byte) bool {
	stamp, digest, _ := strings.Cut(strings.TrimPrefix(signature, "v="), ",d=")
	milliseconds, err := strconv.ParseInt(stamp, 10, 64)
	if err != nil || time.Since(time.UnixMilli(milliseconds)).Abs() > retellTolerance {
		return false
	}
	mac := hmac.New(sha256.New, []byte(key))
	mac.Write(body)
	mac.Write([]byte(stamp))
	return hmac.Equal([]byte(digest), hex.AppendEncode(nil, mac.Sum(nil)))
}
