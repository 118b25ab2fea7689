package dashboard

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"errand/internal/base/filter"
	"errand/internal/core/approval"
	"errand/internal/core/op"
	"errand/internal/research"
	"errand/internal/research/extract"
	"errand/internal/research/followup"
)

// startResearch reads a bare address as a list to extract, and anything else as a question.
func startResearch(v *visit) error {
	operation, in := "search", v.params("query", "entity", "max_spend_usd")
	if address := typedAddress(v.Value("query")); address != "" {
		operation, in = "extract", v.params("max_spend_usd")
		in.Set("url", address)
		in.Set("entity", cmp.Or(v.Value("entity"), "item"))
	}
	started, err := call[research.Started](v, operation, in)
	if err != nil {
		return err
	}
	if started.Status == research.Abstained {
		return op.Invalid("Nothing was searched or spent. %s", started.Reason).With("field", "query")
	}
	return v.done("/research/"+started.SessionID, "")
}

// typedAddress is the URL that a query consists of, if it does. People leave out the scheme, but "node.js" is no address.
func typedAddress(query string) string {
	site, _, hasPath := strings.Cut(query, "/")
	if hasPath && strings.Contains(site, ".") || strings.HasPrefix(site, "www.") {
		query = "https://" + query
	}
	if !isWebLink(query) {
		return ""
	}
	return query
}

type runPage struct {
	research.Digest
	Found research.Rows
	// Columns are in the table; a row's dialog has every field.
	Title               filter.Field
	Columns, Filterable filter.Fields
	// Problem is a mistake in the filter, which is shown beside it.
	Problem error
}

const tableColumns = 5

func (v *visit) rowChoice() research.RowChoice {
	return research.RowChoice{
		SessionRef: research.SessionRef{SessionID: v.Value("session_id")},
		Verdict:    v.Value("verdict"), Filter: v.filter(), Sort: v.Value("sort"),
	}
}

func researchRun(v *visit) error {
	digest, err := call[research.Digest](v, "get_session", v.params("session_id"))
	if err != nil {
		return err
	}
	page := runPage{Digest: digest, Title: filter.Field{Name: "title", Kind: filter.Text}}
	if digest.Status != research.Running {
		page.Found, page.Problem = call[research.Rows](v, "get_rows", research.RowQuery{RowChoice: v.rowChoice(), Limit: windowSize, Cursor: v.Value("cursor")})
		if page.Problem != nil && op.CodeOf(page.Problem) != op.CodeInvalid {
			return page.Problem
		}
	}
	own := slices.DeleteFunc(slices.Clone(digest.Fields), func(f filter.Field) bool { return slices.Contains([]string{"title", "url", "source_url"}, f.Name) })
	page.Filterable = slices.Concat(filter.Fields{page.Title}, own, filter.Fields{{Name: "url", Kind: filter.Text}, {Name: "source_url", Kind: filter.Text}})
	page.Columns = columnsOf(own, page.Found.Rows, v.rowChoice())
	return v.page("run", digest.Query, page)
}

// worded is a field as its page has it, such as "$12.99".
func worded(row extract.Row, field string) string {
	value := text(row.Fields[field])
	if isWebLink(value) {
		return value
	}
	return cmp.Or(row.Raw[field], value)
}

// columnsOf picks the fields that read best in a table, the price first, and adds those that the person has named.
func columnsOf(fields filter.Fields, rows []*research.Row, choice research.RowChoice) (columns filter.Fields) {
	merit := map[string]int{}
	for _, row := range rows {
		for name := range row.Fields {
			shown := worded(row.Row, name)
			inPrice := name == "currency" && row.Raw["price"] != ""
			if !inPrice && !isWebLink(shown) && shown != row.Title && len(shown) < 80 {
				merit[name]++
			}
		}
	}
	merit["price"] *= len(rows) + 1
	for _, f := range slices.SortedStableFunc(slices.Values(fields), func(a, b filter.Field) int { return merit[b.Name] - merit[a.Name] }) {
		named := f.Name == strings.TrimPrefix(choice.Sort, "-") || slices.ContainsFunc(choice.Filter, func(c filter.Condition) bool { return c.Field == f.Name })
		if named || merit[f.Name] > 0 && len(columns) < tableColumns {
			columns = append(columns, f)
		}
	}
	return columns
}

// Changes counts the rows that differ from the refreshed run, of which the digest has a sample.
func (p runPage) Changes() int { return p.Diff.Added + p.Diff.Changed + p.Diff.Removed }

// Finished counts the sources that are no longer being read.
func (p runPage) Finished() (n int) {
	for _, source := range p.Sources {
		if source.Status != "pending" {
			n++
		}
	}
	return n
}

func exportRows(v *visit) error {
	return v.download("get_rows", research.RowQuery{RowChoice: v.rowChoice(), Format: cmp.Or(v.Value("format"), "csv")})
}

func followUp(v *visit) error {
	reply, err := call[followup.Reply](v, "follow_up", v.params("session_id", "text", "confirm"))
	if err != nil {
		return err
	}
	if reply.Answer == nil && reply.Proposal == nil && reply.SessionID != v.Value("session_id") && reply.SessionID != "" {
		return v.done("/research/"+reply.SessionID, "")
	}
	return v.fragment("run", "reply", reply)
}

// refresh always reads again: whoever presses the button is looking at the record already.
func refresh(v *visit) error {
	in := v.params("id", "max_spend_usd")
	in.Set("max_age_s", "0")
	refreshed, err := call[research.Refreshed](v, "refresh", in)
	if err != nil {
		return err
	}
	if refreshed.Status == research.Abstained {
		return op.Invalid("Nothing was read or spent. %s", refreshed.Reason)
	}
	return v.done("/research/"+refreshed.ID, "")
}

func proposeCompanies(v *visit) error {
	receipt, err := call[approval.Receipt](v, "propose_companies", struct {
		research.RowChoice
		Reason string `json:"reason"`
	}{v.rowChoice(), v.Value("reason")})
	if err != nil {
		return err
	}
	return v.done(fmt.Sprint("/approvals/", receipt.ApprovalID), "")
}
