package extract

import (
	"cmp"
	"fmt"
	"slices"

	"errand/internal/research/extract/structured"
)

// dataFind makes a find of a structured list, with a field for each of its keys.
func (d *document) dataFind(list structured.List) find {
	recipe := &Recipe{Format: list.Kind, Records: list.Path, Fields: dataFields(list)}
	return d.readData(list, recipe)
}

// readData makes a find of a structured list by a recipe, and says what it left out.
func (d *document) readData(list structured.List, recipe *Recipe) find {
	f := find{recipe: recipe, rows: d.dataRows(list, recipe), note: list.Note, next: list.Next}
	if list.Kind == structured.Script {
		f.rows = dropPlaceholders(f.rows)
		if len(f.rows) < len(list.Records) {
			f.note = fmt.Sprintf("left out %d of the %d entries in the page's script, for having no link and next to no values",
				len(list.Records)-len(f.rows), len(list.Records))
		}
	}
	return f
}

func dataFields(list structured.List) (fields []Field) {
	seen := map[string]bool{}
	for _, record := range list.Records {
		for _, f := range record.Fields {
			if !seen[f.Name] && len(fields) < maxRecipeFields {
				seen[f.Name], fields = true, append(fields, Field{Name: f.Name, Selector: f.Name, Type: f.Type})
			}
		}
	}
	return fields
}

// dataRows names a list's values as a recipe says. A key that is new to the recipe keeps its own name, unless the recipe is pinned.
func (d *document) dataRows(list structured.List, recipe *Recipe) []Row {
	names, taken := map[string][]string{}, map[string]bool{}
	for _, f := range recipe.Fields {
		key := cmp.Or(f.Selector, f.Name)
		names[key], taken[f.Name] = append(names[key], f.Name), true
	}
	rows := make([]Row, len(list.Records))
	for i, record := range list.Records {
		row := Row{Title: record.Title, URL: record.URL, Fields: make(map[string]any, len(record.Fields)), Source: d.source, ID: record.ID}
		for _, f := range record.Fields {
			for _, name := range names[f.Name] {
				d.put(&row, name, f)
			}
			if names[f.Name] == nil && !taken[f.Name] && (!recipe.Pinned || len(recipe.Fields) == 0) {
				d.put(&row, f.Name, f)
			}
		}
		rows[i] = row
	}
	return rows
}

// dropPlaceholders drops the places that a page's script keeps for adverts among its records: no link, and next to no values.
func dropPlaceholders(rows []Row) []Row {
	values := 0
	for _, row := range rows {
		values += len(row.Fields)
	}
	return slices.DeleteFunc(rows, func(r Row) bool { return r.URL == "" && (r.Title == "" || 4*len(r.Fields)*len(rows) < values) })
}

func (d *document) put(row *Row, name string, f structured.Field) {
	switch name {
	case titleField:
		row.Title = cmp.Or(f.Raw, fmt.Sprint(f.Value))
	case urlField:
		row.URL = d.resolve(fmt.Sprint(f.Value))
	default:
		row.Fields[name] = f.Value
		if f.Raw != "" {
			row.keepRaw(name, f.Raw)
		}
	}
}

// discoverData ranks the lists of a document that is data: one named for the entity first, else as they came.
func (d *document) discoverData(lists []structured.List, w request, limit int) (finds []find) {
	wanted := func(list structured.List) float64 {
		name := list.Name + " " + list.Path
		return min(1, 100*mentions(name, w.synonyms)) + 2*mentions(name, w.wanted) - 2*mentions(name, w.refused)
	}
	slices.SortStableFunc(lists, func(a, b structured.List) int { return cmp.Compare(wanted(b), wanted(a)) })
	for _, list := range lists {
		if len(list.Records) > 0 && len(finds) < limit {
			finds = append(finds, d.dataFind(list))
		}
	}
	return finds
}
