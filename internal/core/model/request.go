package model

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"sync/atomic"

	"errand/internal/core/op"
)

// quirks are what a client learns about its server from refusals, which cost nothing.
type quirks struct {
	// Ollama ignores max_completion_tokens and OpenAI's reasoning models refuse
	// max_tokens. Only the refusal can be noticed, so max_tokens is tried first.
	refusesMaxTokens atomic.Bool
	// Some of OpenAI's models take tools on chat completions only with reasoning turned off.
	toolsNeedNoReasoning atomic.Bool
	// replyLimit is the cap that worked after a larger one was refused as past the model's own, or 0.
	replyLimit atomic.Int64
}

// learn tells whether a refusal of what was sent shows a way to do better.
func (q *quirks) learn(sent chatRequest, refusal []byte) bool {
	mentions := func(text string) bool { return bytes.Contains(refusal, []byte(text)) }
	switch {
	case sent.MaxTokens > 0 && mentions("max_completion_tokens"):
		q.refusesMaxTokens.Store(true)
	case len(sent.Tools) > 0 && sent.ReasoningEffort == "" && mentions("reasoning_effort"):
		q.toolsNeedNoReasoning.Store(true)
	default:
		return false
	}
	return true
}

func (q *quirks) largestReply() int { return cmp.Or(int(q.replyLimit.Load()), maxReplyTokens) }

// blamesContext tells a refusal that depends on the prompt's length, and so says nothing about other requests.
func blamesContext(refusal []byte) bool { return bytes.Contains(refusal, []byte("context l")) } // length, or limit

func blamesReplyCap(refusal []byte) bool {
	return bytes.Contains(refusal, []byte("_tokens")) || blamesContext(refusal)
}

func (c *Client) wireForm(req Request, replyTokens int) chatRequest {
	out := chatRequest{Model: c.name, Messages: req.Messages, MaxTokens: replyTokens}
	if c.refusesMaxTokens.Load() {
		out.MaxTokens, out.MaxCompletionTokens = 0, out.MaxTokens
	}
	for _, tool := range req.Tools {
		out.Tools = append(out.Tools, chatTool{Type: "function", Function: tool})
	}
	if len(req.Tools) > 0 && c.toolsNeedNoReasoning.Load() {
		out.ReasoningEffort = "none"
	}
	if req.schema != nil {
		out.ResponseFormat = &responseFormat{Type: "json_schema", Schema: namedSchema{Name: "reply", Strict: true, Schema: req.schema}}
	}
	if c.endpoint.Host == "openrouter.ai" { // or it may route to an upstream that ignores the cap and the schema, or costs more than the worst case
		own := fmt.Appendf(nil, `{"require_parameters":true,"max_price":{"prompt":%g,"completion":%g}}`, c.inputPrice, c.outputPrice)
		out.Provider = op.MergeObjects(c.extra["provider"], own)
	}
	return out
}

// fields are the members of a JSON object, undecoded.
type fields map[string]json.RawMessage

// marshalWith encodes a struct with further members. The struct's own win.
func marshalWith(object any, more fields) ([]byte, error) {
	encoded, err := json.Marshal(object)
	if err != nil || len(more) == 0 {
		return encoded, err
	}
	var own fields
	if err := json.Unmarshal(encoded, &own); err != nil {
		return nil, err
	}
	all := maps.Clone(more)
	maps.Copy(all, own)
	return json.Marshal(all)
}

type chatRequest struct {
	Model               string          `json:"model"`
	Messages            []Message       `json:"messages"`
	Tools               []chatTool      `json:"tools,omitempty"`
	MaxTokens           int             `json:"max_tokens,omitempty"`
	MaxCompletionTokens int             `json:"max_completion_tokens,omitempty"`
	ReasoningEffort     string          `json:"reasoning_effort,omitempty"`
	ResponseFormat      *responseFormat `json:"response_format,omitempty"`
	Provider            json.RawMessage `json:"provider,omitempty"`
}

type chatTool struct {
	Type     string `json:"type"`
	Function Tool   `json:"function"`
}

type responseFormat struct {
	Type   string      `json:"type"`
	Schema namedSchema `json:"json_schema"`
}

type namedSchema struct {
	Name   string          `json:"name"`
	Strict bool            `json:"strict"`
	Schema json.RawMessage `json:"schema"`
}
