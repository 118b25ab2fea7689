package model

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"

	"errand/internal/base/money"
	"errand/internal/base/retry"
)

// ErrBudget is wrapped by the error for a call that was not made because it might have cost too much.
var ErrBudget = errors.New("the budget does not cover a call to the model")

const (
	maxTokens      = 2000 // of a reply, reasoning included
	templateTokens = 400  // what a chat template may add around messages and tools
)

// WorstCase returns the most that a request can cost. No tokenizer makes more
// than one token of a byte, so the bound holds for every model and script.
func (c *Client) WorstCase(req Request) money.USD {
	body, _ := c.encode(req) // Chat reports a request that cannot be encoded
	return c.price(len(body)+templateTokens, maxTokens)
}

type noticeKey struct{}

// WithNotice has Chat announce a request's worst case before it is sent, so that a crash
// cannot hide a call that may be billed. An error from notice stops the call.
func WithNotice(ctx context.Context, notice func(worst money.USD) error) context.Context {
	return context.WithValue(ctx, noticeKey{}, notice)
}

// Chat sends one request, unless its worst case exceeds the budget. Refusals
// that cost nothing are retried twice. A request that was sent and never
// answered may have been billed: it is not retried, and costs its worst case.
func (c *Client) Chat(ctx context.Context, req Request, budget money.USD) (Reply, error) {
	worst := c.WorstCase(req)
	if worst > budget {
		return Reply{}, fmt.Errorf("%w: it could cost %v and %v is left", ErrBudget, worst, budget)
	}
	if notice, ok := ctx.Value(noticeKey{}).(func(money.USD) error); ok {
		if err := notice(worst); err != nil {
			return Reply{}, err
		}
	}
	for attempt := 1; ctx.Err() == nil; attempt++ {
		sent, err := c.encode(req)
		if err != nil {
			return Reply{}, fmt.Errorf("encoding a request to the model: %w", err)
		}
		got, err := c.post(ctx, sent)
		switch status, body := got.Status, got.Body; {
		case err != nil && !got.Sent:
			if !retry.Pause(ctx, attempt, nil) {
				return Reply{}, fmt.Errorf("the model at %s cannot be reached (check --model-url): %w", c.endpoint.Host, err)
			}
		case err != nil:
			return Reply{Cost: worst}, fmt.Errorf("the model did not answer: %w", err)
		case status == http.StatusOK:
			reply, err := c.decode(body, worst)
			reply.Cost = min(reply.Cost, budget)
			return reply, err
		case status == http.StatusBadRequest && !bytes.Contains(sent, []byte(`"max_completion_tokens":`)) && bytes.Contains(body, []byte("max_completion_tokens")):
			c.refusesMaxTokens.Store(true)
		case !transient(status, body) || !retry.Pause(ctx, attempt, got.Header):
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
	out := chatRequest{Model: c.name, Messages: req.Messages, MaxTokens: maxTokens}
	if c.refusesMaxTokens.Load() {
		out.MaxTokens, out.MaxCompletionTokens = 0, out.MaxTokens
	}
	for _, tool := range req.Tools {
		out.Tools = append(out.Tools, chatTool{Type: "function", Function: tool})
	}
	if req.schema != nil {
		out.ResponseFormat = &responseFormat{Type: "json_schema", Schema: namedSchema{Name: "reply", Strict: true, Schema: req.schema}}
	}
	if c.endpoint.Host == "openrouter.ai" { // or it may route to an upstream that ignores the cap and the schema, or costs more than the worst case
		out.Provider = fmt.Appendf(nil, `{"require_parameters":true,"max_price":{"prompt":%g,"completion":%g}}`, c.inputPrice, c.outputPrice)
	}
	return json.Marshal(out)
}

func (c *Client) post(ctx context.Context, body []byte) (retry.Reply, error) {
	header := http.Header{}
	if c.key != "" {
		header.Set("Authorization", "Bearer "+c.key)
	}
	return retry.Send(ctx, c.http, retry.Request{URL: c.endpoint.String(), Header: header, Body: body, Timeout: c.timeout})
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
