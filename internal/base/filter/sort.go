package filter

import (
	"fmt"
	"strings"
)

// A Sort is a checked order: the first key decides, later keys break ties.
// Records without a value come last in either direction.
type Sort []SortKey

// A SortKey is one field of a [Sort].
type SortKey struct {
	Field Field
	Desc  bool
}

// Sort checks an order such as "-amount,name". It also takes the spellings
// "amount desc" and "amount:desc". An empty string is an empty Sort.
func (fs Fields) Sort(order string) (Sort, error) {
	if strings.TrimSpace(order) == "" {
		return nil, nil
	}
	if strings.Count(order, ",") >= MaxSortKeys {
		return nil, fmt.Errorf("sort takes at most %d fields", MaxSortKeys)
	}
	var keys Sort
	for part := range strings.SplitSeq(order, ",") {
		name, desc := Direction(strings.TrimSpace(part))
		field, err := fs.Find(name)
		if err != nil {
			return nil, fmt.Errorf("sort: %w", err)
		}
		keys = append(keys, SortKey{Field: field, Desc: desc})
	}
	return keys, nil
}

// Direction splits one key of a sort into its field and its direction.
func Direction(key string) (name string, desc bool) {
	if i := strings.LastIndexAny(key, " :"); i >= 0 {
		switch strings.ToLower(key[i+1:]) {
		case "desc", "descending":
			return strings.TrimRight(key[:i], " :"), true
		case "asc", "ascending":
			return strings.TrimRight(key[:i], " :"), false
		}
	}
	return strings.TrimLeft(key, "+-"), strings.HasPrefix(key, "-")
}

// A Position is a record's place in a [Sort]: its typed values, read once so
// that comparing is cheap and the record need not be kept. Nil stands for no value.
type Position []*Value

// Position returns the place of a record.
func (s Sort) Position(r Record) Position {
	p := make(Position, len(s))
	for i, key := range s {
		if items := elements(r(key.Field.Name)); len(items) > 0 && items[0] != "" {
			if v, ok := key.Field.Kind.read(items[0]); ok {
				p[i] = &v
			}
		}
	}
	return p
}

// Compare orders two positions, as [cmp.Compare] does.
func (s Sort) Compare(a, b Position) int {
	for i, key := range s {
		order := compareBools(a[i] == nil, b[i] == nil)
		if a[i] != nil && b[i] != nil {
			if order = key.Field.Kind.compare(*a[i], *b[i]); key.Desc {
				order = -order
			}
		}
		if order != 0 {
			return order
		}
	}
	return 0
}
