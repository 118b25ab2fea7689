package records

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"

	"errand/internal/core/op"
	"errand/internal/core/store"
	"errand/internal/records/record"
)

// forever is the last generation of a version that has no successor.
const forever = math.MaxInt32

// A row is one stored version of a record.
type row struct {
	record.Record
	object            *record.Object
	slot, born, until int64
	created, updated  store.Time
}

const (
	rowColumns = `slot, slot / 2, born, until, created_at, updated_at, stem, coalesce(identity, ''), coalesce(source, ''), coalesce(system, ''), fields`

	// generation is the current one of the space that is a query's first argument.
	generation = `coalesce((SELECT generation FROM record_spaces WHERE space = $1), 0)`
	current    = generation + ` BETWEEN born AND until`

	// ownedBy takes the space and the object. The plus signs rule out the index
	// on those two, which planners otherwise prefer to far better ones.
	ownedBy = `+space = $1 AND +object = $2`
)

func (r *row) columns() []any {
	k := &r.Keys
	return []any{&r.slot, &r.ID, &r.born, &r.until, &r.created, &r.updated, &k.Stem, &k.Identity, &k.Source, &k.System, (*document)(&r.Values)}
}

// document scans Values, whose numbers must be float64 to compare equal.
type document record.Values

func (d *document) Scan(src any) error {
	text, _ := src.(string)
	return json.Unmarshal([]byte(text), d)
}

func (r *row) String() string {
	return fmt.Sprintf("%s %d (%.60s)", r.object.Name, r.ID, r.Values.Text(record.Name))
}

// readRows returns the versions that meet a condition. Its arguments start with the space and the object's code.
func readRows(ctx context.Context, q store.Querier, o *record.Object, where string, args ...any) ([]*row, error) {
	var rows []*row
	for r, err := range store.Each(ctx, q, (*row).columns, `SELECT `+rowColumns+` FROM records WHERE `+where, args...) {
		if err != nil {
			return nil, err
		}
		r.object = o
		rows = append(rows, &r)
	}
	return rows, nil
}

// readRow returns the current version of a record.
func readRow(ctx context.Context, q store.Querier, space op.Space, o *record.Object, id int64) (*row, error) {
	if id < 1 || id > math.MaxInt64/2 {
		return nil, notFound(o, id)
	}
	r, err := store.One(ctx, q, (*row).columns,
		`SELECT `+rowColumns+` FROM records WHERE `+ownedBy+` AND slot IN ($3, $4) AND `+current, space, o.Code, 2*id, 2*id+1)
	if errors.Is(err, store.ErrNoRows) {
		return nil, notFound(o, id)
	}
	r.object = o
	return &r, err
}

// readByID returns the current versions of those records that exist.
func readByID(ctx context.Context, q store.Querier, space op.Space, o *record.Object, ids []int64) (map[int64]*row, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	args := store.Args{space, o.Code}
	where := ownedBy + ` AND ` + current + ` AND slot` + oneOf(isPostgres(q), &args, slotsOf(ids))
	rows, err := readRows(ctx, q, o, where, args...)
	byID := make(map[int64]*row, len(rows))
	for _, r := range rows {
		byID[r.ID] = r
	}
	return byID, err
}

func notFound(o *record.Object, id int64) error {
	return op.NotFound("No %s has the id %d", o.Name, id)
}

// slotsOf lists both slots of each record.
func slotsOf(ids []int64) []int64 {
	slots := make([]int64, 0, 2*len(ids))
	for _, id := range ids {
		slots = append(slots, 2*id, 2*id+1)
	}
	return slots
}

const (
	storedColumns = `records (slot, space, object, born, until, created_at, updated_at, company_id, contact_id,
		search, stem, identity, source, system, comparable, fields)`
	replacing = `ON CONFLICT (slot) DO UPDATE SET space = excluded.space, object = excluded.object, born = excluded.born, until = excluded.until,
		created_at = excluded.created_at, updated_at = excluded.updated_at, company_id = excluded.company_id, contact_id = excluded.contact_id,
		search = excluded.search, stem = excluded.stem, identity = excluded.identity, source = excluded.source, system = excluded.system,
		comparable = excluded.comparable, fields = excluded.fields`
)

// stored gives a row's columns in the order of storedColumns.
func (r *row) stored(space op.Space, schema record.Schema) []any {
	return []any{
		r.slot, space, r.object.Code, r.born, r.until,
		r.created.UnixMilli(), r.updated.UnixMilli(), orNull(r.Values.Link(record.CompanyID)), orNull(r.Values.Link(record.ContactID)),
		r.object.SearchText(r.Values), r.Keys.Stem, orNull(r.Keys.Identity), orNull(r.Keys.Source), orNull(r.Keys.System),
		store.JSONB{Valuer: store.JSON(new(schema.Comparable(r.Values)))}, store.JSON(&r.Values),
	}
}

func orNull[T comparable](v T) any {
	if v == *new(T) {
		return nil
	}
	return v
}
