package dashboard

import (
	"slices"
	"strings"

	"errand/internal/base/filter"
	"errand/internal/core/op"
	"errand/internal/records"
	"errand/internal/records/record"
)

type recordTable struct {
	records.Page
	Object *record.Object
	// Columns come after the name, which every table starts with.
	Columns []record.Field
	// Sortable tables have headings that are links, Selectable ones a box on each row, and Editable ones cells that open an editor.
	Sortable, Selectable, Editable bool
}

// recordColumns, beside the name, fit a wide screen. Up to customColumns of them are custom fields.
const recordColumns, customColumns = 6, 3

// tableOf has the wanted columns and, as far as there is room, others that have a value on this page: the usual ones first.
func tableOf(schema record.Schema, page records.Page, wanted []string, room int) recordTable {
	shown := map[string]bool{}
	for _, name := range wanted {
		shown[name] = true
	}
	for _, usual := range []bool{true, false} {
		for _, f := range schema.Fields {
			filled := slices.ContainsFunc(page.List, func(r records.Record) bool { return valueIn(r, f) != nil })
			shownElsewhere := !f.Custom && (f.Name == record.Currency || f.Name == record.ID || f.Name == record.Name)
			if filled && !shownElsewhere && (f.Listed || f.Custom) == usual && room > 0 {
				shown[f.Name] = true
				room--
			}
		}
	}
	columns := slices.DeleteFunc(slices.Clone(schema.Fields), func(f record.Field) bool { return !shown[f.Name] || f.Name == record.ID || f.Name == record.Name })
	return recordTable{Page: page, Object: schema.Object, Columns: columns}
}

// Headings are those of the name and of the columns.
func (t recordTable) Headings(page view) []heading {
	headings := []heading{page.Heading(filter.Field{Name: record.Name})}
	headings[0].First = true
	for _, f := range t.Columns {
		h := page.Heading(filter.Field{Name: f.Name, Kind: f.Kind})
		h.Label = fieldLabel(f.Name)
		headings = append(headings, h)
	}
	return headings
}

// Cells are a row of the table, after its name.
func (t recordTable) Cells(r records.Record) (cells []cell) {
	for _, f := range t.Columns {
		cells = append(cells, cellOf(r, f))
	}
	return cells
}

// Shows tells whether a field has a column.
func (t recordTable) Shows(name string) bool {
	return slices.ContainsFunc(t.Columns, func(f record.Field) bool { return f.Name == name })
}

func columnsPreference(o *record.Object) preference { return preference("columns of " + o.Plural) }

// maxRecordColumns is as many fields as a search returns on request.
const maxRecordColumns = 50

func chooseRecordColumns(v *visit, o *record.Object) error {
	// The name makes a choice of no other column differ from no choice.
	chosen := append([]string{record.Name}, v.r.PostForm["column"]...)
	if v.Posted("automatic") != "" {
		chosen = nil
	}
	if len(chosen) > maxRecordColumns {
		return op.Invalid("Choose at most %d columns.", maxRecordColumns)
	}
	if err := columnsPreference(o).save(v, chosen); err != nil {
		return err
	}
	return v.done(v.backOr("/records/"+o.Plural), "")
}

// searchTable gives a page of matches. Its columns are those that the person has chosen, if any, and those that the criteria name.
func searchTable(v *visit, schema record.Schema, criteria records.Criteria) (recordTable, error) {
	chosen := slices.DeleteFunc(columnsPreference(schema.Object).read(v), func(name string) bool {
		_, exists := schema.Lookup(name)
		return !exists
	})
	search := records.SearchInput{Criteria: criteria, Fields: chosen, Paging: records.Paging{Limit: windowSize, Cursor: v.Value("cursor")}}
	room := 0
	if len(chosen) == 0 {
		room = recordColumns
		for _, f := range schema.Custom()[:min(customColumns, len(schema.Custom()))] {
			search.Fields = append(search.Fields, f.Name)
		}
		for _, f := range schema.Object.Fields {
			if isShort := f.Indexed || f.Kind == filter.Number; isShort && !f.Listed && !f.ReadOnly {
				search.Fields = append(search.Fields, f.Name)
			}
		}
	}
	found, err := call(v, records.SearchOp(schema.Object), search)
	table := tableOf(schema, found, append(fieldsNamedIn(criteria), chosen...), room)
	table.Sortable, table.Editable = true, may(v, records.UpdateOp(schema.Object))
	return table, err
}

func fieldsNamedIn(criteria records.Criteria) (names []string) {
	for key := range strings.SplitSeq(criteria.Sort, ",") {
		names = append(names, strings.TrimPrefix(key, "-"))
	}
	for _, c := range criteria.Filter {
		names = append(names, c.Field)
	}
	return names
}

// A searchedTable is a table with the fields that it can be filtered by.
type searchedTable struct {
	recordTable
	Fields filter.Fields
	// Suggested has the values to offer in a filter.
	Suggested recordForm
	// Problem is a mistake in the filter, which is shown beside it.
	Problem string
}

func searchedTableOf(v *visit, schema recordSchema, readCriteria func() (records.Criteria, error)) (searchedTable, error) {
	table := recordTable{Object: schema.Object}
	criteria, err := readCriteria()
	if err == nil {
		table, err = searchTable(v, schema.Schema, criteria)
	}
	searched := searchedTable{recordTable: table, Fields: schema.Filterable(), Suggested: schema.form("filter", records.Record{})}
	if op.CodeOf(err) == op.CodeInvalid {
		searched.Problem, err = v.Worded(err.Error()), nil
	}
	return searched, err
}
