package records

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"strings"

	"errand/internal/base/filter"
	"errand/internal/records/record"
)

// A scan answers a search with no query from cached columns, as its selection would from the database.
type scan struct {
	*columnSet
	order []sortKey
	// matches are indexes into the columns, ascending.
	matches []int32
}

// scan returns errNotCached if the search is one for the database after all.
func (set *columnSet) scan(ctx context.Context, s *selection, groupBy record.Field) (*scan, error) {
	fields := []record.Field{groupBy}
	for _, t := range s.terms {
		fields = append(fields, s.field(t.Field))
	}
	for _, key := range s.order {
		fields = append(fields, key.field)
	}
	for _, name := range []string{record.Amount, record.Currency} {
		f, _ := s.schema.Object.Field(name)
		fields = append(fields, f)
	}
	if err := set.prepare(ctx, s, slices.DeleteFunc(fields, func(f record.Field) bool { return f.Key == "" })); err != nil {
		return nil, err
	}
	matches := make([]int32, 0, len(set.ids))
	for i, gone := range set.gone {
		if !gone {
			matches = append(matches, int32(i))
		}
	}
	for _, t := range s.terms {
		matches = set.columns[s.field(t.Field).Key].keep(matches, t)
	}
	return &scan{set, s.order, matches}, nil
}

// keep leaves the records that pass a term. One with no value passes a negated test.
func (c *column) keep(records []int32, t filter.Term) []int32 {
	holds, kept := c.test(t), records[:0]
	for _, i := range records {
		v := c.values[i]
		if (!math.IsNaN(v) && holds(v)) != t.Not {
			kept = append(kept, i)
		}
	}
	return kept
}

func (c *column) test(t filter.Term) func(float64) bool {
	if t.Op == filter.Exists {
		return func(float64) bool { return true }
	}
	if c.isText() {
		holds := make([]bool, len(c.texts))
		for i, text := range c.texts {
			holds[i] = slices.ContainsFunc(t.Values, func(v filter.Value) bool {
				return text == v.Folded || t.Op == filter.Contains && strings.Contains(text, v.Folded) || t.Op == filter.StartsWith && strings.HasPrefix(text, v.Folded)
			})
		}
		return func(index float64) bool { return holds[int(index)] }
	}
	spans := make([][2]float64, len(t.Values))
	for i, v := range t.Values {
		spans[i][0], spans[i][1] = span(c.field.Kind, t.Op, v)
	}
	return func(v float64) bool {
		for _, s := range spans {
			if s[0] <= v && v <= s[1] {
				return true
			}
		}
		return false
	}
}

// A sortValue is a record's value of one sortKey: a number or a text.
type sortValue struct {
	number float64
	text   string
}

// sortValues reads a key as its SQL does.
func (s *scan) sortValues(key sortKey) func(int32) sortValue {
	c := s.columns[key.field.Key]
	if c == nil {
		return func(i int32) sortValue { return sortValue{number: float64(2 * s.ids[i])} }
	}
	last := key.last()
	return func(i int32) sortValue {
		switch v := c.values[i]; {
		case math.IsNaN(v):
			return last
		case key.text:
			return sortValue{text: firstRunes(c.texts[int(v)], sortedText)}
		default:
			return sortValue{number: v}
		}
	}
}

func firstRunes(text string, n int) string {
	if len(text) <= n {
		return text
	}
	for i := range text {
		if n == 0 {
			return text[:i]
		}
		n--
	}
	return text
}

func (s *scan) page(_ context.Context, after []any, limit int) (int64, [][]any, error) {
	keys := make([]func(int32) sortValue, len(s.order))
	for k, key := range s.order {
		keys[k] = s.sortValues(key)
	}
	compare := func(i int32, position []sortValue) int {
		for k, key := range keys {
			if order := key(i).compare(position[k]); order != 0 {
				if s.order[k].desc {
					return -order
				}
				return order
			}
		}
		return 0
	}
	start, matches := readPosition(after), slices.All(s.matches)
	if s.order[0].desc { // values tend to grow with the ids, and a good start spares insertions
		matches = slices.Backward(s.matches)
	}
	var best [][]sortValue
	for _, i := range matches {
		if len(best) == limit && compare(i, best[limit-1]) > 0 || start != nil && compare(i, start) <= 0 {
			continue
		}
		var position []sortValue
		if len(best) == limit {
			position, best = best[limit-1][:0], best[:limit-1]
		}
		at, _ := slices.BinarySearchFunc(best, i, func(other []sortValue, i int32) int { return -compare(i, other) })
		for _, key := range keys {
			position = append(position, key(i))
		}
		best = slices.Insert(best, at, position)
	}
	positions := make([][]any, len(best))
	for i, position := range best {
		positions[i] = s.writePosition(position)
	}
	return int64(len(s.matches)), positions, nil
}

func (a sortValue) compare(b sortValue) int {
	switch {
	case a.number < b.number:
		return -1
	case a.number > b.number:
		return 1
	}
	return strings.Compare(a.text, b.text)
}

func readPosition(after []any) (position []sortValue) {
	for k, v := range after {
		var value sortValue
		value.number, _ = v.(float64)
		value.text, _ = v.(string)
		if k == len(after)-1 { // either of the record's slots
			value.number = float64(int64(value.number) &^ 1)
		}
		position = append(position, value)
	}
	return position
}

func (s *scan) writePosition(position []sortValue) []any {
	written := make([]any, len(position))
	for k, v := range position {
		switch {
		case k == len(position)-1:
			written[k] = int64(v.number)
		case s.order[k].text:
			written[k] = v.text
		default:
			written[k] = v.number
		}
	}
	return written
}

func (s *scan) groups(_ context.Context, by record.Field, offset, limit int) (grouping, error) {
	values := s.columns[by.Key].values
	var buckets []bucket
	indexes := map[float64]int32{}
	bucketOf := make([]int32, len(s.matches))
	for m, i := range s.matches {
		key, month := values[i], int64(0)
		switch {
		case math.IsNaN(key) && by.Kind == filter.Date:
			key, month = noMonth, noMonth
		case math.IsNaN(key):
			key = math.Inf(1)
		case by.Kind == filter.Date:
			month = monthOf(key)
			key = float64(month)
		}
		b, known := indexes[key]
		if !known {
			b = int32(len(buckets))
			indexes[key], buckets = b, append(buckets, bucket{oldest: s.ids[i], month: month})
		}
		buckets[b].total++
		bucketOf[m] = b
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
	amounts, currencies := s.columns[record.Amount], s.columns[record.Currency]
	if amounts == nil {
		return nil
	}
	type account struct{ bucket, currency int32 }
	totals := map[account]*exactSum{}
	for m, i := range s.matches {
		if math.IsNaN(amounts.values[i]) {
			continue
		}
		a := account{bucketOf(m), -1}
		if index := currencies.values[i]; !math.IsNaN(index) {
			a.currency = int32(index)
		}
		total := totals[a]
		if total == nil {
			total = new(exactSum)
			totals[a] = total
		}
		total.add(amounts.values[i])
	}
	code := func(a account) string {
		if a.currency < 0 {
			return ""
		}
		return strings.ToUpper(currencies.texts[a.currency])
	}
	sums := map[int32][]Amount{}
	for _, a := range slices.SortedFunc(maps.Keys(totals), func(a, b account) int { return cmp.Compare(code(a), code(b)) }) {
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
