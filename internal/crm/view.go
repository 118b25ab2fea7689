package crm

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"

	"errand/internal/crm/record"
	"errand/internal/fit"
	"errand/internal/op"
	"errand/internal/store"
)

// The cuts that keep a record small enough for a model.
const (
	longestText = 1500
	mostCustom  = 20
)

// A Value is a field of a record: a string, a float64, a bool, an int64 id, a store.Time, or nil.
type Value struct {
	Name  string
	Value any
}

// Values encode as a JSON object, in their order.
type Values []Value

// Get returns the value of that name, or nil.
func (vs Values) Get(name string) any {
	if i := slices.IndexFunc(vs, func(v Value) bool { return v.Name == name }); i >= 0 {
		return vs[i].Value
	}
	return nil
}

func (vs Values) MarshalJSON() ([]byte, error) {
	object := bytes.NewBufferString("{")
	encoder := json.NewEncoder(object)
	encoder.SetEscapeHTML(false)
	write := func(v any, then byte) error {
		err := encoder.Encode(v)
		object.Bytes()[object.Len()-1] = then // in place of the encoder's newline
		return err
	}
	for _, v := range vs {
		if err := cmp.Or(write(v.Name, ':'), write(v.Value, ',')); err != nil {
			return nil, err
		}
	}
	return append(bytes.TrimSuffix(object.Bytes(), []byte(",")), '}'), nil
}

// A Record is a company, a contact or an opportunity as a caller reads it. It
// encodes as one object: the standard fields, then the rest.
type Record struct {
	ID int64
	// Fields are the standard ones, the id among them. A link is followed by the name of its target.
	Fields Values
	Custom Values
	// TruncatedFields names the values that were cut, and OmittedCustom counts the custom fields left out.
	TruncatedFields []string
	OmittedCustom   int

	detailed bool
}

func (r Record) AuditSubject() string { return fmt.Sprint(r.ID) }

func (r Record) MarshalJSON() ([]byte, error) {
	all := slices.Clip(r.Fields)
	if r.detailed || len(r.Custom) > 0 {
		all = append(all, Value{"custom_fields", r.Custom})
	}
	if r.detailed || len(r.TruncatedFields) > 0 {
		all = append(all, Value{"truncated_fields", append([]string{}, r.TruncatedFields...)})
	}
	if r.detailed {
		all = append(all, Value{"custom_fields_truncated", r.OmittedCustom > 0})
	}
	if r.detailed && r.OmittedCustom+len(r.TruncatedFields) > 0 {
		note := "REST returns the whole record with ?full=true."
		if r.OmittedCustom > 0 {
			note = fmt.Sprintf("%d more custom fields: name them in fields (see get_fields_schema). %s", r.OmittedCustom, note)
		}
		all = append(all, Value{"truncation_note", note})
	}
	return all.MarshalJSON()
}

func (Record) JSONSchema() *jsonschema.Schema {
	return &jsonschema.Schema{
		Type: "object", Description: "The other standard fields stand beside these; get_fields_schema lists them.",
		Properties: map[string]*jsonschema.Schema{
			"id":                      {Type: "integer"},
			"name":                    {Type: "string"},
			"custom_fields":           {Type: "object"},
			"truncated_fields":        {Type: "array", Items: &jsonschema.Schema{Type: "string"}},
			"custom_fields_truncated": {Type: "boolean"},
		},
	}
}

// A view is a choice of fields to show.
type view struct {
	schema record.Schema
	// chosen holds the keys of fields that are shown even when empty.
	chosen []string
	// detailed adds all standard fields and, unless some are chosen, the custom ones that have a value.
	detailed bool
	uncut    bool
}

// listView shows the listed fields, and those that a search names.
func listView(wanted criteria, in SearchInput) (view, error) {
	names := slices.Clone(in.Fields)
	for _, term := range wanted.terms {
		names = append(names, term.Field.Name)
	}
	for _, key := range wanted.sort {
		names = append(names, key.Field.Name)
	}
	if in.Full {
		names = nil
	}
	return newView(wanted.schema, names, in.Full, in.Full)
}

func newView(schema record.Schema, names []string, detailed, uncut bool) (view, error) {
	v := view{schema: schema, detailed: detailed, uncut: uncut}
	for _, name := range names {
		f, err := schema.Find(name)
		if err != nil {
			return view{}, op.Invalid("fields: %v", err)
		}
		v.chosen = append(v.chosen, f.Key)
	}
	return v, nil
}

func (v view) shows(f record.Field, r *row) bool {
	switch {
	case f.Listed || slices.Contains(v.chosen, f.Key):
		return true
	case f.Custom:
		return v.detailed && len(v.chosen) == 0 && r.Values[f.Key] != nil
	}
	return v.detailed
}

func (v view) show(ctx context.Context, q store.Querier, c *op.Caller, rows []*row) ([]Record, error) {
	linked, err := readLinked(ctx, q, c, rows)
	if err != nil {
		return nil, err
	}
	records := make([]Record, len(rows))
	for i, r := range rows {
		shown := Record{ID: r.ID, detailed: v.detailed}
		for _, f := range v.schema.Fields {
			switch {
			case !v.shows(f, r):
			case f.Custom:
				shown.Custom = append(shown.Custom, Value{f.Name, r.Values[f.Key]})
			case f.Link != nil && c.Scopes.Has(f.Link.View):
				shown.Fields = append(shown.Fields, Value{f.Name, r.value(f)}, Value{f.Link.Name + "_name", linked[r.Values.Link(f.Key)].get(record.Name)})
			default:
				shown.Fields = append(shown.Fields, Value{f.Name, r.value(f)})
			}
		}
		if !v.uncut {
			shown.shorten()
		}
		records[i] = shown
	}
	return records, nil
}

// get returns a stored value, or nil if there is no record.
func (r *row) get(key string) any {
	if r == nil {
		return nil
	}
	return r.Values[key]
}

func (r *row) value(f record.Field) any {
	switch {
	case f.Key == record.ID:
		return r.ID
	case f.Key == record.CreatedAt:
		return r.created
	case f.Key == record.UpdatedAt:
		return r.updated
	case f.Link != nil && r.Values[f.Key] != nil:
		return r.Values.Link(f.Key)
	}
	return r.Values[f.Key]
}

// readLinked reads the records that rows link to, as far as the caller may see them.
func readLinked(ctx context.Context, q store.Querier, c *op.Caller, rows []*row) (map[int64]*row, error) {
	linked := map[int64]*row{}
	for key, o := range map[string]*record.Object{record.CompanyID: record.Company, record.ContactID: record.Contact} {
		var ids []int64
		for _, r := range rows {
			if id := r.Values.Link(key); id != 0 && c.Scopes.Has(o.View) {
				ids = append(ids, id)
			}
		}
		targets, err := readByID(ctx, q, c.Space, o, ids)
		if err != nil {
			return nil, err
		}
		maps.Copy(linked, targets)
	}
	return linked, nil
}

// shorten cuts long texts, and cuts them further while the record is too large for a reply.
func (r *Record) shorten() {
	if r.detailed && len(r.Custom) > mostCustom {
		r.Custom, r.OmittedCustom = r.Custom[:mostCustom], len(r.Custom)-mostCustom
	}
	for longest := longestText; longest > 0; longest = longest * 3 / 4 {
		size := 0
		for _, values := range []Values{r.Fields, r.Custom} {
			for i, v := range values {
				text, _ := v.Value.(string)
				text, cut := fit.Text(text, longest)
				if cut {
					values[i].Value = text
					if !slices.Contains(r.TruncatedFields, v.Name) {
						r.TruncatedFields = append(r.TruncatedFields, v.Name)
					}
				}
				size += len(v.Name) + len(text)
			}
		}
		if size < fit.Reply/8 { // small enough even if every byte is escaped
			return
		}
		if encoded, _ := r.MarshalJSON(); len(encoded) < pageBytes {
			return
		}
	}
}

// GetInput asks for one record.
type GetInput struct {
	Key
	Fields []string `json:"fields,omitempty" max:"20" jsonschema:"Custom fields to return instead of the first 20."`
	Full   bool     `json:"full,omitempty" rest:"only" jsonschema:"Return the record uncut."`
}

func (s *Service) get(ctx context.Context, c *op.Caller, o *record.Object, in GetInput) (Record, error) {
	r, err := readRow(ctx, s.DB, c.Space, o, in.ID)
	if err != nil {
		return Record{}, err
	}
	schema, err := readSchema(ctx, s.DB, c.Space, o)
	if err != nil {
		return Record{}, err
	}
	view, err := newView(schema, in.Fields, true, in.Full)
	if err != nil {
		return Record{}, err
	}
	return view.showOne(ctx, s.DB, c, r)
}

func (v view) showOne(ctx context.Context, q store.Querier, c *op.Caller, r *row) (Record, error) {
	records, err := v.show(ctx, q, c, []*row{r})
	if err != nil {
		return Record{}, err
	}
	return records[0], nil
}
