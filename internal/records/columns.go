package records

import (
	"context"
	"errors"
	"maps"
	"math"
	"slices"
	"strings"
	"sync"
	"time"

	"errand/internal/base/filter"
	"errand/internal/core/op"
	"errand/internal/core/store"
	"errand/internal/records/record"
)

// A columnCache keeps in memory the fields by which many records are filtered, sorted or grouped, at
// eight bytes a value. A column is read when a search first needs it, and kept current from the
// history, so writes and imports pay nothing for it and any number of servers can each have one.
type columnCache struct {
	mu   sync.Mutex
	sets map[columnOwner]*columnSet
}

type columnOwner struct {
	space  op.Space
	object *record.Object
}

const (
	// defaultCacheFrom is the number of records below which the database answers within a few milliseconds.
	defaultCacheFrom = 5000
	// maxCachedValues bounds the cache at 128 MB, apart from the columns of the searches under way.
	maxCachedValues = 16 << 20
	// maxDictionary bounds a text column's distinct values, in bytes. Names and descriptions pass it, and stay with the database.
	maxDictionary = 4 << 20
	// maxCustomDictionary holds a million different short codes.
	maxCustomDictionary = 80 << 20
	// maxCatchUp is the number of changes beyond which reading the columns anew is quicker.
	maxCatchUp = 20_000
	// cacheIdle is how long the columns of an object outlast its last search.
	cacheIdle = 8 * time.Hour
)

// A columnSet holds some columns of one object's records, as one snapshot saw them.
type columnSet struct {
	lock chan struct{}
	// expiry, used and size belong to the cache's mutex.
	expiry *time.Timer
	used   time.Time
	size   int

	generation, revision, lastEvent int64
	// ids ascend. A deleted record keeps its place, and is marked as gone.
	ids     []int64
	gone    []bool
	columns map[string]*column // by the field's key
}

// A column has a comparable value for each record, or NaN for none. For text, the value is an index into texts.
type column struct {
	field  record.Field
	values []float64

	texts     []string
	indexes   map[string]int
	textBytes int
}

func (c *column) overflowed() bool {
	return c.textBytes > maxCustomDictionary || c.textBytes > maxDictionary && !c.field.Custom
}

// size counts in values of eight bytes.
func (c *column) size() int {
	if c.texts == nil {
		return len(c.values)
	}
	return len(c.values) + c.textBytes/8
}

// with runs fn while no other search uses the object's columns.
func (c *columnCache) with(ctx context.Context, space op.Space, o *record.Object, fn func(*columnSet) error) error {
	set := c.use(columnOwner{space, o})
	select {
	case set.lock <- struct{}{}:
	case <-ctx.Done():
		return ctx.Err()
	}
	defer func() { <-set.lock }()
	err := fn(set)
	c.resize(set)
	return err
}

func (c *columnCache) use(owner columnOwner) *columnSet {
	c.mu.Lock()
	defer c.mu.Unlock()
	set := c.sets[owner]
	if set == nil {
		set = &columnSet{lock: make(chan struct{}, 1)}
		set.expiry = time.AfterFunc(cacheIdle, func() {
			c.mu.Lock()
			defer c.mu.Unlock()
			delete(c.sets, owner)
		})
		c.sets[owner] = set
	}
	set.used = time.Now()
	set.expiry.Reset(cacheIdle)
	return set
}

// resize drops the other sets, the least recently used first, while the cache is too large.
func (c *columnCache) resize(grown *columnSet) {
	c.mu.Lock()
	defer c.mu.Unlock()
	grown.size = grown.values()
	size := 0
	for _, owner := range slices.SortedFunc(maps.Keys(c.sets), func(a, b columnOwner) int { return c.sets[b].used.Compare(c.sets[a].used) }) {
		set := c.sets[owner]
		size += set.size
		if size > maxCachedValues && set != grown {
			set.expiry.Stop()
			delete(c.sets, owner)
		}
	}
}

func (set *columnSet) values() int {
	n := len(set.ids)
	for _, c := range set.columns {
		n += c.size()
	}
	return n
}

// errNotCached leaves a search to the database.
var errNotCached = errors.New("a field has too many different texts to cache")

// prepare brings the set up to the selection's snapshot, with a column for each field.
func (set *columnSet) prepare(ctx context.Context, s *selection, fields []record.Field) error {
	if slices.ContainsFunc(fields, func(f record.Field) bool {
		known := set.columns[f.Key]
		return f.IsPhone() || known != nil && known.overflowed()
	}) {
		return errNotCached
	}
	if set.values()+len(fields)*len(set.ids) > maxCachedValues {
		maps.DeleteFunc(set.columns, func(key string, _ *column) bool {
			return !slices.ContainsFunc(fields, func(f record.Field) bool { return f.Key == key })
		})
	}
	if err := set.catchUp(ctx, s); err != nil {
		set.ids, set.gone, set.columns = nil, nil, nil
		return err
	}
	return set.addColumns(ctx, s, fields)
}

// catchUp reads again the records that the history names since the set was last used. After an import it empties the set.
func (set *columnSet) catchUp(ctx context.Context, s *selection) error {
	now, err := store.One(ctx, s.tx, func(n *[2]int64) []any { return []any{&n[0], &n[1]} },
		`SELECT generation, revision FROM record_spaces WHERE space = $1`, s.space)
	if err != nil && !errors.Is(err, store.ErrNoRows) {
		return err
	}
	generation, revision := now[0], now[1]
	if set.columns != nil && revision == set.revision {
		return nil
	}
	usable := len(set.ids) > 0 && generation == set.generation && revision > set.revision
	var changed []int64
	if usable {
		changed, err = store.All(ctx, s.tx, store.Itself[int64], `SELECT record_id FROM record_history WHERE `+ownedBy+` AND id > $3 AND born <= $4 LIMIT $5`,
			s.space, s.schema.Object.Code, set.lastEvent, generation, maxCatchUp)
		if err != nil {
			return err
		}
	}
	set.generation, set.revision = generation, revision
	if set.lastEvent, err = store.Value[int64](ctx, s.tx, lastEventInSpace, s.space); err != nil {
		return err
	}
	if !usable || len(changed) == maxCatchUp {
		set.ids, set.gone, set.columns = nil, nil, map[string]*column{}
		return nil
	}
	return set.reread(ctx, s, changed)
}

func (set *columnSet) reread(ctx context.Context, s *selection, ids []int64) error {
	if len(ids) == 0 {
		return nil
	}
	for _, id := range ids {
		if i, found := slices.BinarySearch(set.ids, id); found {
			set.gone[i] = true
		}
	}
	args := store.Args{s.space, s.schema.Object.Code}
	source := `records WHERE ` + ownedBy + ` AND ` + current + ` AND slot` + oneOf(s.tx.Postgres, &args, slotsOf(ids))
	columns := slices.DeleteFunc(slices.Collect(maps.Values(set.columns)), (*column).overflowed)
	err := set.read(ctx, s, source, args, columns)
	if errors.Is(err, errNotCached) { // the read ended early
		set.ids, set.gone, set.columns = nil, nil, map[string]*column{}
		return nil
	}
	return err
}

func (set *columnSet) addColumns(ctx context.Context, s *selection, fields []record.Field) error {
	var added []*column
	for _, f := range fields {
		if set.columns[f.Key] == nil {
			set.columns[f.Key] = &column{field: f, values: slices.Repeat([]float64{math.NaN()}, len(set.ids)), indexes: map[string]int{}}
			added = append(added, set.columns[f.Key])
		}
	}
	wasEmpty := len(set.ids) == 0
	if len(added) == 0 && !wasEmpty {
		return nil
	}
	all := criteria{schema: s.schema, wholeTable: s.wholeTable}.compile(s.tx, s.space, nil)
	err := set.read(ctx, s, all.source, all.args, added)
	if err == nil {
		return nil
	}
	for _, c := range added {
		if c.overflowed() { // it stays, so that it is not tried again
			c.values, c.texts, c.indexes = nil, nil, nil
		} else {
			delete(set.columns, c.field.Key)
		}
	}
	if wasEmpty {
		set.ids, set.gone = nil, nil
	}
	return err
}

// read puts the records of a source into some of the set's columns.
func (set *columnSet) read(ctx context.Context, s *selection, source string, args store.Args, columns []*column) error {
	var id int64
	selected, targets := []string{`slot / 2`}, []any{&id}
	cells := make([]cell, len(columns))
	for i, c := range columns {
		cells[i].column = c
		selected, targets = append(selected, s.comparable(c.field)), append(targets, &cells[i])
	}
	rows, err := s.tx.Query(ctx, `SELECT `+strings.Join(selected, ", ")+` FROM `+source+` ORDER BY slot`, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for next := 0; rows.Next(); next++ {
		if err := rows.Scan(targets...); err != nil {
			return err
		}
		next = set.place(id, next)
		set.gone[next] = false
		for _, c := range cells {
			if c.overflowed() {
				return errNotCached
			}
			c.values[next] = c.value
		}
	}
	return rows.Err()
}

// place returns the index of a record, which is likely to be the one guessed, and makes room for a new one.
func (set *columnSet) place(id int64, guess int) int {
	if guess < len(set.ids) && set.ids[guess] == id {
		return guess
	}
	i, found := slices.BinarySearch(set.ids[guess:], id)
	i += guess
	if !found {
		set.ids, set.gone = slices.Insert(set.ids, i, id), slices.Insert(set.gone, i, false)
		for _, c := range set.columns {
			if !c.overflowed() {
				c.values = slices.Insert(c.values, i, math.NaN())
			}
		}
	}
	return i
}

// A cell scans one value of a column.
type cell struct {
	*column
	value float64
}

func (c *cell) Scan(src any) error {
	switch v := src.(type) {
	case float64:
		c.value = v
	case int64:
		c.value = float64(v)
	case string:
		i, known := c.indexes[v]
		if !known {
			const overhead = 64 // of a string in a list and in a map
			i = len(c.texts)
			c.texts, c.indexes[v], c.textBytes = append(c.texts, v), i, c.textBytes+len(v)+overhead
		}
		c.value = float64(i)
	default:
		c.value = math.NaN()
	}
	return nil
}

func (c *column) isText() bool { return c.field.Kind == filter.Text }
