package extract

import (
	"slices"
	"strings"

	"golang.org/x/net/html"

	"errand/internal/base/value"
	"errand/internal/research/extract/dom"
)

// topName is the name of the field for the other end of a range: max_salary, end_date.
func topName(typ, name string) string {
	if typ == typeDate {
		return "end_" + strings.TrimPrefix(name, "start_")
	}
	return "max_" + strings.TrimPrefix(name, "min_")
}

// addRangeTops gives each range that a row's wording holds its other end. It runs
// once the rows have their ids, which therefore do not depend on it.
func addRangeTops(rows []Row, recipe *Recipe, page value.Convention) {
	for _, f := range recipe.Fields {
		if f.Type != typePrice && f.Type != typeDate {
			continue
		}
		top, c := topName(f.Type, f.Name), f.Or(page)
		for i := range rows {
			row := &rows[i]
			wording, _ := row.Fields[f.Name].(string)
			if raw := row.Raw[f.Name]; raw != "" {
				wording = raw
			}
			if row.Fields[top] != nil || wording == "" || len(wording) > 2*maxTyped {
				continue
			}
			if f.Type == typeDate {
				row.setDates(f.Name, top, wording, c)
			} else if low, high, ok := value.FindPriceRange(wording, c); ok && row.Fields[f.Name] == low.Amount {
				row.Fields[top] = high.Amount
			}
		}
	}
}

func (row *Row) setDates(name, top, wording string, c value.Convention) {
	start, end, ok := value.FindDateRange(wording, c)
	if !ok {
		return
	}
	// The markup's own date, which may have a zone, stands unless the wording says more.
	if known, _ := row.Fields[name].(string); known == wording || strings.HasPrefix(start.String(), known) {
		row.Fields[name] = start.String()
		row.keepRaw(name, wording)
	}
	row.Fields[top] = end.String()
}

// withRangeTop adds to the bottom of a range the top that stands in an element of its own, unless some field reads that.
func (r reading) withRangeTop(f Field, fields []Field) reading {
	if f.Type != typePrice || r.el == nil || f.Attr != "" {
		return r
	}
	after := textAfter(r.el)
	if !value.OpensRangeTop(after) || slices.ContainsFunc(fields, func(other Field) bool { return other.Name == topName(f.Type, f.Name) }) {
		return r
	}
	if _, _, ok := value.FindPriceRange(r.text+" "+after, f.Convention); ok {
		r.text += " " + after
	}
	return r
}

// endsRange reports whether a dash or a word such as "to" comes just before a column's values.
func (col *column) endsRange() bool {
	first := col.cells[0]
	isLink := func(text string) bool {
		return value.OpensRangeTop(text) && len(text) <= len("through") && !hasDigit(text)
	}
	return isRangeTop(first.text) || isLink(col.before) || isLink(textBefore(first.el))
}

// textBefore is the text of the nearest node before el, or before its wrapper, that has any.
func textBefore(el *html.Node) string {
	if el.PrevSibling == nil && el.Parent != nil {
		el = el.Parent
	}
	for n, steps := el.PrevSibling, 0; n != nil && steps < 2; n, steps = n.PrevSibling, steps+1 {
		text := dom.Text(n)
		if n.Type == html.TextNode {
			text = dom.Tidy(n.Data)
		}
		if text != "" {
			return text
		}
	}
	return ""
}
