package dashboard

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"errand/internal/base/filter"
	"errand/internal/core/op"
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

// A cell is a field of a record as it is shown. A link shows the name of its target, and leads to Path.
type cell struct {
	Name     string
	Value    any
	Path     string
	Quantity bool
	// End aligns a number with its heading.
	End bool
}

func cellOf(r records.Record, o *record.Object, name string) cell {
	c := cell{Name: name, Value: r.Fields.Get(name)}
	if c.Value == nil {
		c.Value = r.Custom.Get(name)
	}
	f, standard := o.Field(name)
	if f.Link != nil && c.Value != nil {
		c.Name, c.Path = f.Link.Name, recordPath(f.Link.Name, c.Value)
		c.Value = cmp.Or(text(r.Fields.Get(f.Link.Name+"_name")), text(c.Value))
	}
	// A custom number may be a year or a code, which must not be grouped.
	c.Quantity = standard && f.Kind == filter.Number && f.Link == nil && name != record.ID
	return c
}

type recordTable struct {
	records.Page
	Object  *record.Object
	Columns filter.Fields
}

// recordColumns fit a wide screen. Up to customColumns of them are custom fields.
const recordColumns, customColumns = 7, 3

// tableOf has a column for the name, for each field that the criteria name, and for the first others that have a value on this page.
func tableOf(o *record.Object, page records.Page, all filter.Fields, criteria records.Criteria) recordTable {
	named := strings.Split(strings.ReplaceAll(","+criteria.Sort, ",-", ","), ",")
	for _, c := range criteria.Filter {
		named = append(named, c.Field)
	}
	var columns filter.Fields
	for _, f := range all {
		filled := slices.ContainsFunc(page.Records(), func(r records.Record) bool { return cellOf(r, o, f.Name).Value != nil })
		if f.Name != record.ID && (f.Name == record.Name || slices.Contains(named, f.Name) || filled && len(columns) < recordColumns) {
			columns = append(columns, f)
		}
	}
	return recordTable{page, o, columns}
}

// Cells are a row of the table, after its name.
func (t recordTable) Cells(r records.Record) (cells []cell) {
	for _, f := range t.Columns {
		if f.Name != record.Name {
			c := cellOf(r, t.Object, f.Name)
			c.End = alignsToEnd(f)
			cells = append(cells, c)
		}
	}
	return cells
}

func fieldsOf(v *visit, o *record.Object) []records.FieldInfo {
	return load[records.FieldsSchema](v, "get_fields_schema", records.SchemaInput{Object: o.Name, Full: true}).Fields
}

func filterable(schema []records.FieldInfo) (fields filter.Fields) {
	for _, f := range schema {
		fields = append(fields, filter.Field{Name: f.Name, Kind: f.Type})
	}
	return fields
}

func (v *visit) criteria() records.Criteria {
	return records.Criteria{Query: v.Value("query"), Filter: v.filter(), Sort: v.Value("sort")}
}

type recordsPage struct {
	recordTable
	Fields filter.Fields
	Inputs []input
	// Problem is a mistake in the filter, which is shown beside it.
	Problem error
}

func recordList(v *visit, o *record.Object) error {
	schema := fieldsOf(v, o)
	search := records.SearchInput{Criteria: v.criteria(), Paging: records.Paging{Limit: windowSize, Cursor: v.Value("cursor")}}
	for _, f := range schema {
		if f.Custom && len(search.Fields) < customColumns {
			search.Fields = append(search.Fields, f.Name)
		}
	}
	found, err := call[records.Page](v, "search_"+o.Plural, search)
	if err != nil && op.CodeOf(err) != op.CodeInvalid {
		return err
	}
	fields := filterable(schema)
	return v.page("records", label(o.Plural), recordsPage{tableOf(o, found, fields, v.criteria()), fields, inputsOf(schema, records.Record{}), err})
}

func exportRecords(v *visit) error {
	if v.Value("segment_id") != "" {
		return v.download("export_records", v.params("object", "format", "segment_id"))
	}
	return v.download("export_records", records.ExportInput{Object: v.Value("object"), Format: v.Value("format"), Criteria: v.criteria()})
}

type recordPage struct {
	Object  *record.Object
	Name    string
	Cells   []cell
	Inputs  []input
	Linked  []linkedRecords
	History records.History
}

// linkedRecords are the first of those that link to a record. All is the page that has the rest.
type linkedRecords struct {
	recordTable
	All string
}

func oneRecord(v *visit, o *record.Object) error {
	key := o.Name + "_id"
	r := load[records.Record](v, "get_"+o.Name, url.Values{key: {v.Value("id")}, "full": {"true"}})
	page := recordPage{Object: o, Name: text(r.Fields.Get(record.Name)), Inputs: inputsOf(fieldsOf(v, o), r)}
	for _, f := range o.Fields {
		if f.Name != record.Name && r.Fields.Get(f.Name) != nil {
			page.Cells = append(page.Cells, cellOf(r, o, f.Name))
		}
	}
	for _, custom := range r.Custom {
		page.Cells = append(page.Cells, cell{Name: custom.Name, Value: custom.Value})
	}
	for _, other := range record.Objects {
		if f, links := other.Field(key); !links || f.Link != o {
			continue
		}
		linking := records.SearchInput{Criteria: records.Criteria{Filter: filter.Filter{{Field: key, Value: r.ID}}}, Paging: records.Paging{Limit: 10}}
		if found := load[records.Page](v, "search_"+other.Plural, linking); found.Total > 0 {
			fields := slices.DeleteFunc(other.Schema().Filterable(), func(f filter.Field) bool { return f.Name == key })
			all := fmt.Sprintf("/records/%s?field=%s&op=eq&value=%d", other.Plural, key, r.ID)
			page.Linked = append(page.Linked, linkedRecords{tableOf(other, found, fields, records.Criteria{}), all})
		}
	}
	page.History = load[records.History](v, "get_"+o.Name+"_history", url.Values{key: {v.Value("id")}, "cursor": {v.Value("cursor")}})
	return v.page("record", page.Name, page)
}

func segments(v *visit) error {
	if v.Value("segment_id") != "" {
		return segmentRecords(v)
	}
	return v.page("segments", "Segments", load[records.Segments](v, "list_segments", v.params("cursor")))
}

type segmentPage struct {
	Segment records.Segment
	Table   recordTable
}

func segmentRecords(v *visit) error {
	found, err := call[records.SegmentPage](v, "get_segment", v.params("segment_id", "cursor"))
	if err != nil {
		return err
	}
	o, err := record.Find(found.Object)
	if err != nil {
		return err
	}
	return v.page("segment", found.Name, segmentPage{found.Segment, tableOf(o, found.Page, filterable(fieldsOf(v, o)), found.Criteria)})
}

func createSegment(v *visit) error {
	made, err := call[records.Segment](v, "create_segment", records.SegmentDefinition{
		Name: v.Value("name"), Description: v.Value("description"), Object: v.Value("object"), Criteria: v.criteria(),
	})
	if err != nil {
		return err
	}
	return v.done(segmentPath(made.ID), "Segment saved.")
}

func segmentPath(id any) string { return "/records/segments?segment_id=" + text(id) }
