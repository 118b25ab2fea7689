// Package metrics counts and times calls for Prometheus.
package metrics

import (
	"context"
	"io"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/common/expfmt"

	"errand/internal/access"
	"errand/internal/op"
)

// Metrics is an op.Recorder.
type Metrics struct {
	gate     *op.Gate
	registry *prometheus.Registry
	calls    *prometheus.CounterVec
	seconds  *prometheus.HistogramVec
}

// New measures the calls through a gate, and the process.
func New(gate *op.Gate) *Metrics {
	m := &Metrics{
		gate: gate, registry: prometheus.NewRegistry(),
		calls: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "errand_calls_total", Help: "Calls, by their outcome: ok or an error's code.",
		}, []string{"operation", "via", "outcome"}),
		seconds: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name: "errand_call_duration_seconds", Help: "How long calls take.", Buckets: prometheus.ExponentialBuckets(0.0005, 4, 9),
		}, []string{"operation"}),
	}
	m.registry.MustRegister(m.calls, m.seconds, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return m
}

// Record counts a call.
func (m *Metrics) Record(_ context.Context, e op.Event) {
	name := e.Name
	if m.gate.Find(name) == nil { // users choose these names, and each would be a series
		name = "other"
	}
	m.calls.WithLabelValues(name, string(e.Via), e.Outcome()).Inc()
	m.seconds.WithLabelValues(name).Observe(e.Took.Seconds())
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
	families, err := m.registry.Gather()
	return &op.Download{ContentType: string(expfmt.NewFormat(expfmt.TypeTextPlain)), Write: func(w io.Writer) error {
		for _, family := range families {
			if _, err := expfmt.MetricFamilyToText(w, family); err != nil {
				return err
			}
		}
		return nil
	}}, err
}
