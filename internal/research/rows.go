package research

import (
	"cmp"
	"context"
	"iter"
	"maps"
	"slices"
	"strconv"

	"errand/internal/base/filter"
	"errand/internal/core/op"
	"errand/internal/research/session"
)

// RowChoice picks and orders a run's rows.
type RowChoice struct {
	SessionRef
	Verdict string        `json:"verdict,omitempty" enum:"qualified,unchecked,rejected"`
	Filter  filter.Filter `json:"filter,omitempty" jsonschema:"On title, url or any field; all must hold."`
	Sort    string        `json:"sort,omitempty" jsonschema:"Such as -price,title."`
}

// RowQuery asks for a page of rows, or for a file of them.
type RowQuery struct {
	RowChoice
	View    string   `json:"view,omitempty" enum:"full,table" jsonschema:"table has no links or evidence, and takes few tokens."`
	Fields  []string `json:"fields,omitempty" max:"100"`
	Limit   int      `json:"limit,omitempty" min:"1" max:"1000" jsonschema:"Default: 25, or 200 in a table."`
	Cursor  string   `json:"cursor,omitempty"`
	Format  string   `json:"format,omitempty" enum:"json,jsonl,csv,xlsx" rest:"only" jsonschema:"Stream every matching row as a file."`
	AsShown bool     `json:"as_shown,omitempty" rest:"only" jsonschema:"Apply your narrows, and give a sheet the columns that arrange_columns set."`
}

// Rows is one page of a run's rows.
type Rows struct {
	Status    session.Status `json:"status" jsonschema:"The run's. While it is running, rows still come and move."`
	Total     int            `json:"total"`
	Undecided int            `json:"undecided,omitempty" jsonschema:"Rows left out because they lack a field that the filter tests."`
	Note      string         `json:"note,omitempty"`
	Columns   []string       `json:"columns,omitempty" jsonschema:"Of a table. The first is an id that refine takes."`
	Shown     any            `json:"rows" jsonschema:"Rows as in get_session, or for a table, a list of values for each."`
	Display   Display        `json:"display,omitzero" jsonschema:"What as_shown applied."`
	op.More

	Rows []*session.Row `json:"-"` // whole, in either view

	file *op.Download
}

// Download is the export, if one was asked for.
func (r Rows) Download() *op.Download { return r.file }

// A selection is a checked choice of rows.
type selection struct {
	session.Span
	terms     filter.Terms
	sort      filter.Sort
	fields    []string // nil for all
	undecided *int     // if set, counts the rows that the terms cannot decide
	Display
}

func (sel selection) countUndecided() {
	if sel.undecided != nil {
		*sel.undecided++
	}
}

func selectRows(r *session.Run, in RowChoice, picked []string) (selection, error) {
	fields := r.FieldKinds.Fields()
	for _, name := range slices.Sorted(maps.Keys(session.OwnColumns)) {
		if r.FieldKinds[name] == nil {
			fields = append(fields, filter.Field{Name: name, Kind: filter.Text})
		}
	}
	sel := selection{Span: session.AllRows}
	if i := slices.Index(session.VerdictNames[:], in.Verdict); i >= 0 {
		sel.Span = session.Only(session.Verdict(i))
	}
	var err error
	if sel.terms, err = fields.Check(in.Filter); err != nil {
		return sel, op.Invalid("%v", err).With("field", "filter")
	}
	if sel.sort, err = fields.Sort(in.Sort); err != nil {
		return sel, op.Invalid("%v", err).With("field", "sort")
	}
	for _, name := range picked {
		field, err := fields.Find(name)
		if err != nil {
			return sel, op.Invalid("fields: %v", err).With("field", "fields")
		}
		sel.fields = append(sel.fields, field.Name)
	}
	return sel, nil
}

// selected gives the rows that match, in order. A sort holds only ids and keys in memory.
func (s *Service) selected(ctx context.Context, r *session.Run, sel selection) iter.Seq2[*session.StoredRow, error] {
	if len(sel.sort) == 0 {
		return s.matching(ctx, r, sel)
	}
	return func(yield func(*session.StoredRow, error) bool) {
		ids, err := s.selectedIDs(ctx, r, sel)
		if err != nil {
			yield(nil, err)
		}
		session.RowsByID(ctx, s.DB, ids)(yield)
	}
}

func (s *Service) matching(ctx context.Context, r *session.Run, sel selection) iter.Seq2[*session.StoredRow, error] {
	return func(yield func(*session.StoredRow, error) bool) {
		for found, err := range s.narrowed(ctx, r, sel.Span, sel.Narrows, sel.countUndecided) {
			if err != nil {
				yield(nil, err)
				return
			}
			match := matchRow(sel.terms, found.Value)
			if match == filter.Unknown {
				sel.countUndecided()
			}
			if match == filter.Yes && !yield(found, nil) {
				return
			}
		}
	}
}

func (s *Service) selectedIDs(ctx context.Context, r *session.Run, sel selection) ([]int64, error) {
	type place struct {
		id       int64
		arrival  int
		position filter.Position
	}
	var places []place
	for found, err := range s.matching(ctx, r, sel) {
		if err != nil {
			return nil, err
		}
		// A key that shared the row's text would keep all of it alive.
		places = append(places, place{found.ID, len(places), sel.sort.Position(func(field string) any { return detached(found.Value(field)) })})
	}
	slices.SortFunc(places, func(a, b place) int { return cmp.Or(sel.sort.Compare(a.position, b.position), a.arrival-b.arrival) })
	ids := make([]int64, len(places))
	for i, p := range places {
		ids[i] = p.id
	}
	return ids, nil
}

func detached(value any) any {
	if text, ok := value.(string); ok {
		return string([]byte(text))
	}
	return value
}

func (s *Service) getRows(ctx context.Context, c *op.Caller, in RowQuery) (Rows, error) {
	r, err := session.Find(ctx, s.DB, c, in.SessionID, "")
	if err != nil {
		return Rows{}, err
	}
	sel, err := selectRows(r, in.RowChoice, in.Fields)
	if err != nil {
		return Rows{}, err
	}
	if in.AsShown {
		if sel.Display, err = s.displayOf(ctx, c, r); err != nil {
			return Rows{}, err
		}
	}
	offset, err := offsetOf(in.Cursor)
	if err != nil {
		return Rows{}, err
	}
	// JSON with a limit or a cursor is a page, whether or not it is named as the format.
	paged := in.Limit > 0 || in.Cursor != ""
	if in.Format != "" && (in.Format != "json" || !paged) {
		if r.Status == session.Running && in.Format != "json" { // only JSON has a place to say that it is not whole
			return Rows{}, op.Conflict("%s is still running, so a file would lack rows; wait for it with get_session, or cancel it", r.ID)
		}
		return Rows{file: s.export(ctx, r, sel, in, offset)}, nil
	}
	limit := topRows
	if in.View == "table" {
		limit = tableRows
	}
	out, err := s.page(ctx, r, sel, offset, cmp.Or(in.Limit, limit))
	if err != nil {
		return Rows{}, err
	}
	if in.View == "table" {
		table := tableOf(r, out.Rows, sel)
		out.Columns, out.Note = table.Columns, table.Note
		show(ctx, &out, table.Rows, offset)
	} else {
		show(ctx, &out, out.Rows, offset)
	}
	return out, nil
}

// show puts on a page as many of its rows as its reader can take.
func show[T any](ctx context.Context, page *Rows, rows []T, offset int) {
	if forModel(ctx) {
		rows = FitRows(page, rows)
	}
	page.Shown, page.Rows, page.More = rows, page.Rows[:len(rows)], more(offset+len(rows), page.Total)
}

func (s *Service) page(ctx context.Context, r *session.Run, sel selection, offset, limit int) (Rows, error) {
	out := Rows{Status: r.Status, Total: r.Rows(sel.Span), Rows: []*session.Row{}, Display: sel.Display}
	if len(sel.terms)+len(sel.sort)+len(sel.Narrows) == 0 && !r.AwaitsLimit() {
		found, err := session.RankedPage(ctx, s.DB, r.Number, sel.Span, offset, limit)
		for i := 0; i < len(found) && err == nil; i++ {
			var row *session.Row
			row, err = found[i].Decode()
			out.Rows = append(out.Rows, sel.trim(row))
		}
		return out, err
	}
	sel.undecided = &out.Undecided
	ids, err := s.selectedIDs(ctx, r, sel)
	out.Total = len(ids)
	ids = ids[min(offset, len(ids)):]
	for found, err := range session.RowsByID(ctx, s.DB, ids[:min(limit, len(ids))]) {
		if err != nil {
			return Rows{}, err
		}
		row, err := found.Decode()
		if err != nil {
			return Rows{}, err
		}
		out.Rows = append(out.Rows, sel.trim(row))
	}
	return out, err
}

// trim leaves a row only the picked fields, and none of its evidence.
func (sel selection) trim(row *session.Row) *session.Row {
	if sel.fields != nil {
		maps.DeleteFunc(row.Fields, func(name string, _ any) bool { return !slices.Contains(sel.fields, name) })
		row.Raw, row.Criteria = nil, nil
	}
	return row
}

// offsetOf reads a cursor that more gave.
func offsetOf(cursor string) (int, error) {
	offset, err := strconv.ParseUint(cmp.Or(cursor, "0"), 10, 31)
	if err != nil {
		return 0, op.Invalid("cursor must be the next_cursor of an earlier page").With("field", "cursor")
	}
	return int(offset), nil
}

func more(shown, total int) op.More {
	if shown >= total {
		return op.More{}
	}
	return op.More{Truncated: true, NextCursor: strconv.Itoa(shown)}
}
