package dashboard

import (
	"cmp"
	"slices"
	"strings"

	"errand/internal/base/filter"
	"errand/internal/records/record"
)

// An address holds a filter as parallel lists: field=price&op=lt&value=30&field=….

// A comparison is an operator that the filter dialog offers. OfDates is set if dates have words of their own for it.
type comparison struct{ Op, Words, OfDates string }

// The first of the comparisons that suits a field is its default.
var comparisons = []comparison{
	{"contains", "contains", ""}, {"eq", "is", ""}, {"ne", "is not", ""}, {"not_contains", "does not contain", ""}, {"starts_with", "starts with", ""},
	{"lt", "is under", "is before"}, {"lte", "is at most", "is on or before"}, {"gt", "is over", "is after"}, {"gte", "is at least", "is on or after"},
	{"exists", "is set", ""}, {"missing", "is empty", ""},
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

// recordFilter is filter with the id of each record that a link is compared with.
func (v *visit) recordFilter() (conditions filter.Filter, err error) {
	conditions = v.filter()
	for i, c := range conditions {
		if conditions[i], err = v.withLinkedID(c); err != nil {
			return nil, err
		}
	}
	return conditions, nil
}

func (v *visit) withLinkedID(c filter.Condition) (filter.Condition, error) {
	o, notLink := record.Find(fieldName(c.Field))
	if notLink != nil || !isLink(c.Field) || c.Value == nil {
		return c, nil
	}
	id, err := v.linkedID(o, text(c.Value))
	c.Value = id
	return c, err
}

// FieldLabel is a field's heading on this page.
func (v *visit) FieldLabel(field string) string { return cmp.Or(v.headings[field], fieldLabel(field)) }

// Describe words a condition, with a record's name in place of its id.
func (v *visit) Describe(c filter.Condition) string {
	words := strings.NewReplacer("not_in", "is none of", "in", "is one of").Replace(c.Operator())
	if i := slices.IndexFunc(comparisons, func(offered comparison) bool { return offered.Op == c.Operator() }); i >= 0 {
		words = comparisons[i].Words
		if isDate := writtenDate(text(c.Value)) != text(c.Value); isDate {
			words = cmp.Or(comparisons[i].OfDates, words)
		}
	}
	values, isList := c.Value.([]any)
	if !isList {
		values = []any{c.Value}
	}
	var shown []string
	for _, value := range values {
		shown = append(shown, v.describeValue(c.Field, value))
	}
	return strings.TrimSpace(v.FieldLabel(c.Field) + " " + cmp.Or(words, c.Op) + " " + strings.Join(shown, ", "))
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
		described, err := v.withLinkedID(c)
		if err != nil { // the page says why
			described.Value = "“" + text(c.Value) + "”"
		}
		chips = append(chips, chip{v.Describe(described), v.here(query)})
	}
	return chips
}

func (*visit) Comparisons() []comparison { return comparisons }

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
