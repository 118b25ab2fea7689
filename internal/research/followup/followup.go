// Package followup answers plain words about a finished run. A narrow or an ask is worked out from the
// run's rows, free (narrow.go). A re-aim searches for more, so it is quoted first (reaim.go). Start reading here.
package followup

import (
	"cmp"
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
	return []*op.Op{op.Declare(op.Spec{
		Name: "follow_up", Route: "POST /sessions/{session_id}/follow-up", Tool: true, Scopes: op.ResearchView, Provenance: op.WebPage, OpenWorld: true,
		Description: "Narrow a session's qualified rows or ask about them, free and with citations. Your narrows add up, and hold for asks about \"those\". " +
			"Asking to search for more returns a priced proposal and spends nothing: send the same text with confirm to start it.",
	}, s.followUp)}
}

// FollowUp is the next thing said about a run.
type FollowUp struct {
	research.SessionRef
	Text      string     `json:"text" min:"1" max:"2000" jsonschema:"Such as: only those under $15; which is the cheapest?; also search for teapots."`
	Confirm   bool       `json:"confirm,omitempty" jsonschema:"Accept the proposal that the same text got."`
	MaxSpend  *money.USD `json:"max_spend_usd" jsonschema:"Start a re-aim at once if its quote is at most this. With confirm, it also lowers the ceiling."`
	StartOver bool       `json:"start_over,omitempty" jsonschema:"Forget your earlier narrows of this session."`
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

// An Answer comes from a run's qualified rows alone.
type Answer struct {
	Text      string             `json:"answer"`
	Matched   int                `json:"matched"`
	Truncated bool               `json:"truncated" jsonschema:"More rows match than are shown; get_rows has them all."`
	Unchecked research.Unchecked `json:"unchecked"`
	Citations []string           `json:"citations" jsonschema:"The ids of the rows that the answer rests on."`
	Rows      []extract.Row      `json:"rows"`
}

// AuditSubject is the session that answered, or the one that was started.
func (r Reply) AuditSubject() string { return r.SessionID }

func (s *Service) followUp(ctx context.Context, c *op.Caller, in FollowUp) (Reply, error) {
	if in.MaxSpend != nil {
		if err := research.CheckCeiling(*in.MaxSpend); err != nil {
			return Reply{}, err
		}
	}
	r, err := session.FindFinished(ctx, s.DB, c, in.SessionID, "")
	if err != nil {
		return Reply{}, err
	}
	credentials, err := r.Credentials(s.Box)
	if err = cmp.Or(err, research.RefuseMasked(in.Text)); err != nil {
		return Reply{}, err
	}
	in.Text = credentials.TakeFromText(in.Text)
	if err := r.SetCredentials(s.Box, credentials); err != nil { // for a re-aim to inherit
		return Reply{}, err
	}
	next := english.FollowUp(in.Text, r.LatestAim().Parsed(), time.Now())
	if next.Intent == english.Reaim || next.Intent == english.Continue {
		return s.reaim(ctx, c, r, in, next)
	}
	if r.Status == session.Failed && r.Rows(session.AllRows) == 0 { // "0 rows" would say that there are none
		return Reply{}, op.Conflict("%s has no rows to ask about, because it failed: %s. Refresh it to try again", r.ID, r.Reason)
	}

	said, err := s.answerWithinNarrows(ctx, c, r, in, next)
	if err == nil && in.Confirm && said.Matched == 0 {
		err = s.refuseStrayConfirm(ctx, r)
	}
	if err != nil {
		return Reply{}, err
	}
	answer := &Answer{Text: said.Text, Matched: said.Matched, Unchecked: research.UncheckedOf(r), Citations: []string{}}
	for _, row := range said.Rows {
		answer.Citations = append(answer.Citations, row.ID)
	}
	if said.Unchecked > 0 {
		answer.Unchecked.Rows += said.Unchecked
		answer.Unchecked.Reasons = append(answer.Unchecked.Reasons, fmt.Sprintf("%s: they do not say what the follow-up asks", value.Counted(said.Unchecked, "row")))
	}
	answer.Unchecked.AddDoubts(said.Presumed)
	out := Reply{Status: session.Answered, SessionID: r.ID, Answer: answer}
	answer.Rows = research.FitRows(out, append([]extract.Row{}, said.Rows...))
	answer.Truncated = len(answer.Rows) < len(said.Rows) || next.Intent == english.Narrow && len(answer.Rows) < said.Matched
	return out, nil
}

// answer works a narrow or an ask out over a run's qualified rows.
func (s *Service) answer(ctx context.Context, r *session.Run, next english.Turn) (said judge.Reply, err error) {
	if next.Intent == english.Unclear {
		return judge.Reply{Text: english.Help}, nil
	}
	said = judge.Answer(next.Parsed.Query, next.Summary, time.Now(), func(yield func(extract.Row, filter.Truth) bool) {
		for found, scanErr := range session.Ranked(ctx, s.DB, r.Number, session.Span{session.Qualified, session.Unchecked}) {
			if err = scanErr; err != nil {
				return
			}
			truth := filter.Unknown
			if found.Verdict == session.Qualified {
				truth = filter.Yes
			}
			if !yield(found.Extracted(), truth) {
				return
			}
		}
	})
	for _, caveat := range next.Parsed.Caveats() {
		said.Text += " Note: " + caveat + "."
	}
	return said, err
}
