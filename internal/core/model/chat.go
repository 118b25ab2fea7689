package model

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"

	"github.com/tidwall/gjson"

	"errand/internal/base/money"
	"errand/internal/base/retry"
	"errand/internal/core/egress"
)

// ErrBudget is wrapped by the error for a call that was not made because it might have cost too much.
var ErrBudget = errors.New("the budget does not cover a call to the model")

const (
	// A reply's cap includes reasoning, so it is as large as the budget allows, within these.
	minReplyTokens = 2000
	maxReplyTokens = 32_000
	// templateTokens is what a chat template may add around messages and tools.
	templateTokens = 400
)

// MinBudget returns the least budget with which a request is sent.
func (c *Client) MinBudget(req Request) money.USD { return c.WorstCase(req, 0) }

// WorstCase returns the most that a request can cost, given that budget.
func (c *Client) WorstCase(req Request, budget money.USD) money.USD {
	return c.price(c.tokenBounds(req, budget))
}

// tokenBounds counts a token for each byte of the request, which no tokenizer passes.
// The reply may take half of what the budget then leaves, so that later calls can still be made.
func (c *Client) tokenBounds(req Request, budget money.USD) (prompt, reply int) {
	body, _ := marshalWith(c.wireForm(req, minReplyTokens), c.extra) // Chat reports a request that cannot be encoded
	prompt, reply = len(body)+templateTokens, c.largestReply()
	if c.outputPrice > 0 {
		affordable := float64(budget-c.price(prompt, 0)) / 2 / c.outputPrice
		reply = int(max(min(affordable, float64(reply)), minReplyTokens))
	}
	return prompt, reply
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
	promptTokens, replyTokens := c.tokenBounds(req, budget)
	worst := c.price(promptTokens, replyTokens)
	if worst > budget {
		return Reply{}, fmt.Errorf("%w: it could cost %v and %v is left", ErrBudget, worst, budget)
	}
	if notice, ok := ctx.Value(noticeKey{}).(func(money.USD) error); ok {
		if err := notice(worst); err != nil {
			return Reply{}, err
		}
	}
	var pastReplyLimit bool
	for attempt := 1; ctx.Err() == nil; attempt++ {
		wire := c.wireForm(req, replyTokens)
		sent, err := marshalWith(wire, c.extra)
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
			if pastReplyLimit {
				c.replyLimit.Store(int64(replyTokens))
			}
			reply, err := c.decode(req, body, worst)
			if reply.Cost > budget {
				slog.WarnContext(ctx, "the model cost more than its prices allow, and only the budget is charged; check --model-input-price and --model-output-price",
					"cost", reply.Cost, "budget", budget)
				reply.Cost = budget
			}
			return reply, err
		case status == http.StatusBadRequest && c.learn(wire, body):
			attempt--
		case status == http.StatusBadRequest && replyTokens > minReplyTokens && blamesReplyCap(body):
			replyTokens, pastReplyLimit = max(replyTokens/2, minReplyTokens), !blamesContext(body)
			attempt--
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

func (c *Client) post(ctx context.Context, body []byte) (egress.Reply, error) {
	header := http.Header{}
	if c.key != "" {
		header.Set("Authorization", "Bearer "+c.key)
	}
	return egress.Send(ctx, c.http, egress.Request{URL: c.endpoint.String(), Header: header, Body: body, Timeout: c.timeout})
}
