package tracing_test

import (
	"encoding/hex"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	tracepb "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/proto"

	"errand/internal/app/proctest"
	"errand/internal/core/store/storetest"
)

func TestMain(m *testing.M) { proctest.Main(m) }

const (
	overHTTP = "11111111111111111111111111111111"
	overMeta = "22222222222222222222222222222222"
)

func parentIn(trace string) string { return "00-" + trace + "-00f067aa0ba902b7-01" }

// outside is the collector, a function's API and a crawled site.
type outside struct {
	mu       sync.Mutex
	spans    map[string][]string // names, by trace
	parents  map[string]string   // by path
	exported string
}

func (o *outside) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.parents[r.URL.Path] = r.Header.Get("Traceparent")
	body, _ := io.ReadAll(r.Body)
	var batch tracepb.TracesData
	isExport := r.URL.Path == "/v1/traces" && r.Header.Get("Authorization") == "Bearer a b" && r.Header.Get("Content-Type") == "application/x-protobuf"
	if !isExport || proto.Unmarshal(body, &batch) != nil {
		fmt.Fprint(w, "{}")
		return
	}
	o.exported += string(body)
	for _, span := range batch.ResourceSpans[0].ScopeSpans[0].Spans {
		trace := hex.EncodeToString(span.TraceId)
		o.spans[trace] = append(o.spans[trace], span.Name)
	}
}

func TestATraceGoesThroughCallsAndJobsButNotToCrawledSites(t *testing.T) {
	seen := &outside{spans: map[string][]string{}, parents: map[string]string{}}
	web := httptest.NewServer(seen)
	defer web.Close()
	installation := proctest.Install(t, storetest.SQLite(t))
	installation.Env = append(installation.Env, "OTEL_EXPORTER_OTLP_ENDPOINT="+web.URL, "OTEL_EXPORTER_OTLP_HEADERS=authorization=Bearer%20a%20b")
	server := installation.Serve()
	c := server.Client(installation.AdminKey())
	agent := c.Post("/agents", `{"name": "a", "tools_config": {"api_tools": {"tools": [{"name": "look", "description": "Look."}],
		"tools_params": {"look": {"method": "GET", "url": "`+web.URL+`/api?api_key=hush"}}}}}`).OK().Get("id").Str
	c.At("/agents/"+agent+"/mcp").RPC("tools/call", `{"name": "look", "arguments": {}, "_meta": {"traceparent": "`+parentIn(overMeta)+`"}}`).OK()
	run := c.With("Traceparent", parentIn(overHTTP)).Post("/extractions", `{"url": "`+web.URL+`/shop", "entity": "kettle", "max_spend_usd": 0.01}`).OK()
	c.Get("/sessions/" + run.Get("extraction_id").Str + "?wait_s=25").OK()
	if err := server.Stop(); err != nil {
		t.Fatal(err)
	}

	seen.mu.Lock()
	defer seen.mu.Unlock()
	isJob := func(name string) bool { return strings.HasPrefix(name, "job ") }
	if names := seen.spans[overHTTP]; !slices.Contains(names, "extract") || !slices.ContainsFunc(names, isJob) || !slices.Contains(names, "GET") {
		t.Errorf("the run's trace has %v", names)
	}
	if names := seen.spans[overMeta]; !slices.Equal(names, []string{"GET", "look"}) {
		t.Errorf("the function's trace has %v", names)
	}
	if shop, fetched := seen.parents["/shop"]; !strings.Contains(seen.parents["/api"], overMeta) || !fetched || shop != "" {
		t.Errorf("the hosts were told %v", seen.parents)
	}
	if strings.Contains(seen.exported, "hush") {
		t.Error("a span holds a credential")
	}
}
