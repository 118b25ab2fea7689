package desk

import (
	"context"
	"strings"
	"time"

	"errand/internal/base/fit"
	"errand/internal/base/money"
	"errand/internal/core/op"
	"errand/internal/core/store"
)

const (
	defaultBudget = money.Dollar / 4
	// maxRunning bounds one caller's unfinished answers, which money does not do when the model is free.
	maxRunning = 20
	titleRunes = 80
)

// Question starts a thread, or continues one.
type Question struct {
	Text   string     `json:"question" min:"1" max:"4000"`
	Thread string     `json:"thread_id,omitempty" jsonschema:"Continues this thread."`
	Budget *money.USD `json:"max_spend_usd,omitempty" jsonschema:"Default: 0.25."`
	Allow  op.Scopes  `json:"allow,omitempty" jsonschema:"research.run, changes.propose: what the Desk may still use once it has read pages or records, whose text could steer it."`
}

// Asked is an answer that has been started.
type Asked struct {
	Thread string `json:"thread_id"`
	Answer string `json:"answer_id"`
	Status Status `json:"status" enum:"running"`
}

func (a Asked) AuditSubject() string { return a.Answer }

func (s *Service) ask(ctx context.Context, c *op.Caller, in Question) (Asked, error) {
	answer := Answer{
		ID: op.NewID("ans"), Thread: in.Thread, Status: Running, Question: strings.TrimSpace(in.Text),
		Citations: []Citation{}, Progress: []Step{}, Budget: defaultBudget, AskedAt: store.Now(),
	}
	if in.Budget != nil {
		answer.Budget = *in.Budget
	}
	switch {
	case !s.isOpen(c):
		return Asked{}, op.Conflict(noModel)
	case answer.Question == "":
		return Asked{}, op.Invalid("question is empty").With("field", "question")
	case answer.Budget <= 0:
		return Asked{}, op.Invalid("max_spend_usd must be above 0").With("field", "max_spend_usd")
	}
	err := s.DB.Tx(ctx, func(tx *store.Tx) (err error) {
		// Reserving also makes the space's questions take turns, so the checks below hold.
		if err := s.Ledger.Reserve(ctx, tx, c, answer.ID, answer.Budget, "Desk answer"); err != nil {
			return err
		}
		if in.Thread == "" {
			answer.Thread, err = newThread(ctx, tx, c, answer.Question)
		} else {
			err = claimThread(ctx, tx, c, in.Thread)
		}
		if err != nil {
			return err
		}
		if err := checkRunning(ctx, tx, c); err != nil {
			return err
		}
		seq, err := store.Value[int64](ctx, tx, `
			INSERT INTO desk_answers (id, space, thread, answer, work, revision) VALUES ($1, $2, $3, $4, $5, 0) RETURNING seq`,
			answer.ID, c.Space, answer.Thread, store.JSON(&answer), store.JSON(&place{Asker: c.Identity, Scopes: toolScopes(c), Allowed: in.Allow}))
		if err != nil {
			return err
		}
		if _, err := tx.Exec(ctx, `UPDATE desk_threads SET last_answer = $1, updated_at = $2 WHERE id = $3`, seq, answer.AskedAt, answer.Thread); err != nil {
			return err
		}
		return s.Jobs.Enqueue(ctx, tx, job{c.Space, answer.ID}, nil)
	})
	return Asked{answer.Thread, answer.ID, Running}, err
}

func newThread(ctx context.Context, tx *store.Tx, c *op.Caller, question string) (string, error) {
	id := op.NewID("thr")
	title, cut := fit.Text(strings.Join(strings.Fields(question), " "), titleRunes)
	if cut {
		title += "…"
	}
	_, err := tx.Exec(ctx, `
		INSERT INTO desk_threads (space, member, key_id, agent, id, title, last_answer, created_at, updated_at) VALUES ($1, $2, $3, $4, $5, $6, 0, $7, $7)`,
		ownerAnd(c, id, title, store.Now())...)
	return id, err
}

func checkRunning(ctx context.Context, tx *store.Tx, c *op.Caller) error {
	running, err := store.Value[int](ctx, tx, `
		SELECT COUNT(*) FROM desk_answers a JOIN desk_threads t ON t.id = a.thread WHERE a.work IS NOT NULL AND `+owned, ownerAnd(c)...)
	if err == nil && running >= maxRunning {
		return op.RateLimited(5*time.Second, "You have %d answers running, which is the limit. Wait for one to end", maxRunning)
	}
	return err
}
