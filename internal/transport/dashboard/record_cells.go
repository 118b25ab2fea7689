package dashboard

import (
	"net/url"

	"errand/internal/core/op"
	"errand/internal/records"
	"errand/internal/records/record"
)

// Editing one cell of a list in place.

type cellEditor struct {
	ID   int64
	Form recordForm
}

// editCell reads the record afresh, since a list may be old and cuts long values.
func editCell(v *visit, o *record.Object) error {
	if err := need(v, records.UpdateOp(o)); err != nil {
		return err
	}
	r, err := call(v, records.GetOp(o), url.Values{o.Name + "_id": {v.Value("id")}, "full": {"true"}})
	if op.CodeOf(err) == op.CodeNotFound || err == nil && text(r.ID) != v.Value("id") {
		return op.Conflict("Someone has just deleted or merged this %s. Reload the page to see how the list stands.", o.Name)
	}
	if err != nil {
		return err
	}
	form := recordSchemaOf(v, o).form("cell", r).only("cell", v.Value("field"))
	if len(form.Inputs) == 0 && v.failed == nil {
		return op.Conflict("Someone has just deleted this field.")
	}
	return v.fragment("records", "cell-editor", cellEditor{r.ID, form})
}

// saveCell answers with the whole row, as one value may change another. The row stays in its place, even if it no longer matches the list.
func saveCell(v *visit, o *record.Object) error {
	schema := recordSchemaOf(v, o).Schema
	r, err := saveRecord(v, schema)
	if err != nil {
		return err
	}
	table := recordTable{Page: records.Page{List: []records.Record{r}}, Object: o, Selectable: v.Posted("selectable") != "", Editable: true}
	for _, name := range v.r.PostForm["column"] {
		f, _ := schema.Lookup(name) // one that has been deleted keeps its place, empty
		table.Columns = append(table.Columns, f)
	}
	return v.fragment("records", "saved-row", table)
}
