// Package metrics counts and times calls for Prometheus.
package metrics

import (
	"context"
	"fmt"
	"io"
	"sync"

	"github.com/VictoriaMetrics/metrics" // Prometheus's own client would add 4 MB to an idle server

	"errand/internal/core/access"
	"errand/internal/core/op"
)

// Metrics is an op.Recorder.
type Metrics struct {
	gate   *op.Gate
	set    *metrics.Set
	series sync.Map // labels to series
}

type labels struct {
	operation, outcome string
	via                op.Via
}

type series struct {
	calls   *metrics.Counter
	seconds *metrics.PrometheusHistogram
}

// New measures the calls through a gate.
func New(gate *op.Gate) *Metrics {
	metrics.ExposeMetadata(true)
	return &Metrics{gate: gate, set: metrics.NewSet()}
}

// Record counts a call.
func (m *Metrics) Record(_ context.Context, e op.Event) {
	l := labels{e.Name, e.Outcome(), e.Via}
	if m.gate.Find(e.Name) == nil { // users choose these names, and each would be a series
		l.operation = "other"
	}
	s := m.seriesOf(l)
	s.calls.Inc()
	s.seconds.Update(e.Took.Seconds())
}

func (m *Metrics) seriesOf(l labels) series {
	if known, ok := m.series.Load(l); ok {
		return known.(series)
	}
	s := series{
		m.set.GetOrCreateCounter(fmt.Sprintf("errand_calls_total{operation=%q,outcome=%q,via=%q}", l.operation, l.outcome, l.via)),
		m.set.GetOrCreatePrometheusHistogramExt(fmt.Sprintf("errand_call_duration_seconds{operation=%q}", l.operation), metrics.ExponentialBuckets(0.0005, 4, 9)),
	}
	m.series.Store(l, s)
	return s
}

// Ops declares the route that Prometheus scrapes.
func (m *Metrics) Ops() []*op.Op {
	return []*op.Op{op.Declare(op.Spec{
		Name: "get_metrics", Route: "GET /metrics", Scopes: op.AuditView, ReadOnly: true,
		Description: "This server's metrics, in Prometheus's text format. They cover every workspace, so they take a live key of the default one.",
	}, m.scrape)}
}

func (m *Metrics) scrape(_ context.Context, c *op.Caller, _ op.None) (*op.Download, error) {
	if c.Account != access.DefaultWorkspace || c.Space.Test() {
		return nil, op.NotFound("Metrics are for a live key of the workspace %q", access.DefaultWorkspace)
	}
	return &op.Download{ContentType: "text/plain; version=0.0.4; charset=utf-8", Write: func(w io.Writer) error {
		m.set.WritePrometheus(w)
		metrics.WriteProcessMetrics(w)
		return nil
	}}, nil
}
