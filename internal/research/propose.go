package research

import (
	"context"
	"slices"

	"errand/internal/base/filter"
	"errand/internal/core/approval"
	"errand/internal/core/op"
	"errand/internal/records"
	"errand/internal/research/session"
)

// maxProposed is how many companies one approval card holds.
const maxProposed = 1000

// Nomination picks the rows to propose as companies.
type Nomination struct {
	SessionRef
	Reason string        `json:"reason" min:"1" max:"1000" jsonschema:"Shown to the person who decides."`
	Filter filter.Filter `json:"filter,omitempty" jsonschema:"As in get_rows."`
	RowIDs []string      `json:"row_ids,omitempty" max:"1000" jsonschema:"Exactly these rows, qualified or not."`
}

func (s *Service) proposeCompanies(ctx context.Context, c *op.Caller, in Nomination) (none approval.Receipt, err error) {
	r, err := session.FindFinished(ctx, s.DB, c, in.SessionID, "")
	if err != nil {
		return none, err
	}
	sel, err := selectRows(r, RowChoice{Filter: in.Filter}, nil)
	if err != nil {
		return none, err
	}
	if len(in.RowIDs) == 0 {
		sel.Span = session.QualifiedRows
	}
	awaited := map[string]bool{}
	for _, id := range in.RowIDs {
		awaited[id] = true
	}
	var leads []records.Lead
	for found, err := range s.matching(ctx, r, sel) {
		if err != nil {
			return none, err
		}
		row := found.Extracted()
		if len(in.RowIDs) > 0 && !awaited[row.ID] {
			continue
		}
		if len(leads) == maxProposed {
			return none, op.TooLarge("One card holds at most %d companies; pick fewer with filter or row_ids", maxProposed)
		}
		delete(awaited, row.ID)
		leads = append(leads, records.Lead{Name: row.Title, URL: row.URL, SourceURL: row.Source.URL, Fields: row.Fields})
	}
	if i := slices.IndexFunc(in.RowIDs, func(id string) bool { return awaited[id] }); i >= 0 {
		return none, op.Invalid("row_ids[%d] is not among the session's matching rows", i).With("field", "row_ids")
	}
	if len(leads) == 0 {
		return none, op.Invalid("The session has no qualified row that matches")
	}
	return s.Records.ProposeCompanies(ctx, c, in.Reason, leads)
}
