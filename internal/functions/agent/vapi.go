package agent

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"errand/internal/core/op"
)

const maxVapiCalls = 32

// VapiReply answers a Vapi server message.
type VapiReply struct {
	Results []VapiResult `json:"results"`
}

// VapiResult has a result or an error, as one line of text.
type VapiResult struct {
	ToolCallID string `json:"toolCallId"`
	Name       string `json:"name"`
	Result     string `json:"result,omitempty"`
	Error      string `json:"error,omitempty"`
}

func (s *Service) vapi(ctx context.Context, c *op.Caller, in Webhook) (VapiReply, error) {
	set, err := s.load(ctx, c.Space, in.ID)
	if err != nil {
		return VapiReply{}, err
	}
	body, err := in.read()
	if err != nil {
		return VapiReply{}, err
	}
	message := gjson.GetBytes(body, "message")
	if !message.IsObject() {
		return VapiReply{}, op.Invalid("message is required: this route takes Vapi's server messages")
	}
	var entries []gjson.Result
	// A server URL also gets status updates and reports, which may quote tool calls that have run.
	if kind := message.Get("type").Str; kind == "tool-calls" || kind == "" {
		entries = message.Get("toolCallList").Array()
	}
	if len(entries) > maxVapiCalls {
		return VapiReply{}, op.TooLarge("A message may hold %d tool calls, not %d", maxVapiCalls, len(entries))
	}
	facts := vapiFacts(message)
	overrides := message.Get("call.assistantOverrides.variableValues")
	if message.Get("call.type").Str == "webCall" {
		overrides = unvouched(overrides)
	}
	variables := facts.variables(ctx, unvouched(message.Get("artifact.variableValues")), overrides)
	results := make([]VapiResult, len(entries))
	var reads sync.WaitGroup
	for i, entry := range entries {
		call := platformCall{name: cmp.Or(entry.Get("function.name").Str, entry.Get("name").Str), arguments: vapiArguments(entry), variables: variables}
		id := entry.Get("id").Str
		if id != "" {
			call.identity = []string{"vapi", facts.CallID, id}
		}
		run := func() { results[i] = vapiResult(id, call.name, s.answer(ctx, c, set, call)) }
		// Reads run side by side. A write keeps its place in the list: the text goes out before the call ends.
		if t := set.Tool(call.name); t != nil && t.ReadOnly {
			reads.Go(run)
		} else {
			reads.Wait()
			run()
		}
	}
	reads.Wait()
	return VapiReply{results}, nil
}

func vapiFacts(message gjson.Result) callFacts {
	call := message.Get("call")
	customer := cmp.Or(message.Get("customer.number").Str, call.Get("customer.number").Str)
	ours := cmp.Or(message.Get("phoneNumber.number").Str, call.Get("phoneNumber.number").Str)
	facts := callFacts{CallID: call.Get("id").Str, CallSID: cmp.Or(call.Get("transport.callSid").Str, call.Get("phoneCallProviderId").Str)}
	switch {
	case call.Get("type").Str == "outboundPhoneCall":
		facts.Direction, facts.From, facts.To = "outbound", ours, customer
	case customer != "":
		facts.Direction, facts.From, facts.To = "inbound", customer, ours
	}
	return facts
}

// vapiArguments reads any of the shapes that Vapi documents: an object or JSON text, under one of several names.
func vapiArguments(entry gjson.Result) json.RawMessage {
	for _, path := range []string{"function.arguments", "arguments", "parameters", "function.parameters"} {
		if v := entry.Get(path); v.Exists() {
			return json.RawMessage(strings.TrimSpace(v.String()))
		}
	}
	return nil
}

func vapiResult(id, name string, a answer) VapiResult {
	var compact bytes.Buffer
	if json.Compact(&compact, []byte(a.Text)) == nil {
		a.Text = compact.String()
	}
	line := strings.Join(strings.FieldsFunc(a.Text, func(r rune) bool { return r == '\n' || r == '\r' }), " ")
	if a.Failed {
		return VapiResult{ToolCallID: id, Name: name, Error: line}
	}
	return VapiResult{ToolCallID: id, Name: name, Result: line}
}
