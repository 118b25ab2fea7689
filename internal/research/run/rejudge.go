package run

import (
	"slices"

	"errand/internal/base/filter"
	"errand/internal/research/extract"
	"errand/internal/research/facts"
	"errand/internal/research/judge"
	"errand/internal/research/query"
	"errand/internal/research/session"
)

// judgeFilled gives a row the verdict and the rank that follow from its new columns. Only the committer may call it.
func (f *filling) judgeFilled(s *session.StoredRow, row *session.Row) {
	aim, v := f.run.Aims[f.aim], s.Judgement(&row.Findings)
	corrected := f.hasExamples() // an example may have replaced a value that the verdict rests on
	if aim.Question == nil || v.Truth != filter.Unknown && aim.Question.Sort == "" && !corrected {
		return
	}
	source := judge.Source{Heading: f.run.Sources[s.Source].Heading, Named: len(aim.URLs) > 0}
	fresh := f.judges[f.aim].List(source).Judge([]extract.Row{row.Row})[0]
	v.Unplace()
	for i, check := range fresh.Checks[:min(len(fresh.Checks), len(v.Checks))] {
		// What holds for a whole list cannot be told from one row of it.
		proved := check.Truth != filter.Unknown && check.Presumed == ""
		old := v.Checks[i]
		outdated := corrected && old.By == "" && (proved || old.Stated && row.OwnPage == nil)
		if old.Truth == filter.Unknown && proved || outdated {
			v.Checks[i] = check
		}
	}
	v.Settle()
	if aim.Question.Sort != "" && fresh.Ranked() { // otherwise it keeps any place that its own page gave it
		v.Rank, v.Ties = fresh.Rank, fresh.Ties
	}
	row.SetJudgement(v)
	s.Rank = rankAfter(aim, v)
}

// sortsByColumn reports whether an aim's order is not known until its columns are filled.
func sortsByColumn(a *session.Aim) bool {
	const related = 0.6
	return slices.ContainsFunc(a.Parsed().Sort.Keys(), func(key query.SortKey) bool {
		return slices.ContainsFunc(a.Columns, func(c query.Column) bool { return facts.Fit(c, facts.Subject{}, key.Field) > related })
	})
}
