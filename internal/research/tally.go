package research

import (
	"cmp"
	"maps"
	"slices"

	"errand/internal/base/filter"
)

// maxFields bounds the field names that a run keeps track of.
const maxFields = 500

// tally counts a run's rows as they come, so that nothing has to count them later.
type tally struct {
	Standings [merged + 1]int `json:"standings"`
	Doubts    map[string]int  `json:"doubts,omitempty"` // rows that are unchecked or presumed, by reason
	Census    census          `json:"census,omitempty"`
}

// census counts the values of each field by kind.
type census map[string]map[filter.Kind]int

// count adds a sighting to the tally, or with by = -1 takes it out.
func (t *tally) count(s *sighting, by int) {
	t.Standings[s.standing] += by
	if s.doubt == "" || s.standing == merged {
		return
	}
	if t.Doubts == nil {
		t.Doubts = map[string]int{}
	}
	if t.Doubts[s.doubt] += by; t.Doubts[s.doubt] <= 0 {
		delete(t.Doubts, s.doubt)
	}
}

func (t *tally) rows(in span) (count int) {
	for _, n := range t.Standings[in.best : in.worst+1] {
		count += n
	}
	return count
}

func (t *tally) sightings() int { return t.rows(span{qualified, merged}) }

func (c *census) add(field string, kind filter.Kind, count int) {
	if *c == nil {
		*c = census{}
	}
	if (*c)[field] == nil {
		if len(*c) == maxFields {
			return
		}
		(*c)[field] = map[filter.Kind]int{}
	}
	(*c)[field][kind] += count
}

func (c *census) observe(row *Row) {
	for field, value := range row.Fields {
		c.add(field, filter.KindOf(value), 1)
	}
}

func (c *census) merge(other census) {
	for field, kinds := range other {
		for kind, count := range kinds {
			c.add(field, kind, count)
		}
	}
}

// fields gives each field, by name, the kind that most of its values have.
func (c census) fields() filter.Fields {
	fields := filter.Fields{}
	for _, name := range slices.Sorted(maps.Keys(c)) {
		kinds := c[name]
		kind := slices.MaxFunc(slices.Sorted(maps.Keys(kinds)), func(a, b filter.Kind) int { return cmp.Compare(kinds[a], kinds[b]) })
		fields = append(fields, filter.Field{Name: name, Kind: kind})
	}
	return fields
}
