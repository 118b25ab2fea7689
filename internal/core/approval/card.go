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
	// Undone is an approved card that a person has reversed.
	Undone Status = "undone"
)

// A Card is a proposal and what became of it.
type Card struct {
	ID         int64      `json:"approval_id"`
	Kind       string     `json:"kind"`
	Status     Status     `json:"status" jsonschema:"pending, approved, rejected, expired, stale, failed or undone."`
	Summary    string     `json:"summary"`
	Reason     string     `json:"reason"`
	ProposedBy string     `json:"proposer"`
	Agent      string     `json:"agent_id,omitempty" jsonschema:"The agent that proposed it, if one did."`
	ByDesk     bool       `json:"by_desk,omitempty" jsonschema:"The Desk wrote it, while answering the proposer."`
	URL        string     `json:"approval_url"`
	CreatedAt  store.Time `json:"created_at"`
	ExpiresAt  store.Time `json:"expires_at"`
	DecidedAt  store.Time `json:"decided_at,omitzero"`
	DecidedBy  string     `json:"decided_by,omitempty"`
	Note       string     `json:"note,omitempty" jsonschema:"What the person who decided wrote."`
	Problem    string     `json:"problem,omitempty" jsonschema:"Why the card is stale or failed, or that its call has not finished."`
	Warnings   int        `json:"warning_count"`
	StaleItems int        `json:"stale_count,omitempty" jsonschema:"How many changes no longer fit the data. A list does not count them."`

	Undoable  bool       `json:"undoable" jsonschema:"Whether an approval of this kind can be undone. A function's call cannot."`
	UndoUntil store.Time `json:"undo_until,omitzero" jsonschema:"Set while it can be undone."`
	UndoneAt  store.Time `json:"undone_at,omitzero"`
	UndoneBy  string     `json:"undone_by,omitempty"`

	Result json.RawMessage `json:"result,omitempty"`
	Items  []Item          `json:"changes,omitempty"`
	Total  int             `json:"total" jsonschema:"How many changes the card holds."`
	op.More

	Proposer op.Identity     `json:"-"`
	Payload  json.RawMessage `json:"-"`
	scopes   op.Scopes
	// skipStale is set while a card is being approved without its stale changes.
	skipStale bool
}

// An Item is one change on a card. Before and After hold only the fields that it changes.
type Item struct {
	Action string `json:"action"`
	Object string `json:"object"`
	// ID is the record's, if it has one. Kind.Apply sets it for those that it creates.
	ID        int64                `json:"id,omitempty"`
	Title     string               `json:"title"`
	Before    map[string]any       `json:"before,omitempty"`
	After     map[string]any       `json:"after,omitempty"`
	SourceURL string               `json:"source_url,omitempty"`
	Sources   map[string]string    `json:"sources,omitempty" jsonschema:"By field, the page that a value comes from, where that is not source_url."`
	Links     map[string]LinkNames `json:"links,omitempty" jsonschema:"By field, the names of the records whose ids it holds."`
	Warnings  []string             `json:"warnings,omitempty"`

	// In a merge, Before and After are those of the record Into, and Merged is the whole of the record that goes.
	Into      int64          `json:"into,omitempty"`
	IntoTitle string         `json:"into_title,omitempty"`
	Merged    map[string]any `json:"merged,omitempty"`
	Affects   map[string]int `json:"affects,omitempty" jsonschema:"How many records of each object link to the one that goes."`

	Stale string `json:"stale,omitempty" jsonschema:"Why this change can no longer be approved."`
	// Skipped is set if the approver left this change out.
	Skipped         bool     `json:"skipped,omitempty"`
	TruncatedFields []string `json:"truncated_fields,omitempty"`
}

// LinkNames are the names of the records that a field links to before and after a change.
type LinkNames struct {
	Before string `json:"before,omitempty"`
	After  string `json:"after,omitempty"`
}

const headColumns = `id, space, kind, status, scopes, summary, reason, proposer, member, key_id, total, warnings,
	created_at, expires_at, decided_at, decided_by, note, problem, agent, by_desk, undone_at, undone_by`

func (c *Card) head() []any {
	return []any{
		&c.ID, &c.Proposer.Space, &c.Kind, &c.Status, &c.scopes, &c.Summary, &c.Reason, &c.ProposedBy, &c.Proposer.Member, &c.Proposer.Key,
		&c.Total, &c.Warnings, &c.CreatedAt, &c.ExpiresAt, &c.DecidedAt, &c.DecidedBy, &c.Note, &c.Problem, &c.Agent,
		&c.ByDesk, &c.UndoneAt, &c.UndoneBy,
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
	card.Undoable, card.UndoUntil = s.kinds[card.Kind].Undo != nil, store.Time{}
	if card.Undoable && card.Status == Approved {
		card.UndoUntil = UndoUntil(card.DecidedAt)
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
	if review := s.kinds[card.Kind].Review; review != nil {
		if err := review(ctx, c, &card); err != nil {
			return Card{}, err
		}
	}
	card.StaleItems = len(card.staleItems())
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
	c.Truncated = len(c.Items) < len(items)
	if c.Truncated {
		c.NextCursor = strconv.Itoa(from + len(c.Items))
	}
	return c
}

func (it *Item) shorten() {
	const longest = 1500
	cut := map[string]bool{}
	for _, side := range []map[string]any{it.Before, it.After, it.Merged} {
		for name, v := range side {
			text, _ := v.(string)
			if kept, long := fit.Text(text, longest); long {
				side[name], cut[name] = kept, true
			}
		}
	}
	it.TruncatedFields = slices.Sorted(maps.Keys(cut))
}
