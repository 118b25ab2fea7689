package run

import (
	"context"
	"fmt"
	"hash/maphash"
	"slices"

	"errand/internal/research/session"
)

// A rowKey is what a diff needs to know of a stored row. Hashes keep a large diff small. They go by
// the site rather than the source, since which of a site's sources reaches its list may differ.
type rowKey struct {
	id, cluster       int64
	identity, content uint64
	verdict           session.Verdict
	source            int8
}

// rowKeys are a run's stored rows, in order of arrival.
type rowKeys struct {
	all        []rowKey
	byIdentity map[uint64]int32
	byContent  map[uint64]int32
	leaders    []int32 // by the place of a cluster's first member, that of the one which is shown
}

func (m *rowKeys) says(content uint64) bool {
	_, found := m.byContent[content]
	return found
}

// place is where the stored row with an id is in all.
func (m *rowKeys) place(id int64) int64 { return id - m.all[0].id }

func (m *rowKeys) leaderOf(member rowKey) rowKey { return m.all[m.leaders[m.place(member.cluster)]] }

// siteHashes gives a hash of each source's site.
func siteHashes(r *session.Run) (sites []uint64) {
	for _, src := range r.Sources {
		sites = append(sites, maphash.Comparable(keySeed, src.Site()))
	}
	return sites
}

// rowKeyOf serves for the refreshed run too, whose sources have the same numbers.
func (w *worker) rowKeyOf(s *session.StoredRow, sites []uint64) rowKey {
	site, identity := sites[s.Source], s.Identity
	if w.keepsIDs() {
		identity = s.RowID()
	}
	return rowKey{s.ID, s.Cluster, site ^ maphash.String(keySeed, identity), site ^ uint64(s.Fingerprint), s.Verdict, int8(s.Source)}
}

func (w *worker) loadRowKeys(ctx context.Context, run int64, sites []uint64) (*rowKeys, error) {
	m := &rowKeys{byIdentity: map[uint64]int32{}, byContent: map[uint64]int32{}}
	for s, err := range session.InArrivalOrder(ctx, w.DB, run, 0) {
		if err != nil {
			return nil, err
		}
		found, i := w.rowKeyOf(s, sites), int32(len(m.all))
		m.byIdentity[found.identity], m.byContent[found.content] = i, i
		m.all, m.leaders = append(m.all, found), append(m.leaders, i)
		if s.Verdict != session.Merged {
			m.leaders[m.place(s.Cluster)] = i
		}
	}
	return m, nil
}

// keepUnreadRows keeps the refreshed run's rows from the sources that could not be read again to their end.
func (w *worker) keepUnreadRows(ctx context.Context) error {
	if !w.run.Refresh || !slices.ContainsFunc(w.run.Sources, func(src *session.Source) bool { return !src.Settled() }) {
		return nil
	}
	sites := siteHashes(w.run)
	now, err := w.loadRowKeys(ctx, w.run.Number, sites)
	if err != nil {
		return err
	}
	return w.keepStaleRows(ctx, func(s *session.StoredRow) bool {
		old := w.rowKeyOf(s, sites)
		_, seen := now.byIdentity[old.identity]
		return !seen && !now.says(old.content) && !w.run.Sources[s.Source].Settled()
	})
}

// compare ends a refresh, by working out its diff.
func (w *worker) compare(ctx context.Context) error {
	if !w.run.Refresh {
		return nil
	}
	sites := siteHashes(w.run)
	after, err := w.loadRowKeys(ctx, w.run.Number, sites)
	if err != nil {
		return err
	}
	before, err := w.loadRowKeys(ctx, w.parent.Number, sites)
	if err != nil {
		return err
	}
	found, err := w.findDifferences(ctx, before, after)
	if err != nil {
		return err
	}
	w.run.Diff, err = w.storeDiff(ctx, found)
	return err
}

// A record is one cluster, as it compares with the other run.
type record struct {
	shown        int64           // its row
	mine, theirs int64           // the stored rows to compare; theirs is 0 unless they differ
	here, there  session.Verdict // of its row in each run, and alike if the other has none
	matched      bool
	before       *comparedRow // if set, it stands in for theirs
}

func (r record) qualified() bool { return r.here == session.Qualified || r.there == session.Qualified }

// mayNowQualify tells whether a record of the later run is unchecked, and was not listed or was rejected before.
func (r record) mayNowQualify() bool {
	return r.here == session.Unchecked && (!r.matched || r.there == session.Rejected)
}

// overturned tells whether the record qualifies in one run and is rejected in the other. That needs no
// change in its listing: its own page may have changed, or "next week" moved on.
func (r record) overturned() bool {
	return min(r.here, r.there) == session.Qualified && max(r.here, r.there) == session.Rejected
}

// differences gives, in order, the records of one run that the other lacks, and those that it has
// otherwise. Content counts before identity, because namesakes swap ids when they swap places.
func differences(mine, theirs *rowKeys) (missing, changed []record) {
	records := make([]record, len(mine.all))
	for _, m := range mine.all {
		r, leader := &records[mine.place(m.cluster)], mine.leaderOf(m)
		if r.shown == 0 {
			*r = record{shown: leader.id, mine: leader.id, here: leader.verdict, there: leader.verdict}
		}
		if i, found := theirs.byContent[m.content]; found {
			if other := theirs.leaderOf(theirs.all[i]); !r.matched {
				r.matched, r.there = true, other.verdict
				if r.overturned() {
					r.theirs = other.id
				}
			}
		} else if i, found := theirs.byIdentity[m.identity]; found && !mine.says(theirs.all[i].content) {
			r.mine, r.theirs, r.there, r.matched = m.id, theirs.all[i].id, theirs.leaderOf(theirs.all[i]).verdict, true
		}
	}
	for _, r := range records {
		if r.shown != 0 && !r.matched {
			missing = append(missing, r)
		}
	}
	return missing, slices.DeleteFunc(records, func(r record) bool { return r.theirs == 0 })
}

// A differenceSet is the records in which two runs differ.
type differenceSet struct {
	added, changed, removed []record
	firstRead               int // records that are new only because the earlier run never reached their page
}

func (d differenceSet) total() int { return len(d.added) + len(d.changed) + len(d.removed) }

func (w *worker) findDifferences(ctx context.Context, before, after *rowKeys) (d differenceSet, err error) {
	d.added, d.changed = differences(after, before)
	d.removed, _ = differences(before, after)
	if d.added, d.changed, d.removed, err = w.dropNoise(ctx, d.added, d.changed, d.removed); err != nil {
		return d, err
	}
	unknown := len(d.added)
	d.added = w.withoutFirstRead(after, d.added)
	d.firstRead = unknown - len(d.added)
	if d.total() > 0 && w.upgraded() {
		return w.dropUpgradeEffects(ctx, d)
	}
	return d, nil
}

// storeDiff stores each difference as a Change, those of qualified rows first, and counts them.
func (w *worker) storeDiff(ctx context.Context, found differenceSet) (*session.Diff, error) {
	d := &session.Diff{Added: len(found.added), Removed: len(found.removed), Changed: len(found.changed), FirstRead: found.firstRead, Sample: []session.Change{}}
	for _, r := range slices.Concat(found.added, found.changed) {
		if r.mayNowQualify() {
			d.Unchecked++
		}
	}
	stored := 0
	for i, records := range [][]record{found.added, found.changed, found.removed} {
		first := slices.DeleteFunc(slices.Clone(records), func(r record) bool { return !r.qualified() })
		d.Qualified += len(first)
		sample, err := w.storeChanges(ctx, session.ChangeKinds[i], append(first, slices.DeleteFunc(records, record.qualified)...), stored)
		if err != nil {
			return nil, err
		}
		d.Sample, stored = append(d.Sample, sample...), stored+len(records)
	}
	switch {
	case w.run.NothingRead():
		d.Note = "could not check: no source could be read"
	case stored > len(d.Sample):
		d.Note = fmt.Sprintf("the sample shows %d of %d changes; get_changes has them all", len(d.Sample), stored)
	}
	return d, nil
}
