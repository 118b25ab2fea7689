package records

import (
	"context"
	"maps"
	"math"
	"slices"
	"strings"

	"errand/internal/base/filter"
	"errand/internal/records/record"
)

// partition numbers the distinct keys of a column's values as the matches first have them, and gives each match's number.
func (s *scan) partition(c *column) (parts []int32, keys []sortValue) {
	// Most values have come up shortly before, and finding one here is several times quicker than in the map.
	const recentBits = 14
	recent := new([1 << recentBits]struct {
		value    uint64
		nextPart int32
	})
	numbers := map[sortValue]int32{}
	parts = make([]int32, len(s.matches))
	for m, i := range s.matches {
		value := math.Float64bits(c.values[i])
		seen := &recent[(value^value>>32)*0x9E3779B97F4A7C15>>(64-recentBits)] // Fibonacci hashing
		if seen.value != value || seen.nextPart == 0 {
			key := c.groupKey(c.values[i])
			part, known := numbers[key]
			if !known {
				part = int32(len(keys))
				numbers[key], keys = part, append(keys, key)
			}
			seen.value, seen.nextPart = value, part+1
		}
		parts[m] = seen.nextPart - 1
	}
	return parts, keys
}

// groupKey is the same for the values of one group. For a date, its number is the month.
func (c *column) groupKey(v float64) sortValue {
	switch isDate := c.field.Kind == filter.Date; {
	case isDate && math.IsNaN(v):
		return sortValue{number: noMonth}
	case isDate:
		return sortValue{number: float64(monthOf(v))}
	case math.IsNaN(v):
		return sortValue{number: math.Inf(1)}
	case c.isText():
		return sortValue{text: c.texts[int(v)]}
	}
	return sortValue{number: v}
}

func (s *scan) groups(_ context.Context, by record.Field, offset, limit int) (grouping, error) {
	bucketOf, keys := s.partition(s.columns[by.Key])
	buckets := make([]bucket, len(keys))
	for m, n := range bucketOf {
		b := &buckets[n]
		if b.total++; b.total == 1 {
			b.oldest = s.ids[s.matches[m]]
			if by.Kind == filter.Date {
				b.month = int64(keys[n].number)
			}
		}
	}
	for b, amounts := range s.sums(func(m int) int32 { return bucketOf[m] }) {
		buckets[b].amounts = amounts
	}
	slices.SortFunc(buckets, compareBuckets)
	page := buckets[min(offset, len(buckets)):min(offset+limit, len(buckets))]
	return grouping{page, int64(len(buckets)), int64(len(s.matches))}, nil
}

func (s *scan) amounts(context.Context) ([]Amount, error) {
	return s.sums(func(int) int32 { return 0 })[0], nil
}

// sums totals the amounts by currency, for each of the buckets that the matches are in.
func (s *scan) sums(bucketOf func(match int) int32) map[int32][]Amount {
	amounts := s.columns[record.Amount]
	if amounts == nil {
		return nil
	}
	currencyOf, currencies := s.partition(s.columns[record.Currency])
	type account struct{ bucket, currency int32 }
	totals := map[account]*exactSum{}
	for m, i := range s.matches {
		if math.IsNaN(amounts.values[i]) {
			continue
		}
		a := account{bucketOf(m), currencyOf[m]}
		total := totals[a]
		if total == nil {
			total = new(exactSum)
			totals[a] = total
		}
		total.add(amounts.values[i])
	}
	code := func(a account) string { return strings.ToUpper(currencies[a.currency].text) }
	sums := map[int32][]Amount{}
	for _, a := range slices.SortedFunc(maps.Keys(totals), func(a, b account) int { return strings.Compare(code(a), code(b)) }) {
		sums[a.bucket] = append(sums[a.bucket], Amount{code(a), totals[a].sum + totals[a].lost}.rounded())
	}
	return sums
}

// An exactSum keeps what each addition rounds away (Neumaier's method).
type exactSum struct{ sum, lost float64 }

func (s *exactSum) add(n float64) {
	larger, smaller := s.sum, n
	if math.Abs(larger) < math.Abs(smaller) {
		larger, smaller = smaller, larger
	}
	s.sum = larger + smaller
	s.lost += larger - s.sum + smaller
}
