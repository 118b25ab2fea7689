package run

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"errand/internal/base/money"
	"errand/internal/core/model"
	"errand/internal/research/crawl"
	"errand/internal/research/english"
	"errand/internal/research/extract"
	"errand/internal/research/session"
)

// What the model may have of the budget. Before there are rows it gets half, so that pages can still be paid for.
const (
	allThatIsLeft    = 1
	halfOfWhatIsLeft = 2
)

// askModel lets a task's call spend one of so many parts of the budget on the model, whose client
// refuses a request whose worst case is more. The worst case is on record before a request is sent.
func (w *worker) askModel(ctx context.Context, purpose string, parts money.USD, call func(context.Context, money.USD) (money.USD, error)) {
	account := &w.run.Model
	var budget, cost money.USD
	if !w.Model.Free() {
		// One at a time, or the second would find the budget empty.
		w.askingModel.Lock()
		defer w.askingModel.Unlock()
		budget = w.budget.reserveShare(parts)
		ctx = model.WithNotice(ctx, func(worst money.USD) error {
			return w.postAndWait(ctx, func() { account.Pending = worst })
		})
	}
	defer func() { w.budget.settle(budget, cost) }()
	cost, err := call(ctx, budget)
	failed := err != nil && ctx.Err() == nil
	w.post(0, func(context.Context) error {
		account.Pending = 0
		account.Calls++
		w.charge(&account.Spent, fmt.Sprint("model ", account.Calls), cost, "Model, to "+purpose)
		switch {
		case errors.Is(err, model.ErrBudget):
			account.Status, account.Trouble = crawl.SkippedBudget, fmt.Sprintf("the model was not asked to %s: the ceiling of %s does not cover it", purpose, w.run.Ceiling)
		case failed:
			account.Status, account.Trouble = crawl.Failed, session.Storable(fmt.Sprintf("the model failed to %s: %v", purpose, err), 300)
		}
		return nil
	})
}

// readQuestions has the model read the questions that the rules found hard.
func (w *worker) readQuestions(ctx context.Context) error {
	hard := slices.DeleteFunc(slices.Clone(w.run.Aims), func(a *session.Aim) bool {
		return w.Model == nil || a.Question == nil || a.Refined || a.Found || len(a.Question.NotUnderstood) == 0
	})
	return w.runTasks(ctx, len(hard), parallelTasks, func(ctx context.Context, i int) error {
		a, parsed := hard[i], *hard[i].Question
		var err error
		w.askModel(ctx, "read the question", halfOfWhatIsLeft, func(ctx context.Context, budget money.USD) (cost money.USD, _ error) {
			parsed, cost, err = english.Restate(ctx, w.Model, parsed, time.Now(), budget)
			return cost, err
		})
		if err != nil && ctx.Err() != nil {
			return ctx.Err()
		}
		w.post(0, func(context.Context) error {
			a.Refined = true
			if err == nil && parsed.Abstain == "" {
				a.Question, a.Entity = &parsed, parsed.Entity
			}
			return nil
		})
		return nil
	})
}

// advisor pays for advice from a run's budget.
type advisor struct {
	worker *worker
	ctx    context.Context // of the step under way, since extraction knows of none
}

func (a *advisor) Advise(q extract.Question) (advice extract.Advice, err error) {
	a.worker.askModel(a.ctx, "pick a list", halfOfWhatIsLeft, func(ctx context.Context, budget money.USD) (cost money.USD, _ error) {
		advice, cost, err = crawl.Advise(ctx, a.worker.Model, q, budget)
		return cost, err
	})
	return advice, err
}
