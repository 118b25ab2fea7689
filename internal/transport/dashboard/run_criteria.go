package dashboard

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"errand/internal/base/filter"
	"errand/internal/core/op"
	"errand/internal/research"
	"errand/internal/research/judge"
	"errand/internal/research/query"
)

func criteriaOf(d research.Digest) []query.Criterion {
	if d.Parsed == nil {
		return nil
	}
	return d.Parsed.Criteria
}

// Criteria are what the rows are judged by.
func (p runPage) Criteria() []query.Criterion { return criteriaOf(p.Digest) }

// CriterionWords words a criterion. One that a program wrote has no words of its own.
func (v *visit) CriterionWords(c query.Criterion) string {
	test, isCondition := c.Test.(query.Condition)
	if c.Text != "" || !isCondition || len(test.Values) > 1 {
		return c.String()
	}
	condition := filter.Condition{Field: test.Field, Op: string(test.Op)}
	if len(test.Values) == 1 {
		condition.Value = test.Values[0]
	}
	return v.Describe(condition)
}

// CheckWords words the criterion that a check is of.
func (v *visit) CheckWords(check judge.Check, criteria []query.Criterion) string {
	for _, c := range criteria {
		if c.String() == check.Criterion {
			return v.CriterionWords(c)
		}
	}
	return check.Criterion
}

// IsPresumed tells whether a row qualifies on something that its words do not prove.
func (runPage) IsPresumed(row *research.Row) bool {
	return row.Verdict == string(query.Qualified) && slices.ContainsFunc(row.Criteria, func(c judge.Check) bool { return c.Presumed != "" })
}

// Rulings are the verdicts that a person may give a row in place of its own. None overrules a figure of the page.
func (runPage) Rulings(row *research.Row) (verdicts []query.Verdict) {
	open := slices.ContainsFunc(row.Criteria, func(c judge.Check) bool { return !c.Stated })
	failsOnAFigure := slices.ContainsFunc(row.Criteria, func(c judge.Check) bool { return c.Stated && c.Truth == filter.No })
	if !open || failsOnAFigure {
		return nil
	}
	return slices.DeleteFunc([]query.Verdict{query.Qualified, query.Rejected}, func(v query.Verdict) bool { return string(v) == row.Verdict })
}

// HasUnchecked tells whether this page of the table has rows to settle.
func (p runPage) HasUnchecked() bool {
	return slices.ContainsFunc(p.Found.Rows, func(row *research.Row) bool { return row.Verdict == "unchecked" })
}

// editCriterion rewords or removes the criterion at an index, or with no index adds one.
func editCriterion(v *visit) error {
	digest, err := call(v, research.GetSessionOp, v.params("session_id"))
	if err != nil {
		return err
	}
	var written []query.Criterion
	if v.Value("remove") == "" {
		if v.Value("criteria") == "" {
			return op.Invalid("Say what a row must be, such as “under $20”.").With("field", "criteria")
		}
		written = append(written, query.Criterion{Test: query.Phrase(v.Value("criteria"))})
	}
	criteria := append([]query.Criterion{}, criteriaOf(digest)...)
	from, to := len(criteria), len(criteria)
	if index, err := strconv.Atoi(v.Value("index")); err == nil && index >= 0 && index < len(criteria) {
		from, to = index, index+1
	}
	return v.refine(query.Refinement{Criteria: new(slices.Replace(criteria, from, to, written...))})
}

func removeLimit(v *visit) error { return v.refine(query.Refinement{Limit: new(0)}) }

// settleRows rules on the ticked rows. Its ruling is a verdict, and after a space perhaps another for the rest.
func settleRows(v *visit) error {
	verdict, rest, _ := strings.Cut(v.Value("ruling"), " ")
	change := query.Refinement{Rest: query.Verdict(rest)}
	for _, id := range v.r.Form["row"] {
		change.Rulings = append(change.Rulings, query.Ruling{RowID: id, Verdict: query.Verdict(verdict)})
	}
	if len(change.Rulings) == 0 {
		return op.Invalid("Tick some rows first.")
	}
	return v.refine(change)
}

func (v *visit) refine(change query.Refinement) error {
	refined, err := call(v, research.RefineOp, research.Refine{SessionRef: v.sessionRef(), Refinement: change})
	if err != nil {
		return err
	}
	return v.toRun(refined.SessionID, fmt.Sprintf("Now %s qualified, and %s unchecked.", count(refined.Qualified, "row is", "rows are"), number(refined.Unchecked.Rows)))
}

// narrowsAsCriteria makes a version of the run in which only the rows that the person has narrowed it to qualify.
func (v *visit) narrowsAsCriteria() (research.Digest, error) {
	digest := load(v, research.GetSessionOp, v.params("session_id"))
	criteria := slices.Concat(criteriaOf(digest), v.display().Narrows)
	refined := load(v, research.RefineOp, research.Refine{SessionRef: v.sessionRef(), Refinement: query.Refinement{Criteria: &criteria}})
	return refined, v.failed
}
