package dashboard

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strings"

	"errand/internal/base/filter"
	"errand/internal/research"
	"errand/internal/research/columns"
	"errand/internal/research/extract"
	"errand/internal/research/query"
	"errand/internal/research/session"
)

const (
	// usualColumns is how many fields a table shows before anyone has chosen.
	usualColumns = 4
	// longestCell is the length in bytes past which a text does not read well in a table.
	longestCell = 80
)

// Title is the first column, which every row has.
func (runPage) Title() filter.Field { return filter.Field{Name: "title", Kind: filter.Text} }

// Optional are the fields that a table may show besides the title.
func (p runPage) Optional() filter.Fields {
	fields := slices.Clone(p.Fields)
	if p.Running() {
		var kinds session.FieldKinds
		for _, row := range p.Found.Rows {
			kinds.Observe(row)
		}
		fields = kinds.Fields()
	}
	return slices.DeleteFunc(fields, func(f filter.Field) bool { return session.OwnColumns[f.Name] != "" })
}

// Filterable are the fields that the filter dialog offers.
func (p runPage) Filterable() filter.Fields {
	return slices.Concat(filter.Fields{p.Title()}, p.Optional(), filter.Fields{{Name: "url", Kind: filter.Text}, {Name: "source_url", Kind: filter.Text}})
}

// chooseColumns takes the fields that read best, and then those that someone has added, shown, sorted by or filtered on.
// A hidden field keeps its place among the best, so that hiding it brings no other in.
func (p runPage) chooseColumns(choice research.RowChoice) filter.Fields {
	sample := p.Rows // the same on every page and tab
	if len(sample) == 0 {
		sample = p.Found.Rows
	}
	merit, layout := columnMerits(sample), p.Found.Display.Layout
	var best, asked filter.Fields
	for _, f := range slices.SortedStableFunc(slices.Values(p.Optional()), func(a, b filter.Field) int { return merit[b.Name] - merit[a.Name] }) {
		tested := slices.ContainsFunc(choice.Filter, func(c filter.Condition) bool { return c.Field == f.Name })
		switch {
		case merit[f.Name] > 0 && !fromOwnPages(sample, f.Name) && len(best) < usualColumns:
			best = append(best, f)
		case isAsked(p.Digest, f.Name), tested, layout.Shown[f.Name], f.Name == strings.TrimPrefix(choice.Sort, "-"):
			asked = append(asked, f)
		}
	}
	return slices.DeleteFunc(append(best, asked...), func(f filter.Field) bool { return layout.Hides(f.Name) })
}

// isAsked tells whether someone has asked for the field as a column, or corrected it.
func isAsked(run research.Digest, field string) bool {
	return slices.ContainsFunc(run.Columns, func(c session.ColumnCount) bool { return c.Name == field })
}

// fromOwnPages tells a column that was added to the list from one of the list's own that was corrected.
func fromOwnPages(rows []*research.Row, field string) bool {
	return slices.ContainsFunc(rows, func(row *research.Row) bool { return row.Cells[field].URL != "" })
}

// columnMerits counts, for each field, the rows in which it has something short and new to say. A price outranks all.
func columnMerits(rows []*research.Row) map[string]int {
	merit := map[string]int{}
	for _, row := range rows {
		for name := range row.Fields {
			shown := worded(row.Row, name)
			inPrice := name == "currency" && row.Raw["price"] != ""
			if !inPrice && !isWebLink(shown) && shown != row.Title && len(shown) < longestCell {
				merit[name]++
			}
		}
	}
	merit["price"] *= len(rows) + 1
	return merit
}

// Label is a field's heading.
func (p runPage) Label(field string) string {
	return cmp.Or(p.Found.Display.Labels[field], label(field))
}

// Shows tells whether the table has a column for the field.
func (p runPage) Shows(field string) bool {
	return slices.ContainsFunc(p.Shown, func(f filter.Field) bool { return f.Name == field })
}

// worded is a field as its page has it, such as "$12.99".
func worded(row extract.Row, field string) string {
	value := text(row.Fields[field])
	if isWebLink(value) {
		return value
	}
	return cmp.Or(row.Raw[field], value)
}

// A rowCell is one value of a row, with where it was read.
type rowCell struct {
	Field, Label, Text string
	// Why says why a column that was asked for has no value.
	Why           string
	Source, Quote string
}

// Cell describes a row's field.
func (p runPage) Cell(row *research.Row, field string) rowCell {
	cited := row.Cells[field]
	c := rowCell{Field: field, Label: p.Label(field), Text: worded(row.Row, field), Source: cmp.Or(cited.URL, row.Source.URL), Quote: cited.Quote}
	switch {
	case c.Text != "":
	case row.Missing[field] == columns.NotFound:
		c.Why = "Not found"
	case row.Missing[field] == columns.Unreadable:
		c.Why = "Page unreadable"
	case isAsked(p.Digest, field) && row.Verdict != string(query.Rejected):
		c.Why = "Not read yet"
	}
	return c
}

// Cells are those of the table's columns, and then all the others that the row has.
func (p runPage) Cells(row *research.Row) (cells []rowCell) {
	for _, f := range p.Shown {
		cells = append(cells, p.Cell(row, f.Name))
	}
	for _, field := range slices.DeleteFunc(slices.Sorted(maps.Keys(row.Fields)), p.Shows) {
		cells = append(cells, p.Cell(row, field))
	}
	return cells
}

// Link opens the source scrolled to the value, in browsers that can. It is empty unless the source is on the web.
func (c rowCell) Link() string {
	switch {
	case !isWebLink(c.Source):
		return ""
	case c.Text == "" || len(c.Text) > longestCell || strings.Contains(c.Source, "#"):
		return c.Source
	}
	return c.Source + "#:~:text=" + strings.NewReplacer("+", "%20", "-", "%2D").Replace(url.QueryEscape(c.Text))
}

func (v *visit) arrange(layout session.Layout) error {
	_, err := call(v, research.ArrangeColumnsOp, research.Arrangement{SessionRef: v.sessionRef(), Layout: layout})
	return err
}

// editColumn renames or hides one column.
func editColumn(v *visit) error {
	field := v.Value("column")
	layout, notice := session.Layout{Labels: map[string]string{field: v.Value("labels")}}, ""
	if v.Value("hide") != "" {
		layout, notice = session.Layout{Shown: map[string]bool{field: false}}, "Hidden. Columns brings it back."
	}
	if err := v.arrange(layout); err != nil {
		return err
	}
	return v.toRun(v.Value("session_id"), notice)
}

// chooseColumns stores only the ticks that changed, so that a field which nobody has hidden stays in exports.
func chooseColumns(v *visit) error {
	before, after := v.r.Form["was_shown"], v.r.Form["shown"]
	layout := session.Layout{Shown: map[string]bool{}}
	for _, field := range slices.Concat(before, after) {
		if shown := slices.Contains(after, field); shown != slices.Contains(before, field) {
			layout.Shown[field] = shown
		}
	}
	if err := v.arrange(layout); err != nil {
		return err
	}
	return v.toRun(v.Value("session_id"), "")
}

// addColumn starts filling a column. A field that the list gives some rows is shown, and its gaps are filled.
func addColumn(v *visit) error {
	digest, err := call(v, research.GetSessionOp, v.params("session_id"))
	if err != nil {
		return err
	}
	column := query.Column{Name: v.Value("columns"), Type: v.Value("type")}
	if known, unknown := digest.Fields.Find(column.Name); unknown == nil {
		column.Name = known.Name
		if err := v.arrange(session.Layout{Shown: map[string]bool{known.Name: true}}); err != nil {
			return err
		}
	}
	if isAsked(digest, column.Name) { // asking afresh would forget what an example has taught
		return v.toRun(digest.SessionID, "The table has that column already. Refresh fills its gaps.")
	}
	return v.fillColumn(column)
}

func (v *visit) fillColumn(column query.Column) error {
	in := struct {
		research.SessionRef
		Columns []query.Column `json:"columns"`
	}{v.sessionRef(), []query.Column{column}}
	started, err := callWith(v, research.EnrichOp, in, "max_spend_usd")
	if err != nil {
		return err
	}
	return v.toRun(started.SessionID, "")
}
