package monitor

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"errand/internal/base/fit"
	"errand/internal/base/money"
	"errand/internal/core/op"
	"errand/internal/core/store"
	"errand/internal/research"
	"errand/internal/research/run"
)

// Skipped is the status of a check that started no run.
const Skipped research.Status = "skipped"

const (
	maxReasonBytes = 500
	// CouldNotCheck starts the reason of a check that did not read all of its sources.
	CouldNotCheck = "could not check: "
)

// A Check is one tick of a monitor.
type Check struct {
	At        store.Time      `json:"at"`
	SessionID string          `json:"session_id,omitempty"`
	Status    research.Status `json:"status" jsonschema:"running, answered, cancelled, skipped, or failed if it could read no source."`
	Reason    string          `json:"reason,omitempty" jsonschema:"Why it was skipped or failed, or which sources it could not read."`
	Spend     money.USD       `json:"spend_usd"`
	Diff      *research.Diff  `json:"diff,omitempty"`

	number int64
}

func (c *Check) columns() []any {
	return []any{&c.number, &c.At, &c.SessionID, &c.Status, &c.Reason, &c.Spend, store.JSON(&c.Diff)}
}

// Tick starts a check for each monitor that is due at now. Any number of servers may call it:
// a monitor's next time moves on in the transaction that starts its run, so only one succeeds.
// Ticks that were missed while no server ran become one.
func (s *Service) Tick(ctx context.Context, now time.Time) error {
	due, err := store.All(ctx, s.db, (*Monitor).columns, `SELECT `+monitorColumns+` FROM monitors WHERE next_at <= $1 ORDER BY next_at`, store.At(now))
	for _, m := range due {
		err = errors.Join(err, s.tick(ctx, m, now))
	}
	return err
}

func (s *Service) tick(ctx context.Context, due Monitor, now time.Time) error {
	claim := func(then func(*store.Tx, *Monitor) error) error {
		return s.db.Tx(ctx, func(tx *store.Tx) error {
			m, err := find(ctx, tx, due.payer.Space, due.ID, tx.ForUpdate())
			if op.CodeOf(err) == op.CodeNotFound {
				return nil
			}
			stillDue := m.NextAt.Equal(due.NextAt.Time) && m.payer == due.payer
			if err != nil || !stillDue {
				return err
			}
			if m.NextAt, err = following(m.Schedule, m.NextAt.Time, now); err != nil {
				m.Reason = err.Error()
			}
			if err := then(tx, &m); err != nil {
				return err
			}
			if err := m.save(ctx, tx); err != nil || !m.Paused {
				return err
			}
			return s.announcePause(ctx, tx, &m)
		})
	}
	payer, err := s.access.Resolve(ctx, due.payer)
	if err == nil {
		err = payer.Need(manages)
	}
	if op.CodeOf(err) != "" {
		return claim(func(_ *store.Tx, m *Monitor) error {
			m.NextAt, m.Reason = store.Time{}, "whoever set it up is no longer allowed to run it; resume it to take it over"
			return nil
		})
	}
	if err != nil {
		return err
	}
	refusal := claim(func(tx *store.Tx, m *Monitor) error {
		_, err := s.startCheck(ctx, tx, payer, m, now)
		return err
	})
	if op.CodeOf(refusal) == "" {
		return refusal
	}
	return claim(func(tx *store.Tx, m *Monitor) error {
		check := Check{At: store.At(now), Status: Skipped, Reason: refusal.Error()}
		if onlyBusy := op.CodeOf(refusal) == op.CodeConflict; !onlyBusy {
			if err := s.announceFailure(ctx, tx, m, check); err != nil {
				return err
			}
		}
		return m.record(ctx, tx, check)
	})
}

// startCheck refreshes a locked monitor's baseline. Checks never overlap, so the month's spend is known before each.
func (s *Service) startCheck(ctx context.Context, tx *store.Tx, payer *op.Caller, m *Monitor, now time.Time) (Check, error) {
	busy, err := store.Value[bool](ctx, tx, `SELECT EXISTS (SELECT 1 FROM monitor_checks WHERE monitor = $1 AND status = $2)`, m.number, research.Running)
	if err != nil {
		return Check{}, err
	}
	if busy {
		return Check{}, op.Conflict("The check before this one is still running")
	}
	spent, err := m.spentIn(ctx, tx, now)
	if err != nil {
		return Check{}, err
	}
	left := m.MonthCeiling - spent
	if left <= 0 || left < s.research.FetchPrice {
		return Check{}, op.Errorf(op.CodeCapExceeded, "The monitor's ceiling of %s for this month is reached", m.MonthCeiling)
	}
	check := Check{At: store.At(now), Status: research.Running}
	if check.SessionID, err = s.research.Rerun(ctx, tx, payer, m.SessionID, min(m.RunCeiling, left)); err != nil {
		return Check{}, err
	}
	return check, m.record(ctx, tx, check)
}

func (m *Monitor) record(ctx context.Context, tx *store.Tx, c Check) error {
	_, err := tx.Exec(ctx, `INSERT INTO monitor_checks (monitor, at, run, status, reason, spent) VALUES ($1, $2, $3, $4, $5, 0)`,
		m.number, c.At, c.SessionID, c.Status, c.Reason)
	return err
}

// checkEnded joins the transaction that ends any run, so a change is announced once and never lost.
func (s *Service) checkEnded(ctx context.Context, tx *store.Tx, outcome run.Outcome) error {
	m, err := store.One(ctx, tx, (*Monitor).columns, `
		SELECT `+monitorColumns+` FROM monitors WHERE id = (SELECT monitor FROM monitor_checks WHERE run = $1)`+tx.ForUpdate(), outcome.ID)
	if errors.Is(err, store.ErrNoRows) {
		return nil
	}
	if err != nil {
		return err
	}
	check := checkOf(outcome)
	if check.Status == research.Failed {
		if err := s.announceFailure(ctx, tx, &m, check); err != nil {
			return err
		}
	}
	if _, err := tx.Exec(ctx, `UPDATE monitor_checks SET status = $1, reason = $2, spent = $3, diff = $4, changed = $5 WHERE run = $6`,
		check.Status, check.Reason, check.Spend, store.JSON(&check.Diff), check.Diff.Total() > 0, outcome.ID); err != nil {
		return fmt.Errorf("recording the check of %s: %w", m.ID, err)
	}
	if outcome.Status != research.Answered {
		return nil
	}
	if outcome.Diff.Qualified+outcome.Diff.Unchecked > 0 {
		if err := s.announceChange(ctx, tx, &m, outcome); err != nil {
			return err
		}
	}
	if m.Propose != nil {
		if err := s.jobs.Enqueue(ctx, tx, proposeJob{outcome.Space, m.ID, outcome.ID}, nil); err != nil {
			return err
		}
	}
	m.SessionID = outcome.ID
	return m.save(ctx, tx)
}

// checkOf tells a check that could read nothing from one that found no change.
func checkOf(outcome run.Outcome) Check {
	check := Check{SessionID: outcome.ID, Status: outcome.Status, Reason: outcome.Reason, Spend: outcome.Spent, Diff: outcome.Diff}
	if outcome.Status != research.Answered || len(outcome.Unread) == 0 {
		return check
	}
	check.Reason, _ = fit.Text(CouldNotCheck+strings.Join(outcome.Unread, "; "), maxReasonBytes)
	if outcome.NothingRead {
		check.Status, check.Diff = research.Failed, nil
	}
	return check
}
