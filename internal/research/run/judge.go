package run

import (
	"cmp"
	"math"
	"sync"
	"time"

	"errand/internal/base/filter"
	"errand/internal/research/crawl"
	"errand/internal/research/extract"
	"errand/internal/research/judge"
	"errand/internal/research/query"
	"errand/internal/research/session"
)

// A judgedPage is a page's rows, ready to store, so that the committer has little left to do.
type judgedPage struct {
	rows    []*session.StoredRow
	fields  session.FieldKinds
	heading string // on a source's first page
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
	var verdicts []judge.Verdict
	if r.list == nil && len(step.Rows) > 0 {
		page.heading = cmp.Or(r.source.Heading, judge.Heading(&step.Page))
		j := cmp.Or(w.judges[r.source.Aim], judge.New(query.Query{}, time.Now())) // an extraction's rows all qualify
		r.list = j.List(judge.Source{Heading: page.heading, Named: len(r.aim.URLs) > 0})
	}
	if len(step.Rows) > 0 && r.aim.Question != nil {
		verdicts = r.list.Judge(step.Rows)
	}
	for i := range step.Rows {
		verdict := judge.Verdict{Truth: filter.Yes}
		if verdicts != nil {
			verdict = verdicts[i]
		}
		if r.aim.Question == nil || r.aim.Question.Sort == "" {
			verdict.Rank = unsortedRank(turnOf(r.number, before+i), verdict)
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

// JudgeCompanies gives the stored form of the rows of a run's first source, when that is the workspace's companies.
func JudgeCompanies(r *session.Run, rows []extract.Row) ([]*session.StoredRow, error) {
	q := r.Aims[0].Parsed().Query
	stored := make([]*session.StoredRow, len(rows))
	for i, v := range judge.New(q, time.Now()).List(judge.Source{}).Judge(rows) {
		if q.Sort == "" {
			v.Rank = unsortedRank(turnOf(0, i), v)
		}
		row := &session.Row{Row: rows[i]}
		row.SetJudgement(v)
		s, err := session.NewStoredRow(0, row, v.Rank)
		if err != nil {
			return nil, err
		}
		stored[i] = s
		r.Count(s, 1)
		r.FieldKinds.Observe(row)
	}
	return stored, nil
}

// maxTurn is above any turn: a run has at most a million rows.
const maxTurn = 1 << 32

// turnOf is the place of a source's nth row when the sources take turns, whichever of them answered first.
func turnOf(source, n int) float64 { return float64(n*session.MaxSources + source) }

// rankAfter is the rank of a row whose verdict has changed to v since it was given v.Rank.
func rankAfter(a *session.Aim, v judge.Verdict) float64 {
	if a.Parsed().Sort != "" {
		return v.Rank
	}
	return unsortedRank(math.Mod(v.Rank, maxTurn), v)
}

// unsortedRank ranks a row when no order is asked for. Among the unchecked, the likeliest to qualify come first.
func unsortedRank(turn float64, v judge.Verdict) float64 { return turn + float64(v.Distance())*maxTurn }
