package research

import (
	"cmp"
	"context"
	"iter"
	"maps"
	"slices"

	"errand/internal/base/filter"
	"errand/internal/core/approval"
	"errand/internal/core/op"
	"errand/internal/records"
	"errand/internal/records/record"
	"errand/internal/research/extract"
	"errand/internal/research/facts"
	"errand/internal/research/session"
)

// maxCards bounds what one check of a monitor puts before a person.
const maxCards = 10

// A Mapping says how rows become records.
type Mapping struct {
	Object    string            `json:"object,omitempty" enum:"company,contact" jsonschema:"Default: contact for people."`
	Columns   map[string]string `json:"columns,omitempty" jsonschema:"Row field to record field. Only these can become custom fields."`
	Overwrite bool              `json:"overwrite,omitempty" jsonschema:"Also replace known records' values."`
}

// ProposeRows picks the rows to propose as records.
type ProposeRows struct {
	SessionRef
	Reason string        `json:"reason" min:"1" max:"1000" jsonschema:"Shown to the person who decides."`
	Filter filter.Filter `json:"filter,omitempty" jsonschema:"As in get_rows."`
	RowIDs []string      `json:"row_ids,omitempty" max:"1000" jsonschema:"Exactly these rows, qualified or not."`
	Mapping
}

func (s *Service) proposeCompanies(ctx context.Context, c *op.Caller, in ProposeRows) (none records.LeadsReceipt, err error) {
	r, err := session.FindFinished(ctx, s.DB, c, in.SessionID, "")
	if err != nil {
		return none, err
	}
	sel, err := selectRows(r, RowChoice{Filter: in.Filter}, nil)
	if err != nil {
		return none, err
	}
	ids, err := session.ResolveRowIDs(ctx, s.DB, r, "row_ids", in.RowIDs)
	if err != nil {
		return none, err
	}
	if len(ids) == 0 {
		sel.Span = session.QualifiedRows
	}
	leads, err := in.leads(r, in.Reason)
	if err != nil {
		return none, err
	}
	for row, err := range s.extractedRows(ctx, r, sel) {
		switch {
		case err != nil:
			return none, err
		case len(ids) > 0 && !slices.Contains(ids, row.ID):
		case len(leads.Rows) == approval.MaxItems:
			return none, op.TooLarge("One card holds at most %d records; pick fewer with filter or row_ids", approval.MaxItems)
		default:
			leads.Rows = append(leads.Rows, leadOf(r, row))
		}
		if len(ids) > 0 && len(leads.Rows) == len(ids) {
			break
		}
	}
	if len(leads.Rows) < len(slices.Compact(slices.Sorted(slices.Values(ids)))) {
		return none, op.Invalid("row_ids names rows that the filter leaves out").With("field", "row_ids")
	}
	if len(leads.Rows) == 0 {
		return none, op.Invalid("The session has no qualified row that matches")
	}
	return s.Records.ProposeLeads(ctx, c, leads)
}

// CheckMapping refuses a mapping that does not fit a session, or that the caller may not propose with.
func (s *Service) CheckMapping(c *op.Caller, r *session.Run, m Mapping) error {
	leads, err := m.leads(r, "")
	if err != nil {
		return err
	}
	object, err := record.Find(leads.Object)
	if err != nil {
		return err
	}
	return c.Need(op.ChangesPropose | object.View)
}

// ProposeNews puts on cards what a run's qualified rows add to the records, except what is pending or was rejected.
func (s *Service) ProposeNews(ctx context.Context, c *op.Caller, id, reason string, m Mapping) error {
	r, err := session.FindFinished(ctx, s.DB, c, id, "")
	if err != nil {
		return err
	}
	leads := m.unchecked(r, reason)
	leads.SkipDeclined = true
	cards := 0
	propose := func() error {
		if len(leads.Rows) == 0 {
			return nil
		}
		receipt, err := s.Records.ProposeLeads(ctx, c, leads)
		leads.Rows = nil
		if receipt.ApprovalID != 0 {
			cards++
		}
		return err
	}
	for row, err := range s.extractedRows(ctx, r, selection{Span: session.QualifiedRows}) {
		if err != nil || cards == maxCards {
			return err
		}
		leads.Rows = append(leads.Rows, leadOf(r, row))
		if len(leads.Rows) == approval.MaxItems {
			if err := propose(); err != nil {
				return err
			}
		}
	}
	return propose()
}

// leads starts a card for a run's rows, once the mapping is found to name only fields that they have.
func (m Mapping) leads(r *session.Run, reason string) (records.Leads, error) {
	for _, field := range slices.Sorted(maps.Keys(m.Columns)) {
		if r.FieldKinds[field] == nil && session.OwnColumns[field] == "" {
			return records.Leads{}, op.Invalid("columns: the rows have no field %q", field).With("field", "columns")
		}
	}
	return m.unchecked(r, reason), nil
}

func (m Mapping) unchecked(r *session.Run, reason string) records.Leads {
	object := record.Company.Name
	if facts.IsPerson(r.LatestAim().Entity) {
		object = record.Contact.Name
	}
	return records.Leads{Object: cmp.Or(m.Object, object), Reason: reason, Columns: m.Columns, Overwrite: m.Overwrite}
}

func (s *Service) extractedRows(ctx context.Context, r *session.Run, sel selection) iter.Seq2[extract.Row, error] {
	return func(yield func(extract.Row, error) bool) {
		for found, err := range s.matching(ctx, r, sel) {
			if err != nil {
				yield(extract.Row{}, err)
				return
			}
			if !yield(found.Extracted(), nil) {
				return
			}
		}
	}
}

func leadOf(r *session.Run, row extract.Row) records.Lead {
	lead := records.Lead{Name: row.Title, URL: row.URL, SourceURL: row.Source.URL, Fields: row.Fields, Sources: map[string]string{}}
	for field, cell := range row.Cells {
		lead.Sources[field] = cell.URL
	}
	if id, isRecord := row.Fields[companyIDField].(float64); isRecord && r.OfRecords() {
		lead.ID, lead.SourceURL = int64(id), row.URL
		delete(lead.Fields, companyIDField)
	}
	return lead
}
