package monitor

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"errand/internal/base/value"
	"errand/internal/core/store"
	"errand/internal/core/webhook"
	"errand/internal/research"
	"errand/internal/research/run"
)

// Changed is the data of a monitor.changed event.
type Changed struct {
	MonitorID  string         `json:"monitor_id"`
	Name       string         `json:"name"`
	SessionID  string         `json:"session_id"`
	Previous   string         `json:"previous_session_id"`
	Diff       *research.Diff `json:"diff"`
	ResultURL  string         `json:"result_url"`
	ChangesURL string         `json:"changes_url"`
}

// Trouble is the data of a monitor.failed or a monitor.paused event.
type Trouble struct {
	MonitorID string `json:"monitor_id"`
	Name      string `json:"name"`
	SessionID string `json:"session_id,omitempty"`
	Reason    string `json:"reason"`
}

// announceChange must be called while m.SessionID is still the run that outcome was compared with.
func (s *Service) announceChange(ctx context.Context, tx *store.Tx, m *Monitor, outcome run.Outcome) error {
	diff := outcome.Diff
	lines := []string{fmt.Sprintf("%s: %d added, %d changed, %d removed.", m.Name, diff.Added, diff.Changed, diff.Removed)}
	if diff.Unchecked > 0 {
		lines = append(lines, value.Counted(diff.Unchecked, "unchecked row")+" may qualify.")
	}
	for _, change := range diff.Sample {
		if change.Qualified {
			lines = append(lines, change.Kind+": "+change.Title)
		}
	}
	event := webhook.Event{
		Type: webhook.MonitorChanged, Summary: strings.Join(lines, "\n"), Link: s.research.PublicURL + "/app/research/" + outcome.ID,
		Data: Changed{m.ID, m.Name, outcome.ID, m.SessionID, diff, outcome.ResultURL, outcome.ChangesURL},
	}
	if m.WebhookID != "" {
		if err := s.webhooks.Send(ctx, tx, outcome.Space, m.WebhookID, event); err != nil {
			return err
		}
	}
	return s.webhooks.Announce(ctx, tx, outcome.Space, event)
}

// announceFailure tells of the first in a row of checks that failed or were skipped. Call it before the check is stored as such.
func (s *Service) announceFailure(ctx context.Context, tx *store.Tx, m *Monitor, c Check) error {
	previous, err := store.Value[research.Status](ctx, tx, `
		SELECT status FROM monitor_checks WHERE monitor = $1 AND status <> $2 ORDER BY at DESC, id DESC LIMIT 1`, m.number, research.Running)
	if err != nil && !errors.Is(err, store.ErrNoRows) {
		return err
	}
	if previous == c.Status {
		return nil
	}
	summary := fmt.Sprintf("The monitor %s could not check: %s", m.Name, strings.TrimPrefix(c.Reason, CouldNotCheck))
	return s.announceTrouble(ctx, tx, m, webhook.MonitorFailed, summary, Trouble{m.ID, m.Name, c.SessionID, c.Reason})
}

// announcePause tells that a monitor has paused itself.
func (s *Service) announcePause(ctx context.Context, tx *store.Tx, m *Monitor) error {
	summary := fmt.Sprintf("The monitor %s has paused: %s", m.Name, m.Reason)
	return s.announceTrouble(ctx, tx, m, webhook.MonitorPaused, summary, Trouble{MonitorID: m.ID, Name: m.Name, Reason: m.Reason})
}

func (s *Service) announceTrouble(ctx context.Context, tx *store.Tx, m *Monitor, kind, summary string, data Trouble) error {
	event := webhook.Event{Type: kind, Data: data, Summary: summary, Link: s.research.PublicURL + "/app/monitors/" + m.ID}
	return s.webhooks.Announce(ctx, tx, m.payer.Space, event)
}
