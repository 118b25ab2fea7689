package records

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"errand/internal/core/op"
	"errand/internal/core/store"
	"errand/internal/records/record"
)

// counted selects how many current records hold a fragment of one or two characters, which no
// index narrows. Every record holds the empty one. Its first arguments are the space and the object.
func counted(fragment string) string {
	return `SELECT CAST(coalesce(sum(added), 0) AS BIGINT) FROM record_counts
		WHERE space = $1 AND object = $2 AND fragment = ` + fragment + ` AND born <= ` + generation
}

// A cohort is the records of an object, from one generation on.
type cohort struct {
	object *record.Object
	born   int64
}

// fragmentCounts hold the changes to a cohort's counts, by fragment.
type fragmentCounts struct {
	added map[string]*addition
	texts int
}

type addition struct {
	n int
	// text is the last one that held the fragment, which counts once however often it does.
	text int
}

func (t *fragmentCounts) add(text string, n int) {
	t.texts++
	for fragment := range record.ShortFragments(text) {
		a := t.added[fragment]
		if a == nil {
			a = new(addition)
			t.added[fragment] = a
		}
		if a.text != t.texts {
			a.n, a.text = a.n+n, t.texts
		}
	}
}

// count adds n to the counts of a version's fragments, in the generations that see it.
func (e *editor) count(r *row, n int) {
	if r.MergedInto != 0 {
		return
	}
	from := func(born int64) *fragmentCounts {
		c := cohort{r.object, born}
		if e.counts[c] == nil {
			e.counts[c] = &fragmentCounts{added: map[string]*addition{}}
		}
		return e.counts[c]
	}
	text := r.object.SearchText(r.Values)
	from(max(r.born, e.generation)).add(text, n)
	if r.until != forever {
		from(r.until+1).add(text, -n)
	}
}

func (e *editor) flushCounts(ctx context.Context) error {
	var rows [][]any
	for c, t := range e.counts {
		for _, fragment := range slices.Sorted(maps.Keys(t.added)) {
			if n := t.added[fragment].n; n != 0 {
				rows = append(rows, []any{e.space, c.object.Code, fragment, c.born, n})
			}
		}
	}
	clear(e.counts)
	return store.Insert(ctx, e.tx, `record_counts (space, object, fragment, born, added)`, rows, asListed,
		`ON CONFLICT (space, object, fragment, born) DO UPDATE SET added = record_counts.added + excluded.added`)
}

func asListed(row []any) []any { return row }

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
