// Package modeltest is a loopback chat-completions server. It checks requests
// and shapes replies as OpenAI's API reference says; a test supplies the words.
package modeltest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"

	"errand/internal/core/model"
)

// Key is the only key that a Server accepts.
const Key = "sk-loopback-key"

// A Request is what the server was sent.
type Request struct {
	Model    string          `json:"model"`
	Messages []model.Message `json:"messages"`
	Tools    []struct {
		Type     string     `json:"type"`
		Function model.Tool `json:"function"`
	} `json:"tools"`
	MaxTokens           int             `json:"max_tokens"`
	MaxCompletionTokens int             `json:"max_completion_tokens"`
	ReasoningEffort     string          `json:"reasoning_effort"`
	ResponseFormat      json.RawMessage `json:"response_format"`
}

// Last returns the newest message.
func (r Request) Last() model.Message { return r.Messages[len(r.Messages)-1] }

// A Reply is what the model says: text, tool calls, or with Status an HTTP error whose message is Text.
type Reply struct {
	Text   string
	Calls  []model.Function
	Status int
	// Reasoning is sent as DeepSeek does, which then refuses a turn with tool calls that comes back without it.
	Reasoning string
}

// Say replies with text.
func Say(text string) Reply { return Reply{Text: text} }

// Call replies with a call of one tool.
func Call(tool, arguments string) Reply {
	return Reply{Calls: []model.Function{{Name: tool, Arguments: arguments}}}
}

// Script gives the replies in order, and the last from then on.
func Script(replies ...Reply) func(Request) Reply {
	var mu sync.Mutex
	return func(Request) Reply {
		mu.Lock()
		defer mu.Unlock()
		next := replies[0]
		if len(replies) > 1 {
			replies = replies[1:]
		}
		return next
	}
}

// A Server is a running model.
type Server struct {
	// Settings point at the server, at $1 and $2 per million input and output tokens.
	Settings model.Settings

	answer func(Request) Reply
	mu     sync.Mutex
	seen   []Request
	// reasoning is what was sent with each tool call.
	reasoning map[string]string
}

// New starts a server that stops when the test ends.
func New(tb testing.TB, answer func(Request) Reply) *Server {
	tb.Helper()
	s := &Server{answer: answer, reasoning: map[string]string{}}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /v1/chat/completions", s.complete)
	server := httptest.NewServer(mux)
	tb.Cleanup(server.Close)
	s.Settings = model.Settings{
		Model: "loopback", ModelURL: server.URL + "/v1", ModelKey: Key, ModelInputPrice: new(1.0), ModelOutputPrice: new(2.0),
	}
	return s
}

// Client returns a client of the server.
func (s *Server) Client() *model.Client { return model.New(s.Settings, http.DefaultClient) }

// Requests returns the valid requests so far.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.seen)
}

const bytesPerToken = 4

func (s *Server) complete(w http.ResponseWriter, r *http.Request) {
	if sent := r.Header.Get("Authorization"); sent != "Bearer "+Key {
		fail(w, http.StatusUnauthorized, "Incorrect API key provided: "+sent)
		return
	}
	var req Request
	if err := json.NewDecoder(r.Body).Decode(&req); err != nil {
		fail(w, http.StatusBadRequest, err.Error())
		return
	}
	if problem := cmp.Or(req.problem(), s.lostReasoning(req)); problem != "" {
		fail(w, http.StatusBadRequest, problem)
		return
	}
	s.mu.Lock()
	s.seen = append(s.seen, req)
	turn := len(s.seen)
	s.mu.Unlock()

	reply := s.answer(req)
	if reply.Status != 0 {
		fail(w, reply.Status, reply.Text)
		return
	}
	message, finish := model.Message{Role: "assistant", Content: reply.Text}, "stop"
	if limit := cmp.Or(req.MaxCompletionTokens, req.MaxTokens) * bytesPerToken; limit > 0 && len(reply.Text) > limit {
		message.Content, finish = reply.Text[:limit], "length"
	}
	written := len(message.Content)
	for i, f := range reply.Calls {
		message.ToolCalls = append(message.ToolCalls, model.ToolCall{ID: fmt.Sprintf("call_%d_%d", turn, i), Type: "function", Function: f})
		written, finish = written+len(f.Arguments), "tool_calls"
	}
	said := s.withReasoning(message, reply.Reasoning)
	prompt, completion := int(r.ContentLength)/bytesPerToken, (written+bytesPerToken-1)/bytesPerToken
	write(w, http.StatusOK, map[string]any{
		"id": fmt.Sprint("chatcmpl-", turn), "object": "chat.completion", "model": req.Model,
		"choices": []any{map[string]any{"index": 0, "message": said, "finish_reason": finish}},
		"usage":   map[string]int{"prompt_tokens": prompt, "completion_tokens": completion, "total_tokens": prompt + completion},
	})
}

func (s *Server) withReasoning(m model.Message, reasoning string) json.RawMessage {
	said, _ := json.Marshal(m) // it holds only text
	if reasoning == "" {
		return said
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, call := range m.ToolCalls {
		s.reasoning[call.ID] = reasoning
	}
	return fmt.Appendf(nil, `{"reasoning_content":%q,%s`, reasoning, said[1:])
}

func (s *Server) lostReasoning(req Request) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, m := range req.Messages {
		sent, _ := json.Marshal(m) // it was JSON
		if len(m.ToolCalls) > 0 && gjson.GetBytes(sent, "reasoning_content").Str != s.reasoning[m.ToolCalls[0].ID] {
			return "The reasoning_content in the thinking mode must be passed back to the API."
		}
	}
	return ""
}

var toolName = regexp.MustCompile(`^[a-zA-Z0-9_-]{1,64}$`)

func (r Request) problem() string {
	if r.Model == "" || len(r.Messages) == 0 {
		return "model and messages are required"
	}
	for _, tool := range r.Tools {
		if tool.Type != "function" || !toolName.MatchString(tool.Function.Name) {
			return "Invalid tool: " + tool.Function.Name
		}
		if strings.HasPrefix(r.Model, "gemini") && tool.Function.Parameters != nil {
			if problem := geminiProblem(gjson.ParseBytes(tool.Function.Parameters)); problem != "" {
				return tool.Function.Name + ": " + problem
			}
		}
	}
	const unanswered = "An assistant message with tool_calls must be followed by a tool message for each tool_call_id"
	open := map[string]bool{}
	for _, m := range r.Messages {
		switch {
		case m.Role == "tool" && !open[m.ToolCallID]:
			return "A message with role tool must answer a preceding tool call"
		case m.Role != "tool" && len(open) > 0:
			return unanswered
		}
		delete(open, m.ToolCallID)
		for _, call := range m.ToolCalls {
			open[call.ID] = true
		}
	}
	if len(open) > 0 {
		return unanswered
	}
	return ""
}

func fail(w http.ResponseWriter, status int, message string) {
	w.Header().Set("Retry-After", "0")
	write(w, status, map[string]any{"error": map[string]any{"message": message, "type": "invalid_request_error", "param": nil, "code": nil}})
}

func write(w http.ResponseWriter, status int, body map[string]any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // the client may have gone
}
