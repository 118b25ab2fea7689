// Package model is a small client for any OpenAI-compatible chat endpoint.
//
// Every call is given a budget. The client works out the most that the call
// could cost, refuses it if that does not fit, and reports what it did cost,
// even when it failed.
package model

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net/http"
	"net/url"
	"strings"
	"time"

	"errand/internal/base/money"
)

// Settings name the model and its prices. With no Model there is no model.
type Settings struct {
	Model            string        `name:"model" placeholder:"NAME" help:"Model for harder questions and the Desk. Optional."`
	ModelURL         string        `name:"model-url" placeholder:"URL" default:"https://api.openai.com/v1" help:"Base URL of an OpenAI-compatible API."`
	ModelKey         string        `name:"model-key" placeholder:"KEY" help:"Key for the model's API."`
	ModelInputPrice  *float64      `name:"model-input-price" placeholder:"USD" help:"Dollars per million input tokens (default: 3 with a key, 0 without)."`
	ModelOutputPrice *float64      `name:"model-output-price" placeholder:"USD" help:"Dollars per million output tokens (default: 15 with a key, 0 without)."`
	ModelExtra       string        `name:"model-extra" placeholder:"JSON" help:"Further fields for every request to the model, such as {\"reasoning_effort\": \"low\"}."`
	ModelTimeout     time.Duration `name:"model-timeout" default:"2m" help:"Longest wait for one reply from the model."`
}

// An endpoint that wants a key is assumed to cost money, so that a budget
// means something before the operator has looked up the real prices.
const (
	assumedInputPrice  = 3
	assumedOutputPrice = 15
	defaultTimeout     = 2 * time.Minute
)

// Validate names the first setting that cannot work.
func (s Settings) Validate() error {
	if s.Model == "" {
		return nil
	}
	if u, err := url.Parse(s.ModelURL); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return fmt.Errorf("--model-url must be an http(s) URL such as http://127.0.0.1:11434/v1, not %q", s.ModelURL)
	}
	if strings.HasPrefix(s.ModelURL, "https://api.openai.com/") && s.ModelKey == "" {
		return errors.New("--model needs --model-key for OpenAI, or --model-url for another server, such as http://127.0.0.1:11434/v1")
	}
	for _, price := range []*float64{s.ModelInputPrice, s.ModelOutputPrice} {
		if price != nil && !(*price >= 0 && *price <= 1e6) {
			return errors.New("--model-input-price and --model-output-price must be between 0 and 1000000")
		}
	}
	_, err := s.extraFields()
	return err
}

func (s Settings) extraFields() (extra fields, err error) {
	if s.ModelExtra != "" && json.Unmarshal([]byte(s.ModelExtra), &extra) != nil {
		return nil, errors.New(`--model-extra must be a JSON object, such as {"reasoning_effort": "low"}`)
	}
	for _, own := range []string{"model", "messages", "tools", "stream", "n", "max_tokens", "max_completion_tokens"} {
		if extra[own] != nil {
			return nil, fmt.Errorf("--model-extra cannot set %s, on which errand's budgets rest", own)
		}
	}
	return extra, nil
}

// A Client calls one model. It is safe for concurrent use.
type Client struct {
	http     *http.Client
	name     string
	endpoint url.URL
	key      string
	timeout  time.Duration

	inputPrice, outputPrice float64 // per million tokens, which is micro-dollars per token

	extra fields
	quirks
}

// New returns a client, or nil when the settings name no model or are invalid.
func New(s Settings, client *http.Client) *Client {
	base, err := url.Parse(s.ModelURL)
	if s.Model == "" || err != nil {
		return nil
	}
	if base.Path = strings.TrimRight(base.Path, "/"); !strings.HasSuffix(base.Path, "/chat/completions") {
		base.Path += "/chat/completions"
	}
	c := &Client{
		http: client, name: s.Model, endpoint: *base, key: s.ModelKey, timeout: s.ModelTimeout,
		inputPrice: s.price(s.ModelInputPrice, assumedInputPrice), outputPrice: s.price(s.ModelOutputPrice, assumedOutputPrice),
	}
	c.extra, _ = s.extraFields() // Validate reports it
	if c.timeout <= 0 {
		c.timeout = defaultTimeout
	}
	return c
}

func (s Settings) price(set *float64, assumed float64) float64 {
	switch {
	case set != nil:
		return *set
	case s.ModelKey != "":
		return assumed
	}
	return 0
}

// Name returns the model's name.
func (c *Client) Name() string { return c.name }

// Free reports whether calls cost nothing.
func (c *Client) Free() bool { return c.inputPrice == 0 && c.outputPrice == 0 }

func (c *Client) price(input, output int) money.USD {
	return money.USD(math.Ceil(float64(input)*c.inputPrice + float64(output)*c.outputPrice))
}
