package run

import (
	"context"
	"maps"
	"slices"
	"strings"

	"errand/internal/research/crawl"
	"errand/internal/research/extract"
	"errand/internal/research/session"
)

// steady sums up fields without what differs at every visit: an age such as "3 minutes ago", and a link's query.
func steady(fields map[string]any, numbering ...string) int64 {
	fields = maps.Clone(fields)
	for name, value := range fields {
		if text, _ := value.(string); strings.HasPrefix(text, "http") {
			fields[name], _, _ = strings.Cut(text, "?")
		}
	}
	return crawl.Fingerprint(extract.Row{URL: "any", Fields: fields}, numbering...) // only a row with a link loses its ages
}

// A steadyHash is two hashes of a row's steady values.
type steadyHash struct{ name, fields uint64 }

func steadyHashOf(site uint64, src *session.Source, row extract.Row) steadyHash {
	name := steady(map[string]any{"title": row.Title, "url": row.URL})
	return steadyHash{site ^ uint64(name), uint64(steady(row.Fields, src.Cursor.Numbering...))}
}

// steadyHashes reads the stored rows that pick names, which are few beside a run's rows.
func (w *worker) steadyHashes(ctx context.Context, records []record, pick func(record) int64) ([]steadyHash, error) {
	ids, sites := make([]int64, len(records)), siteHashes(w.run)
	for i, r := range records {
		ids[i] = pick(r)
	}
	all := make([]steadyHash, 0, len(ids))
	for s, err := range session.RowsByID(ctx, w.DB, ids) {
		if err != nil {
			return nil, err
		}
		all = append(all, steadyHashOf(sites[s.Source], w.run.Sources[s.Source], s.Extracted()))
	}
	return all, nil
}

func (r record) own() int64 { return r.mine }

func (r record) other() int64 { return r.theirs }

// dropNoise takes out the differences that are only noise. A row that left and one that came are one row
// if they differ in neither title nor path, since some sites put a visit's id in their links.
func (w *worker) dropNoise(ctx context.Context, added, changed, removed []record) (_, _, _ []record, err error) {
	if len(added) > 0 && len(removed) > 0 {
		var paired []record
		if added, removed, paired, err = w.pair(ctx, added, removed); err != nil {
			return nil, nil, nil, err
		}
		changed = append(changed, paired...)
	}
	now, err := w.steadyHashes(ctx, changed, record.own)
	if err != nil {
		return nil, nil, nil, err
	}
	then, err := w.steadyHashes(ctx, changed, record.other)
	if err != nil {
		return nil, nil, nil, err
	}
	actual := changed[:0]
	for i, r := range changed {
		if now[i] != then[i] || r.overturned() {
			actual = append(actual, r)
		}
	}
	return added, actual, removed, nil
}

// pair matches added records with removed ones: first those that say the same, then those of one name.
func (w *worker) pair(ctx context.Context, added, removed []record) (stillAdded, stillRemoved, paired []record, err error) {
	came, err := w.steadyHashes(ctx, added, record.own)
	if err != nil {
		return nil, nil, nil, err
	}
	left, err := w.steadyHashes(ctx, removed, record.own)
	if err != nil {
		return nil, nil, nil, err
	}
	for _, key := range []func(steadyHash) steadyHash{func(l steadyHash) steadyHash { return l }, func(l steadyHash) steadyHash { return steadyHash{name: l.name} }} {
		waiting := map[steadyHash][]*record{}
		for i, l := range left {
			if !removed[i].matched {
				waiting[key(l)] = append(waiting[key(l)], &removed[i])
			}
		}
		for i, l := range came {
			if alike := waiting[key(l)]; len(alike) > 0 && !added[i].matched {
				paired = append(paired, record{shown: added[i].shown, mine: added[i].mine, theirs: alike[0].mine, here: added[i].here, there: alike[0].here, matched: true})
				added[i].matched, alike[0].matched, waiting[key(l)] = true, true, alike[1:]
			}
		}
	}
	matched := func(r record) bool { return r.matched }
	return slices.DeleteFunc(added, matched), slices.DeleteFunc(removed, matched), paired, nil
}

// withoutFirstRead leaves out the records on pages that no earlier reading reached, which may have been there all along.
func (w *worker) withoutFirstRead(after *rowKeys, added []record) []record {
	read, beyond := make([]int, len(w.run.Sources)), make([]bool, len(after.all))
	for i, m := range after.all {
		src := w.run.Sources[m.source]
		read[m.source]++
		beyond[i] = src.Unfinished && read[m.source] > src.Familiar
	}
	return slices.DeleteFunc(added, func(r record) bool { return beyond[after.place(r.mine)] })
}
