package monitor

import (
	"context"
	"fmt"

	"github.com/riverqueue/river"

	"errand/internal/core/op"
	"errand/internal/core/store"
	"errand/internal/research"
	"errand/internal/research/session"
)

// A proposeJob puts what one check found on a card. It is queued with the end of the check's run, so none is lost,
// and it skips what is pending, so a second attempt makes no second card.
type proposeJob struct {
	Space   op.Space `json:"space"`
	Monitor string   `json:"monitor"`
	Run     string   `json:"run"`
}

func (proposeJob) Kind() string { return "monitor_propose" }

func (s *Service) propose(ctx context.Context, job *river.Job[proposeJob]) error {
	m, err := find(ctx, s.db, job.Args.Space, job.Args.Monitor, "")
	if op.CodeOf(err) == op.CodeNotFound || err == nil && m.Propose == nil {
		return nil
	}
	if err != nil {
		return err
	}
	payer, err := s.access.Resolve(ctx, m.payer)
	if err == nil {
		err = s.research.ProposeNews(ctx, payer, job.Args.Run, fmt.Sprintf("Found by the monitor %q.", m.Name), *m.Propose)
	}
	if op.CodeOf(err) == "" {
		return err
	}
	// Trying again would be refused again, so the check says why there is no card.
	_, err = s.db.Exec(ctx, `UPDATE monitor_checks SET reason = $1 WHERE run = $2`, session.Storable("could not propose: "+err.Error(), maxReasonBytes), job.Args.Run)
	return err
}

// setPropose changes what a monitor proposes, and checks that its payer may.
func (s *Service) setPropose(ctx context.Context, tx *store.Tx, c *op.Caller, m *Monitor, mapping *research.Mapping, stop bool) error {
	if stop {
		m.Propose = nil
		return nil
	}
	if mapping == nil {
		return nil
	}
	watched, err := session.FindFinished(ctx, tx, c, m.SessionID, "")
	if err != nil {
		return err
	}
	m.Propose = mapping
	return s.research.CheckMapping(c, watched, *mapping)
}
