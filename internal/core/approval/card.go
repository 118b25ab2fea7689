package approval

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strconv"

	"errand/internal/base/fit"
	"errand/internal/core/op"
	"errand/internal/core/store"
)

// Status is where a card stands.
type Status string

const (
	Pending  Status = "pending"
	Approved Status = "approved"
	Rejected Status = "rejected"
	// Expired is a pending card past its time. It is never stored.
	Expired Status = "expired"
	// Stale is a card whose subject changed before it was approved.
	Stale Status = "stale"
	// Failed is an approved card whose Kind.Run did not succeed.
	Failed Status = "failed"
)

// A Card is a proposal and what became of it.
type Card struct {
	ID         int64      `json:"approval_id"`
	Kind       string     `json:"kind"`
	Status     Status     `json:"status" jsonschema:"pending, approved, rejected, expired, stale or failed."`
	Summary    string     `json:"summary"`
	Reason     string     `json:"reason"`
	ProposedBy string     `json:"proposer"`
	Agent      string     `json:"agent_id,omitempty" jsonschema:"The agent that proposed it, if one did."`
	URL        string     `json:"approval_url"`
	CreatedAt  store.Time `json:"created_at"`
	ExpiresAt  store.Time `json:"expires_at"`
	DecidedAt  store.Time `json:"decided_at,omitzero"`
	DecidedBy  string     `json:"decided_by,omitempty"`
	Note       string     `json:"note,omitempty" jsonschema:"What the person who decided wrote."`
	Problem    string     `json:"problem,omitempty" jsonschema:"Why the card is stale or failed, or that its call has not finished."`
	Warnings   int        `json:"warning_count"`

	Result json.RawMessage `json:"result,omitempty"`
	Items  []Item          `json:"changes,omitempty"`
	Total  int             `json:"total" jsonschema:"How many changes the card holds."`
	op.More

	Proposer op.Identity     `json:"-"`
	Payload  json.RawMessage `json:"-"`
	scopes   op.Scopes
}

// An Item is one change on a card. Before and After hold only the fields that it changes.
type Item struct {
	Action string `json:"action"`
	Object string `json:"object"`
	// ID is the record's, if it has one. Kind.Apply sets it for those that it creates.
	ID        int64          `json:"id,omitempty"`
	Title     string         `json:"title"`
	Before    map[string]any `json:"before,omitempty"`
	After     map[string]any `json:"after,omitempty"`
	SourceURL string         `json:"source_url,omitempty"`
	Warnings  []string       `json:"warnings,omitempty"`
	// Skipped is set if the approver left this change out.
	Skipped         bool     `json:"skipped,omitempty"`
	TruncatedFields []string `json:"truncated_fields,omitempty"`
}

const headColumns = `id, space, kind, status, scopes, summary, reason, proposer, member, key_id, total, warnings,
	created_at, expires_at, decided_at, decided_by, note, problem, agent`

func (c *Card) head() []any {
	return []any{
		&c.ID, &c.Proposer.Space, &c.Kind, &c.Status, &c.scopes, &c.Summary, &c.Reason, &c.ProposedBy, &c.Proposer.Member, &c.Proposer.Key,
		&c.Total, &c.Warnings, &c.CreatedAt, &c.ExpiresAt, &c.DecidedAt, &c.DecidedBy, &c.Note, &c.Problem, &c.Agent,
	}
}

func (c *Card) whole() []any {
	return append(c.head(), store.JSON(&c.Result), store.JSON(&c.Items), (*[]byte)(&c.Payload))
}

// complete adds what is not stored.
func (s *Service) complete(card *Card) {
	card.URL = s.PublicURL + "/app/approvals/" + strconv.FormatInt(card.ID, 10)
	if card.Status == Pending && card.ExpiresAt.Passed() {
		card.Status = Expired
	}
}

// load reads a card that c may see: for an agent's key, only one that its agent made. Lock is empty or Tx.ForUpdate.
func (s *Service) load(ctx context.Context, q store.Querier, c *op.Caller, id int64, lock string) (Card, error) {
	card, err := store.One(ctx, q, (*Card).whole,
		`SELECT `+headColumns+`, result, items, payload FROM approvals WHERE space = $1 AND id = $2 AND $3 IN ('', agent)`+lock, c.Space, id, c.Agent)
	if errors.Is(err, store.ErrNoRows) {
		return Card{}, op.NotFound("No card has the id %d", id)
	}
	if err != nil {
		return Card{}, err
	}
	s.complete(&card)
	return card, c.Need(card.scopes)
}

// GetInput asks for a card.
type GetInput struct {
	ID     int64  `json:"approval_id"`
	Cursor string `json:"cursor,omitempty"`
	Full   bool   `json:"full,omitempty" rest:"only" jsonschema:"Return every change, uncut."`
}

// Get reads a card.
func (s *Service) Get(ctx context.Context, c *op.Caller, in GetInput) (Card, error) {
	card, err := s.load(ctx, s.DB, c, in.ID, "")
	if err != nil {
		return Card{}, err
	}
	from, err := strconv.Atoi(cmp.Or(in.Cursor, "0"))
	if err != nil || from < 0 || from > len(card.Items) {
		return Card{}, op.Invalid("cursor must be the next_cursor of an earlier reply")
	}
	if in.Full {
		return card, nil
	}
	return card.page(from), nil
}

// page keeps the changes from an index on that fit a reply.
func (c Card) page(from int) Card {
	items := c.Items[from:]
	for i := range items {
		items[i].shorten()
	}
	c.Items = nil
	head, _ := json.Marshal(c) // a card that cannot be encoded fails with its reply
	c.Items = items[:fit.Count(items, fit.Reply-len(head)-100)]
	if c.Truncated = len(c.Items) < len(items); c.Truncated {
		c.NextCursor = strconv.Itoa(from + len(c.Items))
	}
	return c
}

func (it *Item) shorten() {
	const longest = 1500
	cut := map[string]bool{}
	for _, side := range []map[string]any{it.Before, it.After} {
		for name, v := range side {
			text, _ := v.(string)
			if kept, long := fit.Text(text, longest); long {
				side[name], cut[name] = kept, true
			}
		}
	}
	it.TruncatedFields = slices.Sorted(maps.Keys(cut))
}
