package extract

import (
	"slices"
	"strings"
)

// inheritNames are the names that the fields of a recipe learnt again take over
// from the old one, so that a redesign does not rename a caller's columns.
func inheritNames(fields, old []Field) map[string]string {
	names := map[string]string{}
	used := map[string]bool{}
	sameness := []func(a, b Field) bool{
		func(a, b Field) bool {
			return a.Header != "" && a.Header == b.Header || a.Label != "" && a.Label == b.Label
		},
		func(a, b Field) bool {
			return a.Header+b.Header == "" && a.Selector != "" && a.Selector == b.Selector && a.Part == b.Part
		},
		func(a, b Field) bool { return a.Name == b.Name },
		func(a, b Field) bool {
			return lastClass(a.Selector) != "" && lastClass(a.Selector) == lastClass(b.Selector)
		},
		// With nothing else to go by, the first price is still the first price.
		func(a, b Field) bool {
			return a.Type != "" && a.Type != typeNumber && a.Type != typeURL && a.Usual && b.Usual
		},
	}
	for _, same := range sameness {
		for _, f := range fields {
			i := slices.IndexFunc(old, func(o Field) bool {
				return !used[o.Name] && !isOwn(o.Name) && o.Type == f.Type && o.Attr == f.Attr && o.Segment == f.Segment && o.Take == f.Take && same(f, o)
			})
			if i >= 0 && names[f.Name] == "" && !isOwn(f.Name) {
				names[f.Name], used[old[i].Name] = old[i].Name, true
			}
		}
	}
	return names
}

// isOwn reports whether a name fills the row itself and not one of its fields.
func isOwn(name string) bool { return name == titleField || name == urlField }

func lastClass(selector string) string {
	selector, _, _ = strings.Cut(selector, ",")
	last := selector[strings.LastIndex(selector, " ")+1:]
	_, class, _ := strings.Cut(last, ".")
	return class
}

// rename gives fields new names, in the recipe and in the rows. A field whose name is taken gets a number.
func (f *find) rename(names map[string]string) {
	lists := [][]Field{f.recipe.Fields}
	for _, m := range f.recipe.Merge {
		lists = append(lists, m.Fields)
	}
	taken := nameSet{titleField: true, urlField: true, currencyField: true}
	final := map[string]string{}
	for _, renamed := range []bool{true, false} {
		for _, field := range slices.Concat(lists...) {
			name, ok := names[field.Name]
			if !ok {
				name = field.Name
			}
			if ok == renamed && !isOwn(field.Name) && field.Name != currencyField && final[field.Name] == "" {
				final[field.Name] = taken.claim(name)
			}
		}
	}
	for _, fields := range lists {
		for i, field := range fields {
			if name := final[field.Name]; name != "" {
				fields[i].Name = name
			}
		}
	}
	for i, row := range f.rows {
		f.rows[i].Fields, f.rows[i].Raw = renameKeys(row.Fields, final), renameKeys(row.Raw, final)
	}
}

func renameKeys[V any](m map[string]V, names map[string]string) map[string]V {
	if len(m) == 0 {
		return m
	}
	renamed := make(map[string]V, len(m))
	for key, v := range m {
		if name := names[key]; name != "" {
			key = name
		}
		renamed[key] = v
	}
	return renamed
}

// canReplace reports whether a new list can be what the old recipe read. Past the
// end of a list a site shows something else, such as its categories, and that is no redesign.
func canReplace(recipe, old *Recipe) bool {
	for _, o := range old.Fields {
		if o.Usual && (o.Name == urlField && recipe.isHTML() || o.Name == priceField) &&
			!slices.ContainsFunc(recipe.Fields, func(f Field) bool { return f.Type == o.Type }) {
			return false
		}
	}
	return true
}
