package research

import (
	"context"
	"iter"
	"maps"
	"slices"
	"time"
	"unicode/utf8"

	"errand/internal/base/filter"
	"errand/internal/core/op"
	"errand/internal/core/store"
	"errand/internal/research/extract"
	"errand/internal/research/judge"
	"errand/internal/research/query"
	"errand/internal/research/session"
)

const maxLabel = 80 // characters

// A Display is what a person has done to a run's table: their own narrows, and the columns as the workspace arranged them.
type Display struct {
	Narrows []query.Criterion `json:"narrows,omitempty"`
	session.Layout
}

func (s *Service) displayOf(ctx context.Context, c *op.Caller, r *session.Run) (d Display, err error) {
	if d.Narrows, err = r.LoadNarrows(ctx, s.DB, c); err != nil {
		return d, err
	}
	d.Layout, err = r.LoadLayout(ctx, s.DB)
	return d, err
}

// narrowed gives the rows of a span that meet the narrows, and calls undecided for each that does not say.
// Like a follow-up, it judges the qualified and the unchecked rows together, since the judge learns from the whole list.
func (s *Service) narrowed(ctx context.Context, r *session.Run, span session.Span, narrows []query.Criterion, undecided func()) iter.Seq2[*session.StoredRow, error] {
	if len(narrows) == 0 {
		return r.RankedWithinLimit(ctx, s.DB, span)
	}
	judged := session.Span{Best: session.Qualified, Worst: session.Unchecked}
	if span.Best == session.Rejected {
		judged = span
	}
	return func(yield func(*session.StoredRow, error) bool) {
		list := judge.New(query.Query{Criteria: narrows}, time.Now()).List(judge.Source{Named: true})
		var stored []session.StoredRow
		var rows []extract.Row
		flush := func() bool {
			for i, verdict := range list.Judge(rows) {
				switch row := &stored[i]; {
				case row.Verdict < span.Best || row.Verdict > span.Worst:
				case verdict.Truth == filter.Unknown:
					undecided()
				case verdict.Truth == filter.Yes && !yield(row, nil):
					return false
				}
			}
			stored, rows = nil, nil
			return true
		}
		for found, err := range r.RankedWithinLimit(ctx, s.DB, judged) {
			if err != nil {
				yield(nil, err)
				return
			}
			stored, rows = append(stored, *found), append(rows, found.Extracted())
			if len(rows) == session.ScanBatch && !flush() {
				return
			}
		}
		flush()
	}
}

// matchRow is Terms.Match for a row of a page. A page that gives a row no badge has said that it is not "Sold out",
// whereas one that gives no price has said nothing about the price.
func matchRow(terms filter.Terms, row filter.Record) filter.Truth {
	all := filter.Yes
	for _, term := range terms {
		held := row(term.Field.Name)
		excludesAbsentText := term.Not && term.Field.Kind == filter.Text && (held == nil || held == "")
		if !excludesAbsentText {
			all = all.And(term.Match(held))
		}
	}
	return all
}

// Arrangement changes the labels and the visibility of the columns that it names.
type Arrangement struct {
	SessionRef
	session.Layout
}

func (s *Service) arrangeColumns(ctx context.Context, c *op.Caller, in Arrangement) (layout session.Layout, err error) {
	err = s.DB.Tx(ctx, func(tx *store.Tx) error {
		r, err := session.Find(ctx, tx, c, in.SessionID, tx.ForUpdate())
		if err != nil {
			return err
		}
		if err := in.check(r); err != nil {
			return err
		}
		if layout, err = r.LoadLayout(ctx, tx); err != nil {
			return err
		}
		layout.Labels, layout.Shown = merged(layout.Labels, in.Labels), merged(layout.Shown, in.Shown)
		maps.DeleteFunc(layout.Labels, func(_, label string) bool { return label == "" })
		return r.SaveLayout(ctx, tx, layout)
	})
	return layout, err
}

func (a Arrangement) check(r *session.Run) error {
	for _, field := range slices.Concat(slices.Sorted(maps.Keys(a.Labels)), slices.Sorted(maps.Keys(a.Shown))) {
		if r.FieldKinds[field] == nil && field != "title" {
			return op.Invalid("The rows have no field %.80q", field)
		}
		if utf8.RuneCountInString(a.Labels[field]) > maxLabel {
			return op.Invalid("A column's heading can have at most %d characters", maxLabel).With("field", "labels")
		}
	}
	return nil
}

func merged[V any](old, changes map[string]V) map[string]V {
	all := map[string]V{}
	maps.Copy(all, old)
	maps.Copy(all, changes)
	return all
}
