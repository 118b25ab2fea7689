package run

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"

	"errand/internal/core/store"
	"errand/internal/research/extract"
	"errand/internal/research/session"
)

// A rereading is the refreshed run's stored pages as this build reads them. After an upgrade, a refresh is
// compared with that and not with the stored rows, because reading a page better is no change to the page.
type rereading struct {
	*worker
	sites     []uint64
	now       map[steadyHash]bool     // the refresh's rows
	listPages map[string]int          // the source of each page that gave either run a row
	pages     map[string]bool         // those of them that were read again
	unchanged map[steadyHash]bool     // the rows on them that the refresh has too
	others    map[uint64]*extract.Row // the rest, by their nameKeys
	matched   map[*extract.Row]bool
	// longer holds the sources whose pages lead on to one that the earlier build did not find.
	longer map[int]bool
	// flipped holds the records whose verdict was overturned while their listing stayed as it was.
	flipped []record
}

// dropUpgradeEffects leaves the differences that are the pages' own.
func (w *worker) dropUpgradeEffects(ctx context.Context, found differenceSet) (actual differenceSet, err error) {
	r := &rereading{
		worker: w, sites: siteHashes(w.run), now: map[steadyHash]bool{}, listPages: map[string]int{}, pages: map[string]bool{},
		unchanged: map[steadyHash]bool{}, others: map[uint64]*extract.Row{}, matched: map[*extract.Row]bool{}, longer: map[int]bool{},
	}
	if err := r.surveyRows(ctx); err != nil {
		return actual, err
	}
	if err := r.readPages(ctx); err != nil {
		return actual, err
	}
	actual.firstRead = found.firstRead
	for batch := range slices.Chunk(slices.Concat(found.changed, found.added), session.ScanBatch) {
		rows, err := w.rowsOf(ctx, batch)
		if err != nil {
			return actual, err
		}
		for _, d := range batch {
			r.sortListed(d, rows, &actual)
		}
	}
	for batch := range slices.Chunk(found.removed, session.ScanBatch) {
		rows, err := w.rowsOf(ctx, batch)
		if err != nil {
			return actual, err
		}
		for _, d := range batch {
			if old := rows[d.mine]; !r.pages[old.Source.URL] || r.match(old) != nil {
				actual.removed = append(actual.removed, d)
			}
		}
	}
	return r.addFlips(ctx, actual)
}

// sortListed decides what, if anything, is new about a record that the refresh lists.
func (r *rereading) sortListed(d record, rows map[int64]*comparedRow, actual *differenceSet) {
	row, old := rows[d.mine], rows[d.theirs]
	before := row.Row.Row
	if !r.unchanged[r.listedHash(row.source, row.Row.Row)] {
		switch reread := r.match(row); {
		case reread != nil:
			before = *reread
			for _, name := range r.columnFields() {
				before.CopyValue(name, row.Row.Row)
			}
		case old != nil: // its page is no longer stored
			before = withEarlierValues(before, old, slices.Collect(maps.Keys(old.Fields)))
		case r.longer[row.source] && !r.pages[row.Source.URL]:
			actual.firstRead++
			return
		default:
			actual.added = append(actual.added, d)
			return
		}
	}
	if names := r.columnFields(); old != nil && len(names) > 0 {
		before = withEarlierValues(before, old, names)
	}
	d.before = r.compared(row.source, before)
	switch {
	case r.steadyHashOf(row.source, before) != r.steadyHashOf(row.source, row.Row.Row):
		actual.changed = append(actual.changed, d)
	case d.overturned():
		r.flipped = append(r.flipped, d)
	}
}

func (r *rereading) steadyHashOf(source int, row extract.Row) steadyHash {
	return steadyHashOf(r.sites[source], r.run.Sources[source], row)
}

// listedHash sums up what a row's list says of it.
func (r *rereading) listedHash(source int, row extract.Row) steadyHash {
	if names := r.columnFields(); len(names) > 0 {
		row.Fields = maps.Clone(row.Fields)
		maps.DeleteFunc(row.Fields, func(name string, _ any) bool { return slices.Contains(names, name) })
	}
	return r.steadyHashOf(source, row)
}

// columnFields are the fields that may come from rows' own pages, which are not read again.
func (r *rereading) columnFields() []string {
	names := r.run.ColumnNames()
	if len(names) > 0 {
		names = append(names, "currency")
	}
	return names
}

// withEarlierValues is the best guess at how row was before, without its page: a field changed
// only if both builds read it, and both its value and the page's wording differ.
func withEarlierValues(row extract.Row, old *comparedRow, fields []string) extract.Row {
	wording := func(row extract.Row, field string) string {
		if raw, ok := row.Raw[field]; ok {
			return raw
		}
		return fmt.Sprint(row.Fields[field])
	}
	before := row
	before.Fields, before.Raw = maps.Clone(row.Fields), map[string]string{}
	maps.Copy(before.Raw, row.Raw)
	for _, field := range fields {
		if row.Fields[field] != nil && old.Fields[field] != nil && wording(old.Row.Row, field) != wording(row, field) {
			before.Fields[field], before.Raw[field] = old.Fields[field], wording(old.Row.Row, field)
		}
	}
	return before
}

// match gives the row of the earlier pages that has this one's link or title and is not listed so any more. It gives each once.
func (r *rereading) match(row *comparedRow) *extract.Row {
	for _, key := range nameKeys(r.run.Sources[row.source].Site(), row.Row.Row) {
		for ; r.others[key] != nil; key++ {
			if other := r.others[key]; !r.matched[other] {
				r.matched[other] = true
				return other
			}
		}
	}
	return nil
}

func (r *rereading) surveyRows(ctx context.Context) error {
	for _, number := range []int64{r.parent.Number, r.run.Number} {
		for s, err := range session.InArrivalOrder(ctx, r.DB, number, 0) {
			if err != nil {
				return err
			}
			row := s.Extracted()
			r.listPages[row.Source.URL] = s.Source
			if number == r.run.Number {
				r.now[r.listedHash(s.Source, row)] = true
			}
		}
	}
	return nil
}

func (r *rereading) readPages(ctx context.Context) error {
	latest, stored := map[string]int64{}, map[string]bool{} // the latest copy of a page is the rendered one, if there is one
	for _, earlier := range r.ancestors {
		pages, err := store.All(ctx, r.DB, func(p *session.Page) []any { return []any{&p.ID, &p.Requested, store.JSON(&p.Reply)} },
			`SELECT id, url, reply FROM pages WHERE run = $1 ORDER BY id`, earlier.Number)
		if err != nil {
			return err
		}
		for _, p := range pages {
			stored[p.Requested], stored[p.Reply.URL] = true, true
			if _, listed := r.listPages[p.Reply.URL]; listed && p.Reply.Status < http.StatusMultipleChoices {
				latest[p.Reply.URL] = p.ID
			}
		}
	}
	for _, address := range slices.Sorted(maps.Keys(latest)) {
		source := r.listPages[address]
		result, err := r.readPage(ctx, latest[address], r.run.Sources[source])
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil || len(result.Rows) == 0 { // it then counts as a page that is no longer stored
			continue
		}
		r.pages[address] = true
		r.longer[source] = r.longer[source] || result.Next != "" && !stored[result.Next]
		for _, row := range result.Rows {
			r.remember(source, row)
		}
	}
	return nil
}

func (r *rereading) readPage(ctx context.Context, id int64, src *session.Source) (extract.Result, error) {
	doc, err := session.LoadPage(ctx, r.DB, id)
	if err != nil {
		return extract.Result{}, err
	}
	defer doc.Release()
	aim := r.run.Aims[src.Aim]
	return extract.Read(ctx, doc.Page, extract.Options{Entity: aim.Entity, Guidance: aim.Guidance, Recipe: src.Cursor.Recipe})
}

func (r *rereading) remember(source int, row extract.Row) {
	if hash := r.listedHash(source, row); r.now[hash] {
		r.unchanged[hash] = true
		return
	}
	for _, key := range nameKeys(r.run.Sources[source].Site(), row) {
		for namesakes := 0; namesakes < maxNamesakes && r.others[key] != nil; namesakes++ {
			key++
		}
		r.others[key] = &row
	}
}
