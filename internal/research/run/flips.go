package run

import (
	"context"

	"errand/internal/base/filter"
	"errand/internal/research/extract"
	"errand/internal/research/judge"
	"errand/internal/research/session"
)

// addFlips adds the overturned verdicts that are not this build's doing: the row's own page changed,
// a date such as "next week" moved on, or other rows' changes took it across a limit.
func (r *rereading) addFlips(ctx context.Context, actual differenceSet) (differenceSet, error) {
	var crossedLimit []record
	for _, d := range r.flipped {
		now, err := session.FindRow(ctx, r.DB, d.shown)
		if err != nil {
			return actual, err
		}
		then, err := session.FindRow(ctx, r.DB, d.theirs)
		if err != nil {
			return actual, err
		}
		_, verdict, err := now.Findings()
		switch {
		case err != nil:
			return actual, err
		case contradicts(r.judgeAsOfParent(ctx, now), verdict):
			actual.changed = append(actual.changed, d)
		case now.PastLimit() || then.PastLimit():
			crossedLimit = append(crossedLimit, d)
		}
	}
	if actual.total() > 0 {
		actual.changed = append(actual.changed, crossedLimit...)
	}
	return actual, ctx.Err()
}

// judgeAsOfParent is this build's verdict on a row at the time of the refreshed run, by that run's copy of its own page.
func (r *rereading) judgeAsOfParent(ctx context.Context, s *session.StoredRow) judge.Verdict {
	aim, row := r.run.Aims[r.run.Sources[s.Source].Aim], s.Extracted()
	j := judge.New(aim.Parsed().Query, r.parent.ReadAt().Time)
	v := j.List(judge.Source{}).Judge([]extract.Row{row})[0]
	if !v.WorthOpening() {
		return v
	}
	return r.lookAtParentsPage(ctx, j, row, v, aim.Entity)
}

// contradicts tells whether a check that one row alone decided came out the other way later.
func contradicts(alone, later judge.Verdict) bool {
	for i, check := range alone.Checks[:min(len(alone.Checks), len(later.Checks))] {
		if check.Truth != filter.Unknown && check.Presumed == "" && later.Checks[i].Truth == check.Truth.Not() {
			return true
		}
	}
	return false
}
