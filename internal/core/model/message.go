package model

import (
	"encoding/json"

	"errand/internal/base/money"
)

// A Request is one turn of a conversation.
type Request struct {
	Messages []Message
	Tools    []Tool

	schema json.RawMessage // set by JSON
}

// A Message is in the API's own form, so a conversation can be stored as JSON and resumed.
type Message struct {
	Role       string     `json:"role"`
	Content    string     `json:"content"`
	ToolCalls  []ToolCall `json:"tool_calls,omitempty"`
	ToolCallID string     `json:"tool_call_id,omitempty"`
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
	// Cost is owed even when the call returns an error. It never exceeds the budget.
	Cost money.USD
}

type chatRequest struct {
	Model               string          `json:"model"`
	Messages            []Message       `json:"messages"`
	Tools               []chatTool      `json:"tools,omitempty"`
	MaxTokens           int             `json:"max_tokens,omitempty"`
	MaxCompletionTokens int             `json:"max_completion_tokens,omitempty"`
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

type chatReply struct {
	Choices []struct {
		Message struct {
			Message
			Refusal string `json:"refusal"`
		} `json:"message"`
		FinishReason string `json:"finish_reason"`
	} `json:"choices"`
	Usage struct {
		Prompt     int      `json:"prompt_tokens"`
		Completion int      `json:"completion_tokens"`
		Total      int      `json:"total_tokens"`
		Cost       *float64 `json:"cost"` // OpenRouter
	} `json:"usage"`
}
