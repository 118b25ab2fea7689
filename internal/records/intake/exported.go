package intake

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"errand/internal/base/filter"
	"errand/internal/base/sheet"
	"errand/internal/base/value"
	"errand/internal/records/record"
)

// A Version names a record as errand exported it. The id and the time of creation together
// tell the very record that a row came from, and not another installation's with that id.
type Version struct {
	ID int64
	// Either time is zero if its cell is missing, cannot be read, or has lost its seconds.
	Created, Updated time.Time
	// Name stands in for Created.
	Name string
}

// Exported is what a row of errand's own export says beside its values.
type Exported struct {
	Version
	// LinkIDs holds, by link field, the id that the linked record had where the row comes from.
	LinkIDs record.Values
	// Repeated is set if another row has the same id.
	Repeated bool
}

// isOwnExport knows an export by its columns or, if some were deleted, by the records in its first rows.
func (t *table) isOwnExport(isStored func(Version) bool) bool {
	has := func(spelling string) bool { return hasHeader(t.headers, spelling) }
	switch {
	case !has("id"):
		return false
	case has("createdat") && has("sourcesystem") && has("sourceid"):
		return true
	case isStored == nil:
		return false
	}
	const mostAsked = 10
	t.findVersionColumns()
	asked, stored := t.first[:min(len(t.first), mostAsked)], 0
	for _, r := range asked {
		v := t.version(r)
		if !isStored(v) {
			continue
		}
		if !v.Created.IsZero() {
			return true
		}
		stored++ // one id and name may agree by chance
	}
	return stored > 0 && 2*stored >= len(asked)
}

// errIDsDeleted refuses an export whose stale cells would pass for edits.
var errIDsDeleted = errors.New("the file is an export without its id column, so edits cannot be told from what others have changed since; " +
	"keep that column, or delete updated_at too to match rows by name and replace the stored values")

func (t *table) isExportWithoutIDs() bool {
	has := func(header string) bool { return slices.Contains(t.headers, header) }
	return has(record.SourceSystem) && has(record.SourceID) && has(record.UpdatedAt) && !hasHeader(t.headers, "id")
}

func (t *table) findVersionColumns() {
	for i, name := range []string{record.ID, record.CreatedAt, record.UpdatedAt, record.Name} {
		t.versionColumns[i] = slices.IndexFunc(t.headers, func(header string) bool { return record.Slug(header) == name })
	}
}

func (t *table) version(r row) Version {
	instant := func(text string) time.Time {
		if at, err := time.Parse(time.RFC3339Nano, text); err == nil {
			return at
		}
		if date, _ := value.ParseDate(text, value.Convention{}); date.Time.Second() != 0 {
			return date.Time
		}
		return time.Time{}
	}
	id, _ := strconv.ParseInt(strings.TrimSuffix(r.cell(t.versionColumns[0]), ".0"), 10, 64)
	return Version{max(id, 0), instant(r.cell(t.versionColumns[1])), instant(r.cell(t.versionColumns[2])), r.cell(t.versionColumns[3])}
}

// exported returns nil for a row of any other file, and for one that someone has added to an export.
func (p *Plan) exported(r row) *Exported {
	if p.origin != ownExport {
		return nil
	}
	if v := p.table.version(r); v.ID != 0 {
		return &Exported{Version: v}
	}
	return nil
}

func (x *Exported) keys() record.Keys { return record.Keys{Source: strconv.FormatInt(x.ID, 10)} }

// readExact reads a cell as an export writes it, so that "n/a" stays a text and 1.2340 a small number.
// It reports false for any other spelling, which is then read as a person's.
func (p *Plan) readExact(f record.Field, text string) (v any, ok bool) {
	if f.Kind == filter.Number {
		n, err := strconv.ParseFloat(text, 64)
		if err != nil || sheet.NumberText(n) != text && !p.table.isJSON {
			return nil, false
		}
	}
	f.Percent = false // a stored value is taken as it is; the importer checks those that were edited
	v, err := f.Read(text)
	return v, err == nil && (f.Kind != filter.Date || v == text)
}

// addExact reports whether a cell of an exported row is as it was written, and if so adds it.
func (p *Plan) addExact(e *Entry, c *Column, text string) bool {
	if c.field.Key == "" {
		return false
	}
	v, ok := p.readExact(c.field, text)
	switch {
	case !ok:
		return false
	case c.link.Link != nil:
		e.addLinkKeys(c.link.Key, record.Values{c.field.Key: v})
	case c.field.ReadOnly:
		e.Exported.LinkIDs = e.Exported.LinkIDs.With(record.Values{c.field.Key: v})
	default:
		e.Patch[c.field.Key] = v
	}
	return true
}

// countExported takes in a cell of an exported row. The export marks the text of
// custom fields, so a new field has the type that it had where the file comes from.
func (p *Plan) countExported(c *Column, r row, text string) {
	// A program that quotes every cell, the id too, marks nothing.
	marked := r.isText(c.index) && !r.isText(p.table.versionColumns[0])
	kinds := []filter.Kind{c.field.Kind}
	switch {
	case c.field.Kind != "":
	case marked:
		kinds = []filter.Kind{filter.Date, filter.Text} // dates are text in JSON and XLSX
	default:
		kinds = inferred[:]
	}
	for _, kind := range kinds {
		f := c.field
		f.Kind = kind
		if _, ok := p.readExact(f, text); ok {
			c.countExact(kind, text)
			return
		}
	}
	c.count(r.line, text)
}

// Filled lists the keys of the fields that the file has a column for.
func (p *Plan) Filled() []string {
	if p.filled == nil {
		for _, c := range p.byRank {
			if c.field.Key != "" && !c.field.ReadOnly && c.link.Link == nil {
				p.filled = append(p.filled, c.field.Key)
			}
		}
	}
	return p.filled
}
