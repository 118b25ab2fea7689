package session

import (
	"cmp"
	"maps"
	"slices"

	"errand/internal/base/filter"
)

// MaxFields bounds the field names that a run keeps track of.
const MaxFields = 500

// Counts counts a run's rows as they come, so that nothing has to count them later.
type Counts struct {
	Verdicts   [Merged + 1]int `json:"standings"`
	Doubts     map[string]int  `json:"doubts,omitempty"` // rows that are unchecked or presumed, by reason
	FieldKinds FieldKinds      `json:"census,omitempty"`
}

// FieldKinds counts the values of each field by kind.
type FieldKinds map[string]map[filter.Kind]int

// Count adds a stored row to the counts, or with by = -1 takes it out.
func (c *Counts) Count(s *StoredRow, by int) {
	c.Verdicts[s.Verdict] += by
	if s.doubt == "" || s.Verdict == Merged {
		return
	}
	if c.Doubts == nil {
		c.Doubts = map[string]int{}
	}
	c.Doubts[s.doubt] += by
	if c.Doubts[s.doubt] <= 0 {
		delete(c.Doubts, s.doubt)
	}
}

// Rows counts the rows in a span of verdicts.
func (c *Counts) Rows(in Span) (count int) {
	for _, n := range c.Verdicts[in.Best : in.Worst+1] {
		count += n
	}
	return count
}

// StoredRows also counts those that were merged into others.
func (c *Counts) StoredRows() int { return c.Rows(Span{Qualified, Merged}) }

func (c *FieldKinds) add(field string, kind filter.Kind, count int) {
	if *c == nil {
		*c = FieldKinds{}
	}
	if (*c)[field] == nil {
		if len(*c) == MaxFields {
			return
		}
		(*c)[field] = map[filter.Kind]int{}
	}
	(*c)[field][kind] += count
}

// Observe counts a row's values.
func (c *FieldKinds) Observe(row *Row) {
	for field, value := range row.Fields {
		c.add(field, filter.KindOf(value), 1)
	}
}

// Merge adds another count to c.
func (c *FieldKinds) Merge(other FieldKinds) {
	for field, kinds := range other {
		for kind, count := range kinds {
			c.add(field, kind, count)
		}
	}
}

// Fields gives each field, by name, the kind that most of its values have.
func (c FieldKinds) Fields() filter.Fields {
	fields := filter.Fields{}
	for _, name := range slices.Sorted(maps.Keys(c)) {
		kinds := c[name]
		kind := slices.MaxFunc(slices.Sorted(maps.Keys(kinds)), func(a, b filter.Kind) int { return cmp.Compare(kinds[a], kinds[b]) })
		fields = append(fields, filter.Field{Name: name, Kind: kind})
	}
	return fields
}
