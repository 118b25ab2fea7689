package dashboard

import (
	"net/url"
	"slices"
	"strconv"
	"strings"

	"errand/internal/records"
	"errand/internal/records/record"
)

func ofObject(h func(*visit, *record.Object) error) handler {
	return func(v *visit) error {
		o, err := record.Find(v.Value("object"))
		if err != nil {
			return errNoPage()
		}
		return h(v, o)
	}
}

// recordPath is the page of a record, or empty if the object is not a kind of record.
func recordPath(object string, id any) string {
	o, err := record.Find(object)
	if err != nil {
		return ""
	}
	return "/records/" + o.Plural + "/" + text(id)
}

// ListPath is this list as it is searched, filtered and sorted, for a form to come back to.
func (v *visit) ListPath() string {
	return (&url.URL{Path: v.Path, RawQuery: v.Only("query", "field", "op", "value", "sort", "pipeline").Encode()}).String()
}

// backOr is the page of records that a form asks to come back to, or else the given one.
func (v *visit) backOr(path string) string {
	if back := v.Posted("back"); strings.HasPrefix(back, "/records/") {
		return back
	}
	return path
}

func fieldsOf(v *visit, o *record.Object) []records.FieldInfo {
	return load(v, records.GetFieldsSchemaOp, records.SchemaInput{Object: o.Name, Full: true}).Fields
}

// A recordSchema is an object's fields, with the values that each often has.
type recordSchema struct {
	record.Schema
	examples map[string][]string
}

func recordSchemaOf(v *visit, o *record.Object) recordSchema {
	var custom []record.Field
	examples := map[string][]string{}
	for _, f := range fieldsOf(v, o) {
		examples[f.Name] = f.Examples
		if f.Custom {
			custom = append(custom, record.Custom(f.Name, f.Name, f.Type, f.Values))
		}
	}
	return recordSchema{o.Schema(custom...), examples}
}

func (v *visit) criteria() (records.Criteria, error) {
	conditions, err := v.recordFilter()
	return records.Criteria{Query: v.Value("query"), Filter: conditions, Sort: v.Value("sort")}, err
}

type recordsPage struct {
	searchedTable
	New, Shared recordForm
}

func recordList(v *visit, o *record.Object) error {
	schema := recordSchemaOf(v, o)
	table, err := searchedTableOf(v, schema, v.criteria)
	if err != nil {
		return err
	}
	table.Selectable = true
	page := recordsPage{table, schema.form("new", records.Record{}), schema.form("shared", records.Record{})}
	page.Shared.Inputs = slices.DeleteFunc(page.Shared.Inputs, func(in input) bool {
		return slices.Contains([]string{record.Name, record.SourceID, o.Identity, o.Aliases}, in.Name)
	})
	return v.page("records", label(o.Plural), page)
}

func exportRecords(v *visit) error {
	in := records.ExportInput{Object: v.Value("object"), Format: v.Value("format"), Excel: v.Value("format") == "csv"}
	switch ids := v.selectedIDs(); {
	case v.Value("segment_id") != "":
		segment, err := strconv.ParseInt(v.Value("segment_id"), 10, 64)
		if err != nil {
			return errNoPage()
		}
		in.Segment = segment
	case len(ids) > 0:
		in.Criteria = withIDs(ids)
	default:
		criteria, err := v.criteria()
		if err != nil {
			return err
		}
		in.Criteria = criteria
	}
	return download(v, records.ExportRecordsOp, in)
}
