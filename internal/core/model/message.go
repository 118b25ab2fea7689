package model

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"

	"errand/internal/base/money"
)

// A Request is one turn of a conversation.
type Request struct {
	Messages []Message
	Tools    []Tool
	// EarlierTokens is the PromptTokens of a request that this one extends, if there was one.
	EarlierTokens int

	schema json.RawMessage // set by JSON
}

// A Message is in the API's own form, so a conversation can be stored as JSON and resumed.
type Message struct {
	Role       string     `json:"role"`
	Content    string     `json:"content"`
	ToolCalls  []ToolCall `json:"tool_calls,omitempty"`
	ToolCallID string     `json:"tool_call_id,omitempty"`

	// others is the rest of what the model sent, such as its reasoning state. Servers want it back as it came.
	others fields
}

// knownMessage is a Message without its methods.
type knownMessage Message

func (m Message) MarshalJSON() ([]byte, error) { return marshalWith(knownMessage(m), m.others) }

func (m *Message) UnmarshalJSON(data []byte) error {
	if err := errors.Join(json.Unmarshal(data, (*knownMessage)(m)), json.Unmarshal(data, &m.others)); err != nil {
		return err
	}
	maps.DeleteFunc(m.others, func(name string, value json.RawMessage) bool {
		return string(value) == "null" || slices.Contains([]string{"role", "content", "tool_calls", "tool_call_id"}, name)
	})
	return nil
}

// System returns instructions for the model.
func System(text string) Message { return Message{Role: "system", Content: text} }

// User returns what the user said.
func User(text string) Message { return Message{Role: "user", Content: text} }

// Assistant returns what the model said earlier.
func Assistant(text string) Message { return Message{Role: "assistant", Content: text} }

// Result returns the answer to a tool call.
func Result(call ToolCall, text string) Message {
	return Message{Role: "tool", ToolCallID: call.ID, Content: text}
}

// A Tool is a function that the model may ask for.
type Tool struct {
	Name        string          `json:"name"`
	Description string          `json:"description,omitempty"`
	Parameters  json.RawMessage `json:"parameters,omitempty"` // a JSON Schema
}

// A ToolCall is the model's request to run a tool.
type ToolCall struct {
	ID       string   `json:"id"`
	Type     string   `json:"type"`
	Function Function `json:"function"`
	// ExtraContent is Gemini's thought signature, which must be sent back unchanged.
	ExtraContent json.RawMessage `json:"extra_content,omitempty"`
}

// Function names the tool of a [ToolCall]. Arguments is JSON text as the model wrote it, and may be invalid.
type Function struct {
	Name      string `json:"name"`
	Arguments string `json:"arguments"`
}

// A Reply is the model's turn.
type Reply struct {
	// Message holds text, tool calls or both. Append it to the conversation as it is.
	Message Message
	// Cut says that the reply stopped at its limit of tokens.
	Cut bool
	// PromptTokens is how much the server says that it read.
	PromptTokens int
	// Cost is owed even when the call returns an error. It never exceeds the budget.
	Cost money.USD
}
