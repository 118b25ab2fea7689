package approval

import (
	"context"
	"strings"

	"errand/internal/core/op"
	"errand/internal/core/store"
)

// ListInput asks for a page of cards.
type ListInput struct {
	Status Status `json:"status,omitempty" enum:"pending,approved,rejected,expired,stale,failed,undone"`
	op.Paging
}

// A List is a page of cards.
type List struct {
	Cards []Card `json:"approvals"`
	Total int    `json:"total"`
	op.More
}

func (s *Service) list(ctx context.Context, c *op.Caller, in ListInput) (list List, err error) {
	err = s.DB.Snapshot(ctx, func(tx *store.Tx) error {
		where, args, err := visible(ctx, tx, c, in.Status)
		if err != nil {
			return err
		}
		if list.Total, err = store.Value[int](ctx, tx, `SELECT count(*) FROM approvals WHERE `+where, args...); err != nil {
			return err
		}
		list.Cards, list.More, err = op.Page(in.Paging, func(c Card) int64 { return c.ID }, func(below int64, limit int) ([]Card, error) {
			page := ` AND id < ` + args.Add(below) + ` ORDER BY id DESC LIMIT ` + args.Add(limit)
			return store.All(ctx, tx, (*Card).head, `SELECT `+headColumns+` FROM approvals WHERE `+where+page, args...)
		})
		return err
	})
	for i := range list.Cards {
		s.complete(&list.Cards[i])
	}
	return list, err
}

// visible selects the cards of a status, or of any, that c may read.
func visible(ctx context.Context, tx *store.Tx, c *op.Caller, status Status) (string, store.Args, error) {
	var args store.Args
	where := []string{`space = ` + args.Add(c.Space) + args.AndEqual("agent", c.Agent)}
	switch status {
	case "":
	case Pending:
		where = append(where, `status = 'pending' AND expires_at > `+args.Add(store.Now()))
	case Expired:
		where = append(where, `status = 'pending' AND expires_at <= `+args.Add(store.Now()))
	default:
		where = append(where, `status = `+args.Add(status))
	}
	needs, err := store.All(ctx, tx, store.Itself[op.Scopes], `SELECT DISTINCT scopes FROM approvals WHERE `+strings.Join(where, " AND "), args...)
	for _, scopes := range needs {
		if !c.Scopes.Has(scopes) {
			where = append(where, `scopes <> `+args.Add(scopes.String()))
		}
	}
	return strings.Join(where, " AND "), args, err
}

// EachDeclined visits the changes of one kind that are waiting for a decision, and those that a person has rejected, skipped or undone.
func (s *Service) EachDeclined(ctx context.Context, space op.Space, kind string, visit func(Item)) error {
	cards := store.Each(ctx, s.DB, func(c *Card) []any { return []any{&c.Status, store.JSON(&c.Items)} }, `
		SELECT status, items FROM approvals WHERE space = $1 AND kind = $2 AND (
			status IN ('rejected', 'undone') OR status = 'pending' AND expires_at > $3 OR status = 'approved' AND items LIKE '%"skipped":true%')`,
		space, kind, store.Now())
	for card, err := range cards {
		if err != nil {
			return err
		}
		for _, item := range card.Items {
			if card.Status != Approved || item.Skipped && item.Stale == "" {
				visit(item)
			}
		}
	}
	return nil
}
