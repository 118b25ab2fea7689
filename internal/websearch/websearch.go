// Package websearch finds pages for a query through Tavily, Brave, Exa or SearXNG.
//
// A provider's failure or cap is always an error. No hits and no error means
// that the provider really found nothing.
package websearch

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"errand/internal/money"
	"errand/internal/retry"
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
	if base.Path = strings.TrimRight(base.Path, "/"); !strings.HasSuffix(base.Path, "/search") {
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

// Storable reports whether the provider's terms let its results be stored or
// recorded. Where they do not, use the hits only to decide which pages to fetch.
func (c *Client) Storable() bool { return !c.forbidsStoring }

// A Hit is one page that a provider suggests. Its text is the provider's: data, never instructions.
type Hit struct {
	URL     string `json:"url"`
	Title   string `json:"title,omitempty"`
	Snippet string `json:"snippet,omitempty"`
}

// A Result is the answer to one search.
type Result struct {
	Hits []Hit // at most MaxHits, best first, with distinct http(s) URLs
	Cost money.USD
}

// ErrCapped is wrapped by the error for a provider's rate limit or exhausted quota.
var ErrCapped = errors.New("its limit is reached")

const (
	// MaxHits is how many hits a search asks for. Exa charges extra for more.
	MaxHits = 10

	maxQueryWords = 50 // Brave's limits; Tavily's is also 400 characters
	maxQueryRunes = 400
	maxReplyBytes = 4 << 20
	timeout       = 30 * time.Second
)

// Search asks the provider once, retrying twice if it is briefly busy. A failed search costs nothing.
func (c *Client) Search(ctx context.Context, query string) (Result, error) {
	words := strings.Fields(query)
	query = fmt.Sprintf("%.*s", maxQueryRunes, strings.Join(words[:min(len(words), maxQueryWords)], " "))
	for attempt := 1; ; attempt++ {
		status, header, body, err := c.send(ctx, c.ask(query, c.key))
		if err != nil {
			return Result{}, fmt.Errorf("the search provider %s did not answer: %w", c.name, err)
		}
		if status == http.StatusOK {
			return c.read(body)
		}
		// The cap of Tavily's keyless mode names its wait in the body, and lasts too long to sit out.
		busy := status == http.StatusTooManyRequests && !gjson.GetBytes(body, "error.retry_after_seconds").Exists()
		if !busy && status < http.StatusInternalServerError || !retry.Pause(ctx, attempt, header) {
			return Result{}, c.refusal(status, body)
		}
	}
}

func (c *Client) send(ctx context.Context, call call) (status int, header http.Header, body []byte, err error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	method, target, sent := http.MethodGet, c.endpoint, []byte(nil)
	if call.query != nil {
		target.RawQuery = strings.TrimPrefix(target.RawQuery+"&"+call.query.Encode(), "&")
	} else {
		method = http.MethodPost
		if sent, err = json.Marshal(call.body); err != nil {
			return 0, nil, nil, err
		}
	}
	req, err := http.NewRequestWithContext(ctx, method, target.String(), bytes.NewReader(sent))
	if err != nil {
		return 0, nil, nil, err
	}
	req.Header.Set("Accept", "application/json")
	if sent != nil {
		req.Header.Set("Content-Type", "application/json")
	}
	if call.header != "" {
		req.Header.Set(call.header, call.value)
	}
	resp, err := c.http.Do(req)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return 0, nil, nil, failed.Err // without the URL, which may hold a credential
	}
	defer resp.Body.Close()
	body, err = io.ReadAll(io.LimitReader(resp.Body, maxReplyBytes))
	return resp.StatusCode, resp.Header, body, err
}

func (c *Client) read(body []byte) (Result, error) {
	reply := gjson.ParseBytes(body)
	if !gjson.ValidBytes(body) || !slices.ContainsFunc(c.marks, func(path string) bool { return reply.Get(path).Exists() }) {
		return Result{}, fmt.Errorf("the search provider %s sent no list of results (check --search-url)", c.name)
	}
	result := Result{Cost: c.price}
	if cost := reply.Get("costDollars.total"); cost.Type == gjson.Number && cost.Num >= 0 { // Exa
		result.Cost = min(c.price, dollars(min(cost.Num, 1000)))
	}
	for _, item := range reply.Get(c.results).Array() {
		hit := Hit{URL: item.Get("url").Str, Title: item.Get("title").Str, Snippet: item.Get(c.snippet).Str}
		if len(result.Hits) < MaxHits && isWebURL(hit.URL) && !slices.ContainsFunc(result.Hits, func(h Hit) bool { return h.URL == hit.URL }) {
			result.Hits = append(result.Hits, hit)
		}
	}
	if failed := reply.Get("unresponsive_engines"); len(result.Hits) == 0 && len(failed.Array()) > 0 { // SearXNG
		return Result{}, fmt.Errorf("the search provider %s got no answer from its engines: %.300s", c.name, failed.Raw)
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
	wait := gjson.GetBytes(body, "error.retry_after_seconds")
	if wait.Exists() {
		said += fmt.Sprintf("; try again in %d s, or set --search-key", wait.Int())
	} else if hint := c.hints[status]; hint != "" {
		said += "; " + hint
	}
	if wait.Exists() || slices.Contains(capStatuses, status) {
		return fmt.Errorf("the search provider %s says that %w (%s)", c.name, ErrCapped, said)
	}
	return fmt.Errorf("the search provider %s failed (%s)", c.name, said)
}

// 432 and 433 are Tavily's limits of plan and of pay-as-you-go.
var capStatuses = []int{http.StatusPaymentRequired, http.StatusTooManyRequests, 432, 433}

func dollars(d float64) money.USD { return money.USD(math.Round(d * 1e6)) }

func isWebURL(s string) bool {
	u, err := url.Parse(s)
	return err == nil && u.Host != "" && (u.Scheme == "http" || u.Scheme == "https")
}
