package websearch_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"errand/internal/base/money"
	"errand/internal/research/websearch"
)

// search runs one search against a loopback provider, and returns each request that it got as text.
func search(t *testing.T, provider, key, query string, status int, reply string) (websearch.Result, []string, error) {
	t.Helper()
	var seen []string
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		line := r.Method + " " + r.URL.String() + " " + string(body)
		for _, name := range []string{"Authorization", "X-Tavily-Access-Mode", "X-Subscription-Token", "X-Api-Key"} {
			if v := r.Header.Get(name); v != "" {
				line += " " + name + "=" + v
			}
		}
		seen = append(seen, line)
		w.Header().Set("Retry-After", "0")
		w.Header().Set("Location", "/elsewhere")
		w.WriteHeader(status)
		_, _ = io.WriteString(w, reply)
	}))
	c, err := websearch.New(websearch.Settings{SearchProvider: provider, SearchURL: server.URL, SearchKey: key}, server.Client())
	if err != nil {
		t.Fatal(err)
	}
	result, err := c.Search(t.Context(), query)
	server.Close()
	return result, seen, err
}

func TestProviders(t *testing.T) {
	const hit = `"url":"https://a.test/","title":"A"`
	const tavily = `POST /search {"max_results":10,"query":"!!g tea","search_depth":"basic"} `
	for _, tc := range []struct {
		provider, key, reply, sent string
		cost                       money.USD
	}{
		{"tavily", "", `{"results":[{` + hit + `,"content":"B"}]}`, tavily + "X-Tavily-Access-Mode=keyless", 0},
		{"tavily", "k", `{"results":[{` + hit + `,"content":"B"}]}`, tavily + "Authorization=Bearer k", 8000},
		{
			"brave", "k", `{"web":{"results":[{` + hit + `,"description":"B"}]}}`,
			"GET /res/v1/web/search?count=10&q=%21%21g+tea&result_filter=web&text_decorations=false  X-Subscription-Token=k", 5000,
		},
		{
			"exa", "k", `{"results":[{` + hit + `,"text":"B"}],"costDollars":{"total":0.005}}`,
			`POST /search {"numResults":10,"query":"!!g tea","type":"auto"} X-Api-Key=k`, 5000,
		},
		{
			"searxng", "", `{"results":[{"url":null},{"url":"ftp://a.test"},{` + hit + `,"content":"B"},{` + hit + `}],"unresponsive_engines":[["x","timeout"]]}`,
			"GET /search?format=json&q=g+tea ", 0,
		},
	} {
		got, seen, err := search(t, tc.provider, tc.key, " !!g\ntea", 200, tc.reply)
		want := websearch.Result{URLs: []string{"https://a.test/"}, Cost: tc.cost}
		if diff := cmp.Diff(want, got) + cmp.Diff([]string{tc.sent}, seen); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", tc.provider, err, diff)
		}
	}
}

func TestNothingFound(t *testing.T) {
	for provider, reply := range map[string]string{
		"brave": `{"type":"search","query":{"original":"tea"}}`, "searxng": `{"results":[],"unresponsive_engines":[]}`, "tavily": `{"results":[]}`,
	} {
		if got, _, err := search(t, provider, "k", "tea", 200, reply); err != nil || len(got.URLs) > 0 {
			t.Errorf("%s: got %+v, %v", provider, got, err)
		}
	}
}

func TestFailuresAreNeverNothingFound(t *testing.T) {
	for _, tc := range []struct {
		provider    string
		status      int
		reply, want string
		capped      bool
		attempts    int
	}{
		{"tavily", 429, `{"error":{"code":"cap","message":"Hourly cap","retry_after_seconds":900}}`, "Hourly cap; try again in 900 s", true, 1},
		{"tavily", 429, `{"error":{"code":"cap","message":"Daily cap","retry_after_seconds":null}}`, "Daily cap; set --search-key, or try again later", true, 1},
		{"tavily", 432, `{"detail":{"error":"Plan limit"}}`, "Plan limit", true, 1},
		{"tavily", 401, `{"detail":{"error":"Bad key tvly-1"}}`, "Bad key **********; check --search-key", false, 1},
		{"brave", 422, `{"type":"ErrorResponse","error":{"code":"SUBSCRIPTION_TOKEN_INVALID"}}`, "check --search-key", false, 1},
		{"brave", 429, `{"type":"ErrorResponse","error":{"code":"RATE_LIMITED"}}`, "RATE_LIMITED", true, 3},
		{"exa", 402, `{"error":"Out of credits","tag":"NO_MORE_CREDITS"}`, "Out of credits", true, 1},
		{"exa", 503, ``, "HTTP 503", false, 3},
		{"searxng", 403, `<h1>Forbidden</h1>`, "search.formats", false, 1},
		{"searxng", 302, ``, "HTTP 302", false, 1},
		{"searxng", 200, `<html>`, "check --search-url", false, 1},
		{"searxng", 200, `{"results":[],"unresponsive_engines":[["bing","CAPTCHA"]]}`, "bing (CAPTCHA)", false, 1},
	} {
		got, seen, err := search(t, tc.provider, "tvly-1", "tea", tc.status, tc.reply)
		if err == nil || !strings.Contains(err.Error(), tc.want) || strings.Contains(err.Error(), "limit is reached") != tc.capped || got.Cost != 0 || len(seen) != tc.attempts {
			t.Errorf("%s %d: got %+v, %v after %d requests", tc.provider, tc.status, got, err, len(seen))
		}
	}
}

func TestSettings(t *testing.T) {
	for want, s := range map[string]websearch.Settings{
		"--search-url": {SearchProvider: "searxng"}, "--search-key": {SearchProvider: "exa"},
		"--search-provider": {SearchProvider: "other"}, "--search-price": {SearchPrice: new(-1.0)},
	} {
		if err := s.Validate(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want %s", s, err, want)
		}
	}
}
