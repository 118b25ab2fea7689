package run

import (
	"context"
	"hash/maphash"
	"maps"
	"reflect"
	"slices"
	"strconv"

	"errand/internal/research/crawl"
	"errand/internal/research/extract"
	"errand/internal/research/session"
)

// maxNamesakes bounds the clusters compared for one title or link, which keeps merging linear.
const maxNamesakes = 8

var keySeed = maphash.MakeSeed()

func keysOf(row extract.Row) session.MergeKeys {
	hash := func(kind, text string) uint64 {
		if text == "" {
			return 0
		}
		return maphash.String(keySeed, kind+text)
	}
	return session.MergeKeys{ID: hash("id", row.ID), Link: hash("link", session.PlainLink(row.URL)), Title: hash("title", session.PlainText(row.Title))}
}

// clusters finds the earlier stored rows that a new one may repeat. It holds no rows, only numbers.
type clusters struct {
	byKey map[uint64]*cluster // those that share a key take the numbers after it
	ids   map[uint64]bool
}

type cluster struct {
	id, leader int64
	sources    uint64 // a source has no duplicates of its own, so each is in a cluster once
}

func newClusters() *clusters {
	return &clusters{byKey: map[uint64]*cluster{}, ids: map[uint64]bool{}}
}

func (cs *clusters) join(c *cluster, s *session.StoredRow) {
	c.sources |= 1 << s.Source
	if s.Verdict != session.Merged {
		c.leader, cs.ids[s.Keys.ID] = s.ID, true
	}
	for _, key := range []uint64{s.Keys.Link, s.Keys.Title} {
		if known := cs.under(key); key != 0 && len(known) < maxNamesakes && !slices.Contains(known, c) {
			cs.byKey[key+uint64(len(known))] = c
		}
	}
}

func (cs *clusters) under(key uint64) (known []*cluster) {
	for ; cs.byKey[key] != nil; key++ {
		known = append(known, cs.byKey[key])
	}
	return known
}

// add gives a stored row its id and its place in the batch, merged with any other of its record.
func (w *worker) add(ctx context.Context, s *session.StoredRow) error {
	s.ID = session.BaseID(w.run.Number) + int64(w.run.StoredRows()) + 1
	s.Cluster = s.ID
	if w.clusters != nil {
		if err := w.place(ctx, s); err != nil {
			return err
		}
	}
	w.run.Count(s, 1)
	w.batch.added = append(w.batch.added, s)
	return nil
}

func (w *worker) place(ctx context.Context, s *session.StoredRow) error {
	home, err := w.mergeWithEarlier(ctx, s)
	if err != nil {
		return err
	}
	if home == nil {
		home = &cluster{id: s.ID}
	}
	if home.id == s.ID && w.clusters.ids[s.Keys.ID] { // another record has its id
		row, err := s.Decode()
		if err != nil {
			return err
		}
		row.ID = crawl.DeriveID(row.ID, strconv.Itoa(s.Source))
		if err := s.Set(row); err != nil {
			return err
		}
	}
	s.Cluster = home.id
	w.clusters.join(home, s)
	return nil
}

// mergeWithEarlier returns the cluster that s belongs to, or nil if it is the first of its record.
func (w *worker) mergeWithEarlier(ctx context.Context, s *session.StoredRow) (*cluster, error) {
	for _, c := range append(w.clusters.under(s.Keys.Link), w.clusters.under(s.Keys.Title)...) {
		if c.sources&(1<<s.Source) != 0 {
			continue
		}
		leader, leaderRow, err := w.load(ctx, c.leader)
		if err != nil {
			return nil, err
		}
		row := &session.Row{Row: s.Extracted()}
		src := w.run.Sources[s.Source]
		numbering := slices.Concat(src.Cursor.Numbering, w.run.Sources[leader.Source].Cursor.Numbering)
		if !sameRecord(leaderRow, row, w.run.Aims[src.Aim].Entity, numbering) {
			continue
		}
		// The best verdict leads, then the earlier source, so that the order of arrival decides nothing.
		shown, shownRow, hidden, hiddenRow := leader, leaderRow, s, row
		if s.Verdict < leader.Verdict || s.Verdict == leader.Verdict && s.Source < leader.Source {
			if row, err = s.Decode(); err != nil {
				return nil, err
			}
			shown, shownRow, hidden, hiddenRow = s, row, leader, leaderRow
		}
		shownRow.Sources = attribute(shownRow, slices.Concat(attributionsOf(shownRow), attributionsOf(hiddenRow)))
		return c, w.change(leader, func() error {
			hidden.Verdict = session.Merged
			return shown.Set(shownRow)
		})
	}
	return nil, nil
}

// load reads one of the run's shown rows, as the batch will leave it.
func (w *worker) load(ctx context.Context, id int64) (s *session.StoredRow, row *session.Row, err error) {
	s = w.batch.changed[id]
	if added := w.batch.added; len(added) > 0 && id >= added[0].ID {
		s = added[id-added[0].ID]
	}
	if s == nil {
		if s, err = session.FindRow(ctx, w.DB, id); err != nil {
			return nil, nil, err
		}
	}
	if row, err = s.Decode(); err == nil {
		s.TakeVerdict(&row.Findings)
	}
	return s, row, err
}

// change keeps the counts and the batch in step with what edit does to a loaded stored row.
func (w *worker) change(s *session.StoredRow, edit func() error) error {
	w.run.Count(s, -1)
	err := edit()
	w.run.Count(s, 1)
	if added := w.batch.added; len(added) == 0 || s.ID < added[0].ID {
		if w.batch.changed == nil {
			w.batch.changed = map[int64]*session.StoredRow{}
		}
		w.batch.changed[s.ID] = s
	}
	return err
}

// attributionsOf gives a row's attributions, with the row's fields spelt out in each.
func attributionsOf(row *session.Row) []session.Attribution {
	all := slices.Clone(row.Sources)
	if len(all) == 0 {
		all = []session.Attribution{{Source: row.Source, Link: row.URL}}
	}
	for i := range all {
		fields := map[string]any{}
		maps.Copy(fields, row.Fields)
		maps.Copy(fields, all[i].Fields)
		all[i].Fields = fields
	}
	return all
}

// attribute leaves in each listing only what row does not say.
func attribute(row *session.Row, all []session.Attribution) []session.Attribution {
	for _, listing := range all {
		maps.DeleteFunc(listing.Fields, func(name string, v any) bool { return reflect.DeepEqual(row.Fields[name], v) })
	}
	return all
}
