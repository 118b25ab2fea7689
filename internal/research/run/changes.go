package run

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"errand/internal/core/op"
	"errand/internal/research/extract"
	"errand/internal/research/session"
)

// sampleSize is how many changes of each kind a diff shows.
const sampleSize = 4

// storeChanges commits the changes of one kind from a place on, and returns a sample of them.
func (w *worker) storeChanges(ctx context.Context, kind string, records []record, place int) (sample []session.Change, _ error) {
	for batch := range slices.Chunk(records, session.ScanBatch) {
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
			w.batch.changes = append(w.batch.changes, session.StoredChange{ID: session.BaseID(w.run.Number) + int64(place), Data: string(data)})
			place++
			if len(sample) < sampleSize {
				sample = append(sample, shortened(change))
			}
		}
		if err := w.commit(ctx); err != nil {
			return nil, err
		}
	}
	return sample, nil
}

// A comparedRow is a row as its source gave it, without the fields that only number its list.
type comparedRow struct {
	session.Row
	source int
}

// rowsOf reads the stored rows that records name, by id.
func (w *worker) rowsOf(ctx context.Context, records []record) (map[int64]*comparedRow, error) {
	var ids []int64
	for _, r := range records {
		ids = append(ids, r.shown, r.mine, r.theirs)
	}
	slices.Sort(ids)
	rows := map[int64]*comparedRow{}
	for s, err := range session.RowsByID(ctx, w.DB, slices.Compact(ids)) {
		if err != nil {
			return nil, err
		}
		rows[s.ID] = w.compared(s.Source, s.Extracted())
	}
	return rows, nil
}

func (w *worker) compared(source int, row extract.Row) *comparedRow {
	for _, name := range w.run.Sources[source].Cursor.Numbering {
		delete(row.Fields, name)
	}
	return &comparedRow{session.Row{Row: row}, source}
}

func (r record) describe(kind string, rows map[int64]*comparedRow) session.Change {
	row := rows[r.mine]
	c := session.Change{Kind: kind, RowID: rows[r.shown].ID, Title: row.Title, URL: row.URL, SourceURL: row.Source.URL, Qualified: r.qualified()}
	switch kind {
	case "added":
		c.After, c.RawAfter = row.Fields, row.Raw
	case "removed":
		c.Before, c.RawBefore = row.Fields, row.Raw
	default:
		compare(&c, cmp.Or(r.before, rows[r.theirs]), row)
		if r.overturned() {
			c.Before["verdict"], c.After["verdict"] = session.VerdictNames[r.there], session.VerdictNames[r.here]
		}
	}
	return c
}

func compare(c *session.Change, old, row *comparedRow) {
	c.Before, c.After = map[string]any{}, map[string]any{}
	for _, name := range slices.Concat([]string{"title", "url"}, slices.Collect(maps.Keys(old.Fields)), slices.Collect(maps.Keys(row.Fields))) {
		if was, is := old.Value(name), row.Value(name); steady(map[string]any{name: was}) != steady(map[string]any{name: is}) {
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
func shortened(c session.Change) session.Change {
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
	c.Title, c.Before, c.After, c.RawBefore, c.RawAfter = session.Storable(c.Title, 200), only(c.Before, shown), only(c.After, shown), only(c.RawBefore, shown), only(c.RawAfter, shown)
	for _, values := range []map[string]any{c.Before, c.After} {
		for name, value := range values {
			if text, ok := value.(string); ok && len(text) > maxBytes {
				values[name] = session.Storable(text, maxBytes) + "…"
			}
		}
	}
	return c
}
