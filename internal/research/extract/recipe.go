package extract

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/andybalholm/cascadia"

	"errand/internal/base/value"
	"errand/internal/research/extract/structured"
)

// Recipe says where a page's records are and which part is which field. It is
// stored as JSON, and a person may edit it.
type Recipe struct {
	Format  string  `json:"format,omitempty" jsonschema:"html (the default), json, feed, sheet, jsonld, microdata or script"`
	Records string  `json:"records" jsonschema:"CSS selector of each record; for structured data, the path of the list"`
	Span    int     `json:"span,omitempty" jsonschema:"for records made of several siblings: the most elements in one, counting the first"`
	Lines   bool    `json:"lines,omitempty" jsonschema:"each line of the selected elements is a record"`
	Fields  []Field `json:"fields,omitempty" jsonschema:"left out, the fields are learnt from the records"`
	Mixed   bool    `json:"mixed,omitempty" jsonschema:"the selector also picks many things that are no records, so they are no sign of a change"`
	Unread  int     `json:"unread,omitempty" jsonschema:"a count of the texts in a record that no field reads; a page with more gets new fields. Left out, none are added"`
	Rival   int     `json:"rival,omitempty" jsonschema:"the length of another list on the page that might have been the one wanted; results say so until the recipe is pinned"`
	Merge   []Merge `json:"merge,omitempty" jsonschema:"structured data on the page that adds fields to the same records"`
	Pinned  bool    `json:"pinned,omitempty" jsonschema:"never learn again: a page that does not fit gives no rows"`
}

// Field is one value of a record. The names "title" and "url" fill the row's own.
type Field struct {
	Name     string `json:"name"`
	Selector string `json:"selector,omitempty" jsonschema:"CSS selector within the record, which is :scope; for structured data, a key"`
	Label    string `json:"label,omitempty" jsonschema:"in place of a selector: the label that the value follows"`
	Section  bool   `json:"section,omitempty" jsonschema:"in place of a selector: the heading that the record stands under"`
	Attr     string `json:"attr,omitempty" jsonschema:"attribute to read in place of the text"`
	Part     int    `json:"part,omitempty" jsonschema:"which line of the element's own text, from 1; left out, all the text inside it"`
	Segment  int    `json:"segment,omitempty" jsonschema:"which piece, from 1, of a text with separators such as a middle dot"`
	Take     string `json:"take,omitempty" jsonschema:"which part of a line: date, time or rest; rank or name; number or subject"`
	All      bool   `json:"all,omitempty" jsonschema:"join the text of every match, as for paragraphs"`
	Type     string `json:"type,omitempty" jsonschema:"text (the default), price, number, date, rating, url, image, email or phone"`
	Unit     string `json:"unit,omitempty" jsonschema:"the word after a number, such as reviews; with another word the value stays text"`
	Header   string `json:"header,omitempty" jsonschema:"the table header that must stand above it for the recipe to fit"`
	Usual    bool   `json:"usual,omitempty" jsonschema:"most records have it, so it helps to tell a record from an advert"`

	value.Convention // how the site spells ambiguous numbers and dates
}

// Merge names another view of the same records, and the fields to take from it.
type Merge struct {
	Format  string  `json:"format"`
	Records string  `json:"records"`
	Fields  []Field `json:"fields"`
}

const formatHTML = "html"

var dataFormats = []string{structured.JSON, structured.Feed, structured.Sheet, structured.JSONLD, structured.Microdata, structured.Script}

// The types of a Field.
const (
	typeText   = "text"
	typePrice  = "price"
	typeNumber = "number"
	typeDate   = "date"
	typeRating = "rating"
	typeURL    = "url"
	typeImage  = "image"
	typeEmail  = "email"
	typePhone  = "phone"
)

// Limits on a recipe that a person wrote, which bound the work of replaying it.
const (
	maxRecipeFields = 500
	maxMerges       = 4
	maxSelector     = 20_000
)

func (r *Recipe) isHTML() bool { return r.Format == "" || r.Format == formatHTML }

// Validate names the first fault in a recipe that a person wrote.
func (r *Recipe) Validate() error {
	switch {
	case len(r.Fields) > maxRecipeFields:
		return fmt.Errorf("fields: there are %d, and the limit is %d", len(r.Fields), maxRecipeFields)
	case len(r.Records) > maxSelector:
		return fmt.Errorf("records: longer than %d bytes", maxSelector)
	case !r.isHTML() && !slices.Contains(dataFormats, r.Format):
		return fmt.Errorf("format %q is not one of html, %s", r.Format, strings.Join(dataFormats, ", "))
	case r.Span < 0:
		return errors.New("span: must not be negative")
	}
	if r.isHTML() {
		if _, err := cascadia.ParseGroup(r.Records); err != nil {
			return fmt.Errorf("records: %q is not a CSS selector: %w", r.Records, err)
		}
	}
	if len(r.Merge) > maxMerges {
		return fmt.Errorf("merge: there are %d, and the limit is %d", len(r.Merge), maxMerges)
	}
	names := map[string]bool{}
	for i, f := range r.Fields {
		if f.Name == "" || names[f.Name] {
			return fmt.Errorf("fields[%d]: needs a name of its own, not %q", i, f.Name)
		}
		names[f.Name] = true
		if err := f.validate(r.isHTML()); err != nil {
			return fmt.Errorf("field %q: %w", f.Name, err)
		}
	}
	return nil
}

func (f Field) validate(css bool) error {
	types := []string{typeText, typePrice, typeNumber, typeDate, typeRating, typeURL, typeImage, typeEmail, typePhone}
	switch {
	case f.Type != "" && !slices.Contains(types, f.Type):
		return fmt.Errorf("type %q is not one of %s", f.Type, strings.Join(types, ", "))
	case f.Take != "" && !slices.Contains(takes, f.Take):
		return fmt.Errorf("take %q is not one of %s", f.Take, strings.Join(takes, ", "))
	case f.Part < 0 || f.Segment < 0:
		return errors.New("part and segment count from 1")
	case len(f.Selector) > maxSelector:
		return fmt.Errorf("selector is longer than %d bytes", maxSelector)
	case !css:
		return nil
	case f.All:
		_, err := search(f.Selector)
		return err
	}
	_, err := compileField(f.Selector)
	return err
}
