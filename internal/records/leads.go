package records

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"maps"

	"errand/internal/core/approval"
	"errand/internal/core/op"
	"errand/internal/records/intake"
	"errand/internal/records/record"
)

// A Lead is a company found outside, such as in a row of a research run.
type Lead struct {
	Name string
	// URL is what the row links to, and SourceURL the page that it was read from.
	URL, SourceURL string
	Fields         map[string]any
}

// ProposeCompanies makes one card that would create a company for each lead.
// Their fields are mapped and typed as an imported file's columns are.
func (s *Service) ProposeCompanies(ctx context.Context, c *op.Caller, reason string, leads []Lead) (approval.Receipt, error) {
	if len(leads) == 0 || len(leads) > approval.MaxItems {
		return approval.Receipt{}, op.Invalid("A card holds 1 to %d companies, not %d", approval.MaxItems, len(leads))
	}
	var file bytes.Buffer
	mapping := map[string]string{"Company": record.Name}
	for _, lead := range leads {
		if err := json.NewEncoder(&file).Encode(lead.row(mapping)); err != nil {
			return approval.Receipt{}, err
		}
	}
	schema, err := readSchema(ctx, s.DB, c.Space, record.Company)
	if err != nil {
		return approval.Receipt{}, err
	}
	plan, err := intake.Survey(ctx, io.NewSectionReader(bytes.NewReader(file.Bytes()), 0, int64(file.Len())), schema, intake.Options{Mapping: mapping})
	if err != nil {
		return approval.Receipt{}, invalid(err)
	}
	schema.Fields = append(schema.Fields, plan.NewFields()...)
	var changes []Change
	err = plan.Each(ctx, func(e intake.Entry) error {
		if e.Problem != nil {
			return op.Invalid("%.100s cannot be a company: %v", leads[len(changes)].Name, e.Problem)
		}
		// An id on a web page is not an id in a CRM.
		fields := schema.Named(e.Patch.With(record.Values{record.SourceID: nil, record.SourceSystem: nil}))
		changes = append(changes, Change{Action: Create, Fields: fields, SourceURL: leads[len(changes)].SourceURL})
		return nil
	})
	if err != nil {
		return approval.Receipt{}, err
	}
	return s.makeCard(ctx, c, record.Company, reason, changes, definitions(plan.NewFields()))
}

// row gives a lead as a record of a file. A link within the site that it was
// found on leads to a listing, not to the company's own website.
func (l Lead) row(mapping map[string]string) map[string]any {
	row := map[string]any{}
	maps.Copy(row, l.Fields)
	maps.DeleteFunc(row, func(_ string, v any) bool { return v == l.Name })
	row["Company"] = l.Name
	switch {
	case l.URL == "":
	case record.SameSite(l.URL, l.SourceURL) || row["website"] != nil:
		row["Listing URL"] = l.URL
	default:
		row["website"] = l.URL
	}
	for _, name := range []string{"url", "link", "site"} {
		if text, _ := row[name].(string); text != "" && record.SameSite(text, l.SourceURL) {
			mapping[name] = "custom"
		}
	}
	return row
}
