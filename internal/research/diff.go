package research

import (
	"context"
	"hash/maphash"
	"maps"
	"slices"
)

// sampleSize is how many changes of each kind a diff shows.
const sampleSize = 4

// A Diff is what a refresh found changed. A new order is no change.
type Diff struct {
	Added     int      `json:"added"`
	Removed   int      `json:"removed"`
	Changed   int      `json:"changed"`
	Qualified int      `json:"qualified" jsonschema:"How many of these concern a row that qualifies, or did."`
	FirstRead int      `json:"first_read,omitempty" jsonschema:"Rows on pages that the earlier run never reached. They do not count as added."`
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

// A mark is what a diff needs to know of a sighting. Hashes keep a large diff small. They go by
// the site rather than the source, since which of a site's sources reaches its list may differ.
type mark struct {
	id, cluster       int64
	identity, content uint64
	standing          standing
	source            int
}

// marks are a run's sightings, in order of arrival.
type marks struct {
	all        []mark
	byIdentity map[uint64]int32
	contents   map[uint64]struct{}
}

func (m *marks) says(content uint64) bool {
	_, found := m.contents[content]
	return found
}

// sites gives a hash of each source's site.
func (r *run) sites() (sites []uint64) {
	for _, src := range r.Sources {
		sites = append(sites, maphash.Comparable(keySeed, src.site()))
	}
	return sites
}

// markOf serves for the refreshed run too, whose sources have the same numbers.
func markOf(s *sighting, sites []uint64) mark {
	site := sites[s.source]
	return mark{s.id, s.cluster, site ^ maphash.String(keySeed, s.identity), site ^ uint64(s.fingerprint), s.standing, s.source}
}

func (w *worker) loadMarks(ctx context.Context, run int64, sites []uint64) (*marks, error) {
	m := &marks{byIdentity: map[uint64]int32{}, contents: map[uint64]struct{}{}}
	for s, err := range arrivals(ctx, w.DB, run, 0) {
		if err != nil {
			return nil, err
		}
		found := markOf(s, sites)
		m.byIdentity[found.identity], m.contents[found.content] = int32(len(m.all)), struct{}{}
		m.all = append(m.all, found)
	}
	return m, nil
}

// compare ends a refresh. It keeps the rows of the sources that could not be read again, then works out the diff.
func (w *worker) compare(ctx context.Context) error {
	if !w.run.Refresh {
		return nil
	}
	sites := w.run.sites()
	after, err := w.loadMarks(ctx, w.run.number, sites)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(w.run.Sources, func(src *source) bool { return !src.settled() }) {
		err = w.inherit(ctx, func(s *sighting) bool {
			old := markOf(s, sites)
			_, seen := after.byIdentity[old.identity]
			return !seen && !after.says(old.content) && !w.run.Sources[s.source].settled()
		})
	}
	if err == nil && w.run.sightings() > len(after.all) {
		after, err = w.loadMarks(ctx, w.run.number, sites)
	}
	if err != nil {
		return err
	}
	before, err := w.loadMarks(ctx, w.run.parent, sites)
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

// differences gives, in order, the records of one run that the other lacks, and those that it has
// otherwise. Content counts before identity, because namesakes swap ids when they swap places.
func differences(mine, theirs *marks) (missing, changed []record) {
	records := make([]record, len(mine.all))
	for _, m := range mine.all {
		r := &records[m.cluster-mine.all[0].id]
		r.qualified = r.qualified || m.standing == qualified
		if r.theirs == 0 && m.standing != merged {
			r.mine = m.id
		}
		if theirs.says(m.content) {
			r.matched = true
		} else if i, found := theirs.byIdentity[m.identity]; found && !mine.says(theirs.all[i].content) {
			*r = record{m.id, theirs.all[i].id, true, r.qualified || theirs.all[i].standing == qualified}
		}
	}
	for _, r := range records {
		if r.theirs != 0 {
			changed = append(changed, r)
		} else if r.mine != 0 && !r.matched {
			missing = append(missing, r)
		}
	}
	return missing, changed
}

func (w *worker) diff(ctx context.Context, before, after *marks) (*Diff, error) {
	added, changed := differences(after, before)
	removed, _ := differences(before, after)
	added, changed, removed, err := w.sift(ctx, added, changed, removed)
	if err != nil {
		return nil, err
	}
	unknown := len(added)
	added = w.withoutFirstRead(after, added)
	d := &Diff{Added: len(added), Removed: len(removed), Changed: len(changed), FirstRead: unknown - len(added), Sample: []Change{}}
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
		if was, is := old.value(name), row.value(name); steady(map[string]any{name: was}) != steady(map[string]any{name: is}) && len(change.After) < maxFieldsShown {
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
