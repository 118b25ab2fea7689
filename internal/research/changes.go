package research

import (
	"cmp"
	"context"
	"slices"

	"errand/internal/core/op"
	"errand/internal/core/store"
	"errand/internal/research/session"
)

// ChangeQuery asks for a page of what a refresh found.
type ChangeQuery struct {
	SessionRef
	Kind   string `json:"change,omitempty" enum:"added,changed,removed"`
	Limit  int    `json:"limit,omitempty" min:"1" max:"1000"`
	Cursor string `json:"cursor,omitempty"`
}

// Changes is one page of a refresh's changes. Within each kind, those of qualified rows come first.
type Changes struct {
	RefreshOf string           `json:"refresh_of"`
	Total     int              `json:"total"`
	Changes   []session.Change `json:"changes"`
	op.More
}

func (s *Service) getChanges(ctx context.Context, c *op.Caller, in ChangeQuery) (out Changes, err error) {
	r, err := session.FindFinished(ctx, s.DB, c, in.SessionID, "")
	if err != nil {
		return out, err
	}
	if r.Diff == nil {
		return out, op.Conflict("%s is not an answered refresh, so it has no changes; use the id that refresh gives", r.ID)
	}
	offset, err := offsetOf(in.Cursor)
	if err != nil {
		return out, err
	}
	edges := []int{0, r.Diff.Added, r.Diff.Added + r.Diff.Changed, r.Diff.Added + r.Diff.Changed + r.Diff.Removed}
	from, to := 0, edges[len(session.ChangeKinds)]
	if i := slices.Index(session.ChangeKinds, in.Kind); i >= 0 {
		from, to = edges[i], edges[i+1]
	}
	out = Changes{RefreshOf: r.Parent, Total: to - from}
	out.Changes, err = store.All(ctx, s.DB, func(c *session.Change) []any { return []any{store.JSON(c)} },
		`SELECT data FROM changes WHERE id >= $1 AND id < $2 ORDER BY id LIMIT $3`,
		session.BaseID(r.Number)+int64(from+offset), session.BaseID(r.Number)+int64(to), cmp.Or(in.Limit, topRows))
	if forModel(ctx) {
		out.Changes = FitRows(Changes{RefreshOf: r.Parent}, out.Changes)
	}
	out.More = more(offset+len(out.Changes), out.Total)
	return out, err
}
