package research

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"sync/atomic"

	"errand/internal/base/money"
	"errand/internal/core/store"
	"errand/internal/research/crawl"
	"errand/internal/research/extract"
	"errand/internal/research/question"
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
	judged  func() (judgedPage, error) // waits for its last page
}

// reading is what the readers of a run share.
type reading struct {
	*rota
	busy chan struct{} // bounds the pages that are being read
	rows atomic.Int64
}

func (w *worker) readSources(ctx context.Context) error {
	if err := w.appointJudges(ctx); err != nil {
		return err
	}
	readers, err := w.openReaders(ctx)
	if err != nil {
		return err
	}
	if err := w.recall(ctx, readers); err != nil {
		return err
	}

	var sites [][]*reader
	for _, r := range readers {
		if i := slices.IndexFunc(sites, func(site []*reader) bool { return site[0].source.site() == r.source.site() }); i >= 0 {
			sites[i] = append(sites[i], r)
		} else {
			sites = append(sites, []*reader{r})
		}
	}
	shared := &reading{rota: newRota(w.purse, w.FetchPrice, sites), busy: make(chan struct{}, parallelTasks)}
	shared.rows.Store(int64(w.run.sightings()))
	return w.together(ctx, len(sites), len(sites), func(ctx context.Context, site int) error {
		defer shared.leave(site)
		for _, r := range sites[site] {
			for !r.walk.Done() {
				if err := w.readPage(ctx, shared, site, r); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

// appointJudges makes each question's judge. One that ranks takes its currency from the first row that it sees, so it
// is shown the best row so far, of this run or the one that it refreshes.
func (w *worker) appointJudges(ctx context.Context) error {
	w.judges = make([]*question.Judge, len(w.run.Aims))
	unprimed := map[int]bool{}
	for i, a := range w.run.Aims {
		if a.Question != nil {
			if w.judges[i] = question.NewJudge(*a.Question); a.Question.Order != nil {
				unprimed[i] = true
			}
		}
	}
	for _, run := range []int64{w.run.number, w.run.parent} {
		if len(unprimed) == 0 {
			break
		}
		for s, err := range ranked(ctx, w.DB, run, qualifiedRows) {
			if err != nil || len(unprimed) == 0 {
				return err
			}
			if aim := w.run.Sources[s.source].Aim; unprimed[aim] {
				w.judges[aim].Page(extract.Page{}, []extract.Row{s.listing()})
				delete(unprimed, aim)
			}
		}
	}
	return nil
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
		if cursor.Pages > 0 { // a page that stopped the reading is worth another try
			delete(visited[src.site()], cursor.URL)
		}
		options := crawl.Options{
			Entity: r.aim.Entity, Guidance: r.aim.Guidance, MaxPages: src.MaxPages, KnownPages: src.KnownPages, KnownList: src.KnownList,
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

// visited gives the pages whose rows the run has for an aim: those that earlier workers loaded, or the runs that it re-aims.
func (w *worker) visited(ctx context.Context, aim int) (map[string]bool, error) {
	runs, _, err := w.lineage(ctx, w.run)
	if err != nil {
		return nil, err
	}
	visited := map[string]bool{}
	for _, r := range runs {
		for p, err := range store.Each(ctx, w.DB, func(p *page) []any { return []any{&p.requested, store.JSON(&p.reply)} },
			`SELECT url, reply FROM pages WHERE run = $1 AND aim = $2`, r.number, aim) {
			if err != nil {
				return nil, err
			}
			if p.reply.Status < http.StatusMultipleChoices {
				visited[p.requested], visited[p.reply.URL] = true, true
			}
		}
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
		if known[s.cluster] == nil {
			known[s.cluster] = &cluster{id: s.cluster}
		}
		s.keys = keysOf(s.listing())
		w.clusters.join(known[s.cluster], s)
	}
	return nil
}

// readPage takes one step of a walk, if the purse allows, and posts what came of it.
func (w *worker) readPage(ctx context.Context, shared *reading, site int, r *reader) error {
	price, what := w.FetchPrice, "Page"
	if r.walk.Render {
		price, what = w.RenderPrice, "Rendered page"
	}
	full := shared.rows.Load() >= maxRows
	paid := !full && shared.takeTurn(site, price)
	shared.busy <- struct{}{}
	defer func() { <-shared.busy }()
	var step crawl.Step
	var cost money.USD
	switch {
	case full:
		r.walk.Stop(crawl.Partial, fmt.Sprintf("a run holds at most %d rows", maxRows))
	case !paid:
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
		shared.rows.Add(int64(len(step.Rows)))
	}

	judged := w.judgeAhead(r, step)
	cursor, learnt, pages := r.walk.Cursor, step.Learnt, keep(r.source.Aim, step.Document)
	cursor.Reason, cursor.Omitted = storable(cursor.Reason, 300), storable(cursor.Omitted, 300)
	w.post(len(step.Rows), func(ctx context.Context) error {
		rows, err := judged()
		if err != nil {
			return err
		}
		src := w.run.Sources[r.number]
		if len(rows.sightings) > 0 && (learnt || src.Cursor.Records == 0) && cursor.Recipe != nil && !cursor.Recipe.Pinned {
			w.batch.recipes = append(w.batch.recipes, StoredRecipe{URL: src.URL, Entity: r.aim.Entity, Guidance: r.aim.Guidance, Recipe: cursor.Recipe, UpdatedAt: store.Now()})
		}
		src.Cursor = cursor
		src.Loads++
		if cursor.Pages <= src.KnownPages {
			src.Familiar = cursor.Records
		}
		w.charge(&src.Spent, fmt.Sprintf("source %d page %d", r.number+1, src.Loads), cost, what+" from "+storable(src.site().host, 200))
		w.batch.pages = append(w.batch.pages, pages...)
		w.run.Census.merge(rows.fields)
		for _, s := range rows.sightings {
			if err := w.add(ctx, s); err != nil {
				return err
			}
		}
		return nil
	})
	return nil
}
