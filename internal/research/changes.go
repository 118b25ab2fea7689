package research

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"errand/internal/core/op"
	"errand/internal/core/store"
)

// sampleSize is how many changes of each kind a diff shows.
const sampleSize = 4

// changeKinds are in the order that changes are stored in.
var changeKinds = []string{"added", "changed", "removed"}

// A Change is one row's difference between two runs.
type Change struct {
	Kind      string            `json:"change" jsonschema:"added, changed or removed."`
	RowID     string            `json:"row_id"`
	Title     string            `json:"title"`
	URL       string            `json:"url,omitempty"`
	SourceURL string            `json:"source_url"`
	Qualified bool              `json:"qualified" jsonschema:"The row qualifies, or did."`
	Before    map[string]any    `json:"before,omitempty" jsonschema:"The values that changed, or all those of a removed row."`
	After     map[string]any    `json:"after,omitempty" jsonschema:"The values that changed, or all those of an added row."`
	RawBefore map[string]string `json:"raw_before,omitempty" jsonschema:"The page's wording, wherever that differs from the value."`
	RawAfter  map[string]string `json:"raw_after,omitempty"`
}

type storedChange struct {
	id   int64
	data string // a Change in JSON
}

// storeChanges commits the changes of one kind from a place on, and returns a sample of them.
func (w *worker) storeChanges(ctx context.Context, kind string, records []record, place int) (sample []Change, _ error) {
	for batch := range slices.Chunk(records, scanBatch) {
		rows, err := w.rowsOf(ctx, batch)
		if err != nil {
			return nil, err
		}
		for _, r := range batch {
			change := r.describe(kind, rows)
			data, err := op.Marshal(change)
			if err != nil {
				return nil, err
			}
			w.batch.changes = append(w.batch.changes, storedChange{sightingsBase(w.run.number) + int64(place), string(data)})
			if place++; len(sample) < sampleSize {
				sample = append(sample, change.shortened())
			}
		}
		if err := w.commit(ctx); err != nil {
			return nil, err
		}
	}
	return sample, nil
}

// writeChanges replaces what an interrupted comparison left.
func writeChanges(ctx context.Context, tx *store.Tx, changes []storedChange) error {
	return store.Insert(ctx, tx, "changes (id, data)", changes, func(c storedChange) []any { return []any{c.id, c.data} },
		"ON CONFLICT (id) DO UPDATE SET data = excluded.data")
}

// rowsOf reads the sightings that records name, by id.
func (w *worker) rowsOf(ctx context.Context, records []record) (map[int64]*Row, error) {
	var ids []int64
	for _, r := range records {
		ids = append(ids, r.shown, r.mine, r.theirs)
	}
	slices.Sort(ids)
	rows := map[int64]*Row{}
	for s, err := range inOrder(ctx, w.DB, slices.Compact(ids)) {
		if err != nil {
			return nil, err
		}
		rows[s.id] = &Row{Row: s.listing()}
	}
	return rows, nil
}

func (r record) describe(kind string, rows map[int64]*Row) Change {
	row := rows[r.mine]
	c := Change{Kind: kind, RowID: rows[r.shown].ID, Title: row.Title, URL: row.URL, SourceURL: row.Source.URL, Qualified: r.qualified()}
	switch kind {
	case "added":
		c.After, c.RawAfter = row.Fields, row.Raw
	case "removed":
		c.Before, c.RawBefore = row.Fields, row.Raw
	default:
		c.compare(rows[r.theirs], row)
		if r.overturned() {
			c.Before["verdict"], c.After["verdict"] = verdictNames[r.there], verdictNames[r.here]
		}
	}
	return c
}

func (c *Change) compare(old, row *Row) {
	c.Before, c.After = map[string]any{}, map[string]any{}
	for _, name := range slices.Concat([]string{"title", "url"}, slices.Collect(maps.Keys(old.Fields)), slices.Collect(maps.Keys(row.Fields))) {
		if was, is := old.value(name), row.value(name); steady(map[string]any{name: was}) != steady(map[string]any{name: is}) {
			c.Before[name], c.After[name] = was, is
		}
	}
	c.RawBefore, c.RawAfter = only(old.Raw, c.Before), only(row.Raw, c.After)
}

// only gives the part of all whose names are in wanted.
func only[V any](all map[string]V, wanted map[string]any) map[string]V {
	kept := map[string]V{}
	for name := range wanted {
		if value, ok := all[name]; ok {
			kept[name] = value
		}
	}
	return kept
}

// shortened keeps a change small enough for a digest or a webhook: its six shortest values, cut.
func (c Change) shortened() Change {
	const maxValues, maxBytes = 6, 150
	values := c.After
	if values == nil {
		values = c.Before
	}
	size := func(value any) int { encoded, _ := op.Marshal(value); return len(encoded) }
	names := slices.SortedFunc(maps.Keys(values), func(a, b string) int { return cmp.Or(size(values[a])-size(values[b]), cmp.Compare(a, b)) })
	shown := map[string]any{}
	for _, name := range names[:min(len(names), maxValues)] {
		shown[name] = nil
	}
	c.Title, c.Before, c.After, c.RawBefore, c.RawAfter = storable(c.Title, 200), only(c.Before, shown), only(c.After, shown), only(c.RawBefore, shown), only(c.RawAfter, shown)
	for _, values := range []map[string]any{c.Before, c.After} {
		for name, value := range values {
			if text, ok := value.(string); ok && len(text) > maxBytes {
				values[name] = storable(text, maxBytes) + "…"
			}
		}
	}
	return c
}

// ChangeQuery asks for a page of what a refresh found.
type ChangeQuery struct {
	SessionRef
	Kind   string `json:"change,omitempty" enum:"added,changed,removed" jsonschema:"Default: all three, in this order."`
	Limit  int    `json:"limit,omitempty" min:"1" max:"1000" jsonschema:"Default: 25."`
	Cursor string `json:"cursor,omitempty" jsonschema:"The next_cursor of the page before."`
}

// Changes is one page of a refresh's changes. Within each kind, those of qualified rows come first.
type Changes struct {
	RefreshOf string   `json:"refresh_of"`
	Total     int      `json:"total"`
	Changes   []Change `json:"changes"`
	op.More
}

func (s *Service) getChanges(ctx context.Context, c *op.Caller, in ChangeQuery) (out Changes, err error) {
	r, err := refreshable(ctx, s.DB, c.Space, in.SessionID, "")
	if err != nil {
		return out, err
	}
	if r.Diff == nil {
		return out, op.Conflict("%s is not an answered refresh, so it has no changes; use the id that refresh gives", r.ID)
	}
	offset, err := offsetOf(in.Cursor)
	if err != nil {
		return out, err
	}
	edges := []int{0, r.Diff.Added, r.Diff.Added + r.Diff.Changed, r.Diff.Added + r.Diff.Changed + r.Diff.Removed}
	from, to := 0, edges[len(changeKinds)]
	if i := slices.Index(changeKinds, in.Kind); i >= 0 {
		from, to = edges[i], edges[i+1]
	}
	out = Changes{RefreshOf: r.Parent, Total: to - from}
	out.Changes, err = store.All(ctx, s.DB, func(c *Change) []any { return []any{store.JSON(c)} },
		`SELECT data FROM changes WHERE id >= $1 AND id < $2 ORDER BY id LIMIT $3`,
		sightingsBase(r.number)+int64(from+offset), sightingsBase(r.number)+int64(to), cmp.Or(in.Limit, topRows))
	if forModel(ctx) {
		out.Changes = fitRows(Changes{RefreshOf: r.Parent}, out.Changes)
	}
	out.More = more(offset+len(out.Changes), out.Total)
	return out, err
}
