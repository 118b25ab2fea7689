package research

import (
	"context"
	"slices"
	"time"

	"errand/internal/core/op"
	"errand/internal/research/english"
	"errand/internal/research/query"
	"errand/internal/research/session"
)

// Refine asks for a finished run's rows to be judged again.
type Refine struct {
	SessionRef
	query.Refinement
}

// AuditSubject is the run that the digest is of.
func (d Digest) AuditSubject() string { return d.SessionID }

func (s *Service) refine(ctx context.Context, c *op.Caller, in Refine) (Digest, error) {
	old, err := session.FindFinished(ctx, s.DB, c, in.SessionID, "")
	if err != nil {
		return Digest{}, err
	}
	if old.Status == session.Failed && old.Rows(session.AllRows) == 0 {
		return Digest{}, op.Conflict("%s has no rows to refine, because it failed: %s. Refresh it to try again", old.ID, old.Reason)
	}
	r := Successor(old, session.Plan{Query: old.Query, Refinement: true})
	r.Counts = session.Counts{FieldKinds: old.FieldKinds}
	r.Notes, r.CeilingReached = old.Notes, old.CeilingReached
	r.Search = session.Usage{Status: old.Search.Status, Trouble: old.Search.Trouble}
	for i, a := range r.Aims {
		if a.Question, err = refined(a.Parsed(), in.Refinement); err != nil {
			return Digest{}, op.Invalid("%v", err)
		}
		a.SharesLimit = a.SharesLimit || i > 0 && in.Limit != nil
	}
	if r.Refining, err = s.rulingsOf(ctx, c, old, in.Refinement); err != nil {
		return Digest{}, err
	}
	if err := s.Refine(ctx, c, r); err != nil {
		return Digest{}, err
	}
	if r, err = session.Find(ctx, s.DB, c, r.ID, ""); err != nil {
		return Digest{}, err
	}
	return s.digest(ctx, r)
}

// refined is a question with a change made to it.
func refined(q query.Parsed, change query.Refinement) (*query.Parsed, error) {
	q.Criteria = append([]query.Criterion{}, q.Criteria...)
	if change.Criteria != nil {
		q.Criteria, q.NotUnderstood, q.Assumed = []query.Criterion{}, nil, nil
		if err := english.Resolve(&q, *change.Criteria, time.Now()); err != nil {
			return nil, err
		}
	}
	if change.Sort != nil {
		q.Sort = *change.Sort
	}
	if change.Limit != nil {
		q.Limit = *change.Limit
	}
	return &q, q.Validate()
}

func (s *Service) rulingsOf(ctx context.Context, c *op.Caller, old *session.Run, in query.Refinement) (*session.Refining, error) {
	var given []string
	for _, ruling := range in.Rulings {
		given = append(given, ruling.RowID)
	}
	ids, err := session.ResolveRowIDs(ctx, s.DB, old, "rulings", given)
	if err != nil {
		return nil, err
	}
	asked := &session.Refining{Rulings: map[string]query.Verdict{}, Rest: in.Rest, By: c.Name}
	for i, id := range ids {
		verdict := in.Rulings[i].Verdict
		if !slices.Contains([]query.Verdict{"", verdict}, asked.Rulings[id]) {
			return nil, op.Invalid("rulings: row %q is ruled both qualified and rejected", given[i]).With("field", "rulings")
		}
		asked.Rulings[id] = verdict
	}
	return asked, nil
}
