package dashboard

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"

	"errand/internal/base/filter"
	"errand/internal/core/approval"
	"errand/internal/core/op"
	"errand/internal/research"
	"errand/internal/research/crawl"
	"errand/internal/research/followup"
)

// A runPage is a run as a table to work in. Its columns are in run_columns.go, and its criteria and verdicts in run_criteria.go.
type runPage struct {
	research.Digest
	Found research.Rows
	// Shown are the table's columns after the title. A row's dialog has every field.
	Shown filter.Fields
	// Problem is a mistake in the filter, which is shown beside it.
	Problem string
	// Newer is the latest run that builds on the same search, unless it is this one.
	Newer *research.Summary
}

func (v *visit) sessionRef() research.SessionRef {
	return research.SessionRef{SessionID: v.Value("session_id")}
}

// rowsInView asks for the rows as the person has narrowed, filtered and sorted them.
func (v *visit) rowsInView() research.RowQuery {
	choice := research.RowChoice{SessionRef: v.sessionRef(), Verdict: v.Value("verdict"), Filter: v.filter(), Sort: v.Value("sort")}
	return research.RowQuery{RowChoice: choice, AsShown: true}
}

// display is the run's headings and hidden columns, and the person's narrows.
func (v *visit) display() research.Display {
	return load(v, research.GetRowsOp, research.RowQuery{RowChoice: research.RowChoice{SessionRef: v.sessionRef()}, AsShown: true, Limit: 1}).Display
}

func researchRun(v *visit) error {
	digest, err := call(v, research.GetSessionOp, v.params("session_id"))
	if err != nil {
		return err
	}
	page, in := runPage{Digest: digest}, v.rowsInView()
	in.Limit, in.Cursor = windowSize, v.Value("cursor")
	if page.Running() { // its fields are not all known yet
		in.RowChoice = research.RowChoice{SessionRef: in.SessionRef}
	}
	page.Found, err = call(v, research.GetRowsOp, in)
	if op.CodeOf(err) == op.CodeInvalid {
		page.Problem = v.Worded(err.Error())
	} else if err != nil {
		return err
	}
	page.Shown, v.headings = page.chooseColumns(in.RowChoice), page.Found.Display.Labels
	latest := load(v, research.ListSessionsOp, research.SessionQuery{RelatedTo: digest.SessionID, Limit: 1}).Sessions
	if len(latest) > 0 && latest[0].SessionID != digest.SessionID {
		page.Newer = &latest[0]
	}
	return v.page("run", digest.Query, page)
}

func (p runPage) Running() bool { return p.Status == research.Running }

// Outcome also tells, as a list of runs cannot, when the only rows that might answer are unchecked.
func (p runPage) Outcome(page view) outcome {
	shown := page.RunOutcome(p.Summary)
	if shown == noneQualified() && p.Unchecked.Rows > 0 {
		return outcome{Tone: "warn", Words: "Needs your check"}
	}
	return shown
}

// HasPrices tells rows that are most likely goods, and so no companies or people.
func (p runPage) HasPrices() bool {
	return slices.ContainsFunc(p.Fields, func(f filter.Field) bool { return f.Name == "price" }) && !isAsked(p.Digest, "price")
}

// Parent is the run that this one builds on, if any.
func (p runPage) Parent() string {
	return cmp.Or(p.RefreshOf, p.RefinedFrom, p.EnrichedFrom, p.ReaimOf)
}

// Finished counts the sources that are no longer being read.
func (p runPage) Finished() (n int) {
	for _, source := range p.Sources {
		if source.Status != "pending" {
			n++
		}
	}
	return n
}

// NextCeiling suggests a ceiling for a further step. A refinement has none of its own, and one that stopped the run was too low.
func (p runPage) NextCeiling() string {
	const usual = 0.10
	return fmt.Sprintf("%.2f", max(p.MaxSpend.Dollars(), usual))
}

// View is the tab, filters and sort of this page, which a form sends along so that its answer keeps them.
func (v *visit) View() string { return v.Only("verdict", "field", "op", "value", "sort").Encode() }

// toRun leads to a run, in the view that the form came from.
func (v *visit) toRun(id, notice string) error {
	path := "/research/" + url.PathEscape(id)
	if view, _ := url.ParseQuery(v.Posted("view")); len(view) > 0 { // what cannot be read is left out
		path += "?" + view.Encode()
	}
	return v.done(path, notice)
}

func exportRows(v *visit) error {
	in := v.rowsInView()
	in.Format = cmp.Or(v.Value("format"), "csv")
	return download(v, research.GetRowsOp, in)
}

// followUp shows an answer under the question, and a narrow in the table itself.
func followUp(v *visit) error {
	reply, err := call(v, followup.FollowUpOp, v.params("session_id", "text", "confirm", "drop"))
	switch {
	case err != nil:
		return err
	case reply.SessionID != v.Value("session_id"):
		return v.done("/research/"+reply.SessionID, "")
	case reply.Answer != nil && !slices.Equal(reply.Narrows, v.r.Form["narrowed"]):
		return v.toRun(reply.SessionID, "")
	}
	return v.fragment("run", "reply", reply)
}

// refresh always reads again, or reads on: whoever presses the button is looking at the record already.
func refresh(v *visit) error {
	in := v.params("id", "max_spend_usd", "continue")
	in.Set("max_age_s", "0")
	in.Set("wait_s", "0")
	refreshed, err := call(v, research.RefreshOp, in)
	if err != nil {
		return err
	}
	if refreshed.Status == research.Abstained {
		return op.Invalid("Nothing was read or spent. %s", v.Worded(refreshed.Reason))
	}
	return v.toRun(refreshed.ID, "")
}

// proposeCompanies names the rows one by one, so that the card holds exactly those that the table shows.
func proposeCompanies(v *visit) error {
	in := v.rowsInView()
	in.Verdict, in.Limit = cmp.Or(in.Verdict, "qualified"), approval.MaxItems
	found, err := call(v, research.GetRowsOp, in)
	switch {
	case err != nil:
		return err
	case found.Total == 0:
		return op.Invalid("The table has no %s rows to propose.", in.Verdict)
	case found.Truncated:
		return op.Invalid("One card holds at most %s rows. Filter the table first.", number(approval.MaxItems))
	}
	proposal := research.ProposeRows{SessionRef: in.SessionRef, Reason: v.Value("reason"), Mapping: research.Mapping{Object: v.Value("object")}}
	for _, row := range found.Rows {
		proposal.RowIDs = append(proposal.RowIDs, row.ID)
	}
	receipt, err := call(v, research.ProposeCompaniesOp, proposal)
	if err != nil {
		return err
	}
	if receipt.ApprovalID == 0 {
		return v.toRun(in.SessionID, "Your records already have all of this.")
	}
	return v.done(fmt.Sprint("/approvals/", receipt.ApprovalID), "")
}

// SourceWords words a receipt's status.
func (runPage) SourceWords(status crawl.Status) string {
	return cmp.Or(map[crawl.Status]string{
		crawl.OK: "Read", crawl.Partial: "Partly read", crawl.Empty: "No list", crawl.RobotsDenied: "Not allowed", crawl.SkippedBudget: "Past the ceiling",
	}[status], label(status))
}
