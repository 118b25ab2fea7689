package records

import (
	"github.com/google/jsonschema-go/jsonschema"

	"errand/internal/core/op"
	"errand/internal/records/record"
)

// A Page is some of the records that match or, with group_by, some of their groups.
type Page struct {
	// List is encoded under the plural of the records' object. It is nil with group_by.
	List []Record
	Summary

	object *record.Object
}

// A Summary is what a Page says of all matches.
type Summary struct {
	Groups      []Group `json:"groups,omitzero"`
	GroupsTotal int64   `json:"groups_total,omitempty"`
	Extent
	Amounts []Amount `json:"amount_totals,omitempty" jsonschema:"The sum of all matching amounts, by currency."`
}

// A Group is the matches that have one value in a field.
type Group struct {
	Value   any      `json:"value" jsonschema:"For a date, its month. Null for the records with no value."`
	Name    string   `json:"name,omitempty" jsonschema:"For a link, the linked record's name."`
	Cut     bool     `json:"value_truncated,omitempty"`
	Total   int64    `json:"total"`
	Amounts []Amount `json:"amount_totals,omitempty"`
}

// An Amount is a sum in one currency, which is empty for amounts that name none.
type Amount struct {
	Currency string  `json:"currency"`
	Amount   float64 `json:"amount"`
}

// Records returns the page's records.
func (p Page) Records() []Record { return p.List }

func (p Page) MarshalJSON() ([]byte, error) {
	if p.List == nil {
		return op.Marshal(p.Summary)
	}
	return joinObjects(Values{{p.object.Plural, p.List}}, p.Summary)
}

func (Page) JSONSchema() *jsonschema.Schema {
	schema := op.SchemaOf[Summary]()
	for _, o := range record.Objects {
		schema.Properties[o.Plural] = &jsonschema.Schema{Type: "array", Items: Record{}.JSONSchema()}
	}
	return schema
}

// ObjectName is an argument that names an object in the singular.
type ObjectName string

func (ObjectName) JSONSchema() *jsonschema.Schema {
	schema := &jsonschema.Schema{Type: "string"}
	for _, name := range record.Names() {
		schema.Enum = append(schema.Enum, name)
	}
	return schema
}
