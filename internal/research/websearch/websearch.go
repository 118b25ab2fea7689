// Package websearch finds pages for a query through Tavily, Brave, Exa or SearXNG.
//
// A provider's failure or cap is always an error. No hits and no error means
// that the provider really found nothing.
package websearch

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"errand/internal/base/money"
	"errand/internal/base/retry"
	"errand/internal/core/egress"
)

// Settings choose the provider.
type Settings struct {
	SearchProvider string   `name:"search-provider" enum:"tavily,brave,exa,searxng" default:"tavily" help:"Where questions are sent to find sources: tavily (works without a key), brave, exa or searxng."`
	SearchURL      string   `name:"search-url" placeholder:"URL" help:"Base URL of the search provider. Required for searxng."`
	SearchKey      string   `name:"search-key" placeholder:"KEY" help:"Key for the search provider."`
	SearchPrice    *float64 `name:"search-price" placeholder:"USD" help:"Dollars per search (default: the provider's list price)."`
}

// Validate names the first setting that cannot work.
func (s Settings) Validate() error {
	p, ok := providers[cmp.Or(s.SearchProvider, "tavily")]
	if !ok {
		return fmt.Errorf("--search-provider must be tavily, brave, exa or searxng, not %q", s.SearchProvider)
	}
	if base := cmp.Or(s.SearchURL, p.base); !isWebURL(base) {
		return fmt.Errorf("--search-url must be the http(s) URL of %s, not %q", p.name, base)
	}
	if p.needsKey && s.SearchKey == "" {
		return fmt.Errorf("%s needs --search-key", p.name)
	}
	if s.SearchPrice != nil && !(*s.SearchPrice >= 0 && *s.SearchPrice <= 1000) {
		return errors.New("--search-price must be between 0 and 1000")
	}
	return nil
}

// A Client searches through one provider. It is safe for concurrent use.
type Client struct {
	provider
	http     *http.Client
	endpoint url.URL
	key      string
}

// New returns a client that sends its requests through the given one.
func New(s Settings, client *http.Client) (*Client, error) {
	if err := s.Validate(); err != nil {
		return nil, err
	}
	c := &Client{provider: providers[cmp.Or(s.SearchProvider, "tavily")], key: s.SearchKey}
	base, err := url.Parse(cmp.Or(s.SearchURL, c.base))
	if err != nil {
		return nil, err
	}
	base.Path = strings.TrimRight(base.Path, "/")
	if !strings.HasSuffix(base.Path, "/search") {
		base.Path += c.path
	}
	c.endpoint = *base
	switch {
	case s.SearchPrice != nil:
		c.price = dollars(*s.SearchPrice)
	case c.key == "":
		c.price = 0
	}
	// A redirect would carry the key, or the query, to a host that the operator did not name.
	direct := *client
	direct.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	c.http = &direct
	return c, nil
}

// Name returns the provider's name, for receipts.
func (c *Client) Name() string { return c.name }

// Price returns the most that one search costs.
func (c *Client) Price() money.USD { return c.price }

// A Result is the answer to one search. It keeps nothing of the provider's but the addresses, since Brave forbids storing its results.
type Result struct {
	URLs []string // at most MaxHits, best first, distinct and http(s)
	Cost money.USD
}

const (
	// MaxHits is how many hits a search asks for. Exa charges extra for more.
	MaxHits = 10

	maxQueryWords = 50 // Brave's limits; Tavily's is also 400 characters
	maxQueryRunes = 400
	timeout       = 30 * time.Second
)

// Search asks the provider once, retrying twice if it is briefly busy. A failed search costs nothing.
func (c *Client) Search(ctx context.Context, query string) (Result, error) {
	words := strings.Fields(query)
	query = fmt.Sprintf("%.*s", maxQueryRunes, strings.Join(words[:min(len(words), maxQueryWords)], " "))
	for attempt := 1; ; attempt++ {
		got, err := c.send(ctx, c.ask(query, c.key))
		status, body := got.Status, got.Body
		if err != nil {
			return Result{}, fmt.Errorf("the search provider %s did not answer: %w", c.name, err)
		}
		if status == http.StatusOK {
			return c.read(body)
		}
		busy := status == http.StatusTooManyRequests && !keylessWait(body).Exists()
		if !busy && status < http.StatusInternalServerError || !retry.Pause(ctx, attempt, got.Header) {
			return Result{}, c.refusal(status, body)
		}
	}
}

func (c *Client) send(ctx context.Context, call call) (egress.Reply, error) {
	target, request := c.endpoint, egress.Request{Header: http.Header{}, Timeout: timeout}
	if call.header != "" {
		request.Header.Set(call.header, call.value)
	}
	if call.query != nil {
		target.RawQuery = strings.TrimPrefix(target.RawQuery+"&"+call.query.Encode(), "&")
	} else {
		request.Body, _ = json.Marshal(call.body) // strings and numbers
	}
	request.URL = target.String()
	return egress.Send(ctx, c.http, request)
}

func (c *Client) read(body []byte) (Result, error) {
	reply := gjson.ParseBytes(body)
	if !json.Valid(body) || !slices.ContainsFunc(c.marks, func(path string) bool { return reply.Get(path).Exists() }) {
		return Result{}, fmt.Errorf("the search provider %s sent no list of results (check --search-url)", c.name)
	}
	result := Result{Cost: c.price}
	if cost := reply.Get("costDollars.total"); cost.Type == gjson.Number && cost.Num >= 0 { // Exa
		result.Cost = min(c.price, dollars(min(cost.Num, 1000)))
	}
	for _, item := range reply.Get(c.results).Array() {
		if hit := item.Get("url").Str; len(result.URLs) < MaxHits && isWebURL(hit) && !slices.Contains(result.URLs, hit) {
			result.URLs = append(result.URLs, hit)
		}
	}
	if failed := reply.Get("unresponsive_engines"); len(result.URLs) == 0 && len(failed.Array()) > 0 { // SearXNG
		var engines []string
		for _, engine := range failed.Array() {
			engines = append(engines, fmt.Sprintf("%s (%s)", engine.Get("0"), engine.Get("1")))
		}
		return Result{}, fmt.Errorf("the search provider %s got no answer from its engines: %.300s", c.name, strings.Join(engines, ", "))
	}
	return result, nil
}

func (c *Client) refusal(status int, body []byte) error {
	said := fmt.Sprint("HTTP ", status)
	for _, path := range []string{"detail.error", "error.message", "error.detail", "error.code", "error"} {
		if found := gjson.GetBytes(body, path); found.Type == gjson.String {
			said += ", " + found.Str
			break
		}
	}
	if c.key != "" {
		said = strings.ReplaceAll(said, c.key, "**********")
	}
	said = fmt.Sprintf("%.300s", said)
	wait := keylessWait(body)
	switch {
	case wait.Num > 0:
		said += fmt.Sprintf("; try again in %.0f s, or set --search-key", math.Ceil(wait.Num))
	case wait.Exists():
		said += "; set --search-key, or try again later"
	case c.hints[status] != "":
		said += "; " + c.hints[status]
	}
	if wait.Exists() || slices.Contains(capStatuses, status) {
		return fmt.Errorf("the search provider %s says that its limit is reached (%s)", c.name, said)
	}
	return fmt.Errorf("the search provider %s failed (%s)", c.name, said)
}

// keylessWait exists for the cap of Tavily's keyless mode, which lasts too long to sit out. It is null when the cap names no wait.
func keylessWait(body []byte) gjson.Result { return gjson.GetBytes(body, "error.retry_after_seconds") }

// 432 and 433 are Tavily's limits of plan and of pay-as-you-go.
var capStatuses = []int{http.StatusPaymentRequired, http.StatusTooManyRequests, 432, 433}

func dollars(d float64) money.USD { return money.USD(math.Round(d * 1e6)) }

func isWebURL(s string) bool {
	u, err := url.Parse(s)
	return err == nil && u.Host != "" && (u.Scheme == "http" || u.Scheme == "https")
}
