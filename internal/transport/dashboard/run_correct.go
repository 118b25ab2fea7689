package dashboard

import (
	"slices"

	"errand/internal/base/filter"
	"errand/internal/core/op"
	"errand/internal/research"
	"errand/internal/research/query"
)

// A correctionPage asks for the right value of one cell, from which the whole column is learnt.
type correctionPage struct {
	runPage
	Row   *research.Row
	Wrong rowCell
}

func correction(v *visit) error {
	one := research.RowChoice{SessionRef: v.sessionRef(), Filter: filter.Filter{{Field: "id", Value: v.Value("row")}}}
	run := runPage{
		Digest: load(v, research.GetSessionOp, v.params("session_id")),
		Found:  load(v, research.GetRowsOp, research.RowQuery{RowChoice: one}),
	}
	// The narrows may leave the row out, so the headings are asked for apart.
	run.Found.Display = v.display()
	if v.failed != nil {
		return v.failed
	}
	field, unknown := run.Optional().Find(v.Value("column"))
	if unknown != nil || len(run.Found.Rows) == 0 {
		return op.NotFound("The run has no such cell.")
	}
	row := run.Found.Rows[0]
	if err := need(v, research.EnrichOp); err != nil {
		return err
	}
	return v.page("run-correct", "Correct a column", correctionPage{run, row, run.Cell(row, field.Name)})
}

// Choices are the row's other values on the list's page, one of which is often the right one.
func (p correctionPage) Choices() []rowCell {
	return slices.DeleteFunc(p.Cells(p.Row), func(c rowCell) bool {
		return c.Field == p.Wrong.Field || c.Text == "" || c.Source != p.Row.Source.URL || len(c.Text) > longestCell
	})
}

func (v *visit) columnWithExample() query.Column {
	return query.Column{Name: v.Value("column"), Example: &query.Example{Row: v.Value("row"), Value: v.Value("example")}}
}

type examplePreview struct{ research.TriedColumn }

// Changed counts the cells that would get another value.
func (p examplePreview) Changed() (n int) {
	for _, c := range p.Rows {
		if !c.Unread && c.Before != c.After {
			n++
		}
	}
	return n
}

func tryExample(v *visit) error {
	if v.Value("example") == "" {
		return op.Invalid("Pick or type the right value.").With("field", "example")
	}
	tried, err := call(v, research.TryColumnOp, research.ColumnTrial{SessionRef: v.sessionRef(), Column: v.columnWithExample()})
	if err != nil {
		return err
	}
	if mayBeOnOwnPage := tried.Rows[0].Unread; !tried.Taught && !mayBeOnOwnPage {
		return op.Invalid("That value is not in this row, or on its own page. Type it as the page has it.").With("field", "example")
	}
	return v.fragment("run-correct", "preview", examplePreview{tried})
}

func saveExample(v *visit) error { return v.fillColumn(v.columnWithExample()) }
