package dashboard

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"errand/internal/base/filter"
	"errand/internal/records/record"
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

// recordFilter is filter with the id of each record that a link is compared with. The dashboard's own links give ids.
func (v *visit) recordFilter() filter.Filter {
	conditions := v.filter()
	for i, c := range conditions {
		o, notLink := record.Find(fieldName(c.Field))
		if _, notID := strconv.Atoi(text(c.Value)); isLink(c.Field) && notLink == nil && notID != nil && c.Value != nil {
			id, _ := v.linkedID(o, text(c.Value)) // a name that finds no record matches none
			conditions[i].Value = cmp.Or(id, "0")
		}
	}
	return conditions
}

// Describe words a condition, with a record's name in place of its id.
func (v *visit) Describe(c filter.Condition) string {
	words := strings.NewReplacer("not_in", "is none of", "in", "is one of").Replace(c.Operator())
	if i := slices.IndexFunc(comparisons, func(pair [2]string) bool { return pair[0] == c.Operator() }); i >= 0 {
		words = comparisons[i][1]
	}
	values, isList := c.Value.([]any)
	if !isList {
		values = []any{c.Value}
	}
	var shown []string
	for _, value := range values {
		shown = append(shown, v.describeValue(c.Field, value))
	}
	return strings.TrimSpace(fieldLabel(c.Field) + " " + cmp.Or(words, c.Op) + " " + strings.Join(shown, ", "))
}

func (v *visit) describeValue(field string, value any) string {
	if isLink(field) && value != nil {
		if linked := v.Names().lookUp(thing{fieldName(field), text(value)}); linked.Path != "" {
			return linked.Name
		}
	}
	return writtenDate(text(value))
}

// A chip is a condition in force, with the address of the page without it.
type chip struct{ Text, Without string }

func (v *visit) Chips() (chips []chip) {
	for i, c := range v.filter() {
		query := v.Kept()
		for _, name := range []string{"field", "op", "value"} {
			query[name] = slices.Delete(query[name], i, i+1)
		}
		chips = append(chips, chip{v.Describe(c), v.here(query)})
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
	// First is the column of names.
	First bool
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
