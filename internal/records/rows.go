package records

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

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
	origin            origin
}

// An origin is the id and the time of creation that a record had in the installation whose export it came from.
type origin struct{ id, created int64 }

const (
	rowColumns = `slot, slot / 2, born, until, created_at, updated_at, stem, coalesce(identity, ''), coalesce(source, ''), coalesce(system, ''), fields,
		coalesce(merged_into, 0), coalesce(origin_id, 0), coalesce(origin_at, 0)`

	// generation is the current one of the space that is a query's first argument.
	generation = `coalesce((SELECT generation FROM record_spaces WHERE space = $1), 0)`
	current    = generation + ` BETWEEN born AND until`

	// ownedBy takes the space and the object. The plus signs rule out the index
	// on those two, which planners otherwise prefer to far better ones.
	ownedBy = `+space = $1 AND +object = $2`
	// ownedOrMerged also takes the records that were merged into others, whose object is stored negated.
	ownedOrMerged = `+space = $1 AND abs(object) = $2`
)

func (r *row) columns() []any {
	k := &r.Keys
	return []any{
		&r.slot, &r.ID, &r.born, &r.until, &r.created, &r.updated, &k.Stem, &k.Identity, &k.Source, &k.System, (*document)(&r.Values),
		&r.MergedInto, &r.origin.id, &r.origin.created,
	}
}

// document stores and scans Values, whose numbers must be float64 to compare equal. For a map, encoding/json takes five times as long.
type document record.Values

func (d *document) Scan(src any) error {
	text, _ := src.(string)
	values := make(document, strings.Count(text, `":`))
	for key, v := range gjson.Parse(text).ForEach {
		values[key.Str] = v.Value()
	}
	*d = values
	return nil
}

func (d document) Value() (driver.Value, error) {
	out := append(make([]byte, 0, 512), '{')
	for key, v := range d {
		if len(out) > 1 {
			out = append(out, ',')
		}
		out = append(gjson.AppendJSONString(out, key), ':')
		switch v := v.(type) {
		case string:
			out = gjson.AppendJSONString(out, v)
		case float64:
			out = strconv.AppendFloat(out, v, 'f', -1, 64)
		case bool:
			out = strconv.AppendBool(out, v)
		default:
			return nil, fmt.Errorf("the field %s holds a %T", key, v)
		}
	}
	return string(append(out, '}')), nil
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

// readRow returns the current version of a record or, if it was merged, of the record that it is now a part of.
func readRow(ctx context.Context, q store.Querier, space op.Space, o *record.Object, id int64) (*row, error) {
	for next := id; validID(next); {
		r, err := store.One(ctx, q, (*row).columns,
			`SELECT `+rowColumns+` FROM records WHERE `+ownedOrMerged+` AND slot IN ($3, $4) AND `+current, space, o.Code, 2*next, 2*next+1)
		if errors.Is(err, store.ErrNoRows) {
			break
		}
		if err != nil || r.MergedInto == 0 {
			r.object = o
			return &r, err
		}
		next = r.MergedInto
	}
	return nil, notFound(o, id)
}

func validID(id int64) bool { return 0 < id && id < record.NumberLimit }

// readByID returns those of the records that exist, with only what is shown of them: the id, the times and the values.
func readByID(ctx context.Context, q store.Querier, space op.Space, o *record.Object, ids []int64) (map[int64]*row, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	args := store.Args{space, o.Code}
	query := `SELECT slot / 2, created_at, updated_at, fields FROM records WHERE ` + ownedBy + ` AND ` + current + ` AND slot` + oneOf(isPostgres(q), &args, slotsOf(ids))
	rows, err := store.All(ctx, q, func(r *row) []any { return []any{&r.ID, &r.created, &r.updated, (*document)(&r.Values)} }, query, args...)
	byID := make(map[int64]*row, len(rows))
	for i := range rows {
		rows[i].object, byID[rows[i].ID] = o, &rows[i]
	}
	return byID, err
}

func notFound(o *record.Object, id int64) error {
	return op.NotFound("No %s has the id %d", o.Name, id)
}

func idsOf(rows []*row) []int64 {
	ids := make([]int64, len(rows))
	for i, r := range rows {
		ids[i] = r.ID
	}
	return ids
}

// slotsOf lists both slots of each record.
func slotsOf(ids []int64) []int64 {
	slots := make([]int64, 0, 2*len(ids))
	for _, id := range ids {
		if validID(id) {
			slots = append(slots, 2*id, 2*id+1)
		}
	}
	return slots
}

const (
	storedColumns = `records (slot, space, object, born, until, created_at, updated_at, search, stem, identity, source, system,
		comparable, fields, merged_into, origin_id, origin_at, company_id, contact_id, opportunity_id)`
	replacing = `ON CONFLICT (slot) DO UPDATE SET space = excluded.space, object = excluded.object, born = excluded.born, until = excluded.until,
		created_at = excluded.created_at, updated_at = excluded.updated_at, company_id = excluded.company_id, contact_id = excluded.contact_id,
		search = excluded.search, stem = excluded.stem, identity = excluded.identity, source = excluded.source, system = excluded.system,
		comparable = excluded.comparable, fields = excluded.fields, merged_into = excluded.merged_into, opportunity_id = excluded.opportunity_id`
)

// stored gives a row's columns in the order of storedColumns. A merged record is in no search, and links to nothing.
func (r *row) stored(space op.Space, schema record.Schema) []any {
	code, live := r.object.Code, r.Values
	if r.MergedInto != 0 {
		code, live = -code, nil
	}
	return []any{
		r.slot, space, code, r.born, r.until, r.created.UnixMilli(), r.updated.UnixMilli(),
		schema.SearchText(live), r.Keys.Stem, orNull(r.Keys.Identity), orNull(r.Keys.Source), orNull(r.Keys.System),
		store.JSONB{Valuer: document(schema.Comparable(live))}, document(r.Values),
		orNull(r.MergedInto), orNull(r.origin.id), orNull(r.origin.created),
		orNull(live.Link(record.CompanyID)), orNull(live.Link(record.ContactID)), orNull(live.Link(record.OpportunityID)),
	}
}

func orNull[T comparable](v T) any {
	if v == *new(T) {
		return nil
	}
	return v
}
