package run

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"errand/internal/core/egress"
	"errand/internal/research/crawl"
	"errand/internal/research/query"
	"errand/internal/research/session"
	"errand/internal/research/websearch"
)

// maxFoundPages is how far a list is followed when nobody named it.
const maxFoundPages = 200

// findSources gives each aim its sources: those that it names, or else the space's earlier ones and the provider's.
func (w *worker) findSources(ctx context.Context) error {
	for i, a := range w.run.Aims {
		if a.Found {
			continue
		}
		if len(a.URLs) > 0 {
			for _, address := range a.URLs {
				w.run.AddSource(i, address, 0)
			}
			a.Found = true
			continue
		}
		earlier, err := session.EarlierSources(ctx, w.DB, w.run.Space, a.Entity)
		if err != nil {
			return err
		}
		hits, err := w.askProvider(ctx, a.Question)
		if err != nil {
			return err
		}
		if w.run.Space.Test() && len(hits) > 0 {
			earlier = nil // a replay must not depend on the tests that ran before it
		}
		for _, address := range slices.Concat(hits, earlier) {
			w.run.AddSource(i, address, maxFoundPages)
		}
		if len(hits)+len(earlier) == 0 && w.run.Search.Trouble == "" {
			w.run.AddNote(fmt.Sprintf("no source was found for %q", a.Question.Search))
		}
		a.Found, w.run.Stage = true, stageReading
		if err := w.commit(context.WithoutCancel(ctx)); err != nil {
			return err
		}
	}
	return nil
}

// askProvider returns the addresses that the provider suggests, and puts its price or its failure on the run.
func (w *worker) askProvider(ctx context.Context, q *query.Parsed) ([]string, error) {
	account, price := &w.run.Search, w.Provider.Price()
	if !w.budget.reserve(price) {
		account.Status, account.Trouble = crawl.SkippedBudget, "no search was made: "+w.ceilingReached()
		return nil, nil
	}
	account.Pending = price
	if price > 0 {
		if err := w.commit(ctx); err != nil {
			return nil, err
		}
	}
	result, err := w.Provider.Search(ctx, q.Search)
	if err != nil && ctx.Err() != nil {
		return nil, ctx.Err()
	}
	account.Pending = 0
	cost := min(result.Cost, price)
	w.budget.settle(price, cost)
	account.Calls++
	w.charge(&account.Spent, fmt.Sprint("search ", account.Calls), cost, "Search through "+w.Provider.Name())
	switch {
	case errors.Is(err, egress.ErrNoRecording):
		return w.recordedSources(q), nil
	case err != nil:
		account.Status, account.Trouble = crawl.Failed, err.Error()
	}
	return result.URLs, nil
}

// recordedSources stands in for the provider in test mode. It gives the lists that were recorded
// for this very query, or failing those, the ones whose titles name its entity.
func (w *worker) recordedSources(q *query.Parsed) []string {
	query, entity := crawl.Keywords(q.Search), crawl.Keywords(q.Entity)
	var exact, similar []string
	for _, listing := range w.Recordings.Listings() {
		title := crawl.Keywords(listing.Title)
		if slices.Equal(title, query) {
			exact = append(exact, listing.URL)
		} else if len(entity) > 0 && slices.Contains(title, entity[len(entity)-1]) {
			similar = append(similar, listing.URL)
		}
	}
	if len(exact) > 0 {
		return exact
	}
	if len(similar) == 0 {
		w.run.Search.Status, w.run.Search.Trouble = crawl.Failed, egress.ErrNoRecording.Error()
		w.run.AddNote(fmt.Sprintf("no recording answers the query %q", q.Search))
	}
	return similar[:min(len(similar), websearch.MaxHits)]
}

func (w *worker) ceilingReached() string {
	return fmt.Sprintf("the ceiling of %s is reached", w.run.Ceiling)
}
