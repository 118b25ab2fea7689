package records

import (
	"context"
	"errors"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"errand/internal/base/filter"
	"errand/internal/core/store"
	"errand/internal/records/record"
)

// A columnSet holds some columns of one object's records, as one snapshot saw them.
type columnSet struct {
	lock chan struct{}
	// expiry, used and size belong to the cache's mutex.
	expiry *time.Timer
	used   time.Time
	size   int

	state     spaceState
	lastEvent int64
	// ids ascend. A deleted record keeps its place, and is marked as gone.
	ids  []int64
	gone []bool
	// columns are by the field's key. The map is nil until the ids have been read.
	columns map[string]*column
	// matches are those of the latest scan, as ascending indexes into the columns.
	matches []int32
}

// A spaceState is what record_spaces says in one snapshot.
type spaceState struct{ generation, revision, packedEvent int64 }

func (v *spaceState) columns() []any { return []any{&v.generation, &v.revision, &v.packedEvent} }

// A column has a comparable value for each record, or NaN for none. For text, the value is an index into texts, which may repeat.
type column struct {
	field     record.Field
	values    []float64
	texts     []string
	textBytes int
}

func (c *column) isText() bool { return c.field.Kind == filter.Text }

func (set *columnSet) textBytes() (n int) {
	for _, c := range set.columns {
		n += c.textBytes
	}
	return n
}

func (set *columnSet) bytes() int { return 8*len(set.ids)*(2+len(set.columns)) + set.textBytes() }

func (set *columnSet) empty() { set.ids, set.gone, set.columns, set.matches = nil, nil, nil, nil }

// errNotCached leaves a search to the database.
var errNotCached = errors.New("a field has too much text to cache, or too many records have changed")

// maxCatchUp is the number of changes beyond which asking the database is about as quick.
const maxCatchUp = 20_000

// prepare brings the set up to the selection's snapshot, with a column for each field.
func (set *columnSet) prepare(ctx context.Context, s *selection, fields []record.Field) error {
	if slices.ContainsFunc(fields, record.Field.IsPhone) {
		return errNotCached
	}
	if err := set.catchUp(ctx, s); err != nil {
		set.empty()
		if !errors.Is(err, errNotCached) {
			return err
		}
	}
	wanted, added := map[string]bool{}, map[string]*column{}
	for _, f := range fields {
		if wanted[f.Key] = true; set.columns[f.Key] == nil {
			added[f.Key] = &column{field: f}
		}
	}
	if set.columns != nil && len(added) == 0 {
		return nil
	}
	if err := set.makeRoom(ctx, s, wanted, added); err != nil {
		return err
	}
	return set.add(ctx, s, added)
}

// catchUp reads again the records that the history names since the set was last used. After an import, the stored blocks are the quicker way.
func (set *columnSet) catchUp(ctx context.Context, s *selection) error {
	was, since := set.state, set.lastEvent
	now, err := store.One(ctx, s.tx, (*spaceState).columns, `SELECT generation, revision, packed_event FROM record_spaces WHERE space = $1`, s.space)
	if err != nil && !errors.Is(err, store.ErrNoRows) {
		return err
	}
	if now == was && set.columns != nil {
		return nil
	}
	set.state = now
	if set.lastEvent, err = store.Value[int64](ctx, s.tx, lastEventInSpace, s.space); err != nil {
		return err
	}
	if set.columns == nil || now.generation != was.generation || now.revision < was.revision || set.textBytes() > maxCachedText {
		set.empty()
		return nil
	}
	changed, err := set.changedSince(ctx, s, since)
	if err != nil {
		return err
	}
	return set.reread(ctx, s, changed, set.columns)
}

func (set *columnSet) changedSince(ctx context.Context, s *selection, event int64) ([]int64, error) {
	ids, err := store.All(ctx, s.tx, store.Itself[int64], `SELECT record_id FROM record_history WHERE `+ownedBy+` AND id > $3 AND born <= $4 LIMIT $5`,
		s.space, s.schema.Object.Code, event, set.state.generation, maxCatchUp)
	if len(ids) == maxCatchUp {
		return nil, errNotCached
	}
	slices.Sort(ids)
	return slices.Compact(ids), err
}

// makeRoom drops the columns that are not wanted, if the added ones would not fit beside them.
func (set *columnSet) makeRoom(ctx context.Context, s *selection, wanted map[string]bool, added map[string]*column) error {
	args := store.Args{s.space, s.schema.Object.Code}
	query := `SELECT CAST(coalesce(sum(text_bytes), 0) AS BIGINT) FROM record_blocks WHERE space = $1 AND object = $2 AND field` +
		oneOf(s.tx.Postgres, &args, slices.AppendSeq([]string{}, maps.Keys(added)))
	text, err := store.Value[int](ctx, s.tx, query, args...)
	if err != nil {
		return err
	}
	if text <= maxCachedText && (set.textBytes()+text > maxCachedText || set.bytes()+8*len(set.ids)*len(added)+text > maxCachedBytes) {
		maps.DeleteFunc(set.columns, func(key string, _ *column) bool { return !wanted[key] })
	}
	if set.textBytes()+text > maxCachedText {
		return errNotCached
	}
	return nil
}

// add fills columns from their stored blocks, and from the records that have changed since those were packed.
func (set *columnSet) add(ctx context.Context, s *selection, added map[string]*column) error {
	changed, err := set.changedSince(ctx, s, set.state.packedEvent)
	if err != nil {
		return err
	}
	first := set.columns == nil
	if first {
		set.ids = make([]int64, 0, s.stored+blockIDs)
		err = s.storedBlocks(ctx, record.ID, func(b block) {
			for id := range b.all() {
				set.ids = append(set.ids, id)
			}
		})
		set.gone, set.columns = make([]bool, len(set.ids), cap(set.ids)), map[string]*column{}
	}
	for key, c := range added {
		c.values = make([]float64, len(set.ids), cap(set.ids))
		for i := range c.values {
			c.values[i] = math.NaN()
		}
		if set.columns[key] = c; err == nil {
			err = s.storedBlocks(ctx, key, func(b block) { set.fill(c, b) })
		}
	}
	if err == nil {
		err = set.reread(ctx, s, changed, added)
	}
	if err != nil && first {
		set.empty()
	} else if err != nil {
		maps.DeleteFunc(set.columns, func(key string, _ *column) bool { return added[key] != nil })
	}
	return err
}

// reread puts some records, as they are now, into some of the set's columns.
func (set *columnSet) reread(ctx context.Context, s *selection, ids []int64, columns map[string]*column) error {
	if len(ids) == 0 {
		return nil
	}
	fields := []record.Field{{Key: record.ID}}
	for _, c := range columns {
		fields = append(fields, c.field)
	}
	args := store.Args{s.space, s.schema.Object.Code}
	where := `slot` + oneOf(s.tx.Postgres, &args, slotsOf(ids))
	packers, err := packRecords(ctx, s.tx, fields, len(ids), where, args...)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(fields, func(f record.Field) bool { return packers[f.Key].textBytes == tooVaried }) {
		return errNotCached
	}
	for _, id := range ids {
		if i, found := slices.BinarySearch(set.ids, id); found {
			set.gone[i] = true
			for _, c := range columns {
				c.values[i] = math.NaN()
			}
		}
	}
	for id := range packers[record.ID].all() {
		i := set.place(id)
		set.gone[i] = false
	}
	for key, c := range columns {
		set.fill(c, packers[key].block)
	}
	return nil
}

// place returns the index of a record, and makes room for a new one.
func (set *columnSet) place(id int64) int {
	i, found := slices.BinarySearch(set.ids, id)
	if !found {
		set.ids, set.gone = slices.Insert(set.ids, i, id), slices.Insert(set.gone, i, false)
		for _, c := range set.columns {
			c.values = slices.Insert(c.values, i, math.NaN())
		}
	}
	return i
}

// fill puts a block's values into a column. It passes over the records that were deleted before the set was read.
func (set *columnSet) fill(c *column, b block) {
	firstText, isID := float64(len(c.texts)), c.field.Key == record.ID
	if len(b.texts) > 0 {
		c.texts = slices.AppendSeq(c.texts, strings.SplitSeq(string(b.texts[:len(b.texts)-1]), "\x00"))
		c.textBytes += b.textBytes
	}
	ids, i := set.ids, 0
	for id, value := range b.all() {
		if i == 0 {
			i, _ = slices.BinarySearch(ids, id)
		}
		for i < len(ids) && ids[i] < id {
			i++
		}
		if isID {
			value = float64(id)
		}
		if i < len(ids) && ids[i] == id {
			c.values[i] = firstText + value
		}
	}
}
