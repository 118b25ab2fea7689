package records

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"

	"errand/internal/base/fit"
	"errand/internal/core/op"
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

func (vs Values) filled() Values {
	return slices.DeleteFunc(vs, func(v Value) bool { return v.Value == nil })
}

// joinObjects encodes values whose JSON is an object with members as one object.
func joinObjects(first, second any) ([]byte, error) {
	a, err := op.Marshal(first)
	if err != nil {
		return nil, err
	}
	b, err := op.Marshal(second)
	if err != nil {
		return nil, err
	}
	return slices.Concat(a[:len(a)-1], []byte(","), b[1:]), nil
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

// A Record is a record as a caller reads it. It
// encodes as one object: the standard fields, then the rest.
type Record struct {
	ID int64
	// Fields are the standard ones, the id among them. A link is followed by the name of its target.
	Fields Values
	Custom Values
	// TruncatedFields names the values that were cut, and OmittedCustom counts the custom fields left out.
	TruncatedFields []string
	OmittedCustom   int
	// Timeline is set when one record is read.
	Timeline *Timeline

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
	if r.Timeline != nil {
		return joinObjects(all, r.Timeline)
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
			"activities":              {Type: "array", Items: &jsonschema.Schema{Type: "object"}},
			"activities_total":        {Type: "integer"},
			"open_tasks":              {Type: "array", Items: &jsonschema.Schema{Type: "object"}},
			"open_tasks_total":        {Type: "integer"},
		},
	}
}

// shorten cuts long texts, and cuts them further while the record is too large for a reply.
func (r *Record) shorten(longest int) {
	if r.detailed && len(r.Custom) > mostCustom {
		r.Custom, r.OmittedCustom = r.Custom[:mostCustom], len(r.Custom)-mostCustom
	}
	for ; longest > 0; longest = longest * 3 / 4 {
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
