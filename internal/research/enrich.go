package research

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"errand/internal/base/money"
	"errand/internal/base/value"
	"errand/internal/core/op"
	"errand/internal/core/store"
	"errand/internal/records"
	"errand/internal/research/crawl"
	"errand/internal/research/extract"
	"errand/internal/research/query"
	"errand/internal/research/run"
	"errand/internal/research/session"
)

// maxEnriched is how many companies one enrichment takes. Their rows are stored in the transaction that starts it.
const maxEnriched = 10_000

// companyIDField holds the record that a row of an enrichment is about.
const companyIDField = "company_id"

// Enrichment asks for columns for a session's rows or for some companies.
type Enrichment struct {
	SessionID  string         `json:"session_id,omitempty"`
	SegmentID  int64          `json:"segment_id,omitempty"`
	CompanyIDs []int64        `json:"company_ids,omitempty" max:"200"`
	Columns    []query.Column `json:"columns" min:"1"`
	MaxSpend   money.USD      `json:"max_spend_usd"`
}

func (s *Service) enrich(ctx context.Context, c *op.Caller, in Enrichment) (Started, error) {
	named := slices.DeleteFunc([]bool{in.SessionID != "", in.SegmentID != 0, len(in.CompanyIDs) > 0}, func(given bool) bool { return !given })
	if len(named) != 1 {
		return Started{}, op.Invalid("Give one of session_id, segment_id and company_ids")
	}
	if err := cmp.Or(CheckCeiling(in.MaxSpend), checkColumns(in.Columns)); err != nil {
		return Started{}, err
	}
	var r *session.Run
	err := s.DB.Tx(ctx, func(tx *store.Tx) (err error) {
		if in.SessionID == "" {
			r = session.New(c.Space, session.SessionPrefix, in.MaxSpend, session.Plan{Query: "companies, with " + columnList(in.Columns)})
			r.SegmentID, r.CompanyIDs = in.SegmentID, in.CompanyIDs
			r.Aims = []*session.Aim{{Entity: "company", Found: true, Columns: in.Columns}}
			return s.launchOnCompanies(ctx, tx, c, r)
		}
		old, err := session.FindFinished(ctx, tx, c, in.SessionID, tx.ForUpdate())
		if err != nil {
			return err
		}
		if r, err = WithColumns(old, in.Columns); err != nil {
			return err
		}
		r.Ceiling = in.MaxSpend
		return s.LaunchSuccessor(ctx, tx, c, r)
	})
	if err != nil {
		return Started{}, err
	}
	return Started{SessionID: r.ID, Status: r.Status, Parsed: r.LatestAim().Question, EstimatedWait: estimatedWait}, nil
}

func checkColumns(columns []query.Column) error {
	if err := query.ValidateColumns(columns); err != nil {
		return op.Invalid("columns: %v", err).With("field", "columns")
	}
	return nil
}

func columnList(columns []query.Column) string {
	var names []string
	for _, c := range columns {
		names = append(names, c.Name)
	}
	return strings.Join(names, ", ")
}

// WithColumns makes the run that has old's rows and fills more columns for them. It reads no list.
func WithColumns(old *session.Run, columns []query.Column) (*session.Run, error) {
	plan := session.Plan{Query: session.Storable(old.Query, 2000)}
	if added := slices.DeleteFunc(slices.Clone(columns), func(c query.Column) bool { return old.FieldKinds[c.Name] != nil }); len(added) > 0 {
		plan.Query += "; with " + columnList(added)
	}
	r := Successor(old, plan)
	r.Notes = old.Notes
	r.Recheck = []int64{} // the money is for the columns
	for _, column := range columns {
		r.Added = append(r.Added, column.Name)
		delete(r.Filling.Lessons, column.Name)
	}
	for _, a := range r.Aims {
		a.AddColumns(columns)
		if err := checkColumns(a.Columns); err != nil {
			return nil, err
		}
	}
	return r, nil
}

// launchOnCompanies starts a run with a row for each of the companies that its plan names, as they are now.
// They become its first source.
func (s *Service) launchOnCompanies(ctx context.Context, tx *store.Tx, c *op.Caller, r *session.Run) error {
	companies, err := s.Records.Sites(ctx, c, r.SegmentID, r.CompanyIDs, maxEnriched)
	if err != nil {
		return err
	}
	if missing := len(slices.Compact(slices.Sorted(slices.Values(r.CompanyIDs)))) - len(companies); missing > 0 && !r.Refresh {
		return op.NotFound("company_ids holds %s that no company has", value.Counted(missing, "id"))
	}
	listed, siteless := make([]extract.Row, len(companies)), 0
	for i, company := range companies {
		listed[i] = s.rowFor(company)
		if company.URL == "" {
			siteless++
		}
	}
	rows, err := run.JudgeCompanies(r, listed)
	if err != nil {
		return err
	}
	if siteless > 0 {
		r.AddNote(fmt.Sprintf("%d of the companies have no domain, so there was no site to read", siteless))
	}
	r.Sources = slices.Insert(r.Sources, 0, &session.Source{URL: s.PublicURL + "/companies", Cursor: crawl.Cursor{Status: crawl.OK, Records: len(rows)}})
	if err := s.Launch(ctx, tx, c, r); err != nil {
		return err
	}
	for i, row := range rows {
		row.ID = session.BaseID(r.Number) + int64(i) + 1
		row.Cluster = row.ID
	}
	return session.WriteRows(ctx, tx, r.Number, rows, nil)
}

func (s *Service) rowFor(company records.Site) extract.Row {
	return extract.Row{
		ID: crawl.DeriveID("company", fmt.Sprint(company.ID)), Title: company.Name, URL: company.URL, Fields: map[string]any{companyIDField: float64(company.ID)},
		Source: extract.Source{URL: fmt.Sprintf("%s/companies/%d", s.PublicURL, company.ID)},
	}
}
