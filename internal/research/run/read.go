package run

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"errand/internal/base/money"
	"errand/internal/core/store"
	"errand/internal/research/crawl"
	"errand/internal/research/extract"
	"errand/internal/research/judge"
	"errand/internal/research/session"
)

// maxRows is where a run stops reading.
const maxRows = 1_000_000

// A reader walks one source. It belongs to a task, and holds copies of what it needs of the run.
type reader struct {
	number  int
	source  session.Source
	aim     session.Aim
	walk    *crawl.Walk
	advisor *advisor
	list    *judge.List                // from its first page with rows
	judged  func() (judgedPage, error) // waits for its last page
}

// reading is what the readers of a run share.
type reading struct {
	*scheduler
	busy chan struct{} // bounds the pages that are being read
	rows atomic.Int64
}

func (w *worker) readSources(ctx context.Context) error {
	if err := w.makeJudges(ctx); err != nil {
		return err
	}
	readers, err := w.openReaders(ctx)
	if err != nil {
		return err
	}
	if err := w.restoreRows(ctx, readers); err != nil {
		return err
	}

	var sites [][]*reader
	for _, r := range readers {
		if i := slices.IndexFunc(sites, func(site []*reader) bool { return site[0].source.Site() == r.source.Site() }); i >= 0 {
			sites[i] = append(sites[i], r)
		} else {
			sites = append(sites, []*reader{r})
		}
	}
	shared := &reading{scheduler: newScheduler(w.budget, w.FetchPrice, sites), busy: make(chan struct{}, parallelTasks)}
	shared.rows.Store(int64(w.run.StoredRows()))
	return w.runTasks(ctx, len(sites), len(sites), func(ctx context.Context, site int) error {
		defer shared.leave(site)
		for _, r := range sites[site] {
			for !r.walk.Done() {
				if err := w.readNextPage(ctx, shared, site, r); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

// makeJudges makes each question's judge. One that ranks takes its currency from the first row that it sees, so it
// is shown the best row so far, of this run or the one that it refreshes.
func (w *worker) makeJudges(ctx context.Context) error {
	w.judges = make([]*judge.Judge, len(w.run.Aims))
	unprimed := map[int]bool{}
	for i, a := range w.run.Aims {
		if a.Question != nil {
			w.judges[i] = judge.New(a.Question.Query, time.Now())
			if a.Question.Sort != "" {
				unprimed[i] = true
			}
		}
	}
	for _, run := range []int64{w.run.Number, w.run.ParentNumber} {
		if len(unprimed) == 0 {
			break
		}
		for s, err := range session.Ranked(ctx, w.DB, run, session.QualifiedRows) {
			if err != nil || len(unprimed) == 0 {
				return err
			}
			if aim := w.run.Sources[s.Source].Aim; unprimed[aim] {
				w.judges[aim].List(judge.Source{}).Judge([]extract.Row{s.Extracted()})
				delete(unprimed, aim)
			}
		}
	}
	return nil
}

// openReaders makes a reader for each source that is not done.
func (w *worker) openReaders(ctx context.Context) ([]*reader, error) {
	visited := map[session.Site]map[string]bool{}
	var readers []*reader
	for number, src := range w.run.Sources {
		if src.Cursor.Done() {
			continue
		}
		r := &reader{number: number, source: *src, aim: *w.run.Aims[src.Aim], advisor: &advisor{worker: w}}
		cursor := src.Cursor
		var err error
		if src.Loads == 0 {
			if cursor.Recipe, err = session.RecipeFor(ctx, w.DB, w.run.Space, *src, r.aim); err != nil {
				return nil, err
			}
		}
		if visited[src.Site()] == nil {
			if visited[src.Site()], err = w.visited(ctx, src.Aim); err != nil {
				return nil, err
			}
		}
		if cursor.Pages > 0 { // a page that stopped the reading is worth another try
			delete(visited[src.Site()], cursor.URL)
		}
		options := crawl.Options{
			Entity: r.aim.Entity, Guidance: r.aim.Guidance, MaxPages: src.MaxPages, KnownPages: src.KnownPages, KnownList: src.KnownList,
			FindList: r.aim.Question != nil && w.run.Prefix() == session.SessionPrefix, Named: len(r.aim.URLs) > 0, Visited: visited[src.Site()],
			Prior: func(address string) *crawl.Document { return w.priorPage(ctx, address) },
		}
		if w.Model != nil {
			options.Advisor = r.advisor
		}
		r.walk = w.Crawler.Walk(cursor, options)
		readers = append(readers, r)
	}
	return readers, nil
}

// visited gives the pages whose rows the run has for an aim: those that earlier workers loaded, or the runs that it re-aims.
func (w *worker) visited(ctx context.Context, aim int) (map[string]bool, error) {
	runs, _, err := session.Lineage(ctx, w.DB, w.run)
	if err != nil {
		return nil, err
	}
	visited := map[string]bool{}
	for _, r := range runs {
		for p, err := range store.Each(ctx, w.DB, func(p *session.Page) []any { return []any{&p.Requested, store.JSON(&p.Reply)} },
			`SELECT url, reply FROM pages WHERE run = $1 AND aim = $2`, r.Number, aim) {
			if err != nil {
				return nil, err
			}
			if p.Reply.Status < http.StatusMultipleChoices {
				visited[p.Requested], visited[p.Reply.URL] = true, true
			}
		}
	}
	return visited, nil
}

// restoreRows rebuilds what is known of the rows that the run already has.
func (w *worker) restoreRows(ctx context.Context, readers []*reader) error {
	if len(w.run.Sources) > 1 {
		w.clusters = newClusters()
	}
	known := map[int64]*cluster{}
	for s, err := range session.InArrivalOrder(ctx, w.DB, w.run.Number, 0) {
		if err != nil {
			return err
		}
		if i := slices.IndexFunc(readers, func(r *reader) bool { return r.number == s.Source }); i >= 0 {
			readers[i].walk.Remember(s.Identity, s.Fingerprint)
		}
		if w.clusters == nil {
			continue
		}
		if known[s.Cluster] == nil {
			known[s.Cluster] = &cluster{id: s.Cluster}
		}
		s.Keys = keysOf(s.Extracted())
		w.clusters.join(known[s.Cluster], s)
	}
	return nil
}

// A readPage is what one step of a walk leaves for the committer.
type readPage struct {
	cursor crawl.Cursor
	learnt bool
	pages  []session.Page
	judged func() (judgedPage, error)
	cost   money.USD
	what   string // for the ledger
}

// readNextPage takes one step of a walk, if the budget allows, and posts what came of it.
func (w *worker) readNextPage(ctx context.Context, shared *reading, site int, r *reader) error {
	const maxReasonBytes = 300
	price, page := w.FetchPrice, readPage{what: "Page"}
	if r.walk.Render {
		price, page.what = w.RenderPrice, "Rendered page"
	}
	full := shared.rows.Load() >= maxRows
	paid := !full && shared.reservePage(site, price)
	shared.busy <- struct{}{}
	defer func() { <-shared.busy }()
	ctx, releaseMemory := context.WithCancel(ctx)
	var step crawl.Step
	switch {
	case full:
		r.walk.Stop(crawl.Partial, fmt.Sprintf("a run holds at most %d rows", maxRows))
	case !paid:
		step = r.walk.Abandon(crawl.SkippedBudget, w.ceilingReached())
	default:
		step = w.takeStep(ctx, r)
		if step.Loaded {
			page.cost = price
		}
		w.budget.settle(price, page.cost)
		if err := ctx.Err(); err != nil && !step.Loaded { // no fault of the site's: the next worker asks again
			releaseMemory()
			return err
		}
		shared.rows.Add(int64(len(step.Rows)))
	}

	page.judged = w.judgeAhead(r, step)
	page.cursor, page.learnt, page.pages = r.walk.Cursor, step.Learnt, session.PagesOf(r.source.Aim, step.Document)
	page.cursor.Reason = session.Storable(page.cursor.Reason, maxReasonBytes)
	page.cursor.Omitted = session.Storable(page.cursor.Omitted, maxReasonBytes)
	w.postThen(len(step.Rows), func(ctx context.Context) error { return w.storePage(ctx, r, page) }, releaseMemory)
	return nil
}

func (w *worker) takeStep(ctx context.Context, r *reader) (step crawl.Step) {
	r.advisor.ctx = ctx
	if err := recovering(func() error { step = r.walk.Next(ctx); return nil }); err != nil {
		slog.ErrorContext(ctx, "page could not be read", "run", w.run.ID, "error", err)
		r.walk.Stop(crawl.Failed, "the server could not read the page; its log has the cause")
	}
	return step
}

// storePage adds a page's rows, charge and cursor to the batch.
func (w *worker) storePage(ctx context.Context, r *reader, page readPage) error {
	judged, err := page.judged()
	if err != nil {
		return err
	}
	src, recipe := w.run.Sources[r.number], page.cursor.Recipe
	provesRecipe := len(judged.rows) > 0 && (page.learnt || src.Cursor.Records == 0)
	if provesRecipe && recipe != nil && !recipe.Pinned {
		w.batch.recipes = append(w.batch.recipes, session.StoredRecipe{URL: src.URL, Entity: r.aim.Entity, Guidance: r.aim.Guidance, Recipe: recipe, UpdatedAt: store.Now()})
	}
	src.Cursor, src.Heading = page.cursor, cmp.Or(src.Heading, judged.heading)
	src.Loads++
	if src.Cursor.Pages <= src.KnownPages {
		src.Familiar = src.Cursor.Records
	}
	w.charge(&src.Spent, fmt.Sprintf("source %d page %d", r.number+1, src.Loads), page.cost, page.what+" from "+session.Storable(src.Site().Host, 200))
	w.batch.pages = append(w.batch.pages, page.pages...)
	w.run.FieldKinds.Merge(judged.fields)
	for _, s := range judged.rows {
		if err := w.add(ctx, s); err != nil {
			return err
		}
	}
	return nil
}
