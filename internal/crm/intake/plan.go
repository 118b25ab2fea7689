// Package intake turns a file of records, as CRMs export them and people save
// them, into typed rows. It reads the file twice. The first pass makes a Plan:
// what each column is, how it spells numbers and dates, and which keys repeat.
// The second follows the plan. Neither holds more than a row at a time.
package intake

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"errand/internal/crm/record"
	"errand/internal/filter"
	"errand/internal/fit"
	"errand/internal/sheet"
	"errand/internal/value"
)

// MaxRows is the most rows that one file may have.
const MaxRows = 5_000_000

// Options correct what a plan would otherwise find for itself.
type Options struct {
	// Mapping gives columns, by header, a target: a field, a link such as
	// company.domain, Skip, or a new field as "custom", "custom:NAME" or "custom:NAME:TYPE".
	Mapping map[string]string
	// System names the system whose ids the file holds.
	System     string
	Convention value.Convention
	sheet.Options
}

// A Column is a column of the file, and where it goes.
type Column struct {
	Header string `json:"column"`
	// Target is a field's name, a link's key, or Skip.
	Target  string      `json:"field"`
	Type    filter.Kind `json:"type,omitempty"`
	Custom  bool        `json:"custom,omitempty"`
	New     bool        `json:"new,omitempty" jsonschema:"The import adds this custom field."`
	Example string      `json:"example,omitempty"`
	Note    string      `json:"note,omitempty"`

	index, rank int
	corrected   bool
	// field is what the cells are read as; link is the field that it is a key for, if any.
	field, link record.Field
	tally
}

// A Plan says how to read one file.
type Plan struct {
	Columns []*Column
	// System is the CRM that the file comes from, if known.
	System string
	// Rows counts the rows below the header.
	Rows int

	schema  record.Schema
	table   *table
	byRank  []*Column // those that are read
	repeats *record.Repeats
}

// Survey reads a whole file and plans its import. Every error but the context's is the file's or the options' fault.
func Survey(ctx context.Context, file *io.SectionReader, schema record.Schema, options Options) (*Plan, error) {
	t, err := openTable(file, schema.Object, options.Options)
	if err != nil {
		return nil, err
	}
	p := &Plan{schema: schema, table: t, System: cmp.Or(options.System, systemOf(t.headers)), repeats: record.NewRepeats()}
	if err := p.mapColumns(options.Mapping); err != nil {
		return nil, err
	}
	keys := slices.DeleteFunc(slices.Clone(p.byRank), func(c *Column) bool { return !c.identifies(schema.Object) })
	if len(keys) == 0 {
		return nil, fmt.Errorf("no column holds the %s's name; map one to name. The columns are: %.500s", schema.Object.Name, strings.Join(t.headers, ", "))
	}
	err = t.each(func(r row) error {
		if p.Rows++; p.Rows > MaxRows {
			return fmt.Errorf("the file has more than %d rows; split it", MaxRows)
		}
		if r.problem == nil {
			for _, c := range p.Columns {
				c.count(r.line, r.cell(c.index))
			}
			p.repeats.Add(p.entry(r, keys).Probe.Keys)
		}
		return ctx.Err()
	})
	if err != nil {
		return nil, err
	}
	if p.Rows == 0 {
		return nil, errors.New("the file has no rows below its header")
	}
	p.repeats.Done()
	return p, p.settleTypes(options.Convention)
}

func (c *Column) identifies(o *record.Object) bool {
	return c.link.Link == nil && slices.Contains([]string{record.Name, record.SourceID, o.Identity, "website", "first_name", "last_name"}, c.Target)
}

func (p *Plan) mapColumns(mapping map[string]string) error {
	for i, header := range p.table.headers {
		header = strings.Join(strings.Fields(header), " ")
		p.Columns = append(p.Columns, &Column{Header: cmp.Or(header, fmt.Sprint("Column ", i+1)), index: i})
	}
	for _, header := range slices.Sorted(maps.Keys(mapping)) {
		i := slices.IndexFunc(p.Columns, func(c *Column) bool { return !c.corrected && record.Slug(c.Header) == record.Slug(header) })
		if i < 0 {
			return fmt.Errorf("the file has no column %.80q; its columns are: %.500s", header, strings.Join(p.table.headers, ", "))
		}
		if err := p.correct(p.Columns[i], mapping[header]); err != nil {
			return fmt.Errorf("the mapping of %.80q: %w", header, err)
		}
	}
	for _, c := range p.Columns {
		if !c.corrected {
			p.guess(c)
		}
	}
	p.byRank = slices.SortedStableFunc(slices.Values(p.Columns), func(a, b *Column) int { return cmp.Compare(a.rank, b.rank) })
	taken := map[string]*Column{}
	for _, c := range p.byRank {
		// Several columns may hold domains or emails. Any other field has one column.
		switch first := taken[c.Target]; {
		case first == nil || c.Target == "" || c.Target == Skip || c.Target == p.schema.Object.Identity:
			taken[c.Target] = c
		case c.corrected:
			return fmt.Errorf("the columns %.80q and %.80q are both mapped to %s", first.Header, c.Header, c.Target)
		default:
			c.Target, c.field, c.link = "", record.Field{}, record.Field{}
		}
	}
	return nil
}

// guess leaves the target empty for a column that becomes a new custom field.
func (p *Plan) guess(c *Column) {
	f, known := p.schema.Lookup(c.Header)
	switch {
	case known && f.Custom:
		c.Target, c.field = f.Name, f
	case known && p.System == ownExport && (f.Name == record.ID || f.Name == record.CreatedAt):
		c.Target, c.field, c.Note = f.Name, f, "finds the record again; not imported"
	case known && p.System == ownExport && (f.ReadOnly || f.Link != nil):
		c.Target, c.Note = Skip, "errand sets this itself"
	default:
		if g, ok := recognise(p.schema.Object, c.Header); ok && p.aim(c, g.target) {
			c.rank = g.rank
		}
	}
}

// aim gives a column a target that exists already.
func (p *Plan) aim(c *Column, target string) bool {
	if target == isWon || target == isClosed || target == isDeleted {
		c.Target, c.field = target, record.Field{Name: c.Header, Kind: filter.Bool}
		return true
	}
	if f, ok := p.schema.Lookup(target); ok && !f.ReadOnly {
		c.Target, c.field = f.Name, f
		return true
	}
	object, key, _ := strings.Cut(target, ".")
	for _, link := range p.schema.Object.Fields {
		if link.Link != nil && link.Link.Name == object && slices.Contains(link.Link.LinkKeys(), key) {
			c.Target, c.link = target, link
			c.field, _ = link.Link.Field(key)
			return true
		}
	}
	return false
}

func (p *Plan) correct(c *Column, target string) error {
	c.corrected, c.rank = true, -2
	if target == Skip || target == "" {
		c.Target = Skip
		return nil
	}
	if parts := strings.SplitN(target+"::", ":", 4); parts[0] == "custom" {
		c.field = record.Field{Name: strings.TrimSpace(parts[1]), Kind: filter.Kind(parts[2])}
		if !slices.Contains([]filter.Kind{"", filter.Text, filter.Number, filter.Bool, filter.Date}, c.field.Kind) {
			return fmt.Errorf("unknown type %.40q; the types are text, number, boolean, date", c.field.Kind)
		}
		if f, ok := p.schema.Lookup(cmp.Or(c.field.Name, c.Header)); ok && f.Custom {
			c.Target, c.field = f.Name, f
		}
		return nil
	}
	if p.aim(c, target) {
		return nil
	}
	var valid []string
	for _, f := range p.schema.Fields {
		if !f.ReadOnly {
			valid = append(valid, f.Name)
		}
		if f.Link != nil {
			for _, key := range f.Link.LinkKeys() {
				valid = append(valid, f.Link.Name+"."+key)
			}
		}
	}
	return fmt.Errorf("unknown field %.80q; valid: skip, custom, custom:NAME, custom:NAME:TYPE, %.2000s", target, strings.Join(valid, ", "))
}

// settleTypes decides, now that every cell has been seen, what the columns without a field become.
func (p *Plan) settleTypes(given value.Convention) error {
	var file value.Survey
	for _, c := range p.Columns {
		c.share(&file)
	}
	fallback := file.Convention().Or(p.table.convention)
	for _, c := range slices.Clone(p.Columns) {
		c.convention = given.Or(c.survey.Convention()).Or(fallback)
		c.Example, _ = fit.Text(c.example, 60)
		switch {
		case c.Target == Skip, c.field.ReadOnly:
			continue
		case c.filled == 0 && c.Target == "":
			c.Target, c.Note = Skip, "empty"
			continue
		case c.Target == "":
			p.addCustom(c, cmp.Or(c.field.Name, c.Header), cmp.Or(c.field.Kind, c.likelyKind()))
		case c.mostlyMisfits() && !c.corrected:
			c.Note = fmt.Sprintf("not read as %s: line %d has %.40q", c.Target, c.misfit.line, c.misfit.text)
			name := c.Header
			if _, taken := p.schema.Lookup(name); taken {
				name += " (text)"
			}
			p.addCustom(c, name, filter.Text)
		case c.link.Link != nil && c.lists:
			whole := &Column{Header: c.Header, index: c.index, Note: "all of its values; the first is linked"}
			p.addCustom(whole, c.Header, filter.Text)
			p.Columns, p.byRank = append(p.Columns, whole), append(p.byRank, whole)
		}
		if err := c.undecided(c.field.Kind); err != nil {
			return fmt.Errorf("the column %.80q: %w", c.Header, err)
		}
		c.Type, c.Custom = c.field.Kind, c.field.Custom
	}
	p.byRank = slices.DeleteFunc(p.byRank, func(c *Column) bool { return c.Target == Skip })
	return nil
}

// addCustom sends a column to a custom field of a name that is free. One of
// the right kind that an earlier import made under that name is used again.
func (p *Plan) addCustom(c *Column, name string, kind filter.Kind) {
	base, _ := fit.Text(name, record.MaxFieldName-20)
	if record.Slug(base) == "" {
		base = fmt.Sprint("Column ", c.index+1)
	}
	for n := 1; ; n++ {
		if name = base; n > 1 {
			name = fmt.Sprintf("%s (%d)", base, n)
		}
		f, exists := p.schema.Lookup(name)
		used := slices.ContainsFunc(p.Columns, func(other *Column) bool {
			return other != c && other.field.Custom && record.Slug(other.Target) == record.Slug(name)
		})
		if used || exists && (!f.Custom || f.Kind != kind && f.Kind != filter.Text || f.Choices != nil) {
			continue
		}
		if !exists {
			f = record.Field{Name: name, Key: "new " + name, Kind: kind, Custom: true}
		}
		c.Target, c.field, c.Type, c.Custom, c.New = f.Name, f, f.Kind, true, !exists
		return
	}
}

// Unread tells of each part of the file that is not taken for a record, with its line.
func (p *Plan) Unread(tell func(line int, what string)) {
	if others := p.table.otherSheets; len(others) > 0 {
		tell(1, fmt.Sprintf("the sheet %q is read; to import another, name it with sheet: %.200s", p.table.sheet, strings.Join(others, ", ")))
	}
	for _, margin := range p.table.margins {
		tell(margin.Line, fmt.Sprintf("%.60q is taken for a title, a total or a note, and left out", strings.Join(margin.Cells, " ")))
	}
}

// NewFields lists the custom fields that the file needs.
func (p *Plan) NewFields() []record.Field {
	var fields []record.Field
	for _, c := range p.Columns {
		if c.New {
			fields = append(fields, c.field)
		}
	}
	return fields
}

// Bind gives the new fields the keys that they have in a schema to which they were added.
func (p *Plan) Bind(schema record.Schema) {
	for _, c := range p.Columns {
		if c.New {
			c.field, _ = schema.Lookup(c.Target)
		}
	}
}
