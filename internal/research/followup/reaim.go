package followup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"time"

	"errand/internal/base/money"
	"errand/internal/base/value"
	"errand/internal/core/op"
	"errand/internal/core/secret"
	"errand/internal/core/store"
	"errand/internal/research"
	"errand/internal/research/columns"
	"errand/internal/research/english"
	"errand/internal/research/session"
)

// What a quote allows for. A re-aim that would need more stops at its quote, and says so.
const (
	quotedPages    = 200
	quotedModelUse = 25 * money.Cent
	quoteLifetime  = 15 * time.Minute
)

// A Proposal is the price of a re-aim.
type Proposal struct {
	Estimated money.USD  `json:"estimated_usd" jsonschema:"Once confirmed, the new run's ceiling."`
	Passes    int        `json:"passes" jsonschema:"How many steps the plan has."`
	Plan      []string   `json:"plan"`
	ExpiresAt store.Time `json:"expires_at"`
}

// A quote is a proposal as it is stored, under the text that asked for it.
type quote struct {
	amount  money.USD
	expires store.Time
	started string
}

// reaim quotes a new search on top of old, or starts it. The same words start one run however often they are confirmed.
func (s *Service) reaim(ctx context.Context, c *op.Caller, old *session.Run, in FollowUp, next english.Turn) (Reply, error) {
	parsed := next.Parsed
	if parsed.Abstain != "" {
		return Reply{Status: session.Abstained, SessionID: old.ID, Reason: parsed.Abstain, Parsed: &parsed}, nil
	}
	accepts := in.Confirm || in.MaxSpend != nil
	if accepts {
		if err := c.Need(op.ResearchRun); err != nil {
			return Reply{}, err
		}
	}
	r, err := reaimedRun(old, next, in.Text)
	if err != nil {
		return Reply{}, err
	}
	if r == nil {
		return Reply{Status: session.Abstained, SessionID: old.ID, Reason: "its sources have no more to give; name another, or ask for something else", Parsed: &parsed}, nil
	}
	words := secret.Hash(strings.Join(strings.Fields(strings.ToLower(in.Text)), " "))
	var out Reply
	err = s.DB.Tx(ctx, func(tx *store.Tx) error {
		if _, err := session.Find(ctx, tx, c, old.ID, tx.ForUpdate()); err != nil {
			return err
		}
		q, err := store.One(ctx, tx, func(q *quote) []any { return []any{&q.amount, &q.expires, &q.started} },
			`SELECT amount, expires_at, started FROM quotes WHERE run = $1 AND text_hash = $2`, old.Number, words)
		if err != nil && !errors.Is(err, store.ErrNoRows) {
			return err
		}
		open := err == nil && !q.expires.Passed()
		if q.started != "" && (in.Confirm || accepts && open) {
			out = Reply{Status: session.Running, SessionID: q.started, Parsed: &parsed}
			return nil
		}
		proposal := s.propose(r, c.Caps.Run)
		if open {
			proposal.Estimated, proposal.ExpiresAt = min(q.amount, proposal.Estimated), q.expires
		}
		out = Reply{Status: Proposed, SessionID: old.ID, Parsed: &parsed, Proposal: &proposal}
		if open && q.started != "" { // or whoever asked again would let a repeated confirm spend again
			out.Reason = fmt.Sprintf("this proposal was accepted as %s; until it expires, confirming gives that session", q.started)
			return nil
		}
		q = quote{amount: proposal.Estimated, expires: proposal.ExpiresAt}
		r.Ceiling = min(q.amount, *cmp.Or(in.MaxSpend, &q.amount))
		switch {
		case accepts && s.BuysNothing(r) != "":
			out.Reason = s.BuysNothing(r)
		case r.Ceiling < q.amount && !in.Confirm:
			out.Reason = fmt.Sprintf("the quote is more than max_spend_usd; add confirm to get as much as %s buys", r.Ceiling)
		case in.MaxSpend == nil && in.Confirm && !open:
			out.Reason = "there is no open proposal for this text, or it has expired; confirm this one"
		case accepts:
			launch := s.LaunchSuccessor
			if next.Instead {
				launch = s.Launch
			}
			if err := launch(ctx, tx, c, r); err != nil {
				return err
			}
			q.started, out = r.ID, Reply{Status: session.Running, SessionID: r.ID, Parsed: &parsed}
		}
		_, err = tx.Exec(ctx, `
			INSERT INTO quotes (run, text_hash, amount, expires_at, started) VALUES ($1, $2, $3, $4, $5)
			ON CONFLICT (run, text_hash) DO UPDATE SET amount = $3, expires_at = $4, started = $5`, old.Number, words, q.amount, q.expires, q.started)
		return err
	})
	return out, err
}

// propose prices r, within the most that its key may spend on a run.
func (s *Service) propose(r *session.Run, runCap *money.USD) Proposal {
	p, web := Proposal{ExpiresAt: store.In(quoteLifetime)}, s.ClientsFor(r.Space)
	pass := func(price money.USD, format string, args ...any) {
		p.Estimated += price
		p.Passes++
		p.Plan = append(p.Plan, fmt.Sprintf(format, args...)+", for at most "+price.String())
	}
	if a := r.LatestAim(); !a.Found && len(a.URLs) == 0 {
		pass(web.Provider.Price(), "search for %q", a.Question.Search)
	}
	if len(r.Added) > 0 {
		pages := r.Rows(session.Span{Best: session.Qualified, Worst: session.Unchecked}) * columns.MaxPagesPerRow
		pass(max(money.USD(pages)*s.FetchPrice, s.FetchPrice, money.Micro), "read up to %d of their own pages for %s", pages, strings.Join(r.Added, ", "))
	} else {
		pass(max(quotedPages*s.FetchPrice, money.Micro), "read up to %d pages", quotedPages)
	}
	if web.Model != nil && !web.Model.Free() {
		pass(quotedModelUse, "ask the model about what the rules cannot decide")
	}
	if kept := r.Rows(session.AllRows); kept > 0 {
		p.Plan[0] = fmt.Sprintf("keep the %s found so far, and %s", value.Counted(kept, "row"), p.Plan[0])
	}
	if runCap != nil && *runCap > 0 && *runCap < p.Estimated {
		p.Estimated, p.Plan[p.Passes-1] = *runCap, p.Plan[p.Passes-1]+", stopping at the key's cap of "+runCap.String()+" a run"
	}
	return p
}

// reaimedRun makes the run that looks for what was asked, and holds r's rows unless it takes their place.
// Asked for more of the same, it is r's continuation, which is nil if r has no more to give.
func reaimedRun(r *session.Run, asked english.Turn, text string) (*session.Run, error) {
	if asked.Intent == english.AddColumns {
		return research.WithColumns(r, asked.Parsed.Columns)
	}
	if !asked.Instead && reflect.DeepEqual(asked.Parsed, r.LatestAim().Parsed()) {
		return research.Continuation(r), nil
	}
	aim, err := research.AimAt(asked.Parsed)
	if err != nil {
		return nil, err
	}
	plan := session.Plan{Query: session.Storable(r.Query, 2000) + "; " + text}
	next := session.New(r.Space, session.SessionPrefix, 0, plan)
	next.SealedCredentials = r.SealedCredentials
	if !asked.Instead {
		id := next.ID // a search's, even on top of an extraction
		next = research.Successor(r, plan)
		next.ID, next.Series, next.Notes = id, id, r.Notes
		if r.Search.Trouble != "" {
			next.AddNote("an earlier search fell short: " + r.Search.Trouble)
		}
	}
	next.Aims = append(next.Aims, aim)
	return next, nil
}

// refuseStrayConfirm catches a "yes" that was meant for an open proposal.
func (s *Service) refuseStrayConfirm(ctx context.Context, r *session.Run) error {
	open, err := store.Value[bool](ctx, s.DB, `SELECT EXISTS (SELECT 1 FROM quotes WHERE run = $1 AND started = '' AND expires_at > $2)`, r.Number, store.Now())
	if err == nil && open {
		return op.Invalid("To accept a proposal, send confirm with the same text that got it").With("field", "text")
	}
	return err
}
