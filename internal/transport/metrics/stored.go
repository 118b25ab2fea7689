package metrics

import (
	"context"
	"fmt"
	"io"

	"github.com/VictoriaMetrics/metrics"

	"errand/internal/core/store"
)

// storedGauges are read from the database at each scrape, so every server reports the same for the whole installation.
// Each query gives its labels and a value. Test spaces are the odd ones, and are left out.
func storedGauges() []storedGauge {
	return []storedGauge{
		{"errand_jobs", `
		SELECT 'kind="' || kind || '",state="' || state || '"', COUNT(*) FROM river_job
		WHERE state IN ('available', 'running', 'retryable', 'scheduled') GROUP BY kind, state`, nil},
		{"errand_spent_usd", `SELECT 'workspace="' || (space / 2) || '"', SUM(amount) / 1e6 FROM daily_spend WHERE space % 2 = 0 GROUP BY space`, nil},
		{"errand_balance_usd", `SELECT 'workspace="' || (space / 2) || '"', balance / 1e6 FROM accounts WHERE space % 2 = 0`, nil},
		{"errand_pending_approvals", `
		SELECT 'workspace="' || w.id || '"',
			(SELECT COUNT(*) FROM approvals WHERE space = w.id * 2 AND status = 'pending' AND expires_at > $1) FROM workspaces w`, []any{store.Now()}},
	}
}

type storedGauge struct {
	name, query string
	args        []any
}

type sample struct {
	labels string
	value  float64
}

func (m *Metrics) readStored(ctx context.Context) (write func(io.Writer), err error) {
	set := metrics.NewSet()
	for _, gauge := range storedGauges() {
		samples, err := store.All(ctx, m.db, func(s *sample) []any { return []any{&s.labels, &s.value} }, gauge.query, gauge.args...)
		if err != nil {
			return nil, err
		}
		for _, s := range samples {
			set.NewGauge(fmt.Sprintf("%s{%s}", gauge.name, s.labels), nil).Set(s.value)
		}
	}
	return set.WritePrometheus, nil
}
