package records

import (
	"context"
	"fmt"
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
func resolve(ctx context.Context, tx *store.Tx, space op.Space, schema record.Schema, in Criteria, old bool) (criteria, error) {
	c, err := check(schema, in)
	if err != nil {
		return criteria{}, err
	}
	for _, t := range c.terms {
		if f, _ := schema.Lookup(t.Field.Name); f.Stage && t.Op == filter.Eq {
			if err := spellStages(ctx, tx, space, schema.Object, f, t.Values, old); err != nil {
				return criteria{}, err
			}
		}
	}
	if !tx.Postgres && in.Query == "" && len(c.terms)+len(c.sort) > 0 {
		c.wholeTable, err = store.Value[bool](ctx, tx, `SELECT 2 * (`+counted(`''`)+`) > last FROM record_ids`, space, schema.Object.Code)
	}
	return c, err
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
