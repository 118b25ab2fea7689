// Package bench measures the built binary from outside. Its figures are in docs/performance.md.
package bench

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"errand/internal/app/apptest"
	"errand/internal/app/proctest"
)

func TestMain(m *testing.M) { proctest.Main(m) }

const connections = 32

// replies are what the API behind the functions answers, by function name, after the id that it echoes.
var replies = map[string]string{"small": orders(2), "large": orders(125)}

func orders(count int) string {
	lines := make([]string, count)
	for i := range lines {
		lines[i] = fmt.Sprintf(`{"amount":%d.5,"customer":{"city":"Zürich","name":"Customer %03d"},"note":"Leave it at the door","status":"delivered","tags":["a","b"]}`, 100+i, i)
	}
	return `"orders":[` + strings.Join(lines, ",") + `]}`
}

func reply(function, id string) string { return `{"id":"` + id + `",` + replies[function] }

func upstream(b *testing.B) string {
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body := reply(r.URL.Path[1:], r.URL.Query().Get("id"))
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("Content-Length", fmt.Sprint(len(body)))
		_, _ = io.WriteString(w, body)
	}))
	b.Cleanup(api.Close)
	return api.URL
}

// saveAgent saves one GET function for each name, and returns the agent's path.
func saveAgent(admin *apptest.Client, api string, names ...string) string {
	var tools []json.RawMessage
	requests := map[string]json.RawMessage{}
	for _, name := range names {
		tools = append(tools, fmt.Appendf(nil, `{"name":%q,"description":"Looks up orders.",
			"parameters":{"type":"object","properties":{"id":{"type":"string","description":"The id."}},"required":["id"]}}`, name))
		requests[name] = fmt.Appendf(nil, `{"method":"GET","url":%q,"api_token":"Bearer an-api-token","param":{"id":"%%(id)s"}}`, api+"/"+name)
	}
	agent := map[string]any{"name": "bench", "tools_config": map[string]any{"api_tools": map[string]any{"tools": tools, "tools_params": requests}}}
	return "/agents/" + admin.Post("/agents", agent).OK().Get("id").Str
}

// target is an endpoint under load: MCP, or REST if its path ends in /tools/.
type target struct {
	*proctest.Process
	name, path, key string
	// session is set for an MCP endpoint that has sessions.
	session string
}

// load calls a function from every connection for a while, checks each reply, and returns the latencies in order.
func (t target) load(b *testing.B, function string, period time.Duration) []time.Duration {
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: connections}}
	defer client.CloseIdleConnections()
	end, latencies := time.Now().Add(period), make([][]time.Duration, connections)
	var callers sync.WaitGroup
	for c := range connections {
		callers.Go(func() {
			for n := 0; time.Now().Before(end) && !b.Failed(); n++ {
				took, err := t.call(client, function, fmt.Sprint(c, "-", n))
				if err != nil {
					b.Errorf("%s: %v", t.name, err)
				}
				latencies[c] = append(latencies[c], took)
			}
		})
	}
	callers.Wait()
	if b.Failed() {
		b.FailNow()
	}
	return slices.Sorted(slices.Values(slices.Concat(latencies...)))
}

// measure is load, with the server's CPU time for each call in microseconds.
func (t target) measure(b *testing.B, function string, period time.Duration) (latencies []time.Duration, cpu float64) {
	before := t.CPU()
	latencies = t.load(b, function, period)
	time.Sleep(500 * time.Millisecond) // work that a server puts off, such as errand's audit entries, counts too
	return latencies, float64((t.CPU() - before).Microseconds()) / float64(len(latencies))
}

func (t target) call(client *http.Client, function, id string) (time.Duration, error) {
	message := fmt.Sprintf(`{"jsonrpc":"2.0","id":%[2]q,"method":"tools/call","params":{"name":%[1]q,"arguments":{"id":%[2]q}}}`, function, id)
	path, result := t.path, "result.content.0.text"
	if strings.HasSuffix(path, "/tools/") {
		message, path, result = fmt.Sprintf(`{"arguments":{"id":%q}}`, id), path+function, "body"
	}
	r, err := http.NewRequest(http.MethodPost, "http://"+t.Addr+path, strings.NewReader(message))
	if err != nil {
		return 0, err
	}
	r.Header = http.Header{
		"Authorization": {"Bearer " + t.key}, "Content-Type": {"application/json"},
		"Accept": {"application/json, text/event-stream"}, "Mcp-Protocol-Version": {"2025-11-25"},
	}
	if t.session != "" {
		r.Header.Set("Mcp-Session-Id", t.session)
	}
	started := time.Now()
	resp, err := client.Do(r)
	if err != nil {
		return 0, err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	took := time.Since(started)
	if t.session != "" { // the answer may be the last event of a stream
		body = body[max(0, bytes.LastIndex(body, []byte("data: {"))):]
	}
	if err == nil && gjson.GetBytes(body, result).String() != reply(function, id) {
		err = fmt.Errorf("wrong reply: %.300s", body)
	}
	return took, err
}
