package extract

import (
	"fmt"

	"github.com/andybalholm/cascadia"
)

// Recipe says where a page's records are and which part is which field. It is
// stored as JSON, and a person may edit it.
type Recipe struct {
	Format  string  `json:"format,omitempty" jsonschema:"html (the default), or the kind of structured data that holds the list"`
	Records string  `json:"records" jsonschema:"CSS selector of each record; for structured data, the path of the list"`
	Fields  []Field `json:"fields,omitempty" jsonschema:"left out, the fields are learnt from the records"`
	Pinned  bool    `json:"pinned,omitempty" jsonschema:"never learn again: a page that does not fit gives no rows"`
}

// Field is one value of a record. The names "title" and "url" fill the row's own.
type Field struct {
	Name     string `json:"name"`
	Selector string `json:"selector,omitempty" jsonschema:"CSS selector within the record"`
	Attr     string `json:"attr,omitempty" jsonschema:"attribute to read in place of the text"`
	Type     string `json:"type,omitempty" jsonschema:"text, price, number, date, rating, url, image, email or phone"`
}

// Validate names the first fault in a recipe that a person wrote.
func (r *Recipe) Validate() error {
	if _, err := cascadia.Compile(r.Records); err != nil {
		return fmt.Errorf("records: %w", err)
	}
	return nil
}
