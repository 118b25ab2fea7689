package records

import (
	"context"
	"errors"
	"hash/fnv"
	"iter"
	"math"
	"math/bits"

	"errand/internal/base/filter"
	"errand/internal/core/store"
	"errand/internal/records/record"
)

// A keyColumn is an indexed column by which duplicates are found.
type keyColumn string

const (
	byIdentity keyColumn = "identity"
	byStem     keyColumn = "stem"
)

// field stands for the key among stored blocks and cached columns, which hold its digest.
func (k keyColumn) field() record.Field {
	return record.Field{Key: "#" + string(k), Kind: filter.Number}
}

// digest keeps as much of a key's hash as a column's value can hold.
func digest(key string) float64 {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(key))
	return float64(hash.Sum64() >> 11)
}

// sharedKeys gives, in order, the id of the oldest record of each key that several have. It leaves out
// a name whose records are all at different companies. The cached columns may be nil.
func (s *selection) sharedKeys(ctx context.Context, cached *columnSet, key keyColumn) ([]int64, error) {
	company, hasCompany := s.schema.Object.Field(record.CompanyID)
	fields, shared := []record.Field{key.field()}, `count(*) > 1`
	if hasCompany && key == byStem {
		fields, shared = append(fields, company), shared+` AND count(DISTINCT company_id) < count(*)`
	}
	if cached != nil {
		switch err := cached.prepare(ctx, s, fields); {
		case err == nil:
			return cached.sharedKeys(fields), nil
		case !errors.Is(err, errNotCached):
			return nil, err
		}
	}
	return store.All(ctx, s.tx, store.Itself[int64], `SELECT min(slot) / 2 FROM `+s.source+` AND `+string(key)+` || '' IS NOT NULL
		GROUP BY `+string(key)+` || '' HAVING `+shared+` ORDER BY 1`, s.sourceArgs()...)
}

// sharedKeys takes the key's field and, if that matters, the company's.
func (set *columnSet) sharedKeys(fields []record.Field) (oldest []int64) {
	together := func(int, int) bool { return true }
	if len(fields) > 1 {
		company, seen := set.columns[fields[1].Key].values, map[[2]int64]bool{}
		together = func(i, first int) bool {
			if math.IsNaN(company[i]) || math.IsNaN(company[first]) || company[i] == company[first] {
				return true
			}
			place := [2]int64{int64(first), int64(company[i])}
			known := seen[place]
			seen[place] = true
			return known
		}
	}
	shared := make([]bool, len(set.ids))
	for i, first := range repeats(set.columns[fields[0].Key].values) {
		shared[first] = shared[first] || together(i, first)
	}
	for i, id := range set.ids {
		if shared[i] {
			oldest = append(oldest, id)
		}
	}
	return oldest
}

// repeats yields the index of each digest that has come before, and where it came first.
// Its table takes a fraction of the time and memory that a map would.
func repeats(digests []float64) iter.Seq2[int, int] {
	return func(yield func(i, first int) bool) {
		table := make([]int32, 2<<bits.Len(uint(len(digests)))) // indexes, counted from 1
		mask := len(table) - 1
		for i, digest := range digests {
			if math.IsNaN(digest) {
				continue
			}
			at := int(int64(digest) & int64(mask))
			for table[at] != 0 && digests[table[at]-1] != digest {
				at = (at + 1) & mask
			}
			if table[at] == 0 {
				table[at] = int32(i + 1)
			} else if !yield(i, int(table[at]-1)) {
				return
			}
		}
	}
}
