package run

import (
	"context"
	"fmt"
	"hash/maphash"
	"strings"

	"errand/internal/research/extract"
	"errand/internal/research/session"
)

// upgraded tells whether another build read the rows that a refresh is compared with.
func (w *worker) upgraded() bool { return w.parent.Build != session.ThisBuild() }

// keepsIDs tells whether a refresh's rows may be known by other ids than those that this build works out.
func (w *worker) keepsIDs() bool { return w.run.Refresh && (w.upgraded() || w.parent.KeptIDs) }

// keepRowIDs gives each row of a refresh the id that it had before. An id is worked out from what was read
// of the row, so a build that reads it better may work out another.
func (w *worker) keepRowIDs(ctx context.Context) error {
	if !w.keepsIDs() {
		return nil
	}
	taken := map[string]bool{}
	for s, err := range session.InArrivalOrder(ctx, w.DB, w.run.Number, 0) {
		if err != nil {
			return err
		}
		taken[strings.Clone(s.RowID())] = true
	}
	earlier, unclaimed := map[string]bool{}, map[uint64][]string{}
	for s, err := range session.InArrivalOrder(ctx, w.DB, w.parent.Number, 0) {
		if err != nil {
			return err
		}
		id := strings.Clone(s.RowID())
		earlier[id] = true
		if !taken[id] {
			for _, key := range w.idKeys(s) {
				unclaimed[key] = append(unclaimed[key], id)
			}
		}
	}
	claim := func(s *session.StoredRow) string {
		for _, key := range w.idKeys(s) {
			for ; len(unclaimed[key]) > 0; unclaimed[key] = unclaimed[key][1:] {
				if id := unclaimed[key][0]; !taken[id] {
					taken[id] = true
					return id
				}
			}
		}
		return ""
	}
	return w.editRows(ctx, session.InArrivalOrder(ctx, w.DB, w.run.Number, 0), func(s *session.StoredRow) error {
		if earlier[s.RowID()] {
			return nil
		}
		id := claim(s)
		if id == "" {
			return nil
		}
		w.run.KeptIDs = true
		return w.change(s, func() error { s.SetRowID(id); return nil })
	})
}

// idKeys are what a row may be recognised by in the other run, surest first.
func (w *worker) idKeys(s *session.StoredRow) []uint64 {
	site := w.run.Sources[s.Source].Site()
	keys := []uint64{keyWithin(site, "identity", s.Identity)}
	if w.upgraded() {
		keys = append(keys, nameKeys(site, s.Extracted())...)
	}
	return keys
}

// nameKeys are a row's link, if it has one, and its title. Two builds seldom read both differently.
func nameKeys(site session.Site, row extract.Row) (keys []uint64) {
	if link := session.PlainLink(row.URL); link != "" {
		keys = append(keys, keyWithin(site, "link", link))
	}
	return append(keys, keyWithin(site, "title", session.PlainText(row.Title)))
}

func keyWithin(site session.Site, kind, text string) uint64 {
	return maphash.String(keySeed, fmt.Sprint(site, kind, text))
}
