package research

import (
	"context"
	"errors"

	"errand/internal/base/money"
	"errand/internal/core/op"
	"errand/internal/core/store"
	"errand/internal/research/crawl"
	"errand/internal/research/session"
)

// Successor makes a run that starts with r's aims, sources and counts, and has nothing left to do yet.
// Whoever stores it copies r's rows to it.
func Successor(r *session.Run, plan session.Plan) *session.Run {
	plan.AsOf = r.ReadAt()
	next := r.Child(r.Prefix(), 0, plan)
	next.Counts, next.SegmentID, next.CompanyIDs = r.Counts, r.SegmentID, r.CompanyIDs
	next.Filling = r.Filling.Inherited()
	for _, earlier := range r.Aims {
		done := *earlier
		done.Found = true
		next.Aims = append(next.Aims, &done)
	}
	for _, src := range r.Sources {
		kept := *src
		kept.Loads, kept.Spent = 0, 0
		if !kept.Cursor.Done() {
			kept.Cursor.Status = crawl.SkippedBudget
		}
		next.Sources = append(next.Sources, &kept)
	}
	return next
}

// Continuation makes the run that takes up r's work where it stopped, and searches again only if none is left.
// It is nil if nothing is left to read or to decide.
func Continuation(r *session.Run) *session.Run {
	next := Successor(r, session.Plan{Query: r.Query})
	for _, src := range next.Sources {
		if src.CanContinue() {
			src.MaxPages, src.Cursor.Status, src.Cursor.Reason, src.Cursor.BrokeOff = 0, crawl.Pending, "", false
		}
	}
	aim := next.LatestAim()
	sourcesAreGiven := len(aim.URLs) > 0 || r.IsRecords(len(r.Aims)-1)
	stoppedEarly := r.CeilingReached || r.Status == session.Cancelled
	searchSufficed := (next.Unread() > 0 || stoppedEarly) && r.Search.Trouble == ""
	aim.Found = r.LatestAim().Found && (sourcesAreGiven || searchSufficed)
	if aim.Found && next.Unread() == 0 && next.Verdicts[session.Unchecked] == 0 && !stoppedEarly {
		return nil
	}
	return next
}

// LaunchSuccessor is Launch for a run that starts with its parent's rows.
func (s *Service) LaunchSuccessor(ctx context.Context, tx *store.Tx, c *op.Caller, r *session.Run) error {
	if err := s.Launch(ctx, tx, c, r); err != nil {
		return err
	}
	if err := r.InheritRulings(ctx, tx); err != nil {
		return err
	}
	return session.CopyRows(ctx, tx, r.ParentNumber, r.Number)
}

// continueRun starts a continuation of a locked run, unless one is under way: a repeated call must not pay twice.
func (s *Service) continueRun(ctx context.Context, tx *store.Tx, c *op.Caller, id string, ceiling money.USD) (old, r *session.Run, err error) {
	if old, err = session.FindFinished(ctx, tx, c, id, tx.ForUpdate()); err != nil {
		return nil, nil, err
	}
	running, err := store.One(ctx, tx, (*session.Run).Columns, `
		SELECT `+session.RunColumns+` FROM runs WHERE status = $1 AND parent = $2 AND series = name AND ceiling BETWEEN 1 AND $3
		AND $4 IN ('', agent) LIMIT 1`,
		session.Running, old.Number, ceiling, c.Agent)
	if err == nil && running.Query == old.Query {
		return old, &running, nil
	}
	if err != nil && !errors.Is(err, store.ErrNoRows) {
		return nil, nil, err
	}
	r = Continuation(old)
	if r == nil {
		return nil, nil, op.Conflict("%s has read its sources to the end, so there is nothing to continue", id)
	}
	r.Ceiling = ceiling
	if err := s.checkBuysAPage(r); err != nil {
		return nil, nil, err
	}
	return old, r, s.LaunchSuccessor(ctx, tx, c, r)
}

func (s *Service) checkBuysAPage(r *session.Run) error {
	if reason := s.BuysNothing(r); reason != "" {
		return op.Invalid("max_spend_usd: %s", reason).With("field", "max_spend_usd")
	}
	return nil
}
