package research

import (
	"context"
	"hash/maphash"
	"maps"
	"reflect"
	"slices"
	"strconv"

	"errand/internal/research/crawl"
	"errand/internal/research/extract"
)

const (
	// maxSources lets a cluster note its sources in one word.
	maxSources = 64
	// maxNamesakes bounds the clusters compared for one title or link, which keeps merging linear.
	maxNamesakes = 8
)

// mergeKeys are hashes of what two sightings of one record are likely to share.
type mergeKeys struct{ id, link, title uint64 }

var keySeed = maphash.MakeSeed()

func keysOf(row extract.Row) mergeKeys {
	hash := func(kind, text string) uint64 {
		if text == "" {
			return 0
		}
		return maphash.String(keySeed, kind+text)
	}
	return mergeKeys{hash("id", row.ID), hash("link", plainLink(row.URL)), hash("title", plainText(row.Title))}
}

// clusters finds the earlier sightings that a new one may repeat. It holds no rows, only numbers.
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

func (cs *clusters) join(c *cluster, s *sighting) {
	c.sources |= 1 << s.source
	if s.standing != merged {
		c.leader, cs.ids[s.keys.id] = s.id, true
	}
	for _, key := range []uint64{s.keys.link, s.keys.title} {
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

// add gives a sighting its id and its place in the batch, merged with any other of its record.
func (w *worker) add(ctx context.Context, s *sighting) error {
	s.id = sightingsBase(w.run.number) + int64(w.run.sightings()) + 1
	s.cluster = s.id
	if w.clusters != nil {
		if err := w.place(ctx, s); err != nil {
			return err
		}
	}
	w.run.count(s, 1)
	w.batch.added = append(w.batch.added, s)
	return nil
}

func (w *worker) place(ctx context.Context, s *sighting) error {
	home, err := w.mergeWithEarlier(ctx, s)
	if err != nil {
		return err
	}
	if home == nil {
		home = &cluster{id: s.id}
	}
	if home.id == s.id && w.clusters.ids[s.keys.id] { // another record has its id
		row, err := s.row()
		if err != nil {
			return err
		}
		row.ID = crawl.DeriveID(row.ID, strconv.Itoa(s.source))
		if err := s.set(row); err != nil {
			return err
		}
	}
	s.cluster = home.id
	w.clusters.join(home, s)
	return nil
}

// mergeWithEarlier returns the cluster that s belongs to, or nil if it is the first of its record.
func (w *worker) mergeWithEarlier(ctx context.Context, s *sighting) (*cluster, error) {
	for _, c := range append(w.clusters.under(s.keys.link), w.clusters.under(s.keys.title)...) {
		if c.sources&(1<<s.source) != 0 {
			continue
		}
		leader, leaderRow, err := w.load(ctx, c.leader)
		if err != nil {
			return nil, err
		}
		row := &Row{Row: s.listing()}
		if !sameRecord(leaderRow, row, w.run.Aims[w.run.Sources[s.source].Aim].Entity) {
			continue
		}
		// The best verdict leads, then the earlier source, so that the order of arrival decides nothing.
		shown, shownRow, hidden, hiddenRow := leader, leaderRow, s, row
		if s.standing < leader.standing || s.standing == leader.standing && s.source < leader.source {
			if row, err = s.row(); err != nil {
				return nil, err
			}
			shown, shownRow, hidden, hiddenRow = s, row, leader, leaderRow
		}
		shownRow.Sources = attribute(shownRow, slices.Concat(listings(shownRow), listings(hiddenRow)))
		return c, w.change(leader, func() error {
			hidden.standing = merged
			return shown.set(shownRow)
		})
	}
	return nil, nil
}

// load reads one of the run's shown rows, as the batch will leave it.
func (w *worker) load(ctx context.Context, id int64) (s *sighting, row *Row, err error) {
	if added := w.batch.added; len(added) > 0 && id >= added[0].id {
		s = added[id-added[0].id]
	} else if s = w.batch.changed[id]; s == nil {
		if s, err = findSighting(ctx, w.DB, id); err != nil {
			return nil, nil, err
		}
	}
	if row, err = s.row(); err == nil {
		s.judged(row)
	}
	return s, row, err
}

// change keeps the tally and the batch in step with what edit does to a loaded sighting.
func (w *worker) change(s *sighting, edit func() error) error {
	w.run.count(s, -1)
	err := edit()
	w.run.count(s, 1)
	if added := w.batch.added; len(added) == 0 || s.id < added[0].id {
		if w.batch.changed == nil {
			w.batch.changed = map[int64]*sighting{}
		}
		w.batch.changed[s.id] = s
	}
	return err
}

// listings gives a row's attributions, with the row's fields spelt out in each.
func listings(row *Row) []Attribution {
	all := slices.Clone(row.Sources)
	if len(all) == 0 {
		all = []Attribution{{Source: row.Source, Link: row.URL}}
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
func attribute(row *Row, all []Attribution) []Attribution {
	for _, listing := range all {
		maps.DeleteFunc(listing.Fields, func(name string, v any) bool { return reflect.DeepEqual(row.Fields[name], v) })
	}
	return all
}
