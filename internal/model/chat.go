package model

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"net/http"
	"net/url"
	"strings"

	"github.com/tidwall/gjson"

	"errand/internal/money"
	"errand/internal/retry"
)

// ErrBudget is wrapped by the error for a call that was not made because it might have cost too much.
var ErrBudget = errors.New("the budget does not cover a call to the model")

const (
	defaultMaxTokens = 2000
	maxReplyBytes    = 4 << 20
	templateTokens   = 400 // what a chat template may add around messages and tools
)

// WorstCase returns the most that a request can cost. No tokenizer makes more
// than one token of a byte, so the bound holds for every model and script.
func (c *Client) WorstCase(req Request) money.USD {
	body, _ := c.encode(req) // Chat reports a request that cannot be encoded
	return c.price(len(body)+templateTokens, cmp.Or(req.MaxTokens, defaultMaxTokens))
}

// Chat sends one request, unless its worst case exceeds the budget. Refusals
// that cost nothing are retried twice. A request that was sent and never
// answered may have been billed: it is not retried, and costs its worst case.
func (c *Client) Chat(ctx context.Context, req Request, budget money.USD) (Reply, error) {
	worst := c.WorstCase(req)
	if worst > budget {
		return Reply{}, fmt.Errorf("%w: it could cost %v and %v is left", ErrBudget, worst, budget)
	}
	for attempt := 1; ctx.Err() == nil; attempt++ {
		sent, err := c.encode(req)
		if err != nil {
			return Reply{}, fmt.Errorf("encoding a request to the model: %w", err)
		}
		status, header, body, err := c.post(ctx, sent)
		var dial *net.OpError
		switch {
		case errors.As(err, &dial) && dial.Op == "dial":
			if !retry.Pause(ctx, attempt, nil) {
				return Reply{}, fmt.Errorf("the model at %s cannot be reached (check --model-url): %w", c.endpoint.Host, err)
			}
		case err != nil:
			return Reply{Cost: worst}, fmt.Errorf("the model did not answer: %w", err)
		case status == http.StatusOK:
			reply, err := c.decode(body, worst)
			reply.Cost = min(reply.Cost, budget)
			return reply, err
		case status == http.StatusBadRequest && attempt == 1 && bytes.Contains(body, []byte("max_completion_tokens")):
			c.refusesMaxTokens.Store(true)
		case !transient(status, body) || !retry.Pause(ctx, attempt, header):
			return Reply{}, fmt.Errorf("the model answered HTTP %d%s: %s", status, hints[status], c.complaint(body))
		}
	}
	return Reply{}, ctx.Err()
}

var hints = map[int]string{
	http.StatusUnauthorized: " (check --model-key)",
	http.StatusNotFound:     " (check --model, and that --model-url ends as the provider says, often in /v1)",
}

func transient(status int, body []byte) bool {
	if status == http.StatusTooManyRequests {
		return gjson.GetBytes(body, "error.code").String() != "insufficient_quota"
	}
	return status == http.StatusRequestTimeout || status >= http.StatusInternalServerError
}

func (c *Client) encode(req Request) ([]byte, error) {
	out := chatRequest{Model: c.name, Messages: req.Messages, MaxTokens: cmp.Or(req.MaxTokens, defaultMaxTokens)}
	if c.refusesMaxTokens.Load() {
		out.MaxTokens, out.MaxCompletionTokens = 0, out.MaxTokens
	}
	for _, tool := range req.Tools {
		out.Tools = append(out.Tools, chatTool{Type: "function", Function: tool})
	}
	if req.MustAnswer && len(req.Tools) > 0 {
		out.ToolChoice = "none"
	}
	if req.schema != nil {
		out.ResponseFormat = &responseFormat{Type: "json_schema", Schema: namedSchema{Name: "reply", Strict: true, Schema: req.schema}}
	}
	if c.endpoint.Host == "openrouter.ai" { // or it may route to an upstream that ignores the cap and the schema
		out.Provider = json.RawMessage(`{"require_parameters":true}`)
	}
	return json.Marshal(out)
}

func (c *Client) post(ctx context.Context, sent []byte) (status int, header http.Header, body []byte, err error) {
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, c.endpoint.String(), bytes.NewReader(sent))
	if err != nil {
		return 0, nil, nil, err
	}
	req.Header.Set("Content-Type", "application/json")
	if c.key != "" {
		req.Header.Set("Authorization", "Bearer "+c.key)
	}
	resp, err := c.http.Do(req)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return 0, nil, nil, failed.Err // without the URL, which may hold a credential
	}
	defer resp.Body.Close()
	body, err = io.ReadAll(io.LimitReader(resp.Body, maxReplyBytes))
	return resp.StatusCode, resp.Header, body, err
}

func (c *Client) decode(body []byte, worst money.USD) (Reply, error) {
	var in chatReply
	if err := json.Unmarshal(body, &in); err != nil {
		return Reply{Cost: worst}, fmt.Errorf("the model's reply is no chat completion (check --model-url): %w", err)
	}
	reply := Reply{Cost: worst}
	switch u := in.Usage; {
	case u.Cost != nil && *u.Cost >= 0:
		reply.Cost = money.USD(math.Ceil(min(*u.Cost, 1e6) * 1e6))
	case u.Prompt > 0: // Gemini counts thinking in the total alone
		reply.Cost = c.price(u.Prompt, max(u.Completion, u.Total-u.Prompt, 0))
	}
	if len(in.Choices) == 0 || in.Choices[0].FinishReason == "error" {
		return reply, fmt.Errorf("the model failed: %s", c.complaint(body))
	}
	choice := in.Choices[0]
	if choice.FinishReason == "content_filter" || choice.Message.Refusal != "" {
		return reply, fmt.Errorf("the model declined: %.300s", cmp.Or(choice.Message.Refusal, "its content filter stopped the reply"))
	}
	reply.Message, reply.Cut = choice.Message.Message, choice.FinishReason == "length"
	reply.Message.Role = "assistant"
	return reply, nil
}

// complaint finds the message in an error body, whose shape varies by server.
func (c *Client) complaint(body []byte) string {
	text := "no reason given"
	for _, path := range []string{"error.message", "0.error.message", "choices.0.error.message", "error", "message", "detail"} {
		if found := gjson.GetBytes(body, path); found.Type == gjson.String {
			text = found.Str
			break
		}
	}
	if c.key != "" {
		text = strings.ReplaceAll(text, c.key, "**********")
	}
	return fmt.Sprintf("%.300s", text)
}
