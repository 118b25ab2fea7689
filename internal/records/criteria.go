package records

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"errand/internal/base/filter"
	"errand/internal/base/value"
	"errand/internal/core/op"
	"errand/internal/core/store"
	"errand/internal/records/record"
)

// Criteria choose records and order them. Empty ones choose every record.
type Criteria struct {
	Query  string        `json:"query,omitempty" max:"500"`
	Filter filter.Filter `json:"filter,omitempty" jsonschema:"All must hold. Fields: get_fields_schema."`
	Sort   string        `json:"sort,omitempty" jsonschema:"Fields; - for descending: -created_at,name"`
}

// criteria are what a search asks for, checked against the schema.
type criteria struct {
	schema record.Schema
	terms  filter.Terms
	sort   filter.Sort
	// stored is the number of the object's records, once they have been measured.
	stored int64
	// wholeTable is set if reading every stored record is quicker than finding these through an index.
	wholeTable bool
}

// check types criteria against a schema.
func check(schema record.Schema, in Criteria) (c criteria, err error) {
	fields := schema.Filterable()
	c.schema = schema
	if c.terms, err = fields.Check(in.Filter); err != nil {
		return criteria{}, invalid(err)
	}
	if c.sort, err = fields.Sort(in.Sort); err != nil {
		return criteria{}, invalid(err)
	}
	for _, t := range c.terms {
		if slices.ContainsFunc(t.Values, func(v filter.Value) bool { return strings.ContainsRune(v.Folded, 0) }) {
			return criteria{}, op.Invalid("A filter must not contain a NUL character")
		}
		if f, _ := schema.Lookup(t.Field.Name); f.Key == schema.Object.Identity && t.Op == filter.Eq {
			for i, v := range t.Values { // as a write would store it: a URL is its domain
				if stored, err := f.Read(v.Text); err == nil && stored != nil {
					t.Values[i].Folded = value.Fold(fmt.Sprint(stored))
				}
			}
		}
	}
	return c, nil
}

// invalid makes the caller's mistake of an error from a pure package.
func invalid(err error) error { return op.Invalid("%v", err) }

// resolve is check for criteria that are about to run, which also makes a
// misspelt stage an error rather than an empty result. Old criteria, those of a
// segment or a later page, may name a stage that has emptied since.
func resolve(ctx context.Context, tx *store.Tx, caller *op.Caller, schema record.Schema, in Criteria, old bool) (criteria, error) {
	o, space := schema.Object, caller.Space
	c, err := check(schema, in)
	if err != nil {
		return criteria{}, err
	}
	for _, t := range c.terms {
		switch f, _ := schema.Lookup(t.Field.Name); {
		case t.Op != filter.Eq:
		case f.Stage:
			err = spellStages(ctx, tx, space, o, f, t.Values, old)
		case f.Link != nil:
			err = followMerges(ctx, tx, space, f.Link, t.Values)
		}
		if err != nil {
			return criteria{}, err
		}
	}
	c.terms = append(c.terms, viewable(caller, o)...)
	return c, nil
}

// viewable gives the terms that leave out the activities which a caller may not view, as Object.Scopes decides it.
func viewable(caller *op.Caller, o *record.Object) (terms []filter.Term) {
	for f := range o.Links() {
		if o.Timeline && !caller.Scopes.Has(f.Link.View) {
			deleted := []filter.Value{{Text: f.Link.Name, Folded: f.Link.Name}}
			terms = append(terms,
				filter.Term{Field: filter.Field{Name: f.Name, Kind: f.Kind}, Op: filter.Exists, Not: true},
				filter.Term{Field: filter.Field{Name: record.DeletedLinks, Kind: filter.Text}, Op: filter.Contains, Values: deleted, Not: true})
		}
	}
	return terms
}

// measure counts the object's records, for a search that may have to look at them all.
func (c *criteria) measure(ctx context.Context, tx *store.Tx, space op.Space) error {
	everIssued, err := store.One(ctx, tx, func(last *int64) []any { return []any{&c.stored, last} },
		`SELECT (`+counted(`''`)+`), last FROM record_ids`, space, c.schema.Object.Code)
	c.wholeTable = !tx.Postgres && 2*c.stored > everIssued
	return err
}

// followMerges replaces the id of each merged record with that of the record which it is now a part of.
func followMerges(ctx context.Context, tx *store.Tx, space op.Space, o *record.Object, ids []filter.Value) error {
	for i, id := range ids {
		r, err := readRow(ctx, tx, space, o, int64(id.Number))
		if err != nil && op.CodeOf(err) != op.CodeNotFound {
			return err
		}
		if err == nil && r.ID != int64(id.Number) {
			ids[i].Number = float64(r.ID)
		}
	}
	return nil
}

func (c criteria) field(f filter.Field) record.Field {
	field, _ := c.schema.Lookup(f.Name)
	return field
}

// isIndexed tells whether the index of a field's values can answer a term.
func (c criteria) isIndexed(t filter.Term) bool {
	long := func(v filter.Value) bool { return len(v.Folded) >= sortedText }
	return c.field(t.Field).Indexed && t.Op == filter.Eq && !t.Not && !slices.ContainsFunc(t.Values, long)
}

// asksForLink tells whether the filter names the records that a match must link to.
func (c criteria) asksForLink() bool {
	return slices.ContainsFunc(c.terms, func(t filter.Term) bool { return c.field(t.Field).Link != nil && t.Op == filter.Eq && !t.Not })
}

// span gives the least and the greatest comparable value that pass a test of a number, a date or a boolean.
func span(kind filter.Kind, test filter.Op, v filter.Value) (least, greatest float64) {
	least, greatest = v.Number, v.Number
	switch kind {
	case filter.Bool:
		least, greatest = record.Bit(v.Bool), record.Bit(v.Bool)
	case filter.Date: // it stands for a span of time, such as all of a month
		least, greatest = float64(v.From.Unix()), float64(v.Until.Unix()-1)
	default:
	}
	switch test {
	case filter.Lt:
		return -math.MaxFloat64, math.Nextafter(least, math.Inf(-1))
	case filter.Lte:
		return -math.MaxFloat64, greatest
	case filter.Gt:
		return math.Nextafter(greatest, math.Inf(1)), math.MaxFloat64
	case filter.Gte:
		return least, math.MaxFloat64
	default:
		return least, greatest
	}
}

// mostStages is the number of distinct values beyond which a field is not a list of stages.
const mostStages = 200

// spellStages replaces each value with the stage in use that it means: "Closed Won" for "closed_won".
func spellStages(ctx context.Context, tx *store.Tx, space op.Space, o *record.Object, f record.Field, values []filter.Value, old bool) error {
	stage := `comparable ->> '` + f.Key + `'`
	from := ` FROM records WHERE space = $1 AND object = $2 AND ` + current + ` AND ` + stage

	// Listing the stages reads every record, while finding one that is spelt right seldom takes long.
	used := true
	for i := 0; used && i < len(values); i++ {
		var err error
		if used, err = store.Value[bool](ctx, tx, `SELECT EXISTS (SELECT 1`+from+` = $3)`, space, o.Code, values[i].Folded); err != nil {
			return err
		}
	}
	if used {
		return nil
	}
	rows, err := readRows(ctx, tx, o, `slot IN (SELECT min(slot)`+from+` IS NOT NULL GROUP BY `+stage+` LIMIT $3)`, space, o.Code, mostStages+1)
	if err != nil || len(rows) > mostStages {
		return err
	}
	stages := filter.Fields{{Name: f.Name, Kind: f.Kind, Choices: commonValues(rows, f.Key)}}
	for i, v := range values {
		if terms, err := stages.Check(filter.Filter{{Field: f.Name, Value: v.Text}}); err == nil {
			values[i] = terms[0].Values[0]
		} else if !old {
			return invalid(err)
		}
	}
	return nil
}
