package research

import (
	"context"
	"errors"
	"fmt"
	"time"

	"errand/internal/crawl"
	"errand/internal/extract"
	"errand/internal/model"
	"errand/internal/money"
	"errand/internal/question"
)

// What the model may have of the purse. Before there are rows it gets half, so that pages can still be paid for.
const (
	allThatIsLeft    = 1
	halfOfWhatIsLeft = 2
)

// consult lets call spend one of so many parts of the purse on the model, whose client refuses
// a request whose worst case is more. It returns what to book, from an entry or between tasks.
func (w *worker) consult(purpose string, parts money.USD, call func(budget money.USD) (money.USD, error)) (book func()) {
	var budget money.USD
	if !w.model.Free() {
		// One at a time, or the second would find the purse empty.
		w.consulting.Lock()
		defer w.consulting.Unlock()
		budget = w.purse.takeShare(parts)
	}
	var cost money.USD
	defer func() { w.purse.settle(budget, cost) }()
	cost, err := call(budget)
	return func() {
		account := &w.run.Model
		account.Calls++
		w.charge(&account.Spent, fmt.Sprint("model ", account.Calls), cost, "Model, to "+purpose)
		switch {
		case errors.Is(err, model.ErrBudget):
			account.Status, account.Trouble = crawl.SkippedBudget, fmt.Sprintf("the model was not asked to %s: the ceiling of %s does not cover it", purpose, w.run.Ceiling)
		case err != nil && !errors.Is(err, context.Canceled):
			account.Status, account.Trouble = crawl.Failed, storable(fmt.Sprintf("the model failed to %s: %v", purpose, err), 300)
		}
	}
}

// understand has the model read the questions that the rules found hard.
func (w *worker) understand(ctx context.Context) error {
	for _, a := range w.run.Aims {
		if w.model == nil || a.Question == nil || a.Refined || a.Found || !a.Question.Hard() {
			continue
		}
		w.consult("read the question", halfOfWhatIsLeft, func(budget money.USD) (money.USD, error) {
			parsed, cost, err := question.Refine(ctx, w.model, *a.Question, time.Now(), budget)
			if err == nil && parsed.Abstain == "" {
				a.Question, a.Entity, a.Asked = &parsed, parsed.Entity, nil
			}
			return cost, err
		})()
		a.Refined = ctx.Err() == nil
		if err := w.commit(context.WithoutCancel(ctx)); err != nil {
			return err
		}
	}
	return nil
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
	book := a.worker.consult("pick a list", halfOfWhatIsLeft, func(budget money.USD) (cost money.USD, _ error) {
		advice, cost, err = Advise(a.ctx, a.worker.model, q, budget)
		return cost, err
	})
	a.worker.post(0, func(context.Context) error { book(); return nil })
	return advice, err
}
