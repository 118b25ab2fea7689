package agent

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"errand/internal/core/op"
	"errand/internal/functions/request"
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
	results := make([]VapiResult, len(entries))
	var reads sync.WaitGroup
	for i, entry := range entries {
		call, id := vapiCall(ctx, set, message, entry), entry.Get("id").Str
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

func vapiCall(ctx context.Context, set *toolset, message, entry gjson.Result) platformCall {
	facts, id := vapiFacts(message), entry.Get("id").Str
	call := platformCall{name: cmp.Or(entry.Get("function.name").Str, entry.Get("name").Str), arguments: vapiArguments(entry)}
	if id != "" {
		call.identity = []string{"vapi", facts.CallID, id}
	}
	fixed, templated := call.takeStatic(set.Tool(call.name), vapiStaticParameters(message, id, call.name))
	untrusted := []gjson.Result{message.Get("artifact.variableValues"), templated}
	trusted := []gjson.Result{message.Get("call.squadOverrides.variableValues"), message.Get("call.assistantOverrides.variableValues"), fixed}
	call.variables = facts.variables(ctx, untrusted, trusted)
	return call
}

// vapiStaticParameters finds the {key, value} pairs of the tool's definition, which Vapi has merged over the model's arguments.
func vapiStaticParameters(message gjson.Result, callID, name string) []gjson.Result {
	for _, tool := range slices.Concat(message.Get("toolWithToolCallList").Array(), message.Get("assistant.model.tools").Array()) {
		defines := tool.Get("function.name").Str == name || callID != "" && tool.Get("toolCall.id").Str == callID
		if parameters := tool.Get("parameters"); defines && parameters.IsArray() {
			return parameters.Array()
		}
	}
	return nil
}

// takeStatic turns static parameters into call variables, and leaves among the arguments only those that the tool declares.
// A templated one is kept apart, since its template may name a variable that a model filled.
func (call *platformCall) takeStatic(t *op.Op, static []gjson.Result) (fixed, templated gjson.Result) {
	if t == nil || len(static) == 0 || !json.Valid(call.arguments) {
		return fixed, templated
	}
	arguments, declared := request.Members(call.arguments), gjson.GetBytes(t.InputSchema(), "properties").Map()
	var fixedValues, templatedValues request.Object
	for _, parameter := range static {
		key, defined := parameter.Get("key").Str, parameter.Get("value")
		isTemplate := strings.Contains(defined.Raw, "{{") || strings.Contains(defined.Raw, "{%")
		switch sent := arguments.Get(key); {
		case !isTemplate && defined.Exists():
			fixedValues.Set(key, json.RawMessage(defined.Raw))
		case sent != nil:
			templatedValues.Set(key, sent)
		}
		if !declared[key].Exists() {
			arguments = arguments.Without(key)
		}
	}
	call.arguments = arguments.JSON()
	return gjson.ParseBytes(fixedValues.JSON()), gjson.ParseBytes(templatedValues.JSON())
}

func vapiFacts(message gjson.Result) callFacts {
	call := message.Get("call")
	customer := cmp.Or(message.Get("customer.number").Str, call.Get("customer.number").Str)
	ours := cmp.Or(message.Get("phoneNumber.number").Str, call.Get("phoneNumber.number").Str)
	facts := callFacts{CallID: call.Get("id").Str, ControlURL: call.Get("monitor.controlUrl").Str}
	facts.fromBrowser = call.Get("type").Str == "webCall"
	facts.Carrier = cmp.Or(call.Get("transport.provider").Str, call.Get("phoneCallProvider").Str)
	facts.CallSID = cmp.Or(call.Get("transport.callSid").Str, call.Get("phoneCallProviderId").Str)
	if facts.CallSID == "" && facts.ControlURL != "" { // the catalog's tools need some call_sid
		facts.CallSID, facts.Carrier = facts.CallID, "vapi"
	}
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
