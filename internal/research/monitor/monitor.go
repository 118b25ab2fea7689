// Package monitor refreshes a run on a schedule, under a ceiling for each check and for each month,
// and sends a webhook when its rows really change. It has no MCP tool: standing spend is set up by
// a person or by code, not by an agent in the middle of a conversation.
package monitor

import (
	"context"
	"errors"
	"time"

	"errand/internal/base/money"
	"errand/internal/core/access"
	"errand/internal/core/op"
	"errand/internal/core/store"
	"errand/internal/core/webhook"
	"errand/internal/research"
)

// Service keeps monitors and runs their checks.
type Service struct {
	db       *store.DB
	jobs     *store.Jobs
	access   *access.Service
	research *research.Service
	webhooks *webhook.Service
}

// New starts listening for the ends of runs, and registers the chores.
func New(db *store.DB, jobs *store.Jobs, callers *access.Service, runs *research.Service, webhooks *webhook.Service) *Service {
	s := &Service{db, jobs, callers, runs, webhooks}
	store.Work(jobs, 1, s.propose) // one at a time, so that each sees the cards before it
	runs.OnFinish = s.checkEnded
	jobs.Every(5*time.Second, "start due monitors", func(ctx context.Context) error { return s.Tick(ctx, time.Now()) })
	jobs.Every(time.Hour, "purge monitor checks", func(ctx context.Context) error {
		const kept = 90 * 24 * time.Hour
		return db.Purge(ctx, "monitor_checks", "at < $1", store.In(-kept))
	})
	return s
}

// A Monitor watches the rows of one run.
type Monitor struct {
	ID            string            `json:"id"`
	Name          string            `json:"name"`
	SessionID     string            `json:"session_id" jsonschema:"The latest answered run: what the next check compares with."`
	Schedule      string            `json:"schedule"`
	RunCeiling    money.USD         `json:"max_spend_usd"`
	MonthCeiling  money.USD         `json:"max_month_usd"`
	SpentMonth    money.USD         `json:"spent_month_usd"`
	Paused        bool              `json:"paused"`
	Reason        string            `json:"reason,omitempty" jsonschema:"Why it paused itself."`
	NextAt        store.Time        `json:"next_check_at"`
	WebhookID     string            `json:"webhook_id,omitempty"`
	WebhookURL    string            `json:"webhook_url,omitempty"`
	WebhookSecret string            `json:"webhook_secret,omitempty" jsonschema:"Verifies signatures. Shown only when the URL is set."`
	Propose       *research.Mapping `json:"propose,omitempty"`
	CreatedAt     store.Time        `json:"created_at"`
	Checks        []Check           `json:"checks,omitempty" jsonschema:"The latest, newest first."`
	LastChange    *Check            `json:"last_change,omitempty" jsonschema:"The latest check that found a change."`

	number int64
	payer  op.Identity
}

// AuditSubject is the monitor.
func (m Monitor) AuditSubject() string { return m.ID }

const monitorColumns = `id, name, payer, title, baseline, schedule, run_ceiling, month_ceiling, webhook, webhook_url, reason, next_at IS NULL, next_at, created_at, propose`

func (m *Monitor) columns() []any {
	return []any{
		&m.number, &m.ID, store.JSON(&m.payer), &m.Name, &m.SessionID, &m.Schedule, &m.RunCeiling, &m.MonthCeiling,
		&m.WebhookID, &m.WebhookURL, &m.Reason, &m.Paused, &m.NextAt, &m.CreatedAt, store.JSON(&m.Propose),
	}
}

// find loads a monitor of the space. lock is "" or a transaction's ForUpdate.
func find(ctx context.Context, q store.Querier, space op.Space, id, lock string) (Monitor, error) {
	m, err := store.One(ctx, q, (*Monitor).columns, `SELECT `+monitorColumns+` FROM monitors WHERE name = $1 AND space = $2`+lock, id, space)
	if errors.Is(err, store.ErrNoRows) {
		return m, op.NotFound("Monitor not found")
	}
	return m, err
}

func (m *Monitor) save(ctx context.Context, tx *store.Tx) (err error) {
	m.Paused = m.NextAt.IsZero()
	m.number, err = store.Value[int64](ctx, tx, `
		INSERT INTO monitors (name, space, payer, title, baseline, schedule, run_ceiling, month_ceiling, webhook, webhook_url, reason, next_at, created_at, propose)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14)
		ON CONFLICT (name) DO UPDATE SET payer = $3, title = $4, baseline = $5, schedule = $6, run_ceiling = $7, month_ceiling = $8,
			webhook = $9, webhook_url = $10, reason = $11, next_at = $12, propose = $14
		RETURNING id`,
		m.ID, m.payer.Space, store.JSON(&m.payer), m.Name, m.SessionID, m.Schedule, m.RunCeiling, m.MonthCeiling, m.WebhookID, m.WebhookURL, m.Reason, m.NextAt, m.CreatedAt, store.JSON(&m.Propose))
	if err != nil {
		return err
	}
	return research.Hold(ctx, tx, m.ID, m.SessionID)
}

// spentIn is what the checks that started in now's UTC month have cost.
func (m *Monitor) spentIn(ctx context.Context, q store.Querier, now time.Time) (money.USD, error) {
	year, month, _ := now.UTC().Date()
	return store.Value[money.USD](ctx, q, `SELECT CAST(COALESCE(SUM(spent), 0) AS BIGINT) FROM monitor_checks WHERE monitor = $1 AND at >= $2`,
		m.number, store.At(time.Date(year, month, 1, 0, 0, 0, 0, time.UTC)))
}
