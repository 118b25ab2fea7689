package run

import (
	"sync"

	"errand/internal/base/filter"
	"errand/internal/research/crawl"
	"errand/internal/research/extract"
	"errand/internal/research/question"
	"errand/internal/research/session"
)

// A judgedPage is a page's rows, ready to store, so that the committer has little left to do.
type judgedPage struct {
	rows   []*session.StoredRow
	fields session.FieldKinds
}

// judgeAhead judges a page while the next one is fetched, and returns what waits for the result.
// A source's pages are judged in order, since a judge learns from each.
func (w *worker) judgeAhead(r *reader, step crawl.Step) func() (judgedPage, error) {
	previous, at := r.judged, r.walk.Cursor
	judged := sync.OnceValues(func() (page judgedPage, err error) {
		if previous != nil {
			_, _ = previous() // the committer gets its result
		}
		err = recovering(func() error {
			page, err = w.judgeRows(r, step, at)
			return err
		})
		return page, err
	})
	go func() { _, _ = judged() }()
	r.judged = judged
	return judged
}

// judgeRows judges the page that brought a walk to a cursor.
func (w *worker) judgeRows(r *reader, step crawl.Step, at crawl.Cursor) (page judgedPage, err error) {
	before := at.Records - len(step.Rows)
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
			verdict.Rank = float64((before+i)*session.MaxSources + r.number)
			// Among the unchecked rows, those that lack the least come first.
			verdict.Rank += float64(max(verdict.Open()-1, 0)) * (1 << 32)
		}
		row := &session.Row{Row: step.Rows[i]}
		step.Rows[i] = extract.Row{} // a queued page holds its rows once, as text
		row.SetJudgement(verdict)
		page.fields.Observe(row)
		s, err := session.NewStoredRow(r.number, row, verdict.Rank, at.Numbering...)
		if err != nil {
			return page, err
		}
		if w.clusters != nil {
			s.Keys = keysOf(row.Row)
		}
		page.rows = append(page.rows, s)
	}
	return page, nil
}
