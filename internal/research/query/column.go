package query

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

// Limits on a column.
const (
	maxColumnName = 80 // bytes, of a name and of each label
	maxLabels     = 20
	maxExample    = 2000 // bytes, of its row and of its value
	// MaxColumns bounds the columns of one query.
	MaxColumns = 20
)

// A Column is a field that each row should have. In JSON it may be its name alone.
type Column struct {
	Name string `json:"name"`
	Type string `json:"type,omitempty"`
	// Labels are words that pages may use for it.
	Labels  []string `json:"labels,omitempty"`
	Example *Example `json:"example,omitempty"`
}

// An Example is one row's value for a column, which shows where the other rows' values stand on their pages.
type Example struct {
	Row   string `json:"row"` // its id, title or URL
	Value string `json:"value"`
}

// UnmarshalJSON also takes a number as the value, in the spelling that it was sent in.
func (e *Example) UnmarshalJSON(data []byte) error {
	var sent struct {
		Row   string          `json:"row"`
		Value json.RawMessage `json:"value"`
	}
	if err := json.Unmarshal(data, &sent); err != nil || sent.Value == nil {
		return err
	}
	e.Row, e.Value = sent.Row, string(sent.Value)
	if json.Unmarshal(sent.Value, new(float64)) == nil && e.Value != "null" {
		return nil
	}
	e.Value = ""
	return json.Unmarshal(sent.Value, &e.Value)
}

var columnTypes = []string{"text", "number", "price", "date", "email", "phone", "url", "bool"}

// JSONSchema describes both spellings.
func (*Column) JSONSchema() *jsonschema.Schema {
	return &jsonschema.Schema{AnyOf: []*jsonschema.Schema{
		{Type: "string"},
		{Type: "object", Required: []string{"name"}, PropertyOrder: []string{"name", "type", "labels", "example"}, Properties: map[string]*jsonschema.Schema{
			"name":    {Type: "string"},
			"type":    {Type: "string", Description: strings.Join(columnTypes, " ")},
			"labels":  {Type: "array", Items: &jsonschema.Schema{Type: "string"}},
			"example": {Type: "object", Description: "{row: id or title, value}: one row's value, to learn from"},
		}},
	}}
}

// UnmarshalJSON reads a name or an object, and validates it.
func (c *Column) UnmarshalJSON(data []byte) error {
	type plain Column
	*c = Column{}
	var into any = (*plain)(c)
	if bytes.HasPrefix(data, []byte(`"`)) {
		into = &c.Name
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	if decoder.Decode(into) != nil {
		return errors.New(`a column is a name, or {"name": "weight", "type": "number", "labels": ["Gewicht"]}`)
	}
	return c.Validate()
}

// Validate names the column's first fault.
func (c *Column) Validate() error {
	unfit := func(text string) bool {
		return strings.TrimSpace(text) == "" || len(text) > maxColumnName || strings.ContainsRune(text, 0)
	}
	switch {
	case unfit(c.Name) || slices.ContainsFunc(c.Labels, unfit):
		return fmt.Errorf("a column's name and each of its labels must have 1 to %d bytes", maxColumnName)
	case len(c.Labels) > maxLabels:
		return fmt.Errorf("column %q has more than %d labels", c.Name, maxLabels)
	case c.Type != "" && !slices.Contains(columnTypes, c.Type):
		return fmt.Errorf("column %q has the unknown type %.40q; valid types: %s", c.Name, c.Type, strings.Join(columnTypes, ", "))
	case c.Example != nil && !c.Example.isValid():
		return fmt.Errorf("the example for column %q needs a row and a value, each of up to %d bytes", c.Name, maxExample)
	}
	return nil
}

func (e *Example) isValid() bool {
	return e.Row != "" && strings.TrimSpace(e.Value) != "" && max(len(e.Row), len(e.Value)) <= maxExample && !strings.ContainsRune(e.Row+e.Value, 0)
}

// ValidateColumns names the first fault of a list of columns.
func ValidateColumns(columns []Column) error {
	if len(columns) > MaxColumns {
		return fmt.Errorf("there are %d columns; the limit is %d", len(columns), MaxColumns)
	}
	for i, c := range columns {
		if slices.ContainsFunc(columns[:i], func(other Column) bool { return strings.EqualFold(other.Name, c.Name) }) {
			return fmt.Errorf("column %q is named twice", c.Name)
		}
		if err := c.Validate(); err != nil {
			return err
		}
	}
	return nil
}
