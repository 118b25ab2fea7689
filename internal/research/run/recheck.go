package run

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"errand/internal/base/filter"
	"errand/internal/base/money"
	"errand/internal/research/crawl"
	"errand/internal/research/extract"
	"errand/internal/research/facts"
	"errand/internal/research/judge"
	"errand/internal/research/session"
)

// maxRechecks is how many undecided rows get a second look, best first.
const maxRechecks = 500

// A recheck is a second attempt to decide one row.
type recheck struct {
	id      int64
	row     *session.Row
	verdict judge.Verdict
	link    string // the page to open, if any
	page    *crawl.Document
	cost    money.USD
	trouble string
}

// recheckRows opens the own pages of the rows that their list left undecided, and then asks the model.
func (w *worker) recheckRows(ctx context.Context) error {
	if w.run.Recheck == nil {
		if err := w.chooseRechecks(ctx); err != nil {
			return err
		}
	}
	size := 1
	if w.Model != nil {
		size = judge.MaxCases
	}
	type group struct {
		aim   int
		looks []*recheck
	}
	var groups []*group
	opened := map[string]bool{}
	for _, id := range w.run.Recheck {
		s, row, err := w.load(ctx, id)
		if err != nil {
			return err
		}
		aim := w.run.Sources[s.Source].Aim
		if last := len(groups) - 1; last < 0 || groups[last].aim != aim || len(groups[last].looks) == size {
			groups = append(groups, &group{aim: aim})
		}
		l, g := &recheck{id: id, row: row, verdict: s.Judgement(&row.Findings)}, groups[len(groups)-1]
		if link := ownPage(row); !opened[link] {
			l.link, opened[link] = link, true
		}
		g.looks = append(g.looks, l)
	}
	return w.runTasks(ctx, len(groups), parallelTasks, func(ctx context.Context, i int) error { return w.recheckGroup(ctx, groups[i].aim, groups[i].looks) })
}

func (w *worker) chooseRechecks(ctx context.Context) error {
	limits, err := w.reachedLimits(ctx)
	if err != nil {
		return err
	}
	w.run.Recheck = []int64{}
	among := session.Only(session.Unchecked)
	for s, err := range session.Ranked(ctx, w.DB, w.run.Number, among) {
		if err != nil {
			return err
		}
		row, err := s.Decode()
		if err != nil {
			return err
		}
		aim := w.run.Sources[s.Source].Aim
		earlier := !w.run.Refresh && aim < len(w.run.Aims)-1 // a re-aim's money is for its new aim alone
		if earlier || limits[aim].excludes(s) || w.Model == nil && ownPage(row) == "" {
			continue
		}
		if len(w.run.Recheck) == maxRechecks {
			w.run.AddNote(fmt.Sprintf("only the first %d undecided rows got a second look", maxRechecks))
			break
		}
		w.run.Recheck = append(w.run.Recheck, s.ID)
	}
	return nil
}

// ownPage gives the page to open for an undecided row, or "" if there is none that could help.
func ownPage(row *session.Row) string {
	link, _, _ := strings.Cut(row.URL, "#")
	if verdict := row.Judgement(); row.OwnPage != nil || link == row.Source.URL || !verdict.WorthOpening() {
		return ""
	}
	return link
}

func (w *worker) recheckGroup(ctx context.Context, aim int, looks []*recheck) error {
	j, entity := w.judges[aim], w.run.Aims[aim].Entity
	var cases []judge.Case
	var pages []session.Page
	for _, l := range looks {
		w.open(ctx, l)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		undecided := judge.Case{Row: l.row.Row, Verdict: &l.verdict}
		own := l.page != nil && crawl.Describes(l.page, l.row.Title, entity)
		if l.page != nil && !own {
			l.trouble = "their links lead to pages that do not name them"
		}
		// An outage must not leave the row unchecked: a change on its page across the outage would go unreported.
		if !own && l.link != "" && w.run.Refresh {
			own = w.useEarlierCopy(ctx, l, entity)
		}
		if own {
			if doc, err := l.page.HTML(); err == nil {
				undecided.Page = facts.Read(doc)
				l.verdict = j.Look(l.row.Row, l.verdict, undecided.Page)
			}
		}
		if l.page != nil {
			l.page.Release()
			l.row.OwnPage = &extract.Source{URL: l.page.URL.String(), FetchedAt: l.page.FetchedAt}
			pages, l.page = append(pages, session.PagesOf(aim, l.page)...), nil
		}
		if l.verdict.Truth == filter.Unknown {
			cases = append(cases, undecided)
		}
	}
	if w.Model != nil && len(cases) > 0 {
		w.askModel(ctx, "judge rows", allThatIsLeft, func(ctx context.Context, budget money.USD) (money.USD, error) {
			return j.Consult(ctx, w.Model, cases, budget)
		})
	}
	if ctx.Err() != nil {
		return ctx.Err() // the next worker looks again
	}
	w.post(len(looks), func(ctx context.Context) error {
		w.batch.pages = append(w.batch.pages, pages...)
		for _, l := range looks {
			if err := w.storeRecheck(ctx, l); err != nil {
				return err
			}
		}
		return nil
	})
	return nil
}

// useEarlierCopy puts the refreshed run's copy of a row's own page in place of one that could not be read.
func (w *worker) useEarlierCopy(ctx context.Context, l *recheck, entity string) bool {
	l.page.Release()
	earlier := w.parentsPage(ctx, l.link)
	if earlier == nil || !crawl.Describes(earlier, l.row.Title, entity) {
		earlier.Release()
		return false
	}
	l.page, l.trouble = earlier, l.trouble+", so earlier copies stood in"
	return true
}

func (w *worker) open(ctx context.Context, l *recheck) {
	if l.link == "" {
		if l.row.OwnPage != nil { // the re-aimed run paid for it
			link, _, _ := strings.Cut(l.row.URL, "#")
			l.page = w.parentsPage(ctx, link)
		}
		return
	}
	if !w.budget.reserve(w.FetchPrice) {
		l.trouble = w.ceilingReached()
		return
	}
	defer func() { w.budget.settle(w.FetchPrice, l.cost) }()
	var err error
	if l.page, err = w.Crawler.Fetch(ctx, l.link, w.priorPage(ctx, l.link)); err != nil {
		l.trouble = "they could not be read, or robots.txt forbids it"
		return
	}
	l.cost = w.FetchPrice
}

func (w *worker) storeRecheck(ctx context.Context, l *recheck) error {
	s, _, err := w.load(ctx, l.id)
	if err != nil {
		return err
	}
	w.charge(&w.run.Sources[s.Source].Spent, fmt.Sprint("row ", s.ID-session.BaseID(w.run.Number)), l.cost, "A row's own page")
	if l.trouble != "" {
		w.run.AddNote(session.OwnPagesNote + l.trouble)
	}
	w.run.Recheck = slices.DeleteFunc(w.run.Recheck, func(id int64) bool { return id == l.id })
	l.row.SetJudgement(l.verdict)
	return w.change(s, func() error {
		s.Rank = rankAfter(w.run.Aims[w.run.Sources[s.Source].Aim], l.verdict)
		return s.Set(l.row)
	})
}

// lookAtParentsPage tries a verdict's open checks on the parent's copy of the row's own page, if that is still stored.
func (w *worker) lookAtParentsPage(ctx context.Context, j *judge.Judge, row extract.Row, v judge.Verdict, entity string) judge.Verdict {
	link, _, _ := strings.Cut(row.URL, "#")
	doc := w.parentsPage(ctx, link)
	if doc == nil {
		return v
	}
	defer doc.Release()
	page, err := doc.HTML()
	if err != nil || !crawl.Describes(doc, row.Title, entity) {
		return v
	}
	return j.Look(row, v, facts.Read(page))
}
