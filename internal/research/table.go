package research

import (
	"maps"
	"math/bits"
	"slices"
	"strings"

	"errand/internal/base/fit"
	"errand/internal/research/session"
)

const (
	tableRows = 200 // by default
	// maxCellLength cuts the texts of fields that the caller did not name. It holds two or three sentences.
	maxCellLength = 300
)

// A Table is rows in few tokens, for a model to read many of.
type Table struct {
	Columns []string `json:"columns"`
	Rows    [][]any  `json:"rows"`
	Note    string   `json:"note,omitempty"`
}

// tableOf lays out rows with the picked fields, or else with all that hold more than links.
func tableOf(r *session.Run, rows []*session.Row, sel selection) Table {
	fields := slices.DeleteFunc(slices.Clone(sel.fields), func(name string) bool { return name == "id" || name == "title" })
	if sel.fields == nil {
		fields = readableFields(rows)
	}
	t := Table{Columns: slices.Concat([]string{"id", "title"}, fields), Rows: make([][]any, len(rows))}
	mixesVerdicts := sel.Best != sel.Worst && r.Rows(session.QualifiedRows) < r.Rows(session.AllRows)
	if mixesVerdicts {
		t.Columns = append(t.Columns, "verdict")
	}
	for i, row := range rows {
		cells := append(make([]any, 0, len(t.Columns)), shortID(r, row.ID), row.Title)
		for _, name := range fields {
			cell := row.Value(name)
			if text, isText := cell.(string); isText && sel.fields == nil {
				if start, cut := fit.Text(text, maxCellLength); cut {
					cell, t.Note = start+"…", "long texts end in …; name a field in fields to get it whole"
				}
			}
			cells = append(cells, cell)
		}
		if mixesVerdicts {
			cells = append(cells, row.Verdict)
		}
		t.Rows[i] = cells
	}
	return t
}

// readableFields leaves out links and images, which cost many tokens and say little.
func readableFields(rows []*session.Row) []string {
	fields := map[string]bool{}
	for _, row := range rows {
		for name, value := range row.Fields {
			if text, _ := value.(string); !strings.HasPrefix(text, "http://") && !strings.HasPrefix(text, "https://") {
				fields[name] = true
			}
		}
	}
	delete(fields, "id")
	delete(fields, "title")
	return slices.Sorted(maps.Keys(fields))
}

// shortID is the start of a row's id: so long that two rows share it in about one run of ten thousand.
func shortID(r *session.Run, id string) string {
	const spareBits, bitsPerDigit = 14, 4
	digits := (2*bits.Len(uint(r.StoredRows())) + spareBits + bitsPerDigit - 1) / bitsPerDigit
	id = strings.TrimPrefix(id, session.RowPrefix)
	return id[:min(digits, len(id))]
}
