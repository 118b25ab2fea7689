// Package intake turns a file of records, as CRMs export them and people save
// them, into typed rows. It reads the file twice. The first pass makes a Plan:
// what each column is, how it spells numbers and dates, and which keys repeat.
// The second follows the plan. Neither holds more than a few rows at a time.
// Start with Survey and Plan.Each; exported.go reads the files that errand itself wrote.
package intake

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"errand/internal/base/filter"
	"errand/internal/base/fit"
	"errand/internal/base/sheet"
	"errand/internal/base/value"
	"errand/internal/records/record"
)

// MaxRows is the most rows that one file may have.
const MaxRows = 5_000_000

// Options correct what a plan would otherwise find for itself.
type Options struct {
	// Mapping, if set, is told the file's headers, and gives columns, by key, a target: a field, a link such as
	// company.domain, Skip, or a new field as "custom", "custom:NAME" or "custom:NAME:TYPE".
	Mapping func(headers []string) map[string]string
	// System names the system whose ids the file holds.
	System     string
	Convention value.Convention
	sheet.Options
	// FromWeb is for rows that were read from pages. Only Mapping then adds a custom field, a cell
	// that does not fit is left out, and a place is parted into its city and state.
	FromWeb bool
	// IsStored, if set, tells whether a record is one of this space's own.
	IsStored func(Version) bool
}

// A Column is a column of the file, and where it goes.
type Column struct {
	Header string `json:"column"`
	// Key is Header or, for a header that repeats, such as "Phone#2".
	Key string `json:"key" jsonschema:"The column's name in a mapping."`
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
	// separators stand between several linked records in one cell.
	separators string
	// dated and currency are what the header says of the cells.
	dated    bool
	currency string
	// place is set if the cells may hold a city with its state.
	place bool
	// endsInCountry is set if a code such as "DE" at the end of those cells is a country, and not a state.
	endsInCountry bool
	// fractions is set for probabilities from 0 to 1.
	fractions bool
	// clock is the column with the times of day of this one's dates.
	clock *Column
	// overflow takes the text of the cells that do not fit the field.
	overflow *Column
	profile
}

// A Plan says how to read one file.
type Plan struct {
	Columns []*Column
	// System is the CRM that the file comes from, if known.
	System string
	// Rows counts the rows below the header.
	Rows int

	// origin is the system that the headers show, whatever the options call it.
	origin               string
	schema               record.Schema
	table                *table
	byRank               []*Column // those that are read
	repeats, repeatedIDs *record.Repeats
	filled               []string
	fromWeb              bool
	// kind is that of the activities that have none, where the headers show it.
	kind string
	// claimed holds the columns that go to custom fields, by the slugs of those fields.
	claimed map[string]*Column
}

// Survey reads a whole file and plans its import. Every error but the context's is the file's or the options' fault.
// The plan comes with an error too if its columns are known, so that a person can correct them.
func Survey(ctx context.Context, file *io.SectionReader, schema record.Schema, options Options) (*Plan, error) {
	t, err := openTable(io.NewSectionReader(cancellable{ctx, file}, 0, file.Size()), schema.Object, options.Options)
	if err != nil {
		return nil, err
	}
	p := &Plan{schema: schema, table: t, origin: systemOf(t.headers), repeats: record.NewRepeats(), repeatedIDs: record.NewRepeats()}
	var mapping map[string]string
	if options.Mapping != nil {
		mapping = options.Mapping(t.headers)
	}
	if options.System != "" || mapping[record.ID] != "" { // the caller has said whose ids they are
		options.IsStored = nil
	}
	switch {
	case options.FromWeb:
		p.origin = ""
	case t.isExportWithoutIDs():
		return nil, errIDsDeleted
	case t.isOwnExport(options.IsStored):
		t.findVersionColumns()
		p.origin, t.exact = ownExport, true
	}
	p.System = cmp.Or(options.System, p.origin)
	if err := p.mapColumns(mapping); err != nil {
		return nil, err
	}
	keys := slices.DeleteFunc(slices.Clone(p.byRank), func(c *Column) bool { return !c.identifies(schema.Object) })
	err = t.each(func(r row) error {
		p.Rows++
		if p.Rows > MaxRows {
			return fmt.Errorf("the file has more than %d rows; split it", MaxRows)
		}
		if r.problem == nil {
			p.count(r, keys)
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
	p.repeatedIDs.Done()
	err = p.settleTypes(options.Convention)
	if options.FromWeb {
		p.keepRecognised()
		p.fromWeb, err = true, nil // an ambiguous cell does not fit
	}
	if len(keys) == 0 && p.origin != ownExport {
		err = fmt.Errorf("no column holds the %s's name; map one to name. The columns are: %.500s", schema.Object.Name, strings.Join(t.headers, ", "))
	}
	return p, err
}

// cancellable ends any reading of a file, such as the unpacking of a workbook, once the caller has left.
type cancellable struct {
	ctx  context.Context
	file io.ReaderAt
}

func (c cancellable) ReadAt(p []byte, offset int64) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	return c.file.ReadAt(p, offset)
}

// count takes in one row's cells and keys.
func (p *Plan) count(r row, keys []*Column) {
	e := p.entry(r, keys)
	p.repeats.Add(e.Probe.Keys)
	if e.Exported != nil {
		p.repeatedIDs.Add(e.Exported.keys())
	}
	for _, c := range p.Columns {
		switch text := r.cell(c.index); {
		case text == "" || c.Target == Skip:
		case e.Exported != nil:
			p.countExported(c, r, text)
		default:
			c.count(r.line, text)
		}
	}
}

// Headers returns the file's headers.
func (p *Plan) Headers() []string { return p.table.headers }

func (c *Column) identifies(o *record.Object) bool {
	return c.Target != "" && slices.Contains([]string{record.Name, record.SourceID, o.Identity, "website", "first_name", "last_name"}, c.Target) ||
		o.Timeline && slices.Contains([]string{"kind", "body", "due_at", "done"}, c.Target)
}

// settleTypes decides, now that every cell has been seen, what the columns without a field become.
func (p *Plan) settleTypes(given value.Convention) (undecided error) {
	var file value.Survey
	p.claimed = map[string]*Column{}
	for _, c := range p.Columns {
		c.share(&file)
		if c.field.Custom {
			p.claimed[record.Slug(c.Target)] = c
		}
	}
	fallback := p.table.standard.Or(file.Convention()).Or(p.table.convention)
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
		case c.Target == "status" && c.misfits > 0 && !c.corrected && !p.reads("stage") && p.aim(c, "stage"):
			c.Note = fmt.Sprintf("read as the stage: line %d has %.40q", c.misfit.line, c.misfit.text)
		case c.mostlyMisfits() && !c.corrected:
			c.Note = fmt.Sprintf("not read as %s: line %d has %.40q", c.Target, c.misfit.line, c.misfit.text)
			p.addCustom(c, p.textName(c), filter.Text)
		case c.lists:
			p.addCustom(p.addColumn(c, "all of its values; the first is linked"), c.Header, filter.Text)
		case !c.corrected && p.origin != ownExport && isKey(p.schema.Object, c.Target) && p.hasIdleField(c.Header):
			p.addCustom(p.addColumn(c, ""), c.Header, filter.Text)
		case c.Target == "probability" && p.origin != ownExport && c.largest <= 1 && (c.fractional || c.largest == 1 && p.origin == hubSpot):
			c.fractions, c.Note = true, "shares of 1, kept as percentages"
		case c.unit != "" && c.Target != record.Amount && !c.field.Percent && !c.mixedUnits:
			c.Note = "in " + c.unit
		case c.rounded.line != 0:
			c.Note = fmt.Sprintf("numbers that a spreadsheet has rounded are left out, such as %.40q on line %d", c.rounded.text, c.rounded.line)
		}
		if err := c.undecided(c.field.Kind); err != nil {
			undecided = cmp.Or(undecided, fmt.Errorf("the column %.80q: %w", c.Header, err))
		}
		c.Type, c.Custom = c.field.Kind, c.field.Custom
		p.addOverflow(c)
	}
	p.byRank = slices.DeleteFunc(p.byRank, func(c *Column) bool { return c.Target == Skip })
	if i := slices.IndexFunc(p.byRank, func(c *Column) bool { return c.Target == "amount" }); i >= 0 {
		amount := p.byRank[i] // is read last, since its cell may overrule the currency column
		p.byRank = append(slices.Delete(p.byRank, i, i+1), amount)
	}
	return undecided
}

// textName names the custom field for a column's cells as they are written.
func (p *Plan) textName(c *Column) string {
	if _, taken := p.schema.Lookup(c.Header); taken {
		return c.Header + " (text)"
	}
	return c.Header
}

// addOverflow gives a column's few misfits a field of their own, so that one bad email does not cost a whole contact.
func (p *Plan) addOverflow(c *Column) {
	if c.misfits == 0 || c.vital() || c.Target == "status" || c.field.Kind == filter.Text && c.field.Choices == nil && !c.isEmail() {
		return
	}
	c.overflow = &Column{Header: c.Header, Key: c.Key, index: c.index, Note: fmt.Sprintf("only what %s cannot hold, such as %.40q on line %d", c.Target, c.misfit.text, c.misfit.line)}
	p.Columns = append(p.Columns, c.overflow)
	p.addCustom(c.overflow, c.Header+" (text)", filter.Text)
}

// Codes lists the keys of the custom fields that tell namesakes apart.
func (p *Plan) Codes() (keys []string) {
	for _, c := range p.byRank {
		if c.field.Custom && namesCode(p.schema.Object, c.field.Name) {
			keys = append(keys, c.field.Key)
		}
	}
	return keys
}

// hasIdleField tells whether a custom field of that name takes any text, and has no column.
func (p *Plan) hasIdleField(name string) bool {
	f, _ := p.schema.Lookup(name)
	return f.Custom && f.Kind == filter.Text && f.Choices == nil && !p.reads(f.Name)
}

func (p *Plan) reads(target string) bool {
	return slices.ContainsFunc(p.Columns, func(c *Column) bool { return c.Target == target })
}

// addCustom sends a column to a custom field of a name that is free. One of
// the right kind that an earlier import made under that name is used again.
func (p *Plan) addCustom(c *Column, name string, kind filter.Kind) {
	const suffixRoom = 20
	name, _ = fit.Text(name, record.MaxFieldName)
	if record.Slug(name) == "" {
		name = fmt.Sprint("Column ", c.index+1)
	}
	base, _ := fit.Text(name, record.MaxFieldName-suffixRoom)
	for n := 1; ; n++ {
		if n > 1 {
			name = fmt.Sprintf("%s (%d)", base, n)
		}
		slug := record.Slug(name)
		if other := p.claimed[slug]; other != nil && other != c {
			continue
		}
		f, exists := p.schema.Lookup(name)
		_, namesLink := exportedLink(p.schema.Object, name)
		reusable := f.Custom && f.Choices == nil && (f.Kind == kind || f.Kind == filter.Text)
		if exists && !reusable || !exists && namesLink {
			continue
		}
		if !exists {
			f = record.Custom("", name, kind, nil)
		}
		p.claimed[slug] = c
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
