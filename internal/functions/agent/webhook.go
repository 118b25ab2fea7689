package agent

import (
	"context"
	"encoding/json"
	"io"
	"slices"

	"github.com/tidwall/gjson"

	"errand/internal/core/once"
	"errand/internal/core/op"
	"errand/internal/functions/request"
	"errand/internal/functions/telephony"
)

// maxWebhookBody leaves room for the transcript that voice platforms send with each call.
const maxWebhookBody = 8 << 20

// Webhook is a voice platform's request.
type Webhook struct {
	Ref
	Upload op.Upload `json:"-"`
}

func (w Webhook) read() ([]byte, error) {
	body, err := io.ReadAll(w.Upload.Body)
	if err == nil && (!json.Valid(body) || !gjson.ParseBytes(body).IsObject()) {
		err = op.Invalid("The body must be a JSON object")
	}
	return body, err
}

// platformCall is one tool call from a voice platform.
type platformCall struct {
	name                 string
	arguments, variables json.RawMessage
	// identity is the same for a retry and for nothing else. It is empty when the platform gives no way to tell.
	identity []string
}

// answer is what the model gets to read. Platforms hide or retry HTTP errors, so a failure is an answer too.
type answer struct {
	Text   string `json:"text"`
	Failed bool   `json:"failed"`
}

func (s *Service) answer(ctx context.Context, c *op.Caller, set *toolset, call platformCall) answer {
	t, err := set.find(c, call.name)
	if err != nil {
		return failed(s.Gate.Refuse(ctx, call.name, &op.Request{Caller: c, Via: op.ViaREST, Agent: set.ID}, err))
	}
	run := func(ctx context.Context) answer {
		result := s.Gate.CallTool(ctx, t.Op, set.carried(ctx, c, t, call.arguments, call.variables))
		return answer{string(result.Text), result.Err != nil}
	}
	if t.ReadOnly || call.identity == nil || t.Authorize(set.carried(ctx, c, t, nil, nil)) != nil {
		return run(ctx)
	}
	key := once.KeyOf(c.Space, slices.Concat([]string{set.ID, call.name, string(op.MergeObjects(call.arguments))}, call.identity)...)
	var first answer
	encoded, _, err := s.Effects.Do(ctx, key, func(ctx context.Context) ([]byte, error) { return json.Marshal(run(ctx)) })
	if err == nil {
		err = json.Unmarshal(encoded, &first)
	}
	if err != nil {
		return failed(s.Gate.Public(ctx, op.RequestFrom(ctx), err))
	}
	return first
}

func failed(failure *op.Error) answer {
	text, _ := op.Marshal(failure) // its details are encoded already
	return answer{string(text), true}
}

// callFacts are the call variables that every platform's call gives.
type callFacts struct {
	CallID     string `json:"call_id,omitempty"`
	CallSID    string `json:"call_sid,omitempty"`
	From       string `json:"from_number,omitempty"`
	To         string `json:"to_number,omitempty"`
	Direction  string `json:"direction,omitempty"`
	Carrier    string `json:"vapi_transport,omitempty"`
	ControlURL string `json:"vapi_control_url,omitempty"`
	// fromBrowser is set for a web call, on which the visitor can set whatever the operator could.
	fromBrowser bool
}

// variables merges a call's variables. From weakest to strongest they are: those that a model or a visitor's browser could
// have set, the Errand-Context header's, those that the operator gave the platform, and the facts.
func (f callFacts) variables(ctx context.Context, untrusted, trusted []gjson.Result) json.RawMessage {
	if f.fromBrowser {
		untrusted, trusted = slices.Concat(untrusted, trusted), nil
	}
	var objects []json.RawMessage
	for _, variables := range untrusted {
		objects = append(objects, request.Members([]byte(variables.Raw)).Without(telephony.TrustedVariables...).JSON())
	}
	objects = append(objects, op.RequestFrom(ctx).Variables)
	for _, variables := range trusted {
		objects = append(objects, json.RawMessage(variables.Raw))
	}
	facts, _ := json.Marshal(f) // strings only
	return op.MergeObjects(append(objects, facts)...)
}
