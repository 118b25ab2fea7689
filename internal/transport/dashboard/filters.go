package dashboard

import (
	"slices"
	"strings"

	"errand/internal/base/filter"
)

// An address holds a filter as parallel lists: field=price&op=lt&value=30&field=….

// comparisons are the operators that the filter dialog offers, with their words. The first that suits a field is its default.
var comparisons = [][2]string{
	{"contains", "contains"}, {"eq", "is"}, {"ne", "is not"}, {"not_contains", "does not contain"}, {"starts_with", "starts with"},
	{"lt", "is under"}, {"lte", "is at most"}, {"gt", "is over"}, {"gte", "is at least"}, {"exists", "is set"}, {"missing", "is empty"},
}

func (v *visit) filter() (conditions filter.Filter) {
	fields, operators, values := v.r.Form["field"], v.r.Form["op"], v.r.Form["value"]
	for i := range min(len(fields), len(operators), len(values)) {
		c := filter.Condition{Field: fields[i], Op: operators[i]}
		if c.Op != "exists" && c.Op != "missing" {
			c.Value = strings.TrimSpace(values[i])
		}
		conditions = append(conditions, c)
	}
	return conditions
}

func describe(c filter.Condition) string {
	words := c.Op
	if i := slices.IndexFunc(comparisons, func(pair [2]string) bool { return pair[0] == c.Operator() }); i >= 0 {
		words = comparisons[i][1]
	}
	return strings.TrimSpace(label(c.Field) + " " + words + " " + text(c.Value))
}

// A chip is a condition in force, with the address of the page without it.
type chip struct{ Text, Without string }

func (v *visit) Chips() (chips []chip) {
	for i, c := range v.filter() {
		query := v.Kept()
		for _, name := range []string{"field", "op", "value"} {
			query[name] = slices.Delete(query[name], i, i+1)
		}
		chips = append(chips, chip{describe(c), v.here(query)})
	}
	return chips
}

func (*visit) Comparisons() [][2]string { return comparisons }

// A heading is a column that sorts its table.
type heading struct {
	Label, Link string
	// Order is the value of aria-sort, if the table is sorted by this column.
	Order string
	// End aligns a column of numbers.
	End bool
}

func alignsToEnd(f filter.Field) bool {
	return f.Kind == filter.Number && !strings.HasSuffix(f.Name, "_id")
}

// Heading goes from ascending to descending and back to the list's own order.
func (v *visit) Heading(f filter.Field) heading {
	h := heading{Label: label(strings.TrimSuffix(f.Name, "_id")), Link: v.With("sort", f.Name), End: alignsToEnd(f)}
	switch v.Value("sort") {
	case f.Name:
		h.Order, h.Link = "ascending", v.With("sort", "-"+f.Name)
	case "-" + f.Name:
		h.Order, h.Link = "descending", v.With("sort", "")
	}
	return h
}
