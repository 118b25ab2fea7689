package research

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"errand/internal/base/filter"
	"errand/internal/base/fit"
	"errand/internal/base/money"
	"errand/internal/base/value"
	"errand/internal/core/op"
	"errand/internal/core/store"
	"errand/internal/research/crawl"
	"errand/internal/research/extract"
	"errand/internal/research/query"
	"errand/internal/research/session"
)

// topRows is the most rows that a digest shows.
const topRows = 25

// A Summary is a run in one line.
type Summary struct {
	SessionID string         `json:"session_id"`
	Status    session.Status `json:"status" jsonschema:"running, answered, abstained, failed or cancelled."`
	Query     string         `json:"query"`
	Records   int            `json:"records"`
	Qualified int            `json:"qualified"`
	Spend     money.USD      `json:"spend_usd"`
	CreatedAt store.Time     `json:"created_at"`
	Step      Step           `json:"step,omitempty" jsonschema:"What it did with the run that it builds on: refresh, refine, enrich or extend."`
	Shortfall Shortfall      `json:"shortfall,omitempty" jsonschema:"Why it is no whole answer: stopped, unreadable, no_rows or partial."`
	Related   int            `json:"related,omitempty" jsonschema:"In a list of the latest: how many earlier runs it stands for."`
}

// A Digest is a run's progress, and in the end its answer. Its size does not grow with the run.
type Digest struct {
	Summary
	Stage         string                `json:"stage,omitempty" jsonschema:"What a running run is doing; queued while it waits for its turn."`
	Reason        string                `json:"reason,omitempty"`
	Next          string                `json:"next,omitempty" jsonschema:"What to do next, if the answer is not whole."`
	Parsed        *query.Parsed         `json:"parsed,omitempty"`
	MaxSpend      money.USD             `json:"max_spend_usd"`
	Duplicates    int                   `json:"duplicates,omitempty" jsonschema:"Listings that were merged into other rows."`
	Unchecked     Unchecked             `json:"unchecked"`
	Columns       []session.ColumnCount `json:"columns,omitempty"`
	Sources       []Receipt             `json:"sources" jsonschema:"Their spend adds up to spend_usd."`
	RefreshOf     string                `json:"refresh_of,omitempty"`
	RefinedFrom   string                `json:"refined_from,omitempty"`
	EnrichedFrom  string                `json:"enriched_from,omitempty"`
	ReaimOf       string                `json:"reaim_of,omitempty"`
	Diff          *session.Diff         `json:"diff,omitempty"`
	FinishedAt    store.Time            `json:"finished_at,omitzero"`
	ResultURL     string                `json:"result_url" jsonschema:"Every row: as JSON with a key, and as a page in a browser."`
	Fields        filter.Fields         `json:"fields,omitempty" jsonschema:"What get_rows can filter and sort on."`
	Rows          []*session.Row        `json:"rows" jsonschema:"The best qualified rows, once the run has ended."`
	UncheckedRows *Table                `json:"unchecked_rows,omitempty" jsonschema:"All the unchecked rows, if they fit."`
	op.More
}

// A Receipt accounts for one source, or for a service that cost money or fell short.
type Receipt struct {
	Kind    string       `json:"kind" jsonschema:"site, columns, search or model."`
	URL     string       `json:"url,omitempty"`
	Status  crawl.Status `json:"status" jsonschema:"ok, partial, empty, blocked, robots_denied, failed, skipped_budget or pending."`
	Reason  string       `json:"reason,omitempty"`
	Records int          `json:"records"`
	Pages   int          `json:"pages,omitempty"`
	Stale   int          `json:"stale,omitempty" jsonschema:"Rows kept from the refreshed run."`
	NextURL string       `json:"next_url,omitempty" jsonschema:"The first page that was not read."`
	Spend   money.USD    `json:"spend_usd"`
}

// Unchecked is what an answer leaves open.
type Unchecked struct {
	Rows    int      `json:"rows" jsonschema:"Rows whose criteria could not be decided."`
	Sources int      `json:"sources" jsonschema:"Sources not read to the end, or in which no list was found."`
	Reasons []string `json:"reasons" jsonschema:"Also what was assumed of the question, and presumed of rows."`
}

// AddDoubts states the commonest causes for which rows are undecided or presumed.
func (u *Unchecked) AddDoubts(rows map[string]int) {
	const most = 10
	doubts := slices.SortedFunc(maps.Keys(rows), func(a, b string) int { return cmp.Or(rows[b]-rows[a], cmp.Compare(a, b)) })
	for _, doubt := range doubts[:min(len(doubts), most)] {
		u.Reasons = append(u.Reasons, fmt.Sprintf("%s: %s", value.Counted(rows[doubt], "row"), doubt))
	}
	if len(doubts) > most {
		u.Reasons = append(u.Reasons, "other rows are undecided or presumed for other reasons")
	}
}

// Poll asks how a run stands.
type Poll struct {
	SessionRef
	Wait float64 `json:"wait_s,omitempty" min:"0" max:"25" jsonschema:"Wait for the run to end."`
}

func (s *Service) getSession(ctx context.Context, c *op.Caller, in Poll) (Digest, error) {
	r, err := s.Await(ctx, c, in.SessionID, time.Duration(in.Wait*float64(time.Second)))
	if err != nil {
		return Digest{}, err
	}
	return s.digest(ctx, r)
}

func (s *Service) digest(ctx context.Context, r *session.Run) (Digest, error) {
	d := Digest{
		Summary: summaryOf(r), Stage: r.Stage, Reason: r.Reason, Parsed: r.LatestAim().Question, MaxSpend: r.Ceiling, Duplicates: r.Verdicts[session.Merged],
		Unchecked: UncheckedOf(r), Sources: receiptsOf(r), Diff: r.Diff, FinishedAt: r.Finished, Rows: []*session.Row{},
		Columns: r.Filling.Counts, ResultURL: s.ResultURL(r), ReaimOf: r.ReaimOf(),
	}
	d.Query = r.Query
	if len(r.Added) > 0 {
		d.EnrichedFrom = r.Parent
	}
	if r.Refresh {
		d.RefreshOf = r.Parent
	}
	if r.Refinement {
		d.RefinedFrom = r.Parent
	}
	d.Next = nextStep(r, &d) // for now, so that the rows leave room for it
	if r.Status == session.Running {
		return d, nil
	}
	d.Fields = r.FieldKinds.Fields()
	rows, err := s.page(ctx, r, selection{Span: session.QualifiedRows}, 0, topRows)
	if err != nil {
		return Digest{}, err
	}
	d.Rows = FitRows(d, rows.Rows)
	d.More = more(len(d.Rows), d.Qualified)
	if err := s.addUncheckedRows(ctx, r, &d); err != nil {
		return Digest{}, err
	}
	d.Next = nextStep(r, &d)
	return d, nil
}

// FitRows keeps the rows that fit a reply beside the rest of it.
func FitRows[T any](rest any, rows []T) []T {
	const slack = 200 // for the cursor
	encoded, _ := op.Marshal(rest)
	return rows[:fit.Count(rows, fit.Reply-len(encoded)-slack)]
}

func summaryOf(r *session.Run) Summary {
	query, cut := fit.Text(r.Query, 120)
	if cut {
		query += "…"
	}
	qualified := r.Rows(session.QualifiedRows)
	if limit := r.LatestAim().Parsed().Limit; limit > 0 && len(r.Aims) == 1 { // the limit is applied only at the end
		qualified = min(qualified, limit)
	}
	return Summary{r.ID, r.Status, query, r.Rows(session.AllRows), qualified, r.Spent, r.Created, stepOf(r), shortfallOf(r), 0}
}

func receiptsOf(r *session.Run) []Receipt {
	receipts := []Receipt{}
	for _, src := range r.Sources {
		at := src.Cursor
		receipt := Receipt{Kind: "site", URL: src.URL, Status: at.Status, Reason: at.Shortfall(), Records: at.Records, Pages: at.Pages, Stale: src.Stale, Spend: src.Spent}
		if at.Status == crawl.Partial {
			receipt.NextURL = at.URL
		}
		if at.Status == crawl.Pending {
			receipt.Reason = cmp.Or(receipt.Reason, "not read to the end yet")
		}
		receipts = append(receipts, receipt)
	}
	if filling := r.Filling; filling.Pages > 0 {
		receipts = append(receipts, Receipt{Kind: "columns", Status: crawl.OK, Pages: filling.Pages, Spend: filling.Spent})
	}
	for _, used := range []struct {
		kind string
		session.Usage
	}{{"search", r.Search}, {"model", r.Model}} {
		if used.Spent > 0 || used.Trouble != "" {
			receipts = append(receipts, Receipt{Kind: used.kind, Status: cmp.Or(used.Status, crawl.OK), Reason: used.Trouble, Spend: used.Spent})
		}
	}
	return receipts
}

// UncheckedOf says what a run's answer leaves open.
func UncheckedOf(r *session.Run) Unchecked {
	u := Unchecked{Rows: r.Verdicts[session.Unchecked], Reasons: []string{}}
	if r.Status == session.Abstained {
		return u
	}
	for _, a := range r.Aims {
		if a.Question != nil {
			u.Reasons = append(u.Reasons, a.Question.Caveats()...)
		}
	}
	u.AddDoubts(r.Doubts)
	if len(r.FieldKinds) == session.MaxFields {
		u.Reasons = append(u.Reasons, fmt.Sprintf("filters, CSV and XLSX know only the first %d fields; JSON has them all", session.MaxFields))
	}
	for _, receipt := range receiptsOf(r) {
		// A page on which no list was found may still have one, or lead to one.
		bare := receipt.Status == crawl.Empty && receipt.Stale == 0 && (extract.SaysEmpty(receipt.Reason) || receipt.Reason == crawl.AlreadyRead)
		switch {
		case receipt.Reason == "", bare && r.Rows(session.AllRows) > 0:
		case receipt.Kind != "site", receipt.Status == crawl.OK, bare:
			u.Reasons = append(u.Reasons, cmp.Or(session.Storable(receipt.URL, 150), receipt.Kind)+": "+receipt.Reason)
		case receipt.Status == crawl.Pending && r.Status == session.Running:
			u.Sources++
		default:
			u.Sources++
			reason := session.Storable(receipt.URL, 150) + ": " + receipt.Reason
			if receipt.Stale > 0 {
				reason += fmt.Sprintf("; kept %s from the earlier run", value.Counted(receipt.Stale, "row"))
			}
			u.Reasons = append(u.Reasons, reason)
		}
	}
	for _, column := range r.Filling.Counts {
		if column.Unread > 0 {
			u.Reasons = append(u.Reasons, fmt.Sprintf("the ceiling left %q unread in %s", column.Name, value.Counted(column.Unread, "row")))
		}
	}
	for _, note := range r.Notes {
		if settled := u.Rows == 0 && strings.HasPrefix(note, session.OwnPagesNote); !settled {
			u.Reasons = append(u.Reasons, note)
		}
	}
	return u
}

// SessionQuery picks runs.
type SessionQuery struct {
	Status    session.Status `json:"status,omitempty" enum:"running,answered,abstained,failed,cancelled"`
	Query     string         `json:"query,omitempty" max:"200"`
	Limit     int            `json:"limit,omitempty" min:"1" max:"1000"`
	Cursor    string         `json:"cursor,omitempty"`
	Latest    bool           `json:"latest,omitempty" rest:"only" jsonschema:"Of the runs that build on one search or extraction, only the newest."`
	RelatedTo string         `json:"related_to,omitempty" max:"100" rest:"only" jsonschema:"Only the runs that build on the same search or extraction as this one."`
}

// Sessions is one page of runs, newest first.
type Sessions struct {
	Sessions []Summary `json:"sessions"`
	op.More
}

func (s *Service) listSessions(ctx context.Context, c *op.Caller, in SessionQuery) (Sessions, error) {
	paging := op.Paging{Limit: cmp.Or(in.Limit, 20), Cursor: in.Cursor}
	runs, rest, err := op.Page(paging, func(r session.Run) int64 { return r.Number }, func(below int64, limit int) ([]session.Run, error) {
		return session.List(ctx, s.DB, c, session.Choice{Status: in.Status, Words: in.Query, Latest: in.Latest, RelatedTo: in.RelatedTo}, below, limit)
	})
	out := Sessions{Sessions: []Summary{}, More: rest}
	for _, r := range runs {
		summary := summaryOf(&r)
		if in.Latest && err == nil {
			summary.Related, err = r.CountRelated(ctx, s.DB)
		}
		out.Sessions = append(out.Sessions, summary)
	}
	if fitted := FitRows(rest, out.Sessions); forModel(ctx) && len(fitted) < len(runs) {
		out = Sessions{fitted, op.More{Truncated: true, NextCursor: fmt.Sprint(runs[len(fitted)-1].Number)}}
	}
	return out, err
}

// forModel tells whether the reply goes to a model, and so must fit a tool's result.
func forModel(ctx context.Context) bool {
	r := op.RequestFrom(ctx)
	return r != nil && (r.Via == op.ViaMCP || r.Via == op.ViaDesk)
}
