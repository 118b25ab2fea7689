package research

import (
	"context"
	"maps"
	"slices"
	"strings"

	"errand/internal/research/crawl"
	"errand/internal/research/extract"
)

// steady sums up fields without what differs at every visit: an age such as "3 minutes ago", and a link's query.
func steady(fields map[string]any) int64 {
	fields = maps.Clone(fields)
	for name, value := range fields {
		if text, _ := value.(string); strings.HasPrefix(text, "http") {
			fields[name], _, _ = strings.Cut(text, "?")
		}
	}
	return crawl.Fingerprint(extract.Row{URL: "any", Fields: fields}) // only a row with a link loses its ages
}

// A likeness is two hashes of a row's steady values.
type likeness struct{ name, fields uint64 }

// likenesses reads the sightings that pick names, which are few beside a run's rows.
func (w *worker) likenesses(ctx context.Context, records []record, pick func(record) int64) ([]likeness, error) {
	ids, sites := make([]int64, len(records)), w.run.sites()
	for i, r := range records {
		ids[i] = pick(r)
	}
	all := make([]likeness, 0, len(ids))
	for s, err := range inOrder(ctx, w.DB, ids) {
		if err != nil {
			return nil, err
		}
		row := s.listing()
		name := steady(map[string]any{"title": row.Title, "url": row.URL})
		all = append(all, likeness{sites[s.source] ^ uint64(name), uint64(steady(row.Fields))})
	}
	return all, nil
}

func (r record) own() int64   { return r.mine }
func (r record) other() int64 { return r.theirs }

// sift takes out the differences that are only noise. A row that left and one that came are one row
// if they differ in neither title nor path, since some sites put a visit's id in their links.
func (w *worker) sift(ctx context.Context, added, changed, removed []record) (_, _, _ []record, err error) {
	if len(added) > 0 && len(removed) > 0 {
		var paired []record
		if added, removed, paired, err = w.pair(ctx, added, removed); err != nil {
			return nil, nil, nil, err
		}
		changed = append(changed, paired...)
	}
	now, err := w.likenesses(ctx, changed, record.own)
	if err != nil {
		return nil, nil, nil, err
	}
	then, err := w.likenesses(ctx, changed, record.other)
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
	came, err := w.likenesses(ctx, added, record.own)
	if err != nil {
		return nil, nil, nil, err
	}
	left, err := w.likenesses(ctx, removed, record.own)
	if err != nil {
		return nil, nil, nil, err
	}
	for _, key := range []func(likeness) likeness{func(l likeness) likeness { return l }, func(l likeness) likeness { return likeness{name: l.name} }} {
		waiting := map[likeness][]*record{}
		for i, l := range left {
			if !removed[i].matched {
				waiting[key(l)] = append(waiting[key(l)], &removed[i])
			}
		}
		for i, l := range came {
			if alike := waiting[key(l)]; len(alike) > 0 && !added[i].matched {
				paired = append(paired, record{added[i].shown, added[i].mine, alike[0].mine, added[i].here, alike[0].here, true})
				added[i].matched, alike[0].matched, waiting[key(l)] = true, true, alike[1:]
			}
		}
	}
	matched := func(r record) bool { return r.matched }
	return slices.DeleteFunc(added, matched), slices.DeleteFunc(removed, matched), paired, nil
}

// withoutFirstRead leaves out the records on pages that no earlier reading reached, which may have been there all along.
func (w *worker) withoutFirstRead(after *marks, added []record) []record {
	read, beyond := make([]int, len(w.run.Sources)), make([]bool, len(after.all))
	for i, m := range after.all {
		src := w.run.Sources[m.source]
		read[m.source]++
		beyond[i] = src.Unfinished && read[m.source] > src.Familiar
	}
	return slices.DeleteFunc(added, func(r record) bool { return beyond[after.place(r.mine)] })
}
