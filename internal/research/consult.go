package research

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"errand/internal/base/money"
	"errand/internal/core/model"
	"errand/internal/research/crawl"
	"errand/internal/research/extract"
	"errand/internal/research/question"
)

// What the model may have of the purse. Before there are rows it gets half, so that pages can still be paid for.
const (
	allThatIsLeft    = 1
	halfOfWhatIsLeft = 2
)

// consult lets a task's call spend one of so many parts of the purse on the model, whose client
// refuses a request whose worst case is more. The worst case is on record before a request is sent.
func (w *worker) consult(ctx context.Context, purpose string, parts money.USD, call func(context.Context, money.USD) (money.USD, error)) {
	account := &w.run.Model
	var budget, cost money.USD
	if !w.model.Free() {
		// One at a time, or the second would find the purse empty.
		w.consulting.Lock()
		defer w.consulting.Unlock()
		budget = w.purse.takeShare(parts)
		ctx = model.WithNotice(ctx, func(worst money.USD) error {
			return w.postAndWait(ctx, func() { account.Pending = worst })
		})
	}
	defer func() { w.purse.settle(budget, cost) }()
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
			account.Status, account.Trouble = crawl.Failed, storable(fmt.Sprintf("the model failed to %s: %v", purpose, err), 300)
		}
		return nil
	})
}

// understand has the model read the questions that the rules found hard.
func (w *worker) understand(ctx context.Context) error {
	hard := slices.DeleteFunc(slices.Clone(w.run.Aims), func(a *aim) bool {
		return w.model == nil || a.Question == nil || a.Refined || a.Found || !a.Question.Hard()
	})
	return w.together(ctx, len(hard), parallelTasks, func(ctx context.Context, i int) error {
		a, parsed := hard[i], *hard[i].Question
		var err error
		w.consult(ctx, "read the question", halfOfWhatIsLeft, func(ctx context.Context, budget money.USD) (cost money.USD, _ error) {
			parsed, cost, err = question.Refine(ctx, w.model, parsed, time.Now(), budget)
			return cost, err
		})
		if err != nil && ctx.Err() != nil {
			return ctx.Err()
		}
		w.post(0, func(context.Context) error {
			if a.Refined = true; err == nil && parsed.Abstain == "" {
				a.Question, a.Entity, a.Asked = &parsed, parsed.Entity, nil
			}
			return nil
		})
		return nil
	})
}

const adviceInstructions = `You see samples of the lists on one web page. Pick the candidate whose records are the entity,
heeding any guidance: give its index from 0, or -1 if none is. Then give a better snake_case name to each of that candidate's
fields whose name does not say what it holds. Leave the others out.`

// Advise has the model pick among a page's lists and name their fields. The cost is owed even on error.
func Advise(ctx context.Context, client *model.Client, q extract.Question, budget money.USD) (extract.Advice, money.USD, error) {
	type reply struct {
		Candidate int `json:"candidate"`
		Names     []struct {
			Field  string `json:"field"`
			Better string `json:"better"`
		} `json:"names"`
	}
	said, cost, err := model.JSON[reply](ctx, client, adviceInstructions, q, budget)
	advice := extract.Advice{Candidate: said.Candidate, Names: map[string]string{}}
	for _, name := range said.Names {
		advice.Names[name.Field] = name.Better
	}
	return advice, cost, err
}

// advisor pays for advice from a run's purse.
type advisor struct {
	worker *worker
	ctx    context.Context // of the step under way, since extraction knows of none
}

func (a *advisor) Advise(q extract.Question) (advice extract.Advice, err error) {
	a.worker.consult(a.ctx, "pick a list", halfOfWhatIsLeft, func(ctx context.Context, budget money.USD) (cost money.USD, _ error) {
		advice, cost, err = Advise(ctx, a.worker.model, q, budget)
		return cost, err
	})
	return advice, err
}
