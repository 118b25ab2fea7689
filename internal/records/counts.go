package records

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"errand/internal/core/op"
	"errand/internal/core/store"
	"errand/internal/records/record"
)

// counted selects how many current records hold a fragment of one or two characters, which no
// index narrows. Every record holds the empty one. Its first arguments are the space and the object.
func counted(fragment string) string {
	const own = ` WHERE space = $1 AND object = $2 AND born <= ` + generation
	return `SELECT CAST(coalesce(sum(added), 0) AS BIGINT) FROM (
		SELECT added FROM record_counts` + own + ` AND fragment = ` + fragment + ` UNION ALL
		SELECT added FROM record_pending_counts` + own + ` AND (` + fragment + ` = '' OR replace(search, ` + fragment + `, '') <> search)) counts`
}

// A countKey is a search text, or a fragment of one, among the records of an object from one generation on.
type countKey struct {
	object, born int64
	text         string
}

const (
	// A text has dozens of fragments, and updating all their counts would be most of a single write's
	// cost. So up to mostPending texts are only noted, and counted with others after foldEvery writes.
	mostPending = 4
	foldEvery   = 128
)

// count adds n to the counts of a version's fragments, in the generations that see it.
func (e *editor) count(r *row, n int) {
	if r.MergedInto != 0 {
		return
	}
	code, text := int64(r.object.Code), record.Schema{Object: r.object}.SearchText(r.Values) // phone numbers are not counted
	e.counts[countKey{code, max(r.born, e.generation), text}] += n
	if r.until != forever {
		e.counts[countKey{code, r.until + 1, text}] -= n
	}
}

// takeCounts gives the rows that store the counts made so far.
func (e *editor) takeCounts(ctx context.Context) (store.Insertion, error) {
	defer clear(e.counts)
	maps.DeleteFunc(e.counts, func(_ countKey, n int) bool { return n == 0 })
	if e.foldsCounts {
		e.foldsCounts = false
		if err := e.takePendingCounts(ctx); err != nil {
			return store.Insertion{}, err
		}
	} else if len(e.counts) <= mostPending {
		return store.Insertion{Into: `record_pending_counts (space, object, born, search, added)`, Rows: e.countRows(e.counts)}, nil
	}
	return store.Insertion{
		Into: `record_counts (space, object, born, fragment, added)`, Rows: e.countRows(byFragment(e.counts)),
		Suffix: `ON CONFLICT (space, object, fragment, born) DO UPDATE SET added = record_counts.added + excluded.added`,
	}, nil
}

func (e *editor) takePendingCounts(ctx context.Context) error {
	type pending struct {
		countKey
		added int
	}
	taken, err := store.All(ctx, e.tx, func(p *pending) []any { return []any{&p.object, &p.born, &p.text, &p.added} },
		`DELETE FROM record_pending_counts WHERE space = $1 RETURNING object, born, search, added`, e.space)
	for _, p := range taken {
		e.counts[p.countKey] += p.added
	}
	return err
}

// byFragment turns the counts of texts into those of their fragments. A text counts once, however often it holds one.
func byFragment(texts map[countKey]int) map[countKey]int {
	type sum struct{ n, lastText int }
	sums, i := map[countKey]*sum{}, 0
	for key, n := range texts {
		i++
		for key.text = range record.ShortFragments(key.text) {
			s := sums[key]
			if s == nil {
				s = new(sum)
				sums[key] = s
			}
			if s.lastText != i {
				s.n, s.lastText = s.n+n, i
			}
		}
	}
	fragments := make(map[countKey]int, len(sums))
	for key, s := range sums {
		if s.n != 0 {
			fragments[key] = s.n
		}
	}
	return fragments
}

func (e *editor) countRows(counts map[countKey]int) (rows [][]any) {
	for _, k := range slices.SortedFunc(maps.Keys(counts), func(a, b countKey) int { return strings.Compare(a.text, b.text) }) { // as the index is
		rows = append(rows, []any{e.space, k.object, k.born, k.text, counts[k]})
	}
	return rows
}

// readShort finds a page for a query of one or two characters, which most records may hold. Its total
// is counted already, and each rank is read oldest first, only until the page is full.
func (c criteria) readShort(ctx context.Context, tx *store.Tx, space op.Space, fragment string, after []any, limit int) (total int64, positions [][]any, err error) {
	if total, err = store.Value[int64](ctx, tx, counted(`$3`), space, c.schema.Object.Code, fragment); err != nil {
		return 0, nil, err
	}
	var first, passed float64
	if after != nil {
		first, _ = after[0].(float64)
		passed, _ = after[1].(float64)
	}
	limit = min(limit, int(total))
	ranks := []string{record.Edge + fragment + record.Edge, record.Edge + fragment, fragment}
	for rank := max(int(first), 0); rank < len(ranks) && len(positions) < limit; rank, passed = rank+1, 0 {
		reading := record.Reading{ranks[rank]}
		s := c.compile(tx, space, reading)
		if rank > 0 {
			s.source += ` AND ` + s.position(`records.search`, ranks[rank-1]) + ` = 0`
		}
		if reading.Short() { // no need to read every record for a letter that none starts with
			s.source += ` AND (` + counted(s.args.Add(reading[0])) + `) > 0`
		}
		query := fmt.Sprintf(`SELECT slot FROM %s AND %s > %s ORDER BY %[2]s LIMIT %[4]d`, s.source, s.slot, s.args.Add(int64(passed)|1), limit-len(positions))
		slots, err := store.All(ctx, tx, store.Itself[int64], query, s.args...)
		if err != nil {
			return 0, nil, err
		}
		for _, slot := range slots {
			positions = append(positions, []any{rank, slot})
		}
	}
	return total, positions, nil
}
