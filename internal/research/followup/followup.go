// Package followup answers plain words about a finished run. A narrow or an ask is worked out from the
// run's rows, free (narrow.go). A re-aim searches for more, so it is quoted first (reaim.go). Start reading here.
package followup

import (
	"context"
	"fmt"
	"time"

	"errand/internal/base/filter"
	"errand/internal/base/money"
	"errand/internal/base/value"
	"errand/internal/core/op"
	"errand/internal/research"
	"errand/internal/research/english"
	"errand/internal/research/extract"
	"errand/internal/research/judge"
	"errand/internal/research/query"
	"errand/internal/research/session"
)

// Service answers follow-ups.
type Service struct{ *research.Service }

// New makes the service.
func New(runs *research.Service) *Service { return &Service{runs} }

// Ops declares the one operation.
func (s *Service) Ops() []*op.Op {
	return []*op.Op{op.Declare(FollowUpOp, op.Spec{
		Route: "POST /sessions/{session_id}/follow-up", Tool: true, Scopes: op.ResearchView, Provenance: op.WebPage, OpenWorld: true,
		Description: "Narrow a session's rows or ask about them in plain words, free. Narrows hold until dropped. " +
			"Asking for more rows only returns a priced proposal.",
	}, s.followUp)}
}

// FollowUp is the next thing said about a run.
type FollowUp struct {
	research.SessionRef
	Text      string     `json:"text,omitempty" max:"2000" jsonschema:"Such as: only those under $15; which is the cheapest?; also search for teapots."`
	Confirm   bool       `json:"confirm,omitempty" jsonschema:"Accept the proposal that the same text got."`
	MaxSpend  *money.USD `json:"max_spend_usd" jsonschema:"Accept a proposal of at most this."`
	Drop      []string   `json:"drop,omitempty" max:"30" jsonschema:"Narrows, by name."`
	StartOver bool       `json:"start_over,omitempty" jsonschema:"Drop all your narrows."`
}

// Proposed is the status of a follow-up that would cost money, and has not yet.
const Proposed session.Status = "proposal"

// Reply is the outcome of a follow-up.
type Reply struct {
	Status    session.Status `json:"status" jsonschema:"answered, proposal, running or abstained."`
	SessionID string         `json:"session_id" jsonschema:"For a re-aim that has started, the new session."`
	Spend     money.USD      `json:"spend_usd"`
	Reason    string         `json:"reason,omitempty"`
	Parsed    *query.Parsed  `json:"parsed,omitempty"`
	Proposal  *Proposal      `json:"proposal,omitempty"`
	*Answer
}

// An Answer comes from a run's qualified rows, or if none of them fits, from its unchecked ones.
type Answer struct {
	Text      string             `json:"answer"`
	Narrows   []string           `json:"narrows" jsonschema:"Those in force from now on."`
	Matched   int                `json:"matched"`
	Truncated bool               `json:"truncated" jsonschema:"More rows match than are shown; get_rows has them all."`
	Unchecked research.Unchecked `json:"unchecked"`
	Citations []string           `json:"citations" jsonschema:"The ids of the rows that the answer rests on."`
	Rows      []extract.Row      `json:"rows"`
}

// AuditSubject is the session that answered, or the one that was started.
func (r Reply) AuditSubject() string { return r.SessionID }

func (s *Service) followUp(ctx context.Context, c *op.Caller, in FollowUp) (Reply, error) {
	if err := in.check(); err != nil {
		return Reply{}, err
	}
	r, err := session.FindFinished(ctx, s.DB, c, in.SessionID, "")
	if err != nil {
		return Reply{}, err
	}
	if in.Text, err = s.takeCredentials(r, in.Text); err != nil {
		return Reply{}, err
	}
	turn := english.Turn{Intent: english.Narrow}
	if in.Text != "" {
		turn = english.FollowUp(in.Text, r.LatestAim().Parsed(), time.Now())
	}
	if turn.Intent == english.Reaim || turn.Intent == english.Continue || turn.Intent == english.AddColumns {
		return s.reaim(ctx, c, r, in, turn)
	}
	if r.Status == session.Failed && r.Rows(session.AllRows) == 0 { // "0 rows" would say that there are none
		return Reply{}, op.Conflict("%s has no rows to ask about, because it failed: %s. Refresh it to try again", r.ID, r.Reason)
	}
	said, narrows, err := s.answerWithinNarrows(ctx, c, r, in, turn)
	if err != nil {
		return Reply{}, err
	}
	return replyOf(r, turn, said, narrows), nil
}

func (in FollowUp) check() error {
	if in.Text == "" && len(in.Drop) == 0 && !in.StartOver {
		return op.Invalid("text is required, unless you only drop narrows").With("field", "text")
	}
	if in.MaxSpend != nil {
		if err := research.CheckCeiling(*in.MaxSpend); err != nil {
			return err
		}
	}
	return research.RefuseMasked(in.Text)
}

// takeCredentials masks those of the addresses in text, and leaves them on r for a re-aim to inherit.
func (s *Service) takeCredentials(r *session.Run, text string) (string, error) {
	credentials, err := r.Credentials(s.Box)
	if err != nil {
		return "", err
	}
	text = credentials.TakeFromText(text)
	return text, r.SetCredentials(s.Box, credentials)
}

func replyOf(r *session.Run, turn english.Turn, said judge.Reply, narrows []query.Criterion) Reply {
	answer := &Answer{Text: said.Text, Narrows: namesOf(narrows), Matched: said.Matched, Unchecked: research.UncheckedOf(r), Citations: []string{}}
	for _, row := range said.Rows {
		answer.Citations = append(answer.Citations, row.ID)
	}
	if said.Unchecked > 0 {
		answer.Unchecked.Rows = min(answer.Unchecked.Rows+said.Unchecked, r.Rows(openRows))
		answer.Unchecked.Reasons = append(answer.Unchecked.Reasons, fmt.Sprintf("%s: they do not say what the follow-up asks", value.Counted(said.Unchecked, "row")))
	}
	answer.Unchecked.AddDoubts(said.Presumed)
	out := Reply{Status: session.Answered, SessionID: r.ID, Answer: answer}
	answer.Rows = research.FitRows(out, append([]extract.Row{}, said.Rows...))
	listsFewer := turn.Intent == english.Narrow && len(answer.Rows) < said.Matched
	answer.Truncated = len(answer.Rows) < len(said.Rows) || listsFewer
	return out
}

// openRows are those that a follow-up is about.
var openRows = session.Span{Best: session.Qualified, Worst: session.Unchecked}

// answer works a narrow or an ask out over a run's rows, with the given criteria in place of its own.
func (s *Service) answer(ctx context.Context, r *session.Run, turn english.Turn, criteria []query.Criterion) (said judge.Reply, err error) {
	if turn.Intent == english.Unclear {
		return judge.Reply{Text: english.Help}, nil
	}
	turn.Parsed.Criteria = criteria
	said = judge.Answer(turn.Parsed.Query, turn.Summary, time.Now(), func(yield func(extract.Row, filter.Truth) bool) {
		for found, scanErr := range session.Ranked(ctx, s.DB, r.Number, openRows) {
			err = scanErr
			if err != nil || !yield(found.Extracted(), found.Verdict.Truth()) {
				return
			}
		}
	})
	for _, caveat := range turn.Parsed.Caveats() {
		said.Text += " Note: " + caveat + "."
	}
	return said, err
}
