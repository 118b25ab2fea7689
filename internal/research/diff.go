package research

import (
	"context"
	"maps"
	"reflect"
	"slices"

	"errand/internal/crawl"
)

// sampleSize is how many changes of each kind a diff shows.
const sampleSize = 4

// A Diff is what a refresh found changed. A new order is no change.
type Diff struct {
	Added     int      `json:"added"`
	Removed   int      `json:"removed"`
	Changed   int      `json:"changed"`
	Qualified int      `json:"qualified" jsonschema:"How many of these concern a row that qualifies, or did."`
	Sample    []Change `json:"sample"`
}

// A Change is one row's difference between two runs.
type Change struct {
	Kind   string         `json:"change" jsonschema:"added, removed or changed."`
	RowID  string         `json:"row_id"`
	Title  string         `json:"title"`
	URL    string         `json:"url,omitempty"`
	Before map[string]any `json:"before,omitempty"`
	After  map[string]any `json:"after,omitempty"`
}

// A mark is what a diff needs to know of a sighting.
type mark struct {
	id, cluster, fingerprint int64
	standing                 standing
}

// markKey finds a sighting in another run. It names the site rather than the source, since
// which of a site's sources reaches its list may differ.
type markKey struct {
	site     *site
	identity string
}

// compare ends a refresh. It keeps the rows of the sources that could not be read again, then works out the diff.
func (w *worker) compare(ctx context.Context) error {
	if !w.run.Refresh {
		return nil
	}
	// A refresh has its parent's sources, under the same numbers.
	sites, known := make([]*site, len(w.run.Sources)), map[site]*site{}
	for i, src := range w.run.Sources {
		if known[src.site()] == nil {
			known[src.site()] = new(src.site())
		}
		sites[i] = known[src.site()]
	}
	marks := func(run int64) (map[markKey]mark, error) {
		all := map[markKey]mark{}
		for s, err := range arrivals(ctx, w.DB, run, 0) {
			if err != nil {
				return nil, err
			}
			key := markKey{sites[s.source], s.identity}
			if _, taken := all[key]; !taken {
				all[key] = mark{s.id, s.cluster, s.fingerprint, s.standing}
			}
		}
		return all, nil
	}
	after, err := marks(w.run.number)
	if err != nil {
		return err
	}
	read := w.run.sightings()
	err = w.inherit(ctx, func(s *sighting) bool {
		_, seen := after[markKey{sites[s.source], s.identity}]
		return !seen && w.run.Sources[s.source].Cursor.Status != crawl.OK
	})
	if err == nil && w.run.sightings() > read {
		after, err = marks(w.run.number)
	}
	if err != nil {
		return err
	}
	before, err := marks(w.run.parent)
	if err != nil {
		return err
	}
	w.run.Diff, err = w.diff(ctx, before, after)
	return err
}

// A record is one cluster, as it compares with the other run.
type record struct {
	mine, theirs int64 // the sightings to show; theirs is 0 unless they differ
	matched      bool
	qualified    bool
}

// differences gives, in order, the records of one run that the other lacks, and those that it has otherwise.
func differences(mine, theirs map[markKey]mark) (missing, changed []record) {
	records := make(map[int64]record, len(mine))
	for key, m := range mine {
		r := records[m.cluster]
		other, matched := theirs[key]
		if matched && other.fingerprint != m.fingerprint {
			r.mine, r.theirs = m.id, other.id
		} else if r.mine == 0 || r.theirs == 0 && m.standing != merged {
			r.mine = m.id
		}
		r.matched = r.matched || matched
		r.qualified = r.qualified || m.standing == qualified || matched && other.standing == qualified
		records[m.cluster] = r
	}
	maps.DeleteFunc(records, func(_ int64, r record) bool { return r.matched && r.theirs == 0 })
	for _, cluster := range slices.Sorted(maps.Keys(records)) {
		if r := records[cluster]; r.matched {
			changed = append(changed, r)
		} else {
			missing = append(missing, r)
		}
	}
	return missing, changed
}

func (w *worker) diff(ctx context.Context, before, after map[markKey]mark) (*Diff, error) {
	added, changed := differences(after, before)
	removed, _ := differences(before, after)
	d := &Diff{Added: len(added), Removed: len(removed), Changed: len(changed), Sample: []Change{}}
	for _, part := range []struct {
		kind    string
		records []record
	}{{"added", added}, {"changed", changed}, {"removed", removed}} {
		var first, rest []record
		for _, r := range part.records {
			if r.qualified {
				first = append(first, r)
			} else {
				rest = append(rest, r)
			}
		}
		d.Qualified += len(first)
		for _, r := range append(first, rest...)[:min(len(part.records), sampleSize)] {
			change, err := w.describe(ctx, part.kind, r)
			if err != nil {
				return nil, err
			}
			d.Sample = append(d.Sample, change)
		}
	}
	return d, nil
}

func (w *worker) describe(ctx context.Context, kind string, r record) (Change, error) {
	row, err := findRow(ctx, w.DB, r.mine)
	if err != nil {
		return Change{}, err
	}
	change := Change{Kind: kind, RowID: row.ID, Title: storable(row.Title, 200), URL: row.URL}
	if r.theirs == 0 {
		return change, nil
	}
	old, err := findRow(ctx, w.DB, r.theirs)
	if err != nil {
		return Change{}, err
	}
	change.Before, change.After = map[string]any{}, map[string]any{}
	const maxFieldsShown = 6
	for _, name := range slices.Concat([]string{"title", "url"}, slices.Sorted(maps.Keys(old.Fields)), slices.Sorted(maps.Keys(row.Fields))) {
		if was, is := old.value(name), row.value(name); !reflect.DeepEqual(was, is) && !crawl.Positional(name) && len(change.After) < maxFieldsShown {
			change.Before[name], change.After[name] = brief(was), brief(is)
		}
	}
	return change, nil
}

func brief(value any) any {
	const maxBytes = 150
	if text, ok := value.(string); ok && len(text) > maxBytes {
		return storable(text, maxBytes) + "…"
	}
	return value
}
