package desk

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"slices"

	"github.com/riverqueue/river"

	"errand/internal/base/money"
	"errand/internal/core/model"
	"errand/internal/core/op"
	"errand/internal/core/store"
)

const (
	// maxTurns is how many times the model may choose tools before it must answer.
	maxTurns = 12
	// maxAttempts is how often a job may meet a fault of the server's before its answer fails and frees its reserve.
	maxAttempts = 5
	// remembered is how many of a thread's earlier answers the model is shown.
	remembered = 6
)

type job struct {
	Space  op.Space `json:"space"`
	Answer string   `json:"answer"`
}

func (job) Kind() string { return "desk_answer" }

// place is where an answer's job stands.
type place struct {
	Asker op.Identity `json:"asker"`
	// Scopes are those that the tools could use when the question was asked. They may shrink, but not grow.
	Scopes op.Scopes `json:"scopes"`
	// Allowed are those that the asker lets it keep whatever it reads.
	Allowed op.Scopes `json:"allowed"`
	// Started are the research runs that it has started.
	Started []string `json:"started"`
	// Messages are the model's turns and the tools' results so far.
	Messages []model.Message `json:"messages"`
	// Calls counts the requests sent to the model, and so names each one's charge.
	Calls int `json:"calls"`
	// Pending is the worst case of a request that has been sent and not answered.
	Pending money.USD `json:"pending"`
}

// run is one attempt at an answer.
type run struct {
	*Service
	place
	answer   Answer
	earlier  []Answer // oldest first
	revision int64
	// promptTokens is how much the model read of the last request.
	promptTokens int
}

func (r *run) columns() []any { return append(r.answer.columns(), store.JSON(&r.place), &r.revision) }

const (
	fromUnfinished   = ` FROM desk_answers WHERE id = $1 AND work IS NOT NULL`
	selectUnfinished = `SELECT answer, seq, work, revision` + fromUnfinished
)

// errOvertaken means that the answer was cancelled, or that another attempt at the same job carries on in this one's stead.
var errOvertaken = errors.New("another attempt has taken over")

func (s *Service) work(ctx context.Context, j *river.Job[job]) error {
	r, err := store.One(ctx, s.DB, (*run).columns, selectUnfinished, j.Args.Answer)
	if errors.Is(err, store.ErrNoRows) {
		return nil
	}
	if err != nil {
		return err
	}
	r.Service = s
	if err = r.resume(ctx, j.Attempt); errors.Is(err, errOvertaken) {
		return nil
	}
	return err
}

func (r *run) resume(ctx context.Context, attempt int) (err error) {
	if r.Pending > 0 { // The provider may well have billed it.
		r.note("The server restarted during a call to the model, which was charged at its worst case.")
		if err := r.charge(ctx, r.Pending); err != nil {
			return err
		}
	}
	if attempt > maxAttempts {
		return r.fail(ctx, "The server could not finish this answer; its log has the cause")
	}
	if r.earlier, err = answersBefore(ctx, r.DB, r.answer.Thread, r.answer.seq, remembered); err != nil {
		return err
	}
	slices.Reverse(r.earlier)
	for _, earlier := range r.earlier { // What the model wrote then may repeat what it had read.
		r.answer.learn(earlier.Read...)
	}
	for err == nil && r.answer.Status == Running {
		err = r.step(ctx)
	}
	return err
}

// step makes one call, to a tool or to the model, as whatever the asker has become since the last.
func (r *run) step(ctx context.Context) error {
	asker, err := r.Resolve(ctx, r.Asker)
	switch {
	case op.CodeOf(err) == op.CodeUnauthorized || err == nil && !asker.Scopes.Has(op.DeskChat):
		return r.fail(ctx, "The asker may no longer use the Desk")
	case err != nil:
		return err
	case !r.isOpen(asker):
		return r.fail(ctx, noModel)
	}
	tools, err := r.toolboxOf(ctx, asker)
	if op.CodeOf(err) == op.CodeNotFound {
		return r.fail(ctx, "The asker's agent has been deleted")
	}
	if err != nil {
		return err
	}
	if call, ok := r.unanswered(); ok {
		return r.callTool(ctx, tools, call)
	}
	return r.callModel(ctx, r.modelFor(asker.Space), tools)
}

func (r *run) callModel(ctx context.Context, chat chatter, tools toolbox) error {
	request := model.Request{Messages: slices.Concat(r.opening(), r.Messages), EarlierTokens: r.promptTokens}
	request.Tools = tools.definitions(chat.Name(), request.Messages)
	limit := "The budget ran out"
	if r.turns() >= maxTurns || len(r.answer.Progress) >= maxSteps {
		limit = "The Desk reached its limit of steps"
	} else if chat.MinBudget(request) <= r.answer.left() {
		limit = ""
	}
	if limit != "" && r.Messages != nil {
		request = r.lastRequest(chat)
	}
	worst := chat.WorstCase(request, r.answer.left())
	if worst > r.answer.left() {
		return r.fail(ctx, fmt.Sprintf("The budget does not cover the next call to the model: it could cost %s, and %s is left. Ask again with a higher max_spend_usd",
			worst, r.answer.left()))
	}

	r.Calls, r.Pending = r.Calls+1, worst
	r.noteReading()
	if err := r.save(ctx, 0); err != nil {
		return err
	}
	wanted, stop := r.whileRunning(ctx)
	reply, err := chat.Chat(wanted, request, r.answer.left())
	stop()
	r.promptTokens = reply.PromptTokens
	switch calls := reply.Message.ToolCalls; {
	case ctx.Err() != nil:
		return ctx.Err()
	case err != nil:
		r.end(Failed, "The Desk stopped because "+err.Error())
	case len(calls) > 0 && limit == "":
		reply.Message.ToolCalls = calls[:min(len(calls), maxSteps-len(r.answer.Progress))]
		r.Messages = append(r.Messages, reply.Message)
	default:
		r.conclude(reply, limit)
	}
	return r.charge(ctx, reply.Cost)
}

func (r *run) turns() (n int) {
	for _, m := range r.Messages {
		if len(m.ToolCalls) > 0 {
			n++
		}
	}
	return n
}

func (r *run) note(text string) {
	if !slices.Contains(r.answer.Notes, text) {
		r.answer.Notes = append(r.answer.Notes, text)
	}
}

func (r *run) end(status Status, reason string) {
	r.answer.Status, r.answer.Reason, r.answer.EndedAt = status, reason, store.Now()
}

func (r *run) fail(ctx context.Context, reason string) error {
	r.end(Failed, reason)
	return r.save(ctx, 0)
}

// charge pays for the pending request, in the transaction that stores what came of it.
func (r *run) charge(ctx context.Context, cost money.USD) error {
	r.Pending, r.answer.Spend = 0, r.answer.Spend+cost
	return r.save(ctx, cost)
}

func (r *run) save(ctx context.Context, cost money.USD) error {
	err := r.DB.Tx(ctx, func(tx *store.Tx) error { return r.write(ctx, tx, cost) })
	r.revision++
	return err
}

// write stores the answer and its place, pays what its last request cost, and releases the reserve with the last status.
func (r *run) write(ctx context.Context, tx *store.Tx, cost money.USD) error {
	var work driver.Valuer = store.JSON(&r.place)
	if r.answer.Status != Running {
		work = nil
	}
	saved, err := tx.Exec(ctx, `UPDATE desk_answers SET answer = $1, work = $2, revision = revision + 1 WHERE id = $3 AND revision = $4`,
		store.JSON(&r.answer), work, r.answer.ID, r.revision)
	if err == nil && saved == 0 {
		err = errOvertaken
	}
	if err == nil && cost > 0 {
		_, err = r.Ledger.Charge(ctx, tx, r.Asker.Space, r.answer.ID, fmt.Sprint("model ", r.Calls), cost, "Desk: a call to the model")
	}
	if err == nil && work == nil {
		err = r.Ledger.Release(ctx, tx, r.Asker.Space, r.answer.ID)
	}
	return err
}
