package run

import (
	"context"
	"fmt"
	"hash/maphash"
	"maps"
	"slices"
	"sync/atomic"

	"errand/internal/base/filter"
	"errand/internal/base/money"
	"errand/internal/base/value"
	"errand/internal/research/columns"
	"errand/internal/research/crawl"
	"errand/internal/research/extract"
	"errand/internal/research/query"
	"errand/internal/research/session"
)

const (
	// parallelFills is more than parallelTasks because rows' own sites are many hosts, each slow.
	parallelFills = 16
	// maxPointedRows bounds the rows for which one worker asks the model.
	maxPointedRows = 500
)

// A filling is the stage that fills the columns of one aim's rows.
//
// It needs no cursor. Each page is stored together with its charge, so a worker that takes the run
// up again goes through the rows that are not done and finds their pages already paid for.
type filling struct {
	*worker
	aim     int
	filler  *columns.Filler
	earlier map[uint64]int64 // the refreshed run's rows that have a value in a column, by their keys
	pointed atomic.Int32
}

// fillColumns fills the columns of the rows that are not rejected, the best rows first.
func (w *worker) fillColumns(ctx context.Context) error {
	if len(w.run.ColumnNames()) == 0 {
		return nil
	}
	// The limit is applied first where it can be, so that no page is bought for a row past it.
	if !slices.ContainsFunc(w.run.Aims, sortsByColumn) {
		if err := w.rankRows(ctx); err != nil {
			return err
		}
	}
	pages, err := w.newOwnPages(ctx)
	if err != nil {
		return err
	}
	for aim, a := range w.run.Aims {
		wanted := w.columnsToFill(aim)
		if len(wanted) == 0 {
			continue
		}
		f := &filling{worker: w, aim: aim}
		f.filler = &columns.Filler{Entity: a.Entity, Columns: wanted, Lessons: maps.Clone(w.run.Filling.Lessons), Recipes: w.run.Filling.Recipes, Trusted: w.run.IsRecords(aim)}
		f.filler.Open = func(ctx context.Context, link string, render bool) (*crawl.Document, error) {
			return pages.open(ctx, aim, link, render)
		}
		if w.Model != nil {
			f.filler.Point = f.point
		}
		if err := f.fillAll(ctx); err != nil {
			return err
		}
	}
	return nil
}

// columnsToFill leaves out what the run's money is not for: a re-aim's earlier aims, and an enrichment's earlier columns.
func (w *worker) columnsToFill(aim int) []query.Column {
	all := w.run.Aims[aim].Columns
	switch {
	case len(w.run.Added) > 0:
		return slices.DeleteFunc(slices.Clone(all), func(c query.Column) bool { return !slices.Contains(w.run.Added, c.Name) })
	case !w.run.Refresh && aim < len(w.run.Aims)-1:
		return nil
	}
	return all
}

func (f *filling) fillAll(ctx context.Context) error {
	ids, err := f.chooseRows(ctx)
	if err != nil {
		return err
	}
	if err := f.indexEarlierRows(ctx); err != nil {
		return err
	}
	for _, c := range f.filler.Columns {
		if session.OwnColumns[c.Name] == "" {
			f.run.FieldKinds.Merge(session.FieldKinds{c.Name: {filter.KindOf(""): 0}}) // a column with no values can still be named
		}
	}
	for batch := range slices.Chunk(ids, session.ScanBatch) {
		if err := f.fillBatch(ctx, batch); err != nil {
			return err
		}
		f.run.Filling.Recipes = f.filler.Learnt()
	}
	for _, c := range f.filler.Columns {
		if c.Example != nil && f.run.Filling.Lessons[c.Name] == nil {
			f.run.AddNote(fmt.Sprintf("the example for the column %q taught nothing: its row was not found, or its value is neither in that row nor on the row's own page", c.Name))
		}
	}
	return f.keepValuesOfRejected(ctx)
}

// chooseRows lists the rows to fill. Examples come first, so that they teach before any other row is filled.
func (f *filling) chooseRows(ctx context.Context) ([]int64, error) {
	var examples, others []int64
	hasExamples := f.hasExamples()
	for s, err := range session.Ranked(ctx, f.DB, f.run.Number, session.AllRows) {
		if err != nil {
			return nil, err
		}
		switch {
		case f.run.Sources[s.Source].Aim != f.aim:
		case hasExamples && f.isExample(s.Extracted()):
			examples = append(examples, s.ID)
		case s.Verdict != session.Rejected, hasExamples && f.holdsCorrectedValue(s):
			others = append(others, s.ID)
		}
	}
	return append(examples, others...), nil
}

func (f *filling) hasExamples() bool {
	return slices.ContainsFunc(f.filler.Columns, func(c query.Column) bool { return c.Example != nil })
}

// holdsCorrectedValue reports whether an example may replace one of a row's values, which may be what rejected the row.
func (f *filling) holdsCorrectedValue(s *session.StoredRow) bool {
	return slices.ContainsFunc(f.filler.Columns, func(c query.Column) bool { return c.Example != nil && s.Value(c.Name) != nil })
}

func (f *filling) isExample(row extract.Row) bool {
	return slices.ContainsFunc(f.filler.Columns, func(c query.Column) bool { return columns.IsExample(c, &row) })
}

// isDone reports whether an earlier worker settled all of a row's columns. An enrichment looks again for what its parent missed.
func (f *filling) isDone(row *session.Row) bool {
	isOpen := func(c query.Column) bool { return row.Fields[c.Name] == nil && row.Missing[c.Name] == "" }
	return len(row.Missing) > 0 && len(f.run.Added) == 0 && !slices.ContainsFunc(f.filler.Columns, isOpen)
}

func (f *filling) fillBatch(ctx context.Context, ids []int64) error {
	var stored []*session.StoredRow
	var rows []*session.Row
	var plain []*extract.Row
	for s, err := range session.RowsByID(ctx, f.DB, ids) {
		if err != nil {
			return err
		}
		row, err := s.Decode()
		if err != nil {
			return err
		}
		s.TakeVerdict(&row.Findings)
		if !f.isDone(row) {
			stored, rows, plain = append(stored, s), append(rows, row), append(plain, &row.Row)
		}
	}
	// Learning from an example opens pages, which only a task may do.
	var batch *columns.Batch
	err := f.runTasks(ctx, 1, 1, func(ctx context.Context, _ int) error {
		batch = f.filler.Batch(ctx, plain)
		return ctx.Err()
	})
	if err != nil {
		return err
	}
	f.run.Filling.Lessons = maps.Clone(f.filler.Lessons)
	return f.runTasks(ctx, len(rows), parallelFills, func(ctx context.Context, i int) error {
		batch.Fill(ctx, i)
		if ctx.Err() != nil {
			return ctx.Err() // no fault of the pages'
		}
		if err := f.keepEarlierValues(ctx, stored[i], rows[i]); err != nil {
			return err
		}
		f.post(1, func(context.Context) error { return f.store(stored[i], rows[i]) })
		return nil
	})
}

func (f *filling) store(s *session.StoredRow, row *session.Row) error {
	return f.change(s, func() error {
		f.judgeFilled(s, row)
		return f.set(s, row)
	})
}

func (f *filling) set(s *session.StoredRow, row *session.Row) error {
	f.run.FieldKinds.Observe(row)
	s.Fingerprint = crawl.Fingerprint(row.Row, f.run.Sources[s.Source].Cursor.Numbering...)
	return s.Set(row)
}

func (f *filling) keyOf(s *session.StoredRow) uint64 {
	return maphash.Comparable(keySeed, f.run.Sources[s.Source].Site()) ^ maphash.String(keySeed, s.RowID())
}

func (f *filling) indexEarlierRows(ctx context.Context) error {
	if !f.run.Refresh {
		return nil
	}
	f.earlier = map[uint64]int64{}
	for s, err := range session.Ranked(ctx, f.DB, f.run.ParentNumber, session.AllRows) {
		if err != nil {
			return err
		}
		if slices.ContainsFunc(f.filler.Columns, func(c query.Column) bool { return s.Value(c.Name) != nil }) {
			f.earlier[f.keyOf(s)] = s.ID
		}
	}
	return nil
}

// keepEarlierValues gives a refreshed row the values that could not be read again. A page that is
// down, or past the ceiling, is no change, and must not wake a monitor.
func (f *filling) keepEarlierValues(ctx context.Context, s *session.StoredRow, row *session.Row) error {
	isUnknown := func(c query.Column) bool { return row.Fields[c.Name] == nil && row.Missing[c.Name] != columns.NotFound }
	if !slices.ContainsFunc(f.filler.Columns, isUnknown) || f.earlier[f.keyOf(s)] == 0 {
		return nil
	}
	found, err := session.FindRow(ctx, f.DB, f.earlier[f.keyOf(s)])
	if err != nil {
		return err
	}
	earlier := found.Extracted()
	for _, c := range f.filler.Columns {
		if isUnknown(c) && earlier.Fields[c.Name] != nil {
			row.CopyValue(c.Name, earlier)
			row.Stale = true
		}
	}
	return nil
}

// keepValuesOfRejected does the same for the rows that are not filled because they are rejected.
func (f *filling) keepValuesOfRejected(ctx context.Context) error {
	if len(f.earlier) == 0 {
		return nil
	}
	rejected := session.Ranked(ctx, f.DB, f.run.Number, session.Span{Best: session.Rejected, Worst: session.Rejected})
	return f.editRows(ctx, rejected, func(s *session.StoredRow) error {
		isEmpty := func(c query.Column) bool { return s.Value(c.Name) == nil }
		if f.run.Sources[s.Source].Aim != f.aim || f.earlier[f.keyOf(s)] == 0 || !slices.ContainsFunc(f.filler.Columns, isEmpty) {
			return nil
		}
		row, err := s.Decode()
		if err != nil {
			return err
		}
		if err := f.keepEarlierValues(ctx, s, row); err != nil {
			return err
		}
		return f.change(s, func() error { return f.set(s, row) })
	})
}

func (f *filling) point(ctx context.Context, q columns.Question) (pointers []columns.Pointer) {
	if f.pointed.Add(1) > maxPointedRows {
		return nil
	}
	f.askModel(ctx, "find columns", halfOfWhatIsLeft, func(ctx context.Context, budget money.USD) (cost money.USD, err error) {
		pointers, cost, err = columns.AskModel(ctx, f.Model, q, budget)
		return cost, err
	})
	return pointers
}

// countColumns accounts for every column of every row that is not rejected.
func (w *worker) countColumns(ctx context.Context) error {
	names := w.run.ColumnNames()
	if len(names) == 0 {
		return nil
	}
	counts := make([]session.ColumnCount, len(names))
	for i, name := range names {
		counts[i].Name = name
	}
	stale := 0
	for s, err := range session.Ranked(ctx, w.DB, w.run.Number, session.Span{Best: session.Qualified, Worst: session.Unchecked}) {
		if err != nil {
			return err
		}
		row, err := s.Decode()
		if err != nil {
			return err
		}
		if row.Stale && len(row.Cells) > 0 {
			stale++
		}
		for _, c := range w.run.Aims[w.run.Sources[s.Source].Aim].Columns {
			switch count := &counts[slices.Index(names, c.Name)]; {
			case row.Missing[c.Name] == columns.NotFound:
				count.NotFound++
			case row.Missing[c.Name] == columns.Unreadable:
				count.Unreadable++
			case row.Value(c.Name) != nil:
				count.Filled++
			default:
				count.Unread++
			}
		}
	}
	w.run.Filling.Counts = counts
	if stale > 0 && w.run.Refresh {
		w.run.AddNote(value.Counted(stale, "row") + " kept earlier values, marked stale: their own pages were down or past the ceiling")
	}
	return nil
}
