package records

import (
	"context"
	"iter"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"errand/internal/base/filter"
	"errand/internal/records/record"
)

// A scan answers a search with no query from cached columns, as its selection would from the database.
type scan struct {
	*columnSet
	order []sortKey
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
	matches := slices.Grow(set.matches[:0], cap(set.ids))
	for i, gone := range set.gone {
		if !gone {
			matches = append(matches, int32(i))
		}
	}
	for _, t := range s.terms {
		matches = set.columns[s.field(t.Field).Key].keep(matches, t)
	}
	set.matches = matches
	return &scan{set, s.order}, nil
}

// keep leaves the records that pass a term. One with no value passes a negated test.
func (c *column) keep(records []int32, t filter.Term) []int32 {
	holds, values, kept := c.test(t), c.values, 0
	for _, i := range records { // with no branch on the result, which a processor would often guess wrong
		records[kept] = i
		if holds(values[i]) != t.Not {
			kept++
		}
	}
	return records[:kept]
}

// test gives a term without its negation. No value passes it that is NaN.
func (c *column) test(t filter.Term) func(float64) bool {
	if t.Op == filter.Exists {
		return func(v float64) bool { return !math.IsNaN(v) }
	}
	if c.isText() {
		holds := make([]bool, len(c.texts))
		for i, text := range c.texts {
			holds[i] = slices.ContainsFunc(t.Values, func(v filter.Value) bool {
				return text == v.Folded || t.Op == filter.Contains && strings.Contains(text, v.Folded) || t.Op == filter.StartsWith && strings.HasPrefix(text, v.Folded)
			})
		}
		return func(index float64) bool { return !math.IsNaN(index) && holds[int(index)] }
	}
	spans := make([][2]float64, len(t.Values))
	for i, v := range t.Values {
		spans[i][0], spans[i][1] = span(c.field.Kind, t.Op, v)
	}
	return func(v float64) (within bool) {
		for _, s := range spans {
			within = within || min(max(v, s[0]), s[1]) == v
		}
		return within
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
	start := readPosition(after)
	var best [][]sortValue
	for i := range shuffled(s.matches) {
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

// shuffled yields runs of matches in a random order. Values often grow or fall with the ids, and each match could then be the best so far.
func shuffled(matches []int32) iter.Seq[int32] {
	const run = 512
	return func(yield func(int32) bool) {
		for _, n := range rand.Perm((len(matches) + run - 1) / run) {
			for _, i := range matches[n*run : min((n+1)*run, len(matches))] {
				if !yield(i) {
					return
				}
			}
		}
	}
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
