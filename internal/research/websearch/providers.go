package websearch

import (
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"errand/internal/base/money"
)

// A provider is everything in which one search API differs from the others.
type provider struct {
	name, base, path string
	price            money.USD // the list price of one search with a key
	needsKey         bool
	ask              func(query, key string) call

	results string   // the JSON path of the hits
	marks   []string // paths of which a real reply has one, even with no hits
	hints   map[int]string
}

// A call is a GET with a query, or a POST with a JSON body.
type call struct {
	query         url.Values
	body          map[string]any
	header, value string
}

const checkKey = "check --search-key"

var providers = map[string]provider{
	"tavily": {
		name: "Tavily", base: "https://api.tavily.com", path: "/search", price: 8000,
		results: "results", marks: []string{"results"},
		hints: map[int]string{http.StatusUnauthorized: checkKey},
		ask: func(query, key string) call {
			// Left to itself, Tavily may choose the depth that costs double.
			body := map[string]any{"query": query, "search_depth": "basic", "max_results": MaxHits}
			if key == "" {
				return call{body: body, header: "X-Tavily-Access-Mode", value: "keyless"}
			}
			return call{body: body, header: "Authorization", value: "Bearer " + key}
		},
	},
	"brave": {
		name: "Brave", base: "https://api.search.brave.com", path: "/res/v1/web/search", price: 5000,
		needsKey: true,
		results:  "web.results", marks: []string{"web", "query", "type"},
		hints: map[int]string{http.StatusUnprocessableEntity: checkKey},
		ask: func(query, key string) call {
			q := url.Values{"q": {query}, "count": {strconv.Itoa(MaxHits)}, "result_filter": {"web"}, "text_decorations": {"false"}}
			return call{query: q, header: "X-Subscription-Token", value: key}
		},
	},
	"exa": {
		name: "Exa", base: "https://api.exa.ai", path: "/search", price: 7000, needsKey: true,
		results: "results", marks: []string{"results"},
		hints: map[int]string{http.StatusUnauthorized: checkKey},
		ask: func(query, key string) call {
			return call{body: map[string]any{"query": query, "type": "auto", "numResults": MaxHits}, header: "X-Api-Key", value: key}
		},
	},
	"searxng": {
		name: "SearXNG", path: "/search",
		results: "results", marks: []string{"results"},
		hints: map[int]string{
			http.StatusForbidden:       "add json to search.formats in its settings.yml",
			http.StatusTooManyRequests: "turn its limiter off, or put this server on its pass list",
		},
		ask: func(query, _ string) call {
			// A word that starts with one of these is a command; "!!name" even redirects to another site.
			words := strings.Fields(query)
			for i, word := range words {
				words[i] = strings.TrimLeft(word, "!:<")
			}
			return call{query: url.Values{"q": {strings.Join(words, " ")}, "format": {"json"}}}
		},
	},
}
