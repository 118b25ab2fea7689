package session

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"errand/internal/base/money"
	"errand/internal/research/columns"
	"errand/internal/research/facts"
	"errand/internal/research/query"
)

// An Enrichment is the part of a run's plan that enrich sets.
type Enrichment struct {
	// Added names the columns that the run adds to its parent's rows. It fills no others.
	Added []string `json:"added,omitempty"`
	// SegmentID or CompanyIDs say which records the rows are, if they come from no list.
	SegmentID  int64   `json:"segment_id,omitempty"`
	CompanyIDs []int64 `json:"company_ids,omitempty"`
}

// OfRecords reports whether the run began with the workspace's own companies.
func (e Enrichment) OfRecords() bool { return e.SegmentID != 0 || len(e.CompanyIDs) > 0 }

// IsRecords reports whether the rows of one of the run's aims are those companies. A re-aim's are not.
func (e Enrichment) IsRecords(aim int) bool { return e.OfRecords() && aim == 0 }

// Filling is what a run knows about its columns.
type Filling struct {
	Counts  []ColumnCount                       `json:"counts,omitempty"`
	Lessons map[string]*columns.Lesson          `json:"lessons,omitempty"` // what examples showed, by column
	Recipes map[string]map[string]*facts.Recipe `json:"recipes,omitempty"` // by host and column
	Pages   int                                 `json:"pages,omitempty"`   // paid for so far
	Spent   money.USD                           `json:"spent,omitempty"`
}

// Inherited is what a run that builds on this one starts with.
func (f Filling) Inherited() Filling {
	return Filling{Counts: f.Counts, Lessons: maps.Clone(f.Lessons), Recipes: f.Recipes}
}

// A ColumnCount accounts for one column in the rows that are not rejected.
type ColumnCount struct {
	Name       string `json:"name"`
	Filled     int    `json:"filled"`
	NotFound   int    `json:"not_found"`
	Unread     int    `json:"unread" jsonschema:"Left unread by the ceiling."`
	Unreadable int    `json:"unreadable,omitempty"`
}

// AddColumns adds columns to the aim. One with the name of an earlier column replaces it.
func (a *Aim) AddColumns(added []query.Column) {
	kept := slices.DeleteFunc(slices.Clone(a.Columns), func(old query.Column) bool {
		return slices.ContainsFunc(added, func(c query.Column) bool { return strings.EqualFold(c.Name, old.Name) })
	})
	for _, c := range added {
		kept = append(kept, a.Corrected(c))
	}
	a.Columns = kept
	if a.Question != nil {
		shown := *a.Question // an earlier run may share it
		shown.Columns = a.Columns
		a.Question = &shown
	}
}

// Corrected gives a column that brings an example the type and the labels of the aim's column of that name, unless it has its own.
func (a *Aim) Corrected(c query.Column) query.Column {
	i := slices.IndexFunc(a.Columns, func(old query.Column) bool { return strings.EqualFold(c.Name, old.Name) })
	if i < 0 || c.Example == nil {
		return c
	}
	c.Type = cmp.Or(c.Type, a.Columns[i].Type)
	if len(c.Labels) == 0 {
		c.Labels = a.Columns[i].Labels
	}
	return c
}

// ColumnNames returns the names of the columns of every aim.
func (r *Run) ColumnNames() (names []string) {
	for _, a := range r.Aims {
		for _, c := range a.Columns {
			if !slices.Contains(names, c.Name) {
				names = append(names, c.Name)
			}
		}
	}
	return names
}
