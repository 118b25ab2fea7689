package desk

import (
	"context"
	"errors"
	"time"

	"errand/internal/base/money"
	"errand/internal/core/op"
	"errand/internal/core/store"
)

// Status is how far an answer has come.
type Status string

const (
	Running   Status = "running"
	Answered  Status = "answered"
	Failed    Status = "failed"
	Cancelled Status = "cancelled"
)

// Answer is a question, and what has come of it so far.
type Answer struct {
	ID        string          `json:"answer_id"`
	Thread    string          `json:"thread_id"`
	Status    Status          `json:"status" enum:"running,answered,failed,cancelled"`
	Question  string          `json:"question"`
	Text      string          `json:"answer,omitempty" jsonschema:"Markers such as [company:12] refer to citations."`
	Citations []Citation      `json:"citations"`
	Reason    string          `json:"reason,omitempty" jsonschema:"Why it has no answer."`
	Notes     []string        `json:"notes,omitempty" jsonschema:"What limits the answer, such as a budget that ran out."`
	Progress  []Step          `json:"progress,omitzero"`
	Read      []op.Provenance `json:"read,omitempty" jsonschema:"The kinds of others' text that the model has been shown in this thread."`
	Held      op.Scopes       `json:"held,omitempty" jsonschema:"What it was refused because of that text. To let it act, ask again with these as allow."`

	Budget    money.USD  `json:"max_spend_usd"`
	Spend     money.USD  `json:"spend_usd" jsonschema:"What the model has cost."`
	Delegated money.USD  `json:"research_usd" jsonschema:"The ceilings of the research runs it started, which count against max_spend_usd."`
	AskedAt   store.Time `json:"asked_at"`
	EndedAt   store.Time `json:"ended_at"`

	seq int64
}

// Step is one call of a tool.
type Step struct {
	Tool      string `json:"tool"`
	Arguments string `json:"arguments" jsonschema:"As the model wrote them, cut at 200 characters."`
	Status    string `json:"status" jsonschema:"running, ok, held, interrupted or an error's code."`
}

const (
	stepRunning     = "running"
	stepOK          = "ok"
	stepHeld        = "held"
	stepInterrupted = "interrupted"
)

func (a *Answer) columns() []any { return []any{store.JSON(a), &a.seq} }

// left is what the budget still allows.
func (a *Answer) left() money.USD { return a.Budget - a.Spend - a.Delegated }

// owned restricts a query to the caller's threads, as t. Its four arguments come first.
const owned = "t.space = $1 AND t.member = $2 AND t.key_id = $3 AND t.agent = $4"

func ownerAnd(c *op.Caller, more ...any) []any {
	return append([]any{c.Space, c.Member, c.Key, c.Agent}, more...)
}

// AnswerQuery asks for an answer.
type AnswerQuery struct {
	ID   string  `json:"answer_id"`
	Wait float64 `json:"wait_s,omitempty" min:"0" max:"25" jsonschema:"Seconds to wait for it to end."`
}

// pollInterval is how often a waiting call looks. It looks in the database since the job may run on another server.
const pollInterval = 50 * time.Millisecond

func (s *Service) getAnswer(ctx context.Context, c *op.Caller, in AnswerQuery) (Answer, error) {
	deadline := time.Now().Add(time.Duration(in.Wait * float64(time.Second)))
	for {
		answer, err := store.One(ctx, s.DB, (*Answer).columns, `
			SELECT a.answer, a.seq FROM desk_answers a JOIN desk_threads t ON t.id = a.thread
			WHERE `+owned+` AND a.id = $5`, ownerAnd(c, in.ID)...)
		if errors.Is(err, store.ErrNoRows) {
			return answer, op.NotFound("Answer not found")
		}
		if err != nil || answer.Status != Running || time.Until(deadline) <= 0 {
			return answer, err
		}
		select {
		case <-time.After(pollInterval):
		case <-ctx.Done():
			return answer, ctx.Err()
		}
	}
}
