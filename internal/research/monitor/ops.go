package monitor

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"time"

	"errand/internal/base/fit"
	"errand/internal/base/money"
	"errand/internal/core/op"
	"errand/internal/core/store"
	"errand/internal/research"
)

const (
	// manages is what it takes to make a monitor spend.
	manages = op.MonitorsManage | op.ResearchRun

	// MaxMonitors is how many a workspace can have.
	MaxMonitors = 1000
	checksShown = 20
)

// Ops declares the operations on monitors.
func (s *Service) Ops() []*op.Op {
	return []*op.Op{
		op.Declare(CreateMonitorOp, op.Spec{
			Route: "POST /monitors", Status: http.StatusCreated, Scopes: manages,
			Description: "Refresh a session on a schedule, and send a webhook when its qualified rows change. Its checks spend as the caller.",
		}, s.create),
		op.Declare(ListMonitorsOp, op.Spec{
			Route: "GET /monitors", Scopes: op.MonitorsManage, ReadOnly: true,
			Description: "List the monitors, newest first, each with its latest check.",
		}, s.list),
		op.Declare(GetMonitorOp, op.Spec{
			Route: "GET /monitors/{monitor_id}", Scopes: op.MonitorsManage, ReadOnly: true,
			Description: "Get a monitor and its latest checks.",
		}, s.get),
		op.Declare(ListChecksOp, op.Spec{
			Route: "GET /monitors/{monitor_id}/checks", Scopes: op.MonitorsManage, ReadOnly: true,
			Description: "Page through a monitor's checks, newest first, or only through those that found a change.",
		}, s.listChecks),
		op.Declare(UpdateMonitorOp, op.Spec{
			Route: "PATCH /monitors/{monitor_id}", Scopes: manages, Idempotent: true,
			Description: "Change a monitor. From then on its checks spend as the caller.",
		}, s.update),
		op.Declare(PauseMonitorOp, op.Spec{
			Route: "POST /monitors/{monitor_id}/pause", Scopes: op.MonitorsManage, Idempotent: true,
			Description: "Stop a monitor's checks until it is resumed.",
		}, s.pause),
		op.Declare(ResumeMonitorOp, op.Spec{
			Route: "POST /monitors/{monitor_id}/resume", Scopes: manages, Idempotent: true,
			Description: "Start a paused monitor's checks again. From then on they spend as the caller.",
		}, s.resume),
		op.Declare(CheckMonitorOp, op.Spec{
			Route: "POST /monitors/{monitor_id}/check", Status: http.StatusAccepted, Scopes: manages, OpenWorld: true,
			Description: "Check now, under the monitor's ceilings. The schedule stays as it is.",
		}, s.checkNow),
		op.Declare(DeleteMonitorOp, op.Spec{
			Route: "DELETE /monitors/{monitor_id}", Scopes: op.MonitorsManage, Destructive: true,
			Description: "Delete a monitor and its webhook. Its runs stay.",
		}, s.delete),
	}
}

// NewMonitor asks for a monitor.
type NewMonitor struct {
	SessionID    string            `json:"session_id" jsonschema:"The finished search or extraction to watch."`
	Name         string            `json:"name,omitempty" max:"200" jsonschema:"Default: the session's query."`
	Schedule     string            `json:"schedule" max:"100" jsonschema:"@hourly, @daily, @every 6h, or a cron line in UTC."`
	RunCeiling   money.USD         `json:"max_spend_usd" jsonschema:"The ceiling of each check."`
	MonthCeiling money.USD         `json:"max_month_usd" jsonschema:"The ceiling of each UTC month."`
	WebhookURL   string            `json:"webhook_url,omitempty"`
	Propose      *research.Mapping `json:"propose,omitempty" jsonschema:"After each check, put what is new to the records on a card."`
}

// Ref names a monitor.
type Ref struct {
	ID string `json:"monitor_id"`
}

// Edit changes the settings that it names.
type Edit struct {
	Ref
	Name          string            `json:"name,omitempty" max:"200"`
	Schedule      string            `json:"schedule,omitempty" max:"100"`
	RunCeiling    *money.USD        `json:"max_spend_usd"`
	MonthCeiling  *money.USD        `json:"max_month_usd"`
	WebhookURL    *string           `json:"webhook_url" jsonschema:"A new URL gets a new secret; an empty one removes the webhook."`
	Propose       *research.Mapping `json:"propose,omitempty"`
	StopProposing bool              `json:"stop_proposing,omitempty"`
}

// Monitors is one page of monitors.
type Monitors struct {
	Monitors []Monitor `json:"monitors"`
	op.More
}

func (s *Service) create(ctx context.Context, c *op.Caller, in NewMonitor) (m Monitor, err error) {
	err = s.db.Tx(ctx, func(tx *store.Tx) error {
		query, err := s.research.Refreshable(ctx, tx, c, in.SessionID)
		if err != nil {
			return err
		}
		count, err := store.Value[int](ctx, tx, `SELECT COUNT(*) FROM monitors WHERE space = $1`, c.Space)
		if err != nil {
			return err
		}
		if count >= MaxMonitors {
			return op.Conflict("A workspace can have at most %d monitors", MaxMonitors)
		}
		m = Monitor{ID: op.NewID("mon"), SessionID: in.SessionID, Schedule: in.Schedule, CreatedAt: store.Now()}
		m.Name, _ = fit.Text(query, 200)
		if m.NextAt, err = nextAfter(in.Schedule, time.Now()); err != nil {
			return err
		}
		if err := s.apply(ctx, tx, c, &m, Edit{Name: in.Name, RunCeiling: &in.RunCeiling, MonthCeiling: &in.MonthCeiling, WebhookURL: &in.WebhookURL, Propose: in.Propose}); err != nil {
			return err
		}
		return m.save(ctx, tx)
	})
	return m, err
}

// apply makes the caller the payer too, so that nobody can raise what another's key spends.
func (s *Service) apply(ctx context.Context, tx *store.Tx, c *op.Caller, m *Monitor, in Edit) error {
	m.payer, m.Name = c.Identity, cmp.Or(in.Name, m.Name)
	m.RunCeiling, m.MonthCeiling = *cmp.Or(in.RunCeiling, &m.RunCeiling), *cmp.Or(in.MonthCeiling, &m.MonthCeiling)
	switch least := max(s.research.FetchPrice, money.Micro); {
	case m.RunCeiling < least:
		return op.Invalid("max_spend_usd must be at least %s, the price of a page", least).With("field", "max_spend_usd")
	case m.MonthCeiling < least:
		return op.Invalid("max_month_usd must be at least %s, the price of a page", least).With("field", "max_month_usd")
	}
	if in.Schedule != "" && in.Schedule != m.Schedule {
		next, err := nextAfter(in.Schedule, time.Now())
		if err != nil {
			return err
		}
		m.Schedule = in.Schedule
		if !m.Paused {
			m.NextAt = next
		}
	}
	if err := s.setPropose(ctx, tx, c, m, in.Propose, in.StopProposing); err != nil {
		return err
	}
	if in.WebhookURL == nil {
		return nil
	}
	return s.setWebhook(ctx, tx, m, *in.WebhookURL)
}

func (s *Service) setWebhook(ctx context.Context, tx *store.Tx, m *Monitor, target string) error {
	if target == m.WebhookURL {
		return nil
	}
	if m.WebhookID != "" {
		if err := s.webhooks.Detach(ctx, tx, m.payer.Space, m.WebhookID); err != nil {
			return err
		}
	}
	m.WebhookID, m.WebhookURL = "", ""
	if target == "" {
		return nil
	}
	endpoint, err := s.webhooks.Attach(ctx, tx, m.payer.Space, target)
	if refusal, ok := errors.AsType[*op.Error](err); ok {
		return refusal.With("field", "webhook_url")
	}
	m.WebhookID, m.WebhookURL, m.WebhookSecret = endpoint.ID, endpoint.URL, endpoint.Secret
	return err
}

// edit saves what change does to a locked monitor.
func (s *Service) edit(ctx context.Context, c *op.Caller, id string, change func(*store.Tx, *Monitor) error) (m Monitor, err error) {
	err = s.db.Tx(ctx, func(tx *store.Tx) (err error) {
		if m, err = find(ctx, tx, c.Space, id, tx.ForUpdate()); err != nil {
			return err
		}
		if err := change(tx, &m); err != nil {
			return err
		}
		if err := m.save(ctx, tx); err != nil {
			return err
		}
		return m.addHistory(ctx, tx, checksShown)
	})
	return m, err
}

func (s *Service) update(ctx context.Context, c *op.Caller, in Edit) (Monitor, error) {
	return s.edit(ctx, c, in.ID, func(tx *store.Tx, m *Monitor) error { return s.apply(ctx, tx, c, m, in) })
}

func (s *Service) pause(ctx context.Context, c *op.Caller, in Ref) (Monitor, error) {
	return s.edit(ctx, c, in.ID, func(_ *store.Tx, m *Monitor) error {
		m.NextAt = store.Time{}
		return nil
	})
}

func (s *Service) resume(ctx context.Context, c *op.Caller, in Ref) (Monitor, error) {
	return s.edit(ctx, c, in.ID, func(_ *store.Tx, m *Monitor) (err error) {
		m.payer, m.Reason = c.Identity, ""
		if m.Paused {
			m.NextAt, err = nextAfter(m.Schedule, time.Now())
		}
		return err
	})
}

func (s *Service) checkNow(ctx context.Context, c *op.Caller, in Ref) (check Check, err error) {
	_, err = s.edit(ctx, c, in.ID, func(tx *store.Tx, m *Monitor) (err error) {
		check, err = s.startCheck(ctx, tx, c, m, time.Now())
		return err
	})
	return check, err
}

func (s *Service) delete(ctx context.Context, c *op.Caller, in Ref) (op.None, error) {
	return op.None{}, s.db.Tx(ctx, func(tx *store.Tx) error {
		m, err := find(ctx, tx, c.Space, in.ID, tx.ForUpdate())
		if err != nil {
			return err
		}
		if err := s.setWebhook(ctx, tx, &m, ""); err != nil {
			return err
		}
		if _, err := tx.Exec(ctx, `DELETE FROM monitors WHERE id = $1`, m.number); err != nil {
			return err
		}
		return research.Hold(ctx, tx, m.ID, "")
	})
}

// get reads one moment, or a check that ends meanwhile would be shown beside the baseline that it replaced.
func (s *Service) get(ctx context.Context, c *op.Caller, in Ref) (m Monitor, err error) {
	err = s.db.Snapshot(ctx, func(tx *store.Tx) error {
		if m, err = find(ctx, tx, c.Space, in.ID, ""); err != nil {
			return err
		}
		return m.addHistory(ctx, tx, checksShown)
	})
	return m, err
}

func (s *Service) list(ctx context.Context, c *op.Caller, in op.Paging) (out Monitors, err error) {
	err = s.db.Snapshot(ctx, func(tx *store.Tx) error {
		out.Monitors, out.More, err = op.Page(in, func(m Monitor) int64 { return m.number }, func(below int64, limit int) ([]Monitor, error) {
			return store.All(ctx, tx, (*Monitor).columns, `SELECT `+monitorColumns+` FROM monitors WHERE space = $1 AND id < $2 ORDER BY id DESC LIMIT $3`, c.Space, below, limit)
		})
		for i := 0; i < len(out.Monitors) && err == nil; i++ {
			err = out.Monitors[i].addHistory(ctx, tx, 1)
		}
		return err
	})
	return out, err
}

func (m *Monitor) addHistory(ctx context.Context, q store.Querier, checks int) (err error) {
	if m.SpentMonth, err = m.spentIn(ctx, q, time.Now()); err != nil {
		return err
	}
	if m.LastChange, err = m.lastChange(ctx, q); err != nil {
		return err
	}
	m.Checks, err = store.All(ctx, q, (*Check).columns, `
		SELECT `+checkColumns+` FROM monitor_checks WHERE monitor = $1 ORDER BY at DESC, id DESC LIMIT $2`, m.number, checks)
	return err
}
