package records

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"errand/internal/core/op"
	"errand/internal/core/store"
	"errand/internal/records/record"
)

// A view is a choice of fields to show.
type view struct {
	schema record.Schema
	// chosen holds the keys of fields that are shown even when empty.
	chosen []string
	// detailed adds all standard fields and, unless some are chosen, the custom ones that have a value.
	detailed bool
	uncut    bool
}

// listView shows the listed fields, and those that a search names.
func listView(wanted criteria, in SearchInput) (view, error) {
	names := slices.Clone(in.Fields)
	for _, term := range wanted.terms {
		names = append(names, term.Field.Name)
	}
	for _, key := range wanted.sort {
		names = append(names, key.Field.Name)
	}
	if in.Full {
		names = nil
	}
	return newView(wanted.schema, names, in.Full, in.Full)
}

func newView(schema record.Schema, names []string, detailed, uncut bool) (view, error) {
	v := view{schema: schema, detailed: detailed, uncut: uncut}
	for _, name := range names {
		f, err := schema.Find(name)
		if err != nil {
			return view{}, op.Invalid("fields: %v", err)
		}
		v.chosen = append(v.chosen, f.Key)
	}
	return v, nil
}

func (v view) shows(f record.Field, r *row) bool {
	switch {
	case f.Listed || slices.Contains(v.chosen, f.Key):
		return true
	case f.Custom:
		return v.detailed && len(v.chosen) == 0 && r.Values[f.Key] != nil
	}
	return v.detailed
}

func (v view) show(ctx context.Context, q store.Querier, c *op.Caller, rows []*row) ([]Record, error) {
	linked, err := readLinked(ctx, q, c, rows)
	if err != nil {
		return nil, err
	}
	records := make([]Record, len(rows))
	for i, r := range rows {
		shown := Record{ID: r.ID, detailed: v.detailed}
		for _, f := range v.schema.Fields {
			switch {
			case !v.shows(f, r):
			case f.Custom:
				shown.Custom = append(shown.Custom, Value{f.Name, r.Values[f.Key]})
			case f.Link != nil && c.Scopes.Has(f.Link.View):
				shown.Fields = append(shown.Fields, Value{f.Name, r.value(f)}, Value{f.Link.Name + "_name", linked[r.Values.Link(f.Key)].get(record.Name)})
			default:
				shown.Fields = append(shown.Fields, Value{f.Name, r.value(f)})
			}
		}
		if !v.uncut {
			shown.shorten(longestText)
		}
		records[i] = shown
	}
	return records, nil
}

// get returns a stored value, or nil if there is no record.
func (r *row) get(key string) any {
	if r == nil {
		return nil
	}
	return r.Values[key]
}

func (r *row) value(f record.Field) any {
	switch {
	case f.Key == record.ID:
		return r.ID
	case f.Key == record.CreatedAt:
		return r.created
	case f.Key == record.UpdatedAt:
		return r.updated
	case f.Link != nil && r.Values[f.Key] != nil:
		return r.Values.Link(f.Key)
	}
	return r.Values[f.Key]
}

// readLinked reads the records that rows of one object link to, as far as the caller may see them.
func readLinked(ctx context.Context, q store.Querier, c *op.Caller, rows []*row) (map[int64]*row, error) {
	linked := map[int64]*row{}
	if len(rows) == 0 {
		return linked, nil
	}
	for f := range rows[0].object.Links() {
		var ids []int64
		for _, r := range rows {
			if id := r.Values.Link(f.Key); id != 0 && c.Scopes.Has(f.Link.View) {
				ids = append(ids, id)
			}
		}
		targets, err := readByID(ctx, q, c.Space, f.Link, ids)
		if err != nil {
			return nil, err
		}
		maps.Copy(linked, targets)
	}
	return linked, nil
}

// GetInput asks for one record.
type GetInput struct {
	Key
	Fields []string `json:"fields,omitempty" max:"20" jsonschema:"Custom fields to return instead of the first 20."`
	Full   bool     `json:"full,omitempty" rest:"only" jsonschema:"Return the record uncut."`
}

func (s *Service) get(ctx context.Context, c *op.Caller, o *record.Object, in GetInput) (Record, error) {
	r, err := readRow(ctx, s.DB, c.Space, o, in.ID)
	if err != nil {
		return Record{}, err
	}
	if needView(c, o, r.Values) != nil {
		return Record{}, notFound(o, in.ID)
	}
	schema, err := readSchema(ctx, s.DB, c.Space, o)
	if err != nil {
		return Record{}, err
	}
	view, err := newView(schema, in.Fields, true, in.Full)
	if err != nil {
		return Record{}, err
	}
	shown, err := view.showOne(ctx, s.DB, c, r)
	if err != nil {
		return Record{}, err
	}
	shown.Timeline, err = s.timeline(ctx, c, r)
	return shown, err
}

// needView refuses a caller who may not view a record with these values.
func needView(c *op.Caller, o *record.Object, values record.Values) error {
	if c.Scopes&anyView == 0 {
		return c.Need(cmp.Or(o.View, anyView))
	}
	return c.Need(o.Scopes(values))
}

func (v view) showOne(ctx context.Context, q store.Querier, c *op.Caller, r *row) (Record, error) {
	records, err := v.show(ctx, q, c, []*row{r})
	if err != nil {
		return Record{}, err
	}
	return records[0], nil
}
