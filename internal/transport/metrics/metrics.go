// Package metrics counts and times calls for Prometheus, and reports queues, money and waiting cards.
package metrics

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/VictoriaMetrics/metrics" // Prometheus's own client would add 4 MB to an idle server

	"errand/internal/core/access"
	"errand/internal/core/op"
	"errand/internal/core/store"
)

// Metrics is an op.Recorder.
type Metrics struct {
	gate *op.Gate
	db   *store.DB
	// toolSeries counts the series of users' tools.
	toolSeries atomic.Int64
	set        *metrics.Set
	series     sync.Map // labels to series
}

type labels struct {
	operation, outcome string
	via                op.Via
	// agent is set if the operation is one of its tools.
	agent string
}

type series struct {
	calls   *metrics.Counter
	seconds *metrics.PrometheusHistogram
}

// New measures the calls through a gate.
func New(gate *op.Gate, db *store.DB) *Metrics {
	metrics.ExposeMetadata(true)
	return &Metrics{gate: gate, db: db, set: metrics.NewSet()}
}

// Record counts a call.
func (m *Metrics) Record(_ context.Context, e op.Event) {
	l := labels{operation: e.Name, outcome: e.Outcome(), via: e.Via}
	if e.OwnTool && !e.Space.Test() {
		m.observeTool(labels{operation: e.Name, outcome: l.outcome, agent: e.Subject}, e.Took)
	}
	if e.OwnTool || m.gate.Find(e.Name) == nil { // callers choose these names, and each would be a series
		l.operation = "other"
	}
	m.seriesOf(l).observe(e.Took)
}

// maxToolSeries bounds the memory that a very large agent can take.
const maxToolSeries = 2000

func (m *Metrics) observeTool(l labels, took time.Duration) {
	if _, known := m.series.Load(l); !known && m.toolSeries.Add(1) > maxToolSeries {
		l.operation, l.agent = "other", "other"
	}
	m.seriesOf(l).observe(took)
}

func (s series) observe(took time.Duration) {
	s.calls.Inc()
	s.seconds.Update(took.Seconds())
}

func (l labels) names() (calls, seconds string) {
	if l.agent != "" {
		tool := fmt.Sprintf("agent=%q,function=%q", l.agent, l.operation)
		return fmt.Sprintf("errand_function_calls_total{%s,outcome=%q}", tool, l.outcome), "errand_function_duration_seconds{" + tool + "}"
	}
	return fmt.Sprintf("errand_calls_total{operation=%q,outcome=%q,via=%q}", l.operation, l.outcome, l.via),
		fmt.Sprintf("errand_call_duration_seconds{operation=%q}", l.operation)
}

func (m *Metrics) seriesOf(l labels) series {
	if known, ok := m.series.Load(l); ok {
		return known.(series)
	}
	calls, seconds := l.names()
	s := series{m.set.GetOrCreateCounter(calls), m.set.GetOrCreatePrometheusHistogramExt(seconds, metrics.ExponentialBuckets(0.0005, 4, 9))}
	m.series.Store(l, s)
	return s
}

// Ops declares the route that Prometheus scrapes.
func (m *Metrics) Ops() []*op.Op {
	return []*op.Op{op.Declare("get_metrics", op.Spec{
		Route: "GET /metrics", Scopes: op.AuditView, ReadOnly: true,
		Description: "This server's metrics, in Prometheus's text format. They cover every workspace, so they take a live key of the default one.",
	}, m.scrape)}
}

func (m *Metrics) scrape(ctx context.Context, c *op.Caller, _ op.None) (*op.Download, error) {
	if c.Account != access.DefaultWorkspace || c.Space.Test() {
		return nil, op.NotFound("Metrics are for a live key of the workspace %q", access.DefaultWorkspace)
	}
	writeStored, err := m.readStored(ctx)
	if err != nil { // the rest matters most while the database is down
		slog.WarnContext(ctx, "the metrics of queues, spend and cards are left out", "error", err)
		writeStored = func(io.Writer) {}
	}
	return &op.Download{ContentType: "text/plain; version=0.0.4; charset=utf-8", Write: func(w io.Writer) error {
		m.set.WritePrometheus(w)
		writeStored(w)
		metrics.WriteProcessMetrics(w)
		return nil
	}}, nil
}
