package model

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/tidwall/gjson"

	"errand/internal/base/money"
	"errand/internal/core/secret"
)

type chatReply struct {
	Choices []struct {
		Message      Message `json:"message"`
		FinishReason string  `json:"finish_reason"`
	} `json:"choices"`
	Usage       usage  `json:"usage"`
	Fingerprint string `json:"system_fingerprint"`
}

type usage struct {
	Prompt     int `json:"prompt_tokens"`
	Completion int `json:"completion_tokens"`
	Total      int `json:"total_tokens"`

	// The rest is OpenRouter's. With the user's own provider key, Cost is only its fee, and the provider bills Upstream.
	Cost    *float64 `json:"cost"`
	OwnKey  *bool    `json:"is_byok"`
	Details struct {
		Upstream float64 `json:"upstream_inference_cost"`
	} `json:"cost_details"`
}

func (c *Client) costOf(u usage, worst money.USD) money.USD {
	byTokens := worst
	if u.Prompt > 0 { // Gemini counts thinking in the total alone
		byTokens = c.price(u.Prompt, max(u.Completion, u.Total-u.Prompt, 0))
	}
	if u.Cost == nil || *u.Cost < 0 {
		return byTokens
	}
	fee, upstream := dollars(*u.Cost), dollars(u.Details.Upstream)
	switch {
	case u.OwnKey != nil && !*u.OwnKey:
		return fee
	case u.OwnKey != nil && upstream == 0:
		return fee + byTokens
	}
	return fee + upstream
}

func dollars(amount float64) money.USD { return money.USD(math.Ceil(min(max(amount, 0), 1e6) * 1e6)) }

func (c *Client) decode(req Request, body []byte, worst money.USD) (Reply, error) {
	var in chatReply
	if err := json.Unmarshal(body, &in); err != nil {
		return Reply{Cost: worst}, fmt.Errorf("the model's reply is no chat completion (check --model-url): %w", err)
	}
	if len(in.Choices) == 0 && in.Usage == (usage{}) && gjson.GetBytes(body, "error").IsObject() { // OpenRouter sends its status before the provider's
		return Reply{}, fmt.Errorf("the model failed: %s", c.complaint(body))
	}
	reply := Reply{Cost: c.costOf(in.Usage, worst), PromptTokens: in.Usage.Prompt}
	if len(in.Choices) == 0 || in.Choices[0].FinishReason == "error" {
		return reply, fmt.Errorf("the model failed: %s", c.complaint(body))
	}
	choice := in.Choices[0]
	refusal := gjson.ParseBytes(choice.Message.others["refusal"]).Str
	cut, saidNothing := choice.FinishReason == "length", choice.Message.Content == "" && len(choice.Message.ToolCalls) == 0
	switch {
	case choice.FinishReason == "content_filter" || refusal != "":
		return reply, fmt.Errorf("the model declined: %.300s", cmp.Or(refusal, "its content filter stopped the reply"))
	case in.Fingerprint == "fp_ollama" && req.wasTruncatedTo(in.Usage.Prompt):
		return reply, fmt.Errorf("the model read only %d tokens of the request, as its context is too small; start Ollama with OLLAMA_CONTEXT_LENGTH=32768", in.Usage.Prompt)
	case cut && saidNothing:
		return reply, errors.New("the model spent all the tokens that the budget allows on reasoning; raise max_spend_usd, or lower its effort with --model-extra")
	}
	reply.Message, reply.Cut = choice.Message, cut
	reply.Message.Role = "assistant"
	return reply, nil
}

const (
	// maxBytesPerToken is well above the 3 to 5 that English and JSON take.
	maxBytesPerToken = 7
	ollamaContext    = 4096
)

// wasTruncatedTo tells whether so few tokens cannot be the whole request. Ollama drops what does not fit, and says nothing.
func (r Request) wasTruncatedTo(tokens int) bool {
	size := 0
	for _, m := range r.Messages {
		size += len(m.Content)
	}
	for _, tool := range r.Tools {
		size += len(tool.Description) + len(tool.Parameters)
	}
	return tokens > 0 && (tokens == ollamaContext || tokens <= r.EarlierTokens || size > tokens*maxBytesPerToken)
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
	if raw := gjson.GetBytes(body, "[error.metadata.raw,choices.0.error.metadata.raw].0"); raw.Exists() { // OpenRouter's own message says only that the provider failed
		text += ": " + strings.Join(strings.Fields(raw.String()), " ")
	}
	if c.key != "" {
		text = strings.ReplaceAll(text, c.key, secret.Mask)
	}
	return fmt.Sprintf("%.500s", text)
}
