package agent_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"errand/internal/app/apptest"
	"errand/internal/core/op"
)

func TestMain(m *testing.M) { apptest.Main(m) }

const token = "Bearer hush-token"

// api is a user's API. It notes each request, and answers with what it saw.
type api struct {
	*httptest.Server
	mu   sync.Mutex
	seen []string
	// hold, if set, delays the answers until it is closed.
	hold chan struct{}
}

func newAPI(tb testing.TB) *api {
	a := new(api)
	a.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		a.mu.Lock()
		a.seen = append(a.seen, strings.TrimSpace(fmt.Sprintf("%s %s [%s] %s", r.Method, r.URL, r.Header.Get("Authorization"), body)))
		count, hold := len(a.seen), a.hold
		a.mu.Unlock()
		if hold != nil {
			<-hold
		}
		if r.URL.Query().Get("id") == "missing" {
			w.WriteHeader(http.StatusNotFound)
		}
		fmt.Fprintf(w, "{\n  \"count\": %d,\n  \"auth\": %q\n}", count, r.Header.Get("Authorization"))
	}))
	tb.Cleanup(a.Close)
	return a
}

func (a *api) requests() []string {
	a.mu.Lock()
	defer a.mu.Unlock()
	return slices.Clone(a.seen)
}

func (a *api) saw(tb testing.TB, want ...string) {
	tb.Helper()
	if got := a.requests(); !slices.Equal(got, want) {
		tb.Fatalf("the API saw %q, want %q", got, want)
	}
}

const takesID = `"parameters": {"type": "object", "properties": {"id": {"type": "string"}}, "required": ["id"], "additionalProperties": false}`

// lookup is a read, in the editor form.
func lookup(name, url string) string {
	return fmt.Sprintf(`{"name": %q, "description": "Finds an order.", "pre_call_message": {"en": "One moment", "de": "Moment"}, %s,
		"value": {"method": "GET", "url": %q, "api_token": %q, "param": {"id": "%%(id)s"}}}`, name, takesID, url+"/orders", token)
}

// refund is a write that needs the caller's number, with further members of its value.
func refund(url, members string) string {
	return fmt.Sprintf(`{"name": "refund", "description": "Refunds an order.", %s,
		"value": {"method": "POST", "url": %q, "param": {"id": "%%(id)s", "by": "%%(from_number)s"}%s}}`, takesID, url+"/refunds", members)
}

// newAgent saves functions on a new agent, and returns its path.
func newAgent(c *apptest.Client, functions ...string) string {
	path := "/agents/" + c.Post("/agents", `{"name": "`+op.NewID("agent")+`"}`).OK().Get("id").Str
	c.Post(path+"/functions", `{"functions": [`+strings.Join(functions, ",")+`]}`).OK()
	return path
}

func idOf(path string) string { return strings.TrimPrefix(path, "/agents/") }
