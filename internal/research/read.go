package research

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"sync/atomic"

	"errand/internal/crawl"
	"errand/internal/extract"
	"errand/internal/filter"
	"errand/internal/money"
	"errand/internal/question"
	"errand/internal/store"
)

// maxRows is where a run stops reading.
const maxRows = 1_000_000

// A site is one host as one aim reads it. Its sources take turns, so that two which lead to the
// same list pay for it once, and always the same one gets it.
type site struct {
	aim  int
	host string
}

func (src *source) site() site { return site{src.Aim, hostOf(src.URL)} }

// A reader walks one source. It belongs to a task, and holds copies of what it needs of the run.
type reader struct {
	number  int
	source  source
	aim     aim
	walk    *crawl.Walk
	advisor *advisor
}

func (w *worker) readSources(ctx context.Context) error {
	for _, a := range w.run.Aims {
		var judge *question.Judge
		if a.Question != nil {
			judge = question.NewJudge(*a.Question)
		}
		w.judges = append(w.judges, judge)
	}
	readers, err := w.openReaders(ctx)
	if err != nil {
		return err
	}
	if err := w.recall(ctx, readers); err != nil {
		return err
	}

	var turns [][]*reader
	for _, r := range readers {
		if i := slices.IndexFunc(turns, func(turn []*reader) bool { return turn[0].source.site() == r.source.site() }); i >= 0 {
			turns[i] = append(turns[i], r)
		} else {
			turns = append(turns, []*reader{r})
		}
	}
	var rows atomic.Int64
	rows.Store(int64(w.run.sightings()))
	return w.together(ctx, len(turns), func(ctx context.Context, i int) error {
		for _, r := range turns[i] {
			for !r.walk.Done() {
				if err := w.readPage(ctx, r, &rows); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

// openReaders makes a reader for each source that is not done.
func (w *worker) openReaders(ctx context.Context) ([]*reader, error) {
	visited := map[site]map[string]bool{}
	var readers []*reader
	for number, src := range w.run.Sources {
		if src.Cursor.Done() {
			continue
		}
		r := &reader{number: number, source: *src, aim: *w.run.Aims[src.Aim], advisor: &advisor{worker: w}}
		cursor := src.Cursor
		var err error
		if src.Loads == 0 {
			if cursor.Recipe, err = w.recipeFor(ctx, w.run.Space, *src, r.aim); err != nil {
				return nil, err
			}
		}
		if visited[src.site()] == nil {
			if visited[src.site()], err = w.visited(ctx, src.Aim); err != nil {
				return nil, err
			}
		}
		options := crawl.Options{
			Entity: r.aim.Entity, Guidance: r.aim.Guidance, MaxPages: src.MaxPages, KnownPages: src.KnownPages,
			FindList: r.aim.Question != nil, Named: len(r.aim.URLs) > 0, Visited: visited[src.site()],
			Prior: func(address string) *crawl.Document { return w.priorPage(ctx, address) },
		}
		if w.model != nil {
			options.Advisor = r.advisor
		}
		r.walk = w.crawler.Walk(cursor, options)
		readers = append(readers, r)
	}
	return readers, nil
}

// visited gives the pages that earlier workers loaded for an aim.
func (w *worker) visited(ctx context.Context, aim int) (map[string]bool, error) {
	visited := map[string]bool{}
	for address, err := range store.Each(ctx, w.DB, store.Itself[string], `SELECT url FROM pages WHERE run = $1 AND aim = $2`, w.run.number, aim) {
		if err != nil {
			return nil, err
		}
		visited[address] = true
	}
	return visited, nil
}

// recall rebuilds what is known of the rows that the run already has.
func (w *worker) recall(ctx context.Context, readers []*reader) error {
	if len(w.run.Sources) > 1 {
		w.clusters = newClusters()
	}
	known := map[int64]*cluster{}
	for s, err := range arrivals(ctx, w.DB, w.run.number, 0) {
		if err != nil {
			return err
		}
		if i := slices.IndexFunc(readers, func(r *reader) bool { return r.number == s.source }); i >= 0 {
			readers[i].walk.Remember(s.identity, s.fingerprint)
		}
		if w.clusters == nil {
			continue
		}
		row, err := s.row()
		if err != nil {
			return err
		}
		if known[s.cluster] == nil {
			known[s.cluster] = &cluster{id: s.cluster}
		}
		s.keys = keysOf(row)
		w.clusters.join(known[s.cluster], s)
	}
	return nil
}

// readPage takes one step of a walk, if the purse allows, and posts what came of it.
func (w *worker) readPage(ctx context.Context, r *reader, rows *atomic.Int64) error {
	price, what := w.FetchPrice, "Page"
	if r.walk.Render {
		price, what = w.RenderPrice, "Rendered page"
	}
	var step crawl.Step
	var cost money.USD
	switch {
	case rows.Load() >= maxRows:
		r.walk.Stop(crawl.Partial, fmt.Sprintf("a run holds at most %d rows", maxRows))
	case !w.purse.take(price):
		step = r.walk.Abandon(crawl.SkippedBudget, w.ceilingReached())
	default:
		r.advisor.ctx = ctx
		if err := guarded(func() error { step = r.walk.Next(ctx); return nil }); err != nil {
			slog.ErrorContext(ctx, "page could not be read", "run", w.run.ID, "error", err)
			r.walk.Stop(crawl.Failed, "the server could not read the page; its log has the cause")
		}
		if step.Loaded {
			cost = price
		}
		w.purse.settle(price, cost)
		if !step.Loaded && ctx.Err() != nil {
			return ctx.Err() // no fault of the site's: the next worker asks again
		}
		rows.Add(int64(len(step.Rows)))
	}

	sightings, fields, err := w.judgeRows(r, step)
	if err != nil {
		return err
	}
	cursor, learnt, pages := r.walk.Cursor, step.Learnt, keep(r.source.Aim, step.Document)
	cursor.Reason = storable(cursor.Reason, 300)
	w.post(len(sightings), func(ctx context.Context) error {
		src := w.run.Sources[r.number]
		if len(sightings) > 0 && (learnt || src.Cursor.Records == 0) && cursor.Recipe != nil && !cursor.Recipe.Pinned {
			w.batch.recipes = append(w.batch.recipes, StoredRecipe{URL: src.URL, Entity: r.aim.Entity, Guidance: r.aim.Guidance, Recipe: cursor.Recipe, UpdatedAt: store.Now()})
		}
		src.Cursor = cursor
		src.Loads++
		if cursor.Pages <= src.KnownPages {
			src.Familiar = cursor.Records
		}
		w.charge(&src.Spent, fmt.Sprintf("source %d page %d", r.number+1, src.Loads), cost, what+" from "+storable(src.site().host, 200))
		w.batch.pages = append(w.batch.pages, pages...)
		w.run.Census.merge(fields)
		for _, s := range sightings {
			if err := w.add(ctx, s); err != nil {
				return err
			}
		}
		return nil
	})
	return nil
}

// judgeRows makes a page's rows ready to store, so that the bookkeeper has little left to do.
func (w *worker) judgeRows(r *reader, step crawl.Step) (sightings []*sighting, fields census, err error) {
	var verdicts []question.Verdict
	if judge := w.judges[r.source.Aim]; judge != nil && len(step.Rows) > 0 {
		verdicts = judge.Page(step.Page, step.Rows)
	}
	for i := range step.Rows {
		verdict := question.Verdict{Truth: filter.Yes}
		if verdicts != nil {
			verdict = verdicts[i]
		}
		if r.aim.Question == nil || r.aim.Question.Order == nil {
			// With no order asked for, the sources take turns with their first rows, whichever answered first.
			verdict.Rank = float64((r.walk.Records-len(step.Rows)+i)*maxSources + r.number)
		}
		row := &Row{Row: step.Rows[i]}
		step.Rows[i] = extract.Row{} // a queued page holds its rows once, as text
		row.setVerdict(verdict)
		fields.observe(row)
		s, err := newSighting(r.number, row, verdict.Rank)
		if err != nil {
			return nil, nil, err
		}
		if w.clusters != nil {
			s.keys = keysOf(row)
		}
		sightings = append(sightings, s)
	}
	return sightings, fields, nil
}
