package run

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"errand/internal/base/filter"
	"errand/internal/core/op"
	"errand/internal/core/store"
	"errand/internal/research/extract"
	"errand/internal/research/judge"
	"errand/internal/research/session"
)

// Refine stores a refinement and works it to its end. It needs no money and no network, so it does not queue.
func (e *Engine) Refine(ctx context.Context, c *op.Caller, r *session.Run) error {
	r.Agent = cmp.Or(r.Agent, agentOf(ctx, c))
	err := e.DB.Tx(ctx, func(tx *store.Tx) error {
		if err := r.Insert(ctx, tx); err != nil {
			return err
		}
		return r.InheritRulings(ctx, tx)
	})
	if err != nil {
		return err
	}
	if err := e.Work(ctx, r.Space, r.ID); err != nil {
		return errors.Join(err, e.Stop(ctx, r.Space, r.ID, session.Cancelled, "its caller left before it was done"))
	}
	return nil
}

// A rejudging gives a refinement its parent's rows, each in its old place, with new verdicts.
type rejudging struct {
	*worker
	rulings map[string]session.Ruling
	keys    [][]string // by aim
	// formerly is, by aim and criterion, the place of the same criterion in the parent's query, or -1.
	formerly  [][]int
	lists     []*judge.List // by source
	qualified []int         // by aim: its qualified rows so far
	counts    []int         // by source: its rows so far
}

func (w *worker) rejudgeRows(ctx context.Context) (err error) {
	if err := w.makeJudges(ctx); err != nil {
		return err
	}
	j := &rejudging{worker: w, keys: w.criterionKeys(), qualified: make([]int, len(w.run.Aims)), counts: make([]int, len(w.run.Sources))}
	if j.rulings, err = w.run.Rulings(ctx, w.DB); err != nil {
		return err
	}
	for aim, a := range w.parent.Aims {
		earlier, places := session.CriterionKeys(a.Parsed().Criteria), []int{}
		for _, key := range j.keys[aim] {
			places = append(places, slices.Index(earlier, key))
		}
		j.formerly = append(j.formerly, places)
	}
	for _, src := range w.run.Sources {
		j.lists = append(j.lists, w.judges[src.Aim].List(judge.Source{Heading: src.Heading, Named: len(w.run.Aims[src.Aim].URLs) > 0}))
	}
	done := w.run.Inherited
	return w.runTasks(ctx, 1, 1, func(ctx context.Context, _ int) error { return j.judgeAll(ctx, done) })
}

// judgeAll goes through the parent's rows, and posts those after the given one.
func (j *rejudging) judgeAll(ctx context.Context, done int64) error {
	var batch []*session.StoredRow
	for s, err := range session.InArrivalOrder(ctx, j.DB, j.parent.Number, 0) {
		if err != nil {
			return err
		}
		if s.ID <= done {
			j.counts[s.Source]++
			continue
		}
		batch = append(batch, s)
		if len(batch) < session.ScanBatch {
			continue
		}
		if err := j.judgeBatch(ctx, batch); err != nil {
			return err
		}
		batch = nil
	}
	return j.judgeBatch(ctx, batch)
}

func (j *rejudging) judgeBatch(ctx context.Context, batch []*session.StoredRow) error {
	if len(batch) == 0 {
		return nil
	}
	bySource := map[int][]*session.StoredRow{}
	for _, s := range batch {
		bySource[s.Source] = append(bySource[s.Source], s)
	}
	var rulings []session.Ruling
	for source := range j.lists {
		stored := bySource[source]
		rows := make([]extract.Row, len(stored))
		for i, s := range stored {
			rows[i] = s.Extracted()
		}
		for i, v := range j.lists[source].Judge(rows) {
			made, err := j.settle(ctx, stored[i], rows[i], v)
			if err != nil {
				return err
			}
			rulings = append(rulings, made...)
		}
	}
	j.post(len(batch), func(context.Context) error {
		j.run.Inherited = batch[len(batch)-1].ID
		shift := session.BaseID(j.run.Number) - session.BaseID(j.parent.Number)
		for _, s := range batch {
			s.ID, s.Cluster = s.ID+shift, s.Cluster+shift
			j.run.Count(s, 1)
		}
		j.batch.added, j.batch.rulings = append(j.batch.added, batch...), append(j.batch.rulings, rulings...)
		return nil
	})
	return nil
}

// settle stores in s the verdict v, with what was known of the row before and what is ruled. It returns any new ruling.
func (j *rejudging) settle(ctx context.Context, s *session.StoredRow, row extract.Row, v judge.Verdict) (made []session.Ruling, err error) {
	aim, turn := j.parent.Sources[s.Source].Aim, turnOf(s.Source, j.counts[s.Source])
	j.counts[s.Source]++
	if s.Verdict == session.Merged {
		return nil, nil
	}
	findings := new(session.Findings)
	if !s.OnlyJudged() || j.earlierChecksMayHelp(v, aim) {
		var earlier judge.Verdict
		if findings, earlier, err = s.Findings(); err != nil {
			return nil, err
		}
		j.keepEarlierChecks(&v, earlier, aim)
	}
	if findings.OwnPage != nil && v.WorthOpening() {
		v = j.lookAtParentsPage(ctx, j.judges[aim], row, v, j.run.Aims[aim].Entity)
	}

	asked, unruled := j.run.Refining, v
	if ruling, found := j.rulings[row.ID]; found && session.TitleKey(ruling.Title) == session.TitleKey(row.Title) {
		ruling.Apply(&v, j.keys[aim])
	}
	verdict := asked.Rulings[row.ID]
	if verdict == "" && v.Truth == filter.Unknown && !s.PastLimit() { // the caller never saw a row that the limit hid
		verdict = asked.Rest
	}
	if verdict != "" {
		v, made = unruled, []session.Ruling{session.NewRuling(s, unruled, j.keys[aim], verdict, asked.By)}
		made[0].Apply(&v, j.keys[aim])
	}
	if j.run.Aims[aim].Question.Sort == "" {
		v.Rank = unsortedRank(turn, v)
	}
	// Once the limit is sure to be filled, rows are stored as past it. rankRows then writes again only the few that are not.
	if limit := j.run.Aims[aim].Question.Limit; limit > 0 && j.qualified[aim] >= limit && v.Truth != filter.No {
		judge.FullCutoff(limit).Place(&v)
	} else if v.Truth == filter.Yes && v.Ranked() {
		j.qualified[aim]++
	}
	return made, s.SetFindings(findings, v)
}

// earlierChecksMayHelp tells whether a criterion that has not changed is open.
func (j *rejudging) earlierChecksMayHelp(v judge.Verdict, aim int) bool {
	for i, place := range j.formerly[aim] {
		if place >= 0 && v.Checks[i].Truth == filter.Unknown {
			return true
		}
	}
	return false
}

// keepEarlierChecks keeps what the row's own page or the model said of the criteria that have not changed.
func (j *rejudging) keepEarlierChecks(v *judge.Verdict, earlier judge.Verdict, aim int) {
	for i, place := range j.formerly[aim] {
		if place < 0 || place >= len(earlier.Checks) || v.Checks[i].Truth != filter.Unknown {
			continue
		}
		// An earlier build may have decided by a guess.
		trusted := j.parent.Build == session.ThisBuild() || earlier.Checks[place].By != ""
		if check := earlier.Checks[place]; trusted && !check.Ruled() {
			check.Criterion = v.Checks[i].Criterion
			v.Checks[i] = check
		}
	}
	v.Settle()
}
