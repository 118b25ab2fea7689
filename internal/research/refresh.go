package research

import (
	"context"
	"errors"
	"time"

	"errand/internal/base/money"
	"errand/internal/core/op"
	"errand/internal/core/store"
	"errand/internal/research/crawl"
	"errand/internal/research/session"
)

const (
	defaultMaxAge = time.Minute
	refreshWait   = 5 * time.Second
)

// Refresh asks for a run's rows as they are now.
type Refresh struct {
	ID       string    `json:"id"`
	MaxSpend money.USD `json:"max_spend_usd"`
	MaxAge   *float64  `json:"max_age_s" min:"0" jsonschema:"A run this recent is served free. Default: 60."`
	Wait     *float64  `json:"wait_s" min:"0" max:"25" rest:"only" jsonschema:"Wait up to this many seconds for the new run. Default: 5."`
	Continue bool      `json:"continue,omitempty" jsonschema:"Only read on from where the ceiling or a cancel stopped."`
}

// Refreshed names the run that holds the fresh rows.
type Refreshed struct {
	ID         string         `json:"id"`
	Status     session.Status `json:"status"`
	ServedFrom string         `json:"served_from" jsonschema:"record or live."`
	Reason     string         `json:"reason,omitempty"`
	Spend      money.USD      `json:"spend_usd"`
	Diff       *session.Diff  `json:"diff,omitempty" jsonschema:"Against the run that was named. While running, it comes with get_session."`
	Unchecked  Unchecked      `json:"unchecked"`
}

// AuditSubject is the run that answers.
func (r Refreshed) AuditSubject() string { return r.ID }

func (s *Service) refresh(ctx context.Context, c *op.Caller, in Refresh) (Refreshed, error) {
	if err := CheckCeiling(in.MaxSpend); err != nil {
		return Refreshed{}, err
	}
	maxAge := defaultMaxAge.Seconds()
	if in.MaxAge != nil {
		maxAge = *in.MaxAge
	}
	var old, r *session.Run
	var live bool
	err := s.DB.Tx(ctx, func(tx *store.Tx) (err error) {
		if in.Continue {
			live = true
			old, r, err = s.continueRun(ctx, tx, c, in.ID, in.MaxSpend)
			return err
		}
		// The lock makes refreshes that arrive together share one run.
		if old, err = baseline(ctx, tx, c, in.ID, tx.ForUpdate()); err != nil {
			return err
		}
		if r, err = freshEnough(ctx, tx, old, maxAge, in.MaxSpend); err != nil || r != nil {
			live = r != nil && r.Status == session.Running
			return err
		}
		live = true
		r, err = s.rerun(ctx, tx, c, old, in.MaxSpend)
		return err
	})
	if err != nil {
		return Refreshed{}, err
	}
	out := Refreshed{ServedFrom: "record"}
	if live {
		wait := refreshWait
		if in.Wait != nil {
			wait = time.Duration(*in.Wait * float64(time.Second))
		}
		if r, err = s.Await(ctx, c, r.ID, wait); err != nil {
			return Refreshed{}, err
		}
		out.ServedFrom, out.Spend = "live", r.Spent
	}
	out.ID, out.Status, out.Reason, out.Unchecked = r.ID, r.Status, r.Reason, UncheckedOf(r)
	if r.Parent == old.ID {
		out.Diff = r.Diff
	}
	return out, nil
}

// baseline gives the run to compare a refresh of id with. A refresh that was cut off lacks rows which are still
// listed, and would have them all counted as added, so the run before it stands in.
func baseline(ctx context.Context, q store.Querier, c *op.Caller, id, lock string) (*session.Run, error) {
	r, err := session.FindFinished(ctx, q, c, id, lock)
	if err != nil || !r.Refresh || r.Status == session.Answered {
		return r, err
	}
	earlier, err := baseline(ctx, q, c, r.Parent, lock)
	if op.CodeOf(err) == op.CodeNotFound {
		return r, nil
	}
	return earlier, err
}

// freshEnough gives the newest run of r's series if that is a recent answer, or a refresh of r
// that is under way within the same ceiling. Otherwise it gives nil.
func freshEnough(ctx context.Context, q store.Querier, r *session.Run, maxAge float64, ceiling money.USD) (*session.Run, error) {
	newest, err := store.One(ctx, q, (*session.Run).Columns, `
		SELECT `+session.RunColumns+` FROM runs WHERE series = $1 AND id >= $2 AND (status = $3 OR status = $4 AND parent = $2 AND ceiling <= $5)
		ORDER BY id DESC LIMIT 1`, r.Series, r.Number, session.Answered, session.Running, ceiling)
	switch {
	case errors.Is(err, store.ErrNoRows):
		return nil, nil
	case err != nil:
		return nil, err
	case newest.Status == session.Running, time.Since(newest.ReadAt().Time).Seconds() < maxAge:
		return &newest, nil
	}
	return nil, nil
}

// Refreshable refuses a run that is not there, or has nothing to refresh yet.
func (s *Service) Refreshable(ctx context.Context, q store.Querier, c *op.Caller, id string) (query string, err error) {
	r, err := session.FindFinished(ctx, q, c, id, "")
	if err != nil {
		return "", err
	}
	return r.Query, nil
}

// Rerun starts a refresh of a run, however recent that is, if tx commits. It returns the new run's id.
func (s *Service) Rerun(ctx context.Context, tx *store.Tx, c *op.Caller, id string, ceiling money.USD) (string, error) {
	old, err := baseline(ctx, tx, c, id, "")
	if err != nil {
		return "", err
	}
	r, err := s.rerun(ctx, tx, c, old, ceiling)
	if err != nil {
		return "", err
	}
	return r.ID, nil
}

// rerun reads old's sources again. It searches again only where the search did not succeed.
func (s *Service) rerun(ctx context.Context, tx *store.Tx, c *op.Caller, old *session.Run, ceiling money.USD) (*session.Run, error) {
	r := old.Child(old.Prefix(), ceiling, session.Plan{Query: old.Query, Refresh: true})
	r.Series, r.Aims = old.Series, old.Aims
	r.SegmentID, r.CompanyIDs, r.Filling = old.SegmentID, old.CompanyIDs, old.Filling.Inherited()
	read := map[int]bool{}
	for _, src := range old.Sources {
		read[src.Aim] = true
		if r.IsRecords(src.Aim) {
			continue
		}
		cursor := crawl.Cursor{URL: src.URL, Recipe: src.Cursor.Recipe, Numbering: src.Cursor.Numbering, Status: crawl.Pending}
		r.Sources = append(r.Sources, &session.Source{URL: src.URL, Aim: src.Aim, MaxPages: src.MaxPages, Cursor: cursor, History: old.HistoryOf(src)})
	}
	for i, a := range r.Aims {
		a.Found = r.IsRecords(i) || a.Found && read[i] && old.Search.Trouble == ""
	}
	if r.OfRecords() {
		return r, s.launchOnCompanies(ctx, tx, c, r)
	}
	if err := s.checkBuysAPage(r); err != nil {
		return nil, err
	}
	return r, s.Launch(ctx, tx, c, r)
}
